//! A crawl's records as one table.

pub mod changes;
pub mod drift;
mod layout;

use std::collections::{HashMap, HashSet};
use std::io::Write;
use std::ops::ControlFlow;

use focused_crawler::Store;
use focused_crawler::store::{Detail, Outcome};
use focused_crawler::visit::Extraction;
use indexmap::{IndexMap, IndexSet};
use page_features::Url;
use page_wrapper::{Record, Value};

pub use self::layout::{Join, Layout, read_note, write_note};
use crate::error::Result;
use crate::extract::Format;
use crate::output::Output;
use crate::spreadsheet;

const MAX_REDIRECTS: usize = 20;

/// A record, and the page that holds it.
#[derive(Debug, Clone)]
pub struct Row {
    pub url: String,
    pub record: Record,
    /// The page that it is joined to.
    pub link: Option<Url>,
}

/// What a crawl took from its relevant pages.
#[derive(Debug, Clone, Default)]
pub struct Harvest {
    pub layout: Layout,
    pub columns: IndexSet<String>,
    /// Each page's records, sorted by URL.
    pub pages: std::collections::BTreeMap<String, Vec<Record>>,
    /// Where each redirect or duplicate leads, if rows are joined.
    aliases: HashMap<String, String>,
}

impl Harvest {
    pub fn read(store: &mut dyn Store) -> Result<Self> {
        let layout = Layout::read(store)?.unwrap_or_default();
        let mut harvest = Self {
            columns: layout.columns.iter().cloned().collect(),
            layout,
            ..Self::default()
        };
        store.records(Detail::Summary, &mut |page| {
            harvest.add(page);
            ControlFlow::Continue(())
        })?;
        Ok(harvest)
    }

    /// Takes a page, in place of any earlier one with its URL.
    pub fn add(&mut self, page: focused_crawler::Record) {
        self.pages.remove(&page.url);
        if page.is_page() && self.layout.columns.is_empty() {
            self.columns
                .extend(page.visit.extraction.fields.keys().cloned());
        }
        if page.is_relevant() {
            self.pages
                .insert(page.url, records_of(&page.visit.extraction));
        } else if let Outcome::Redirect(target) | Outcome::Duplicate(target) = page.outcome
            && !self.layout.joins.is_empty()
        {
            self.aliases.insert(page.url, target);
        }
    }

    /// Every row, with the values of the page that it links to.
    pub fn rows(&self) -> Vec<Row> {
        let mut rows = Vec::new();
        for (url, records) in &self.pages {
            let join = self.layout.join_of(url);
            for record in records
                .iter()
                .filter(|record| !join.is_some_and(|join| join.is_linked(record)))
            {
                let linked = join.and_then(|join| self.linked(url, record, join));
                let value = |column: &String| {
                    Some((
                        column.clone(),
                        record.get(column).or_else(|| linked?.get(column))?.clone(),
                    ))
                };
                rows.push(Row {
                    link: join.and_then(|join| join.target(url, record)),
                    url: url.clone(),
                    record: self.columns.iter().filter_map(value).collect(),
                });
            }
        }
        rows
    }

    fn linked(&self, url: &str, record: &Record, join: &Join) -> Option<&Record> {
        let mut target = &String::from(join.target(url, record)?);
        for _ in 0..MAX_REDIRECTS {
            target = self.aliases.get(target).unwrap_or(target);
        }
        self.pages
            .get(target)?
            .iter()
            .find(|record| join.is_linked(record))
    }

    /// How many rows link to a page that gave nothing.
    pub fn unjoined(&self) -> usize {
        let of_page = |(url, records): (&String, &Vec<Record>)| {
            let lacks = |join: &Join, record: &Record| {
                !join.is_linked(record) && self.linked(url, record, join).is_none()
            };
            self.layout.join_of(url).map_or(0, |join| {
                records.iter().filter(|record| lacks(join, record)).count()
            })
        };
        self.pages.iter().map(of_page).sum()
    }

    /// The same for two rows that say the same, though their pages write a link differently.
    pub fn identity(&self, row: &Row) -> Record {
        let resolved = |text: &str| {
            Some(
                Url::parse(&row.url)
                    .ok()?
                    .join(text)
                    .ok()?
                    .to_string()
                    .into(),
            )
        };
        let cell = |(column, value): (&str, &Value)| {
            let link = value
                .as_str()
                .filter(|_| self.layout.links.iter().any(|link| link == column));
            (
                column.to_owned(),
                link.and_then(resolved).unwrap_or_else(|| value.clone()),
            )
        };
        row.record.iter().map(cell).collect()
    }

    pub fn distinct(&self, mut rows: Vec<Row>) -> Vec<Row> {
        let mut seen = HashSet::new();
        rows.retain(|row| seen.insert(self.identity(row)));
        rows
    }

    /// The distinct rows.
    pub fn table(&self) -> Vec<Row> {
        self.distinct(self.rows())
    }

    /// Each column, and how many of the rows have a value in it.
    pub fn filled<'a>(&'a self, rows: &'a [Row]) -> impl Iterator<Item = (&'a str, usize)> {
        self.columns.iter().map(|column| {
            (
                column.as_str(),
                rows.iter()
                    .filter(|row| row.record.get(column).is_some())
                    .count(),
            )
        })
    }

    /// The rows with their pages' URLs, under the names that are printed. Each may have a `change`.
    pub fn labelled<'a>(
        &'a self,
        rows: impl IntoIterator<Item = (&'a Row, Option<&'a str>)>,
        has_changes: bool,
    ) -> (Vec<String>, Vec<Record>) {
        let own = &["url", "change"][..1 + usize::from(has_changes)];
        let fields =
            spreadsheet::column_names(&[own, &["exclude"]].concat(), self.columns.iter().cloned());
        let record = |(row, change): (&Row, Option<&str>)| {
            let own = own
                .iter()
                .zip([Some(row.url.as_str()), change])
                .filter_map(|(name, cell)| Some((*name, Value::from(cell?))));
            let values = fields
                .iter()
                .zip(&self.columns)
                .filter_map(|(name, column)| {
                    Some((name.as_str(), row.record.get(column)?.clone()))
                });
            own.chain(values).collect()
        };
        let records = rows.into_iter().map(record).collect();
        (
            own.iter()
                .map(|name| (*name).to_owned())
                .chain(fields)
                .collect(),
            records,
        )
    }
}

/// Writes what [`Harvest::labelled`] gives.
pub fn write(
    (names, records): &(Vec<String>, Vec<Record>),
    format: Format,
    out: &mut dyn Write,
) -> Result<()> {
    let mut output = Output::new(out);
    if format == Format::Csv {
        spreadsheet::write_row(&mut output, names.iter().map(String::as_str))?;
    }
    for record in records {
        if format == Format::Csv {
            let cells: Vec<String> = names
                .iter()
                .map(|name| record.get(name).map(Value::to_string).unwrap_or_default())
                .collect();
            spreadsheet::write_row(&mut output, cells.iter().map(String::as_str))?;
        } else {
            output.json_line(record)?;
        }
    }
    Ok(output.flush()?)
}

fn records_of(extraction: &Extraction) -> Vec<Record> {
    let record = |(index, texts): (usize, &IndexMap<String, String>)| {
        let value = |(name, text): (&String, &String)| {
            let value = match extraction
                .typed_records
                .get(index)
                .and_then(|typed| typed.get(name))
            {
                // The text keeps the zeros of `12.50`.
                Some(serde_json::Value::Number(_)) => Some(Value::Number(text.clone())),
                typed => typed.and_then(|typed| serde::Deserialize::deserialize(typed).ok()),
            };
            (name.clone(), value.unwrap_or_else(|| text.as_str().into()))
        };
        texts.iter().map(value).collect()
    };
    extraction.records.iter().enumerate().map(record).collect()
}
