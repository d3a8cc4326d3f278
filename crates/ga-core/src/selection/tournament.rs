use std::hint::select_unpredictable;

use rand::Rng;

use crate::error::require_some;
use crate::pareto::crowded_keys;
use crate::score::Key;
use crate::{Error, Population, Random, Score, Selection};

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
        run_tournaments(&population.keys, self.size, count, rng, chosen);
    }

    fn validate(&self) -> Result<(), Error> {
        require_some("size", self.size)
    }
}

/// Holds `count` tournaments, which the lowest key wins.
fn run_tournaments(
    keys: &[Key],
    size: usize,
    count: usize,
    rng: &mut Random,
    chosen: &mut Vec<usize>,
) {
    // A constant size lets the compiler unroll the loop.
    chosen.extend((0..count).map(|_| match size {
        2 => winner(keys, 2, rng),
        3 => winner(keys, 3, rng),
        4 => winner(keys, 4, rng),
        _ => winner(keys, size, rng),
    }));
}

#[inline(always)]
fn winner(keys: &[Key], size: usize, rng: &mut Random) -> usize {
    let mut draw = 0;
    let mut pick = |number: usize| {
        // Among up to 1,024, four picks use no more than 40 bits of one draw.
        if number.is_multiple_of(4) || keys.len() > 1024 {
            draw = rng.next_u64();
        }
        let product = u128::from(draw) * keys.len() as u128;
        draw = product as u64;
        (product >> 64) as usize
    };
    let mut winner = pick(0);
    let mut best = keys[winner];
    for number in 1..size {
        let rival = pick(number);
        let wins = keys[rival] < best;
        winner = select_unpredictable(wins, rival, winner);
        best = select_unpredictable(wins, keys[rival], best);
    }
    winner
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
        let keys = crowded_keys(population.scores(), population.direction());
        run_tournaments(&keys, 2, count, rng, chosen);
    }
}

/// NSGA-III's tournament of two: the lesser violation wins, and among the feasible, chance.
#[derive(Clone, Copy, Debug, Default)]
pub struct FeasibleTournament;

impl<G> Selection<G> for FeasibleTournament {
    fn select(
        &self,
        population: &Population<'_, G>,
        count: usize,
        rng: &mut Random,
        chosen: &mut Vec<usize>,
    ) {
        let keys: Vec<Key> = population
            .scores()
            .iter()
            .map(Score::violation_key)
            .collect();
        run_tournaments(&keys, 2, count, rng, chosen);
    }
}
