//! `evoforage report`: one self-contained page about a crawl, a model or a wrapper.

mod chart;
mod crawl;
mod layout;
mod model;
mod wrapper;

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use ga_classifier::Model;
use regex_compose::Wrapper;

use super::UsageError;
use crate::console::Console;
use crate::{examples, files, stored, wrappers};

/// Write one self-contained page of plots and tables about a crawl, a model or a wrapper
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  evoforage report evoforage-out -o crawl.html
  evoforage report wrapper.json --examples held-out.jsonl -o wrapper.html")]
pub struct Args {
    /// A crawl's folder or postgres:// URL, a model or a wrapper
    #[arg(value_name = "DIR|MODEL|WRAPPER")]
    subject: PathBuf,

    /// Where to write the page [default: standard output]
    #[arg(long, short, value_name = "FILE.html")]
    output: Option<PathBuf>,

    /// Show a wrapper on these marked examples, in place of those that it was learned from
    #[arg(long, value_name = "FILE")]
    examples: Option<PathBuf>,
}

pub fn run(args: &Args, console: &Console) -> Result<()> {
    let Some(path) = args.output.as_deref().filter(|path| !files::is_stdin(path)) else {
        let mut output = console.output();
        output.write_all(page(args)?.as_bytes())?;
        return Ok(output.flush()?);
    };
    files::check_output(path, args.examples.iter().chain([&args.subject]))?;
    std::fs::write(path, page(args)?)
        .with_context(|| format!("cannot write {}", path.display()))?;
    console.note(format_args!("saved {}", path.display()));
    Ok(())
}

fn page(args: &Args) -> Result<String> {
    let path = &args.subject;
    // The page may be passed on, so it names no folder above its subject.
    let name = path
        .file_name()
        .filter(|_| !stored::is_database(path))
        .map_or_else(
            || files::name(path),
            |name| name.to_string_lossy().into_owned(),
        );
    let json = (!path.is_dir() && !stored::is_database(path))
        .then(|| files::read_text(path))
        .transpose()?;
    let (kind, body) = match json {
        Some(json) if wrappers::is_wrapper(&json) => {
            let own = Wrapper::from_json(&json).map_err(|error| examples::in_file(path, error))?;
            let marked = args.examples.as_deref().map(examples::read_marked);
            (
                "Wrapper",
                wrapper::describe(&own, marked.transpose()?.as_ref())?,
            )
        }
        _ if args.examples.is_some() => bail!(UsageError("--examples is for a wrapper".into())),
        Some(json) => {
            let own = Model::from_json(&json).with_context(|| files::name(path))?;
            ("Model", model::describe(&own)?)
        }
        None => ("Crawl", crawl::describe(&mut stored::read(path)?)?),
    };
    Ok(layout::page(kind, &name, &body).into_string())
}
