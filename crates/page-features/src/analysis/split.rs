//! Splits text into words.

use crate::features::{hash_of, mix};

/// What lies between a word and the one before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Gap {
    /// Nothing: both are characters of a script that is written without spaces.
    Joined,
    /// Spaces or punctuation.
    Space,
    /// A line break, or the start of the text.
    Line,
}

/// One word's place in the text.
#[derive(Clone, Copy, Debug)]
pub(super) struct Place {
    pub start: usize,
    pub end: usize,
    pub gap: Gap,
    /// A hash of the word. Equal hashes mean the same word in lower case.
    pub hash: u64,
}

/// Reads words off a text. Each character of a script without spaces is a word of its own.
pub(super) struct Splitter<'t> {
    text: &'t str,
    at: usize,
    gap: Gap,
}

impl<'t> Splitter<'t> {
    pub fn new(text: &'t str) -> Self {
        Self {
            text,
            at: 0,
            gap: Gap::Line,
        }
    }

    #[inline]
    pub fn next(&mut self) -> Option<Place> {
        let first = self.skip_to_word()?;
        let (start, before) = (self.at, self.gap);
        self.gap = Gap::Space;
        let hash = if let Some((length, hash)) = short_ascii_word(&self.text.as_bytes()[start..]) {
            self.at += length;
            hash
        } else {
            self.read_other_word(first);
            hash_of(&self.text[start..self.at])
        };
        let is_joined_to_spaced_word = before == Gap::Joined && self.gap != Gap::Joined;
        let gap = if is_joined_to_spaced_word {
            Gap::Space
        } else {
            before
        };
        Some(Place {
            start,
            end: self.at,
            gap,
            hash,
        })
    }

    #[inline]
    fn skip_to_word(&mut self) -> Option<char> {
        loop {
            let next = self.peek()?;
            if next.is_alphanumeric() || is_unspaced(next) {
                return Some(next);
            }
            if next == '\n' {
                self.gap = Gap::Line;
            } else if self.gap == Gap::Joined {
                self.gap = Gap::Space;
            }
            self.at += next.len_utf8();
        }
    }

    fn read_other_word(&mut self, first: char) {
        if is_unspaced(first) {
            self.at += first.len_utf8();
            self.gap = Gap::Joined;
            return;
        }
        let rest = &self.text[self.at..];
        let ends_word =
            |c: char| is_unspaced(c) || !(c.is_alphanumeric() || is_mark(c) || is_invisible(c));
        self.at += rest.find(ends_word).unwrap_or(rest.len());
    }

    #[inline]
    fn peek(&self) -> Option<char> {
        match *self.text.as_bytes().get(self.at)? {
            byte if byte.is_ascii() => Some(char::from(byte)),
            _ => self.text[self.at..].chars().next(),
        }
    }
}

/// The length and a hash of the word at the start, if it is at most 15 ASCII letters and digits.
/// It reads 16 bytes as one number, since a loop would mispredict its end at every word.
#[inline]
fn short_ascii_word(text: &[u8]) -> Option<(usize, u64)> {
    #[inline]
    const fn each(byte: u8) -> u128 {
        u128::from_le_bytes([byte; 16])
    }
    /// Sets the top bit of each seven-bit byte that is in the range.
    #[inline]
    fn within(bytes: u128, first: u8, last: u8) -> u128 {
        (bytes + each(0x80 - first)) & !(bytes + each(0x7F - last))
    }
    let chunk = text.first_chunk().copied().unwrap_or_else(|| {
        let mut padded = [0; 16];
        padded[..text.len()].copy_from_slice(text);
        padded
    });
    let bytes = u128::from_le_bytes(chunk);
    let seven_bits = bytes & each(0x7F);
    let lower = seven_bits | each(0x20);
    let in_word = (within(lower, b'a', b'z') | within(seven_bits, b'0', b'9')) & !bytes;
    let length = (!in_word & each(0x80)).trailing_zeros() as usize / 8;
    if !chunk.get(length)?.is_ascii() {
        return None;
    }
    let word = lower & ((1 << (8 * length)) - 1);
    Some((length, mix(word as u64, (word >> 64) as u64)))
}

/// A word as written, in the one spelling that is stemmed.
pub(super) fn normalize(written: &str) -> String {
    if written.is_ascii() {
        return written.to_ascii_lowercase();
    }
    let visible = written.chars().filter(|&c| !is_invisible(c));
    visible.map(fold).collect::<String>().to_lowercase()
}

/// Thai, Lao, Myanmar, Khmer, kana and Han.
#[inline]
fn is_unspaced(c: char) -> bool {
    c >= '\u{E01}'
        && matches!(c,
            '\u{E01}'..='\u{E4E}' | '\u{E81}'..='\u{ECE}' | '\u{1000}'..='\u{103F}'
            | '\u{1780}'..='\u{17D3}' | '\u{3005}' | '\u{3041}'..='\u{30FA}'
            | '\u{30FC}'..='\u{30FF}' | '\u{3400}'..='\u{4DBF}' | '\u{4E00}'..='\u{9FFF}'
            | '\u{F900}'..='\u{FAFF}' | '\u{FF66}'..='\u{FF9F}' | '\u{20000}'..='\u{323AF}')
}

/// Combining accents, and the Indic signs that Unicode does not call alphabetic.
fn is_mark(c: char) -> bool {
    matches!(c, '\u{300}'..='\u{36F}' | '\u{900}'..='\u{963}' | '\u{971}'..='\u{DF3}')
}

/// The soft hyphen and the joiners, which sit inside words.
fn is_invisible(c: char) -> bool {
    matches!(c, '\u{AD}' | '\u{200C}' | '\u{200D}' | '\u{2060}')
}

/// Gives one spelling to full-width letters and digits, and to the capital dotted I.
fn fold(c: char) -> char {
    match c {
        '\u{FF10}'..='\u{FF5A}' => char::from((u32::from(c) - 0xFEE0) as u8),
        'İ' => 'i',
        _ => c,
    }
}
