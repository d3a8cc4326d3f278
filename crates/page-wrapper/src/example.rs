//! A row that a user copied off a page.

use crate::{Record, Value};
use regex_compose::fold::fold;

/// A few values of one record, as a user copied them off a page.
///
/// An empty value says that the record has none. Of a field that is left out, nothing is said.
///
/// ```
/// use page_wrapper::Example;
///
/// let rows = [
///     Example::new(0).with("title", "A Light Meal").with("tags", vec!["food", "short"]),
///     Example::new(0).with("title", "Moss Gardens").with("tags", ""),
///     Example::new(0).with("title", "Sponsored: new chairs").excluded(),
/// ];
/// assert!(rows[2].is_excluded());
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Example {
    pub(crate) page: usize,
    pub(crate) record: Record,
    pub(crate) is_excluded: bool,
    pub(crate) is_from_table: bool,
}

impl Example {
    /// A row with no value yet, from the page with this index.
    pub fn new(page: usize) -> Self {
        Self::of(page, Record::new())
    }

    /// A whole record, such as one that a wrapper gave and a user corrected.
    pub fn of(page: usize, record: Record) -> Self {
        Self {
            page,
            record,
            is_excluded: false,
            is_from_table: false,
        }
    }

    /// Adds a value: a text, or a `Vec` of them for a list.
    #[must_use]
    pub fn with(self, field: impl Into<String>, value: impl Into<Value>) -> Self {
        Self {
            record: self.record.with(field, value),
            ..self
        }
    }

    /// Makes it a row that must not come out. With no value, it stands for its whole page.
    #[must_use]
    pub fn excluded(self) -> Self {
        Self {
            is_excluded: true,
            ..self
        }
    }

    /// Says that its values are a table's cells. One with ` | ` or line breaks is then a list,
    /// unless the page holds it whole.
    #[must_use]
    pub fn table_row(self) -> Self {
        Self {
            is_from_table: true,
            ..self
        }
    }

    /// The index of its page.
    pub fn page(&self) -> usize {
        self.page
    }

    /// Its values.
    pub fn record(&self) -> &Record {
        &self.record
    }

    /// Whether it must not come out.
    pub fn is_excluded(&self) -> bool {
        self.is_excluded
    }

    /// The fields in which `record` differs from it, but for spaces, case, accents, the style of
    /// quotes and dashes, and the order of a list's items.
    pub fn differences<'a>(&'a self, record: &'a Record) -> impl Iterator<Item = &'a str> {
        let differs = |(field, value): &(&str, &Value)| !self.agrees(value, record.get(field));
        self.record.iter().filter(differs).map(|(field, _)| field)
    }

    /// A field's value, or a list's items. A table's cell is taken for a list if it can be one.
    pub fn items<'a>(&'a self, field: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        let items = self.record.get(field).into_iter().flat_map(Value::items);
        items.flat_map(|item| {
            if self.is_from_table {
                split_cell(item).collect()
            } else {
                vec![item]
            }
        })
    }

    /// Whether `record` has all of its values that are not empty.
    pub(crate) fn describes(&self, record: &Record) -> bool {
        let is_given = |field: &str| {
            self.record
                .get(field)
                .is_some_and(|value| !keys(value.items()).is_empty())
        };
        !self.differences(record).any(is_given)
    }

    fn agrees(&self, copied: &Value, found: Option<&Value>) -> bool {
        let found = keys(found.into_iter().flat_map(Value::items));
        let is_split = |cell: &str| self.is_from_table && keys(split_cell(cell)) == found;
        keys(copied.items()) == found || copied.as_str().is_some_and(is_split)
    }
}

fn keys<'a>(items: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut keys: Vec<String> = items.map(fold).filter(|key| !key.is_empty()).collect();
    keys.sort_unstable();
    keys
}

/// A cell's items, if it is a list.
pub(crate) fn split_cell(cell: &str) -> impl Iterator<Item = &str> {
    cell.lines()
        .flat_map(|line| line.split(" | "))
        .map(str::trim)
        .filter(|item| !item.is_empty())
}
