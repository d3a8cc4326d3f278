//! Tells which form a file of examples has.

use serde_json::{Map, Value};

use super::records::PAGE_COLUMNS;
use crate::options::choices;
use crate::table::has_columns;

choices! {
    /// The form of a file of examples.
    pub enum Form {
        /// doccano JSON lines, or a text,value table
        Marked = "marked",
        /// A page,field,value table
        Values = "values",
        /// Rows of the table that you want, as CSV or JSON lines
        Records = "records",
    }
}

impl Form {
    /// The older forms come first, so that no file changes its meaning.
    pub(crate) fn of(text: &str, has_pages: bool) -> Self {
        let start = text.trim_start();
        let is_records = if start.starts_with('{') {
            let first = serde_json::Deserializer::from_str(start)
                .into_iter::<Map<String, Value>>()
                .next();
            let has = |key: &str| {
                first
                    .iter()
                    .flatten()
                    .any(|line| line.keys().any(|own| own.eq_ignore_ascii_case(key)))
            };
            has_pages
                || has("record")
                || (!has("text") && !has("data") && PAGE_COLUMNS.into_iter().any(has))
        } else if !has_pages && has_columns(text, &["text", "value"]) {
            false
        } else if has_columns(text, &["page", "field", "value"]) {
            return Self::Values;
        } else {
            has_pages
                || is_array(start)
                || PAGE_COLUMNS
                    .iter()
                    .any(|column| has_columns(text, &[column]))
        };
        if is_records {
            Self::Records
        } else {
            Self::Marked
        }
    }
}

/// Whether a text starts as a JSON array of objects does.
pub(super) fn is_array(start: &str) -> bool {
    start
        .strip_prefix('[')
        .is_some_and(|rest| rest.trim_start().starts_with('{'))
}
