//! A genome of your own, on islands: expression trees that rediscover a formula from its values.

use std::fmt;

use ga_core::rand::RngExt;
use ga_core::selection::Lexicase;
use ga_core::{Error, Evolution, Island, Migration, Random, Score, Stop, Topology};

const MAX_NODES: usize = 21;

#[derive(Clone, PartialEq)]
enum Expression {
    X,
    Constant(f64),
    Sum(Box<[Expression; 2]>),
    Product(Box<[Expression; 2]>),
}

impl Expression {
    fn random(depth: u32, rng: &mut Random) -> Self {
        match rng.random_range(0..if depth == 0 { 2 } else { 4 }) {
            0 => Self::X,
            1 => Self::Constant(rng.random_range(1..=3).into()),
            operator => {
                let operands = Box::new([(); 2].map(|()| Self::random(depth - 1, rng)));
                if operator == 2 {
                    Self::Sum(operands)
                } else {
                    Self::Product(operands)
                }
            }
        }
    }

    fn at(&self, x: f64) -> f64 {
        match self {
            Self::X => x,
            Self::Constant(value) => *value,
            Self::Sum(operands) => operands[0].at(x) + operands[1].at(x),
            Self::Product(operands) => operands[0].at(x) * operands[1].at(x),
        }
    }

    fn nodes(&self) -> usize {
        match self {
            Self::X | Self::Constant(_) => 1,
            Self::Sum(operands) | Self::Product(operands) => {
                1 + operands[0].nodes() + operands[1].nodes()
            }
        }
    }

    fn random_subtree(&mut self, rng: &mut Random) -> &mut Self {
        if rng.random_range(0..self.nodes()) == 0 {
            return self;
        }
        match self {
            Self::Sum(operands) | Self::Product(operands) => {
                operands[rng.random_range(0..2)].random_subtree(rng)
            }
            leaf => leaf,
        }
    }
}

impl fmt::Display for Expression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::X => f.write_str("x"),
            Self::Constant(value) => write!(f, "{value}"),
            Self::Sum(operands) => write!(f, "({} + {})", operands[0], operands[1]),
            Self::Product(operands) => write!(f, "{} * {}", operands[0], operands[1]),
        }
    }
}

fn exchange_subtrees(a: &mut Expression, b: &mut Expression, rng: &mut Random) {
    std::mem::swap(a.random_subtree(rng), b.random_subtree(rng));
}

fn regrow_subtree(expression: &mut Expression, rng: &mut Random) {
    *expression.random_subtree(rng) = Expression::random(2, rng);
}

fn fitness(expression: &Expression) -> Score {
    let error = |x: f64| (expression.at(x) - (x * x * x + 2.0 * x + 3.0)).abs();
    let errors: Vec<f64> = (-5..=5).map(f64::from).map(error).collect();
    Score::new(errors.iter().sum())
        .with_cases(errors)
        .with_violation(expression.nodes() as f64 - MAX_NODES as f64)
}

fn main() -> Result<(), Error> {
    let islands = (2..=4).map(|depth| {
        Island::new(move |rng: &mut Random| Expression::random(depth, rng))
            .selection(Lexicase::new())
            .crossover(exchange_subtrees)
            .mutation(regrow_subtree)
            .mutation_rate(0.2)
    });
    let migration = Migration::new(Topology::Full).interval(5);
    let mut evolution = Evolution::builder()
        .islands(islands)
        .migration(migration)
        .minimize()
        .seed(1)
        .build()?;
    let outcome = evolution.run(&fitness, &Stop::target(0.0).or(Stop::generations(500)))?;

    let best = outcome.best();
    println!("x³ + 2x + 3 ≈ {}", best.genome());
    println!(
        "error {} after {} generations",
        best.score().value(),
        outcome.progress().generation()
    );
    Ok(())
}
