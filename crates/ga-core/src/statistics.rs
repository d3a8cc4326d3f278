use std::time::Duration;

use crate::{Direction, Population, Score};

/// How far an evolution has come.
#[derive(Clone, Debug)]
pub struct Progress {
    pub(crate) counts: Counts,
    pub(crate) best: Option<Score>,
    pub(crate) direction: Direction,
    pub(crate) elapsed: Duration,
}

/// The counters, as of the last completed generation.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Counts {
    pub generation: u64,
    pub evaluations: u64,
    /// Generations since the last improvement.
    pub stalled: u64,
    /// Generations since anything was evaluated.
    pub idle: u64,
}

impl Progress {
    /// The last completed generation. The first population is generation 0.
    pub fn generation(&self) -> u64 {
        self.counts.generation
    }

    /// How many genomes the fitness has scored in the completed generations, over all resumes.
    pub fn evaluations(&self) -> u64 {
        self.counts.evaluations
    }

    /// The number of generations since the last improvement, as [`Stop::stall`](crate::Stop::stall) counts it.
    pub fn stalled(&self) -> u64 {
        self.counts.stalled
    }

    /// The best score so far; `None` until the first population is scored.
    pub fn best(&self) -> Option<&Score> {
        self.best.as_ref()
    }

    /// The time since the latest call of `run` began or, if there was none, since the evolution was built.
    pub fn elapsed(&self) -> Duration {
        self.elapsed
    }
}

/// The fitness values of one island in one generation.
///
/// The mean and the deviation leave out values that are not finite, and are NaN if all are.
/// With `serde`, a number that is not finite is written as none, and read back as NaN.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Statistics {
    generation: u64,
    island: usize,
    #[cfg_attr(feature = "serde", serde(with = "crate::stored::finite"))]
    best: f64,
    #[cfg_attr(feature = "serde", serde(with = "crate::stored::finite"))]
    worst: f64,
    #[cfg_attr(feature = "serde", serde(with = "crate::stored::finite"))]
    mean: f64,
    #[cfg_attr(feature = "serde", serde(with = "crate::stored::finite"))]
    deviation: f64,
    feasible: usize,
}

impl Statistics {
    pub(crate) fn of<G>(population: &Population<'_, G>, island: usize) -> Self {
        let scores = population.scores();
        let finite = || {
            scores
                .iter()
                .map(Score::value)
                .filter(|value| value.is_finite())
        };
        let count = finite().count() as f64;
        let mean = finite().sum::<f64>() / count;
        let variance = finite()
            .map(|value| (value - mean) * (value - mean))
            .sum::<f64>()
            / count;
        let worst = (0..scores.len()).max_by(|&a, &b| population.compare(a, b));
        Self {
            generation: population.generation(),
            island,
            best: scores[population.best()].value(),
            worst: worst.map_or(f64::NAN, |index| scores[index].value()),
            mean,
            deviation: variance.sqrt(),
            feasible: scores.iter().filter(|score| score.is_feasible()).count(),
        }
    }

    /// The generation.
    pub fn generation(&self) -> u64 {
        self.generation
    }

    /// The island's number.
    pub fn island(&self) -> usize {
        self.island
    }

    /// The value of the individual that ranks first.
    pub fn best(&self) -> f64 {
        self.best
    }

    /// The value of the individual that ranks last.
    pub fn worst(&self) -> f64 {
        self.worst
    }

    /// The mean value.
    pub fn mean(&self) -> f64 {
        self.mean
    }

    /// The values' standard deviation.
    pub fn deviation(&self) -> f64 {
        self.deviation
    }

    /// How many individuals meet their constraints.
    pub fn feasible(&self) -> usize {
        self.feasible
    }
}
