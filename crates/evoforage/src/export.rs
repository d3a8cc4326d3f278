//! Reads a crawl's pages and records out of its store.

mod articles;
mod rows;
mod verdicts;

use std::io::Write;
use std::path::{Path, PathBuf};

use focused_crawler::store::{Detail, sorted_urls};
use focused_crawler::{Extractor, Record};
use page_features::WarcWriter;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use self::articles::Articles;
use self::rows::{Cells, Columns, Rows};
use self::verdicts::Verdicts;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::extract;
use crate::harvest::{self, Harvest, Layout, changes};
use crate::options::{Keys, choices, options};
use crate::output::Output;
use crate::{crawl, files, stored, wrappers};

options! {
    /// Prints a crawl's pages or records as JSON lines, CSV or WARC, or saves them as Markdown
    #[command(after_help = "Examples:\n  \
    evoforage export crawl --records --format csv > people.csv\n  \
    evoforage export crawl --format labels > labels.csv\n  \
    evoforage export crawl --format markdown --to articles")]
    pub struct Options {
        /// The crawl's folder
        #[arg(value_name = "DIR")]
        #[required_unless(store)]
        dir: Option<PathBuf>,

        /// Read the crawl from PostgreSQL instead: postgres://user@host/database
        #[arg(long, value_name = "URL")]
        store: Option<String>,

        /// Every page that is kept, not only the relevant ones
        #[arg(long)]
        all: bool,

        /// A row for each distinct record, in place of each page
        #[arg(long)]
        records: bool,

        /// The records that the last refresh added, changed or removed, with a `change` column
        #[arg(long)]
        #[excludes(wrapper, all, with_text)]
        changes: bool,

        /// The field that tells a record from the others [default: its page, its link, or a field whose values all differ]
        #[arg(long, value_name = "FIELD")]
        #[needs(changes)]
        key: Option<String>,

        /// Extract with this wrapper, in place of the crawl's own
        #[arg(long, value_name = "FILE")]
        wrapper: Option<PathBuf>,

        /// Judge the pages again, together: by their neighbours in the site too
        #[arg(long)]
        with_links: bool,

        /// With --with-links, judge by this model, in place of the crawl's own
        #[arg(long, value_name = "FILE")]
        #[needs(with_links)]
        model: Option<PathBuf>,

        /// With --with-links, the label that you want [default: the crawl's own]
        #[arg(long, value_name = "LABEL")]
        #[needs(with_links)]
        topic: Option<String>,

        /// What to print
        #[arg(long, value_enum)]
        format: Format = "jsonl",

        /// Add each page's article, without menus, as `text`
        #[arg(long)]
        #[excludes(records)]
        with_text: bool,

        /// Write that text as Markdown
        #[arg(long)]
        #[needs(with_text)]
        markdown: bool,

        /// The folder for --format markdown
        #[arg(long, value_name = "FOLDER")]
        to: Option<PathBuf>,
    }
}

choices! {
    /// The form of the output.
    pub enum Format {
        /// A JSON object a line
        Jsonl = "jsonl",
        /// A table for a spreadsheet
        Csv = "csv",
        /// The responses, as a web archive
        Warc = "warc",
        /// A url,label sheet of all pages, to fill in for `train --labels`
        Labels = "labels",
        /// A file for each page's article, in the folder that --to names
        Markdown = "markdown" | "md",
    }
}

impl Options {
    /// Writes the crawl in the chosen format.
    ///
    /// # Errors
    ///
    /// If the crawl or the wrapper cannot be read, or writing fails.
    pub fn run(&self, context: &Context, out: &mut dyn Write) -> Result<()> {
        self.check()?;
        if let Some(table) = self.table(context)? {
            let format = if self.format == Format::Csv {
                extract::Format::Csv
            } else {
                extract::Format::Jsonl
            };
            return harvest::write(&table, format, out);
        }
        let output = Output::new(out);
        export(self, context, |columns| {
            Ok(match self.format {
                Format::Jsonl => Sink::Rows(Box::new(Rows::json(output, columns, self.records))),
                Format::Csv => Sink::Rows(Box::new(Rows::csv(output, columns, self.records)?)),
                Format::Labels => Sink::Rows(Box::new(Rows::labels(output)?)),
                Format::Warc => Sink::Warc(WarcWriter::new(output)),
                Format::Markdown => {
                    let folder = self.to.as_deref().unwrap_or(Path::new("."));
                    files::make_folder(folder)?;
                    Sink::Folder(folder)
                }
            })
        })
    }

    /// The distinct records, whatever `format` and `records` say.
    ///
    /// `T` is a struct or a map. Its fields are the wrapper's, and `url` for the record's page.
    /// A field may be text, a number or a `Vec` of them, and an `Option` if some records lack it.
    ///
    /// # Errors
    ///
    /// If the crawl cannot be read, has no wrapper, or has a record that does not fit `T`.
    pub fn read_records<T: DeserializeOwned>(&self, context: &Context) -> Result<Vec<T>> {
        self.check_rules()?;
        let options = Self {
            records: true,
            format: Format::Jsonl,
            with_text: false,
            to: None,
            ..self.clone()
        };
        if let Some((_, records)) = options.table(context)? {
            return records
                .iter()
                .map(|record| Ok(record.deserialize()?))
                .collect();
        }
        let mut records = Vec::new();
        let mut take = |cells: &Cells<'_>| deserialize(cells).map(|record| records.push(record));
        export(&options, context, |columns| {
            Ok(Sink::Rows(Box::new(Rows::each_record(&mut take, columns))))
        })?;
        Ok(records)
    }

    /// The changes, or a scrape's records. Other exports are written page by page.
    fn table(&self, context: &Context) -> Result<Option<(Vec<String>, Vec<page_wrapper::Record>)>> {
        if !self.changes && (!self.records || self.wrapper.is_some()) {
            return Ok(None);
        }
        let folder = self.dir.clone().unwrap_or_default();
        let mut store = stored::Place::new(&folder, self.store.as_deref()).read()?;
        if self.changes {
            return changes::table(&mut store, self.key.as_deref(), context).map(Some);
        }
        let harvest = Layout::read(&mut store)?
            .map(|_| Harvest::read(&mut store))
            .transpose()?;
        Ok(harvest
            .map(|harvest| harvest.labelled(harvest.table().iter().map(|row| (row, None)), false)))
    }

    pub(crate) fn check(&self) -> Result<()> {
        self.check_rules()?;
        let is_table = matches!(self.format, Format::Jsonl | Format::Csv);
        let is_folder = self.format == Format::Markdown;
        if is_folder != self.to.is_some() {
            let key = if is_folder { "format" } else { "to" };
            return Err(Error::option(
                key,
                "--format markdown and --to FOLDER need each other",
            ));
        }
        if self.with_text && !is_table && !is_folder {
            return Err(Error::option(
                "format",
                "--with-text needs --format jsonl or csv",
            ));
        }
        if self.changes && !is_table {
            return Err(Error::option(
                "format",
                "--changes needs --format jsonl or csv",
            ));
        }
        if !is_table && (self.records || self.wrapper.is_some()) {
            return Err(Error::option(
                "format",
                "--records and --wrapper need --format jsonl or csv",
            ));
        }
        Ok(())
    }
}

/// As a row of a table, so that a number is parsed for a field that wants one.
fn deserialize<T: DeserializeOwned>(cells: &Cells<'_>) -> Result<T> {
    let names: csv::StringRecord = cells.keys().collect();
    let text = |value: &Value| {
        value
            .as_str()
            .map_or_else(|| value.to_string(), str::to_owned)
    };
    let url = cells.get("url").map(text).unwrap_or_default();
    if cells.values().any(Value::is_array) {
        let unfit = |error: &dyn std::fmt::Display| {
            Error::input(format!("a record of {url} does not fit: {error}"))
        };
        let record: page_wrapper::Record =
            serde_json::from_value(json!(cells)).map_err(|error| unfit(&error))?;
        return record.deserialize().map_err(|error| unfit(&error));
    }
    let values: csv::StringRecord = cells.values().map(text).collect();
    values.deserialize(Some(&names)).map_err(|error| {
        let csv::ErrorKind::Deserialize { err, .. } = error.kind() else {
            return Error::input(error);
        };
        let field = err
            .field()
            .and_then(|index| cells.get_index(index as usize));
        let field = field.map(|(name, value)| format!("`{name}` is {value}: "));
        Error::input(format!(
            "a record of {url} does not fit: {}{}",
            field.unwrap_or_default(),
            err.kind()
        ))
    })
}

fn export<'a>(
    options: &Options,
    context: &Context,
    open: impl FnOnce(Columns) -> Result<Sink<'a>>,
) -> Result<()> {
    let wrapper = options.wrapper.as_deref().map(wrappers::load).transpose()?;
    let folder = options.dir.clone().unwrap_or_default();
    let mut store = stored::Place::new(&folder, options.store.as_deref()).read()?;

    let mut verdicts = Verdicts::default();
    if options.with_links {
        let crawl = options
            .store
            .as_ref()
            .map_or_else(|| folder.clone(), PathBuf::from);
        let topic = (options.model.as_deref(), options.topic.as_deref());
        verdicts = Verdicts::with_links(crawl, &mut *store, topic, context)?;
    }

    let (mut columns, mut kept) = (Columns::default(), 0);
    let urls = sorted_urls(&mut store, |record| {
        kept += u64::from(record.is_page());
        columns.make_room(record);
        let is_relevant = verdicts.of(record).is_some_and(|verdict| verdict.relevant);
        record.is_page() && (is_relevant || options.all || options.format == Format::Labels)
    })?;
    if let Some(wrapper) = &wrapper {
        columns.fields = wrapper.columns().into_iter().collect();
    }
    if let Some(wrapper) = wrapper.clone().or(crawl::stored_wrapper(&mut store)?) {
        columns.are_examples = wrapper.as_regexes().is_none();
        let lists = wrapper.fields().iter().filter(|field| field.is_list());
        columns.lists = lists.map(|field| field.name().to_owned()).collect();
    }
    if options.records && kept > 0 && columns.fields.is_empty() {
        return Err(Error::input(
            "the crawl was made without a wrapper, so it has no records; give one with --wrapper",
        ));
    }
    if urls.is_empty() && kept > 0 {
        context.note(format_args!(
            "none of the {kept} pages is relevant; --all prints them"
        ));
    }

    columns.has_text = options.with_text;
    let needs_bodies = wrapper.is_some()
        || options.with_text
        || matches!(options.format, Format::Warc | Format::Markdown);
    let mut articles = Articles::default();
    let mut sink = open(columns)?;
    let mut bodiless = 0;
    for url in urls {
        context.check_cancelled()?;
        let Some(mut record) = store.record(
            &url,
            if needs_bodies {
                Detail::Full
            } else {
                Detail::Summary
            },
        )?
        else {
            continue;
        };
        record.visit.verdict = verdicts.of(&record);
        if needs_bodies && record.visit.body.is_none() {
            bodiless += 1;
            continue;
        }
        if let Some(wrapper) = &wrapper {
            record.visit.extraction = record
                .parse()
                .map(|page| Extractor::extract(wrapper, &page))
                .unwrap_or_default();
        }
        sink.write(&record, options, &mut articles)?;
    }
    if bodiless > 0 {
        context.warn(format_args!(
            "left out {bodiless} pages whose bodies the crawl does not hold"
        ));
    }
    articles.report(options.to.as_deref(), context);
    sink.finish()
}

enum Sink<'a> {
    Rows(Box<Rows<'a>>),
    Warc(WarcWriter<Output<'a>>),
    Folder(&'a Path),
}

impl Sink<'_> {
    fn write(&mut self, record: &Record, options: &Options, articles: &mut Articles) -> Result<()> {
        match self {
            Self::Rows(rows) => {
                let text = options
                    .with_text
                    .then(|| articles.text(record, options.markdown));
                rows.write(record, text.as_deref())
            }
            Self::Folder(folder) => articles.save(record, folder),
            Self::Warc(warc) => {
                let (visit, url) = (&record.visit, record.url.parse()?);
                let body = visit.body.as_deref().unwrap_or_default();
                Ok(warc.write_response(
                    &url,
                    record.fetched_at(),
                    visit.status,
                    visit.headers.iter(),
                    body,
                )?)
            }
        }
    }

    fn finish(self) -> Result<()> {
        match self {
            Self::Rows(rows) => rows.finish(),
            Self::Folder(_) => Ok(()),
            Self::Warc(warc) => Ok(warc.finish()?.flush()?),
        }
    }
}
