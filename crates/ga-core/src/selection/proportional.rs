use rand::seq::SliceRandom;

use crate::{Direction, Population, Random, Selection};

/// Independent draws, each individual with a probability in proportion to its weight.
///
/// When maximising values of which none is negative, the weight is the value. Otherwise it is the
/// distance from the worst finite value. Only the least violating individuals have a weight, and
/// NaN has none. If no weight is positive, or one is infinite, the best share the draws equally.
#[derive(Clone, Copy, Debug, Default)]
pub struct Roulette;

impl<G> Selection<G> for Roulette {
    fn select(
        &self,
        population: &Population<'_, G>,
        count: usize,
        rng: &mut Random,
        chosen: &mut Vec<usize>,
    ) {
        let wheel = Wheel::by_value(population);
        chosen.extend((0..count).map(|_| wheel.at(rng.unit())));
    }
}

/// One spin of a wheel with evenly spaced pointers, so that everyone is chosen as often as
/// expected, rounded up or down. The weights are those of [`Roulette`].
#[derive(Clone, Copy, Debug, Default)]
pub struct StochasticUniversal;

impl<G> Selection<G> for StochasticUniversal {
    fn select(
        &self,
        population: &Population<'_, G>,
        count: usize,
        rng: &mut Random,
        chosen: &mut Vec<usize>,
    ) {
        let (wheel, offset) = (Wheel::by_value(population), rng.unit());
        chosen.extend((0..count).map(|pointer| wheel.at((pointer as f64 + offset) / count as f64)));
        // Neighbours mate, and would otherwise be copies of each other.
        chosen.shuffle(rng);
    }
}

/// Individuals with positive weights, each with the running total up to it.
pub(super) struct Wheel(Vec<(usize, f64)>);

impl Wheel {
    /// At least one weight must be positive.
    pub fn new(weights: impl Iterator<Item = (usize, f64)>) -> Self {
        let mut total = 0.0;
        let sectors = weights
            .filter(|&(_, weight)| weight > 0.0)
            .map(|(index, weight)| {
                total += weight;
                (index, total)
            });
        Self(sectors.collect())
    }

    fn by_value<G>(population: &Population<'_, G>) -> Self {
        let (direction, best) = (population.direction(), population.best());
        // Halved, so that the distance between two finite values is finite.
        let gain = |index: usize| -direction.cost(population.scores()[index].value()) / 2.0;
        let contenders = population.contenders();
        let finite = contenders
            .iter()
            .map(|&index| gain(index))
            .filter(|gain| gain.is_finite());
        let worst = finite.fold(f64::INFINITY, f64::min);
        let floor = if direction == Direction::Maximize {
            worst.min(0.0)
        } else {
            worst
        };
        let top = gain(best) - floor;
        let weight = |index: usize| {
            if top > 0.0 && top.is_finite() {
                (gain(index) - floor) / top
            } else {
                f64::from(population.compare(index, best).is_eq())
            }
        };
        Self::new(contenders.into_iter().map(|index| (index, weight(index))))
    }

    /// The individual at this share of the way round.
    pub fn at(&self, share: f64) -> usize {
        let last = self.0.len() - 1;
        let point = share * self.0[last].1;
        self.0[self.0[..last].partition_point(|&(_, total)| total <= point)].0
    }
}
