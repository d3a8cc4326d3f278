//! A row of the table, and its cells.

use std::fmt;

use serde::de::{self, Deserializer, MapAccess, Visitor};
use serde::{Deserialize, Serialize, Serializer};

/// What a record holds for one field. It serializes as a string, a number or an array.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Value {
    /// Text, which is what a field gives unless it has a type.
    Text(String),
    /// A number as JSON writes one, such as `-1234.50`.
    Number(String),
    /// The items of a list.
    List(Vec<Value>),
}

impl Value {
    /// The text or the digits, unless it is a list.
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::Text(text) | Self::Number(text) => Some(text),
            Self::List(_) => None,
        }
    }

    /// A list's items, or else the value alone.
    pub fn items(&self) -> impl Iterator<Item = &str> {
        let items = match self {
            Self::List(items) => items,
            single => std::slice::from_ref(single),
        };
        items.iter().filter_map(Self::as_str)
    }
}

/// The value as a table's cell: a list's items are parted by ` | `.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.items().collect::<Vec<_>>().join(" | "))
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl<T: Into<Value>> From<Vec<T>> for Value {
    fn from(items: Vec<T>) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::List(items) => items.serialize(serializer),
            Self::Text(text) => serializer.serialize_str(text),
            // A number with more digits than a float holds stays whole, as text.
            Self::Number(digits) => match (digits.parse(), digits.parse()) {
                (Ok(whole), _) => serializer.serialize_i64(whole),
                (_, Ok(fraction)) if digits.len() <= 16 => serializer.serialize_f64(fraction),
                _ => serializer.serialize_str(digits),
            },
        }
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        fn convert<E: de::Error>(json: serde_json::Value) -> Result<Value, E> {
            use serde_json::Value as Json;
            Ok(match json {
                Json::Null => Value::Text(String::new()),
                Json::Bool(truth) => Value::Text(truth.to_string()),
                Json::Number(number) => Value::Number(number.to_string()),
                Json::String(text) => Value::Text(text),
                Json::Array(items) if !items.iter().any(Json::is_array) => {
                    Value::List(items.into_iter().map(convert).collect::<Result<_, E>>()?)
                }
                _ => {
                    return Err(E::custom(
                        "a value must be a text, a number or a list of them",
                    ));
                }
            })
        }
        convert(serde_json::Value::deserialize(deserializer)?)
    }
}

/// The values that belong together, such as one book's. It serializes as `{name: value}`.
///
/// ```
/// use page_wrapper::Record;
///
/// let book = Record::new().with("title", "Moss Gardens").with("tags", vec!["garden", "short"]);
/// assert_eq!(book.text("title"), Some("Moss Gardens"));
/// assert_eq!(book.get("tags").unwrap().to_string(), "garden | short");
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Record(pub(crate) Vec<(String, Value)>);

impl Record {
    /// A record with no value yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets a field's value.
    #[must_use]
    pub fn with(mut self, field: impl Into<String>, value: impl Into<Value>) -> Self {
        let (field, value) = (field.into(), value.into());
        match self.0.iter_mut().find(|(name, _)| *name == field) {
            Some((_, old)) => *old = value,
            None => self.0.push((field, value)),
        }
        self
    }

    /// A field's value, unless it is missing.
    pub fn get(&self, field: &str) -> Option<&Value> {
        self.iter()
            .find(|(name, _)| *name == field)
            .map(|(_, value)| value)
    }

    /// A field's text, unless it is missing or a list.
    pub fn text(&self, field: &str) -> Option<&str> {
        self.get(field)?.as_str()
    }

    /// The names and values that are present, in the wrapper's order.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value))
    }

    /// Takes a field's value out.
    pub fn remove(&mut self, field: &str) -> Option<Value> {
        let index = self.0.iter().position(|(name, _)| name == field)?;
        Some(self.0.remove(index).1)
    }

    /// Whether it has no value.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl<N: Into<String>, V: Into<Value>> FromIterator<(N, V)> for Record {
    fn from_iter<I: IntoIterator<Item = (N, V)>>(values: I) -> Self {
        values
            .into_iter()
            .fold(Self::new(), |record, (name, value)| {
                record.with(name, value)
            })
    }
}

impl Serialize for Record {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}

impl<'de> Deserialize<'de> for Record {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Members;
        impl<'de> Visitor<'de> for Members {
            type Value = Record;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("an object of fields and their values")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Record, A::Error> {
                std::iter::from_fn(|| members.next_entry::<String, Value>().transpose()).collect()
            }
        }
        deserializer.deserialize_map(Members)
    }
}
