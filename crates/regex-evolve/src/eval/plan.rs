//! The backward half of evaluation: from a pattern's last atom to its first, the positions from
//! which the rest can match, and the steps that the forward walk will take between them.

use super::bitmap::Pass;
use super::corpus::{Corpus, EVERYWHERE, Id, NOWHERE, anchor_id};
use super::store::Store;
use crate::pattern::node::{Count, Node};

/// A pattern that needs more passes than this is quicker with an automaton.
const MAX_PASSES: usize = 512;

/// One move of the forward walk. `next`, `then` and `otherwise` are indexes of further steps.
#[derive(Clone, Copy, Debug)]
pub(super) enum Step {
    Accept,
    Skip {
        length: u32,
        next: u32,
    },
    /// Takes as many of `class` as it can, up to `max`, and still lands in `rest`.
    Longest {
        class: Id,
        max: u32,
        rest: Id,
        next: u32,
    },
    /// Takes `min` characters, then as few as it must to land in `rest`.
    Shortest {
        min: u32,
        rest: Id,
        next: u32,
    },
    Choose {
        test: Id,
        then: u32,
        otherwise: u32,
    },
    Open {
        next: u32,
    },
    Close {
        next: u32,
    },
}

/// The rest of a pattern: where it can match from, and its first step.
#[derive(Clone, Copy, Debug)]
pub(super) struct Rest {
    pub(super) starts: Id,
    pub(super) step: u32,
}

pub(super) struct Planner<'a> {
    corpus: &'a Corpus,
    store: &'a mut Store,
    steps: &'a mut Vec<Step>,
    passes: usize,
}

impl<'a> Planner<'a> {
    pub(super) fn new(corpus: &'a Corpus, store: &'a mut Store, steps: &'a mut Vec<Step>) -> Self {
        store.prepare(corpus);
        steps.clear();
        steps.push(Step::Accept);
        Self {
            corpus,
            store,
            steps,
            passes: 0,
        }
    }

    /// Plans a whole pattern, or gives `None` if it is beyond the evaluator.
    pub(super) fn pattern(&mut self, node: &Node) -> Option<Rest> {
        self.node(
            node,
            Rest {
                starts: EVERYWHERE,
                step: 0,
            },
        )
    }

    pub(super) fn pass(&mut self, pass: Pass, left: Id, right: Id) -> Option<Id> {
        self.passes += 1;
        (self.passes <= MAX_PASSES).then(|| self.store.pass(self.corpus, pass, left, right))
    }

    fn push(&mut self, starts: Id, step: Step) -> Rest {
        self.steps.push(step);
        Rest {
            starts,
            step: self.steps.len() as u32 - 1,
        }
    }

    fn node(&mut self, node: &Node, rest: Rest) -> Option<Rest> {
        if rest.starts == NOWHERE {
            return Some(rest);
        }
        match node {
            Node::Class(set) => {
                let class = self.store.class(self.corpus, set);
                self.class(class, Count::ONCE, rest)
            }
            Node::Anchor(anchor) => Some(Rest {
                starts: self.pass(Pass::And, rest.starts, anchor_id(*anchor))?,
                ..rest
            }),
            Node::Concat(parts) => parts
                .iter()
                .try_rfold(rest, |rest, part| self.node(part, rest)),
            Node::Alternate(branches) => branches.iter().try_rfold(
                Rest {
                    starts: NOWHERE,
                    step: 0,
                },
                |later, branch| {
                    let branch = self.node(branch, rest)?;
                    self.either(branch, later)
                },
            ),
            Node::Repeat(body, count) => match &**body {
                Node::Class(set) => {
                    let class = self.store.class(self.corpus, set);
                    self.class(class, *count, rest)
                }
                _ => self.group(body, *count, rest),
            },
            Node::Capture(body) => {
                let closed = self.push(rest.starts, Step::Close { next: rest.step });
                let body = self.node(body, closed)?;
                Some(self.push(body.starts, Step::Open { next: body.step }))
            }
        }
    }

    fn either(&mut self, first: Rest, second: Rest) -> Option<Rest> {
        let starts = self.pass(Pass::Or, first.starts, second.starts)?;
        Some(match (first.starts, second.starts) {
            (_, NOWHERE) => first,
            (NOWHERE, _) => second,
            _ => self.push(starts, choose(first, second)),
        })
    }

    fn class(&mut self, class: Id, count: Count, rest: Rest) -> Option<Rest> {
        let mut starts = rest.starts;
        let mut required = count.min;
        if count.is_unbounded() {
            starts = self.pass(Pass::Run, starts, class)?;
            match required.checked_sub(1) {
                Some(others) => required = others,
                None => starts = self.pass(Pass::Or, starts, rest.starts)?,
            }
        } else {
            for _ in count.min..count.max {
                starts = self.pass(Pass::Step, starts, class)?;
                starts = self.pass(Pass::Or, starts, rest.starts)?;
            }
        }
        for _ in 0..required {
            starts = self.pass(Pass::Step, starts, class)?;
        }
        let step = match self.steps[rest.step as usize] {
            _ if count.lazy => Step::Shortest {
                min: count.min,
                rest: rest.starts,
                next: rest.step,
            },
            _ if count.min < count.max => Step::Longest {
                class,
                max: count.max,
                rest: rest.starts,
                next: rest.step,
            },
            Step::Skip { length, next } => Step::Skip {
                length: length + count.min,
                next,
            },
            _ => Step::Skip {
                length: count.min,
                next: rest.step,
            },
        };
        Some(self.push(starts, step))
    }

    fn group(&mut self, body: &Node, count: Count, after: Rest) -> Option<Rest> {
        if count.max > 1 && body.can_match_empty() {
            return None;
        }
        let mut rest = after;
        if count.is_unbounded() {
            rest = self.star(body, count.lazy, after)?;
        } else {
            for _ in count.min..count.max {
                let more = self.node(body, rest)?;
                rest = if count.lazy {
                    self.either(after, more)?
                } else {
                    self.either(more, after)?
                };
            }
        }
        (0..count.min).try_fold(rest, |rest, _| self.node(body, rest))
    }

    /// Grows the starts by one more copy of the body at a time, until nothing changes.
    fn star(&mut self, body: &Node, lazy: bool, after: Rest) -> Option<Rest> {
        let planned = self.steps.len();
        let (mut starts, mut newest) = (after.starts, after.starts);
        while newest != NOWHERE {
            let reached = self
                .node(
                    body,
                    Rest {
                        starts: newest,
                        step: 0,
                    },
                )?
                .starts;
            newest = self.pass(Pass::AndNot, reached, starts)?;
            starts = self.pass(Pass::Or, starts, newest)?;
            self.steps.truncate(planned);
        }
        let head = self.push(starts, Step::Accept);
        let more = self.node(body, head)?;
        self.steps[planned] = if lazy {
            choose(after, more)
        } else {
            choose(more, after)
        };
        Some(head)
    }
}

fn choose(first: Rest, second: Rest) -> Step {
    Step::Choose {
        test: first.starts,
        then: first.step,
        otherwise: second.step,
    }
}
