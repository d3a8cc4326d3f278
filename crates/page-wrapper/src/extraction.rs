//! What a wrapper finds on a page.

use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};

use crate::{Record, Value};

/// All that a wrapper found on one page.
///
/// It serializes as `{"fields": {name: [values]}, "records": [{name: value}]}`.
///
/// ```
/// use page_wrapper::{Field, Place, Wrapper};
///
/// let wrapper = Wrapper::new([Field::new("tags", Place::select("a")?).list()])?;
/// let found = wrapper.extract("<a>food</a> <a>short</a>")?;
/// assert_eq!(
///     serde_json::to_string(&found)?,
///     r#"{"fields":{"tags":["food","short"]},"records":[{"tags":["food","short"]}]}"#
/// );
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Extraction {
    pub(crate) fields: Vec<(String, Vec<String>)>,
    pub(crate) records: Vec<Record>,
    pub(crate) origins: Vec<Origin>,
    pub(crate) unconverted: Vec<(String, String)>,
    /// A field's index for each record in which it has further values like the one that it takes.
    pub(crate) crowded: Vec<usize>,
}

/// Where a record stands, by the [numbers](selector_evolve::Element::id) that
/// [`Tree::parse`](selector_evolve::Tree::parse) gives its page's elements.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Origin {
    /// The element that the record selector matched, or the page's root.
    pub record: usize,
    /// The index of a field, and an element that it took a value from.
    pub values: Vec<(usize, usize)>,
    /// The elements with lower numbers stand above the record. It tells apart the records that are
    /// lines of one element.
    pub start: usize,
}

impl Origin {
    pub(crate) fn has_shared_element(&self) -> bool {
        let is_shared = |&(field, element): &(usize, usize)| {
            self.values
                .iter()
                .any(|other| other.0 != field && other.1 == element)
        };
        self.values.iter().any(is_shared)
    }
}

impl Extraction {
    /// Whether no field has a value.
    pub fn is_empty(&self) -> bool {
        self.fields.iter().all(|(_, values)| values.is_empty())
    }

    /// Each column with all its values, in the order of the records. A list's items stand singly.
    pub fn fields(&self) -> impl Iterator<Item = (&str, &[String])> {
        self.fields
            .iter()
            .map(|(name, values)| (name.as_str(), values.as_slice()))
    }

    /// The records, in document order.
    pub fn records(&self) -> &[Record] {
        &self.records
    }

    /// Takes the records.
    pub fn into_records(self) -> Vec<Record> {
        self.records
    }

    /// Where each record stands. A wrapper of regexes alone gives none.
    pub fn origins(&self) -> &[Origin] {
        &self.origins
    }

    /// The fields and values that did not fit their type, and were left as text.
    pub fn unconverted(&self) -> impl Iterator<Item = (&str, &str)> {
        self.unconverted
            .iter()
            .map(|(field, text)| (field.as_str(), text.as_str()))
    }
}

impl From<&regex_compose::Extraction> for Extraction {
    fn from(found: &regex_compose::Extraction) -> Self {
        let column = |(name, values): (&str, Vec<&str>)| {
            (
                name.to_owned(),
                values.into_iter().map(str::to_owned).collect(),
            )
        };
        let record = |record: &regex_compose::Record| {
            Record(
                record
                    .iter()
                    .map(|(name, text)| (name.to_owned(), Value::from(text)))
                    .collect(),
            )
        };
        Self {
            fields: found.fields().map(column).collect(),
            records: found.records().iter().map(record).collect(),
            ..Self::default()
        }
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
