//! Genomes, and the tunings that they stand for.

use std::iter::{once, repeat_n};

use ga_core::crossover::Blend;
use ga_core::genome::Bounds;
use ga_core::mutation::Gaussian;
use ga_core::rand::RngExt;
use ga_core::replacement::Generational;
use ga_core::{Genome, Island, Random};

use super::{Space, Tuning};

/// A genome with its operators and its decoder. The `own_encoding` example has one of bits.
pub trait Encoding: Sync {
    /// What is evolved.
    type Genome: Genome;

    /// The population, with its first genomes and its operators.
    fn island(&self, space: &Space) -> Island<Self::Genome>;

    /// The tuning that a genome stands for.
    fn decode(&self, genome: &Self::Genome, space: &Space) -> Tuning;
}

/// The default [`Encoding`]: a real number for each group's weight, each label's bias and the
/// sharpness. A weight below a quarter drops its group.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct GroupWeights;

const POPULATION: usize = 40;
const LEAST_WEIGHT: f64 = 0.25;

impl Encoding for GroupWeights {
    type Genome = Vec<f64>;

    fn island(&self, space: &Space) -> Island<Vec<f64>> {
        let (groups, labels) = (space.groups.len(), space.labels.len());
        let ranges = repeat_n(0.0..=4.0, groups).chain(repeat_n(-4.0..=4.0, labels));
        let bounds = Bounds::new(ranges.chain(once(0.3..=2.0)));
        let neutral: Vec<f64> = repeat_n(1.0, groups)
            .chain(repeat_n(0.0, labels))
            .chain([1.0])
            .collect();
        let rate = (2.0 / neutral.len() as f64).min(0.5);
        let centre = neutral.clone();
        let near_neutral = move |rng: &mut Random| -> Vec<f64> {
            centre
                .iter()
                .map(|gene| gene + rng.random_range(-0.5..=0.5))
                .collect()
        };
        Island::new(near_neutral)
            .population(POPULATION)
            .seeds([neutral])
            .crossover(Blend::new(&bounds, 0.4))
            .mutation(Gaussian::new(&bounds, rate, 0.05))
            .replacement(Generational::new(2))
    }

    fn decode(&self, genome: &Vec<f64>, space: &Space) -> Tuning {
        let mut genes = genome.iter().copied();
        let weights = genes.by_ref().take(space.groups.len());
        let weights = weights
            .map(|weight| if weight < LEAST_WEIGHT { 0.0 } else { weight })
            .collect();
        let biases = genes.by_ref().take(space.labels.len()).collect();
        Tuning::new(weights, biases).with_sharpness(genes.next().unwrap_or(1.0))
    }
}
