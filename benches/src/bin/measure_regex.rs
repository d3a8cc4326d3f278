//! Learns each extraction task's pattern and scores it on the task's test part.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use clap::Parser;
use evoforage_benches::extraction::{first_spans, tasks};
use regex_evolve::{Dialect, Learner};

/// Exact-span F1, time and length of the learned patterns.
#[derive(Parser)]
struct Args {
    /// A folder of tasks, each a folder with train.jsonl and test.jsonl.
    data: PathBuf,
    /// Only the tasks whose names hold one of these words.
    #[arg(long, value_delimiter = ',')]
    only: Vec<String>,
    /// Learn from this many spans.
    #[arg(long, default_value_t = 100)]
    spans: usize,
    /// Repeat on this many successive slices of the training part.
    #[arg(long, default_value_t = 1)]
    slices: usize,
    /// Repeat with each of these seeds.
    #[arg(long, value_delimiter = ',', default_value = "1")]
    seeds: Vec<u64>,
    /// Threads; 0 is one for each core.
    #[arg(long, default_value_t = 0)]
    threads: usize,
    /// The budget, if not the default.
    #[arg(long)]
    evaluations: Option<u64>,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let tasks = tasks(&args.data, &args.only)?;
    for &seed in &args.seeds {
        let mut learner = Learner::new().seed(seed).threads(args.threads);
        if let Some(evaluations) = args.evaluations {
            learner = learner.evaluations(evaluations);
        }
        let (mut scores, mut times, mut lengths) = (Vec::new(), Vec::new(), Vec::new());
        for task in &tasks {
            let mut unused = &task.train[..];
            for _ in 0..args.slices {
                let train = first_spans(unused, args.spans);
                unused = &unused[train.len()..];
                let started = Instant::now();
                let outcome = learner.learn(train)?;
                let seconds = started.elapsed().as_secs_f64();
                let test = outcome.pattern().score(&task.test);
                let python = outcome.pattern().to_dialect(Dialect::Python);
                println!(
                    "{:18} F1 {:.3} (precision {:.2}, training {:.2}) {seconds:5.2} s {:3}k  {python}",
                    task.name,
                    test.f1(),
                    test.precision(),
                    outcome.score().f1(),
                    outcome.evaluations() / 1000,
                );
                scores.push(test.f1());
                times.push(seconds);
                lengths.push(python.chars().count() as f64);
            }
        }
        println!(
            "seed {seed}: mean F1 {:.4}; median {:.2} s, slowest {:.2} s, median length {:.0}",
            scores.iter().sum::<f64>() / scores.len() as f64,
            median(&mut times),
            times.iter().copied().fold(0.0, f64::max),
            median(&mut lengths),
        );
    }
    Ok(())
}

fn median(values: &mut [f64]) -> f64 {
    values.sort_by(f64::total_cmp);
    (values[(values.len() - 1) / 2] + values[values.len() / 2]) / 2.0
}
