//! Dates as pages write them.

use regex_compose::fold::fold;

/// Each month in English, German, French, Spanish, Italian, Portuguese, Dutch and the Scandinavian
/// languages, without accents. A name may be cut short.
const MONTHS: [&str; 12] = [
    "january januar janner janvier enero gennaio janeiro januari",
    "february februar fevrier febrero febbraio fevereiro februari",
    "march marz mrz mars marzo marco maart mrt marts",
    "april avril abril aprile",
    "may mai mayo maggio maio mei maj",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august aout agosto augustus augusti",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember decembre diciembre dicembre dezembro desember",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Order {
    Dmy,
    Mdy,
    Ymd,
}

const ORDERS: [Order; 3] = [Order::Dmy, Order::Mdy, Order::Ymd];

/// The parts of a written date.
struct Written<'a> {
    numbers: Vec<&'a str>,
    month: Option<u32>,
    /// As ISO 8601 writes it after a date, or empty.
    time: String,
}

fn month(word: &str) -> Option<u32> {
    let word = fold(word);
    let mut months = (1..).zip(MONTHS).filter(|(_, names)| {
        word.len() >= 3 && names.split(' ').any(|name| name.starts_with(&word))
    });
    let (number, _) = months.next()?;
    months.next().is_none().then_some(number)
}

/// Takes the time of day out of a text, and gives what stands before it, the time, and what follows.
fn split_time(text: &str) -> Option<(&str, String, &str)> {
    let is_digit = |c: char| c.is_ascii_digit();
    let mut colons = text.match_indices(':').map(|(colon, _)| colon);
    let Some(colon) = colons.find(|&colon| {
        text[..colon].ends_with(is_digit) && text[colon + 1..].starts_with(is_digit)
    }) else {
        return Some((text, String::new(), ""));
    };
    let before = text[..colon].trim_end_matches(is_digit);
    let after = text[colon..].trim_start_matches(|c: char| is_digit(c) || ":.+-Z".contains(c));
    let mut hour: u32 = text[before.len()..colon]
        .parse()
        .ok()
        .filter(|hour| *hour < 24)?;
    let half = fold(after).replace('.', "");
    if half.starts_with("am") || half.starts_with("pm") {
        hour = hour % 12 + if half.starts_with("pm") { 12 } else { 0 };
    }
    let rest = text[colon..text.len() - after.len()].trim_end_matches(['.', '-']);
    Some((before, format!("T{hour:02}{rest}"), after))
}

impl<'a> Written<'a> {
    fn read(text: &'a str) -> Option<Self> {
        let (before, time, after) = split_time(text)?;
        let words = |is_part: fn(char) -> bool| {
            [before, after]
                .into_iter()
                .flat_map(move |text| text.split(move |c| !is_part(c)))
                .filter(|word| !word.is_empty())
        };
        // A day of the week comes first, and may look like a month: "mar." is also Tuesday.
        let month = words(char::is_alphabetic).filter_map(month).next_back();
        Some(Self {
            numbers: words(|c| c.is_ascii_digit()).collect(),
            month,
            time,
        })
    }

    fn in_order(&self, order: Order) -> Option<String> {
        let number = |digits: &str| digits.parse::<u32>().ok().filter(|_| digits.len() <= 2);
        let (year, month, day) = match (&self.numbers[..], self.month, order) {
            (&[year], Some(month), _) if year.len() == 4 => {
                return Some(format!("{year}-{month:02}"));
            }
            (&[year, day], Some(month), _) if year.len() == 4 => (year, month, day),
            (&[day, year], Some(month), _) => (year, month, day),
            (&[year, month, day], ..) if year.len() == 4 => (year, number(month)?, day),
            (&[year, month, day], _, Order::Ymd)
            | (&[day, month, year], _, Order::Dmy)
            | (&[month, day, year], _, Order::Mdy) => (year, number(month)?, day),
            _ => return None,
        };
        // Two digits are read as POSIX reads them: 69 is 1969, and 68 is 2068.
        let year = match (year.len(), year.parse::<u32>().ok()?) {
            (4, year) => year,
            (2, year) => year + if year < 69 { 2000 } else { 1900 },
            _ => return None,
        };
        let is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
        let days = match month {
            2 => 28 + u32::from(is_leap),
            4 | 6 | 9 | 11 => 30,
            1..=12 => 31,
            _ => return None,
        };
        let day = number(day).filter(|day| (1..=days).contains(day))?;
        Some(format!("{year:04}-{month:02}-{day:02}{}", self.time))
    }
}

/// The one order in which all the dates can be read. A year of two digits is taken to come last if it can.
pub(super) fn common_order<'a>(values: impl Iterator<Item = &'a str>) -> Option<Order> {
    let mut possible = [true; 3];
    for written in values.filter_map(Written::read) {
        let fits = ORDERS.map(|order| written.in_order(order).is_some());
        if fits.contains(&true) {
            possible = std::array::from_fn(|index| possible[index] && fits[index]);
        }
    }
    match possible {
        [true, false, _] => Some(Order::Dmy),
        [false, true, _] => Some(Order::Mdy),
        [false, false, true] => Some(Order::Ymd),
        _ => None,
    }
}

pub(super) fn parse(text: &str, order: Option<Order>) -> Option<String> {
    let written = Written::read(text)?;
    if let Some(order) = order {
        return written.in_order(order);
    }
    match ORDERS.map(|order| written.in_order(order)) {
        [Some(day_first), Some(month_first), _] => (day_first == month_first).then_some(day_first),
        [day_first, month_first, year_first] => day_first.or(month_first).or(year_first),
    }
}
