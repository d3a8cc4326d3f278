use std::cmp::Reverse;
use std::hint::select_unpredictable;

use crate::error::require_some;
use crate::pareto::{crowding_distances, fronts};
use crate::score::ordered;
use crate::{Error, Population, Random, Selection};

/// The best of a few individuals drawn at random, with replacement.
#[derive(Clone, Copy, Debug)]
pub struct Tournament {
    size: usize,
}

impl Tournament {
    /// Tournaments among `size` individuals. A larger size favours the best more.
    pub fn new(size: usize) -> Self {
        Self { size }
    }
}

impl<G> Selection<G> for Tournament {
    fn select(
        &self,
        population: &Population<'_, G>,
        count: usize,
        rng: &mut Random,
        chosen: &mut Vec<usize>,
    ) {
        hold(&population.keys, self.size, count, rng, chosen);
    }

    fn validate(&self) -> Result<(), Error> {
        require_some("size", self.size)
    }
}

/// Holds `count` tournaments, which the lowest key wins.
fn hold<K: Ord + Copy>(
    keys: &[K],
    size: usize,
    count: usize,
    rng: &mut Random,
    chosen: &mut Vec<usize>,
) {
    chosen.extend((0..count).map(|_| {
        let mut winner = rng.below(keys.len());
        for _ in 1..size {
            let rival = rng.below(keys.len());
            winner = select_unpredictable(keys[rival] < keys[winner], rival, winner);
        }
        winner
    }));
}

/// NSGA-II's tournament of two: the earlier Pareto front wins, and then the less crowded.
#[derive(Clone, Copy, Debug, Default)]
pub struct CrowdedTournament;

impl<G> Selection<G> for CrowdedTournament {
    fn select(
        &self,
        population: &Population<'_, G>,
        count: usize,
        rng: &mut Random,
        chosen: &mut Vec<usize>,
    ) {
        let scores = population.scores();
        let mut keys = vec![(0, Reverse(0)); scores.len()];
        for (rank, front) in fronts(scores, population.direction()).iter().enumerate() {
            let room = crowding_distances(front.iter().map(|&index| &scores[index]));
            for (&index, room) in front.iter().zip(room) {
                keys[index] = (rank, Reverse(ordered(room)));
            }
        }
        hold(&keys, 2, count, rng, chosen);
    }
}
