//! The problems, and the settings that all three libraries share.
//!
//! The scheme follows `genetic_algorithm`'s guide, since that library offers the fewest
//! operators: in each generation 70 children compete with the 100 parents, and a mutated child has
//! one gene changed or one move made in its tour (in `radiate`, one on average).

use std::f32::consts::TAU;
use std::sync::LazyLock;

use ga_core::Random;
use ga_core::rand::{RngExt, SeedableRng};

pub const SEEDS: u64 = 10;
pub const EVALUATIONS: u64 = 25_000;
pub const POPULATION: usize = 100;
pub const CHILDREN: usize = 70;
pub const TOURNAMENT: usize = 4;
pub const CROSSOVER_RATE: f32 = 0.8;

/// The share of children that are mutated.
pub const MUTATION_RATE: f32 = 0.8;

pub const BITS: usize = 1000;
pub const DIMENSIONS: usize = 30;
pub const LIMIT: f32 = 5.12;
/// The standard deviation of a change to a real gene.
pub const STEP: f32 = 1.0;
pub const CITIES: usize = 100;

/// The crossover for OneMax.
#[derive(Clone, Copy)]
pub enum Mixing {
    Uniform,
    OnePoint,
}

/// The mutation for the tour. `genetic_algorithm` can only swap.
#[derive(Clone, Copy)]
pub enum Move {
    Swap,
    Inversion,
}

// The fitness functions are never inlined, so that a run and the timing of the bare call use the
// same machine code. Two copies of one loop can differ by half, only by where they lie.

#[inline(never)]
pub fn rastrigin(genes: &[f32]) -> f64 {
    rastrigin_of(genes.iter().copied())
}

#[inline(never)]
pub fn tour_length(order: &[u8]) -> f64 {
    tour_length_of(order.iter().copied())
}

#[inline]
pub fn rastrigin_of(genes: impl Iterator<Item = f32>) -> f64 {
    genes
        .map(|x| 10.0 + x * x - 10.0 * (TAU * x).cos())
        .sum::<f32>()
        .into()
}

/// Between random points of a square with sides of 100.
static DISTANCES: LazyLock<Vec<[f32; CITIES]>> = LazyLock::new(|| {
    let mut rng = Random::seed_from_u64(1);
    let cities: [[f32; 2]; CITIES] =
        std::array::from_fn(|_| [(); 2].map(|()| rng.random_range(0.0..100.0)));
    cities
        .iter()
        .map(|from| cities.map(|to| (from[0] - to[0]).hypot(from[1] - to[1])))
        .collect()
});

#[inline]
pub fn tour_length_of(order: impl Iterator<Item = impl Into<usize>>) -> f64 {
    let mut order = order.map(Into::into);
    let distances = DISTANCES.as_slice();
    let first = order.next().unwrap();
    let (length, last) = order.fold((0.0, first), |(length, from), to| {
        (length + distances[from][to], to)
    });
    (length + distances[last][first]).into()
}
