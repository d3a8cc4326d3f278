//! Exploration: the pull of the links near a seed.
//!
//! A site's few large hubs lie near its home page, often behind links that promise nothing. They
//! are too rare to learn about: ten barren links from the home page say little of the eleventh. So
//! this pull is not learned. It only fades as a level of a host is tried in vain.

use super::known::Known;

/// The pull of a link on a seed page, in the units of a priority.
const PULL: f32 = 0.8;
/// How much of it each further level keeps.
const KEPT: f32 = 0.4;
/// How many fruitless fetches halve a level's pull.
const PATIENCE: f32 = 100.0;
/// A link pulls harder by this power of its odds of being a hub, against the usual log-odds.
const TILT: f32 = 0.25;
const USUAL_HUB_ODDS: f32 = -3.0;
/// Hosts and levels are hashed into this many counters.
const SLOTS: usize = 1 << 16;
const DEEPEST: u32 = 15;

pub(super) struct Levels {
    fruitless: Vec<f32>,
}

impl Levels {
    pub fn new() -> Self {
        Self {
            fruitless: vec![0.0; SLOTS],
        }
    }

    pub fn count(&mut self, url: &Known, depth: u32, outcome: f32) {
        self.fruitless[slot(url, depth)] += 1.0 - outcome;
    }

    pub fn pull(&self, url: &Known, depth: u32) -> f32 {
        let nearness = KEPT.powi(depth.clamp(1, DEEPEST) as i32 - 1);
        let patience = PATIENCE / (PATIENCE + self.fruitless[slot(url, depth)]);
        PULL * nearness * patience * (TILT * (url.hub_odds.min(0.0) - USUAL_HUB_ODDS)).exp()
    }
}

fn slot(url: &Known, depth: u32) -> usize {
    (usize::from(url.host) + depth.min(DEEPEST) as usize) % SLOTS
}
