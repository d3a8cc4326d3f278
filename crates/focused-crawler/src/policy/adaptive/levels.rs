//! Exploration: the pull of the links near a seed.
//!
//! A site's few large hubs lie near its home page, often behind links that promise nothing. They
//! are too rare to learn about: ten barren links from the home page say little of the eleventh. So
//! this pull is not learned. It only fades as a level of a host is tried in vain, and faster
//! within a list of addresses that differ only in a number, which is a catalogue and no menu.

use super::known::Known;

/// The pull of a link on a seed page, in the units of a priority.
const PULL: f32 = 0.8;
/// How much of it each further level keeps.
const KEPT: f32 = 0.4;
/// How many fruitless fetches halve a level's pull.
const PATIENCE: f32 = 100.0;
/// How many halve that of such a series.
const SERIES_PATIENCE: f32 = 2.0;
/// A link pulls harder by this power of its odds of being a hub, against the usual log-odds.
const TILT: f32 = 0.25;
const USUAL_HUB_ODDS: f32 = -3.0;
/// Levels and series are hashed into this many counters.
const SLOTS: usize = 1 << 16;
const DEEPEST: u32 = 15;

pub(super) struct Levels {
    pub fruitless: Vec<f32>,
}

impl Levels {
    pub fn new() -> Self {
        Self {
            fruitless: vec![0.0; SLOTS],
        }
    }

    pub fn count(&mut self, url: &Known, depth: u32, outcome: f32) {
        for (slot, _) in counters(url, depth) {
            self.fruitless[slot] += 1.0 - outcome;
        }
    }

    pub fn pull(&self, url: &Known, depth: u32) -> f32 {
        let nearness = KEPT.powi(depth.clamp(1, DEEPEST) as i32 - 1);
        let left = |(slot, patience): (usize, f32)| patience / (patience + self.fruitless[slot]);
        let patience = counters(url, depth).map(left).fold(1.0, f32::min);
        PULL * nearness * patience * (TILT * (url.hub_odds.min(0.0) - USUAL_HUB_ODDS)).exp()
    }
}

/// The counters that a link shares with others, each with its patience.
fn counters(url: &Known, depth: u32) -> impl Iterator<Item = (usize, f32)> {
    let level = (usize::from(url.host) + depth.min(DEEPEST) as usize) % SLOTS;
    let series = url
        .series()
        .map(|clue| (clue.slot() % SLOTS, SERIES_PATIENCE));
    std::iter::once((level, PATIENCE)).chain(series)
}
