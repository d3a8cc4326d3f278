//! `evoforage export`.

mod rows;

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, bail};
use focused_crawler::store::{Detail, sorted_urls};
use focused_crawler::{Extractor, Record};
use page_features::WarcWriter;

use self::rows::{Columns, Rows};
use crate::commands::UsageError;
use crate::console::{Console, Output};
use crate::{stored, wrappers};

/// Prints a crawl's pages or records as JSON lines, CSV or WARC
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  \
    evoforage export crawl --records --format csv > people.csv\n  \
    evoforage export crawl --format labels > labels.csv")]
pub struct Args {
    /// The crawl's folder
    #[arg(value_name = "DIR", required_unless_present = "store")]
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

    /// Extract with this wrapper, in place of the crawl's own
    #[arg(long, value_name = "FILE")]
    wrapper: Option<PathBuf>,

    /// What to print
    #[arg(long, value_enum, default_value = "jsonl")]
    format: Format,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    /// A JSON object a line
    Jsonl,
    /// A table for a spreadsheet
    Csv,
    /// The responses, as a web archive
    Warc,
    /// A url,label sheet of all pages, to fill in for `train --labels`
    Labels,
}

pub fn run(args: &Args, console: &Console) -> Result<()> {
    if matches!(args.format, Format::Warc | Format::Labels)
        && (args.records || args.wrapper.is_some())
    {
        bail!(UsageError(
            "--records and --wrapper need --format jsonl or csv".into()
        ));
    }
    let wrapper = args.wrapper.as_deref().map(wrappers::load).transpose()?;
    let folder = args.dir.clone().unwrap_or_default();
    let mut store = stored::Place::new(&folder, args.store.as_deref()).read()?;

    let (mut columns, mut kept) = (Columns::default(), 0);
    let urls = sorted_urls(&mut store, |record| {
        kept += u64::from(record.is_page());
        columns.make_room(record);
        record.is_relevant() || (record.is_page() && (args.all || args.format == Format::Labels))
    })?;
    if let Some(wrapper) = &wrapper {
        columns.fields = wrapper
            .fields()
            .iter()
            .map(|field| field.name().to_owned())
            .collect();
    }
    if args.records && kept > 0 && columns.fields.is_empty() {
        bail!(
            "the crawl was made without a wrapper, so it has no records; give one with --wrapper"
        );
    }
    if urls.is_empty() && kept > 0 {
        console.note(format_args!(
            "none of the {kept} pages is relevant; --all prints them"
        ));
    }

    let needs_bodies = wrapper.is_some() || args.format == Format::Warc;
    let mut sink = match args.format {
        Format::Jsonl => Sink::Rows(Rows::json(console.output(), columns, args.records)),
        Format::Csv => Sink::Rows(Rows::csv(console.output(), columns, args.records)?),
        Format::Labels => Sink::Rows(Rows::labels(console.output())?),
        Format::Warc => Sink::Warc(WarcWriter::new(console.output())),
    };
    let mut bodiless = 0;
    for url in urls {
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
        sink.write(&record)?;
    }
    if bodiless > 0 {
        console.warn(format_args!(
            "left out {bodiless} pages whose bodies the crawl does not hold"
        ));
    }
    sink.finish()
}

enum Sink {
    Rows(Rows),
    Warc(WarcWriter<Output>),
}

impl Sink {
    fn write(&mut self, record: &Record) -> Result<()> {
        match self {
            Self::Rows(rows) => rows.write(record),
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
            Self::Warc(warc) => Ok(warc.finish()?.flush()?),
        }
    }
}
