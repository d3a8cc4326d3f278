//! One self-contained HTML page about a crawl, a model or a wrapper.

mod chart;
mod crawl;
mod layout;
mod model;
mod wrapper;

use std::io::Write;
use std::path::PathBuf;

use ga_classifier::Model;
use regex_compose::Wrapper;

use crate::context::Context;
use crate::error::{Error, Result};
use crate::options::{Keys, options};
use crate::output::Output;
use crate::{examples, files, paths, stored, wrappers};

options! {
    /// Write one self-contained page of plots and tables about a crawl, a model or a wrapper
    #[command(after_help = "Examples:
  evoforage report evoforage-out -o crawl.html
  evoforage report wrapper.json --examples held-out.jsonl -o wrapper.html")]
    pub struct Options {
        /// A crawl's folder or postgres:// URL, a model or a wrapper
        #[arg(value_name = "DIR|MODEL|WRAPPER")]
        #[required = true]
        subject: PathBuf,

        /// Where to write the page [default: standard output]
        #[arg(long, short, value_name = "FILE.html")]
        output: Option<PathBuf>,

        /// Show a wrapper on these marked examples, in place of those that it was learned from
        #[arg(long, value_name = "FILE")]
        examples: Option<PathBuf>,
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
        Some(json) if wrappers::is_wrapper(&json) => {
            let own = Wrapper::from_json(&json).map_err(|error| wrappers::in_file(path, error))?;
            let marked = options
                .examples
                .as_deref()
                .map(|path| examples::read_marked(path, context));
            (
                "Wrapper",
                wrapper::describe(&own, marked.transpose()?.as_ref())?,
            )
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
