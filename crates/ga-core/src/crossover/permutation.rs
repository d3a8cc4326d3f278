use std::cell::RefCell;
use std::ops::Range;

use crate::genome::{Item, Permutation};
use crate::{Crossover, Random};

thread_local! {
    /// Working space, kept so that a crossover allocates nothing.
    static SCRATCH: RefCell<Vec<usize>> = const { RefCell::new(Vec::new()) };
}

/// Calls `cross` with a uniformly drawn stretch of positions and `rows` spare rows, unless the
/// parents are equal or of different lengths.
fn with_stretch<I: Item>(
    a: &mut Permutation<I>,
    b: &mut Permutation<I>,
    rows: usize,
    rng: &mut Random,
    cross: impl FnOnce(&mut [I], &mut [I], Range<usize>, &mut [usize]),
) {
    if a.len() == b.len() && a != b {
        let (start, end) = rng.two_below(a.len() + 1);
        SCRATCH.with_borrow_mut(|scratch| {
            scratch.resize(rows * (a.len() + 1), 0);
            cross(&mut a.0, &mut b.0, start..end, scratch);
        });
    }
}

/// Order crossover (OX): a child keeps a stretch of its parent, and takes the other items in the
/// order in which the other parent has them, going round from the stretch's end. It suits tours.
///
/// Parents of different lengths are left as they are.
#[derive(Clone, Copy, Debug, Default)]
pub struct Order;

impl<I: Item> Crossover<Permutation<I>> for Order {
    fn cross(&self, a: &mut Permutation<I>, b: &mut Permutation<I>, rng: &mut Random) {
        with_stretch(a, b, 3, rng, |a, b, kept, scratch| {
            let (wanted, rest) = scratch.split_at_mut(a.len() + 1);
            let (for_a, for_b) = rest.split_at_mut(a.len() + 1);
            gather(a, b, &kept, wanted, for_a);
            gather(b, a, &kept, wanted, for_b);
            for (child, items) in [(a, for_a), (b, for_b)] {
                let (after, before) = items.split_at(child.len() - kept.end);
                let write = |(place, &item): (&mut I, &usize)| *place = I::from_index(item);
                child[kept.end..].iter_mut().zip(after).for_each(write);
                child[..kept.start].iter_mut().zip(before).for_each(write);
            }
        });
    }
}

/// Lists the items outside `parent`'s kept stretch in `donor`'s order.
fn gather<I: Item>(
    parent: &[I],
    donor: &[I],
    kept: &Range<usize>,
    wanted: &mut [usize],
    items: &mut [usize],
) {
    wanted.fill(1);
    parent[kept.clone()]
        .iter()
        .for_each(|&item| wanted[item.index()] = 0);
    let mut count = 0;
    for part in [&donor[kept.end..], &donor[..kept.end]] {
        // Without a branch: an unwanted item is overwritten by the next.
        for &item in part {
            items[count] = item.index();
            count += wanted[item.index()];
        }
    }
}

/// Partially mapped crossover (PMX): the children exchange a stretch, and the items that it
/// displaces move to where its items were. It suits assignments, where positions matter.
///
/// Parents of different lengths are left as they are.
#[derive(Clone, Copy, Debug, Default)]
pub struct PartiallyMapped;

impl<I: Item> Crossover<Permutation<I>> for PartiallyMapped {
    fn cross(&self, a: &mut Permutation<I>, b: &mut Permutation<I>, rng: &mut Random) {
        with_stretch(a, b, 2, rng, |a, b, stretch, scratch| {
            let (positions, rest) = scratch.split_at_mut(a.len());
            let from_a = &mut rest[..stretch.len()];
            for (copy, item) in from_a.iter_mut().zip(&a[stretch.clone()]) {
                *copy = item.index();
            }
            implant(
                a,
                stretch.start,
                b[stretch.clone()].iter().map(|item| item.index()),
                positions,
            );
            implant(b, stretch.start, from_a.iter().copied(), positions);
        });
    }
}

/// Brings `items` to the positions from `start` on, by swaps.
fn implant<I: Item>(
    child: &mut [I],
    start: usize,
    items: impl Iterator<Item = usize>,
    positions: &mut [usize],
) {
    for (position, &item) in child.iter().enumerate() {
        positions[item.index()] = position;
    }
    for (target, item) in (start..).zip(items) {
        let source = positions[item];
        positions[child[target].index()] = source;
        child.swap(source, target);
    }
}
