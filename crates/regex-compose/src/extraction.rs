//! What a wrapper finds in a document.

use std::ops::Range;

use serde::{Serialize, Serializer, ser::SerializeStruct};

use crate::View;

/// One match of a field, with the place where it was found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Value {
    pub(crate) field: usize,
    pub(crate) view: View,
    pub(crate) span: Range<usize>,
    pub(crate) text: String,
}

impl Value {
    /// The index of its field in the wrapper.
    pub fn field(&self) -> usize {
        self.field
    }

    /// The view that it was read from.
    pub fn view(&self) -> View {
        self.view
    }

    /// Its bytes in that view.
    pub fn span(&self) -> Range<usize> {
        self.span.clone()
    }

    /// The value, decoded if it came from HTML source.
    pub fn text(&self) -> &str {
        &self.text
    }
}

/// The values that belong together, such as one person's. It serializes as `{name: value}`.
///
/// ```
/// use regex_compose::{Document, Field, Matcher, View, Wrapper};
///
/// let wrapper = Wrapper::new([
///     Field::new("name", Matcher::new(r"^[A-Z]\w+", View::Text)?),
///     Field::new("room", Matcher::new(r"room (\d+)", View::Text)?),
/// ])?;
/// let found = wrapper.extract(&Document::from_text("Ada, room 12\nBo, away"));
/// let [ada, bo] = found.records() else { panic!() };
/// assert!(ada.iter().eq([("name", "Ada"), ("room", "12")]));
/// assert_eq!(bo.get("room"), None);
/// # Ok::<(), regex_compose::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Record(pub(crate) Vec<(String, String)>);

impl Record {
    /// The value of a field, unless it is missing.
    pub fn get(&self, field: &str) -> Option<&str> {
        self.iter()
            .find(|(name, _)| *name == field)
            .map(|(_, value)| value)
    }

    /// The names and values that are present, in the wrapper's order.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0
            .iter()
            .map(|(name, value)| (name.as_str(), value.as_str()))
    }
}

impl Serialize for Record {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}

/// All that a wrapper found in one document.
///
/// It serializes as `{"fields": {name: [values]}, "records": [{name: value}]}`.
///
/// ```
/// use regex_compose::{Document, Field, Matcher, View, Wrapper};
///
/// let wrapper = Wrapper::new([
///     Field::new("name", Matcher::new(r"^[A-Z]\w+", View::Text)?),
///     Field::new("room", Matcher::new(r"room (\d+)", View::Text)?),
/// ])?;
/// let found = wrapper.extract(&Document::from_text("Ada, room 12\nBo, away"));
/// assert_eq!(
///     serde_json::to_string(&found).unwrap(),
///     r#"{"fields":{"name":["Ada","Bo"],"room":["12"]},"records":[{"name":"Ada","room":"12"},{"name":"Bo"}]}"#,
/// );
/// # Ok::<(), regex_compose::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Extraction {
    pub(crate) names: Vec<String>,
    pub(crate) values: Vec<Value>,
    pub(crate) records: Vec<Record>,
}

impl Extraction {
    /// Whether no field matched.
    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// Every value with its place, field by field, and in document order within a field.
    pub fn values(&self) -> &[Value] {
        &self.values
    }

    /// Each field of the wrapper with all its values, in document order.
    pub fn fields(&self) -> impl Iterator<Item = (&str, Vec<&str>)> {
        self.names.iter().enumerate().map(|(field, name)| {
            let values = self.values.iter().filter(|value| value.field == field);
            (name.as_str(), values.map(Value::text).collect())
        })
    }

    /// The records, in document order.
    pub fn records(&self) -> &[Record] {
        &self.records
    }
}

impl Serialize for Extraction {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        struct Fields<'a>(&'a Extraction);
        impl Serialize for Fields<'_> {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_map(self.0.fields())
            }
        }
        let mut extraction = serializer.serialize_struct("Extraction", 2)?;
        extraction.serialize_field("fields", &Fields(self))?;
        extraction.serialize_field("records", &self.records)?;
        extraction.end()
    }
}
