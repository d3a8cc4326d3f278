//! Reads examples that are rows of the wanted table, in the forms that `extract` and `export` print.

use std::path::Path;

use indexmap::IndexMap;
use page_wrapper::{Record, Value};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::form::is_array;
use crate::error::{Error, Result};
use crate::{files, spreadsheet, table};

/// The first of these in a row names its page.
pub const PAGE_COLUMNS: [&str; 2] = ["url", "page"];
const EXCLUDE: &str = "exclude";

/// A row whose page is still to be found.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Row {
    pub line: usize,
    /// Empty if the row names none.
    #[serde(skip)]
    pub page: String,
    /// As they were spelled.
    pub values: Vec<(String, Value)>,
    pub is_excluded: bool,
    pub is_from_table: bool,
}

impl Row {
    /// Sorts cells into the row's own and its fields'.
    fn of_cells(line: usize, cells: impl IntoIterator<Item = (String, Value)>) -> Self {
        let (mut row, mut has_page) = (
            Self {
                line,
                ..Self::default()
            },
            false,
        );
        for (name, value) in cells {
            let is = |name: &str, column: &str| name.trim().eq_ignore_ascii_case(column);
            if !has_page && PAGE_COLUMNS.iter().any(|column| is(&name, column)) {
                (row.page, has_page) = (value.to_string().trim().to_owned(), true);
            } else if is(&name, EXCLUDE) {
                row.is_excluded = !["", "0", "false", "no"]
                    .iter()
                    .any(|word| is(&value.to_string(), word));
            } else {
                let is_taken = |rest: &&str| {
                    ["url", "page", EXCLUDE]
                        .iter()
                        .any(|taken| is(rest.trim_start_matches("field_"), taken))
                };
                let own = name
                    .strip_prefix("field_")
                    .filter(is_taken)
                    .unwrap_or(&name);
                row.values.push((own.to_owned(), value));
            }
        }
        row
    }
}

pub fn parse(path: &Path, text: &str) -> Result<Vec<Row>> {
    let start = text.trim_start();
    if start.starts_with('{') || is_array(start) {
        return parse_json(path, text);
    }
    let table = table::parse_whole(path, text, &PAGE_COLUMNS)?;
    let mut rows: Vec<Row> = Vec::new();
    for (line, cells) in table.rows {
        let cells = table.names.iter().zip(cells);
        if let Some(column) = cells
            .clone()
            .position(|(name, cell)| name.is_empty() && !cell.is_empty())
        {
            return Err(Error::input(format!(
                "column {} has a value on line {line}, but no name",
                column + 1
            ))
            .at(path, table.line));
        }
        let named = cells.filter(|(name, _)| !name.is_empty());
        let cells = named.map(|(name, cell)| {
            (
                spreadsheet::from_text(name),
                spreadsheet::from_text(&cell).into(),
            )
        });
        let mut row = Row {
            is_from_table: true,
            ..Row::of_cells(line, cells)
        };
        // People write a page's address once, beside its first row.
        if let Some(above) = rows.last().filter(|_| row.page.is_empty()) {
            row.page.clone_from(&above.page);
        }
        rows.push(row);
    }
    Ok(rows)
}

fn parse_json(path: &Path, text: &str) -> Result<Vec<Row>> {
    let broken = |error: serde_json::Error| {
        Error::input(format!("this is not JSON: {}", reason(&error))).at(path, error.line())
    };
    let objects: Vec<&RawValue> = match is_array(text.trim_start()) {
        true => serde_json::from_str(text).map_err(broken)?,
        false => serde_json::Deserializer::from_str(text)
            .into_iter()
            .collect::<Result<_, _>>()
            .map_err(broken)?,
    };
    let (mut rows, mut line, mut counted) = (Vec::new(), 1, 0);
    for object in objects {
        let offset = object.get().as_ptr().addr() - text.as_ptr().addr();
        line += files::line_at(&text[counted..], offset - counted) - 1;
        counted = offset;
        rows.extend(
            rows_of(object, line).map_err(|error| Error::input(reason(&error)).at(path, line))?,
        );
    }
    Ok(rows)
}

/// The message without its place, which counts from the object's start.
fn reason(error: &serde_json::Error) -> String {
    let message = error.to_string();
    message
        .rsplit_once(" at line ")
        .map_or(&*message, |(reason, _)| reason)
        .to_owned()
}

/// `{"url", "record"}`, a page's `{"url", "records"}`, or the values beside `url`.
fn rows_of(object: &RawValue, line: usize) -> serde_json::Result<Vec<Row>> {
    let members = IndexMap::<String, &RawValue>::deserialize(object)?;
    let nested =
        |key: &str, start: fn(&str) -> bool| members.get(key).filter(|raw| start(raw.get()));
    let records: Vec<Record> = match (
        nested("record", |raw| raw.starts_with('{')),
        nested("records", |raw| raw == "[]" || is_array(raw)),
    ) {
        (Some(&record), _) => vec![serde_json::from_str(record.get())?],
        (None, Some(&records)) => Vec::deserialize(records)?,
        (None, None) => {
            return Ok(vec![Row::of_cells(
                line,
                owned(&serde_json::from_str(object.get())?),
            )]);
        }
    };
    let is_own = |key: &str| {
        PAGE_COLUMNS
            .iter()
            .chain([&EXCLUDE])
            .any(|own| key.eq_ignore_ascii_case(own))
    };
    let own = members
        .iter()
        .filter(|(key, _)| is_own(key))
        .map(|(key, raw)| Ok((key.clone(), Value::deserialize(*raw)?)));
    let row = Row::of_cells(line, own.collect::<serde_json::Result<Vec<_>>>()?);
    Ok(records
        .iter()
        .map(|record| Row {
            values: owned(record),
            ..row.clone()
        })
        .collect())
}

fn owned(record: &Record) -> Vec<(String, Value)> {
    record
        .iter()
        .map(|(name, value)| (name.to_owned(), value.clone()))
        .collect()
}
