use std::hash::BuildHasher;
use std::sync::Arc;

use foldhash::quality::FixedState;

use super::item::{Item, Sequence, node_of, tidy};
use super::prior::Prior;
use super::token::{self, Text};
use crate::Span;
use crate::pattern::ambiguity::is_ambiguous;
use crate::pattern::node::Node;

/// Rules that write out to more states than this are never worth their length.
const MAX_SIZE: usize = 400;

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

/// One alternative of a learned pattern: a value, and the context on each side of it.
#[derive(Debug)]
pub(super) struct Rule {
    pub(super) parts: Parts,
    pub(super) node: Node,
    /// What the rule costs before it has been tried, in bits.
    pub(super) cost: f64,
    pub(super) fingerprint: u64,
}

impl Rule {
    /// Gives `None` for parts that must not be printed: ambiguous, huge, or able to extract nothing.
    pub(super) fn new(parts: Parts, prior: &Prior) -> Option<Arc<Self>> {
        let mut parts = parts.map(tidy);
        trim_idle_context(&mut parts[Part::Before as usize]);
        let [before, value, after] = [0, 1, 2].map(|part| node_of(&parts[part]));
        if value.can_match_empty() {
            return None;
        }
        let has_context = !parts[0].iter().chain(&parts[2]).all(Item::is_anchor);
        let node = Node::concat([
            before,
            if has_context { value.capture() } else { value },
            after,
        ]);
        if node.size() > MAX_SIZE || node.any(&repeats_nothing) || is_ambiguous(&node) {
            return None;
        }
        let fingerprint = FixedState::default().hash_one(&parts);
        Some(Arc::new(Self {
            cost: prior.cost(&parts),
            parts,
            node,
            fingerprint,
        }))
    }
}

/// A rule that opens with `.*` or the like takes quadratic time in backtracking engines.
fn trim_idle_context(before: &mut Sequence) {
    let idle = before
        .iter()
        .take_while(|item| item.count.min == 0 && item.count.is_unbounded())
        .count();
    before.drain(..idle);
}

fn repeats_nothing(node: &Node) -> bool {
    matches!(node, Node::Repeat(body, _) if body.can_match_empty())
}
