//! The words by which sites name the hubs of a label.
//!
//! A training set holds only a hub or two for each label, too few to learn their names from. But
//! sites name a hub as they name the folder that its pages lie in (`/courses/`, `/people/`), and
//! every page has folders. The label's own name is a cue as well.

use std::collections::{BTreeMap, BTreeSet};

use page_features::{Link, Url};
use serde::{Deserialize, Serialize};

use super::sample::{LinkSample, SEED, hash};

/// Words are cut to this many letters: a stemmer for any language, and for `gradlist`.
const LETTERS: usize = 5;
const MAX_WORDS: usize = 12;
const MAX_CUES: usize = 50;
/// A word found on this share of a label's sites is a full cue.
const COMMON: f32 = 0.1;
const WEAKEST: f32 = 0.2;
/// Words of a path that say nothing of its subject.
const EMPTY_WORDS: [&str; 10] = [
    "index", "home", "homes", "homepage", "welcome", "default", "html", "htm", "php", "www",
];

/// The words that name a link: those of its text, and those that end its path.
#[derive(Debug, Clone, Default)]
pub(super) struct Wording([Vec<u32>; 2]);

impl Wording {
    pub fn of(link: &Link<'_>) -> Self {
        let mut names = segments(link.url()).rev().map(words);
        Self([
            words(link.anchor()),
            names.find(|words| !words.is_empty()).unwrap_or_default(),
        ])
    }
}

/// One label's cues, each with a strength up to 1.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Cues(BTreeMap<u32, f32>);

impl Cues {
    pub fn learn(pages: &[(&LinkSample, usize)], labels: &[String]) -> Vec<Self> {
        let spreads: Vec<_> = (0..labels.len())
            .map(|label| spread(pages, label))
            .collect();
        let learn = |(name, own): (&String, &BTreeMap<u32, f32>)| {
            let strength = |(&word, &share): (&u32, &f32)| {
                let rivals = spreads.iter().filter_map(|spread| spread.get(&word));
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
        labels.iter().zip(&spreads).map(learn).collect()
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
fn spread(pages: &[(&LinkSample, usize)], label: usize) -> BTreeMap<u32, f32> {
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

pub(super) fn folder_words(url: &Url) -> Vec<u32> {
    let above = segments(url).rev().skip(1).take(MAX_WORDS);
    above
        .flat_map(words)
        .collect::<BTreeSet<_>>()
        .into_iter()
        .collect()
}

/// None for a local file, whose folder may be its label.
fn segments(url: &Url) -> impl DoubleEndedIterator<Item = &str> {
    let path = if url.scheme() == "file" {
        ""
    } else {
        url.path()
    };
    path.split('/').filter(|segment| !segment.is_empty())
}

fn words(text: &str) -> Vec<u32> {
    let text = text.to_lowercase();
    let words = text.split(|sign: char| !sign.is_alphabetic());
    let telling = words.filter(|word| word.len() > 2 && !EMPTY_WORDS.contains(word));
    let stem = |word: &str| {
        let word = word
            .strip_suffix('s')
            .filter(|rest| !rest.ends_with('s'))
            .unwrap_or(word);
        let end = word
            .char_indices()
            .nth(LETTERS)
            .map_or(word.len(), |(end, _)| end);
        hash(SEED, word[..end].bytes())
    };
    telling.take(MAX_WORDS).map(stem).collect()
}
