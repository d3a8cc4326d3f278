//! `evoforage text`: pages as a wrapper sees them.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;

use crate::console::Console;
use crate::inputs::{self, Input};

/// Print each page's visible text, ready to mark
///
/// Prints a JSON line per page, with exactly the text that a wrapper reads. Import the lines into
/// doccano, or fill in each "label" with [start, end, "name"] spans, and give them to `learn`.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  evoforage text saved-pages/ > to-mark.jsonl")]
pub struct Args {
    /// Saved pages, folders of them, WARC files or crawl folders; - is standard input
    #[arg(required = true, value_name = "PAGES")]
    pages: Vec<PathBuf>,
}

#[derive(Serialize)]
struct Line {
    url: String,
    text: String,
    label: [(); 0],
}

pub fn run(args: &Args, console: &Console) -> Result<()> {
    let mut output = console.output();
    let line = |Input { page, .. }| Line {
        url: page.url().to_string(),
        text: page.text().to_owned(),
        label: [],
    };
    let outcome = inputs::for_each(&args.pages, console, line, |line| {
        Ok(output.json_line(&line)?)
    });
    output.flush()?;
    outcome
}
