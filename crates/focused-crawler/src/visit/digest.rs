//! Hashes by which a page is recognised again. They are stored, so they must not change.

use serde::{Deserialize, Serialize};
use url::Url;
use xxhash_rust::xxh3::xxh3_64;

use crate::traps;

const DATE_WORDS: [&str; 19] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
    "monday",
    "tuesday",
    "wednesday",
    "thursday",
    "friday",
    "saturday",
    "sunday",
];

/// Hashes by which duplicates and traps are recognised.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Digests {
    pub(crate) body: u64,
    /// Of the path and the text, if the URL has a query.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) text: Option<u64>,
    /// Of the host and the words that are no part of a date, if the URL is dated.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) undated: Option<u64>,
}

impl Digests {
    /// The digests of a page's body.
    pub fn of(url: &Url, body: &[u8]) -> Self {
        let text = || {
            let mut text = url[..url::Position::AfterPath].as_bytes().to_vec();
            between_tags(body).for_each(|part| text.extend_from_slice(part));
            xxh3_64(&text)
        };
        let undated = || {
            let mut text = url[..url::Position::BeforePath].as_bytes().to_vec();
            let is_gap = |byte: &u8| byte.is_ascii() && !byte.is_ascii_alphabetic();
            let words = between_tags(body).flat_map(|part| part.split(is_gap));
            words
                .filter(|word| !is_date_word(word))
                .for_each(|word| text.extend_from_slice(word));
            xxh3_64(&text)
        };
        Self {
            body: xxh3_64(body),
            text: url.query().map(|_| text()),
            undated: traps::is_dated(url).then(undated),
        }
    }
}

/// Near enough to the text for a hash, at a small part of the cost of parsing.
fn between_tags(body: &[u8]) -> impl Iterator<Item = &[u8]> {
    // A script may hold a token that changes with each request.
    let is_script = |part: &[u8]| {
        part.get(..6)
            .is_some_and(|tag| tag.eq_ignore_ascii_case(b"script"))
    };
    let parts = body
        .split(|&byte| byte == b'<')
        .filter(move |part| !is_script(part));
    parts.map(|part| memchr::memchr(b'>', part).map_or(part, |end| &part[end + 1..]))
}

/// Short words go too: `th`, `Mo`, `W`.
fn is_date_word(word: &[u8]) -> bool {
    let abbreviates = |name: &&str| {
        name.as_bytes()
            .get(..word.len())
            .is_some_and(|start| start.eq_ignore_ascii_case(word))
    };
    word.len() < 3 || DATE_WORDS.iter().any(abbreviates)
}
