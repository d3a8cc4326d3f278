//! Invented staff directories, with the records that they hold.

use std::collections::HashSet;

use page_features::{Page, Url};
use rand::{RngExt, SeedableRng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;
use regex_compose::{CopiedValue, Record, regex_evolve::Score};

const FIRST: &str = "Ada,Bo,Carla,Dmitri,Élodie,Farid,Grace,Hiro,Ingrid,Jean-Luc,Kwame,Li,Mary Ann,Noor,Oskar,Priya,Quinn,Rosa,Søren,Tom,Uma,Victor,Wei,Xena,Yusuf,Zoë,J. R.,Anna,Peter,Laura";
const LAST: &str = "Abbott,Brandt,Castillo,de la Vega,Eriksen,Fujita,García,Haddad,Ivanova,Jones-Pryce,Kowalski,Lund,McAllister,Ng,O'Dell,Patel,Quist,Rossi,Sandoval,Thorne,Ueda,van der Meer,Weiß,Young,Zhou,Miller,Baker,Novak,Okafor,Singh";
const ROLES: &str = "Professor,Senior Lecturer,Research Fellow,Lab Manager,Lecturer,Head of Unit";
const UNITS: &str = "Applied Physics,Modern History,Marine Biology,Student Services,Mathematics,Civil Engineering,Fine Art,Public Health";
const HEAD: &str = r#"<!doctype html><html><head><meta charset="utf-8"><title>Staff Directory</title>
<script>var help = "help@example.edu";</script></head><body>
<div id="top"><ul><li><a href="/">Home</a></li><li><a href="/about">About Us</a></li><li>Campus Life</li>
<li><a href="/news">Latest News</a></li></ul><p>Switchboard: (202) 555-0100</p></div>
<div id="main"><h1>Staff Directory</h1><p>Updated 2024-03-18. Find Your Colleague below.</p>
"#;
const FOOT: &str = r#"</div><div id="side"><h3>Quick Links</h3><ul><li>Open Days</li><li><a href="/map">Campus Map</a></li></ul></div>
<footer><p>Example University<br>12 College Road, Springfield 20500<br>
<a href="mailto:webmaster@example.edu">webmaster@example.edu</a><br>(202) 555-0199</p></footer></body></html>"#;

/// How a layout is written. In `item`, `[…]` is left out if the value in it is missing, and
/// `[…|…]` gives what stands there instead. `NAME` is sometimes a link, and `name` never.
pub struct Template {
    pub layout: &'static str,
    open: &'static str,
    unit: [&'static str; 2],
    item: &'static str,
    close: &'static str,
}

const fn template(
    layout: &'static str,
    [open, unit_open, item, unit_close, close]: [&'static str; 5],
) -> Template {
    Template {
        layout,
        open,
        unit: [unit_open, unit_close],
        item,
        close,
    }
}

#[rustfmt::skip]
pub const TEMPLATES: &[Template] = &[
    template("table", ["<table><tr><th>Name</th><th>Role</th><th>E-mail</th><th>Phone</th></tr>\n", "",
        "<tr><td>{name}</td><td>{role}</td><td>[{email}]</td><td>[{phone}]</td></tr>\n", "", "</table>"]),
    template("table", ["<table>\n<tr><td><b>Unit</b></td><td><b>Person</b></td><td><b>Phone</b></td><td><b>Fax</b></td><td><b>Mail</b></td></tr>\n",
        "<tr><td colspan=\"5\">{unit}</td></tr>\n",
        "<tr class=\"{zebra}\">\n  <td>{unit}</td>\n  <td>{name}</td>\n  <td>[{phone}|&mdash;]</td>\n  <td>[{fax}|&mdash;]</td>\n  <td>[<a href=\"mailto:{email}\">Write</a>|n/a]</td>\n</tr>\n", "", "</table>"]),
    template("table", ["", "<h2>{unit}</h2><table><thead><tr><th>Name</th><th>Contact</th><th>Phone</th><th>Room</th></tr></thead><tbody>",
        "<tr><td>{NAME}</td><td>[<a href=\"mailto:{email}\">{email}</a>]</td><td>[{phone}]</td><td>{room}</td></tr>", "</tbody></table>", ""]),
    template("cards", ["<div class=\"grid\">\n", "",
        "<div class=\"card\">\n  <img src=\"/p/{id}.jpg\" alt=\"{name}\">\n  <h3>{name}</h3>\n  [<p class=\"role\">{role}</p>]\n  [<p>Email: <a href=\"mailto:{email}\">{email}</a></p>]\n  [<p>Tel: {phone}</p>]\n  [<p>Fax: {fax}</p>]\n</div>\n", "", "</div>"]),
    template("cards", ["", "<section><h2>{unit}</h2>",
        "<div class=\"person\"><span class=\"n\">{name}</span> <span class=\"r\">{role}</span> [<a href=\"mailto:{email}\"><img src=\"m.png\"></a>] [<span class=\"t\">{phone}</span>]</div>\n", "</section>", ""]),
    template("cards", ["", "", "<div><div>{name}</div><div>{role}</div>[<div>{phone}</div>][<div>{email}</div>]</div>\n", "", ""]),
    template("definition list", ["<dl>\n", "", "<dt>{name}</dt>[<dd>{email}</dd>][<dd>{phone}</dd>]\n", "", "</dl>"]),
    template("definition list", ["", "<h2>{unit}</h2>\n<dl>\n",
        "<dt>{NAME}</dt>\n<dd>{role}</dd>\n<dd>Room {room}[, phone {phone}][, <a href=\"mailto:{email}\">{email}</a>]</dd>\n", "</dl>\n", ""]),
    template("definition list", ["", "",
        "<dl><dt>Name</dt><dd>{name}</dd><dt>Role</dt><dd>{role}</dd>[<dt>Email</dt><dd>{email}</dd>][<dt>Phone</dt><dd>{phone}</dd>]</dl>\n", "", ""]),
    template("nested lists", ["<ul>\n", "<li>{unit}<ul>\n", "<li>{name}<ul>[<li>{email}</li>][<li>{phone}</li>]</ul></li>\n", "</ul></li>\n", "</ul>"]),
    template("nested lists", ["<ul>\n", "<li><b>{unit}</b>\n  <ul>\n",
        "    <li><b>{name}</b>\n      <ul>\n        <li>{role}</li>\n[        <li>Phone: {phone}</li>\n][        <li>Email: {email}</li>\n]      </ul>\n    </li>\n", "  </ul>\n</li>\n", "</ul>"]),
    template("nested lists", ["<ul>", "<li>{unit}<ol>", "<li>{name} ({role})[ &ndash; {email}][ &ndash; {phone}]</li>", "</ol></li>", "</ul>"]),
    template("lines", ["<p>\n", "", "{name}[, {email}][, {phone}]<br>\n", "", "</p>"]),
    template("lines", ["<div>", "<h2>{unit}</h2>", "{name}<br>{role}<br>[{email}<br>][{phone}<br>]<br>\n", "", "</div>"]),
    template("lines", ["<p>", "", "{name}<br>[{email}<br>][{phone}<br>]", "", "</p>"]),
    template("lines", ["", "<hr><i>{unit}</i><br>\n", "<b>{name}</b>, {role}<br>\n[Tel. {phone}<br>\n][<a href=\"mailto:{email}\">{email}</a><br>\n]", "", ""]),
];

/// A name, and perhaps an e-mail address and a phone number.
pub type Person = [Option<String>; 3];
pub const FIELDS: [&str; 3] = ["name", "email", "phone"];

pub struct Directory {
    pub page: Page,
    pub people: Vec<Person>,
}

impl Directory {
    /// One in seven addresses and one in five phone numbers are missing.
    pub fn new(template: &Template, size: usize, seed: u64) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let (mut html, mut people) = (format!("{HEAD}{}", template.open), Vec::<Person>::new());
        let units: Vec<&str> = UNITS.split(',').collect();
        for (unit, count) in units
            .iter()
            .zip((0..units.len()).map(|index| (size + index) / units.len()))
        {
            html += &template.unit[0].replace("{unit}", unit);
            for _ in 0..count {
                let is_new =
                    |name: &String| people.iter().all(|person| person[0].as_ref() != Some(name));
                let mut names = std::iter::repeat_with(|| {
                    format!("{} {}", pick(FIRST, &mut random), pick(LAST, &mut random))
                });
                let name = names.find(is_new).unwrap();
                let email = random.random_ratio(6, 7).then(|| email(&name, &mut random));
                let phone = random.random_ratio(4, 5).then(|| phone(&mut random));
                let (id, shown) = (
                    people.len(),
                    name.replace('\'', "&#39;").replace('é', "&eacute;"),
                );
                let linked = if random.random_ratio(2, 3) {
                    format!("<a href=\"/staff/{id}\">{shown}</a>")
                } else {
                    shown.clone()
                };
                let values = [
                    ("{name}", Some(shown)),
                    ("{NAME}", Some(linked)),
                    ("{email}", email.clone()),
                    ("{phone}", phone.clone()),
                    (
                        "{fax}",
                        random.random_ratio(1, 2).then(|| self::phone(&mut random)),
                    ),
                    ("{role}", Some(pick(ROLES, &mut random).to_owned())),
                    (
                        "{room}",
                        Some(format!("B{}", random.random_range(100..500))),
                    ),
                    ("{unit}", Some((*unit).to_owned())),
                    ("{zebra}", Some(["odd", "even"][id % 2].to_owned())),
                    ("{id}", Some(id.to_string())),
                ];
                html += &fill(template.item, &values);
                people.push([Some(name), email, phone]);
            }
            html += template.unit[1];
        }
        html += template.close;
        let url = Url::parse("https://www.example.edu/staff").unwrap();
        Self {
            page: Page::from_html(url, html + FOOT).unwrap(),
            people,
        }
    }

    /// The values of five people who have all three: the first five, or any.
    pub fn copy_five(&self, at_random: Option<u64>) -> Vec<CopiedValue> {
        let complete: Vec<&Person> = self
            .people
            .iter()
            .filter(|person| person.iter().all(Option::is_some))
            .collect();
        let five: Vec<&Person> = match at_random {
            Some(seed) => complete
                .sample(&mut ChaCha8Rng::seed_from_u64(seed), 5)
                .copied()
                .collect(),
            None => complete[..5].to_vec(),
        };
        let values = five
            .into_iter()
            .flat_map(|person| FIELDS.iter().zip(person.iter().flatten()));
        values
            .map(|(field, value)| CopiedValue::new(0, *field, value))
            .collect()
    }

    /// A record is correct only if every field is right, the missing ones included.
    pub fn score(&self, records: &[Record]) -> Score {
        let found: HashSet<Person> = records
            .iter()
            .map(|record| FIELDS.map(|field| record.get(field).map(str::to_owned)))
            .collect();
        let correct = self
            .people
            .iter()
            .filter(|person| found.contains(*person))
            .count();
        Score::new(correct, records.len(), self.people.len())
    }
}

fn pick(choices: &'static str, random: &mut ChaCha8Rng) -> &'static str {
    choices
        .split(',')
        .collect::<Vec<_>>()
        .choose(random)
        .unwrap()
}

fn email(name: &str, random: &mut ChaCha8Rng) -> String {
    let ascii = |word: &str| {
        word.to_lowercase()
            .replace(|c: char| !c.is_ascii_lowercase() && c != '-', "")
    };
    let (first, last) = name.rsplit_once(' ').unwrap();
    let user = match random.random_range(0..4) {
        0 => format!("{}{}", ascii(last), random.random_range(1..99)),
        _ => format!("{}.{}", ascii(first), ascii(last)),
    };
    format!(
        "{user}@{}",
        pick("example.edu,example.edu,cs.example.edu,example.org", random)
    )
}

fn phone(random: &mut ChaCha8Rng) -> String {
    let (area, line) = (random.random_range(201..990), random.random_range(100..200));
    match random.random_range(0..10) {
        0 => format!("+1 {area} 555 0{line}"),
        1 => format!("{area}-555-0{line}"),
        _ => format!("({area}) 555-0{line}"),
    }
}

fn fill(item: &str, values: &[(&str, Option<String>)]) -> String {
    let mut html = String::new();
    for part in item.split(['[', ']']) {
        let (usual, otherwise) = part.split_once('|').unwrap_or((part, ""));
        let is_missing = values
            .iter()
            .any(|(key, value)| value.is_none() && usual.contains(key));
        let text = if is_missing { otherwise } else { usual }.to_owned();
        html += &values.iter().fold(text, |text, (key, value)| {
            text.replace(key, value.as_deref().unwrap_or_default())
        });
    }
    html
}
