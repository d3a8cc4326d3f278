//! The ways of giving examples: marked texts, two lists, or values and records copied off pages.

mod copied;
mod form;
mod page_name;
mod records;
mod values;

use std::path::Path;

use regex_compose::Annotations;

use crate::context::Context;
use crate::error::{Error, Result};
use crate::table;
use crate::{files, paths, wrappers};

pub use self::copied::{Copied, read_copied};
pub(crate) use self::copied::{Source, read_sample_of};
pub use self::form::Form;
pub(crate) use self::page_name::PageName;
pub(crate) use self::records::Row;

/// Column names under which a list of strings may stand.
const LIST_HEADERS: [&str; 5] = ["match", "reject", "text", "value", "string"];

/// Reads doccano lines, or a table with the columns text and value, and perhaps field or label.
///
/// # Errors
///
/// If the file is neither, or a mark or a value does not fit its text.
pub fn read_marked(path: &Path, context: &Context) -> Result<Annotations> {
    parse_marked(path, &files::read_text(path)?, context)
}

pub(crate) fn parse_marked(path: &Path, text: &str, context: &Context) -> Result<Annotations> {
    let start = text.trim_start();
    let annotations = if start.starts_with('{') || start.is_empty() {
        Annotations::from_doccano(text)
    } else if table::has_columns(text, &["text", "value"]) {
        let label = ["field", "label"]
            .into_iter()
            .find(|label| table::has_columns(text, &["text", "value", label]));
        let rows: Vec<_> = match label {
            Some(label) => (table::parse_table(path, text, ["text", "value", label])?.into_iter())
                .map(|row| (row.line, row.cells))
                .collect(),
            None => (table::parse_table(path, text, ["text", "value"])?.into_iter())
                .map(
                    |table::Row {
                         line,
                         cells: [text, value],
                     }| (line, [text, value, String::new()]),
                )
                .collect(),
        };
        Annotations::from_values(rows)
    } else if table::has_columns(text, &["page", "field", "value"]) {
        return Err(Error::file_that(
            path,
            "holds values copied off pages, which need --pages PAGES",
        ));
    } else {
        return Err(Error::input("expected JSON lines such as {\"text\": \"…\", \"label\": [[start, end, \"name\"]]}, a table with the columns text and value, or records with the column url").at(path, files::line_at(text, text.len() - start.len())));
    };
    let annotations = annotations.map_err(|error| wrappers::in_file(path, error))?;
    if let Some(warning) = annotations.warning() {
        context.warn(format_args!("{}, {warning}", paths::name(path)));
    }
    annotations
        .notes()
        .iter()
        .for_each(|note| context.note(note));
    Ok(annotations)
}

/// Reads examples of a form that holds its own text.
pub(crate) fn parse_texts(
    path: &Path,
    text: &str,
    form: Form,
    context: &Context,
) -> Result<Annotations> {
    match form {
        Form::Lines => parse_lines(path, text),
        _ => parse_marked(path, text, context),
    }
}

/// Reads a table of whole lines, with the column text and a column for each field.
///
/// # Errors
///
/// If the file is no such table, or a value is not in its line.
pub fn read_lines(path: &Path) -> Result<Annotations> {
    parse_lines(path, &files::read_text(path)?)
}

fn parse_lines(path: &Path, text: &str) -> Result<Annotations> {
    let table = table::parse_whole(path, text, &["text"])?;
    let wrong = |problem: &str| Error::input(problem).at(path, table.line);
    let own = table
        .names
        .iter()
        .position(|name| name.eq_ignore_ascii_case("text"));
    let own =
        own.ok_or_else(|| wrong("a table of lines needs the column text, for the whole line"))?;
    let is_used = |column: usize| {
        table
            .rows
            .iter()
            .any(|(_, cells)| !cells[column].is_empty())
    };
    let columns: Vec<usize> = (0..table.names.len())
        .filter(|&column| column != own && is_used(column))
        .collect();
    if columns.is_empty() {
        return Err(wrong(
            "beside the column text, give a column of values for each field",
        ));
    } else if let Some(column) = columns
        .iter()
        .find(|&&column| table.names[column].is_empty())
    {
        return Err(wrong(&format!(
            "column {} has values but no name",
            column + 1
        )));
    }
    let rows = table.rows.iter().map(|(line, cells)| {
        (
            *line,
            cells[own].as_str(),
            columns.iter().map(|&column| cells[column].as_str()),
        )
    });
    Annotations::from_records(
        columns.iter().map(|&column| table.names[column].as_str()),
        rows,
    )
    .map_err(|error| wrappers::in_file(path, error))
}

/// Reads text in which nothing is marked: a plain file, or the doccano lines that `text` prints.
///
/// # Errors
///
/// If the file cannot be read, or is blank.
pub fn read_unmarked(path: &Path) -> Result<Vec<String>> {
    #[derive(serde::Deserialize)]
    struct Doccano {
        text: String,
        #[serde(rename = "label")]
        _label: Vec<serde::de::IgnoredAny>,
    }
    let text = files::read_text(path)?;
    if text.trim().is_empty() {
        return Err(Error::file_that(path, "has no text"));
    }
    let lines = serde_json::Deserializer::from_str(&text).into_iter::<Doccano>();
    let texts: Option<Vec<String>> = lines.map(|line| Some(line.ok()?.text)).collect();
    Ok(texts.unwrap_or_else(|| vec![text]))
}

/// Reads whole strings to match and to reject.
///
/// # Errors
///
/// If a file cannot be read, nothing is to match, or the lists share a string.
pub fn read_lists(accept: &Path, reject: Option<&Path>) -> Result<Annotations> {
    let read = |path: &Path| -> Result<Vec<(usize, String)>> {
        let items = table::read_list(path, &LIST_HEADERS)?.into_iter();
        Ok(items
            .filter(|item| !item.text.is_empty())
            .map(|item| (item.line, item.text))
            .collect())
    };
    let (accepted, rejected) = (
        read(accept)?,
        reject.map(read).transpose()?.unwrap_or_default(),
    );
    if accepted.is_empty() {
        return Err(Error::file_that(accept, "has no string to match"));
    }
    Annotations::from_lists(accepted, rejected).map_err(|error| {
        if let (regex_compose::Error::Line { line, cause, .. }, Some(reject)) = (&error, reject)
            && let regex_compose::Error::Contradiction { other_line, .. } = **cause
        {
            let there = paths::place(accept, other_line);
            let problem =
                format!("this string to reject contradicts {there}, where it is to match");
            return Error::input(problem).at(reject, *line);
        }
        wrappers::in_file(accept, error)
    })
}
