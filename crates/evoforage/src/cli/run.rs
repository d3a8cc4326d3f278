//! `evoforage run`.

use std::io::Write;
use std::path::PathBuf;

use evoforage::{Context, Job, Result, Threads};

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
    #[arg(long, value_name = "N")]
    threads: Option<Threads>,
}

impl Args {
    pub fn run(&self, context: &Context, out: &mut dyn Write) -> Result<()> {
        let mut job = Job::read(&self.job)?;
        job.out.clone_from(&self.out);
        if let Some(seed) = self.seed {
            job.set_seed(seed);
        }
        if let Some(threads) = self.threads {
            job.set_threads(threads);
        }
        job.run_and_export(context, out).map(drop)
    }
}
