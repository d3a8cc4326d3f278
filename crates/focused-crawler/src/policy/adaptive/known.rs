//! What the policy keeps of each URL: 48 bytes.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::beliefs::Clue;
use super::clues::{AddressClues, Key, Kind, TextClues};
use crate::visit::Link;

// How far each kind of clue may turn out to move the log-odds, as a variance.
pub(super) const LIST_VARIANCE: f32 = 0.8;
const PARENT_VARIANCE: f32 = 0.5;
const NEAR_PATTERN_VARIANCE: f32 = 1.0;
const MIDDLE_PATTERN_VARIANCE: f32 = 0.7;
const FAR_PATTERN_VARIANCE: f32 = 0.3;
const SHAPE_VARIANCE: f32 = 0.3;
const WORD_VARIANCE: f32 = 0.6;
const CALIBRATION_VARIANCE: f32 = 0.3;
/// The chance that stands in for the weight of a link that nothing has weighed.
const UNWEIGHED: f32 = 0.1;

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Known {
    address: AddressClues,
    text: TextClues,
    /// The list in which it was found first, and the best of the later ones.
    pub lists: [Clue; 2],
    /// The page on which it was found first.
    pub parent: Clue,
    /// The best log-odds that a link to it was given, of being relevant and of being a hub.
    pub odds: f32,
    pub hub_odds: f32,
    /// A hash of its host.
    pub host: u16,
    /// Once it is visited, how relevant it was, in 255ths.
    pub outcome: Option<u8>,
}

impl Known {
    /// A URL that no page has linked to.
    pub fn unseen() -> Self {
        Self {
            odds: log_odds(0.0),
            hub_odds: log_odds(0.0),
            ..Self::default()
        }
    }

    pub fn new(link: &Link, list: Clue, parent: Clue) -> Self {
        Self {
            address: AddressClues::of(&link.url),
            text: TextClues::of(&link.text),
            lists: [list, Clue::NONE],
            parent,
            odds: log_odds(link.weight),
            hub_odds: log_odds(link.hub_weight),
            host: xxh3_64(link.url.host_str().unwrap_or_default().as_bytes()) as u16,
            outcome: None,
        }
    }

    /// Whether a page has linked to it, so that it has clues.
    pub fn is_linked(&self) -> bool {
        // Every address has a shape.
        self.address.name_shape != Clue::NONE
    }

    /// Takes note of a further link to it.
    pub fn cite(&mut self, link: &Link) {
        let odds = log_odds(link.weight);
        if odds > self.odds {
            (self.odds, self.text) = (odds, TextClues::of(&link.text));
        }
        self.hub_odds = self.hub_odds.max(log_odds(link.hub_weight));
    }

    /// What it shares with the links of its list that have its folder, and its name's shape and words.
    pub fn series(&self) -> Option<Clue> {
        let Self { address, lists, .. } = self;
        let clues = [lists[0], address.patterns[0], address.name_shape];
        let clues = clues.into_iter().chain(address.words);
        let key = clues.fold(Key::new(Kind::List), |key, clue| {
            key.number(clue.slot() as u32)
        });
        (lists[0] != Clue::NONE).then(|| key.clue())
    }

    /// Its clues with their prior variances. The last two correct the link model: at `odds`, and overall.
    pub fn clues(&self, odds: f32) -> [(Clue, f32); 14] {
        let Self { address, text, .. } = self;
        [
            (self.lists[0], LIST_VARIANCE),
            (self.lists[1], LIST_VARIANCE),
            (self.parent, PARENT_VARIANCE),
            (address.patterns[0], NEAR_PATTERN_VARIANCE),
            (address.patterns[1], MIDDLE_PATTERN_VARIANCE),
            (address.patterns[2], FAR_PATTERN_VARIANCE),
            (address.name_shape, SHAPE_VARIANCE),
            (address.words[0], WORD_VARIANCE),
            (address.words[1], WORD_VARIANCE),
            (text.shape, SHAPE_VARIANCE),
            (text.words[0], WORD_VARIANCE),
            (text.words[1], WORD_VARIANCE),
            (Clue::of_odds(odds), CALIBRATION_VARIANCE),
            (Clue::EVERY_LINK, CALIBRATION_VARIANCE),
        ]
    }
}

/// No weight counts as certain, so that the crawl can overrule it.
pub(super) fn log_odds(weight: f32) -> f32 {
    let weight = if weight > 0.0 {
        weight.clamp(0.001, 0.99)
    } else {
        UNWEIGHED
    };
    (weight / (1.0 - weight)).ln()
}
