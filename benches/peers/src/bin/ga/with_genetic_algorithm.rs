//! `genetic_algorithm`'s entries, with the genotypes and operators that its guide names for each
//! problem. Its hashing of genes, which these runs do not use, is off: that only makes it faster.

use std::fmt::Debug;
use std::sync::Arc;

use genetic_algorithm::crossover::Crossover;
use genetic_algorithm::genotype::EvolveGenotype;
use genetic_algorithm::strategy::evolve::prelude::*;

use crate::measure::Meter;
use crate::problems::{self, *};

/// Its fitness values are integers.
const PRECISION: f64 = 1e-5;
const SELECTION_RATE: f32 = CHILDREN as f32 / POPULATION as f32;

#[derive(Clone)]
struct Counted<G: Genotype, F> {
    meter: Arc<Meter<Vec<G::Allele>>>,
    fitness: F,
}

impl<G: Genotype, F> Debug for Counted<G, F> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Counted")
    }
}

impl<G: Genotype, F: Fn(&[G::Allele]) -> f64 + Clone + Send + Sync> Fitness for Counted<G, F> {
    type Genotype = G;

    fn calculate_for_chromosome(
        &mut self,
        chromosome: &FitnessChromosome<Self>,
        _: &G,
    ) -> Option<FitnessValue> {
        self.meter.count(&chromosome.genes);
        Some(((self.fitness)(&chromosome.genes) * PRECISION.recip().round()) as FitnessValue)
    }
}

fn run<G: EvolveGenotype>(
    genotype: G,
    crossover: impl Crossover<Genotype = G>,
    ordering: FitnessOrdering,
    seed: u64,
    meter: Arc<Meter<Vec<G::Allele>>>,
    fitness: impl Fn(&[G::Allele]) -> f64 + Clone + Send + Sync,
) -> f64 {
    let evolve = Evolve::builder()
        .with_genotype(genotype)
        .with_target_population_size(POPULATION)
        .with_abort_flag(Arc::clone(&meter.spent))
        .with_max_generations(usize::MAX)
        .with_fitness(Counted { meter, fitness })
        .with_fitness_ordering(ordering)
        .with_select(SelectTournament::new(0.5, 0.02, TOURNAMENT))
        .with_crossover(crossover)
        .with_mutate(MutateSingleGene::new(MUTATION_RATE))
        .with_rng_seed_from_u64(seed)
        .call()
        .unwrap();
    evolve.best_fitness_score().unwrap() as f64 * PRECISION
}

/// Adds in 16 bits, which the compiler turns into wider vector code than a count in `usize`.
pub fn count_ones(genes: &[bool]) -> f64 {
    genes
        .iter()
        .map(|&gene| u16::from(gene))
        .sum::<u16>()
        .into()
}

pub fn one_max(mixing: Mixing) -> impl Fn(u64, Arc<Meter<Vec<bool>>>) -> f64 {
    move |seed, meter| {
        let genotype = BinaryGenotype::builder()
            .with_genes_size(BITS)
            .with_genes_hashing(false)
            .build()
            .unwrap();
        let ordering = FitnessOrdering::Maximize;
        match mixing {
            Mixing::Uniform => run(
                genotype,
                CrossoverUniform::new(SELECTION_RATE, CROSSOVER_RATE),
                ordering,
                seed,
                meter,
                count_ones,
            ),
            Mixing::OnePoint => run(
                genotype,
                CrossoverSinglePoint::new(SELECTION_RATE, CROSSOVER_RATE),
                ordering,
                seed,
                meter,
                count_ones,
            ),
        }
    }
}

/// It has no Gaussian, so it gets a uniform step with the same deviation.
pub fn rastrigin(seed: u64, meter: Arc<Meter<Vec<f32>>>) -> f64 {
    let genotype = RangeGenotype::builder()
        .with_genes_size(DIMENSIONS)
        .with_allele_range(-LIMIT..=LIMIT)
        .with_mutation_type(MutationType::Range(STEP * 3.0_f32.sqrt()));
    let genotype = genotype.with_genes_hashing(false).build().unwrap();
    let crossover = CrossoverUniform::new(SELECTION_RATE, CROSSOVER_RATE);
    run(
        genotype,
        crossover,
        FitnessOrdering::Minimize,
        seed,
        meter,
        problems::rastrigin,
    )
}

/// It has no crossover for permutations, so no library crosses tours.
pub fn tour(seed: u64, meter: Arc<Meter<Vec<u8>>>) -> f64 {
    let genotype = UniqueGenotype::builder().with_allele_list((0..CITIES as u8).collect());
    let genotype = genotype.with_genes_hashing(false).build().unwrap();
    run(
        genotype,
        CrossoverClone::new(SELECTION_RATE),
        FitnessOrdering::Minimize,
        seed,
        meter,
        tour_length,
    )
}
