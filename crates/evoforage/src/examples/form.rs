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
        /// Log lines: a table with the column text and a column for each field
        Lines = "lines",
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
        } else if is_table_of_lines(text) && !has_columns(text, &["text", "value"]) {
            Self::Lines
        } else {
            Self::Marked
        }
    }

    /// For examples that are known to be whole lines, whose fields may be called `url` or `value`.
    pub(crate) fn of_lines(text: &str) -> Self {
        let has_labels = |label| has_columns(text, &["text", "value", label]);
        if is_table_of_lines(text) && !["field", "label"].into_iter().any(has_labels) {
            Self::Lines
        } else {
            Self::of(text, false)
        }
    }

    /// For examples that a wrapper is shown or scored on.
    pub(crate) fn for_wrapper(
        wrapper: &page_wrapper::Wrapper,
        text: &str,
        has_pages: bool,
    ) -> Self {
        match wrapper.as_line() {
            Some(_) if !has_pages => Self::of_lines(text),
            _ => Self::of(text, has_pages),
        }
    }

    /// Whether the examples hold their own text.
    pub(crate) fn is_text(self) -> bool {
        matches!(self, Self::Marked | Self::Lines)
    }
}

fn is_table_of_lines(text: &str) -> bool {
    !text.trim_start().starts_with('{') && has_columns(text, &["text"])
}

/// Whether a text starts as a JSON array of objects does.
pub(super) fn is_array(start: &str) -> bool {
    start
        .strip_prefix('[')
        .is_some_and(|rest| rest.trim_start().starts_with('{'))
}
