//! Symbolic regression on three of Nguyen's problems, beside `radiate`.
//!
//! Both get the same points, functions, population, first depth, size limit and number of fitness
//! calls. Each has tournaments, and its own subtree crossover and mutations.

use std::array::from_fn;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use evoforage_peers::median;
use ga_core::crossover::Subtree;
use ga_core::genome::{Node, Tree, Trees};
use ga_core::mutation::{Hoist, OneOf, Point, Regrow};
use ga_core::rand::{RngExt, SeedableRng};
use ga_core::selection::Tournament;
use ga_core::{Evolution, Island, Random, Stop};

use crate::measure::cpu_timed;
use crate::problems::SEEDS;

const POINTS: usize = 20;
const POPULATION: usize = 500;
const EVALUATIONS: u64 = 50_000;
/// `radiate`'s default.
const MAX_SIZE: usize = 30;
const FIRST_DEPTH: usize = 3;
/// A run has found the formula if its mean squared error is no more than rounding's.
const SOLVED: f64 = 1e-10;

type Column = [f32; POINTS];
type Formula = fn(f32, f32) -> f32;

const PROBLEMS: [(&str, usize, Formula); 3] = [
    ("Nguyen-2", 1, |x, _| x.powi(4) + x.powi(3) + x * x + x),
    ("Nguyen-6", 1, |x, _| x.sin() + (x + x * x).sin()),
    ("Nguyen-9", 2, |x, y| x.sin() + (y * y).sin()),
];

struct Data {
    variables: Vec<Column>,
    wanted: Column,
}

pub fn compare() {
    println!("{EVALUATIONS} evaluations a run, solved or not; {SEEDS} seeds.");
    for (name, variables, formula) in PROBLEMS {
        let mut runs = [Vec::new(), Vec::new()];
        for seed in 0..SEEDS {
            let (mut rng, low) = (
                Random::seed_from_u64(seed),
                if variables == 1 { -1.0 } else { 0.0 },
            );
            let [x, y]: [Column; 2] = from_fn(|_| from_fn(|_| rng.random_range(low..1.0)));
            let data = Data {
                variables: [x, y][..variables].to_vec(),
                wanted: from_fn(|row| formula(x[row], y[row])),
            };
            for (runs, library) in runs.iter_mut().zip([with_ga_core, with_radiate]) {
                runs.push(cpu_timed(|| library(&data, seed)));
            }
        }
        let [(our_time, ours), (their_time, theirs)] = runs.map(|runs| {
            let solved = runs.iter().filter(|run| run.1 < SOLVED).count();
            (median(runs.iter().map(|run| run.0 / 1e6)), solved)
        });
        println!(
            "{name}: ga-core solves {ours} in {our_time:.0} ms a run, radiate {theirs} in {their_time:.0} ms; speed-up {:.1}",
            their_time / our_time
        );
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Op {
    Variable(u8),
    Sin,
    Cos,
    Exp,
    Log,
    Add,
    Subtract,
    Multiply,
    Divide,
}

impl Node for Op {
    fn arity(&self) -> usize {
        match self {
            Self::Variable(_) => 0,
            Self::Sin | Self::Cos | Self::Exp | Self::Log => 1,
            Self::Add | Self::Subtract | Self::Multiply | Self::Divide => 2,
        }
    }
}

/// Division and the logarithm are protected as `radiate`'s are.
fn mean_squared_error(tree: &Tree<Op>, data: &Data) -> f32 {
    let values = tree.evaluate(|op, inputs: &[Column]| {
        let pairs =
            |apply: fn(f32, f32) -> f32| from_fn(|row| apply(inputs[0][row], inputs[1][row]));
        match op {
            Op::Variable(number) => data.variables[usize::from(*number)],
            Op::Sin => inputs[0].map(f32::sin),
            Op::Cos => inputs[0].map(f32::cos),
            Op::Exp => inputs[0].map(f32::exp),
            Op::Log => inputs[0].map(|x| if x > 0.0 { x.ln() } else { 0.0 }),
            Op::Add => pairs(|a, b| a + b),
            Op::Subtract => pairs(|a, b| a - b),
            Op::Multiply => pairs(|a, b| a * b),
            Op::Divide => pairs(|a, b| if b.abs() < 1e-6 { 1.0 } else { a / b }),
        }
    });
    let errors = values
        .iter()
        .zip(data.wanted)
        .map(|(value, wanted)| (value - wanted).powi(2));
    errors.sum::<f32>() / POINTS as f32
}

fn with_ga_core(data: &Data, seed: u64) -> f64 {
    let functions = [
        Op::Add,
        Op::Subtract,
        Op::Multiply,
        Op::Divide,
        Op::Sin,
        Op::Cos,
        Op::Exp,
        Op::Log,
    ];
    let variables = (0..data.variables.len() as u8).map(Op::Variable);
    let trees = Trees::new(variables.chain(functions))
        .first_depths(2..=FIRST_DEPTH)
        .max_size(MAX_SIZE);
    let mutations = OneOf::new()
        .with(2.0, Regrow::new(&trees))
        .with(1.0, Point::new(&trees))
        .with(1.0, Hoist);
    let island = Island::new(trees.clone())
        .population(POPULATION)
        .selection(Tournament::new(2))
        .crossover(Subtree::new(&trees).leaf_rate(0.3))
        .mutation(mutations)
        .mutation_rate(0.3);
    let mut evolution = Evolution::builder()
        .island(island)
        .minimize()
        .seed(seed)
        .threads(1)
        .build()
        .unwrap();
    let fitness = |tree: &Tree<Op>| mean_squared_error(tree, data);
    evolution
        .run(&fitness, &Stop::evaluations(EVALUATIONS))
        .unwrap()
        .best()
        .score()
        .value()
}

fn with_radiate(data: &Data, seed: u64) -> f64 {
    use radiate::prelude::*;

    let functions = vec![
        Op::add(),
        Op::sub(),
        Op::mul(),
        Op::div(),
        Op::sin(),
        Op::cos(),
        Op::exp(),
        Op::log(),
    ];
    let store = vec![
        (NodeType::Vertex, functions),
        (
            NodeType::Leaf,
            (0..data.variables.len()).map(Op::var).collect(),
        ),
    ];
    let rows = (0..POINTS).map(|row| data.variables.iter().map(|column| column[row]).collect());
    let table = DataSet::new(
        rows.collect(),
        data.wanted.map(|value| vec![value]).to_vec(),
    );
    let regression = Regression::<f32>::new(table, Loss::MSE);
    let calls = Arc::new(AtomicU64::new(0));
    let counted = Arc::clone(&calls);
    random_provider::scoped_seed(seed, || {
        let engine = GeneticEngine::builder()
            .codec(TreeCodec::single(FIRST_DEPTH, store).constraint(|root| root.size() <= MAX_SIZE))
            .population_size(POPULATION)
            .raw_fitness_fn(move |genotype: &Genotype<TreeChromosome<Op<f32>>>| {
                counted.fetch_add(1, Relaxed);
                FitnessFunction::evaluate(&regression, genotype)
            })
            .offspring_selector(TournamentSelector::new(3))
            .minimizing()
            .alter(alters![
                TreeCrossover::new(0.7),
                OperationMutator::new(0.03, 0.05),
                HoistMutator::new(0.01)
            ])
            .build();
        let last = engine
            .iter()
            .until(move |_| calls.load(Relaxed) >= EVALUATIONS)
            .last();
        last.unwrap().score().as_f32().into()
    })
}
