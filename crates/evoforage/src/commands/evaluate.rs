//! `evoforage evaluate`: how well a model or a wrapper does on labelled input.

use std::path::PathBuf;

use anyhow::Result;
use regex_compose::Wrapper;

use super::{UsageError, evaluate_model, evaluate_wrapper};
use crate::console::Console;
use crate::{examples, files, wrappers};

/// Measure precision, recall and F-measure on labelled input, and list the mistakes
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  evoforage evaluate model.json site.warc.gz --labels labels.csv
  evoforage evaluate wrapper.json held-out.jsonl
  evoforage evaluate wrapper.json all-values.csv --pages saved-pages/")]
pub struct Args {
    /// A model from `evoforage train`, or a wrapper from `evoforage learn`
    #[arg(value_name = "MODEL|WRAPPER")]
    file: PathBuf,

    /// For a model: WARC files, folders of saved pages, or crawl folders. For a wrapper: one file of examples, as for `learn`
    #[arg(value_name = "INPUT", required_unless_present = "match", conflicts_with_all = ["match", "reject"])]
    inputs: Vec<PathBuf>,

    /// A table with the columns url and label; repeatable [default: the names of the sub-folders]
    #[arg(long, value_name = "CSV", help_heading = "Model", conflicts_with_all = ["match", "pages"])]
    labels: Vec<PathBuf>,

    /// Whole strings that the wrapper must match, one a line
    #[arg(
        long = "match",
        id = "match",
        value_name = "FILE",
        help_heading = "Wrapper"
    )]
    accept: Option<PathBuf>,

    /// Whole strings that it must not match
    #[arg(
        long,
        value_name = "FILE",
        requires = "match",
        help_heading = "Wrapper"
    )]
    reject: Option<PathBuf>,

    /// The pages of a page,field,value table that lists all their values
    #[arg(long, num_args = 1.., conflicts_with = "match", help_heading = "Wrapper")]
    pages: Vec<PathBuf>,
}

pub fn run(args: &Args, console: &Console) -> Result<()> {
    let has_wrapper_flags = args.accept.is_some() || !args.pages.is_empty();
    if files::is_stdin(&args.file) && !args.labels.is_empty() {
        return evaluate_model::run(&args.file, &args.inputs, &args.labels, console);
    }
    let json = files::read_text(&args.file)?;
    if !wrappers::is_wrapper(&json) && !has_wrapper_flags {
        return evaluate_model::run(&args.file, &args.inputs, &args.labels, console);
    }
    let wrapper =
        Wrapper::from_json(&json).map_err(|error| examples::in_file(&args.file, error))?;
    let results = match (args.inputs.as_slice(), &args.accept) {
        _ if !args.labels.is_empty() => {
            return Err(UsageError("--labels is for a model, and this is a wrapper".into()).into());
        }
        ([], Some(accept)) => {
            wrapper.evaluate(&examples::read_lists(accept, args.reject.as_deref())?)?
        }
        ([path], _) if args.pages.is_empty() => wrapper.evaluate(&examples::read_marked(path)?)?,
        ([path], _) => {
            let copied = examples::read_copied(path, &args.pages, console)?;
            let documents: Vec<_> = copied.pages.iter().map(wrappers::document).collect();
            wrapper.evaluate_on_pages(&documents, &copied.values)?
        }
        _ => {
            return Err(UsageError("a wrapper is evaluated on one file of examples".into()).into());
        }
    };
    evaluate_wrapper::print(&wrapper, &results, console)
}
