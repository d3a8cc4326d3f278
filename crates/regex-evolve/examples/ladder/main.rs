//! Repeats the ladder's published experiments: each island's mean fitness by generation; sweeps of
//! mutation rate, tournament size and population; and the ladder against one GA of fixed length.
//!
//! `cargo run --release -p regex-evolve --example ladder [FOLDER]` prints the figures, and writes
//! two plots to the folder, by default the current one.

mod plot;
mod tasks;

use std::error::Error;
use std::path::PathBuf;

use ga_core::{History, Statistics, Stop};
use plot::{Chart, Line};
use regex_evolve::ladder::{Coverage, Ladder};
use tasks::Task;

const RUNS: u64 = 50;
const GENERATIONS: u64 = 60;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

struct Run {
    history: History,
    best: f64,
    /// The first generation with a fitness of 1.
    ideal_at: Option<u64>,
}

fn main() -> Result<()> {
    let folder = PathBuf::from(std::env::args_os().nth(1).unwrap_or_else(|| ".".into()));
    std::fs::create_dir_all(&folder)?;
    let tasks = [tasks::phone()?, tasks::url()?];
    println!("Means of {RUNS} runs of {GENERATIONS} generations.");

    plot::save(
        &folder.join("ladder-islands.svg"),
        &[islands(&tasks[0])?, islands(&tasks[1])?],
    )?;
    let sweeps = [
        sweep(
            &tasks,
            "mutation rate",
            &[0.0, 0.005, 0.01, 0.015, 0.02, 0.05, 0.1, 0.2],
            Ladder::mutation_rate,
        )?,
        sweep(
            &tasks,
            "tournament size",
            &[1, 2, 3, 5, 8, 12],
            |ladder, size: u16| ladder.tournament(size.into()),
        )?,
        sweep(
            &tasks,
            "population of an island",
            &[5, 10, 25, 50, 100],
            |ladder, size: u16| ladder.population(size.into()),
        )?,
    ];
    plot::save(&folder.join("ladder-sweeps.svg"), &sweeps)?;

    println!("\nThe ladder against one GA with as many individuals");
    for task in &tasks {
        report(task, "ladder", &runs(task, &task.ladder)?);
        for genes in [4, 6, 7] {
            let fixed = task.ladder.clone().lengths(genes..=genes).population(300);
            report(task, &format!("{} bits", 3 * genes), &runs(task, &fixed)?);
        }
    }
    Ok(())
}

fn runs(task: &Task, ladder: &Ladder) -> Result<Vec<Run>> {
    let coverage = Coverage::new(&task.examples)?;
    let run = |seed| {
        let mut evolution = ladder
            .evolution()?
            .seed(seed)
            .cache(100_000)
            .threads(1)
            .build()?;
        let mut history = History::new();
        let outcome = evolution.run_observed(
            &coverage.fitness(ladder),
            &Stop::generations(GENERATIONS),
            &mut history,
        )?;
        let ideal_at = history
            .statistics()
            .iter()
            .find(|island| island.best() == 1.0)
            .map(Statistics::generation);
        Ok(Run {
            history,
            best: outcome.best().score().value(),
            ideal_at,
        })
    };
    (0..RUNS).map(run).collect()
}

fn islands(task: &Task) -> Result<Chart> {
    let runs = runs(task, &task.ladder)?;
    let line = |island: usize| {
        let curves: Vec<Vec<f64>> = runs
            .iter()
            .map(|run| run.history.island(island).map(Statistics::mean).collect())
            .collect();
        let point = |generation: usize| {
            (
                generation as f64,
                mean(curves.iter().map(|curve| curve[generation])),
            )
        };
        Line {
            name: format!("{} bits", 6 + 3 * island),
            points: (0..=GENERATIONS as usize).map(point).collect(),
        }
    };
    Ok(Chart {
        title: task.name.into(),
        x: "generation",
        y: "island's mean fitness",
        lines: (0..6).map(line).collect(),
    })
}

fn sweep<T: Copy + Into<f64>>(
    tasks: &[Task],
    setting: &'static str,
    values: &[T],
    set: impl Fn(Ladder, T) -> Ladder,
) -> Result<Chart> {
    println!("\nBy {setting}");
    let mut lines = Vec::new();
    for task in tasks {
        let (mut best, mut longest) = (Vec::new(), Vec::new());
        for &value in values {
            let runs = runs(task, &set(task.ladder.clone(), value))?;
            report(task, &value.into().to_string(), &runs);
            best.push((value.into(), mean(runs.iter().map(|run| run.best))));
            longest.push((value.into(), final_mean(&runs)));
        }
        lines.push(Line {
            name: format!("{}: best", task.name),
            points: best,
        });
        lines.push(Line {
            name: format!("{}: mean at 21 bits", task.name),
            points: longest,
        });
    }
    Ok(Chart {
        title: format!("By {setting}"),
        x: setting,
        y: "final fitness",
        lines,
    })
}

fn report(task: &Task, label: &str, runs: &[Run]) {
    let ideal: Vec<f64> = runs
        .iter()
        .filter_map(|run| Some(run.ideal_at? as f64))
        .collect();
    let when = if ideal.is_empty() {
        String::new()
    } else {
        format!(", by generation {:.0}", mean(ideal.iter().copied()))
    };
    println!(
        "  {:5} {label:>8}: best {:.3}, longest island's mean {:.3}, ideal in {:2} runs{when}",
        task.name,
        mean(runs.iter().map(|run| run.best)),
        final_mean(runs),
        ideal.len(),
    );
}

/// The longest island's mean fitness in the last generation.
fn final_mean(runs: &[Run]) -> f64 {
    mean(
        runs.iter()
            .filter_map(|run| run.history.statistics().last())
            .map(Statistics::mean),
    )
}

fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}
