//! Learns each extraction task's pattern and scores it on the task's test part.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use clap::Parser;
use evoforage_benches::extraction::{first_spans, tasks};
use regex_compose::{Annotations, Composer};
use regex_evolve::ladder::Ladder;
use regex_evolve::{Dialect, Error, Example, Learner, Pattern};

/// Exact-span F1, time and length of the learned patterns.
#[derive(Parser)]
struct Args {
    /// A folder of tasks, each a folder with train.jsonl and test.jsonl.
    data: PathBuf,
    /// Only the tasks whose names hold one of these words.
    #[arg(long, value_delimiter = ',')]
    only: Vec<String>,
    /// How to learn.
    #[arg(long, default_value = "default")]
    method: Method,
    /// Learn from the test part too, to measure time and memory on many examples.
    #[arg(long)]
    pooled: bool,
    /// Learn from this many spans.
    #[arg(long, default_value_t = 100)]
    spans: usize,
    /// Give the rest of the training part as unmarked text.
    #[arg(long)]
    unmarked: bool,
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

impl Args {
    fn learner(&self, seed: u64) -> Learner<'static> {
        let mut learner = Learner::new().seed(seed).threads(self.threads);
        if let Some(evaluations) = self.evaluations {
            learner = learner.evaluations(evaluations);
        }
        match self.method {
            Method::Random => learner.without_selection(),
            _ => learner,
        }
    }
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Method {
    Default,
    /// The default without selection: the same edits, polish and budget.
    Random,
    /// The classic ladder, with its general alphabet.
    Ladder,
    /// The best composition of up to three of the ladder's patterns.
    Composed,
}

impl Method {
    fn learn(self, learner: &mut Learner<'_>, examples: &[Example]) -> Result<Pattern> {
        Ok(match self {
            Self::Default | Self::Random => learner.learn(examples)?.pattern().clone(),
            Self::Ladder => Pattern::alternate(&climb(learner, examples, 1)?),
            Self::Composed => {
                let patterns = climb(learner, examples, 3)?;
                if patterns.len() < 2 {
                    return Ok(Pattern::alternate(&patterns));
                }
                let annotations = Annotations::new("value", examples.to_vec())?;
                let ranking = Composer::new().rank(&patterns, &annotations)?;
                // The tasks are scored by pooled counts, and the mean would reward their empty lines.
                let best = ranking
                    .compositions()
                    .iter()
                    .min_by(|a, b| b.pooled().total_cmp(&a.pooled()));
                best.unwrap_or(ranking.best()).pattern().clone()
            }
        })
    }
}

/// Runs the ladder up to `times` times, each on the spans that the earlier patterns miss.
fn climb(learner: &mut Learner<'_>, examples: &[Example], times: usize) -> Result<Vec<Pattern>> {
    let (mut patterns, mut examples) = (Vec::new(), examples.to_vec());
    for _ in 0..times {
        let pattern = match learner.learn_ladder(&examples, &Ladder::default()) {
            Err(Error::NoSpans | Error::NothingFound) => break,
            outcome => outcome?.pattern().clone(),
        };
        for example in &mut examples {
            let found: Vec<_> = pattern.spans(example.text()).collect();
            let (done, left): (Vec<_>, Vec<_>) = example
                .spans()
                .iter()
                .cloned()
                .partition(|span| found.contains(span));
            let unknown = [example.unknown(), &done].concat();
            *example = Example::new(example.text(), left)?.with_unknown(unknown)?;
        }
        patterns.push(pattern);
    }
    Ok(patterns)
}

fn main() -> Result<()> {
    let args = Args::parse();
    let mut tasks = tasks(&args.data, &args.only)?;
    for task in tasks.iter_mut().filter(|_| args.pooled) {
        task.train.extend_from_slice(&task.test);
    }
    for &seed in &args.seeds {
        let (mut scores, mut times, mut lengths) = (Vec::new(), Vec::new(), Vec::new());
        for task in &tasks {
            let mut unused = &task.train[..];
            for _ in 0..args.slices {
                let earlier = &task.train[..task.train.len() - unused.len()];
                let train = first_spans(unused, args.spans);
                unused = &unused[train.len()..];
                let mut learner = args.learner(seed);
                if args.unmarked {
                    let rest = earlier.iter().chain(unused).map(Example::text);
                    learner = learner.unmarked([rest.collect::<Vec<_>>().join("\n")]);
                }
                let started = Instant::now();
                let pattern = args.method.learn(&mut learner, train)?;
                let seconds = started.elapsed().as_secs_f64();
                let test = pattern.score(&task.test);
                let python = pattern.to_dialect(Dialect::Python);
                println!(
                    "{:18} F1 {:.3} (precision {:.2}, training {:.2}) {seconds:5.2} s  {python}",
                    task.name,
                    test.f1(),
                    test.precision(),
                    pattern.score(train).f1(),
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
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    if let Some(peak) = status.lines().find_map(|line| line.strip_prefix("VmHWM:")) {
        println!("peak memory: {}", peak.trim());
    }
    Ok(())
}

fn median(values: &mut [f64]) -> f64 {
    values.sort_by(f64::total_cmp);
    (values[(values.len() - 1) / 2] + values[values.len() / 2]) / 2.0
}
