//! The forward half of evaluation: from each start, the preferred path through a plan.
//!
//! It never has to back up, because each move lands where the rest is known to match.

use std::ops::ControlFlow;

use super::bitmap::Bitmap;
use super::corpus::{Corpus, Id};
use super::plan::{Rest, Step};
use super::store::Store;
use crate::Span;

/// One match, as positions in a corpus.
#[derive(Clone, Debug)]
pub(crate) struct Match {
    /// Which of the scanned alternatives matched.
    pub(crate) branch: usize,
    pub(crate) whole: Span,
    pub(crate) value: Span,
}

/// The steps of fixed length between two that read the text, folded into one.
#[derive(Clone, Copy, Default)]
struct Lead {
    skip: u32,
    /// How far from its start the capture group opens and closes, if it does.
    marks: Option<[Option<u32>; 2]>,
}

struct Repeat<'a> {
    lead: Lead,
    /// `None` for a lazy repeat, which needs only to land.
    class: Option<&'a Bitmap>,
    /// The most of a greedy repeat, and the least of a lazy one.
    count: u32,
    rest: &'a Bitmap,
}

/// The steps from one choice to the next, or to the end. They run with no dispatch between them.
#[derive(Default)]
struct Stretch<'a> {
    repeats: Vec<Repeat<'a>>,
    last: Lead,
    /// The test, and the stretches for where it holds and where it does not.
    fork: Option<(&'a Bitmap, u32, u32)>,
}

impl Lead {
    #[inline(always)]
    fn pass(&self, bit: usize, group: &mut [usize; 2]) -> usize {
        if let Some(marks) = &self.marks {
            for (end, mark) in group.iter_mut().zip(marks) {
                *end = mark.map_or(*end, |offset| bit - offset as usize);
            }
        }
        bit - self.skip as usize
    }

    fn mark(&mut self, end: usize) {
        self.marks.get_or_insert_default()[end] = Some(self.skip);
    }
}

impl<'a> Stretch<'a> {
    /// Follows the steps from `index`. Its fork names steps, not yet stretches.
    fn from_step(steps: &[Step], mut index: u32, bitmap: impl Fn(Id) -> &'a Bitmap) -> Self {
        let mut stretch = Self::default();
        loop {
            let (class, count, rest, next) = match steps[index as usize] {
                Step::Accept => return stretch,
                Step::Choose {
                    test,
                    then,
                    otherwise,
                } => {
                    stretch.fork = Some((bitmap(test), then, otherwise));
                    return stretch;
                }
                Step::Skip { length, next } => {
                    (stretch.last.skip, index) = (stretch.last.skip + length, next);
                    continue;
                }
                step @ (Step::Open { next } | Step::Close { next }) => {
                    stretch
                        .last
                        .mark(usize::from(matches!(step, Step::Close { .. })));
                    index = next;
                    continue;
                }
                Step::Longest {
                    class,
                    max,
                    rest,
                    next,
                } => (Some(bitmap(class)), max, rest, next),
                Step::Shortest { min, rest, next } => (None, min, rest, next),
            };
            stretch.repeats.push(Repeat {
                lead: std::mem::take(&mut stretch.last),
                class,
                count,
                rest: bitmap(rest),
            });
            index = next;
        }
    }
}

pub(super) struct Walker<'a> {
    corpus: &'a Corpus,
    /// That of each alternative, and then those that the forks lead to.
    stretches: Vec<Stretch<'a>>,
    /// Where each alternative but the last can start.
    branches: Vec<&'a Bitmap>,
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
        let mut entries: Vec<u32> = branches.iter().map(|rest| rest.step).collect();
        let mut stretches = Vec::new();
        while let Some(&entry) = entries.get(stretches.len()) {
            let mut stretch = Stretch::from_step(steps, entry, bitmap);
            if let Some((_, then, otherwise)) = &mut stretch.fork {
                for target in [then, otherwise] {
                    let known = entries.iter().position(|entry| entry == target);
                    let place = known.unwrap_or(entries.len());
                    entries.extend(known.is_none().then_some(*target));
                    *target = place as u32;
                }
            }
            stretches.push(stretch);
        }
        let earlier = &branches[..branches.len().saturating_sub(1)];
        Self {
            corpus,
            stretches,
            branches: earlier.iter().map(|rest| bitmap(rest.starts)).collect(),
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
        let earlier = self.branches.iter();
        let branch = earlier.take_while(|starts| !starts.contains(start)).count();
        let (mut stretch, mut bit) = (&self.stretches[branch], start);
        // No match reaches bit 0, so there it means that no group has closed.
        let mut group = [start, 0];
        loop {
            for repeat in &stretch.repeats {
                bit = repeat.lead.pass(bit, &mut group);
                bit = match repeat.class {
                    Some(class) => longest(class, repeat.count, repeat.rest, bit),
                    None => (repeat.rest.at_or_below(bit - repeat.count as usize)).unwrap_or(bit),
                };
            }
            bit = stretch.last.pass(bit, &mut group);
            stretch = match stretch.fork {
                None => break,
                Some((test, then, _)) if test.contains(bit) => &self.stretches[then as usize],
                Some((_, _, otherwise)) => {
                    // Keeps this a jump, which the processor guesses, and no select, which it awaits.
                    std::hint::cold_path();
                    &self.stretches[otherwise as usize]
                }
            };
        }
        let flip = |bit| self.corpus.flip(bit);
        Match {
            branch,
            whole: flip(start)..flip(bit),
            value: flip(group[0])..flip(group[1].max(bit)),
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
