//! Finds a table's header, and reads the rows under it.

use std::path::Path;

use crate::error::{Error, Result};
use crate::files;

pub const SEPARATORS: [char; 3] = [',', ';', '\t'];
/// How far down a header is looked for.
const HEADER_LINES: usize = 30;

pub struct Header {
    pub line: usize,
    separator: char,
    pub names: Vec<String>,
}

impl Header {
    /// Each early line, split by each separator.
    pub fn all(text: &str) -> impl Iterator<Item = Self> {
        let lines = (1..=HEADER_LINES).zip(text.lines());
        lines
            .flat_map(|(line, row)| SEPARATORS.map(|separator| Self::split(line, row, separator)))
            .flatten()
    }

    pub fn find(text: &str, columns: &[&str]) -> Option<Self> {
        Self::all(text).find(|header| {
            columns
                .iter()
                .all(|column| header.positions(column).next().is_some())
        })
    }

    /// The header of a table with unknown columns. One of a single column stands first, or under a
    /// title and an empty line.
    pub fn guess(path: &Path, text: &str) -> Option<Self> {
        let is_blank = |line: &str| line.trim_matches(SEPARATORS).trim().is_empty();
        let mut filled = (1..)
            .zip(text.lines())
            .filter(|(_, line)| !is_blank(line) && !line.starts_with("sep="));
        let [first, second] = [filled.next()?, filled.next().unwrap_or_default()];
        let has_title = second.0 > first.0 + 1 && filled.next().is_some();
        let is_wide =
            |(_, cells): &(usize, Vec<String>)| cells[1..].iter().any(|cell| !cell.is_empty());
        let fits = |header: &Self| {
            header
                .rows(path, text)
                .is_ok_and(|rows| rows.iter().any(is_wide))
        };
        let (line, row) = if has_title { second } else { first };
        let wide = || Self::all(text).filter(|header| header.width() > 1);
        (wide()
            .take_while(|header| header.line <= second.0)
            .find(fits))
        // Its rows are then refused, with the reason.
        .or_else(|| wide().find(|header| header.line == line))
        .or_else(|| {
            Self::split(
                line,
                row,
                if row.ends_with([',', ';']) {
                    row.chars().next_back()?
                } else {
                    '\t'
                },
            )
        })
    }

    /// How many columns have a name.
    pub fn width(&self) -> usize {
        self.names.iter().filter(|name| !name.is_empty()).count()
    }

    /// Each row's line, and its trimmed cell under each name.
    pub fn rows(&self, path: &Path, text: &str) -> Result<Vec<(usize, Vec<String>)>> {
        let body = text
            .splitn(self.line + 1, '\n')
            .nth(self.line)
            .unwrap_or_default();
        let body = tidy_quotes(body, self.separator).map_err(|line| {
            let problem = "a cell opens with a quote that does not close at the cell's end; inside quotes, write a quote as \"\"";
            Error::input(problem).at(path, self.line + line)
        })?;
        let mut rows = Vec::new();
        for record in reader(&body, self.separator).into_records() {
            let record = record.map_err(|error| Error::input(error).in_file(path))?;
            // The reader's position lies before the empty lines that it skips.
            let line = record.position().map_or(0, |start| {
                let skipped = body.as_bytes()[start.byte() as usize..]
                    .iter()
                    .take_while(|&&byte| byte == b'\n');
                self.line + start.line() as usize + skipped.count()
            });
            if record
                .iter()
                .skip(self.names.len())
                .any(|cell| !cell.is_empty())
            {
                return Err(Error::input(format!(
                    "the row has more cells than the header; put a cell that holds {:?} in quotes",
                    self.separator
                ))
                .at(path, line));
            }
            let cell = |position| record.get(position).unwrap_or_default().trim().to_owned();
            rows.push((line, (0..self.names.len()).map(cell).collect()));
        }
        Ok(rows)
    }

    fn split(line: usize, row: &str, separator: char) -> Option<Self> {
        let row = tidy_quotes(row, separator).ok()?;
        let record = reader(&row, separator).into_records().next()?.ok()?;
        let names = record.iter().map(|name| name.trim().to_owned()).collect();
        Some(Self {
            line,
            separator,
            names,
        })
    }

    pub fn positions(&self, column: &str) -> impl Iterator<Item = usize> {
        (0..self.names.len())
            .filter(move |&position| self.names[position].eq_ignore_ascii_case(column))
    }
}

fn reader(text: &str, separator: char) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new()
        .delimiter(separator as u8)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes())
}

/// Drops the spaces before each cell, which would hide its quotes from the reader. Fails with the
/// line of a stray opening quote, with which the reader would silently swallow the rows below.
fn tidy_quotes(text: &str, separator: char) -> Result<String, usize> {
    let mut tidy = String::with_capacity(text.len());
    let mut rest = text;
    while !rest.is_empty() {
        rest = rest.trim_start_matches(' ');
        let stray_quote = || files::line_at(text, text.len() - rest.len());
        let mut quoted = 0;
        while rest[quoted..].starts_with('"') {
            quoted += rest[quoted + 1..].find('"').ok_or_else(stray_quote)? + 2;
        }
        let end = rest[quoted..]
            .find([separator, '\n'])
            .map_or(rest.len(), |at| quoted + at + 1);
        if quoted > 0
            && !rest[quoted..end]
                .trim_end_matches(separator)
                .trim()
                .is_empty()
        {
            return Err(stray_quote());
        }
        tidy.push_str(&rest[..end]);
        rest = &rest[end..];
    }
    Ok(tidy)
}
