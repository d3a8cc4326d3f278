//! Times the bitmap evaluator beside the `regex` crate, on the candidates of real searches.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, ensure};
use clap::Parser;
use evoforage_benches::candidates::{compile_and_scan, first_bytes, record};
use evoforage_benches::extraction::tasks;
use regex_evolve::{Corpus, Evaluator, Example, Pattern, Score};

const CANDIDATES: usize = 1000;
/// A candidate is hopeless once it has made this many mistakes more than the best before it.
const MARGIN: usize = 4;

/// Microseconds for each candidate, at 10 kB and 80 kB of each task's examples.
#[derive(Parser)]
struct Args {
    /// A folder of tasks, each a folder with train.jsonl and test.jsonl.
    data: PathBuf,
    /// Only the tasks whose names hold one of these words.
    #[arg(long, value_delimiter = ',')]
    only: Vec<String>,
}

fn main() -> Result<()> {
    let args = Args::parse();
    println!("{:25}{:38}hopeless ones dropped", "", "scored in full");
    for task in tasks(&args.data, &args.only)? {
        let all = [task.train, task.test].concat();
        for size in [10_000, 80_000] {
            let examples = first_bytes(&all, size);
            let bytes: usize = examples.iter().map(|example| example.text().len()).sum();
            let candidates = record(examples, CANDIDATES)?;
            println!(
                "{:18} {:2.0} kB {}  {}",
                task.name,
                bytes as f64 / 1e3,
                compare(&candidates, examples, usize::MAX)?,
                compare(&candidates, examples, MARGIN)?,
            );
        }
    }
    Ok(())
}

fn compare(candidates: &[Pattern], examples: &[Example], margin: usize) -> Result<String> {
    let printed: Vec<String> = candidates.iter().map(Pattern::to_string).collect();
    let (corpus, mut evaluator) = (Corpus::new(examples), Evaluator::new());
    let (ours, our_time) = time(candidates, margin, |pattern, limit| {
        Ok(evaluator.score_within(&corpus, pattern, limit))
    })?;
    let (theirs, their_time) = time(&printed, margin, |pattern, limit| {
        compile_and_scan(pattern, examples, limit)
    })?;
    ensure!(ours == theirs, "the scores differ");
    let ratio = their_time / our_time;
    Ok(format!(
        "{our_time:5.1} µs, regex {their_time:4.0} µs, {ratio:4.1} times"
    ))
}

/// The scores, and the mean microseconds that one took.
fn time<T>(
    candidates: &[T],
    margin: usize,
    mut score: impl FnMut(&T, usize) -> Result<Option<Score>>,
) -> Result<(Vec<Option<Score>>, f64)> {
    let (started, mut scores, mut fewest) = (Instant::now(), Vec::new(), usize::MAX);
    for candidate in candidates {
        let own = score(candidate, fewest.saturating_add(margin))?;
        fewest = own.map_or(fewest, |own| fewest.min(own.mistakes()));
        scores.push(own);
    }
    Ok((
        scores,
        started.elapsed().as_secs_f64() * 1e6 / candidates.len() as f64,
    ))
}
