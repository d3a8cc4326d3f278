//! Features of a page's words: by zone, the first ones, their pairs and their shapes.

use std::ops::Range;

use super::shape::{push_masked, push_shape};
use super::term_hits::TermIndex;
use super::{Group, Sink, hash_of, mix};
use crate::analysis::Gap;
use crate::{Analysis, Page, Word, Zone, ZoneSet};

const TEXT: Group = Group::new("text");
const STOP_WORDS: Group = Group::new("stop-words");
const FIRST_WORDS: Group = Group::new("first-words");
const PAIRS: Group = Group::new("pairs");
const SHAPES: Group = Group::new("shapes");
const TITLE_SHAPES: Group = Group::new("title-shapes");
/// In the order of [`Zone::ALL`].
const ZONES: [Group; Zone::ALL.len()] = [
    Group::new("title"),
    Group::new("header"),
    Group::new("meta"),
    Group::new("img"),
    Group::new("paragraph"),
    Group::new("list"),
    Group::new("bold"),
    Group::new("anchor"),
    Group::new("table"),
    Group::new("navigation"),
];

pub(super) const OUTSIDE_TEXT: [Zone; 3] = [Zone::Title, Zone::Meta, Zone::Img];
/// A link in a list is likely a menu entry, even outside `<nav>`.
const MENU: u32 = zone_bit(Zone::List) | zone_bit(Zone::Anchor);
/// How many words, menus aside, count as the page's first.
const FIRST: usize = 40;
/// How many words, menus aside, are also read in pairs.
const PAIRED: usize = 150;

#[inline]
pub(super) const fn zone_bit(zone: Zone) -> u32 {
    1 << zone as u32
}

/// The places in [`Zone::ALL`] of the zones whose bits are set.
#[inline]
pub(super) fn zones_in(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let zone = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
        Some(zone)
    })
}

/// Follows a page's zone runs along its words.
pub(super) struct ZoneCursor<I> {
    runs: I,
    end: usize,
    zones: u32,
}

impl<I: Iterator<Item = (Range<usize>, ZoneSet)>> ZoneCursor<I> {
    pub fn new(runs: I) -> Self {
        Self {
            runs,
            end: 0,
            zones: 0,
        }
    }

    /// The zones at the word's first character.
    #[inline]
    pub fn zones_of(&mut self, word: &Word<'_>) -> u32 {
        while self.end <= word.start() {
            let Some((run, zones)) = self.runs.next() else {
                return 0;
            };
            self.end = run.end;
            if self.end > word.start() {
                self.zones = zones.iter().map(zone_bit).sum();
            }
        }
        self.zones
    }
}

/// The word before the current one, for pairs.
pub(super) struct Previous {
    /// With its digits masked.
    stem: String,
    hash: u64,
}

impl Default for Previous {
    fn default() -> Self {
        Self {
            stem: "^".to_owned(),
            hash: hash_of("^"),
        }
    }
}

impl Previous {
    /// Adds the word to a group. A script without spaces also yields its pairs of characters.
    #[inline]
    pub fn add_word(&self, group: Group, word: &Word<'_>, sink: &mut Sink<'_>) {
        sink.features
            .add_hashed(&group, word.hash, &[word.stem()], "");
        if word.gap == Gap::Joined {
            sink.join(group, &[&self.stem, word.stem()]);
        }
    }

    /// Adds the word with the one before it, or with `^` at the start of a line.
    #[inline]
    pub fn add_pair(&self, group: Group, word: &Word<'_>, sink: &mut Sink<'_>) {
        let (first, hash) = match word.gap {
            Gap::Line => ("^", hash_of("^")),
            _ => (self.stem.as_str(), self.hash),
        };
        if word.has_digit {
            sink.build(group, |name| {
                name.extend([first, " "]);
                push_masked(word.stem(), name);
            });
        } else {
            sink.features
                .add_hashed(&group, mix(hash, word.hash), &[first, " ", word.stem()], "");
        }
    }

    #[inline]
    pub fn set(&mut self, word: &Word<'_>) {
        self.stem.clear();
        if word.has_digit {
            push_masked(word.stem(), &mut self.stem);
            self.hash = hash_of(&self.stem);
        } else {
            self.stem.push_str(word.stem());
            self.hash = word.hash;
        }
    }
}

/// How many words a page has.
#[derive(Default)]
pub(super) struct WordCounts {
    pub all: usize,
    pub by_zone: [usize; Zone::ALL.len()],
}

/// Adds the words of a short text, less the stop words, to one group.
pub(super) fn add_text(group: Group, text: &str, analysis: &impl Analysis, sink: &mut Sink<'_>) {
    let mut previous = Previous::default();
    analysis.for_each_word(text, |word| {
        if !word.is_stop() {
            previous.add_word(group, &word, sink);
        }
        previous.set(&word);
    });
}

/// Adds the features of the title, the meta tags and the images' text.
pub(super) fn add_outside(
    page: &Page,
    analysis: &impl Analysis,
    terms: &TermIndex,
    sink: &mut Sink<'_>,
) {
    let mut previous = Previous::default();
    for zone in OUTSIDE_TEXT {
        for text in page.zone_text(zone) {
            let mut scan = terms.scan();
            analysis.for_each_word(text, |word| {
                terms.push(&mut scan, &word, zone_bit(zone), sink.features);
                if !word.is_stop() {
                    previous.add_word(ZONES[zone as usize], &word, sink);
                }
                if zone == Zone::Title {
                    add_to_text(&word, &previous, sink);
                    previous.add_pair(PAIRS, &word, sink);
                    sink.build(TITLE_SHAPES, |name| push_shape(word.written(), name));
                }
                previous.set(&word);
            });
        }
    }
    let heading = page.zone_text(Zone::Header).next().unwrap_or_default();
    for (part, text) in [("title", page.title()), ("heading", heading)] {
        add_line_shape(TITLE_SHAPES, part, text, sink);
    }
}

/// Adds the shape of a line's first two words, and that of the line if it is short.
pub(super) fn add_line_shape(group: Group, part: &str, line: &str, sink: &mut Sink<'_>) {
    for (length, label) in [(2, " starts"), (5, " is")] {
        sink.build(group, |name| {
            name.extend([part, label]);
            for word in line.split_ascii_whitespace().take(length) {
                name.push(' ');
                push_shape(word, name);
            }
        });
    }
}

/// Adds the features of the visible text.
pub(super) fn add_visible(
    page: &Page,
    analysis: &impl Analysis,
    terms: &TermIndex,
    sink: &mut Sink<'_>,
) -> WordCounts {
    let mut cursor = ZoneCursor::new(page.zone_runs());
    let mut scan = terms.scan();
    let mut previous = Previous::default();
    let mut counts = WordCounts::default();
    let mut opening = 0;
    analysis.for_each_word(page.text(), |word| {
        let mut zones = cursor.zones_of(&word);
        terms.push(&mut scan, &word, zones, sink.features);
        if zones & zone_bit(Zone::Navigation) != 0 {
            // Menus and footers are the same all over a site: keep their words to themselves.
            zones = zone_bit(Zone::Navigation);
        } else {
            add_to_text(&word, &previous, sink);
            counts.all += 1;
            if opening < PAIRED && zones & MENU != MENU {
                opening += 1;
                previous.add_pair(PAIRS, &word, sink);
                if opening <= FIRST {
                    add_masked(FIRST_WORDS, &word, sink);
                }
            }
        }
        for zone in zones_in(zones) {
            counts.by_zone[zone] += 1;
            if !word.is_stop() {
                previous.add_word(ZONES[zone], &word, sink);
            }
        }
        if opening < PAIRED || !word.written().starts_with(|c: char| c.is_ascii()) {
            previous.set(&word);
        }
    });
    counts
}

#[inline]
fn add_masked(group: Group, word: &Word<'_>, sink: &mut Sink<'_>) {
    if word.has_digit {
        sink.build(group, |name| push_masked(word.stem(), name));
    } else {
        sink.features
            .add_hashed(&group, word.hash, &[word.stem()], "");
    }
}

#[inline]
fn add_to_text(word: &Word<'_>, previous: &Previous, sink: &mut Sink<'_>) {
    if word.is_stop() {
        previous.add_word(STOP_WORDS, word, sink);
    } else if word.has_digit {
        previous.add_word(TEXT, word, sink);
        sink.build(SHAPES, |name| push_shape(word.written(), name));
    } else {
        sink.features
            .add_hashed(&TEXT, word.hash, &[word.stem()], word.written());
        if word.gap == Gap::Joined {
            sink.name.clear();
            sink.name.extend([&previous.stem, word.stem()]);
            sink.features.add_word(TEXT, &sink.name, &sink.name);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn groups_and_bits_follow_the_zones() {
        for (place, &zone) in Zone::ALL.iter().enumerate() {
            assert_eq!((zone as usize, zone.name()), (place, ZONES[place].name()));
        }
    }
}
