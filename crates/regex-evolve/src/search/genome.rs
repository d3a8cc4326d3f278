use std::sync::{Arc, OnceLock};

use super::rule::Rule;
use crate::Pattern;
use crate::eval::Match;
use crate::pattern::node::Node;

/// A set of marked spans, by index.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct SpanSet(Vec<u64>);

impl SpanSet {
    pub(super) fn new(spans: usize) -> Self {
        Self(vec![0; spans.div_ceil(64)])
    }

    pub(super) fn insert(&mut self, span: usize) {
        self.0[span / 64] |= 1 << (span % 64);
    }

    pub(super) fn contains(&self, span: usize) -> bool {
        self.0[span / 64] >> (span % 64) & 1 == 1
    }

    pub(super) fn extend(&mut self, other: &Self) {
        self.0
            .iter_mut()
            .zip(&other.0)
            .for_each(|(word, other)| *word |= other);
    }

    pub(super) fn count_outside(&self, other: &Self) -> u32 {
        self.0
            .iter()
            .zip(&other.0)
            .map(|(word, other)| (word & !other).count_ones())
            .sum()
    }
}

/// What a genome extracted. Selection reads the counts, and mutation aims at the mistakes.
#[derive(Debug)]
pub(super) struct Report {
    /// The rules' costs and the mistakes', in bits.
    pub(super) cost: f64,
    pub(super) hits: SpanSet,
    pub(super) right: usize,
    pub(super) wrong: usize,
    pub(super) missed: usize,
    /// The matches that are neither right nor wrong.
    pub(super) unknown: u32,
    /// The part of the cost that is not for missed spans.
    pub(super) outlay: f64,
    /// A bit for each rule that matched anything.
    pub(super) active: u64,
    pub(super) right_matches: Vec<Match>,
    pub(super) wrong_matches: Vec<Match>,
}

impl Report {
    pub(super) fn is_faultless(&self) -> bool {
        self.wrong == 0 && self.missed == 0
    }
}

/// Rules, of which the first that matches at a place wins.
#[derive(Clone, Debug)]
pub(super) struct Genome {
    pub(super) rules: Vec<Arc<Rule>>,
    /// The cost past which evaluation gives up.
    pub(super) ceiling: f64,
    /// Set by evaluation, unless it gave up.
    pub(super) report: OnceLock<Arc<Report>>,
}

impl Genome {
    /// As many as [`Report::active`] has bits for.
    pub(super) const MAX_RULES: usize = 64;

    pub(super) fn new(rules: Vec<Arc<Rule>>) -> Self {
        Self {
            rules,
            ceiling: f64::INFINITY,
            report: OnceLock::new(),
        }
    }

    pub(super) fn report(&self) -> Option<&Report> {
        self.report.get().map(Arc::as_ref)
    }

    pub(super) fn cost(&self) -> f64 {
        self.report().map_or(f64::INFINITY, |report| report.cost)
    }

    /// The rules that matched anything. The others cost nothing and are not printed.
    pub(super) fn active_rules(&self) -> Vec<Arc<Rule>> {
        let active = self.report().map_or(u64::MAX, |report| report.active);
        let rules = self
            .rules
            .iter()
            .enumerate()
            .filter(|(index, _)| active >> index & 1 == 1);
        rules.map(|(_, rule)| Arc::clone(rule)).collect()
    }
}

impl PartialEq for Genome {
    fn eq(&self, other: &Self) -> bool {
        let fingerprint = |rule: &Arc<Rule>| rule.fingerprint;
        self.rules
            .iter()
            .map(fingerprint)
            .eq(other.rules.iter().map(fingerprint))
    }
}

/// Takes one end off a sequence.
type Split = fn(&[Node]) -> Option<(&Node, &[Node])>;

/// The alternation of rules. Anchors that all of them share are written once.
pub(super) fn pattern_of(rules: &[Arc<Rule>]) -> Pattern {
    let mut branches: Vec<&[Node]> = rules
        .iter()
        .map(|rule| match &rule.node {
            Node::Concat(parts) => &parts[..],
            other => std::slice::from_ref(other),
        })
        .collect();
    let mut take_shared = |split: Split| {
        let anchor = split(branches.first()?)?.0;
        let rests: Option<Vec<_>> = branches
            .iter()
            .map(|branch| split(branch).filter(|split| split.0 == anchor))
            .collect();
        let rests = rests.filter(|rests| matches!(anchor, Node::Anchor(_)) && rests.len() > 1)?;
        branches = rests.into_iter().map(|split| split.1).collect();
        Some(anchor.clone())
    };
    let (first, last) = (
        take_shared(<[Node]>::split_first),
        take_shared(<[Node]>::split_last),
    );
    let middle = Node::alternate(
        branches
            .into_iter()
            .map(|branch| Node::concat(branch.iter().cloned())),
    );
    Pattern::of_node(Node::concat(
        [first, Some(middle), last].into_iter().flatten(),
    ))
}
