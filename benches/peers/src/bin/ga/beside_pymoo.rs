//! NSGA-III and differential evolution, beside the runs that `pymoo_runs.py` prints.

use std::f64::consts::{E, FRAC_PI_2, PI, TAU};

use evoforage_peers::median;
use ga_core::crossover::SimulatedBinary;
use ga_core::genome::Bounds;
use ga_core::mutation::Polynomial;
use ga_core::pareto::{inverted_generational_distance, reference_directions};
use ga_core::{Evolution, Island, Score, Stop};

use crate::measure::cpu_timed;
use crate::problems::SEEDS;

struct Run {
    seconds: f64,
    /// The distance from the front, or the function's value. Lower is better.
    result: f64,
}

/// Repeats each run on standard input with `ga-core` as it arrives, and prints a row for each problem.
pub fn compare() {
    println!("Medians over {SEEDS} seeds, with the best and the worst. Lower is better.");
    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    for line in std::io::stdin().lines() {
        let line = line.unwrap();
        let (label, numbers) = line.split_once(' ').unwrap();
        let numbers: Vec<f64> = numbers
            .split(' ')
            .map(|word| word.parse().unwrap())
            .collect();
        let (&[seed, evaluations, seconds], points) = numbers.split_first_chunk().unwrap();
        let (name, size) = label.split_once('-').unwrap();
        let problem = Problem {
            name,
            size: size.parse().unwrap(),
        };

        let scores: Vec<Score> = points
            .chunks(problem.objectives())
            .map(Score::from_objectives)
            .collect();
        theirs.push(Run {
            seconds,
            result: problem.result(&scores),
        });
        let (nanos, scores) = cpu_timed(|| problem.solve(seed as u64, evaluations as u64));
        ours.push(Run {
            seconds: nanos / 1e9,
            result: problem.result(&scores),
        });
        if ours.len() as u64 == SEEDS {
            let seconds = |runs: &[Run]| median(runs.iter().map(|run| run.seconds));
            println!(
                "{label:<14}{evaluations:>7} evaluations  ga-core {}, {:.3} s  pymoo {}, {:.1} s  speed-up {:.0}",
                results(&ours),
                seconds(&ours),
                results(&theirs),
                seconds(&theirs),
                seconds(&theirs) / seconds(&ours)
            );
            (ours, theirs) = (Vec::new(), Vec::new());
        }
    }
}

fn results(runs: &[Run]) -> String {
    let results = || runs.iter().map(|run| run.result);
    let (best, worst) = (
        results().fold(f64::MAX, f64::min),
        results().fold(0.0, f64::max),
    );
    format!("{:.2e} ({best:.1e} to {worst:.1e})", median(results()))
}

/// A problem of `pymoo`'s, with its bounds.
struct Problem<'a> {
    name: &'a str,
    /// The objectives of a DTLZ problem, or the dimensions of a function.
    size: usize,
}

impl Problem<'_> {
    fn objectives(&self) -> usize {
        if self.name.starts_with("dtlz") {
            self.size
        } else {
            1
        }
    }

    /// The last population's scores, or with one objective the best's.
    fn solve(&self, seed: u64, evaluations: u64) -> Vec<Score> {
        let size = self.size;
        let differential =
            |limit: f64| Island::differential_evolution(&Bounds::uniform(size, -limit..=limit));
        let nsga3 = |genes: usize| {
            let bounds = Bounds::uniform(genes, 0.0..=1.0);
            Island::new(bounds.clone())
                .population(if size == 3 { 92 } else { 132 })
                .crossover(SimulatedBinary::new(&bounds, 30.0))
                .crossover_rate(1.0)
                .mutation_rate(0.9)
                .mutation(Polynomial::new(&bounds, 1.0 / genes as f64, 20.0))
                .nsga3()
        };
        let (island, function): (_, fn(&[f64], usize) -> Score) = match self.name {
            "dtlz1" => (nsga3(size + 4), dtlz1),
            "dtlz2" => (nsga3(size + 9), dtlz2),
            "rosenbrock" => (differential(2.048), |x, _| rosenbrock(x).into()),
            "rastrigin" => (differential(5.0), |x, _| rastrigin(x).into()),
            _ => (differential(32.768), |x, _| ackley(x).into()),
        };
        let settings = Evolution::builder().island(island).minimize();
        let mut evolution = settings.seed(seed).threads(1).build().unwrap();
        // One generation early, so that the last cannot pass the budget.
        let generation = evolution.populations().next().unwrap().size() as u64;
        let stop = Stop::evaluations(evaluations - generation + 1);
        let outcome = evolution
            .run(&|x: &Vec<f64>| function(x, size), &stop)
            .unwrap();
        match self.objectives() {
            1 => vec![outcome.best().score().clone()],
            _ => evolution.populations().next().unwrap().scores().to_vec(),
        }
    }

    /// As Deb and Jain measure it: from where the reference directions meet the true front.
    fn result(&self, scores: &[Score]) -> f64 {
        let mut targets = match self.objectives() {
            1 => return scores[0].value(),
            3 => reference_directions(3, 12).unwrap(),
            size => {
                let mut inner = reference_directions(size, 1).unwrap();
                inner
                    .iter_mut()
                    .flatten()
                    .for_each(|share| *share = (*share + 1.0 / size as f64) / 2.0);
                [reference_directions(size, 4).unwrap(), inner].concat()
            }
        };
        for target in &mut targets {
            let length = match self.name {
                "dtlz1" => 2.0,
                _ => target.iter().map(|share| share * share).sum::<f64>().sqrt(),
            };
            target.iter_mut().for_each(|share| *share /= length);
        }
        inverted_generational_distance(scores, &targets).unwrap()
    }
}

/// Each position splits what is left of `size` between one objective and those before it.
fn split_among_objectives(
    positions: &[f64],
    mut size: f64,
    split: impl Fn(f64) -> (f64, f64),
) -> Score {
    let mut point = vec![0.0; positions.len() + 1];
    for (objective, &position) in point.iter_mut().rev().zip(positions) {
        let (taken, left) = split(position);
        (*objective, size) = (size * taken, size * left);
    }
    point[0] = size;
    point.into()
}

fn dtlz1(x: &[f64], objectives: usize) -> Score {
    let (positions, rest) = x.split_at(objectives - 1);
    let ripples = rest
        .iter()
        .map(|x| 1.0 + (x - 0.5).powi(2) - (20.0 * PI * (x - 0.5)).cos());
    split_among_objectives(positions, 0.5 + 50.0 * ripples.sum::<f64>(), |x| {
        (1.0 - x, x)
    })
}

fn dtlz2(x: &[f64], objectives: usize) -> Score {
    let (positions, rest) = x.split_at(objectives - 1);
    let radius = 1.0 + rest.iter().map(|x| (x - 0.5).powi(2)).sum::<f64>();
    split_among_objectives(positions, radius, |x| (x * FRAC_PI_2).sin_cos())
}

fn rosenbrock(x: &[f64]) -> f64 {
    x.windows(2)
        .map(|x| 100.0 * (x[1] - x[0] * x[0]).powi(2) + (1.0 - x[0]).powi(2))
        .sum()
}

fn rastrigin(x: &[f64]) -> f64 {
    x.iter()
        .map(|x| 10.0 + x * x - 10.0 * (TAU * x).cos())
        .sum()
}

fn ackley(x: &[f64]) -> f64 {
    let mean = |term: fn(&f64) -> f64| x.iter().map(term).sum::<f64>() / x.len() as f64;
    20.0 + E - 20.0 * (-0.2 * mean(|x| x * x).sqrt()).exp() - mean(|x| (TAU * x).cos()).exp()
}
