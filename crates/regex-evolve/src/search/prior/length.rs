//! How many bits it takes to write items down, in a code that is short for what people write.

use foldhash::HashSet;

use crate::pattern::charset::{
    CharSet, DIGIT, LETTER, LOWER, NEWLINE, SPACE, UPPER, WORD, ascii_set,
};
use crate::pattern::node::{Anchor, Count};
use crate::search::item::{Atom, Item};
use crate::search::part::Part;
use crate::search::token::{self, Text};
use crate::{Corpus, Span};

/// The kinds of character that a class can name whole, widest first.
const KINDS: [(u128, f64); 9] = [
    (WORD, 1.6),
    (LETTER | DIGIT, 2.6),
    (LETTER, 2.0),
    (UPPER, 1.8),
    (LOWER, 2.0),
    (DIGIT, 1.2),
    (SPACE, 1.0),
    (ascii_set(" \t"), 1.2),
    (ascii_set(" "), 1.0),
];
const MARK: f64 = 1.5;
/// A letter or a word, before what its rarity adds.
const LITERAL: f64 = 3.5;
/// Digits are seldom constant, and cost this much more.
const LITERAL_DIGIT: f64 = 3.0;
/// A letter or digit beside whole kinds, as in `[\dS]`, is likely there for one example.
const STRAY: f64 = 4.0;
const BRANCH: f64 = 2.0;
/// A common shape, before what many examples add.
const SHAPE: f64 = 4.0;
/// A list of names in a shape, such as the months', is one idea however long it is.
const LONGEST_SHAPE: f64 = 40.0;
const BRACKETS: u128 = ascii_set("()[]<>");
/// How far from a span a letter counts as its context.
const BESIDE: usize = 10;

#[derive(Debug)]
pub(super) struct Length {
    spans: f64,
    /// How many different values there are.
    values: f64,
    /// The space, and all letters, if the values lack them.
    foreign: u128,
    /// For each part, how surprising it is that a word there starts or ends with each letter.
    surprises: [[f64; 26]; 3],
    accents: CharSet,
}

fn bits_if(condition: bool, bits: f64) -> f64 {
    if condition { bits } else { 0.0 }
}

impl Length {
    pub(super) fn new(corpus: &Corpus, accents: CharSet) -> Self {
        let (text, marked) = (corpus.characters(), corpus.marked());
        let values: HashSet<_> = marked.iter().map(|span| &text[span.clone()]).collect();
        let characters = values.iter().flat_map(|value| value.iter().flatten());
        let used = characters
            .filter(|character| character.is_ascii())
            .fold(0, |used, &character| used | 1u128 << character as u32);
        let kinds = [ascii_set(" "), LETTER].into_iter();
        Self {
            spans: marked.len() as f64,
            values: values.len() as f64,
            foreign: kinds.filter(|kind| used & kind == 0).sum(),
            surprises: Part::ALL.map(|part| surprises(text, marked, part)),
            accents,
        }
    }

    pub(super) fn of_part(&self, items: &[Item], part: Part) -> f64 {
        let outermost = match part {
            Part::Before => items.first(),
            Part::Value => None,
            Part::After => items.last(),
        };
        // A run there only uses up text, which steers later matches by luck. A line break there is
        // lost to the next match, and missing at the ends of the text, as an anchor never is.
        let is_greedy = |item: &Item| item.count.is_unbounded() || item.single() == Some('\n');
        self.of_items(items, part) + bits_if(outermost.is_some_and(is_greedy), 3.0)
    }

    fn of_items(&self, items: &[Item], part: Part) -> f64 {
        let previous = std::iter::once(None).chain(items.iter().map(Some));
        let each = previous.zip(items).map(|(previous, item)| match previous {
            // A mark that goes on from a literal, as in `http://`, is no new idea.
            Some(previous) if previous.is_literal() && is_mark(item) => {
                if previous == item {
                    0.1
                } else {
                    1.0
                }
            }
            _ => {
                self.of_item(item, part)
                    + bits_if(
                        previous.is_some_and(|previous| overlap(previous, item)),
                        1.0,
                    )
            }
        });
        each.sum()
    }

    fn of_item(&self, item: &Item, part: Part) -> f64 {
        let atom = match &item.atom {
            Atom::Class(set) => self.of_class(set, part) + self.misfit(set, item.count, part),
            Atom::Word { text, support } => {
                let support = f64::from((*support).max(1));
                let rarity = match part {
                    Part::Value => 20.0 / support.powf(1.5) + 0.7 * (self.values / support).log2(),
                    _ => 6.0 / support - 6.0 / self.spans + 0.5 * (self.spans / support).log2(),
                };
                LITERAL + 0.15 * text.chars().count() as f64 + rarity
            }
            Atom::Anchor(Anchor::WordBoundary) => 1.5,
            Atom::Anchor(_) => 2.0,
            Atom::Group(branches) => {
                let each = branches.iter().map(|branch| self.of_items(branch, part));
                each.map(|length| BRANCH + length).sum()
            }
            Atom::Given(_) => 1.0,
            // The more examples there are, the less a shape knows that they do not.
            Atom::Shape(items) => {
                let length = self.of_items(items, part).min(LONGEST_SHAPE);
                SHAPE + 0.35 * self.spans / (self.spans + 40.0) * length
            }
        };
        atom + of_count(item)
    }

    /// What a class costs for being looser or tighter than the examples warrant.
    fn misfit(&self, set: &CharSet, count: Count, part: Part) -> f64 {
        let is_wild = set.contains(char::MAX) && set.ascii() | NEWLINE == u128::MAX;
        let crosses_lines = set.contains('\n');
        if part != Part::Value {
            // A wildcard lets a rule lean on anything that happens to be far away.
            return bits_if(is_wild, if crosses_lines { 30.0 } else { 4.0 });
        }
        let is_loose = set.ascii() & self.foreign != 0;
        // A few values of one length do not show that all have it, least of all if they are words.
        let tightness = match (count.min, count.max) {
            (0 | 1, Count::UNBOUNDED) | (0, 1) => 0.0,
            _ if set.ascii().count_ones() < 10 => 0.0,
            (1, 1) => (12.0 / self.values).min(3.0),
            _ if set.ascii() & LETTER == 0 => 2.0 / self.values,
            _ => 12.0 / self.values,
        };
        bits_if(
            is_wild,
            if crosses_lines || !count.is_unbounded() {
                4.0
            } else {
                1.0
            },
        ) + bits_if(is_loose, 0.35 * (2.0 * self.values).log2())
            + tightness
    }

    fn of_class(&self, set: &CharSet, part: Part) -> f64 {
        if !set.contains(char::MAX) {
            let has_kinds = set.ascii() & WORD != 0;
            return 0.5
                + self.of_members(set, part)
                + bits_if(has_kinds && set.ascii() & !WORD != 0, 1.0)
                + bits_if(has_kinds && (set.ascii() & BRACKETS).count_ones() == 1, 1.5);
        }
        // Keeping within a line is the usual thing, so the line break is listed free.
        let outside = set.complement();
        let free = if outside.ascii() & SPACE == SPACE {
            0
        } else {
            NEWLINE
        };
        let listed = outside.with_ascii(outside.ascii() & !free);
        2.0 + 0.7 * self.of_members(&listed, part)
            + bits_if(listed.ascii() & WORD != 0, 4.0)
            + bits_if(set.contains('\n'), 1.5)
    }

    fn of_members(&self, set: &CharSet, part: Part) -> f64 {
        let (mut rest, mut length) = (set.ascii(), 0.0);
        for (kind, bits) in KINDS {
            if rest & kind == kind {
                length += bits;
                rest &= !kind;
            }
        }
        let literal = LITERAL
            + bits_if(set.ascii() & !rest & WORD != 0, STRAY)
            + bits_if(part == Part::Value, 16.0 / self.values);
        let letters = CharSet::of_ascii(rest & LOWER | (rest & UPPER) << 32);
        for letter in letters.ascii_members() {
            length += literal + self.surprises[part as usize][letter as usize - 'a' as usize];
        }
        let in_both_cases = rest & LOWER & (rest & UPPER) << 32;
        length += 0.3 * f64::from(in_both_cases.count_ones())
            + (literal + LITERAL_DIGIT) * f64::from((rest & DIGIT).count_ones())
            + MARK * f64::from((rest & !(LETTER | DIGIT)).count_ones());
        match set.wide() {
            [] => length,
            wide if wide == self.accents.wide() => {
                length + if set.ascii() == 0 { 3.0 } else { 1.0 }
            }
            wide => {
                let is_literal =
                    |&(first, last): &(char, char)| first == last && first.is_alphanumeric();
                length
                    + wide
                        .iter()
                        .map(|range| if is_literal(range) { literal } else { MARK })
                        .sum::<f64>()
            }
        }
    }
}

fn is_mark(item: &Item) -> bool {
    item.count == Count::ONCE
        && item
            .single()
            .is_some_and(|single| single.is_ascii_punctuation())
}

/// Whether two runs can trade characters, which is hard to read and slow to backtrack over.
fn overlap(first: &Item, second: &Item) -> bool {
    let sets = first.set().zip(second.set());
    first.count.is_unbounded()
        && second.count.is_unbounded()
        && sets.is_some_and(|(first, second)| first.intersects(second))
}

fn of_count(item: &Item) -> f64 {
    let Count { min, max, lazy } = item.count;
    let is_wide = item.set().is_some() && item.single().is_none_or(|single| single == ' ');
    let length = match (min, max) {
        (1, 1 | Count::UNBOUNDED) if is_wide => 0.5,
        (1, 1) => 0.0,
        (0, 1) => 1.0,
        (0, Count::UNBOUNDED) if is_wide => 0.8,
        (0 | 1, Count::UNBOUNDED) => 2.0,
        (_, Count::UNBOUNDED) => 2.5 + f64::from(min).log2(),
        _ if min == max => 0.7 + 0.7 * f64::from(min).log2(),
        _ => 3.0 + f64::from(max).log2(),
    };
    length + bits_if(lazy, 1.0)
}

/// In bits, by the share of spans that have the letter at an end of a word of the part.
fn surprises(text: &Text, marked: &[Span], part: Part) -> [f64; 26] {
    let mut counts = [0u32; 26];
    for span in marked {
        let mut seen = [false; 26];
        for word in token::tokens(text, part.around(text, span, BESIDE)) {
            let ends = [text[word.start], text[word.end - 1]].into_iter().flatten();
            for letter in ends.filter(char::is_ascii_alphabetic) {
                seen[letter.to_ascii_lowercase() as usize - 'a' as usize] = true;
            }
        }
        for (count, seen) in counts.iter_mut().zip(seen) {
            *count += u32::from(seen);
        }
    }
    counts.map(|count| (marked.len() as f64 / f64::from(count.max(1))).log2())
}
