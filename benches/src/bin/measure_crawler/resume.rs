//! How soon a large crawl makes its first new request, and in how much memory.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use focused_crawler::fetch::{FetchError, Request, Response};
use focused_crawler::store::SqliteStore;
use focused_crawler::{BoxFuture, Fetcher, HttpFetcher, Page, Url, Verdict};

use crate::{crawler, peak_megabytes, site};

/// A kill comes after this many pages more: just short of the next snapshot at 100,000 pages.
const PAGES_BEFORE_KILL: u64 = 4_500;

#[derive(clap::Args)]
pub struct Run {
    seed: Url,
    folder: PathBuf,
    pages: u64,
    /// End as a killed process does
    #[arg(long)]
    die: bool,
}

/// Notes when its first request leaves, and the CPU time until then.
struct Watched(HttpFetcher, OnceLock<(Instant, Option<f64>)>);

impl Fetcher for Watched {
    fn fetch<'a>(&'a self, request: &'a Request) -> BoxFuture<'a, Result<Response, FetchError>> {
        self.1.get_or_init(|| (Instant::now(), cpu_seconds()));
        self.0.fetch(request)
    }
}

/// From Linux's `/proc`, which counts in hundredths.
fn cpu_seconds() -> Option<f64> {
    let stat = std::fs::read_to_string("/proc/self/stat").ok()?;
    let ticks = stat.rsplit_once(") ")?.1.split(' ').skip(11).take(2);
    ticks
        .map(|ticks| Some(ticks.parse::<f64>().ok()? / 100.0))
        .sum()
}

impl Run {
    pub fn run(&self) -> Result<()> {
        let began = Instant::now();
        let fetcher = Arc::new(Watched(HttpFetcher::builder().build()?, OnceLock::new()));
        let judge = |page: &Page| Verdict::new(page.title().ends_with('7'), 0.5);
        let builder = crawler(&self.seed)
            .fetcher(Arc::clone(&fetcher))
            .relevance(judge);
        let builder = builder.store(SqliteStore::open(&self.folder)?);
        if self.die {
            let mut crawl = builder.build()?.start()?;
            crawl
                .blocking_iter()
                .take(self.pages as usize)
                .for_each(drop);
            std::process::exit(0);
        }
        let progress = builder.max_pages(self.pages).build()?.run()?.progress();
        let (first, cpu) = fetcher.1.get().context("it made no request")?;
        let wait: Duration = *first - began;
        println!(
            "first request after {wait:.2?} and {:.2} CPU-seconds; {} pages and {} URLs after {:.1?}; peak memory {} MB",
            cpu.unwrap_or(f64::NAN),
            progress.pages,
            progress.pages + progress.queued,
            began.elapsed(),
            peak_megabytes()?
        );
        Ok(())
    }
}

pub fn measure(pages: u64) -> Result<()> {
    let (server, folder) = (site::Server::start()?, tempfile::tempdir()?);
    let run = |name: &str, pages: u64, flags: &[&str]| {
        println!("{name}");
        run_process(&server.url, folder.path(), pages, flags)
    };
    run("the first run:", pages, &[])?;
    run("resumed after a clean end:", pages + 100, &[])?;
    run("killed, and resumed:", PAGES_BEFORE_KILL, &["--die"])?;
    run_process(
        &server.url,
        folder.path(),
        pages + PAGES_BEFORE_KILL + 300,
        &[],
    )
}

fn run_process(seed: &Url, folder: &Path, pages: u64, flags: &[&str]) -> Result<()> {
    let mut command = Command::new(std::env::current_exe()?);
    command
        .args(["resume-run", seed.as_str()])
        .arg(folder)
        .arg(pages.to_string());
    ensure!(command.args(flags).status()?.success(), "a run failed");
    Ok(())
}
