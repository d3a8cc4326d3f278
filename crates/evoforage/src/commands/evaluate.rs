//! `evoforage evaluate`: how well a model does on labelled input.

use std::path::PathBuf;

use anyhow::Result;

use crate::console::Console;

/// Measure precision, recall and F-measure on labelled input, and list the mistakes
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Example:\n  evoforage evaluate model.json site.warc.gz --labels labels.csv"
)]
pub struct Args {
    /// A model from `evoforage train`
    #[arg(value_name = "MODEL")]
    file: PathBuf,

    /// WARC files, folders of saved pages, or crawl folders
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,

    /// A table with the columns url and label; repeatable [default: the names of the sub-folders]
    #[arg(long, value_name = "CSV")]
    labels: Vec<PathBuf>,
}

pub fn run(args: &Args, console: &Console) -> Result<()> {
    super::evaluate_model::run(&args.file, &args.inputs, &args.labels, console)
}
