//! The parts of a rule: a value, and the context on each side of it.

use super::item::Sequence;
use super::token::{self, Text};
use crate::Span;

/// The three parts of a rule, in the order of [`Parts`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Part {
    Before,
    Value,
    After,
}

impl Part {
    pub(super) const ALL: [Self; 3] = [Self::Before, Self::Value, Self::After];

    /// The parts that the search may change. Whole strings have only anchors for context.
    pub(super) fn editable(whole_strings: bool) -> &'static [Self] {
        if whole_strings {
            &[Self::Value]
        } else {
            &Self::ALL
        }
    }

    /// Where this part of a rule for `span` lies, if contexts reach `length` characters.
    pub(super) fn around(self, text: &Text, span: &Span, length: usize) -> Span {
        match self {
            Self::Before => token::before(text, span.start, length),
            Self::Value => span.clone(),
            Self::After => token::after(text, span.end, length),
        }
    }
}

pub(super) type Parts = [Sequence; 3];
