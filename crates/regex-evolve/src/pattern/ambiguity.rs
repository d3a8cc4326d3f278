//! Finds repeated groups that can match one string in two ways.
//!
//! If a group can, n copies of that string match in 2ⁿ ways, and a backtracking engine tries them
//! all before it gives up. The test walks two paths at once through the group's position automaton.

use std::collections::HashSet;

use super::charset::CharSet;
use super::node::{Count, Node};

/// Counts above this are read as unbounded, which can only add ambiguity.
const MAX_COPIES: u32 = 16;
/// Larger groups are called ambiguous unseen, since the test is quadratic in states.
const MAX_STATES: usize = 600;

pub(crate) fn is_ambiguous(node: &Node) -> bool {
    node.any(&|node| match node {
        Node::Repeat(body, count) if count.max > 1 && !matches!(**body, Node::Class(_)) => {
            body.can_match_empty() || loop_is_ambiguous(body)
        }
        _ => false,
    })
}

/// The states where a part starts and ends, each listed once for every way to get there.
#[derive(Default)]
struct Ends {
    first: Vec<usize>,
    last: Vec<usize>,
    /// In how many ways the part matches nothing, up to 2.
    empty: usize,
}

#[derive(Default)]
struct Automaton<'a> {
    classes: Vec<&'a CharSet>,
    follow: Vec<Vec<usize>>,
}

impl<'a> Automaton<'a> {
    fn add(&mut self, node: &'a Node) -> Option<Ends> {
        let nothing = Ends {
            empty: 1,
            ..Ends::default()
        };
        Some(match node {
            Node::Class(_) if self.classes.len() == MAX_STATES => return None,
            Node::Class(set) => {
                let state = self.classes.len();
                self.classes.push(set);
                self.follow.push(Vec::new());
                Ends {
                    first: vec![state],
                    last: vec![state],
                    empty: 0,
                }
            }
            Node::Anchor(_) => nothing,
            Node::Capture(body) => self.add(body)?,
            Node::Concat(parts) => parts.iter().try_fold(nothing, |before, part| {
                let after = self.add(part)?;
                self.join(before, after)
            })?,
            Node::Alternate(branches) => {
                branches
                    .iter()
                    .try_fold(Ends::default(), |mut all, branch| {
                        let ends = self.add(branch)?;
                        all.first.extend(ends.first);
                        all.last.extend(ends.last);
                        all.empty += ends.empty;
                        Some(all)
                    })?
            }
            Node::Repeat(body, count) => self.add_repeat(body, *count)?,
        })
    }

    fn add_repeat(&mut self, body: &'a Node, count: Count) -> Option<Ends> {
        let looping = count.max > MAX_COPIES;
        let copies = if looping {
            count.min.clamp(1, MAX_COPIES)
        } else {
            count.max
        };
        let mut rest = Ends {
            empty: 1,
            ..Ends::default()
        };
        for copy in (0..copies).rev() {
            let ends = self.add(body)?;
            if looping && copy == copies - 1 {
                self.link(&ends.last, &ends.first);
            }
            rest = self.join(ends, rest)?;
            rest.empty += usize::from(copy >= count.min);
        }
        Some(rest)
    }

    /// Concatenates. Two ways to match nothing are ambiguous already, and give `None`.
    fn join(&mut self, mut before: Ends, mut after: Ends) -> Option<Ends> {
        if before.empty > 1 || after.empty > 1 {
            return None;
        }
        self.link(&before.last, &after.first);
        if before.empty == 1 {
            before.first.extend(&after.first);
        }
        if after.empty == 1 {
            after.last.extend(&before.last);
        }
        Some(Ends {
            first: before.first,
            last: after.last,
            empty: before.empty * after.empty,
        })
    }

    fn link(&mut self, from: &[usize], to: &[usize]) {
        for &state in from {
            self.follow[state].extend(to);
        }
    }
}

fn loop_is_ambiguous(body: &Node) -> bool {
    let mut automaton = Automaton::default();
    let Some(ends) = automaton.add(body) else {
        return true;
    };
    automaton.link(&ends.last, &ends.first);
    let mut seen = HashSet::new();
    let mut pending = vec![(&ends.first, &ends.first, false)];
    while let Some((lefts, rights, parted)) = pending.pop() {
        for (left_way, &left) in lefts.iter().enumerate() {
            for (right_way, &right) in rights.iter().enumerate() {
                let parted = parted || left_way != right_way;
                if !automaton.classes[left].intersects(automaton.classes[right])
                    || !seen.insert((left.min(right), left.max(right), parted))
                {
                    continue;
                }
                if parted && ends.last.contains(&left) && ends.last.contains(&right) {
                    return true;
                }
                pending.push((&automaton.follow[left], &automaton.follow[right], parted));
            }
        }
    }
    false
}
