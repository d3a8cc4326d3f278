//! Bayesian logistic regression, learned one example at a time.
//!
//! Each clue shifts the log-odds of an event by an amount that is known only as a normal
//! distribution. A surprise moves the least certain clues most, so a few fetches from a new list
//! settle that list and leave the rest of the site alone.

use std::f32::consts::FRAC_PI_8;

use serde::{Deserialize, Serialize};

/// Clues are hashed into this many slots, so memory does not grow with the crawl.
const SLOTS: usize = 1 << 18;
/// Certainty stops growing here, so that a long crawl still notices when a site changes.
const MAX_PRECISION: f32 = 20.0;

/// Something known of a link, such as the list that it stands in.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Clue([u8; 3]);

impl Clue {
    pub const NONE: Self = Self::at(0);
    pub const EVERY_LINK: Self = Self::at(1);
    /// The slots below this one are not hashed.
    const FIRST_HASHED: u32 = 18;

    /// In three bytes, since each URL has twelve.
    const fn at(slot: u32) -> Self {
        let [low, middle, high, _] = slot.to_le_bytes();
        Self([low, middle, high])
    }

    /// Shared by the links whose log-odds have the same whole part.
    pub fn of_odds(odds: f32) -> Self {
        Self::at((odds.clamp(-8.0, 7.0) + 10.0) as u32)
    }

    pub fn slot(self) -> usize {
        let [low, middle, high] = self.0;
        u32::from_le_bytes([low, middle, high, 0]) as usize
    }

    pub fn from_hash(hash: u64) -> Self {
        Self::at(((hash % SLOTS as u64) as u32).max(Self::FIRST_HASHED))
    }
}

/// Uncertain log-odds.
#[derive(Debug, Clone, Copy)]
pub(super) struct Estimate {
    mean: f32,
    variance: f32,
}

impl Estimate {
    pub fn probability(self) -> f32 {
        logistic(self.mean / (1.0 + FRAC_PI_8 * self.variance).sqrt())
    }

    /// The probability if the log-odds are so many standard deviations better than expected.
    pub fn hope(self, deviations: f32) -> f32 {
        let mean = self.mean + deviations * self.variance.sqrt();
        Self { mean, ..self }.probability()
    }
}

/// What the crawl has shown of each clue's effect on one kind of event.
pub(super) struct Beliefs {
    /// A mean, and the precision gained since the start. Zeroed memory costs nothing until used.
    pub slots: Vec<[f32; 2]>,
}

impl Beliefs {
    pub fn new() -> Self {
        Self {
            slots: vec![[0.0; 2]; SLOTS],
        }
    }

    pub fn effect(&self, clue: Clue) -> f32 {
        self.slots[clue.slot()][0]
    }

    /// Each clue comes with the variance of its effect before any evidence.
    pub fn estimate(&self, prior: f32, clues: &[(Clue, f32)]) -> Estimate {
        let mut estimate = Estimate {
            mean: prior,
            variance: 0.0,
        };
        for &(clue, prior_variance) in clues.iter().filter(|(clue, _)| *clue != Clue::NONE) {
            let [mean, precision] = self.slots[clue.slot()];
            estimate.mean += mean;
            estimate.variance += prior_variance / (1.0 + prior_variance * precision);
        }
        estimate
    }

    /// Moves `clues` towards an `outcome` between 0 and 1, and returns the size of the surprise.
    pub fn learn(&mut self, expected: Estimate, clues: &[(Clue, f32)], outcome: f32) -> f32 {
        let probability = expected.probability();
        let curvature = probability * (1.0 - probability);
        let damping = 1.0 + curvature * expected.variance;
        for &(clue, prior_variance) in clues.iter().filter(|(clue, _)| *clue != Clue::NONE) {
            let [mean, precision] = &mut self.slots[clue.slot()];
            let variance = prior_variance / (1.0 + prior_variance * *precision);
            *mean += variance * (outcome - probability) / damping;
            *precision =
                (*precision + curvature / (damping - curvature * variance)).min(MAX_PRECISION);
        }
        (outcome - probability).abs()
    }
}

fn logistic(log_odds: f32) -> f32 {
    1.0 / (1.0 + (-log_odds).exp())
}
