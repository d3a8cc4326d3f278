//! The ways of giving examples: marked texts, two lists, or values copied off pages.

use std::path::{Path, PathBuf};

use page_features::{Page, Url};
use regex_compose::{Annotations, CopiedValue, FieldNames};

use crate::context::Context;
use crate::error::{Error, Result};
use crate::table::{self, Row};
use crate::{files, pages, paths, wrappers};

/// Column names under which a list of strings may stand.
const LIST_HEADERS: [&str; 5] = ["match", "reject", "text", "value", "string"];

/// Reads doccano lines, or a table with the columns text and value, and perhaps field or label.
///
/// # Errors
///
/// If the file is neither, or a mark or a value does not fit its text.
pub fn read_marked(path: &Path, context: &Context) -> Result<Annotations> {
    let text = files::read_text(path)?;
    let start = text.trim_start();
    let annotations = if start.starts_with('{') || start.is_empty() {
        Annotations::from_doccano(&text)
    } else if table::has_columns(&text, &["text", "value"]) {
        let label = ["field", "label"]
            .into_iter()
            .find(|label| table::has_columns(&text, &["text", "value", label]));
        let rows: Vec<_> = match label {
            Some(label) => (table::parse_table(path, &text, ["text", "value", label])?.into_iter())
                .map(|row| (row.line, row.cells))
                .collect(),
            None => (table::parse_table(path, &text, ["text", "value"])?.into_iter())
                .map(
                    |Row {
                         line,
                         cells: [text, value],
                     }| (line, [text, value, String::new()]),
                )
                .collect(),
        };
        Annotations::from_values(rows)
    } else if table::has_columns(&text, &["page", "field", "value"]) {
        return Err(Error::file_that(
            path,
            "holds values copied off pages, which need --pages PAGES",
        ));
    } else {
        return Err(Error::input("expected JSON lines such as {\"text\": \"…\", \"label\": [[start, end, \"name\"]]}, or a table with the columns text and value").at(path, files::line_at(&text, text.len() - start.len())));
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

/// The pages that a `page,field,value` table names, and its values.
#[derive(Debug)]
#[non_exhaustive]
pub struct Copied {
    /// Only the pages that the table names.
    pub pages: Vec<Page>,
    /// Each with the index of its page.
    pub values: Vec<CopiedValue>,
}

/// Reads a `page,field,value` table, and finds its pages among the `sources`.
///
/// # Errors
///
/// If the table is malformed, or a page is not there or could be one of two.
pub fn read_copied(path: &Path, sources: &[PathBuf], context: &Context) -> Result<Copied> {
    let rows = table::read_table(path, ["page", "field", "value"])?;
    let mut names: Vec<PageName> = Vec::new();
    let mut values = Vec::new();
    let mut fields = FieldNames::default();
    for Row {
        line,
        cells: [page, field, value],
    } in rows
    {
        if let Some((column, _)) = [("page", &page), ("field", &field)]
            .iter()
            .find(|(_, cell)| cell.is_empty())
        {
            return Err(Error::input(format!("the {column} is empty")).at(path, line));
        }
        // A person with no phone leaves an empty cell.
        if !value.is_empty() {
            let index = names
                .iter()
                .position(|name| name.written == page)
                .unwrap_or_else(|| {
                    names.push(PageName::new(page, line, path, sources));
                    names.len() - 1
                });
            values.push((index, fields.resolve(&field), value, line));
        }
    }
    fields.notes().iter().for_each(|note| context.note(note));
    if values.is_empty() {
        return Err(Error::file_that(path, "has no values"));
    }

    let mut pages = Vec::new();
    let is_named = |input: pages::Input| {
        names
            .iter()
            .any(|name| name.fit(input.page.url()).is_some())
            .then_some(input.page)
    };
    pages::for_each(sources, context, is_named, |page| {
        pages.extend(page);
        Ok(())
    })?;
    let indices = names
        .iter()
        .map(|name| name.resolve(&pages, path))
        .collect::<Result<Vec<_>>>()?;
    let value = |(name, field, value, line): (usize, String, String, usize)| {
        CopiedValue::new(indices[name], field, value).line(line)
    };
    Ok(Copied {
        pages,
        values: values.into_iter().map(value).collect(),
    })
}

/// A cell of the page column: a URL, a path from the table or from a folder of pages, or the end of either.
struct PageName {
    written: String,
    line: usize,
    urls: Vec<Url>,
    ending: String,
}

impl PageName {
    fn new(written: String, line: usize, table: &Path, sources: &[PathBuf]) -> Self {
        let slashed = written.replace('\\', "/");
        let folders = sources.iter().map(PathBuf::as_path).chain(table.parent());
        let paths = folders.filter_map(|folder| folder.join(&slashed).canonicalize().ok());
        let mut urls: Vec<Url> = paths
            .filter_map(|path| Url::from_file_path(path).ok())
            .collect();
        urls.extend(Url::parse(&written).ok());
        urls.iter_mut().for_each(|url| url.set_fragment(None));
        let encoded = Url::parse(&format!("file:///{}", slashed.trim_start_matches('/')));
        let ending = encoded.map_or(slashed, |url| url.as_str()["file://".len()..].to_owned());
        Self {
            written,
            line,
            urls,
            ending,
        }
    }

    /// How well the name fits a page; lower is better.
    fn fit(&self, url: &Url) -> Option<usize> {
        let exact = self.urls.iter().position(|own| own == url);
        exact.or_else(|| url.as_str().ends_with(&self.ending).then_some(usize::MAX))
    }

    fn resolve(&self, pages: &[Page], table: &Path) -> Result<usize> {
        let written = &self.written;
        let wrong = |problem: String| Error::input(problem).at(table, self.line);
        let fits = pages
            .iter()
            .enumerate()
            .filter_map(|(index, page)| Some((self.fit(page.url())?, index)));
        let Some((best, index)) = fits.clone().min() else {
            return Err(wrong(format!(
                "the page {written:?} is not among the pages; give its URL or its file's name"
            )));
        };
        let url = pages[index].url();
        match fits
            .filter(|&(fit, _)| fit == best)
            .map(|(_, other)| pages[other].url())
            .find(|other| *other != url)
        {
            Some(other) => Err(wrong(format!(
                "the page {written:?} could be {url} or {other}; give more of its path"
            ))),
            None => Ok(index),
        }
    }
}
