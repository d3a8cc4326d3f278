use super::Tournament;
use crate::error::require;
use crate::genome::{Node, Tree};
use crate::{Error, Population, Random, Selection};

/// Luke and Panait's control of bloat: two trees are chosen for their fitness, and the smaller
/// of them more often becomes the parent. It needs no weight that sets size against fitness.
///
/// A population of small trees is less varied. Where a tight
/// [`max_size`](crate::genome::Trees::max_size) will do, that alone finds exact formulas more often.
#[derive(Clone, Copy, Debug)]
pub struct DoubleTournament<S = Tournament> {
    qualifier: S,
    parsimony: f64,
}

impl<S> DoubleTournament<S> {
    /// `qualifier` chooses the two; a [`Tournament`] of 7 is usual.
    pub fn new(qualifier: S) -> Self {
        Self {
            qualifier,
            parsimony: 0.7,
        }
    }

    /// The probability that the smaller wins, from 0.5 to 1. Default: 0.7.
    #[must_use]
    pub fn parsimony(mut self, probability: f64) -> Self {
        self.parsimony = probability;
        self
    }
}

impl<N: Node, S: Selection<Tree<N>>> Selection<Tree<N>> for DoubleTournament<S> {
    fn select(
        &self,
        population: &Population<'_, Tree<N>>,
        count: usize,
        rng: &mut Random,
        chosen: &mut Vec<usize>,
    ) {
        let mut qualified = Vec::with_capacity(2 * count);
        self.qualifier
            .select(population, 2 * count, rng, &mut qualified);
        let size = |index: usize| population.genomes().get(index).map(Tree::size);
        let winner = |&[a, b]: &[usize; 2]| {
            if (size(a) <= size(b)) == rng.chance(self.parsimony) {
                a
            } else {
                b
            }
        };
        chosen.extend(qualified.as_chunks().0.iter().map(winner));
    }

    fn probes(&self, population: &Population<'_, Tree<N>>) -> Vec<Tree<N>> {
        self.qualifier.probes(population)
    }

    fn validate(&self) -> Result<(), Error> {
        require(
            (0.5..=1.0).contains(&self.parsimony),
            "parsimony",
            "must be between 0.5 and 1",
        )?;
        self.qualifier
            .validate()
            .map_err(|error| error.within("qualifier"))
    }
}
