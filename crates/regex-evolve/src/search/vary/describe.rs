//! Turns a stretch of the examples into items that match it, at a random level of generality.

use super::{Editor, Evidence};
use crate::Span;
use crate::pattern::charset::{CharSet, DIGIT, LOWER, NEWLINE, SPACE, UPPER, WORD};
use crate::pattern::node::Count;
use crate::search::item::{Atom, Item, Sequence};
use crate::search::part::{Part, Parts};
use crate::search::token::{self, Kind};

/// Longer texts are never described token by token.
const MAX_TOKENS: usize = 16;
/// Longer words are never spelled out.
const MAX_WORD: usize = 32;

impl Editor<'_> {
    pub(super) fn describe(&mut self, range: Span, part: Part) -> Sequence {
        let tokens = token::tokens(self.task.text(), range);
        let mut items = Vec::new();
        let by_tokens = if part == Part::Value { 0.55 } else { 0.8 };
        let (head, tail) =
            if tokens.len() <= 1 || tokens.len() <= MAX_TOKENS && self.chance(by_tokens) {
                (tokens.len(), 0)
            } else {
                let head = self
                    .weighted(&[(6, 0), (3, 1), (2, 2), (1, 3), (2, 4)])
                    .min(tokens.len() - 1);
                (
                    head,
                    self.weighted(&[(6, 0), (2, 1), (1, 2), (1, 3)])
                        .min(tokens.len() - 1 - head),
                )
            };
        for token in &tokens[..head] {
            self.describe_token(token.clone(), part, &mut items);
        }
        if head < tokens.len() {
            let set = self.run_class(tokens[head].start..tokens[tokens.len() - 1 - tail].end);
            let lazy = set.contains(char::MAX) && self.chance(0.15);
            items.push(Item::class(
                set,
                Count {
                    lazy,
                    ..Count::PLUS
                },
            ));
        }
        for token in &tokens[tokens.len() - tail..] {
            self.describe_token(token.clone(), part, &mut items);
        }
        items
    }

    /// A marked span as a common shape, with whatever else it holds on each side.
    pub(super) fn shaped(&mut self, span: &Span) -> Option<Sequence> {
        let task = self.task;
        let index = task
            .corpus
            .marked()
            .partition_point(|marked| marked.start < span.start);
        let sighting = self.pick(task.shapes.get(index)?)?;
        let mut items = self.describe(span.start..sighting.stretch.start, Part::Value);
        items.push(sighting.item.clone());
        items.extend(self.describe(sighting.stretch.end..span.end, Part::Value));
        Some(items)
    }

    /// Replaces the value by a common shape that one right match has.
    pub(super) fn reshape(&mut self, parts: &mut Parts, evidence: &Evidence<'_>) -> Option<()> {
        let found = self.pick(&evidence.right)?;
        parts[Part::Value as usize] = self.shaped(&found.value)?;
        self.recover(parts, evidence);
        Some(())
    }

    /// A class for all of `range`: what it holds, or anything but what ends it.
    pub(super) fn run_class(&mut self, range: Span) -> CharSet {
        let text = self.task.text();
        let inside = self.task.kin(token::characters(text, range.clone()));
        if self.chance(0.45) {
            return self.round_up(&inside);
        }
        let mut outside = CharSet::of_ascii(0);
        if let Some(stop) = text[range.end].filter(|&stop| token::kind(stop) == Kind::Mark)
            && !inside.contains(stop)
            && self.chance(0.75)
        {
            outside = CharSet::single(stop);
        }
        for (blanks, probability) in [(SPACE, 0.5), (NEWLINE, 0.7)] {
            if inside.ascii() & blanks == 0 && self.chance(probability) {
                outside = outside.with_ascii(outside.ascii() | blanks);
            }
        }
        self.task.adapt(&outside.complement())
    }

    /// Often widens a class with letters to all letters, or to `\w`.
    pub(super) fn round_up(&mut self, set: &CharSet) -> CharSet {
        let has_letters = set.ascii() & (UPPER | LOWER) != 0;
        let extra = if has_letters {
            self.weighted(&[(3, 0), (1, UPPER | LOWER), (5, WORD)])
        } else {
            0
        };
        self.task.adapt(&set.with_ascii(set.ascii() | extra))
    }

    fn describe_token(&mut self, token: Span, part: Part, items: &mut Sequence) {
        let characters = token::characters(self.task.text(), token.clone());
        let Some(first) = characters.clone().next() else {
            return;
        };
        let exact = Count::between(token.len() as u32, token.len() as u32);
        match token::kind(first) {
            Kind::Mark => items.push(Item::character(first)),
            Kind::Blanks => {
                let own = self.task.kin(characters);
                let set = if own.as_single().is_some() && self.chance(0.6) {
                    own
                } else {
                    self.task.blanks().union(&own)
                };
                let single = if token.len() == 1 { 6 } else { 0 };
                items.push(Item::class(
                    set,
                    self.weighted(&[(single, Count::ONCE), (3, Count::PLUS), (1, Count::STAR)]),
                ));
            }
            Kind::Digits => {
                let digits = self.task.kin(characters.clone());
                match self.below(20) {
                    0 => {
                        let fixed = 1 + self.below(token.len().min(2));
                        items.extend(characters.take(fixed).map(Item::character));
                        let rest = (token.len() - fixed) as u32;
                        items.push(Item::class(digits, Count::between(rest, rest)));
                    }
                    1 => items.push(Item::class(
                        digits.union(&self.task.class(WORD)),
                        Count::PLUS,
                    )),
                    2..8 => items.push(Item::class(digits, exact)),
                    _ => items.push(Item::class(digits, Count::PLUS)),
                }
            }
            Kind::Letters(_) => {
                let word: String = characters.collect();
                let support = self.task.support(&word, part);
                let literal = match (part, support) {
                    _ if token.len() > MAX_WORD => 0.0,
                    (Part::Value, ..=1) => 0.1,
                    (Part::Value, _) => 0.5,
                    _ => 0.7,
                };
                if !self.chance(literal) {
                    items.extend(self.word_shape(&word));
                } else if token.len() == 1 {
                    items.push(Item::character(first));
                } else {
                    items.push(Item::once(Atom::Word {
                        text: word.into(),
                        support,
                    }));
                }
            }
        }
    }

    /// Classes that match a word and others like it.
    pub(super) fn word_shape(&mut self, word: &str) -> Sequence {
        let length = word.chars().count();
        let own = self.task.kin(word.chars());
        let mut letters = word.chars();
        let Some(first) = letters.next() else {
            return Vec::new();
        };
        let rest = self.task.kin(letters);
        match self.below(12) {
            0 | 1 if length <= 4 => word.chars().map(either_case).collect(),
            2 if length <= 4 => vec![Item::class(
                self.round_up(&own),
                Count::between(length as u32, length as u32),
            )],
            3 if length > 1 => {
                let fixed = 1 + self.below(2.min(length - 1));
                let mut items: Sequence = word.chars().take(fixed).map(Item::character).collect();
                items.push(Item::class(self.round_up(&rest), Count::PLUS));
                items
            }
            4..9 if length > 1 && first.is_uppercase() => {
                let capital = self.task.kin([first].into_iter());
                let capital = if first.is_ascii() || token::kind(first) != Kind::Letters(0) {
                    capital
                } else {
                    self.task.class(UPPER).union(&capital)
                };
                vec![
                    Item::class(capital, Count::ONCE),
                    Item::class(self.round_up(&rest), Count::PLUS),
                ]
            }
            _ if length == 1 && self.chance(0.5) => vec![Item::class(own, Count::ONCE)],
            _ => vec![Item::class(self.round_up(&own), Count::PLUS)],
        }
    }

    /// One of the classes that regex writers reach for.
    pub(super) fn common_class(&mut self) -> CharSet {
        match self.below(10) {
            0 | 1 => self.task.class(WORD),
            2 => self.task.class(DIGIT),
            3 => self.task.class(UPPER),
            4 => self.task.class(LOWER),
            5 => self.task.class(UPPER | LOWER),
            6 => self.task.blanks(),
            7 => self.task.all_but(SPACE),
            8 => self.task.all_but(NEWLINE),
            _ => {
                let outside = self.weighted(&[(2, WORD), (1, DIGIT)]);
                self.task.all_but(outside)
            }
        }
    }
}

pub(super) fn either_case(letter: char) -> Item {
    let cases = letter
        .to_lowercase()
        .take(1)
        .chain(letter.to_uppercase().take(1));
    Item::class(
        cases.fold(CharSet::single(letter), |set, case| {
            set.union(&CharSet::single(case))
        }),
        Count::ONCE,
    )
}
