//! Matches items against the few characters in or beside one span, keeping every way at once.

use super::item::{Atom, Item};
use super::part::Part;
use super::token::{self, Text};
use crate::Span;
use crate::pattern::node::Anchor;

/// A set of places in a window: bit n is the place before its character n.
pub(super) type Places = u128;

const MAX_LENGTH: usize = Places::BITS as usize - 1;
const CONTEXT_LENGTH: usize = 72;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    Forward,
    Backward,
}

pub(super) struct Window<'a> {
    text: &'a Text,
    range: Span,
    /// Where the part may start.
    pub(super) from: Places,
    /// Where it may end.
    pub(super) to: Places,
}

impl<'a> Window<'a> {
    /// The text that a part of a rule must match to extract `span`, unless the span is too long.
    pub(super) fn new(text: &'a Text, span: &Span, part: Part) -> Option<Self> {
        let range = part.around(text, span, CONTEXT_LENGTH);
        if range.len() > MAX_LENGTH {
            return None;
        }
        let (first, last, all) = (1, 1 << range.len(), between(0, range.len() as u32));
        let (from, to) = match part {
            Part::Before => (all, last),
            Part::Value => (first, last),
            Part::After => (first, all),
        };
        Some(Self {
            text,
            range,
            from,
            to,
        })
    }

    /// The corpus's positions between two places.
    pub(super) fn positions(&self, from: u32, to: u32) -> Span {
        self.range.start + from as usize..self.range.start + to as usize
    }

    fn places(&self, test: impl Fn(usize) -> bool) -> Places {
        (self.range.start..=self.range.end).rfold(0, |places, position| {
            places << 1 | Places::from(test(position))
        })
    }

    /// The places between tokens, and the window's ends.
    pub(super) fn edges(&self) -> Places {
        self.places(|position| token::is_edge(self.text, position)) | 1 | 1 << self.range.len()
    }

    fn holding(&self, test: impl Fn(char) -> bool) -> Places {
        let characters = self.text[self.range.clone()].iter();
        characters.rfold(0, |places, character| {
            places << 1 | Places::from(character.is_some_and(&test))
        })
    }

    /// Where the items lead from any of `places`.
    pub(super) fn reach(&self, items: &[Item], places: Places, direction: Direction) -> Places {
        let next = |places, item| self.reach_item(item, places, direction);
        match direction {
            Direction::Forward => items.iter().fold(places, next),
            Direction::Backward => items.iter().rfold(places, next),
        }
    }

    /// For each gap between the items, ends included, the places that it can be at.
    pub(super) fn trail(
        &self,
        items: &[Item],
        places: Places,
        direction: Direction,
    ) -> Vec<Places> {
        let mut trail = vec![places; items.len() + 1];
        for step in 0..items.len() {
            match direction {
                Direction::Forward => {
                    trail[step + 1] = self.reach_item(&items[step], trail[step], direction)
                }
                Direction::Backward => {
                    let index = items.len() - 1 - step;
                    trail[index] = self.reach_item(&items[index], trail[index + 1], direction);
                }
            }
        }
        trail
    }

    /// What the items in `range` take when all the items match greedily, if they match.
    pub(super) fn taken(&self, items: &[Item], range: Span) -> Option<Span> {
        let ends = self.reach(&items[range.end..], self.to, Direction::Backward);
        let starts = self.reach(&items[range.clone()], ends, Direction::Backward)
            & self.reach(&items[..range.start], self.from, Direction::Forward);
        let start = if range.start == 0 && starts != 0 {
            starts.trailing_zeros()
        } else {
            starts.checked_ilog2()?
        };
        let end =
            (self.reach(&items[range], 1 << start, Direction::Forward) & ends).checked_ilog2()?;
        Some(self.positions(start, end))
    }

    fn reach_item(&self, item: &Item, mut places: Places, direction: Direction) -> Places {
        if places == 0 {
            return 0;
        }
        let members = item
            .set()
            .map_or(0, |set| self.holding(|character| set.contains(character)));
        let once = |places: Places| match (&item.atom, direction) {
            (Atom::Class(_), Direction::Forward) => (places & members) << 1,
            (Atom::Class(_), Direction::Backward) => places >> 1 & members,
            (Atom::Word { text, .. }, _) => self.reach_word(text, places, direction),
            (Atom::Anchor(anchor), _) => {
                places & self.places(|position| self.holds(*anchor, position))
            }
            (Atom::Group(branches), _) => branches
                .iter()
                .fold(0, |all, branch| all | self.reach(branch, places, direction)),
            (Atom::Given(items) | Atom::Shape(items), _) => self.reach(items, places, direction),
        };
        for _ in 0..item.count.min {
            places = once(places);
        }
        let mut newest = places;
        for _ in item.count.min..item.count.max {
            newest = once(newest) & !places;
            if newest == 0 {
                break;
            }
            places |= newest;
        }
        places
    }

    fn reach_word(&self, word: &str, places: Places, direction: Direction) -> Places {
        let length = word.chars().count();
        let starts = self.places(|start| {
            start + length <= self.range.end
                && word
                    .chars()
                    .zip(&self.text[start..])
                    .all(|(a, b)| Some(a) == *b)
        });
        match direction {
            Direction::Forward => (places & starts).unbounded_shl(length as u32),
            Direction::Backward => places.unbounded_shr(length as u32) & starts,
        }
    }

    fn holds(&self, anchor: Anchor, position: usize) -> bool {
        let (before, after) = (
            position.checked_sub(1).and_then(|before| self.text[before]),
            self.text[position],
        );
        let in_word = |side: Option<char>| {
            side.is_some_and(|side| side.is_ascii_alphanumeric() || side == '_')
        };
        match anchor {
            Anchor::LineStart => before.is_none_or(|before| before == '\n'),
            Anchor::LineEnd => after.is_none_or(|after| after == '\n'),
            Anchor::WordBoundary => in_word(before) != in_word(after),
            Anchor::NotWordBoundary => in_word(before) == in_word(after),
        }
    }
}

/// The places from `first` to `last`, both included.
pub(super) fn between(first: u32, last: u32) -> Places {
    Places::MAX >> (Places::BITS - 1 - last) & Places::MAX << first
}
