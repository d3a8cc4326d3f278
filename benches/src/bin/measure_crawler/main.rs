//! Measures the crawler: its agreement with robots.txt cases, and its cost on small and large sites.

mod resume;
mod robots;
mod site;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use focused_crawler::store::SqliteStore;
use focused_crawler::{Crawler, CrawlerBuilder, Url};

#[derive(Parser)]
enum Command {
    /// Counts the cases in DATA/robots.jsonl, or in the file DATA, that the crawler agrees with
    Robots { data: PathBuf },
    /// Crawls a generated site into SQLite, and prints the speed of each tenth and the peak memory
    Scale {
        #[arg(long, default_value_t = 100_000)]
        pages: u64,
    },
    /// Crawls the generated site under the adaptive policy, and measures resuming it in a new process,
    /// after a clean end and after a kill
    Resume {
        #[arg(long, default_value_t = 100_000)]
        pages: u64,
    },
    /// One process of `resume`
    #[command(hide = true)]
    ResumeRun(resume::Run),
    /// Serves the generated site until standard input closes, and prints its address
    Serve,
    /// Follows the links of a site of your own, in memory, and prints the time and the peak memory
    Links { seed: Url },
}

fn main() -> Result<()> {
    match Command::parse() {
        Command::Robots { data } => robots::measure(&data),
        Command::Scale { pages } => scale(pages),
        Command::Resume { pages } => resume::measure(pages),
        Command::ResumeRun(run) => run.run(),
        Command::Serve => site::serve(),
        Command::Links { seed } => {
            let began = Instant::now();
            let pages = crawler(&seed)
                .keep_bodies(false)
                .build()?
                .run()?
                .progress()
                .pages;
            println!(
                "{pages} pages in {:.2?}, peak memory {} MB",
                began.elapsed(),
                peak_megabytes()?
            );
            Ok(())
        }
    }
}

fn crawler(seed: &Url) -> CrawlerBuilder {
    Crawler::builder()
        .seeds([seed.clone()])
        .delay(Duration::ZERO)
}

fn scale(pages: u64) -> Result<()> {
    ensure!(pages >= 10, "at least 10 pages are needed");
    let (server, folder) = (site::Server::start()?, tempfile::tempdir()?);
    let builder = || {
        anyhow::Ok(
            crawler(&server.url)
                .max_pages(pages)
                .store(SqliteStore::open(&folder)?),
        )
    };
    let mut crawl = builder()?.build()?.start()?;
    let (began, mut speeds) = (Instant::now(), Vec::new());
    for tenth in 1..=10 {
        let began = Instant::now();
        let count = crawl.blocking_iter().take((pages / 10) as usize).count();
        speeds.push(count as f64 / began.elapsed().as_secs_f64());
        println!(
            "tenth {tenth:2}: {:6.0} pages/s, peak memory {} MB",
            speeds[tenth - 1],
            peak_megabytes()?
        );
    }
    let progress = crawl.wait()?.progress();
    ensure!(
        progress.pages == pages,
        "the crawl ended at {} pages",
        progress.pages
    );
    println!(
        "{pages} pages and {} distinct URLs in {:.1?}; peak memory {} MB; last tenth / first {:.2}; database {} MB",
        progress.pages + progress.queued,
        began.elapsed(),
        peak_megabytes()?,
        speeds[9] / speeds[0],
        folder.path().join("crawl.sqlite").metadata()?.len() / 1_000_000,
    );
    Ok(())
}

fn peak_megabytes() -> Result<u64> {
    let status = std::fs::read_to_string("/proc/self/status")
        .context("peak memory is read from Linux's /proc")?;
    let line = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:"))
        .context("no VmHWM in /proc/self/status")?;
    Ok(line.trim_end_matches("kB").trim().parse::<u64>()? * 1024 / 1_000_000)
}
