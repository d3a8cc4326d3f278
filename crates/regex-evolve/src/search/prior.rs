//! What a rule costs before it is tried, in bits, and what a mistake costs beside it.
//!
//! Two risks pull against each other. Every item narrows a rule and may miss a future value, so
//! items cost bits: few for what regex writers reach for, many for what looks like memorising. A
//! rule that demands little of the text will match future text by chance, so vagueness costs too.

use foldhash::HashSet;

use super::item::{Atom, Item};
use super::rule::{Part, Parts};
use crate::Corpus;
use crate::pattern::charset::{CharSet, DIGIT, LOWER, NEWLINE, SPACE, UPPER, WORD};
use crate::pattern::node::{Anchor, Count};

const LETTER: u128 = UPPER | LOWER;
const BLANK: u128 = 1 << b' ' | 1 << b'\t';
const MARK: u128 = !(LETTER | DIGIT | SPACE);

#[derive(Debug)]
pub(super) struct Prior {
    /// What one missed or spurious span costs.
    pub(super) mistake: f64,
    /// The share of characters that each ASCII one makes up, and then that of all others.
    shares: [f64; 129],
    group_shares: [(u128, f64); 3],
    /// What a letter or digit of a value costs beyond one of a context.
    memorising: f64,
    accents: CharSet,
    whole_strings: bool,
}

impl Prior {
    pub(super) fn new(corpus: &Corpus, whole_strings: bool, accents: CharSet) -> Self {
        let text = corpus.characters();
        let values: HashSet<_> = corpus
            .marked()
            .iter()
            .map(|span| &text[span.clone()])
            .collect();
        let mut shares: [f64; 129] = std::array::from_fn(usual_share);
        let weight = 1.0 / (text.len() + 500) as f64;
        for &character in text.iter().flatten() {
            shares[(character as usize).min(128)] += weight;
        }
        let total: f64 = shares.iter().sum();
        shares.iter_mut().for_each(|share| *share /= total);
        let spans = corpus.marked().len() as f64;
        // One span among few stands for many more than one among thousands does.
        let mistake = tune!(w0, 8.0) + tune!(w1, 80.0) / spans.sqrt();
        Self {
            mistake: if whole_strings {
                100.0 + mistake
            } else {
                mistake
            },
            group_shares: [DIGIT, UPPER, LOWER].map(|group| (group, sum_shares(&shares, group))),
            shares,
            memorising: tune!(mem, 16.0) / values.len() as f64,
            accents,
            whole_strings,
        }
    }

    pub(super) fn cost(&self, parts: &Parts) -> f64 {
        let counted = if self.whole_strings {
            &Part::ALL[1..2]
        } else {
            &Part::ALL[..]
        };
        let (mut length, mut demand) = (tune!(rule, 2.0), 0.0);
        for &part in counted {
            length += self.length(&parts[part as usize], part);
            demand += self.demand(&parts[part as usize]);
        }
        length + tune!(alpha, 30.0) * (-demand.max(-8.0) / tune!(tau, 12.0)).exp2()
    }

    fn length(&self, items: &[Item], part: Part) -> f64 {
        items
            .iter()
            .map(|item| self.atom_length(&item.atom, part) + count_length(item))
            .sum()
    }

    fn atom_length(&self, atom: &Atom, part: Part) -> f64 {
        match atom {
            Atom::Class(set) => self.class_length(set, part),
            Atom::Word { text, support } => {
                let support = f64::from((*support).max(1));
                let rarity = match part {
                    Part::Value => tune!(wv, 20.0) / (support * support.sqrt()),
                    _ => tune!(wc, 6.0) / support,
                };
                tune!(word, 3.5) + 0.15 * text.chars().count() as f64 + rarity
            }
            Atom::Anchor(Anchor::WordBoundary) => tune!(wb, 1.5),
            Atom::Anchor(_) => tune!(anchor, 2.0),
            Atom::Group(branches) => {
                let each = branches
                    .iter()
                    .map(|branch| tune!(branch, 1.5) + self.length(branch, part));
                each.sum()
            }
            Atom::Given(_) => 1.0,
        }
    }

    fn class_length(&self, set: &CharSet, part: Part) -> f64 {
        if set.contains(char::MAX) {
            let outside = set.complement();
            let crosses_lines = outside.ascii() & NEWLINE == 0;
            let ascii = if outside.ascii() & SPACE == SPACE {
                outside.ascii()
            } else {
                outside.ascii() & !NEWLINE
            };
            let members = self.members_length(&outside.with_ascii(ascii), part);
            return tune!(neg, 2.0)
                + tune!(negm, 0.7) * members
                + if crosses_lines { 0.3 } else { 0.0 };
        }
        self.members_length(set, part) + tune!(item, 0.5)
    }

    fn members_length(&self, set: &CharSet, part: Part) -> f64 {
        let mut rest = set.ascii();
        let mut length = 0.0;
        for (group, bits) in [
            (WORD, tune!(cw, 1.6)),
            (LETTER | DIGIT, 2.6),
            (LETTER, tune!(cl, 2.0)),
            (UPPER, 1.8),
            (LOWER, 2.0),
            (DIGIT, 1.2),
            (SPACE, tune!(cs, 1.0)),
            (BLANK, tune!(cb, 1.2)),
            (1 << b' ', 1.0),
        ] {
            if rest & group == group {
                length += bits;
                rest &= !group;
            }
        }
        let letters = (rest & LOWER | (rest & UPPER) << 32).count_ones();
        let literal = tune!(lit, 3.5)
            + if part == Part::Value {
                self.memorising
            } else {
                0.0
            };
        length += f64::from(letters) * literal
            + f64::from((rest & LETTER).count_ones() - letters) * tune!(case, 0.3);
        length += f64::from((rest & DIGIT).count_ones()) * (literal + tune!(dig, 1.5));
        length += f64::from((rest & !(LETTER | DIGIT)).count_ones()) * tune!(mark, 1.5);
        if set.wide() != self.accents.wide() {
            let alone = |range: &(char, char)| range.0 == range.1 && range.0.is_alphanumeric();
            length += set
                .wide()
                .iter()
                .map(|range| if alone(range) { literal } else { 1.5 })
                .sum::<f64>();
        } else if length == 0.0 && !set.is_empty() {
            length = 3.0;
        }
        length
    }

    /// How unlikely the items are to match at a given place by chance, in bits.
    fn demand(&self, items: &[Item]) -> f64 {
        items.iter().map(|item| self.item_demand(item)).sum()
    }

    fn item_demand(&self, item: &Item) -> f64 {
        let once = match &item.atom {
            Atom::Class(set) => return self.class_demand(set, item.count),
            Atom::Word { text, .. } => tune!(wd, 5.0) + text.chars().take(5).count() as f64,
            Atom::Anchor(Anchor::WordBoundary) => tune!(wbd, 1.0),
            Atom::Anchor(_) => tune!(ad, 4.0),
            Atom::Group(branches) => -branches
                .iter()
                .map(|branch| (-self.demand(branch)).exp2())
                .sum::<f64>()
                .log2(),
            Atom::Given(items) => self.demand(items) + 2.0,
        };
        if item.count.min == 0 {
            once.min(0.0)
        } else {
            once * f64::from(item.count.min)
        }
    }

    fn class_demand(&self, set: &CharSet, count: Count) -> f64 {
        let share = self.share(set);
        let first = (-share.log2()).min(tune!(cap, 5.5));
        let required = match count.min {
            0 => 0.0,
            min => first + f64::from(min.min(5) - 1) * (first * tune!(more, 0.35)),
        };
        // Each length that a run may have is another chance to match.
        let lengths = (1.0 / (1.03 - share)).clamp(1.0, f64::from(count.max - count.min) + 1.0);
        required - tune!(loose, 1.0) * lengths.log2()
    }

    /// The share of text that a class matches. Some letters or digits count as a good part of
    /// their kind, so that spelling out a value earns little.
    fn share(&self, set: &CharSet) -> f64 {
        let marks = set.ascii() & (MARK | SPACE);
        let mut share = if marks.count_ones() > 32 {
            let all =
                1.0 - self.shares[128] - self.group_shares.iter().map(|group| group.1).sum::<f64>();
            all - sum_shares(&self.shares, (MARK | SPACE) & !marks)
        } else {
            sum_shares(&self.shares, marks)
        };
        for (group, whole) in self.group_shares {
            match set.ascii() & group {
                0 => {}
                members if members == group => share += whole,
                _ => share += whole * 0.5,
            }
        }
        if !set.wide().is_empty() {
            share += self.shares[128] * if set.as_single().is_some() { 0.2 } else { 1.0 };
        }
        share.clamp(1e-6, 1.0)
    }
}

fn count_length(item: &Item) -> f64 {
    let Count { min, max, lazy } = item.count;
    let is_wide = item
        .set()
        .is_some_and(|set| set.as_single().is_none_or(|single| single == ' '));
    let length = match (min, max) {
        (1, 1) if is_wide => tune!(once, 0.5),
        (1, 1) => 0.0,
        (0, 1) => tune!(opt, 1.0),
        (1, Count::UNBOUNDED) if is_wide => 0.5,
        (0, Count::UNBOUNDED) if is_wide => tune!(star, 0.8),
        (0 | 1, Count::UNBOUNDED) => 2.0,
        (_, Count::UNBOUNDED) => tune!(least, 2.5) + f64::from(min).log2(),
        _ if min == max => tune!(exact, 0.7) + tune!(exl, 0.7) * f64::from(min).log2(),
        _ => tune!(range, 3.0) + f64::from(max).log2(),
    };
    length + if lazy { tune!(lazy, 1.0) } else { 0.0 }
}

fn sum_shares(shares: &[f64; 129], mut set: u128) -> f64 {
    let mut sum = 0.0;
    while set != 0 {
        sum += shares[set.trailing_zeros() as usize];
        set &= set - 1;
    }
    sum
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
