//! `evoforage run`: the steps of a job file, one after another.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};

use super::{crawl, evaluate, export, learn, train};
use crate::console::Console;
use crate::job::{Job, Making, Overrides};
use crate::search;

/// Learn, train and crawl as a job file says, and print the records
///
/// Each section of the file takes the flags of the command of the same name. The same command again
/// keeps the wrapper and the model if their inputs have not changed, and resumes the crawl.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  evoforage run job.toml --out results > records.jsonl")]
pub struct Args {
    /// The job file; the paths in it are relative to it
    #[arg(value_name = "JOB.toml")]
    job: PathBuf,

    /// The folder that keeps the wrapper, the model and the crawl [default: evoforage-out]
    #[arg(long, short, value_name = "DIR")]
    out: Option<PathBuf>,

    /// The random seed, in place of the file's
    #[arg(long, value_name = "N")]
    seed: Option<u64>,

    /// How many threads to use, in place of the file's [default: all cores]
    #[arg(long, value_name = "N", value_parser = search::threads_parser())]
    threads: Option<u16>,
}

pub fn run(args: &Args, console: &Console) -> Result<()> {
    let overrides = Overrides {
        out: args.out.as_deref(),
        seed: args.seed,
        threads: args.threads,
    };
    let job = Job::read(&args.job, &overrides)?;
    std::fs::create_dir_all(&job.out)
        .with_context(|| format!("cannot make the folder {}", job.out.display()))?;
    if let Some(step) = &job.learn {
        job.blame(
            "learn",
            make(step, console, |args| learn::run(args, &console.aside())),
        )?;
    }
    if let Some(collect) = &job.collect {
        job.blame("collect", crawl::crawl(collect, console))?;
    }
    if let Some(step) = &job.train {
        job.blame(
            "train",
            make(step, console, |args| train::run(args, console)),
        )?;
    }
    let mut answers = Ok(());
    if let Some((crawl, export)) = &job.crawl {
        answers = crawl::check_answers(&job.blame("crawl", crawl::crawl(crawl, console))?);
        job.blame("export", export::run(export, console))?;
    }
    if let Some(args) = &job.evaluate {
        job.blame("evaluate", evaluate::run(args, &console.aside()))?;
    }
    answers
}

fn make<A>(step: &Making<A>, console: &Console, work: impl FnOnce(&A) -> Result<()>) -> Result<()> {
    let stamp = step.stamp()?;
    if step.product.is_file() && stamp.is_kept() {
        let product = step.product.display();
        console.note(format_args!(
            "keeping {product}: its inputs have not changed"
        ));
        return Ok(());
    }
    stamp.void()?;
    work(&step.args)?;
    if console.was_interrupted() {
        bail!("interrupted; the same command begins this step again");
    }
    stamp.keep()
}
