//! Values and records that were copied off pages, together with those pages.

use std::path::{Path, PathBuf};

use indexmap::{IndexMap, IndexSet};
use page_features::{Page, Url};
use page_wrapper::{Example, Record};
use regex_compose::{CopiedValue, FieldNames};

use super::form::Form;
use super::page_name::PageName;
use super::records::{self, Row};
use super::values;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::fetch::{self, FetchOptions};
use crate::{files, pages};

/// Beside the pages that are named, others are kept up to this many pages and bytes.
const MAX_OTHER_PAGES: usize = 512;
const MAX_OTHER_BYTES: usize = 64 << 20;

/// The rows of a file of examples, and the pages that they were copied off.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Copied {
    /// The pages that the rows name, and of many others an even sample.
    pub pages: Vec<Page>,
    /// How many pages there are in all.
    pub page_count: usize,
    /// The rows, each with the index of its page.
    pub examples: Vec<Example>,
    /// The line of each row.
    pub lines: Vec<usize>,
    /// Every value by itself, if the file is a `page,field,value` table.
    pub values: Vec<CopiedValue>,
}

impl Copied {
    /// Pages off which nothing was copied.
    pub(crate) fn of_pages(
        sources: &[PathBuf],
        fetching: &FetchOptions,
        context: &Context,
    ) -> Result<Self> {
        let (pages, page_count) = read_sample(sources, fetching, context, |_| false)?;
        Ok(Self {
            pages,
            page_count,
            examples: Vec::new(),
            lines: Vec::new(),
            values: Vec::new(),
        })
    }

    /// The index of a page, which is added unless it is there.
    pub(crate) fn add_page(&mut self, page: &Page) -> usize {
        self.pages
            .iter()
            .position(|own| own.url() == page.url())
            .unwrap_or_else(|| {
                self.pages.push(page.clone());
                self.page_count += 1;
                self.pages.len() - 1
            })
    }

    /// The pages up to the last that a row names.
    pub(crate) fn named_pages(&self) -> &[Page] {
        &self.pages[..self
            .examples
            .iter()
            .map(|example| example.page() + 1)
            .max()
            .unwrap_or(0)]
    }

    /// The names of the fields, in the order in which they first appear.
    pub fn fields(&self) -> Vec<String> {
        let names = self
            .examples
            .iter()
            .flat_map(|example| example.record().iter());
        names
            .map(|(name, _)| name.to_owned())
            .collect::<IndexSet<_>>()
            .into_iter()
            .collect()
    }
}

/// Reads records or a `page,field,value` table, and finds its pages among the `sources`. A page that
/// is not among them is read from its file, or fetched from its URL.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let folder = folder.path();
/// std::fs::write(folder.join("list.html"), "<li><b>Moss</b> £8.00<li><b>Fern</b> £6.50")?;
/// std::fs::write(folder.join("rows.csv"), "url;name;price\nlist.html;Moss;£8.00")?;
/// let copied = evoforage::examples::read_copied(&folder.join("rows.csv"), &[], &evoforage::Context::new())?;
/// assert_eq!(copied.examples[0].record().text("price"), Some("£8.00"));
/// assert!(copied.pages[0].text().contains("Fern"));
/// # Ok::<(), evoforage::Error>(())
/// ```
///
/// # Errors
///
/// If the file is malformed, or a page is not there or could be one of two.
pub fn read_copied(path: &Path, sources: &[PathBuf], context: &Context) -> Result<Copied> {
    let text = files::read_text(path)?;
    Source::parse(path, &text, Form::of(&text, true), context)?.with_pages(
        sources,
        &FetchOptions::default(),
        context,
    )
}

/// A file's rows, whose pages are still to be found.
#[derive(Debug)]
pub struct Source<'a> {
    path: &'a Path,
    form: Form,
    pub rows: Vec<Row>,
}

impl<'a> Source<'a> {
    pub fn parse(path: &'a Path, text: &str, form: Form, context: &Context) -> Result<Self> {
        let mut rows = if form == Form::Values {
            values::parse(path, text)?
        } else {
            records::parse(path, text)?
        };
        if rows.iter().all(|row| row.values.is_empty()) {
            return Err(Error::file_that(path, "has no values"));
        }
        unify_names(&mut rows, path, context)?;
        Ok(Self { path, form, rows })
    }

    pub fn with_pages(
        self,
        sources: &[PathBuf],
        fetching: &FetchOptions,
        context: &Context,
    ) -> Result<Copied> {
        // Each name, with the line on which it first stands.
        let mut names: IndexMap<&str, (PageName, usize)> = IndexMap::new();
        for row in &self.rows {
            names
                .entry(&row.page)
                .or_insert_with(|| (PageName::new(&row.page, self.path, sources), row.line));
        }
        let is_named = |url: &Url| {
            names
                .iter()
                .any(|(written, (name, _))| !written.is_empty() && name.fit(url).is_some())
        };
        let (mut pages, mut page_count) = read_sample(sources, fetching, context, is_named)?;
        let mut indices = Vec::new();
        for (written, (name, line)) in &names {
            let wrong = |problem: String| Error::input(problem).at(self.path, *line);
            indices.push(match name.find(pages.iter().map(Page::url)) {
                _ if written.is_empty() && page_count == 1 => Some(0),
                _ if written.is_empty() => return Err(wrong(format!("the row names no page, and there are {page_count}; give its URL or its file's name under `url`"))),
                Ok(None) if name.file().is_none() && name.address().is_none() => {
                    return Err(wrong(format!("the page {written:?} is not among the pages; give its URL or its file's name")));
                }
                Ok(index) => index,
                Err([url, other]) => return Err(wrong(format!("the page {written:?} could be {url} or {other}; give more of its path"))),
            });
        }
        let missing = || {
            names
                .values()
                .zip(&indices)
                .filter(|(_, index)| index.is_none())
                .map(|(name, _)| name)
        };
        let addresses: Vec<Url> = missing()
            .filter_map(|(name, _)| name.address().cloned())
            .collect();
        let mut fetched = fetching.fetch(&addresses, context)?.into_iter();
        let mut further = Vec::new();
        for (name, line) in missing() {
            let page = match name.address().and_then(|_| fetched.next()) {
                Some(page) => page,
                None => pages::read_file(&name.file().unwrap_or_default()),
            };
            further.push(page.map_err(|error| error.at(self.path, *line))?);
        }
        let mut next = pages.len()..;
        let indices: Vec<usize> = indices
            .into_iter()
            .filter_map(|index| index.or_else(|| next.next()))
            .collect();
        page_count += further.len();
        pages.append(&mut further);
        let page_of = |row: &Row| {
            names
                .get_index_of(row.page.as_str())
                .map_or(0, |name| indices[name])
        };
        Ok(self.assemble(pages, page_count, page_of))
    }

    fn assemble(
        &self,
        pages: Vec<Page>,
        page_count: usize,
        page_of: impl Fn(&Row) -> usize,
    ) -> Copied {
        let (mut rows, mut values) = (self.rows.clone(), Vec::new());
        if self.form == Form::Values {
            let mut by_page: IndexMap<usize, Vec<&Row>> = IndexMap::new();
            for row in &self.rows {
                by_page.entry(page_of(row)).or_default().push(row);
                values.extend(row.values.iter().map(|(field, value)| {
                    CopiedValue::new(page_of(row), field, value.to_string()).line(row.line)
                }));
            }
            rows = by_page
                .values()
                .flat_map(|rows| values::group(rows))
                .collect();
        }
        let examples = rows
            .iter()
            .map(|row| row.to_example(page_of(row)))
            .collect();
        Copied {
            pages,
            page_count,
            examples,
            lines: rows.iter().map(|row| row.line).collect(),
            values,
        }
    }
}

impl Row {
    pub fn to_example(&self, page: usize) -> Example {
        let example = Example::of(page, self.values.iter().cloned().collect::<Record>());
        let example = if self.is_excluded {
            example.excluded()
        } else {
            example
        };
        if self.is_from_table {
            example.table_row()
        } else {
            example
        }
    }
}

/// Gives names that differ only in case or outer spaces their first spelling.
fn unify_names(rows: &mut [Row], path: &Path, context: &Context) -> Result<()> {
    let mut names = FieldNames::default();
    for row in rows {
        let mut seen = IndexSet::new();
        for (name, _) in &mut row.values {
            *name = names.resolve(name);
            if !seen.insert(name.clone()) {
                return Err(
                    Error::input(format!("two columns are named {name}")).at(path, row.line)
                );
            }
        }
    }
    names.notes().iter().for_each(|note| context.note(note));
    Ok(())
}

/// The named pages, then a sample of the others; and how many there are in all.
fn read_sample(
    sources: &[PathBuf],
    fetching: &FetchOptions,
    context: &Context,
    is_named: impl Fn(&Url) -> bool + Sync,
) -> Result<(Vec<Page>, usize)> {
    let limits = (MAX_OTHER_PAGES, MAX_OTHER_BYTES);
    read_sample_of(limits, sources, fetching, context, is_named)
}

/// The same, with up to this many other pages and bytes.
pub fn read_sample_of(
    (max_pages, max_bytes): (usize, usize),
    sources: &[PathBuf],
    fetching: &FetchOptions,
    context: &Context,
    is_named: impl Fn(&Url) -> bool + Sync,
) -> Result<(Vec<Page>, usize)> {
    let (mut named, mut others) = (Vec::new(), Vec::<Page>::new());
    let (mut seen, mut step, mut bytes) = (0_usize, 1, 0);
    if !sources.is_empty() {
        fetch::for_each_page(
            sources,
            fetching,
            context,
            |_| None,
            |input| (is_named(input.page.url()), input.page),
            |(is_named, page)| {
                if is_named {
                    named.push(page);
                    return Ok(());
                }
                if seen.is_multiple_of(step) {
                    bytes += page.source().len();
                    others.push(page);
                }
                seen += 1;
                if others.len() > max_pages || (bytes > max_bytes && others.len() > 1) {
                    others = others.drain(..).step_by(2).collect();
                    (step, bytes) = (
                        2 * step,
                        others.iter().map(|page| page.source().len()).sum(),
                    );
                }
                Ok(())
            },
        )?;
    }
    let count = named.len() + seen;
    named.append(&mut others);
    Ok((named, count))
}
