//! Operators written outside the crate.

use ga_core::genome::{Bits, Bounds};
use ga_core::replacement::MuPlusLambda;
use ga_core::*;

use crate::support::bit_island;

/// Selects the three whose values are nearest to that of the mean genome.
struct NearMean;

impl Selection<Vec<f64>> for NearMean {
    fn probes(&self, population: &Population<'_, Vec<f64>>) -> Vec<Vec<f64>> {
        vec![vec![
            population
                .genomes()
                .iter()
                .map(|genes| genes[0])
                .sum::<f64>()
                / population.size() as f64,
        ]]
    }

    fn select(
        &self,
        population: &Population<'_, Vec<f64>>,
        count: usize,
        _: &mut Random,
        chosen: &mut Vec<usize>,
    ) {
        let gap = |index: usize| {
            (population.scores()[index].value() - population.probes()[0].score().value()).abs()
        };
        chosen.extend(0..population.size());
        chosen.sort_by(|&a, &b| gap(a).total_cmp(&gap(b)));
        chosen.truncate(count);
    }
}

/// Adds the mean genome to each of three parents.
struct AddMean;

impl Breeding<Vec<f64>> for AddMean {
    fn brood_size(&self) -> usize {
        3
    }

    fn breed(&self, brood: &mut [Vec<f64>], population: &Population<'_, Vec<f64>>, _: &mut Random) {
        assert_eq!(brood.len(), 3);
        brood
            .iter_mut()
            .for_each(|child| child[0] += population.probes()[0].genome()[0]);
    }
}

#[test]
fn a_selection_can_have_genomes_scored_and_a_breeding_can_read_them() {
    let island = Island::new(Bounds::uniform(1, 0.0..=99.0))
        .population(5)
        .seeds([0.0, 1.0, 2.0, 3.0, 14.0].map(|gene| vec![gene]))
        .selection(NearMean)
        .breeding(AddMean)
        .replacement(MuPlusLambda::new(3));
    let mut evolution = Evolution::builder().island(island).build().unwrap();
    let outcome = evolution
        .run(&|genes: &Vec<f64>| genes[0], &Stop::generations(1))
        .unwrap();
    assert_eq!(outcome.progress().evaluations(), 5 + 1 + 3);
    let population = evolution.populations().next().unwrap();
    let genes: Vec<f64> = population
        .ranking()
        .iter()
        .map(|&index| population.genomes()[index][0])
        .collect();
    assert_eq!(genes, [14.0, 7.0, 6.0, 5.0, 3.0]);
}

/// Always answers with the same indices.
struct Fixed(Vec<usize>);

impl<G> Selection<G> for Fixed {
    fn select(&self, _: &Population<'_, G>, _: usize, _: &mut Random, chosen: &mut Vec<usize>) {
        chosen.extend(&self.0);
    }
}

impl<G> Replacement<G> for Fixed {
    fn offspring(&self, _: usize) -> usize {
        2
    }

    fn survivors(
        &self,
        _: &Population<'_, G>,
        _: usize,
        _: &mut Random,
        survivors: &mut Vec<usize>,
    ) {
        survivors.extend(&self.0);
    }
}

#[test]
fn an_operator_that_breaks_its_contract_gets_an_error() {
    let pair = || bit_island(8).population(2);
    for (island, message) in [
        (
            pair().selection(Fixed(vec![0])),
            "the selection chose 1 individuals, but was asked for 2",
        ),
        (
            pair().selection(Fixed(vec![0, 2])),
            "the selection chose index 2 among 2 individuals",
        ),
        (
            pair().replacement(Fixed(vec![0, 4])),
            "the replacement chose index 4 among 4 individuals",
        ),
        (
            pair().replacement(Fixed(vec![3, 3])),
            "the replacement chose index 3 twice",
        ),
    ] {
        let mut evolution = Evolution::builder().island(island).build().unwrap();
        assert_eq!(
            evolution
                .run(&Bits::count_ones, &Stop::generations(1))
                .unwrap_err()
                .to_string(),
            message
        );
    }
}
