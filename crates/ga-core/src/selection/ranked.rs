use super::proportional::Wheel;
use crate::error::require;
use crate::{Error, Population, Random, Selection};

/// Linear ranking: the probability falls evenly from the best to the worst. Equals share theirs.
#[derive(Clone, Copy, Debug)]
pub struct Rank {
    pressure: f64,
}

impl Rank {
    /// The best is chosen `pressure` times as often as the average, and the worst `2 - pressure`
    /// times. It lies between 1 and 2.
    pub fn new(pressure: f64) -> Self {
        Self { pressure }
    }
}

impl<G> Selection<G> for Rank {
    fn select(
        &self,
        population: &Population<'_, G>,
        count: usize,
        rng: &mut Random,
        chosen: &mut Vec<usize>,
    ) {
        let ranking = population.ranking();
        let pressure = if self.pressure > 1.0 {
            self.pressure.min(2.0)
        } else {
            1.0
        };
        let step = 2.0 * (pressure - 1.0) / (ranking.len() - 1).max(1) as f64;
        let mut ahead = 0;
        let weights = ranking
            .chunk_by(|&a, &b| population.compare(a, b).is_eq())
            .flat_map(|equals| {
                let mean_rank = ahead as f64 + (equals.len() - 1) as f64 / 2.0;
                ahead += equals.len();
                equals
                    .iter()
                    .map(move |&index| (index, pressure - step * mean_rank))
            });
        let wheel = Wheel::new(weights);
        chosen.extend((0..count).map(|_| wheel.at(rng.unit())));
    }

    fn validate(&self) -> Result<(), Error> {
        require(
            (1.0..=2.0).contains(&self.pressure),
            "pressure",
            "must be between 1 and 2",
        )
    }
}

/// Uniform draws from the best part of the population.
#[derive(Clone, Copy, Debug)]
pub struct Truncation {
    share: f64,
}

impl Truncation {
    /// Draws from this share of the population, rounded to the nearest number and at least one.
    pub fn new(share: f64) -> Self {
        Self { share }
    }
}

impl<G> Selection<G> for Truncation {
    fn select(
        &self,
        population: &Population<'_, G>,
        count: usize,
        rng: &mut Random,
        chosen: &mut Vec<usize>,
    ) {
        let ranking = population.ranking();
        let kept = ((self.share * ranking.len() as f64).round() as usize).clamp(1, ranking.len());
        chosen.extend((0..count).map(|_| ranking[rng.below(kept)]));
    }

    fn validate(&self) -> Result<(), Error> {
        require(
            self.share > 0.0 && self.share <= 1.0,
            "share",
            "must be above 0 and at most 1",
        )
    }
}

/// The best, then the second best, and so on, starting over when all have been chosen.
#[derive(Clone, Copy, Debug, Default)]
pub struct Best;

impl<G> Selection<G> for Best {
    fn select(
        &self,
        population: &Population<'_, G>,
        count: usize,
        _: &mut Random,
        chosen: &mut Vec<usize>,
    ) {
        chosen.extend(population.ranking().iter().cycle().take(count));
    }
}
