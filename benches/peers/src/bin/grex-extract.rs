//! Gives `grex` each extraction task's values, and scores its regex beside ours on the test part.

#[path = "../../../src/extraction.rs"]
mod extraction;

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result};
use extraction::{first_spans, tasks};
use grex::RegExpBuilder;
use regex::RegexBuilder;
use regex_evolve::{Example, Learner, Score};

type Setting = fn(&mut RegExpBuilder) -> &mut RegExpBuilder;

const SETTINGS: [(&str, Setting); 3] = [
    ("grex", |builder| builder),
    ("grex -d", |builder| builder.with_conversion_of_digits()),
    ("grex -dw", |builder| {
        builder
            .with_conversion_of_digits()
            .with_conversion_of_words()
    }),
];

fn main() -> Result<()> {
    let data: PathBuf = std::env::args_os()
        .nth(1)
        .context("usage: grex-extract DATA")?
        .into();
    for task in tasks(&data, &[])? {
        let train = first_spans(&task.train, 100);
        let report = |name: &str, pattern: &str, seconds: f64, score: Score| {
            let length = pattern.chars().count();
            println!(
                "{:18} {name:12} F1 {:.3} {seconds:5.2} s {length:5} characters",
                task.name,
                score.f1()
            );
        };
        let values: Vec<&str> = train.iter().flat_map(Example::values).collect();
        for (name, setting) in SETTINGS {
            let started = Instant::now();
            // grex panics where its own regex is too large to compile.
            let build = || setting(RegExpBuilder::from(&values).without_anchors()).build();
            let Ok(pattern) = std::panic::catch_unwind(build) else {
                println!("{:18} {name:12} no result", task.name);
                continue;
            };
            let seconds = started.elapsed().as_secs_f64();
            // Its `\w` and `\d` are Unicode classes, hundreds of which pass the usual size limit.
            let regex = RegexBuilder::new(&pattern).size_limit(usize::MAX).build()?;
            let score = |example: &Example| {
                Score::of(
                    example,
                    regex.find_iter(example.text()).map(|found| found.range()),
                )
            };
            report(name, &pattern, seconds, task.test.iter().map(score).sum());
        }
        let started = Instant::now();
        let outcome = Learner::new().seed(1).learn(train)?;
        let (seconds, pattern) = (started.elapsed().as_secs_f64(), outcome.pattern());
        report(
            "regex-evolve",
            &pattern.to_string(),
            seconds,
            pattern.score(&task.test),
        );
    }
    Ok(())
}
