//! Symbolic regression: trees that rediscover a formula from 20 of its values.

use std::array::from_fn;
use std::fmt;

use ga_core::crossover::Subtree;
use ga_core::genome::{Node, Tree, Trees};
use ga_core::mutation::{Hoist, OneOf, Point, Regrow};
use ga_core::rand::RngExt;
use ga_core::selection::{DoubleTournament, Tournament};
use ga_core::{Error, Evolution, Island, Random, Stop};

/// One value for each row of the data, so that one pass over a tree computes them all.
type Column = [f64; 20];

#[derive(Clone, Copy, PartialEq)]
enum Op {
    X,
    Constant(i8),
    Sin,
    Add,
    Subtract,
    Multiply,
}

impl Node for Op {
    fn arity(&self) -> usize {
        match self {
            Self::X | Self::Constant(_) => 0,
            Self::Sin => 1,
            Self::Add | Self::Subtract | Self::Multiply => 2,
        }
    }
}

impl fmt::Display for Op {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::X => f.write_str("x"),
            Self::Constant(number) => write!(f, "{number}"),
            Self::Sin => f.write_str("sin"),
            Self::Add => f.write_str("add"),
            Self::Subtract => f.write_str("subtract"),
            Self::Multiply => f.write_str("multiply"),
        }
    }
}

fn predict(tree: &Tree<Op>, x: &Column) -> Column {
    tree.evaluate(|op, inputs: &[Column]| match op {
        Op::X => *x,
        Op::Constant(number) => from_fn(|_| f64::from(*number)),
        Op::Sin => inputs[0].map(f64::sin),
        Op::Add => from_fn(|row| inputs[0][row] + inputs[1][row]),
        Op::Subtract => from_fn(|row| inputs[0][row] - inputs[1][row]),
        Op::Multiply => from_fn(|row| inputs[0][row] * inputs[1][row]),
    })
}

fn main() -> Result<(), Error> {
    let x: Column = from_fn(|row| row as f64 / 4.0 - 2.4);
    let y = x.map(|x| x * x * x + 2.0 * x.sin());
    let squared_error = |tree: &Tree<Op>| -> f64 {
        let rows = predict(tree, &x).into_iter().zip(y);
        rows.map(|(predicted, y)| (predicted - y).powi(2)).sum()
    };

    let trees = Trees::new([Op::X, Op::Sin, Op::Add, Op::Subtract, Op::Multiply])
        .constants(|rng: &mut Random| Op::Constant(rng.random_range(1..=3)))
        .max_size(40);
    let mutations = OneOf::new()
        .with(2.0, Regrow::new(&trees))
        .with(1.0, Point::new(&trees))
        .with(1.0, Hoist);
    let island = Island::new(trees.clone())
        .population(500)
        // Of two good trees it prefers the smaller, which holds bloat back.
        .selection(DoubleTournament::new(Tournament::new(3)))
        .crossover(Subtree::new(&trees))
        .mutation(mutations)
        .mutation_rate(0.3);
    let mut evolution = Evolution::builder()
        .island(island)
        .minimize()
        .seed(1)
        .build()?;
    let outcome = evolution.run(
        &squared_error,
        &Stop::target(1e-20).or(Stop::generations(200)),
    )?;

    let (best, generation) = (outcome.best(), outcome.progress().generation());
    println!("{}", best.genome());
    println!(
        "squared error {:.1e}, in generation {generation}",
        best.score().value()
    );
    Ok(())
}
