//! `evoforage crawl`.

mod agents;
mod focus;
mod folders;
mod probe;
mod rendering;
mod requests;
mod rules;
mod seeds;

use std::path::PathBuf;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use anyhow::{Result, bail};
use focused_crawler::store::{Batch, extract_anew};
use focused_crawler::{Crawl, Crawler, Ending, Progress, SeedFailure, Store, Summary};
use regex_compose::Wrapper;

use crate::console::Console;
use crate::{stored, wrappers};

/// The key under which a crawl keeps its wrapper.
const WRAPPER_NOTE: &str = "wrapper";
const MAX_SEED_WARNINGS: usize = 20;

/// Crawls politely from seeds, best links first; the same command again resumes
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  \
    evoforage crawl https://www.example.edu/ --model model.json --topic faculty --max-pages 500 --out crawl")]
pub struct Args {
    /// Where to start: URLs, or local folders to serve and crawl
    #[arg(value_name = "URL", required_unless_present = "seeds")]
    urls: Vec<String>,

    /// A list of further URLs, one a line, or a table with a `url` column
    #[arg(long, value_name = "FILE")]
    seeds: Option<PathBuf>,

    /// The folder that keeps the crawl
    #[arg(long, short, value_name = "DIR", default_value = "evoforage-out")]
    out: PathBuf,

    /// Keep the crawl in PostgreSQL instead, where several workers can share it: postgres://user@host/database
    #[arg(long, value_name = "URL")]
    store: Option<String>,

    /// Extracts records from the pages. It stays with the crawl, and a new one applies to all its pages
    #[arg(long, value_name = "FILE")]
    wrapper: Option<PathBuf>,

    /// Visit the stored URLs again, downloading only what has changed
    #[arg(long)]
    refresh: bool,

    #[command(flatten)]
    focus: focus::FocusArgs,

    #[command(flatten)]
    probe: probe::ProbeArgs,

    #[command(flatten)]
    rendering: rendering::RenderArgs,

    #[command(flatten)]
    rules: rules::RuleArgs,

    #[command(flatten)]
    requests: requests::RequestArgs,

    #[command(flatten)]
    agents: agents::AgentArgs,
}

pub fn run(args: &Args, console: &Console) -> Result<()> {
    check_answers(&crawl(args, console)?)
}

/// Fails if a seed is malformed, with no request made.
pub fn check_seeds(args: &Args) -> Result<()> {
    seeds::Seeds::read(&args.urls, args.seeds.as_deref()).map(drop)
}

/// Fails if a seed did not answer.
pub fn check_answers(summary: &Summary) -> Result<()> {
    match summary
        .failed_seeds()
        .iter()
        .filter(|seed| !seed.answered)
        .count()
    {
        0 => Ok(()),
        1 => bail!("one seed did not answer; the same command tries it again"),
        count => bail!("{count} seeds did not answer; the same command tries them again"),
    }
}

/// Crawls into `--out`, with nothing on standard output. It fails if the seeds give no page at all.
pub fn crawl(args: &Args, console: &Console) -> Result<Summary> {
    let seeds = seeds::Seeds::read(&args.urls, args.seeds.as_deref())?;
    let wrapper = args.wrapper.as_deref().map(wrappers::load).transpose()?;
    let builder = Crawler::builder()
        .seeds(seeds.urls().iter().cloned())
        .refresh(args.refresh);
    // With agents, `--method classic` means their classic method, which keeps the usual rules.
    let has_agents = args.agents.is_given();
    let builder = args
        .rules
        .apply(builder, args.focus.is_classic() && !has_agents)?;
    let builder = args.agents.apply(args.requests.apply(builder, &seeds));
    let visitor = args.rendering.visitor(args.requests.fetcher(&seeds)?)?;
    let focus = args.focus.read(has_agents)?;
    let (builder, mut visitor) = focus.apply(builder, visitor);
    let builder = args.probe.apply(builder)?;
    visitor = visitor.always_parse(args.probe.is_on());

    let place = stored::Place::new(&args.out, args.store.as_deref());
    let mut store = place.open()?;
    if let Some(wrapper) = settle_wrapper(&mut store, wrapper)? {
        visitor = visitor.extractor(wrapper);
    }
    let mission = agents::Mission {
        topic: focus.topic.as_ref(),
        is_classic: args.focus.is_classic(),
        delay: args.requests.delay(),
    };
    let remote = args.agents.connect(&visitor, &mission, console)?;
    let builder = match &remote {
        Some(remote) => builder.visitor(remote.clone()),
        None => builder.visitor(visitor),
    };
    let interrupt = console.catch_interrupt();
    let crawler = builder.store(store).cancel_flag(interrupt.flag()).build()?;
    let summary = watch(crawler.start()?, console)?;
    remote.inspect(|remote| agents::report(remote, console));
    report(&summary, console)?;
    focus.report(|| place.read(), console)?;
    Ok(summary)
}

/// The wrapper to crawl with. The stored pages are brought in line with a new one.
fn settle_wrapper(store: &mut dyn Store, given: Option<Wrapper>) -> Result<Option<Wrapper>> {
    let stored = store.note(WRAPPER_NOTE)?;
    let Some(wrapper) = given else {
        return Ok(stored.map(|json| Wrapper::from_json(&json)).transpose()?);
    };
    let json = wrapper.to_json();
    if stored.as_ref() != Some(&json) {
        extract_anew(store, &wrapper)?;
        let mut batch = Batch::default();
        batch.notes.insert(WRAPPER_NOTE.to_owned(), json);
        store.commit(batch)?;
    }
    Ok(Some(wrapper))
}

fn watch(crawl: Crawl, console: &Console) -> Result<Summary> {
    let (monitor, line) = (crawl.monitor(), console.progress("crawling", None));
    let (running, ended) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            while ended.recv_timeout(Duration::from_millis(200)) == Err(RecvTimeoutError::Timeout) {
                let progress = monitor.progress();
                let rate = progress.requests as f64 / line.elapsed().as_secs_f64();
                line.set_message(format!(
                    "{}; {rate:.1} requests a second",
                    counts(&progress)
                ));
            }
        });
        let _running = running;
        Ok(crawl.wait()?)
    })
}

fn counts(progress: &Progress) -> String {
    let Progress {
        pages,
        relevant,
        queued,
        errors,
        unchanged,
        ..
    } = *progress;
    let optional = [
        (unchanged, "unchanged"),
        (queued, "queued"),
        (errors, "failed"),
    ];
    let optional: String = optional
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, name)| format!(", {count} {name}"))
        .collect();
    format!(
        "{pages} page{}, {relevant} relevant{optional}",
        if pages == 1 { "" } else { "s" }
    )
}

fn report(summary: &Summary, console: &Console) -> Result<()> {
    let mut failures: Vec<&SeedFailure> = summary.failed_seeds().iter().collect();
    let fatal = failures.pop_if(|_| summary.progress().pages == 0);
    failures
        .iter()
        .take(MAX_SEED_WARNINGS)
        .for_each(|failure| console.warn(failure));
    if failures.len() > MAX_SEED_WARNINGS {
        console.warn(format_args!(
            "{} more seeds gave no page; see `evoforage status`",
            failures.len() - MAX_SEED_WARNINGS
        ));
    }
    if let Some(failure) = fatal {
        bail!(failure.clone());
    }
    let counts = counts(&summary.progress());
    match summary.ending() {
        Ending::Cancelled if console.was_interrupted() => {
            bail!("interrupted at {counts}; the same command carries on")
        }
        ending @ Ending::HostsUnavailable => console.warn(format_args!(
            "{counts}: {ending}; the same command tries them again"
        )),
        ending => console.note(format_args!("{counts}: {ending}")),
    }
    Ok(())
}
