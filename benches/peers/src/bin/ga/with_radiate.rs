//! `radiate`'s entries. Its fitness reads the raw genotype, which spares it a decoded copy.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use radiate::prelude::*;

use crate::measure::Meter;
use crate::problems::*;

type Tour = PermutationChromosome<usize>;

fn run<C: Chromosome + Clone + PartialEq + 'static, T: Clone + Send + Sync + 'static>(
    settings: GeneticEngineBuilder<C, T>,
    seed: u64,
    meter: Arc<Meter<Genotype<C>>>,
    fitness: impl Fn(&Genotype<C>) -> f64 + Send + Sync + 'static,
) -> f64 {
    let spent = Arc::clone(&meter.spent);
    random_provider::scoped_seed(seed, || {
        let engine = settings
            .population_size(POPULATION)
            .offspring_fraction(CHILDREN as f32 / POPULATION as f32)
            .offspring_selector(TournamentSelector::new(TOURNAMENT))
            .survivor_selector(EliteSelector::new())
            // By default it replaces individuals older than 20 generations with random ones.
            .max_age(usize::MAX)
            .raw_fitness_fn(move |genotype: &Genotype<C>| {
                meter.count(genotype);
                fitness(genotype)
            })
            .build();
        engine
            .iter()
            .until(move |_| spent.load(Relaxed))
            .last()
            .unwrap()
            .score()
            .as_f32()
            .into()
    })
}

pub fn count_ones(genotype: &Genotype<BitChromosome>) -> f64 {
    genotype[0]
        .as_slice()
        .iter()
        .map(|gene| u16::from(*gene.allele()))
        .sum::<u16>()
        .into()
}

pub fn one_max(mixing: Mixing) -> impl Fn(u64, Arc<Meter<Genotype<BitChromosome>>>) -> f64 {
    move |seed, meter| {
        let settings = GeneticEngine::builder().codec(BitCodec::vector(BITS));
        let mutator = BitFlipMutator::new(MUTATION_RATE / BITS as f32);
        let alterers = match mixing {
            // Its one rate is both the share of parents crossed and the share of genes exchanged.
            Mixing::Uniform => alters![UniformCrossover::new(0.5), mutator],
            Mixing::OnePoint => alters![MultiPointCrossover::new(0.5, 1), mutator],
        };
        run(settings.alter(alterers), seed, meter, count_ones)
    }
}

#[inline(never)]
pub fn rastrigin_value(genotype: &Genotype<FloatChromosome<f32>>) -> f64 {
    rastrigin_of(genotype[0].as_slice().iter().map(|gene| *gene.allele()))
}

/// The deviation of its Gaussian is fixed, so it gets a uniform step with the right one.
pub fn rastrigin(seed: u64, meter: Arc<Meter<Genotype<FloatChromosome<f32>>>>) -> f64 {
    let settings = GeneticEngine::builder()
        .codec(FloatCodec::vector(DIMENSIONS, -LIMIT..LIMIT))
        .minimizing()
        .alter(alters![
            UniformCrossover::new(0.5),
            JitterMutator::new(MUTATION_RATE / DIMENSIONS as f32, STEP * 3.0_f32.sqrt())
        ]);
    run(settings, seed, meter, rastrigin_value)
}

#[inline(never)]
pub fn tour_length(genotype: &Genotype<Tour>) -> f64 {
    tour_length_of(genotype[0].as_slice().iter().map(PermutationGene::index))
}

pub fn tour(change: Move) -> impl Fn(u64, Arc<Meter<Genotype<Tour>>>) -> f64 {
    move |seed, meter| {
        let settings = GeneticEngine::<Tour, Vec<usize>>::builder()
            .codec(PermutationCodec::new((0..CITIES).collect()))
            .minimizing();
        let alterers = match change {
            Move::Swap => alters![SwapMutator::new(MUTATION_RATE / CITIES as f32)],
            Move::Inversion => alters![InversionMutator::new(MUTATION_RATE)],
        };
        run(settings.alter(alterers), seed, meter, tour_length)
    }
}
