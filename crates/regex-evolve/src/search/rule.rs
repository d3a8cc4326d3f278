use std::hash::BuildHasher;
use std::sync::Arc;

use foldhash::quality::FixedState;

use super::item::{Item, Sequence, node_of, tidy};
use super::part::{Part, Parts};
use super::prior::Prior;
use crate::pattern::ambiguity::is_ambiguous;
use crate::pattern::node::Node;

/// Rules that write out to more states than this are never worth their length.
const MAX_SIZE: usize = 400;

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
