//! The words of a link's text and of a URL's path, as hashed stems.

use std::collections::BTreeSet;

use page_features::{Link, Url};

/// Words are cut to this many letters: a stemmer for any language, and for `gradlist`.
const LETTERS: usize = 5;
const MAX_WORDS: usize = 12;
/// Words of a path that say nothing of its subject.
const EMPTY_WORDS: [&str; 10] = [
    "index", "home", "homes", "homepage", "welcome", "default", "html", "htm", "php", "www",
];

/// The words that name a link: those of its text, and those that end its path.
#[derive(Debug, Clone, Default)]
pub(super) struct Wording(pub [Vec<u32>; 2]);

impl Wording {
    pub fn of(link: &Link<'_>) -> Self {
        let mut names = segments(link.url()).rev().map(words);
        Self([
            words(link.anchor()),
            names.find(|words| !words.is_empty()).unwrap_or_default(),
        ])
    }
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

pub(super) fn words(text: &str) -> Vec<u32> {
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

pub(super) const SEED: u32 = 0x811C_9DC5;

/// FNV-1a. Model files hold these hashes, so it must never change.
pub(super) fn hash(seed: u32, bytes: impl Iterator<Item = u8>) -> u32 {
    bytes.chain([0xFF]).fold(seed, |hash, byte| {
        (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)
    })
}
