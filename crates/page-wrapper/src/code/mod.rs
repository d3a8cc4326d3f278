//! Programs that give a wrapper's records in other languages.
//!
//! Each is a fixed program with the wrapper put in as data, so no selector or name becomes code.

use regex_compose::View;
use regex_compose::regex_evolve::Dialect;
use selector_evolve::{Part, Selector};
use serde_json::{Value, json};

use crate::field::Links;
use crate::json::Step;
use crate::place::Source;
use crate::reading::{BLOCKS, Pick};
use crate::template::Template;
use crate::wrapper::Kind;
use crate::{Error, Field, Place, Wrapper};

const RUST: &str = r#"// Prints the records of the page on standard input as JSON lines; an argument may give its URL.
// Needs the crates page-wrapper and serde_json.
use page_wrapper::{Html, Wrapper};

const WRAPPER: &str = "";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let url = std::env::args().nth(1).unwrap_or("about:blank".into());
    let html = std::io::read_to_string(std::io::stdin())?;
    let found = Wrapper::from_json(WRAPPER)?.extract(Html::new(&html).url(&url.parse()?))?;
    for record in found.records() {
        println!("{}", serde_json::to_string(record)?);
    }
    Ok(())
}
"#;

/// What Python's `cssselect` lacks or reads otherwise. Such a selector is given as XPath.
const NOT_IN_PYTHON: [&str; 9] = [
    ":has(", ":is(", ":not(", ":scope", ":empty", "-of-type", " i]", "\\", "|",
];

impl Wrapper {
    /// A program that gives the same records: with `parsel` for [`Dialect::Python`], for a browser's
    /// console for [`Dialect::JavaScript`], and with this crate for [`Dialect::Rust`].
    ///
    /// Only the Rust program applies [types](crate::Type). `parsel` mends broken HTML in its own way,
    /// so on such pages its records may differ. For a version 1 wrapper, see
    /// [`regex_compose::Wrapper::to_code`].
    ///
    /// ```
    /// use page_wrapper::regex_compose::regex_evolve::Dialect;
    /// use page_wrapper::{Field, Place, Wrapper};
    ///
    /// let wrapper = Wrapper::new([Field::new("title", Place::select("h1")?)])?;
    /// assert!(wrapper.to_code(Dialect::Python)?.contains(r#"{"css": "h1"}"#));
    /// # Ok::<(), page_wrapper::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Format`] for another dialect, and for a field that the language cannot run: one with a
    /// [`Locator`](crate::Locator), or outside Rust, a regex alone that reads HTML source.
    pub fn to_code(&self, dialect: Dialect) -> Result<String, Error> {
        let template = match &self.0 {
            Kind::Regexes(regexes) => return Ok(regexes.to_code(dialect, None)),
            Kind::Line(line) => return Ok(line.to_code(dialect)),
            Kind::Template(template) => template,
        };
        let (program, indent) = match dialect {
            Dialect::Python => (include_str!("program.py"), ""),
            Dialect::JavaScript => (include_str!("program.js"), "  "),
            Dialect::Rust => {
                let json = self.to_json();
                Self::from_json(&json)?;
                let fence = (1..)
                    .map(|count| "#".repeat(count))
                    .find(|fence| !json.contains(&format!("\"{fence}")))
                    .unwrap_or_default();
                return Ok(RUST.replacen(
                    "\"\";",
                    &format!("r{fence}\"{}\"{fence};", json.trim_end()),
                    1,
                ));
            }
            _ => {
                return Err(Error::Format(format!(
                    "selectors come as a program for python, javascript or rust, not for {dialect}"
                )));
            }
        };
        let program = program.replacen("= []", &format!("= {}", array(BLOCKS.map(text))), 1);
        Ok(program.replacen(
            "= {}",
            &format!("= {}", Spelling(dialect).wrapper(template, indent)?),
            1,
        ))
    }
}

/// Writes a wrapper as a literal of one language.
#[derive(Clone, Copy)]
struct Spelling(Dialect);

/// An object's members, in the order in which a person reads them.
type Members = Vec<(&'static str, String)>;

fn object(members: Members) -> String {
    let members: Vec<String> = members
        .iter()
        .map(|(key, value)| format!("\"{key}\": {value}"))
        .collect();
    format!("{{{}}}", members.join(", "))
}

fn array(items: impl IntoIterator<Item = String>) -> String {
    format!("[{}]", items.into_iter().collect::<Vec<_>>().join(", "))
}

/// A JSON string, which both languages read, and which cannot end a `<script>`.
fn text(text: &str) -> String {
    Value::from(text)
        .to_string()
        .replace("</", "<\\u002f")
        .replace("<!", "<\\u0021")
}

impl Spelling {
    fn wrapper(self, template: &Template, indent: &str) -> Result<String, Error> {
        let selectors =
            |all: &[Selector]| array(all.iter().map(|selector| object(self.selector(selector))));
        let mut lines = Vec::new();
        if let Some(container) = &template.container {
            let members = [
                self.selector(&container.selector),
                vec![("extent", json!(container.extent).to_string())],
            ];
            lines.push(format!("\"record\": {},", object(members.concat())));
        }
        lines.push(format!(
            "\"landmarks\": {},",
            selectors(&template.landmarks)
        ));
        lines.push(format!("\"unless\": {},", selectors(&template.unless)));
        lines.push("\"fields\": [".into());
        for field in &template.fields {
            let members = self
                .field(field)
                .map_err(|error| error.within(format!("field `{}`", field.name)))?;
            lines.push(format!("    {},", object(members)));
        }
        lines.push("],".into());
        Ok(format!(
            "{{\n{}{indent}}}",
            lines
                .iter()
                .map(|line| format!("{indent}    {line}\n"))
                .collect::<String>()
        ))
    }

    fn flag(self, key: &'static str, is_on: bool) -> Option<(&'static str, String)> {
        is_on.then(|| {
            (
                key,
                if self.0 == Dialect::Python {
                    "True"
                } else {
                    "true"
                }
                .into(),
            )
        })
    }

    fn selector(self, selector: &Selector) -> Members {
        let css = selector.to_string();
        let unknown: &[&str] = if self.0 == Dialect::Python {
            &NOT_IN_PYTHON
        } else {
            &[":contains("]
        };
        let xpath = unknown
            .iter()
            .any(|part| css.contains(part))
            .then(|| ("xpath", text(&selector.to_xpath())));
        [("css", text(&css))].into_iter().chain(xpath).collect()
    }

    fn field(self, field: &Field) -> Result<Members, Error> {
        let places = field
            .places
            .iter()
            .map(|place| self.place(place).map(object));
        let mut members = vec![
            ("name", text(&field.name)),
            ("places", array(places.collect::<Result<Vec<_>, _>>()?)),
        ];
        members.extend(
            self.flag("list", field.is_list)
                .into_iter()
                .chain(self.flag("required", field.is_required)),
        );
        members.extend(match &field.links {
            Links::AsWritten => None,
            Links::Resolved => Some(("resolve", text(""))),
            Links::ResolvedAt(url) => Some(("resolve", text(url.as_str()))),
        });
        Ok(members)
    }

    fn place(self, place: &Place) -> Result<Members, Error> {
        let pattern = |matcher: &regex_compose::Matcher| {
            ("pattern", text(&matcher.pattern().to_dialect(self.0)))
        };
        let mut members = match &place.source {
            Source::Select(selector) => self.selector(selector),
            Source::Json(selector, path) => [
                self.selector(selector),
                vec![("json", array(path.0.iter().map(step)))],
            ]
            .concat(),
            Source::Regex(field)
                if field.matcher().view() == View::Text && field.hosts().next().is_none() =>
            {
                [
                    self.selector(&Selector::root()),
                    vec![("join", text("\n")), pattern(field.matcher())],
                ]
                .concat()
            }
            _ => {
                return Err(Error::Format(format!(
                    "{place} cannot be written in {}",
                    self.0
                )));
            }
        };
        members.extend(match &place.reading.part {
            Part::Attribute(name) => Some(("attr", text(name))),
            Part::OwnText => Some(("text", text("own"))),
            Part::AllText => Some(("text", text("all"))),
            _ => self.flag("lines", place.reading.by_lines),
        });
        members.extend(match place.reading.pick {
            Pick::Each => None,
            Pick::Nth(n) => Some(("nth", if n == 0 { 1 } else { n }.to_string())),
            Pick::Joined => Some(("join", text(" "))),
        });
        members.extend(
            self.flag("above", place.is_above)
                .into_iter()
                .chain(place.trim.as_ref().map(pattern)),
        );
        Ok(members)
    }
}

fn step(step: &Step) -> String {
    array(match step {
        Step::Key(key) => vec![text("key"), text(key)],
        Step::Index(index) => vec![text("index"), index.to_string()],
        Step::Items => vec![text("items")],
        Step::Children => vec![text("children")],
        Step::Deep => vec![text("deep")],
        Step::Where(key, wanted) => vec![text("where"), text(key), text(wanted)],
    })
}
