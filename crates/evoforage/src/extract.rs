//! Applies a wrapper to texts and pages.

mod structured;

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};

use page_features::{RawPage, Url, WarcReader};
use page_wrapper::{Extraction, Html, Value, Wrapper};
use regex_compose::LineWrapper;
use serde::Serialize;

use crate::context::Context;
use crate::error::{Error, Result};
use crate::fetch::{self, FetchOptions};
use crate::options::{Keys, choices, options};
use crate::output::Output;
use crate::pages::Input;
use crate::types::Unconverted;
use crate::{files, paths, spreadsheet, wrappers};

const PAGE_ENDINGS: [&str; 5] = [".html", ".htm", ".xhtml", ".shtml", ".warc"];
const TEXT_ENDINGS: [&str; 2] = [".txt", ".log"];
const READ_BYTES: usize = 256 << 10;

options! {
    /// Apply a wrapper to text, pages, folders or WARC files
    ///
    /// Prints a JSON line for each page: its url, all the values of each field, and the records that
    /// they form. Text is streamed, and gives such a line, with its number, for each line with a value.
    #[command(after_help = "Examples:
  evoforage extract wrapper.json server.log
  evoforage extract wrapper.json saved-pages/ --format csv > people.csv
  evoforage extract --structured saved-pages/", override_usage = "evoforage extract [OPTIONS] <WRAPPER> <INPUT>...
       evoforage extract --structured [OPTIONS] <PAGES>...")]
    pub struct Options {
        /// The wrapper's file
        #[required_unless(structured)]
        wrapper: Option<PathBuf>,

        /// Text files, saved pages, folders of pages, WARC files, crawl folders or URLs; - is standard input
        #[arg(value_name = "INPUT")]
        #[required_unless(structured)]
        inputs: Vec<PathBuf>,

        /// Take no wrapper, and print each page's JSON-LD, microdata and Open Graph data
        #[arg(long)]
        #[excludes(records)]
        structured: bool,

        /// Print a line for each record instead
        #[arg(long)]
        records: bool,

        /// The output's format; csv has a row for each record
        #[arg(long, ignore_case = true)]
        format: Format = "jsonl",

        /// Read every file as this kind [default: told by its name, or else by how it starts]
        #[arg(long, value_name = "KIND", ignore_case = true)]
        r#as: Option<Kind>,

        /// How pages that are given by their URLs are fetched.
        #[command(flatten)]
        fetching: FetchOptions,
    }
}

choices! {
    /// The form of the output.
    pub enum Format {
        /// A JSON object a line
        Jsonl = "jsonl",
        /// A table for a spreadsheet
        Csv = "csv",
    }
}

choices! {
    /// How an input is read.
    pub enum Kind {
        /// Lines of text
        Text = "text",
        /// Web pages
        Pages = "pages",
    }
}

#[derive(Serialize)]
struct Line<'a, T> {
    url: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<usize>,
    #[serde(flatten)]
    found: T,
}

#[derive(Serialize)]
struct OneRecord<'a> {
    record: &'a page_wrapper::Record,
}

struct Printer<'a> {
    options: &'a Options,
    context: &'a Context,
    wrapper: &'a Wrapper,
    output: Output<'a>,
    columns: Vec<String>,
    has_lines: bool,
    records: usize,
    unconverted: Unconverted,
}

impl Options {
    /// Writes what the wrapper finds, as the inputs are read.
    ///
    /// # Errors
    ///
    /// If the wrapper or an input cannot be read, or writing fails.
    pub fn run(&self, context: &Context, out: &mut dyn Write) -> Result<()> {
        self.check_rules()?;
        let Some(wrapper) = self.wrapper.as_deref().filter(|_| !self.structured) else {
            return structured::print(self, context, out);
        };
        if paths::is_stdin(wrapper) && self.inputs.iter().any(|path| paths::is_stdin(path)) {
            return Err(Error::usage(
                "standard input cannot be both the wrapper and an input",
            ));
        }
        let wrapper = wrappers::load(wrapper)?;
        let kinds = self
            .inputs
            .iter()
            .map(|path| kind_of(path, self.r#as))
            .collect::<Result<Vec<_>>>()?;
        let has_lines = kinds.contains(&Kind::Text);
        let mut printer = Printer {
            options: self,
            context,
            wrapper: &wrapper,
            output: Output::new(out),
            columns: wrapper.columns(),
            has_lines,
            records: 0,
            unconverted: Unconverted::default(),
        };
        printer.header()?;
        let mut rest = self.inputs.as_slice();
        let outcome = kinds.chunk_by(PartialEq::eq).try_for_each(|run| {
            let paths = rest.split_off(..run.len()).unwrap_or_default();
            match run[0] {
                Kind::Text => paths.iter().try_for_each(|path| printer.text(path)),
                Kind::Pages => {
                    // Selectors build a tree of their own.
                    let shortcut = |page: &RawPage| {
                        let html = wrapper
                            .as_regexes()
                            .is_none()
                            .then(|| page.clean_html())??;
                        Some((
                            page.url().to_string(),
                            wrapper.extract(Html::new(&html).url(page.url())),
                        ))
                    };
                    let find =
                        |Input { page, .. }| (page.url().to_string(), wrapper.extract(&page));
                    fetch::for_each_page(
                        paths,
                        &self.fetching,
                        context,
                        shortcut,
                        find,
                        |(url, found)| printer.print(&url, None, &found?),
                    )
                }
            }
        });
        printer.output.flush()?;
        outcome?;
        printer.unconverted.warn(&wrapper, context);
        if printer.records == 0 {
            context.note("the wrapper found nothing");
        }
        Ok(())
    }
}

pub(crate) fn kind_of(path: &Path, given: Option<Kind>) -> Result<Kind> {
    let unreadable = |error: io::Error| Error::reading(path, error);
    let mut head = Vec::new();
    if paths::as_url(path).is_some() {
        return Ok(Kind::Pages);
    } else if paths::is_stdin(path) {
        head = io::stdin().lock().fill_buf().map_err(unreadable)?.to_vec();
    } else {
        let metadata = path.metadata().map_err(unreadable)?;
        if metadata.is_dir() {
            return Ok(Kind::Pages);
        }
        // A named pipe cannot be read twice.
        if metadata.is_file() {
            File::open(path)
                .and_then(|file| file.take(1024).read_to_end(&mut head))
                .map_err(unreadable)?;
        }
    }
    let name = paths::name(path).to_lowercase();
    let has_ending = |endings: &[&str]| {
        endings
            .iter()
            .any(|ending| name.trim_end_matches(".gz").ends_with(ending))
    };
    let start = String::from_utf8_lossy(&head);
    // A syslog line starts with `<34>`.
    let is_markup = (start
        .trim_start_matches('\u{feff}')
        .trim_start()
        .strip_prefix('<'))
    .is_some_and(|tag| {
        tag.starts_with(|first: char| first.is_ascii_alphabetic() || "!?".contains(first))
    });
    let is_packed_text = name.ends_with(".gz") && !name.contains(".warc");
    let looks_like_pages = !has_ending(&TEXT_ENDINGS)
        && !is_packed_text
        && (is_markup || WarcReader::recognizes(&head));
    let kind = given.unwrap_or(if has_ending(&PAGE_ENDINGS) || looks_like_pages {
        Kind::Pages
    } else {
        Kind::Text
    });
    if given.is_none() && kind == Kind::Text && head.contains(&0) {
        return Err(Error::file_that(
            path,
            "is not UTF-8 text: unpack or convert it first, or pass --as text",
        ));
    }
    Ok(kind)
}

impl Printer<'_> {
    fn header(&mut self) -> Result<()> {
        if self.options.format == Format::Csv {
            let place = ["url", "line"]
                .into_iter()
                .take(1 + usize::from(self.has_lines));
            // Records can be fed back to `learn`, where these names mean something else.
            let taken = ["url", "exclude"]
                .into_iter()
                .chain(self.has_lines.then_some("line"));
            let taken: Vec<&str> = taken
                .filter(|_| self.wrapper.as_regexes().is_none())
                .collect();
            let names = spreadsheet::column_names(&taken, self.columns.clone());
            spreadsheet::write_row(
                &mut self.output,
                place.chain(names.iter().map(String::as_str)),
            )?;
        }
        Ok(())
    }

    fn text(&mut self, path: &Path) -> Result<()> {
        let file = if paths::is_stdin(path) {
            PathBuf::from("/dev/stdin")
        } else {
            std::path::absolute(path)?
        };
        let url = Url::from_file_path(&file).map_or_else(|()| paths::name(path), String::from);
        if let Some(wrapper) = self.wrapper.as_line() {
            return self.whole_lines(wrapper, path, &url);
        }
        let Some(regexes) = self.wrapper.as_regexes() else {
            return Err(Error::file_that(
                path,
                "looks like text, and selectors read pages; if it is one, pass --as pages",
            ));
        };
        let mut lines =
            regexes.extract_lines(BufReader::with_capacity(READ_BYTES, files::open(path)?));
        while let Some(item) = lines.next() {
            self.context.check_cancelled()?;
            let (line, found) = item.map_err(|error| wrappers::in_file(path, error))?;
            self.print_line(&url, line, &found)?;
            // The input may be a log that is still being written.
            if !lines.is_ready() {
                self.output.flush()?;
            }
        }
        Ok(())
    }

    fn whole_lines(&mut self, wrapper: &LineWrapper, path: &Path, url: &str) -> Result<()> {
        let mut misfits = wrappers::Misfits::default();
        let mut lines =
            wrapper.extract_lines(BufReader::with_capacity(READ_BYTES, files::open(path)?));
        while let Some(line) = lines.next() {
            self.context.check_cancelled()?;
            let line = line.map_err(|error| wrappers::in_file(path, error))?;
            misfits.add(Some(line.number), &line.text, line.found.is_some());
            if let Some(found) = &line.found {
                self.print_line(url, line.number, found)?;
            }
            if !lines.is_ready() {
                self.output.flush()?;
            }
        }
        misfits.warn(&paths::name(path), self.context);
        Ok(())
    }

    fn print_line(
        &mut self,
        url: &str,
        line: usize,
        found: &regex_compose::Extraction,
    ) -> Result<()> {
        // A log has many lines, and most outputs need no copy of them.
        if self.options.format == Format::Jsonl && !self.options.records {
            self.records += found.records().len();
            return Ok(self.output.json_line(&Line {
                url,
                line: Some(line),
                found,
            })?);
        }
        self.print(url, Some(line), &found.into())
    }

    fn print(&mut self, url: &str, line: Option<usize>, found: &Extraction) -> Result<()> {
        self.records += found.records().len();
        self.unconverted.add(found);
        if self.options.format == Format::Jsonl && !self.options.records {
            return Ok(self.output.json_line(&Line { url, line, found })?);
        }
        for record in found.records() {
            if self.options.format == Format::Jsonl {
                self.output.json_line(&Line {
                    url,
                    line,
                    found: OneRecord { record },
                })?;
            } else {
                let number = line.map(|line| line.to_string()).unwrap_or_default();
                let place = [url, &number]
                    .into_iter()
                    .take(1 + usize::from(self.has_lines));
                let cell =
                    |column: &String| record.get(column).map(Value::to_string).unwrap_or_default();
                let values: Vec<String> = self.columns.iter().map(cell).collect();
                spreadsheet::write_row(
                    &mut self.output,
                    place.chain(values.iter().map(String::as_str)),
                )?;
            }
        }
        Ok(())
    }
}
