//! One self-contained HTML page about a crawl, a model or a wrapper.

mod chart;
mod crawl;
mod layout;
mod model;
mod records;
mod wrapper;

use std::io::Write;
use std::path::PathBuf;

use ga_classifier::Model;
use maud::{Markup, html};
use page_wrapper::Wrapper;

use crate::context::Context;
use crate::error::{Error, Result};
use crate::examples::{Copied, Form, Source};
use crate::fetch::FetchOptions;
use crate::options::{Keys, options};
use crate::output::Output;
use crate::{examples, files, paths, stored, wrappers};

options! {
    /// Write one self-contained page of plots and tables about a crawl, a model or a wrapper
    #[command(after_help = "Examples:
  evoforage report evoforage-out -o crawl.html
  evoforage report wrapper.json --examples rows.csv --pages saved-pages/ -o wrapper.html")]
    pub struct Options {
        /// A crawl's folder or postgres:// URL, a model or a wrapper
        #[arg(value_name = "DIR|MODEL|WRAPPER")]
        #[required = true]
        subject: PathBuf,

        /// Where to write the page [default: standard output]
        #[arg(long, short, value_name = "FILE.html")]
        output: Option<PathBuf>,

        /// Show a wrapper on these examples, of any form that `learn` takes
        #[arg(long, value_name = "FILE")]
        examples: Option<PathBuf>,

        /// Show a wrapper's records from these pages: files, folders, WARC files, crawl folders or URLs
        #[arg(long, num_args = 1..)]
        pages: Vec<PathBuf>,
    }
}

impl Options {
    /// Saves the page as `output`, or else writes it to `out`.
    ///
    /// # Errors
    ///
    /// If the subject cannot be read, or the page cannot be written.
    pub fn run(&self, context: &Context, out: &mut dyn Write) -> Result<()> {
        self.check_rules()?;
        let Some(path) = self.output.as_deref().filter(|path| !paths::is_stdin(path)) else {
            let mut output = Output::new(out);
            output.write_all(page(self, context)?.as_bytes())?;
            return Ok(output.flush()?);
        };
        files::check_output(path, self.examples.iter().chain([&self.subject]))?;
        files::write(path, page(self, context)?)?;
        context.note(format_args!("saved {}", path.display()));
        Ok(())
    }
}

fn page(options: &Options, context: &Context) -> Result<String> {
    let path = &options.subject;
    // The page may be passed on, so it names no folder above its subject.
    let name = path
        .file_name()
        .filter(|_| !paths::is_database(path))
        .map_or_else(
            || paths::name(path),
            |name| name.to_string_lossy().into_owned(),
        );
    let json = (!path.is_dir() && !paths::is_database(path))
        .then(|| files::read_text(path))
        .transpose()?;
    let (kind, body) = match json {
        Some(json) if wrappers::is_wrapper(&json) => (
            "Wrapper",
            of_wrapper(options, &wrappers::parse(path, &json)?, context)?,
        ),
        _ if !options.pages.is_empty() => {
            return Err(Error::option("pages", "--pages is for a wrapper"));
        }
        _ if options.examples.is_some() => {
            return Err(Error::option("examples", "--examples is for a wrapper"));
        }
        Some(json) => {
            let own = Model::from_json(&json).map_err(|error| Error::from(error).in_file(path))?;
            ("Model", model::describe(&own)?)
        }
        None => ("Crawl", crawl::describe(&mut stored::read(path)?)?),
    };
    Ok(layout::page(kind, &name, &body).into_string())
}

fn of_wrapper(options: &Options, wrapper: &Wrapper, context: &Context) -> Result<Markup> {
    let (mut marked, mut copied, fetching) = (None, None, FetchOptions::default());
    if let Some(path) = &options.examples {
        let text = files::read_text(path)?;
        match Form::for_wrapper(wrapper, &text, !options.pages.is_empty()) {
            form if form.is_text() => {
                let marks = examples::parse_texts(path, &text, form, context)?;
                marked = Some(wrappers::evaluate(wrapper, &options.subject, &marks)?);
            }
            form => {
                copied = Some(Source::parse(path, &text, form, context)?.with_pages(
                    &options.pages,
                    &fetching,
                    context,
                )?)
            }
        }
    } else if !options.pages.is_empty() {
        copied = Some(Copied::of_pages(&options.pages, &fetching, context)?);
    }
    Ok(html! {
        @match (wrapper.as_regexes(), wrapper.as_line()) {
            (Some(regexes), _) => (wrapper::describe(regexes, marked.as_deref())),
            (_, Some(line)) => (wrapper::describe_line(line, marked.as_deref())),
            _ => (records::describe_selectors(wrapper, copied.is_some())),
        }
        @if let Some(copied) = &copied { (records::describe(wrapper, copied)?) }
    })
}
