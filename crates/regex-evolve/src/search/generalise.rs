//! The last edits of a pattern: those that no example speaks for, but that a person would make.
//!
//! Each is kept only if the pattern extracts the same from the examples.

use std::sync::Arc;

use super::genome::Genome;
use super::item::{Atom, Item, Sequence};
use super::objective::Objective;
use super::part::Parts;
use super::rule::Rule;
use super::task::Task;
use crate::Evaluator;
use crate::pattern::charset::{CharSet, SPACE, WORD};
use crate::pattern::node::{Anchor, Count};

pub(super) fn generalise(mut best: Genome, objective: &Objective<'_>) -> Genome {
    let mut evaluator = Evaluator::new();
    'changed: while let Some(report) = best.report() {
        let rules = best.active_rules();
        for (index, rule) in rules.iter().enumerate() {
            for parts in variants(&rule.parts, objective.task) {
                let Some(new) = Rule::new(parts, &objective.task.prior)
                    .filter(|new| new.fingerprint != rule.fingerprint)
                else {
                    continue;
                };
                let mut rules: Vec<Arc<Rule>> = rules.clone();
                rules[index] = new;
                let genome = Genome::new(rules);
                objective.cost(&genome, &mut evaluator);
                if genome.report().is_some_and(|own| {
                    own.hits == report.hits
                        && own.wrong <= report.wrong
                        && own.unknown <= report.unknown
                }) {
                    best = genome;
                    continue 'changed;
                }
            }
        }
        break;
    }
    best
}

fn variants(parts: &Parts, task: &Task) -> Vec<Parts> {
    let mut variants = Vec::new();
    for (part, items) in parts.iter().enumerate() {
        let simpler = if part == 1 {
            vec![unpacked(items)]
        } else if task.whole_strings {
            Vec::new()
        } else {
            plainer(items, part == 0)
        };
        variants.extend(simpler.into_iter().map(|items| {
            let mut parts = parts.clone();
            parts[part] = items;
            parts
        }));
    }
    variants.extend(padded(parts, task));
    variants.extend(without_trailing_blanks(parts, task));
    variants
}

/// A value with its shapes taken apart, so that they join their neighbours: `\d{2,}` for `\d+\d+`.
fn unpacked(items: &[Item]) -> Sequence {
    let unpack = |item: &Item| match &item.atom {
        Atom::Shape(inner) => Item::group(inner.to_vec(), item.count),
        _ => item.clone(),
    };
    items.iter().map(unpack).collect()
}

/// A context without a part that looks like an accident.
fn plainer(items: &[Item], is_before: bool) -> Vec<Sequence> {
    let outermost = if is_before {
        0
    } else {
        items.len().wrapping_sub(1)
    };
    let is_idle = |&index: &usize| match &items[index].atom {
        Atom::Anchor(Anchor::WordBoundary) => items.len() > 1,
        Atom::Group(branches) => index == outermost && branches.len() > 1,
        _ => index == outermost && items[index].count.min == 0,
    };
    let without = |index: usize| [&items[..index], &items[index + 1..]].concat();
    (0..items.len()).filter(is_idle).map(without).collect()
}

/// Where lines end in blanks, leaves those out of a value that runs to the line's end: `.*\S` for `.+`.
fn without_trailing_blanks([before, value, after]: &Parts, task: &Task) -> Option<Parts> {
    let (run, rest) = value.split_last()?;
    let set = run.set().filter(|set| set.contains(' '))?;
    let is_at_line_end = after.is_empty() || after[..] == [Item::anchor(Anchor::LineEnd)];
    let ends_line = |pair: &[Option<char>]| matches!(pair, [Some(' ' | '\t'), Some('\n') | None]);
    let applies = run.count == Count::PLUS && is_at_line_end && !task.whole_strings;
    (applies && task.text().windows(2).any(ends_line)).then(|| {
        let last = Item::class(set.with_ascii(set.ascii() & !SPACE), Count::ONCE);
        let trimmed = [Item::class(set.clone(), Count::STAR), last];
        [before.clone(), [rest, &trimmed].concat(), Vec::new()]
    })
}

/// Leaves out of a value the spaces between it and its delimiters: `> *([^<]+?) *<` for `>([^<]+)<`.
fn padded([before, value, after]: &Parts, task: &Task) -> Vec<Parts> {
    let spaces = Item::class(CharSet::single(' '), Count::STAR);
    let takes_spaces = |item: Option<&Item>| {
        item.is_some_and(|item| {
            item.count.is_unbounded()
                && item
                    .set()
                    .is_some_and(|set| set.contains(' ') && set.ascii() & WORD != 0)
        })
    };
    let is_mark = |item: Option<&Item>| {
        item.and_then(Item::single)
            .is_some_and(|mark| "<>|:=\t".contains(mark))
    };
    let mut variants = Vec::new();
    if task.whole_strings {
        return variants;
    }
    // `\b` trims a value too, but loses those that start or end with a mark.
    let edge = [Item::anchor(Anchor::WordBoundary)];
    let opening = before.strip_suffix(&edge).unwrap_or(before);
    if takes_spaces(value.first()) && is_mark(opening.last()) {
        let before = [
            opening,
            std::slice::from_ref(&spaces),
            &before[opening.len()..],
        ]
        .concat();
        variants.push([before, value.clone(), after.clone()]);
    }
    let closing = after.strip_prefix(&edge).unwrap_or(after);
    let closing = closing
        .strip_prefix(std::slice::from_ref(&spaces))
        .unwrap_or(closing);
    if takes_spaces(value.last()) && is_mark(closing.first()) {
        let mut value = value.clone();
        value
            .last_mut()
            .into_iter()
            .for_each(|run| run.count.lazy = true);
        variants.push([before.clone(), value, [&[spaces], closing].concat()]);
    }
    variants
}
