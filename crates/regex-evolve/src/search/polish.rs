//! Tries every small edit of a genome in turn, until none makes it cheaper.
//!
//! Random edits seldom hit the one spare member of a class deep in a long pattern. This does.

use std::sync::Arc;

use super::genome::Genome;
use super::item::{Atom, Item, Sequence};
use super::objective::Objective;
use super::part::Part;
use super::rule::Rule;
use super::task::Task;
use crate::Evaluator;
use crate::pattern::charset::{CharSet, DIGIT, LOWER, SPACE, UPPER, WORD};
use crate::pattern::node::{Anchor, Count};

/// One part of one rule made anew, or with no part, the rule dropped.
struct Edit {
    rule: usize,
    part: Option<(Part, Sequence)>,
}

/// Gives the polished genome and the number of evaluations, which stays within `budget`.
pub(super) fn polish(
    mut best: Genome,
    objective: &Objective<'_>,
    budget: u64,
    stopped: impl Fn() -> bool,
) -> (Genome, u64) {
    let task = objective.task;
    let mut evaluator = Evaluator::new();
    let (mut evaluations, mut place) = (0, 0);
    'improved: while let Some(cost) = best.report().map(|report| report.cost) {
        let rules = best.active_rules();
        let edits = edits(&rules, task);
        // Going on from the last gain spares the edits that have just failed.
        for index in (0..edits.len()).map(move |step| step + place) {
            if evaluations == budget || stopped() {
                break;
            }
            let Some(mut genome) = edits[index % edits.len()].apply(&rules, task) else {
                continue;
            };
            genome.ceiling = cost;
            evaluations += 1;
            if objective.cost(&genome, &mut evaluator) < cost - 1e-9 {
                (best, place) = (genome, index % edits.len());
                continue 'improved;
            }
        }
        break;
    }
    (best, evaluations)
}

impl Edit {
    fn apply(&self, rules: &[Arc<Rule>], task: &Task) -> Option<Genome> {
        let mut rules = rules.to_vec();
        match &self.part {
            None => drop(rules.remove(self.rule)),
            Some((part, items)) => {
                let mut parts = rules[self.rule].parts.clone();
                parts[*part as usize].clone_from(items);
                rules[self.rule] = Rule::new(parts, &task.prior)?;
            }
        }
        Some(Genome::new(rules))
    }
}

fn edits(rules: &[Arc<Rule>], task: &Task) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (index, rule) in rules.iter().enumerate() {
        edits.push(Edit {
            rule: index,
            part: None,
        });
        for &part in Part::editable(task.whole_strings) {
            let variants = variants(&rule.parts[part as usize], task).into_iter();
            edits.extend(variants.map(|items| Edit {
                rule: index,
                part: Some((part, items)),
            }));
        }
    }
    edits
}

fn variants(items: &[Item], task: &Task) -> Vec<Sequence> {
    let mut variants = Vec::new();
    for (index, item) in items.iter().enumerate() {
        let mut replace = |width: usize, new: &[Item]| {
            if let Some(rest) = items.get(index + width..) {
                variants.push([&items[..index], new, rest].concat());
            }
        };
        replace(1, &[]);
        replace(2, &[]);
        for count in counts(item) {
            replace(
                1,
                &[Item {
                    count,
                    ..item.clone()
                }],
            );
        }
        for atom in atoms(&item.atom, task) {
            replace(
                1,
                &[Item {
                    atom,
                    count: item.count,
                }],
            );
        }
        for pair in splits(item) {
            replace(1, &pair);
        }
    }
    variants
}

fn counts(item: &Item) -> Vec<Count> {
    if item.is_anchor() {
        return Vec::new();
    }
    let greedy = Count {
        lazy: false,
        ..item.count
    };
    let mut counts = vec![Count::ONCE, Count::OPTIONAL, Count::PLUS, greedy];
    if item.set().is_some() && item.count.max > 1 {
        counts.push(Count::STAR);
        counts.extend((2..=4).map(|exact| Count::between(exact, exact)));
    }
    counts.sort();
    counts.dedup();
    counts.retain(|&count| count != item.count);
    counts
}

fn atoms(atom: &Atom, task: &Task) -> Vec<Atom> {
    match atom {
        Atom::Class(set) if set.as_single().is_none() => {
            let common = [DIGIT, UPPER, LOWER, UPPER | LOWER, WORD, 1 << b' ']
                .map(|ascii| task.class(ascii));
            let mut sets: Vec<CharSet> = common.into_iter().chain([task.all_but(SPACE)]).collect();
            sets.retain(|other| other != set && other.intersects(set));
            sets.extend(task.with_one_less(set));
            sets.into_iter().map(Atom::Class).collect()
        }
        Atom::Class(set) if set.contains('\n') => vec![
            Atom::Anchor(Anchor::LineStart),
            Atom::Anchor(Anchor::LineEnd),
        ],
        Atom::Group(branches) => {
            let mut atoms = Vec::new();
            for (place, branch) in branches.iter().enumerate() {
                let edited = variants(branch, task).into_iter().map(Some);
                for replacement in std::iter::once(None).chain(edited) {
                    let mut branches = branches.clone();
                    branches.splice(place..=place, replacement);
                    atoms.push(Atom::Group(branches));
                }
            }
            atoms
        }
        _ => Vec::new(),
    }
}

/// A mark written twice, as in `://`, or taken out of a class to stand beside it: `\(?\d+` for `[\d(]+`.
fn splits(item: &Item) -> Vec<[Item; 2]> {
    let Some(set) = item.set().filter(|set| !set.contains(char::MAX)) else {
        return Vec::new();
    };
    let mut splits = Vec::new();
    for mark in set.ascii_members().filter(char::is_ascii_punctuation) {
        let rest = set.with_ascii(set.ascii() & !(1 << mark as u32));
        if rest.is_empty() {
            splits.push([item.clone(), Item::character(mark)]);
        } else {
            let (mark, rest) = (
                Item::class(CharSet::single(mark), Count::OPTIONAL),
                Item::class(rest, item.count),
            );
            splits.extend([[mark.clone(), rest.clone()], [rest, mark]]);
        }
    }
    splits
}
