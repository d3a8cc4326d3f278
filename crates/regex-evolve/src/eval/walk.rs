//! The forward half of evaluation: from each start, the preferred path through a plan.
//!
//! It never has to back up, because each move lands where the rest is known to match.

use std::ops::ControlFlow;

use super::Match;
use super::bitmap::Bitmap;
use super::corpus::{Corpus, Id};
use super::plan::{Rest, Step};
use super::store::Store;

/// A step that reads the text, with the steps of fixed length before it folded in.
#[derive(Clone, Copy)]
struct Move<'a> {
    /// How far from the move's start the capture group opens and closes, if it does.
    open: Option<u32>,
    close: Option<u32>,
    skip: u32,
    action: Action<'a>,
}

#[derive(Clone, Copy)]
enum Action<'a> {
    Accept,
    Longest {
        class: &'a Bitmap,
        max: u32,
        rest: &'a Bitmap,
        next: u32,
    },
    Shortest {
        min: u32,
        rest: &'a Bitmap,
        next: u32,
    },
    Choose {
        test: &'a Bitmap,
        then: u32,
        otherwise: u32,
    },
}

pub(super) struct Walker<'a> {
    corpus: &'a Corpus,
    /// One for each step of the plan.
    moves: Vec<Move<'a>>,
    /// Where each alternative can start, and its first move.
    branches: Vec<(&'a Bitmap, u32)>,
    starts: &'a Bitmap,
}

impl<'a> Walker<'a> {
    pub(super) fn new(
        corpus: &'a Corpus,
        store: &'a Store,
        steps: &[Step],
        branches: &[Rest],
        starts: Id,
    ) -> Self {
        let bitmap = |id| store.get(corpus, id);
        let only = |action| Move {
            open: None,
            close: None,
            skip: 0,
            action,
        };
        let mut moves: Vec<Move<'a>> = Vec::with_capacity(steps.len());
        // A step of fixed length always leads to an earlier one.
        for &step in steps {
            moves.push(match step {
                Step::Accept => only(Action::Accept),
                Step::Skip { length, next } => {
                    let Move {
                        open,
                        close,
                        skip,
                        action,
                    } = moves[next as usize];
                    let later = |offset| offset + length;
                    Move {
                        open: open.map(later),
                        close: close.map(later),
                        skip: later(skip),
                        action,
                    }
                }
                Step::Open { next } => Move {
                    open: Some(0),
                    ..moves[next as usize]
                },
                Step::Close { next } => Move {
                    close: Some(0),
                    ..moves[next as usize]
                },
                Step::Longest {
                    class,
                    max,
                    rest,
                    next,
                } => only(Action::Longest {
                    class: bitmap(class),
                    max,
                    rest: bitmap(rest),
                    next,
                }),
                Step::Shortest { min, rest, next } => only(Action::Shortest {
                    min,
                    rest: bitmap(rest),
                    next,
                }),
                Step::Choose {
                    test,
                    then,
                    otherwise,
                } => only(Action::Choose {
                    test: bitmap(test),
                    then,
                    otherwise,
                }),
            });
        }
        let branches = branches.iter().map(|rest| (bitmap(rest.starts), rest.step));
        Self {
            corpus,
            moves,
            branches: branches.collect(),
            starts: bitmap(starts),
        }
    }

    /// Inlined, so that it is compiled with the caller's instructions for counting bits.
    #[inline(always)]
    pub(super) fn run(&self, mut report: impl FnMut(Match) -> ControlFlow<()>) -> ControlFlow<()> {
        let mut from = self.corpus.flip(0);
        while let Some(start) = self.starts.at_or_below(from) {
            let found = self.walk(start);
            from = self.corpus.flip(found.whole.end).min(start - 1);
            if !found.value.is_empty() {
                report(found)?;
            }
        }
        ControlFlow::Continue(())
    }

    #[inline(always)]
    fn walk(&self, start: usize) -> Match {
        let earlier = self.branches[..self.branches.len() - 1].iter();
        let branch = earlier
            .take_while(|(starts, _)| !starts.contains(start))
            .count();
        let (mut index, mut bit) = (self.branches[branch].1, start);
        let (mut open, mut close) = (start, None);
        loop {
            let next = &self.moves[index as usize];
            open = next.open.map_or(open, |offset| bit - offset as usize);
            close = next.close.map(|offset| bit - offset as usize).or(close);
            bit -= next.skip as usize;
            (bit, index) = match next.action {
                Action::Accept => break,
                Action::Longest {
                    class,
                    max,
                    rest,
                    next,
                } => (longest(class, max, rest, bit), next),
                Action::Shortest { min, rest, next } => {
                    (rest.at_or_below(bit - min as usize).unwrap_or(bit), next)
                }
                Action::Choose {
                    test,
                    then,
                    otherwise,
                } => (bit, if test.contains(bit) { then } else { otherwise }),
            };
        }
        let flip = |bit| self.corpus.flip(bit);
        Match {
            branch,
            whole: flip(start)..flip(bit),
            value: flip(open)..flip(close.unwrap_or(bit)),
        }
    }
}

/// The farthest bit of `rest` that at most `max` characters of `class` lead to.
#[inline(always)]
fn longest(class: &Bitmap, max: u32, rest: &Bitmap, bit: usize) -> usize {
    let run = class.window(bit).leading_ones().min(max);
    if run < u64::BITS {
        let landings = rest.window(bit) >> (u64::BITS - 1 - run);
        return bit - (run - landings.trailing_zeros()) as usize;
    }
    rest.at_or_above(
        class
            .gap_at_or_below(bit)
            .max(bit.saturating_sub(max as usize)),
    )
}
