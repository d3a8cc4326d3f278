//! Tells a user what a wrapper makes of the pages, and how far to trust it.

use std::fmt::Write;
use std::path::Path;

use page_features::{Page, Url};
use page_wrapper::{Mistake, Record, Review, Value};

use crate::context::Context;
use crate::examples::Copied;
use crate::paths;

const ROWS_SHOWN: usize = 5;
pub const ROWS_TO_CHECK: usize = 3;
const MISTAKES_SHOWN: usize = 10;
const CELL_CHARS: usize = 32;

/// `path` is the file of the examples.
pub fn tell(review: &Review, copied: &Copied, path: &Path, context: &Context) {
    let columns: Vec<&str> = review.filled().map(|(column, _)| column).collect();
    let rows = review.rows();
    if !rows.is_empty() {
        context.note(table(
            &columns,
            rows.iter().take(ROWS_SHOWN).map(|row| row.record()),
        ));
    }
    context.note(counts(review, copied));
    if !rows.is_empty() {
        context.note(format_args!(
            "filled: {}",
            fill_rates(review.filled(), rows.len())
        ));
    }
    warn(review, copied, path, context);
    for (index, row) in review.to_check().take(ROWS_TO_CHECK).enumerate() {
        if index == 0 {
            context.note("check these rows, which are least like the examples; if one is wrong, copy it too:");
        }
        let field = row.doubtful_field().unwrap_or_default();
        let beside = row.record().iter().find(|(other, _)| *other != field);
        let beside =
            beside.map(|(other, value)| format!(", where {other} is {}", quoted(Some(value))));
        let page = page_name(copied.pages[row.page()].url());
        context.note(format_args!(
            "  {page}: {field} is {}{}",
            quoted(row.record().get(field)),
            beside.unwrap_or_default()
        ));
    }
}

/// Only the warnings.
pub fn warn(review: &Review, copied: &Copied, path: &Path, context: &Context) {
    for mistake in review.mistakes().iter().take(MISTAKES_SHOWN) {
        context.warn(format_args!(
            "{}: {}",
            paths::place(path, copied.lines[mistake.example]),
            describe_mistake(mistake, copied)
        ));
    }
    if let Some(more @ 1..) = review.mistakes().len().checked_sub(MISTAKES_SHOWN) {
        context.warn(format_args!(
            "{more} more copied rows come back wrong; `evoforage evaluate` lists all"
        ));
    }
    review
        .warnings()
        .iter()
        .for_each(|warning| context.warn(warning));
}

pub fn counts(review: &Review, copied: &Copied) -> String {
    let (empty, read) = (review.empty_pages(), copied.pages.len());
    let mut line = format!(
        "{} from {}",
        plural(review.rows().len(), "record"),
        plural(read - empty.len(), "page")
    );
    if let Some(&first) = empty.first() {
        let such = if empty.len() > 1 { "such as " } else { "" };
        let _ = write!(
            line,
            "; none from {}, {such}{}",
            plural(empty.len(), "other"),
            page_name(Page::url(&copied.pages[first]))
        );
    }
    if copied.page_count > read {
        let _ = write!(line, " (a sample of the {} pages)", copied.page_count);
    }
    line
}

pub fn describe_mistake(mistake: &Mistake, copied: &Copied) -> String {
    let example = &copied.examples[mistake.example];
    let Some(found) = &mistake.found else {
        return "this row does not come back".into();
    };
    if example.is_excluded() {
        return "this row is excluded, but still comes out".into();
    }
    let wrong = |field: &String| {
        format!(
            "{field} comes back {}, not {}",
            quoted(found.get(field)),
            quoted(example.record().get(field))
        )
    };
    mistake
        .fields
        .iter()
        .map(wrong)
        .collect::<Vec<_>>()
        .join("; ")
}

/// Each column with the share of the rows that have a value in it. Only all or none round to that.
pub fn fill_rates<'a>(filled: impl Iterator<Item = (&'a str, usize)>, rows: usize) -> String {
    filled
        .map(|(column, count)| format!("{column} {}%", percent(count, rows)))
        .collect::<Vec<_>>()
        .join(", ")
}

pub fn percent(count: usize, all: usize) -> usize {
    (100 * count / all.max(1)).max(count.min(1))
}

pub fn plural(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A saved page goes by its file's name.
pub fn page_name(url: &Url) -> String {
    let path = url.to_file_path().ok().filter(|_| url.scheme() == "file");
    path.and_then(|path| Some(path.file_name()?.to_string_lossy().into_owned()))
        .unwrap_or_else(|| url.to_string())
}

fn quoted(value: Option<&Value>) -> String {
    match value.map(Value::to_string).filter(|text| !text.is_empty()) {
        Some(text) => format!("{:?}", clipped(&text, 80)),
        None => "empty".into(),
    }
}

fn clipped(text: &str, most: usize) -> String {
    let text = text.replace(['\n', '\t'], " ");
    match text.chars().count() > most {
        true => text.chars().take(most - 1).chain(['…']).collect(),
        false => text,
    }
}

/// The records in columns, for a terminal.
pub fn table<'a>(columns: &[&str], records: impl Iterator<Item = &'a Record>) -> String {
    let cell = |record: &Record, column: &str| {
        clipped(
            &record.get(column).map(Value::to_string).unwrap_or_default(),
            CELL_CHARS,
        )
    };
    let header: Vec<String> = columns
        .iter()
        .map(|column| clipped(column, CELL_CHARS))
        .collect();
    let body = records.map(|record| columns.iter().map(|column| cell(record, column)).collect());
    let rows: Vec<Vec<String>> = std::iter::once(header).chain(body).collect();
    let widths: Vec<usize> = (0..columns.len())
        .map(|column| {
            rows.iter()
                .map(|row| row[column].chars().count())
                .max()
                .unwrap_or(0)
        })
        .collect();
    let line = |row: &Vec<String>| {
        row.iter()
            .zip(&widths)
            .map(|(cell, width)| format!("  {cell:width$}"))
            .collect::<String>()
            .trim_end()
            .to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}
