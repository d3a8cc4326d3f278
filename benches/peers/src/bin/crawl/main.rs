//! Crawls a folder of pages, served by nginx on loopback, with `focused-crawler`, `spider`, the
//! `evoforage` command and Scrapy, and compares their CPU time and peak memory.
//!
//! Each crawler is a process of its own, measured whole. The last line starts with our CPU time as
//! a share of `spider`'s (following links) and of Scrapy's (with a model, a wrapper and SQLite).

mod measure;
mod nginx;
mod training;

use std::path::{Path, PathBuf};
use std::process::Command;

use measure::{Cost, measure};
use nginx::Nginx;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const USAGE: &str = "usage: crawl FOLDER [OPTION]...
  --follow-links PATH   [target/release/examples/follow_links]
  --spider PATH         [benches/peers/target/release/spider-crawl]
  --evoforage PATH      [target/release/evoforage]
  --python PATH         one that has Scrapy [python3]
  --rounds N            [5]";
const SCRAPY: &str = include_str!("scrapy_crawl.py");
const NAMES: [&str; 4] = [
    "focused-crawler, links only",
    "spider, links only",
    "evoforage: model, wrapper, SQLite",
    "Scrapy, links only",
];

struct Options {
    follow_links: PathBuf,
    spider: PathBuf,
    evoforage: PathBuf,
    python: PathBuf,
    rounds: usize,
    folder: PathBuf,
}

impl Options {
    fn parse() -> Result<Self> {
        let mut args = pico_args::Arguments::from_env();
        let mut path = |flag, default: &str| -> Result<PathBuf> {
            Ok(args.opt_value_from_str(flag)?.unwrap_or(default.into()))
        };
        let options = Self {
            follow_links: path("--follow-links", "target/release/examples/follow_links")?,
            spider: path("--spider", "benches/peers/target/release/spider-crawl")?,
            evoforage: path("--evoforage", "target/release/evoforage")?,
            python: path("--python", "python3")?,
            rounds: args.opt_value_from_str("--rounds")?.unwrap_or(5),
            folder: args.free_from_str()?,
        };
        if !args.finish().is_empty() || options.rounds == 0 || !options.folder.is_dir() {
            return Err("give one folder, and at least one round".into());
        }
        Ok(options)
    }

    /// In the order of [`NAMES`], without the seed.
    fn crawlers(&self, focus: &training::Focus, out: &Path) -> [Command; 4] {
        let mut focused = Command::new(&self.evoforage);
        focused.args(["crawl", "--delay", "0", "--topic", training::TOPIC]);
        focused.arg("--model").arg(&focus.model);
        focused.arg("--wrapper").arg(&focus.wrapper);
        focused.arg("--out").arg(out);
        let mut scrapy = Command::new(&self.python);
        scrapy.args(["-c", SCRAPY]);
        [
            Command::new(&self.follow_links),
            Command::new(&self.spider),
            focused,
            scrapy,
        ]
    }
}

fn main() {
    let outcome = Options::parse()
        .map_err(|error| format!("{error}\n{USAGE}").into())
        .and_then(|options| compare(&options));
    if let Err(error) = outcome {
        eprintln!("error: {error}");
        std::process::exit(1);
    }
}

fn compare(options: &Options) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let folder = options.folder.canonicalize()?;
    let focus = training::prepare(&options.evoforage, &folder, scratch.path())?;
    let server = Nginx::serve(&folder, scratch.path())?;

    // They take turns, so that a slow spell of the machine falls on all.
    let mut runs: [Vec<Cost>; 4] = Default::default();
    for round in 0..options.rounds {
        let out = scratch.path().join(format!("crawl-{round}"));
        for (mut crawler, runs) in options.crawlers(&focus, &out).into_iter().zip(&mut runs) {
            runs.push(measure(crawler.arg(server.home()), &server)?);
        }
    }

    println!("Medians of {} rounds.\n", options.rounds);
    println!("| crawler | pages | CPU seconds | seconds | peak MB |\n|---|---|---|---|---|");
    let costs = runs.map(|runs| Cost::median(&runs));
    for (name, cost) in NAMES.iter().zip(&costs) {
        println!(
            "| {name} | {} | {:.2} | {:.2} | {:.0} |",
            cost.pages, cost.cpu_seconds, cost.seconds, cost.megabytes
        );
    }
    let [links, spider, focused, scrapy] = costs;
    if links.pages < spider.pages || focused.pages < scrapy.pages {
        return Err("we fetched fewer pages than a peer, so the times do not compare".into());
    }
    println!(
        "\n{:.2} {:.3} times the CPU time of spider (links only) and of Scrapy (model, wrapper, SQLite)",
        links.cpu_seconds / spider.cpu_seconds,
        focused.cpu_seconds / scrapy.cpu_seconds
    );
    Ok(())
}
