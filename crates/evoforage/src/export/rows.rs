//! Pages and records as JSON lines and CSV.

use std::collections::HashSet;
use std::io::Write;

use focused_crawler::Record;
use indexmap::{IndexMap, IndexSet};
use serde::Serialize;
use serde_json::Value;

use crate::error::Result;
use crate::output::Output;
use crate::spreadsheet::{as_text, column_names};

const PAGE_COLUMNS: [&str; 6] = ["url", "status", "depth", "title", "relevant", "score"];
const SEARCH_COLUMNS: [&str; 2] = ["form", "query"];

#[derive(Debug, Default)]
pub struct Columns {
    pub fields: IndexSet<String>,
    pub has_text: bool,
    /// The fields whose values are lists.
    pub lists: IndexSet<String>,
    /// Whether the rows may be fed back to `learn`, which gives `exclude` a meaning.
    pub are_examples: bool,
    has_searches: bool,
}

impl Columns {
    pub fn make_room(&mut self, record: &Record) {
        self.has_searches |= record.provenance.is_some();
        if record.is_page() {
            self.fields
                .extend(record.visit.extraction.fields.keys().cloned());
            let values = record.visit.extraction.typed_records.iter().flatten();
            self.lists.extend(
                values
                    .filter(|(_, value)| value.is_array())
                    .map(|(field, _)| field.clone()),
            );
        }
    }

    /// The given columns, then the search's and the fields'. A field named as one of ours gives way.
    fn names(&self, own: &[&str]) -> Vec<String> {
        let search = SEARCH_COLUMNS.iter().filter(|_| self.has_searches);
        let mut names: Vec<String> = own
            .iter()
            .chain(self.has_text.then_some(&"text"))
            .chain(search)
            .map(|&name| name.to_owned())
            .collect();
        let reserved = self.are_examples.then_some("exclude");
        let taken = Vec::from_iter(names.iter().map(String::as_str).chain(reserved));
        names.extend(column_names(&taken, self.fields.iter().cloned()));
        names
    }

    fn search<'a>(&self, record: &'a Record) -> impl Iterator<Item = Option<&'a str>> + use<'a> {
        let search = record.provenance.as_ref();
        let cells = [
            search.map(|search| search.form.as_str()),
            search.map(|search| search.query.as_str()),
        ];
        cells
            .into_iter()
            .take(if self.has_searches { cells.len() } else { 0 })
    }
}

#[derive(Serialize)]
struct PageLine<'a> {
    url: &'a str,
    status: u16,
    depth: u32,
    title: &'a str,
    relevant: bool,
    score: f32,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<&'a str>,
    fields: &'a IndexMap<String, Vec<String>>,
    records: Records<'a>,
    #[serde(flatten)]
    search: Option<&'a focused_crawler::store::Provenance>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Records<'a> {
    Text(&'a [IndexMap<String, String>]),
    Typed(&'a [IndexMap<String, Value>]),
}

enum Shape {
    Pages,
    /// With the records written so far.
    Records(HashSet<Vec<Option<String>>>),
    Labels,
}

/// A row's filled cells, by their columns' names.
pub type Cells<'a> = IndexMap<&'a str, Value>;

type Take<'a> = &'a mut dyn FnMut(&Cells<'_>) -> Result<()>;

enum Writer<'a> {
    Json(Output<'a>),
    Csv(Box<csv::Writer<Output<'a>>>),
    Caller(Take<'a>),
}

pub struct Rows<'a> {
    writer: Writer<'a>,
    shape: Shape,
    columns: Columns,
    names: Vec<String>,
}

impl<'a> Rows<'a> {
    pub fn each_record(take: Take<'a>, columns: Columns) -> Self {
        Self::new(Writer::Caller(take), columns, true)
    }

    pub fn json(output: Output<'a>, columns: Columns, by_record: bool) -> Self {
        Self::new(Writer::Json(output), columns, by_record)
    }

    pub fn csv(output: Output<'a>, columns: Columns, by_record: bool) -> Result<Self> {
        Self::new(csv_writer(output), columns, by_record).with_header()
    }

    pub fn labels(output: Output<'a>) -> Result<Self> {
        let names = ["url", "label", "title"].map(String::from).into();
        Self {
            writer: csv_writer(output),
            shape: Shape::Labels,
            columns: Columns::default(),
            names,
        }
        .with_header()
    }

    fn new(writer: Writer<'a>, columns: Columns, by_record: bool) -> Self {
        let names = columns.names(if by_record {
            &PAGE_COLUMNS[..1]
        } else {
            &PAGE_COLUMNS
        });
        let shape = if by_record {
            Shape::Records(HashSet::new())
        } else {
            Shape::Pages
        };
        Self {
            writer,
            shape,
            columns,
            names,
        }
    }

    fn with_header(mut self) -> Result<Self> {
        self.writer.row(
            &self.names,
            self.names.iter().map(|name| Some(name.as_str())),
        )?;
        Ok(self)
    }

    pub fn write(&mut self, record: &Record, text: Option<&str>) -> Result<()> {
        let (visit, url) = (&record.visit, Some(record.url.as_str()));
        let score = visit.verdict.map_or(0.0, |verdict| verdict.score);
        match (&mut self.shape, &mut self.writer) {
            (Shape::Labels, writer) => writer.row(
                &self.names,
                [url, None, Some(visit.title.as_str())].into_iter(),
            )?,
            (Shape::Records(seen), writer) => {
                for (index, found) in visit.extraction.records.iter().enumerate() {
                    let values: Vec<_> = self
                        .columns
                        .fields
                        .iter()
                        .map(|field| found.get(field).cloned())
                        .collect();
                    if !seen.contains(&values) {
                        let cells = std::iter::once(url).chain(self.columns.search(record));
                        let cells = cells.chain(values.iter().map(Option::as_deref));
                        let typed = visit.extraction.typed_records.get(index);
                        writer.record(&self.names, cells, (&self.columns, typed))?;
                        seen.insert(values);
                    }
                }
            }
            (Shape::Pages, Writer::Json(output)) => output.json_line(&PageLine {
                url: &record.url,
                status: visit.status,
                depth: record.depth,
                title: &visit.title,
                relevant: record.is_relevant(),
                score,
                text,
                fields: &visit.extraction.fields,
                records: match &visit.extraction.typed_records[..] {
                    [] => Records::Text(&visit.extraction.records),
                    typed => Records::Typed(typed),
                },
                search: record.provenance.as_ref(),
            })?,
            (Shape::Pages, writer) => {
                let own: [&dyn ToString; 6] = [
                    &record.url,
                    &visit.status,
                    &record.depth,
                    &visit.title,
                    &record.is_relevant(),
                    &score,
                ];
                let own = own.map(ToString::to_string);
                let joined = |field| {
                    visit
                        .extraction
                        .fields
                        .get(field)
                        .map(|values| values.join(" | "))
                };
                let values: Vec<_> = self.columns.fields.iter().map(joined).collect();
                let cells = own
                    .iter()
                    .map(|cell| Some(cell.as_str()))
                    .chain(text.map(Some))
                    .chain(self.columns.search(record));
                writer.row(
                    &self.names,
                    cells.chain(values.iter().map(Option::as_deref)),
                )?;
            }
        }
        Ok(())
    }

    pub fn finish(self) -> Result<()> {
        match self.writer {
            Writer::Json(mut output) => output.flush()?,
            Writer::Csv(mut table) => table.flush()?,
            Writer::Caller(_) => {}
        }
        Ok(())
    }
}

impl Writer<'_> {
    /// As [`row`](Self::row), with the `typed` values where the output can hold them.
    fn record<'a>(
        &mut self,
        names: &'a [String],
        cells: impl Iterator<Item = Option<&'a str>>,
        (columns, typed): (&Columns, Option<&IndexMap<String, Value>>),
    ) -> Result<()> {
        if matches!(self, Self::Csv(_)) {
            return self.row(names, cells);
        }
        let own = std::iter::repeat_n(None, names.len() - columns.fields.len());
        let fields = own.chain(columns.fields.iter().map(Some));
        let is_for_caller = matches!(self, Self::Caller(_));
        let filled = names
            .iter()
            .zip(cells)
            .zip(fields)
            .filter_map(|((name, text), field)| {
                let typed = field.and_then(|field| typed?.get(field)).cloned();
                // A struct's `Vec` needs a list even where the page has no item.
                let is_list =
                    is_for_caller && field.is_some_and(|field| columns.lists.contains(field));
                let value = typed
                    .or(text.map(Value::from))
                    .or(is_list.then(|| Value::Array(Vec::new())));
                Some((name.as_str(), value?))
            });
        let filled: Cells<'_> = filled.collect();
        match self {
            Self::Json(output) => Ok(output.json_line(&filled)?),
            Self::Caller(take) => take(&filled),
            Self::Csv(_) => Ok(()),
        }
    }

    fn row<'a>(
        &mut self,
        names: &'a [String],
        cells: impl Iterator<Item = Option<&'a str>>,
    ) -> Result<()> {
        let cells = names.iter().zip(cells);
        let filled =
            |(name, cell): (&'a String, Option<&'a str>)| Some((name.as_str(), cell?.into()));
        match self {
            Self::Json(output) => {
                Ok(output.json_line(&cells.filter_map(filled).collect::<Cells<'_>>())?)
            }
            Self::Caller(take) => take(&cells.filter_map(filled).collect()),
            Self::Csv(table) => {
                let cells = cells.map(|(_, cell)| as_text(cell.unwrap_or_default()).into_owned());
                Ok(table.write_record(cells).map_err(std::io::Error::from)?)
            }
        }
    }
}

fn csv_writer(output: Output<'_>) -> Writer<'_> {
    Writer::Csv(Box::new(csv::Writer::from_writer(output)))
}
