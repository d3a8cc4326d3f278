//! Times the bitmap evaluator beside the `regex` crate, on the candidates of real searches.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, ensure};
use clap::Parser;
use evoforage_benches::candidates::{compile_and_scan, first_bytes, record};
use evoforage_benches::extraction::tasks;
use regex_evolve::{Corpus, Evaluator, Pattern, Score};

const CANDIDATES: usize = 1000;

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
    for task in tasks(&args.data, &args.only)? {
        let all = [task.train, task.test].concat();
        print!("{:18}", task.name);
        for size in [10_000, 80_000] {
            let examples = first_bytes(&all, size);
            let bytes: usize = examples.iter().map(|example| example.text().len()).sum();
            let candidates = record(examples, CANDIDATES)?;
            let printed: Vec<String> = candidates.iter().map(Pattern::to_string).collect();
            let each =
                |started: Instant| started.elapsed().as_secs_f64() * 1e6 / printed.len() as f64;

            let started = Instant::now();
            let (corpus, mut evaluator) = (Corpus::new(examples), Evaluator::new());
            let score = |pattern| evaluator.score(&corpus, pattern);
            let ours: Vec<Score> = candidates.iter().map(score).collect();
            let our_time = each(started);

            let started = Instant::now();
            let scan = |pattern: &String| compile_and_scan(pattern, examples);
            let theirs = printed.iter().map(scan).collect::<Result<Vec<_>>>()?;
            let their_time = each(started);

            ensure!(ours == theirs, "the scores differ on {}", task.name);
            print!(
                "  {:2.0} kB: {our_time:5.1} µs, regex {their_time:4.0} µs, {:4.1} times",
                bytes as f64 / 1e3,
                their_time / our_time
            );
        }
        println!();
    }
    Ok(())
}
