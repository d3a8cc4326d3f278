//! What a rule costs before it is tried, in bits, and what a mistake costs beside it.
//!
//! Two risks pull against each other. Every item narrows a rule and may miss a future value, so
//! items cost bits: few for what regex writers reach for, many for what looks like memorising. A
//! rule that is not specific will match future text by chance, so vagueness costs too.

mod length;
mod specificity;

use length::Length;
use specificity::Specificity;

use super::part::{Part, Parts};
use crate::Corpus;
use crate::pattern::charset::CharSet;

const RULE: f64 = 2.0;
/// Past this length each bit costs more than the last, since a long rule fits its examples by luck.
const MODEST_LENGTH: f64 = 25.0;
const EXCESS_WEIGHT: f64 = 0.01;
/// The cost of a rule that matches anywhere, and the specificity that halves it.
const VAGUENESS: f64 = 20.0;
const HALVING_SPECIFICITY: f64 = 12.0;
/// Lists of strings to match and reject are a specification, not a sample with slips in it.
const LISTED_MISTAKE: f64 = 100.0;

/// What a rule is rewarded for being specific about.
#[derive(Clone, Copy, Debug)]
pub(super) enum Leaning {
    Even,
    Context,
    Value,
}

#[derive(Debug)]
pub(super) struct Prior {
    /// What one missed or spurious span costs.
    pub(super) mistake: f64,
    vagueness: f64,
    length: Length,
    specificity: Specificity,
    parts: &'static [Part],
    /// How much each part's specificity counts. What stands beside one or two spans may be chance, and
    /// what follows a value more often so than what leads up to it.
    trust: [f64; 3],
}

impl Prior {
    pub(super) fn new(
        corpus: &Corpus,
        whole_strings: bool,
        accents: CharSet,
        leaning: Leaning,
    ) -> Self {
        let spans = corpus.marked().len() as f64;
        // One span among few stands for many more than one among thousands does.
        let mistake = 6.0 + 38.0 / spans.sqrt();
        let (context, value) = match leaning {
            Leaning::Even => (1.0, 1.0),
            Leaning::Context => (1.0, 0.0),
            Leaning::Value => (0.0, 1.0),
        };
        Self {
            mistake: mistake + if whole_strings { LISTED_MISTAKE } else { 0.0 },
            // A context that few examples share is more often chance, and so worth less.
            vagueness: VAGUENESS + 9.0 * spans / (spans + 40.0),
            length: Length::new(corpus, accents),
            specificity: Specificity::new(corpus),
            parts: Part::editable(whole_strings),
            trust: [
                context * spans / (spans + 0.5),
                value,
                context * (spans - 1.0) / spans,
            ],
        }
    }

    pub(super) fn cost(&self, parts: &Parts) -> f64 {
        let (mut length, mut specificity) = (RULE, 0.0);
        for &part in self.parts {
            length += self.length.of_part(&parts[part as usize], part);
            specificity +=
                self.trust[part as usize] * self.specificity.of_items(&parts[part as usize], part);
        }
        let excess = (length - MODEST_LENGTH).max(0.0);
        let vagueness = self.vagueness * (-specificity.max(-8.0) / HALVING_SPECIFICITY).exp2();
        length + EXCESS_WEIGHT * excess * excess + vagueness
    }
}
