//! Pages' visible text, as a wrapper reads it.

use std::io::Write;
use std::path::PathBuf;

use serde::Serialize;

use crate::context::Context;
use crate::error::Result;
use crate::options::{Keys, options};
use crate::output::Output;
use crate::pages::{self, Input};

options! {
    /// Print each page's visible text, ready to mark
    ///
    /// Prints a JSON line per page, with exactly the text that a wrapper reads. Import the lines into
    /// doccano, or fill in each "label" with [start, end, "name"] spans, and give them to `learn`.
    #[command(after_help = "Example:\n  evoforage text saved-pages/ > to-mark.jsonl")]
    pub struct Options {
        /// Saved pages, folders of them, WARC files or crawl folders; - is standard input
        #[arg(value_name = "PAGES")]
        #[required = true]
        pages: Vec<PathBuf>,
    }
}

#[derive(Serialize)]
struct Line {
    url: String,
    text: String,
    label: [(); 0],
}

impl Options {
    /// Writes a JSON line for each page.
    ///
    /// # Errors
    ///
    /// If the pages cannot be read, or writing fails.
    pub fn run(&self, context: &Context, out: &mut dyn Write) -> Result<()> {
        self.check_rules()?;
        let mut output = Output::new(out);
        let line = |Input { page, .. }| Line {
            url: page.url().to_string(),
            text: page.text().to_owned(),
            label: [],
        };
        let outcome = pages::for_each(&self.pages, context, line, |line| {
            Ok(output.json_line(&line)?)
        });
        output.flush()?;
        outcome
    }
}
