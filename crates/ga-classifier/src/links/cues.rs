//! The words by which sites name the hubs of a label.
//!
//! A training set holds only a hub or two for each label, too few to learn their names from. But
//! sites name a hub as they name the folder that its pages lie in (`/courses/`, `/people/`), and
//! every page has folders. The label's own name is a cue as well.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::sample::LinkSample;
use super::words::{Wording, words};

const MAX_CUES: usize = 50;
/// A word found on this share of a label's sites is a full cue.
const COMMON: f32 = 0.1;
const WEAKEST: f32 = 0.2;

/// One label's cues, each with a strength up to 1.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Cues(BTreeMap<u32, f32>);

impl Cues {
    pub fn learn(pages: &[(&LinkSample, usize)], labels: &[String]) -> Vec<Self> {
        let shares_by_label: Vec<_> = (0..labels.len())
            .map(|label| folder_word_shares(pages, label))
            .collect();
        let learn = |(name, own): (&String, &BTreeMap<u32, f32>)| {
            let strength = |(&word, &share): (&u32, &f32)| {
                let rivals = shares_by_label
                    .iter()
                    .filter_map(|shares| shares.get(&word));
                let lead = share / rivals.fold(share, |most, &share| most.max(share));
                (
                    word,
                    (100.0 * lead * (share / COMMON).min(1.0).sqrt()).round() / 100.0,
                )
            };
            let mut cues: Vec<_> = own
                .iter()
                .map(strength)
                .filter(|(_, strength)| *strength >= WEAKEST)
                .collect();
            cues.sort_by(|a, b| b.1.total_cmp(&a.1));
            cues.truncate(MAX_CUES);
            Self(
                cues.into_iter()
                    .chain(words(name).into_iter().map(|word| (word, 1.0)))
                    .collect(),
            )
        };
        labels.iter().zip(&shares_by_label).map(learn).collect()
    }

    /// How plainly a link names the label, from 0 to 2. A cue among many other words says little.
    pub fn strength(&self, wording: &Wording) -> f32 {
        let of = |words: &Vec<u32>| {
            let best = words
                .iter()
                .filter_map(|word| self.0.get(word))
                .fold(0.0, |a: f32, &b| a.max(b));
            best * (2.0 / words.len().max(2) as f32).sqrt()
        };
        wording.0.iter().map(of).sum()
    }
}

/// For each folder word, the share of a label's pages that lie under it, as a mean over sites.
fn folder_word_shares(pages: &[(&LinkSample, usize)], label: usize) -> BTreeMap<u32, f32> {
    let own = || {
        pages
            .iter()
            .filter(|(_, of)| *of == label)
            .map(|(page, _)| page)
    };
    let mut sizes = BTreeMap::<u32, f32>::new();
    own().for_each(|page| *sizes.entry(page.site).or_default() += 1.0);
    let mut shares = BTreeMap::new();
    for page in own() {
        for &word in &page.folders {
            *shares.entry(word).or_default() += (sizes[&page.site] * sizes.len() as f32).recip();
        }
    }
    shares
}
