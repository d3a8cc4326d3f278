//! `ga-core`'s entries.

use std::sync::Arc;

use ga_core::crossover::{OnePoint, Uniform};
use ga_core::genome::{BitStrings, Bits, Bounds, Permutation, Permutations};
use ga_core::mutation::{BitFlip, Gaussian, Rate, ShortInversion, Swap};
use ga_core::replacement::MuPlusLambda;
use ga_core::selection::Tournament;
use ga_core::{Evolution, EvolutionBuilder, Genome, Initializer, Island, Stop};

use crate::measure::Meter;
use crate::problems::{self, *};

pub fn island<G: Genome>(initializer: impl Initializer<G> + 'static) -> Island<G> {
    Island::new(initializer)
        .population(POPULATION)
        .selection(Tournament::new(TOURNAMENT))
        .crossover_rate(CROSSOVER_RATE.into())
        .mutation_rate(MUTATION_RATE.into())
        .replacement(MuPlusLambda::new(CHILDREN))
}

fn run<G: Genome>(
    settings: EvolutionBuilder<G>,
    seed: u64,
    meter: &Meter<G>,
    fitness: impl Fn(&G) -> f64 + Sync,
) -> f64 {
    let counted = |genome: &G| {
        meter.count(genome);
        fitness(genome)
    };
    let mut evolution = settings.seed(seed).threads(1).build().unwrap();
    evolution
        .run(&counted, &Stop::evaluations(EVALUATIONS))
        .unwrap()
        .best()
        .score()
        .value()
}

pub fn count_ones(bits: &Bits) -> f64 {
    bits.count_ones() as f64
}

pub fn one_max_settings(mixing: Mixing) -> EvolutionBuilder<Bits> {
    let island = island(BitStrings::new(BITS)).mutation(BitFlip::new(Rate::OneGene));
    Evolution::builder().island(match mixing {
        Mixing::Uniform => island.crossover(Uniform::default()),
        Mixing::OnePoint => island.crossover(OnePoint),
    })
}

pub fn one_max(mixing: Mixing) -> impl Fn(u64, Arc<Meter<Bits>>) -> f64 {
    move |seed, meter| run(one_max_settings(mixing), seed, &meter, count_ones)
}

pub fn rastrigin(seed: u64, meter: Arc<Meter<Vec<f32>>>) -> f64 {
    let bounds = Bounds::uniform(DIMENSIONS, -LIMIT..=LIMIT);
    let mutation = Gaussian::new(&bounds, Rate::OneGene, f64::from(STEP / (2.0 * LIMIT)));
    let island = island(bounds)
        .crossover(Uniform::default())
        .mutation(mutation);
    let settings = Evolution::builder().island(island).minimize();
    run(settings, seed, &meter, |genes| problems::rastrigin(genes))
}

pub fn tour(change: Move) -> impl Fn(u64, Arc<Meter<Permutation<u8>>>) -> f64 {
    move |seed, meter| {
        let island = island(Permutations::narrow(CITIES));
        let island = match change {
            Move::Swap => island.mutation(Swap),
            // `radiate`'s inversion also favours short stretches.
            Move::Inversion => island.mutation(ShortInversion),
        };
        let settings = Evolution::builder().island(island).minimize();
        run(settings, seed, &meter, |order| tour_length(order))
    }
}
