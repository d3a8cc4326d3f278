//! How unlikely items are to match at a given place by chance, in bits.

use crate::Corpus;
use crate::pattern::charset::{CharSet, DIGIT, LETTER, LOWER, UPPER, ascii_set};
use crate::pattern::node::{Anchor, Count};
use crate::search::item::{Atom, Item};
use crate::search::part::Part;

/// The most that one character counts, since even rare ones come in clusters.
const MAX_CHARACTER: f64 = 5.5;
/// A mark that is rare in any text, and so tells what kind of value holds it.
const SIGN: f64 = 12.0;
const SIGNS: u128 = ascii_set("@$%#");
/// What each further character of a run adds, as a share of the first.
const FURTHER: f64 = 0.35;
const BEYOND_ASCII: usize = 128;

#[derive(Debug)]
pub(super) struct Specificity {
    /// The share of characters that each ASCII one makes up, and then that of all others.
    shares: [f64; 129],
    kind_shares: [(u128, f64); 3],
}

impl Specificity {
    pub(super) fn new(corpus: &Corpus) -> Self {
        let text = corpus.characters();
        let mut shares: [f64; 129] = std::array::from_fn(usual_share);
        let weight = 1.0 / (text.len() + 500) as f64;
        for &character in text.iter().flatten() {
            shares[(character as usize).min(BEYOND_ASCII)] += weight;
        }
        let total: f64 = shares.iter().sum();
        shares.iter_mut().for_each(|share| *share /= total);
        Self {
            kind_shares: [DIGIT, UPPER, LOWER].map(|kind| (kind, sum_shares(&shares, kind))),
            shares,
        }
    }

    pub(super) fn of_items(&self, items: &[Item], part: Part) -> f64 {
        let takes_newline = |index: usize| {
            let set = items.get(index).and_then(Item::set);
            set.is_some_and(|set| set.contains('\n'))
        };
        // An anchor beside a line break says nothing new.
        let counted = items.iter().enumerate().filter(|(index, item)| {
            !item.is_anchor() || !takes_newline(index + 1) && !takes_newline(index.wrapping_sub(1))
        });
        counted.map(|(_, item)| self.of_item(item, part)).sum()
    }

    fn of_item(&self, item: &Item, part: Part) -> f64 {
        let once = match &item.atom {
            Atom::Class(set)
                if part == Part::Value && item.is_literal() && set.ascii() & SIGNS != 0 =>
            {
                SIGN
            }
            Atom::Class(set) => return self.of_class(set, item.count),
            // Spelling out more of a value earns nothing.
            Atom::Word { .. } if part == Part::Value => 7.0,
            Atom::Word { text, .. } => 5.0 + text.chars().take(5).count() as f64,
            Atom::Anchor(Anchor::WordBoundary) => 1.0,
            Atom::Anchor(_) => 4.0,
            Atom::Group(branches) => {
                let chances = branches
                    .iter()
                    .map(|branch| (-self.of_items(branch, part)).exp2());
                -chances.sum::<f64>().log2()
            }
            Atom::Given(items) => self.of_items(items, part) + 2.0,
            // What has a telling shape is seldom anything else, and needs no context.
            Atom::Shape(items) => 2.0 * self.of_items(items, part),
        };
        match item.count.min {
            0 => once.min(0.0),
            min => once * f64::from(min),
        }
    }

    fn of_class(&self, set: &CharSet, count: Count) -> f64 {
        let share = self.share(set);
        let first = (-share.log2()).min(MAX_CHARACTER);
        let required = match count.min {
            0 => 0.0,
            min => first * (1.0 + FURTHER * f64::from(min.min(5) - 1)),
        };
        // Each length that a run may have is another chance to match.
        let lengths = (1.0 / (1.03 - share)).clamp(1.0, f64::from(count.max - count.min) + 1.0);
        required - lengths.log2()
    }

    /// The share of text that a class matches. Some letters or digits count as a good part of
    /// their kind, so that spelling out a value earns little.
    fn share(&self, set: &CharSet) -> f64 {
        const MARKS: u128 = !(LETTER | DIGIT);
        let (marks, wide) = (set.ascii() & MARKS, self.shares[BEYOND_ASCII]);
        let mut share = if marks.count_ones() > 32 {
            let kinds: f64 = self.kind_shares.iter().map(|kind| kind.1).sum();
            1.0 - wide - kinds - sum_shares(&self.shares, MARKS & !marks)
        } else {
            sum_shares(&self.shares, marks)
        };
        for (kind, whole) in self.kind_shares {
            match set.ascii() & kind {
                0 => {}
                members if members == kind => share += whole,
                _ => share += whole * 0.5,
            }
        }
        if !set.wide().is_empty() {
            share += wide * if set.as_single().is_some() { 0.2 } else { 1.0 };
        }
        share.clamp(1e-6, 1.0)
    }
}

fn sum_shares(shares: &[f64; 129], set: u128) -> f64 {
    let members = CharSet::of_ascii(set).ascii_members();
    members.map(|member| shares[member as usize]).sum()
}

/// A character's rough share of text at large, which steadies the count from a few examples.
fn usual_share(code: usize) -> f64 {
    match code as u8 {
        b'a'..=b'z' => 0.56 / 26.0,
        b'A'..=b'Z' => 0.07 / 26.0,
        b'0'..=b'9' => 0.08 / 10.0,
        b' ' => 0.14,
        b'\n' | b'.' | b',' | 128 => 0.02,
        b'!'..=b'~' | b'\t' => 0.003,
        _ => 0.0,
    }
}
