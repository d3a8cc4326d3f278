//! The classic selection, crossover, mutation and replacement.

use ga_core::genome::Bounds;
use ga_core::rand::RngExt;
use ga_core::replacement::MuPlusLambda;
use ga_core::{Breeding, Island, Population, Random, Selection};

pub(super) const POPULATION: usize = 30;
pub(super) const CHILDREN: usize = 3;
/// The chance that a child keeps its own parent's gene.
const KEEP: f64 = 0.7;
/// The mutation draws this share of population × genome length positions.
const MUTATION_SHARE: f64 = 0.5;

/// The classic population: 30 random genomes of this length. Each generation adds three children
/// and keeps the best 30.
pub fn island(genes: usize) -> Island<Vec<f64>> {
    Island::new(Bounds::uniform(genes, 0.0..=1.0))
        .population(POPULATION)
        .selection(NearestToMean)
        .breeding(ThreeChildren)
        .replacement(MuPlusLambda::new(CHILDREN))
}

/// Scores the gene-wise mean of the population, and selects the two genomes whose fitness is
/// nearest to the mean genome's: the nearest, the second, the nearest again, and so on.
#[derive(Clone, Copy, Debug, Default)]
pub struct NearestToMean;

impl Selection<Vec<f64>> for NearestToMean {
    fn select(
        &self,
        population: &Population<'_, Vec<f64>>,
        count: usize,
        _: &mut Random,
        chosen: &mut Vec<usize>,
    ) {
        let scores = population.scores();
        // The engine scores no probe for a selection of migrants; the mean fitness stands in.
        let target = population.probes().first().map_or_else(
            || scores.iter().map(|score| score.value()).sum::<f64>() / scores.len() as f64,
            |mean| mean.score().value(),
        );
        let distance = |index: usize| (scores[index].value() - target).abs();
        let mut order: Vec<usize> = (0..population.size()).collect();
        order.sort_by(|&a, &b| distance(a).total_cmp(&distance(b)));
        chosen.extend(order.iter().take(2).cycle().take(count));
    }

    fn probes(&self, population: &Population<'_, Vec<f64>>) -> Vec<Vec<f64>> {
        vec![mean_genome(population.genomes())]
    }
}

/// Makes two children by uniform crossover, where each keeps its own parent's gene with
/// probability 0.7, and a third by moving genes of the third parent towards the mean genome.
#[derive(Clone, Copy, Debug, Default)]
pub struct ThreeChildren;

impl Breeding<Vec<f64>> for ThreeChildren {
    fn brood_size(&self) -> usize {
        CHILDREN
    }

    fn breed(
        &self,
        brood: &mut [Vec<f64>],
        population: &Population<'_, Vec<f64>>,
        rng: &mut Random,
    ) {
        let [first, second, third] = brood else {
            return;
        };
        for (one, other) in first.iter_mut().zip(second) {
            if rng.random::<f64>() >= KEEP {
                std::mem::swap(one, other);
            }
        }
        let mean = mean_genome(population.genomes());
        let parent = third.clone();
        let length = parent.len().min(mean.len());
        let draws = (population.size() as f64 * MUTATION_SHARE * length as f64) as usize;
        for _ in 0..draws {
            let position = rng.random_range(0..length);
            let gene = parent[position];
            third[position] = if rng.random::<f64>() < gene {
                gene
            } else {
                gene + rng.random::<f64>() * (mean[position] - gene)
            };
        }
    }
}

fn mean_genome(genomes: &[Vec<f64>]) -> Vec<f64> {
    let mut sums = vec![0.0; genomes.first().map_or(0, Vec::len)];
    for genome in genomes {
        sums.iter_mut()
            .zip(genome)
            .for_each(|(sum, gene)| *sum += gene);
    }
    sums.iter().map(|sum| sum / genomes.len() as f64).collect()
}
