//! Learns one pattern for each log's lines, and counts the later lines that it gets wholly right.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result};
use clap::Parser;
use regex_compose::{Annotations, LineLearner};

/// The lines before this one are for learning.
const FIRST_TESTED: usize = 20;

/// The share of lines that give just their fields.
#[derive(Parser)]
struct Args {
    /// Logs as doccano lines, with every field marked.
    logs: Vec<PathBuf>,
    /// Learn from this many lines.
    #[arg(long, default_value_t = 10)]
    examples: usize,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let mut sum = 0.0;
    for path in &args.logs {
        let json = std::fs::read_to_string(path).with_context(|| path.display().to_string())?;
        let lines: Vec<&str> = json.lines().collect();
        let (train, test) = lines
            .split_at_checked(FIRST_TESTED)
            .context("too few lines")?;
        let train =
            Annotations::from_doccano(&train[..args.examples.min(FIRST_TESTED)].join("\n"))?;
        let test = Annotations::from_doccano(&test.join("\n"))?;
        let started = Instant::now();
        let wrapper = LineLearner::new().learn(&train)?;
        let milliseconds = started.elapsed().as_secs_f64() * 1e3;
        let is_right = |&index: &usize| {
            let mut found = None;
            let mut wanted = 0;
            let all_found = test.labels().all(|(name, examples)| {
                let found = found.get_or_insert_with(|| {
                    wrapper.extract(examples[index].text()).unwrap_or_default()
                });
                let value = examples[index].values().next();
                wanted += usize::from(value.is_some());
                found.records().first().and_then(|record| record.get(name)) == value
            });
            all_found && found.is_some_and(|found| found.values().len() == wanted)
        };
        let count = test.lines().len();
        let share = (0..count).filter(is_right).count() as f64 / count as f64;
        sum += share;
        let name = path.file_stem().unwrap_or_default().display();
        println!(
            "{name:12} {share:.3} {milliseconds:4.0} ms  {}",
            wrapper.as_str()
        );
    }
    println!("mean {:.4}", sum / args.logs.len() as f64);
    Ok(())
}
