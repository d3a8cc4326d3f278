//! Runs a search and keeps its history.

use std::convert::Infallible;
use std::ops::RangeInclusive;

use ga_core::{Evolution, Genome, Island, Stop};
use serde::{Deserialize, Serialize};

use crate::Error;

/// One generation of the search that made a model.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Generation {
    evaluations: u64,
    best: f64,
    mean: f64,
}

impl Generation {
    /// How many genomes had been scored by its end.
    pub fn evaluations(&self) -> u64 {
        self.evaluations
    }

    /// The best fitness in its population.
    pub fn best(&self) -> f64 {
        self.best
    }

    /// The mean fitness of this generation's genomes.
    pub fn mean(&self) -> f64 {
        self.mean
    }
}

/// The settings that every method has.
#[derive(Clone, Debug)]
pub(crate) struct Search {
    pub seed: u64,
    pub threads: usize,
    pub stop: Stop,
}

impl Search {
    pub fn until(stop: Stop) -> Self {
        Self {
            seed: 0,
            threads: 0,
            stop,
        }
    }

    /// The fittest genome, and the generations that led to it.
    pub fn run<G: Genome>(
        &self,
        island: Island<G>,
        fitness: &impl ga_core::Fitness<G, Error = Infallible>,
        observe: &mut dyn FnMut(&Generation),
    ) -> Result<(G, Vec<Generation>), Error> {
        let builder = Evolution::builder().island(island).maximize();
        let mut evolution = builder.seed(self.seed).threads(self.threads).build()?;
        let mut history = Vec::new();
        let mut record = |evolution: &Evolution<G>| {
            let evaluations = evolution.progress().evaluations();
            for island in evolution.statistics() {
                let generation = Generation {
                    evaluations,
                    best: island.best(),
                    mean: island.mean(),
                };
                observe(&generation);
                // JSON has no NaN.
                if generation.best.is_finite() && generation.mean.is_finite() {
                    history.push(generation);
                }
            }
        };
        let outcome = evolution.run_observed(fitness, &self.stop, &mut record)?;
        Ok((outcome.into_best().into_genome(), history))
    }
}

/// Where a function with one dip is least, by golden-section search.
pub(crate) fn minimize(range: RangeInclusive<f64>, mut cost: impl FnMut(f64) -> f64) -> f64 {
    const GOLDEN: f64 = 0.618_033_988_749_895;
    let (mut near, mut far) = range.into_inner();
    let mut best = far + GOLDEN * (near - far);
    let mut least = cost(best);
    for _ in 0..20 {
        let probe = near + GOLDEN * (far - near);
        let probed = cost(probe);
        if probed < least {
            (near, best, least) = (best, probe, probed);
        } else {
            (near, far) = (probe, near);
        }
    }
    best
}

#[cfg(test)]
mod tests {
    #[test]
    fn golden_section_finds_the_dip() {
        for dip in [-2.0, -1.3, 0.0, 0.4, 1.5] {
            let found = super::minimize(-2.0..=1.5, |x| (x - dip).powi(2));
            assert!((found - dip).abs() < 1e-3, "{found} is not {dip}");
        }
    }
}
