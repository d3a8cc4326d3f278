//! The built-in conversions: numbers, prices, dates and URLs.

mod date;
mod number;

use std::str::FromStr;

use page_features::Url;

use crate::{Conversion, Error, Field, Value};

/// What a field's values are converted to. A value that does not fit stays text.
///
/// | name | from | to |
/// |---|---|---|
/// | `number` | `1,234.5 kg`, `1.234,5` | `1234.5` |
/// | `price` | `£12.50`, `12,50 €` | `12.5`, and `GBP` or `EUR` in the column `FIELD_currency` |
/// | `date` | `Jan 4, 2023`, `4. März 2023`, `25/12/2023` | `2023-01-04` |
/// | `url` | `../7.html` | the absolute URL |
///
/// `1,234` and `03/04/2023` can be read two ways. [`settled_by`](Self::settled_by) decides from a
/// field's other values, and gives a type that is written `number:point`, `price:comma`, `date:dmy`,
/// `date:mdy` or `date:ymd`.
///
/// ```
/// use page_wrapper::{Conversion, Type, Value};
///
/// let date: Type = "date".parse()?;
/// assert_eq!(date.convert("03/04/2023"), None);
///
/// let date = date.settled_by(["03/04/2023", "25/12/2023"]);
/// assert_eq!(date.name(), "date:dmy");
/// assert_eq!(date.convert("03/04/2023"), Some(Value::from("2023-04-03")));
/// # Ok::<(), page_wrapper::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Type(Kind);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    /// With the decimal mark, if it is known.
    Number(Option<char>),
    Price(Option<char>),
    Date(Option<date::Order>),
    Url,
}

const NAMES: [(&str, Kind); 11] = [
    ("number", Kind::Number(None)),
    ("number:point", Kind::Number(Some('.'))),
    ("number:comma", Kind::Number(Some(','))),
    ("price", Kind::Price(None)),
    ("price:point", Kind::Price(Some('.'))),
    ("price:comma", Kind::Price(Some(','))),
    ("date", Kind::Date(None)),
    ("date:dmy", Kind::Date(Some(date::Order::Dmy))),
    ("date:mdy", Kind::Date(Some(date::Order::Mdy))),
    ("date:ymd", Kind::Date(Some(date::Order::Ymd))),
    ("url", Kind::Url),
];

impl Type {
    /// The same type, reading doubtful values as the clear ones among `values` are written. It stays
    /// open if none is clear, or they disagree.
    #[must_use]
    pub fn settled_by<'a>(self, values: impl IntoIterator<Item = &'a str>) -> Self {
        let values = values.into_iter();
        Self(match self.0 {
            Kind::Number(None) => Kind::Number(only(values.filter_map(number::decimal_mark))),
            Kind::Price(None) => Kind::Price(only(values.filter_map(number::decimal_mark))),
            Kind::Date(None) => Kind::Date(date::common_order(values)),
            settled => settled,
        })
    }
}

fn only<T: PartialEq>(mut votes: impl Iterator<Item = T>) -> Option<T> {
    votes
        .next()
        .filter(|first| votes.all(|vote| vote == *first))
}

impl FromStr for Type {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let known = NAMES
            .iter()
            .find(|(own, _)| own.eq_ignore_ascii_case(name.trim()));
        known.map(|&(_, kind)| Self(kind)).ok_or_else(|| {
            let names = NAMES.map(|(name, _)| name).join(", ");
            Error::Format(format!("`{name}` is no type; the types are {names}"))
        })
    }
}

impl Conversion for Type {
    fn name(&self) -> &str {
        NAMES
            .iter()
            .find(|(_, kind)| *kind == self.0)
            .map_or("", |(name, _)| name)
    }

    fn convert(&self, text: &str) -> Option<Value> {
        match self.0 {
            Kind::Number(mark) => number::parse(text, mark, false).map(Value::Number),
            Kind::Price(mark) => number::parse(text, mark, true).map(Value::Number),
            Kind::Date(order) => date::parse(text, order).map(Value::Text),
            Kind::Url => Url::parse(text).ok().map(|url| Value::Text(url.into())),
        }
    }

    fn unit(&self, text: &str) -> Option<String> {
        self.unit_column().and_then(|_| number::currency(text))
    }

    fn unit_column(&self) -> Option<&str> {
        matches!(self.0, Kind::Price(_)).then_some("currency")
    }
}

impl Field {
    /// Gives the field a built-in type. For `url`, that also resolves its links.
    #[must_use]
    pub fn typed(self, kind: Type) -> Self {
        let field = if kind.0 == Kind::Url {
            self.resolved()
        } else {
            self
        };
        field.convert(kind)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn convert(name: &str, text: &str) -> Option<String> {
        name.parse::<Type>()
            .unwrap()
            .convert(text)
            .map(|value| value.to_string())
    }

    #[test]
    fn values_are_converted_or_left_alone() {
        for (name, text, wanted) in [
            ("number", "In stock (15 available)", Some("15")),
            ("number", "1,234.5 kg", Some("1234.5")),
            ("number", "1.234,50", Some("1234.50")),
            ("number", "1\u{a0}234,5", Some("1234.5")),
            ("number", "1'234'567", Some("1234567")),
            ("number", "1,23,456", Some("123456")),
            ("number", "−0,125", Some("-0.125")),
            ("number", ".5", Some("0.5")),
            ("number", "No.5", Some("5")),
            ("number", "007", Some("7")),
            ("number", "A-17", Some("17")),
            ("number", "1.234", None),
            ("number:comma", "1.234", Some("1234")),
            ("number:point", "1.234", Some("1.234")),
            ("number", "3 of 5", None),
            ("number", "1.2.3", None),
            ("number", "1.2k", None),
            ("number", "3 million", None),
            ("number", "none", None),
            ("price", "$9,970", Some("9970")),
            ("price", "-£3.50", Some("-3.50")),
            ("price", "1.299,- €", Some("1299")),
            ("price", "£4 to £6", None),
            ("date", "Filed on Jan. 4th, 2023", Some("2023-01-04")),
            ("date", "Mo., 4. März 2024", Some("2024-03-04")),
            ("date", "mar. 1er août 2023", Some("2023-08-01")),
            ("date", "4 de diciembre de 2023", Some("2023-12-04")),
            ("date", "2023年1月4日", Some("2023-01-04")),
            (
                "date",
                "2023-01-04T12:30:00+01:00",
                Some("2023-01-04T12:30:00+01:00"),
            ),
            ("date", "4 May 2023, 7:05 pm", Some("2023-05-04T19:05")),
            ("date", "May 2023", Some("2023-05")),
            ("date", "6/30/23", Some("2023-06-30")),
            ("date", "04/04/2023", Some("2023-04-04")),
            ("date", "03/04/2023", None),
            ("date:mdy", "03/04/2023", Some("2023-03-04")),
            ("date", "29 February 2023", None),
            ("date", "yesterday", None),
        ] {
            assert_eq!(convert(name, text).as_deref(), wanted, "{name} {text}");
        }
    }

    #[test]
    fn other_values_settle_a_doubt_only_if_they_agree() {
        let settled = |name: &str, values: &[&str]| {
            name.parse::<Type>()
                .unwrap()
                .settled_by(values.iter().copied())
                .name()
                .to_owned()
        };
        assert_eq!(settled("number", &["1.234", "12,5"]), "number:comma");
        assert_eq!(settled("date", &["03/04/2023", "12/25/2023"]), "date:mdy");
        assert_eq!(settled("date", &["25/12/2023", "12/25/2023"]), "date");
        assert_eq!(settled("date", &["03/04/2023", "May 5, 2023"]), "date");
    }

    #[test]
    fn a_currency_gets_its_code_where_the_sign_has_only_one() {
        let price: Type = "price".parse().unwrap();
        for (text, code) in [
            ("£4", "GBP"),
            ("4,00 €", "EUR"),
            ("US$4", "USD"),
            ("$4", "$"),
            ("NOW 4 CHF", "CHF"),
            ("4 kr.", "kr"),
        ] {
            assert_eq!(price.unit(text).as_deref(), Some(code));
        }
        assert_eq!(price.unit("4 each"), None);
    }
}
