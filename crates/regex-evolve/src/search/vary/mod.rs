//! The operators that make and change rules. They draw on the examples' own text, and aim at what a
//! parent got wrong, so that few children are wasted.

mod classes;
mod context;
mod cross;
mod describe;
mod mend;
mod structure;

use std::sync::Arc;

use ga_core::Random;
use ga_core::rand::{IndexedRandom, RngExt};

use super::genome::Report;
use super::item::{Atom, Item, Sequence, tidy};
use super::part::{Part, Parts};
use super::rule::Rule;
use super::task::Task;
use crate::Span;
use crate::eval::Match;
use crate::pattern::node::Anchor;

/// What one rule of a parent extracted.
pub(super) struct Evidence<'a> {
    report: &'a Report,
    right: Vec<&'a Match>,
    wrong: Vec<&'a Match>,
}

impl<'a> Evidence<'a> {
    pub(super) fn new(report: &'a Report, rule: usize) -> Self {
        let of_rule = |matches: &'a [Match]| {
            matches
                .iter()
                .filter(|found| found.branch == rule)
                .collect()
        };
        Self {
            report,
            right: of_rule(&report.right_matches),
            wrong: of_rule(&report.wrong_matches),
        }
    }
}

/// An edit of a rule, which gives `None` where it does not apply.
type Edit = fn(&mut Editor<'_>, &mut Parts, &Evidence<'_>) -> Option<()>;

/// The edits, each with its share of the draws.
const EDITS: &[(u32, Edit)] = &[
    (22, |editor, parts, evidence| {
        editor.mend_miss(parts, evidence)
    }),
    (12, |editor, parts, evidence| {
        editor.extend_context(parts, evidence)
    }),
    (7, |editor, parts, evidence| editor.guard(parts, evidence)),
    (4, |editor, parts, evidence| {
        editor.replace_context(parts, evidence)
    }),
    (9, |editor, parts, evidence| {
        editor.redescribe(parts, evidence)
    }),
    (4, |editor, parts, evidence| {
        editor.fit_class(parts, evidence)
    }),
    (5, |editor, parts, evidence| editor.exclude(parts, evidence)),
    (3, |editor, parts, evidence| editor.pin_end(parts, evidence)),
    (3, |editor, parts, evidence| {
        editor.spell_end(parts, evidence)
    }),
    (3, |editor, parts, evidence| editor.reshape(parts, evidence)),
    (12, |editor, parts, _| editor.delete(parts)),
    (8, |editor, parts, _| editor.recount(parts)),
    (9, |editor, parts, _| editor.reclass(parts)),
    (5, |editor, parts, _| editor.merge_items(parts)),
    (5, |editor, parts, _| editor.regroup(parts)),
    (4, |editor, parts, _| editor.insert(parts)),
];

pub(super) struct Editor<'a> {
    task: &'a Task,
    rng: &'a mut Random,
}

impl<'a> Editor<'a> {
    pub(super) fn new(task: &'a Task, rng: &'a mut Random) -> Self {
        Self { task, rng }
    }

    /// A new rule that describes `span`, and perhaps a few other spans.
    pub(super) fn seed(&mut self, span: &Span) -> Option<Arc<Rule>> {
        let mut parts = self.in_context(span);
        parts[Part::Value as usize] = match self.shaped(span) {
            Some(items) if self.chance(0.4) => items,
            _ => self.describe(span.clone(), Part::Value),
        };
        while self.chance(0.4) {
            let other = self.any_span();
            self.mend(&mut parts, other);
        }
        self.finish(parts)
    }

    /// The rule's value, in the context of `span`.
    pub(super) fn transplant(&mut self, rule: &Rule, span: &Span) -> Option<Arc<Rule>> {
        let mut parts = self.in_context(span);
        parts[Part::Value as usize].clone_from(&rule.parts[Part::Value as usize]);
        self.mend(&mut parts, span);
        self.finish(parts)
    }

    /// The rule after one or more edits.
    pub(super) fn mutate(&mut self, rule: &Rule, evidence: &Evidence<'_>) -> Option<Arc<Rule>> {
        let mut parts = rule.parts.clone();
        loop {
            let edit = self.weighted(EDITS);
            if edit(self, &mut parts, evidence).is_some() && !self.chance(0.25) {
                return self.finish(parts);
            }
            parts = parts.map(tidy);
        }
    }

    fn finish(&mut self, mut parts: Parts) -> Option<Arc<Rule>> {
        if self.task.whole_strings {
            parts[Part::Before as usize] = vec![Item::anchor(Anchor::LineStart)];
            parts[Part::After as usize] = vec![Item::anchor(Anchor::LineEnd)];
        }
        Rule::new(parts, &self.task.prior)
    }

    /// After an edit that narrowed a rule, wins back some of the spans that it had.
    fn recover(&mut self, parts: &mut Parts, evidence: &Evidence<'_>) {
        for _ in 0..self.weighted(&[(5, 0), (3, 2), (2, 5)]) {
            if let Some(found) = self.pick(&evidence.right) {
                self.mend(parts, &found.value);
            }
        }
    }

    pub(super) fn any_span(&mut self) -> &'a Span {
        let marked = self.task.corpus.marked();
        &marked[self.below(marked.len())]
    }

    /// The index of a marked span that the report lacks.
    pub(super) fn missed(&mut self, report: &Report) -> Option<usize> {
        let spans = self.task.corpus.marked().len();
        let nth = self.index(report.missed)?;
        (0..spans)
            .filter(|&span| !report.hits.contains(span))
            .nth(nth)
    }

    fn part(&mut self) -> Part {
        if self.task.whole_strings {
            return Part::Value;
        }
        self.weighted(&[(3, Part::Before), (5, Part::Value), (2, Part::After)])
    }

    /// A part, or an alternative of a group somewhere within it, and the index of one of its items.
    fn site<'p>(&mut self, parts: &'p mut Parts) -> Option<(&'p mut Sequence, usize)> {
        let mut items = &mut parts[self.part() as usize];
        loop {
            let index = self.index(items.len())?;
            if !matches!(items[index].atom, Atom::Group(_)) || self.chance(0.25) {
                return Some((items, index));
            }
            let Atom::Group(branches) = &mut items[index].atom else {
                return None;
            };
            let branch = self.index(branches.len())?;
            items = &mut branches[branch];
        }
    }

    /// A short range of a sequence's `length` items that starts at `index`.
    fn stretch(&mut self, index: usize, length: usize) -> Span {
        index..length.min(index + self.weighted(&[(12, 1), (4, 2), (2, 3), (1, 5), (1, length)]))
    }

    pub(super) fn chance(&mut self, probability: f64) -> bool {
        self.rng.random_bool(probability)
    }

    pub(super) fn below(&mut self, bound: usize) -> usize {
        self.rng.random_range(0..bound)
    }

    pub(super) fn index(&mut self, length: usize) -> Option<usize> {
        (length > 0).then(|| self.below(length))
    }

    pub(super) fn pick<'s, T>(&mut self, choices: &'s [T]) -> Option<&'s T> {
        choices.choose(self.rng)
    }

    pub(super) fn weighted<T: Copy>(&mut self, choices: &[(u32, T)]) -> T {
        let mut draw = self
            .rng
            .random_range(0..choices.iter().map(|choice| choice.0).sum::<u32>());
        let chosen = choices.iter().find(|choice| {
            let found = draw < choice.0;
            draw = draw.saturating_sub(choice.0);
            found
        });
        chosen.unwrap_or(&choices[0]).1
    }
}
