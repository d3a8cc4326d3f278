//! Comparing scores that have several objectives, and measuring fronts.

mod archive;
mod directions;
mod indicators;
mod last_advance;

use std::borrow::Borrow;

pub(crate) use archive::Archive;
pub(crate) use directions::directions_within;
pub use directions::reference_directions;
pub use indicators::{hypervolume, inverted_generational_distance};
pub(crate) use last_advance::LastAdvance;

use crate::score::{Key, ordered};
use crate::{Direction, Score};

/// Whether `a` violates its constraints less than `b` or, where they violate them equally, is no
/// worse in any objective and better in one. Every other score dominates one with a NaN.
pub fn dominates(a: &Score, b: &Score, direction: Direction) -> bool {
    if a.violation_key() != b.violation_key() || a.is_nan() {
        return a.violation_key() < b.violation_key();
    }
    let mut better = false;
    for (&ours, &theirs) in a.objectives().iter().zip(b.objectives()) {
        let (ours, theirs) = (direction.cost(ours), direction.cost(theirs));
        if ours > theirs {
            return false;
        }
        better |= ours < theirs;
    }
    better
}

/// The indices of `scores`, front by front. Nothing dominates the first front, only members of the
/// first dominate the second, and so on.
///
/// This is Zhang's efficient non-dominated sort with binary search: O(n log n) for two objectives.
pub fn fronts(scores: &[Score], direction: Direction) -> Vec<Vec<usize>> {
    first_fronts(scores, direction, usize::MAX)
}

/// One score for each point of the first front, best first. None is NaN.
pub(crate) fn first_front<S: Borrow<Score>>(scores: &[S], direction: Direction) -> Vec<usize> {
    let mut front = first_fronts(scores, direction, 1).concat();
    let score = |&index: &usize| -> &Score { scores[index].borrow() };
    front.retain(|index| !score(index).is_nan());
    front.dedup_by(|a, b| score(a).objectives() == score(b).objectives());
    front
}

fn first_fronts<S: Borrow<Score>>(
    scores: &[S],
    direction: Direction,
    wanted: usize,
) -> Vec<Vec<usize>> {
    let score = |index: usize| -> &Score { scores[index].borrow() };
    let mut order: Vec<_> = (0..scores.len())
        .map(|index| (score(index).sort_key(direction), index))
        .collect();
    order.sort_by(|a, b| {
        let in_full = || score(a.1).compare(score(b.1), direction);
        a.0.cmp(&b.0).then_with(in_full)
    });
    let width = (0..scores.len())
        .map(|index| score(index).objectives().len())
        .max();
    // In this order no earlier score is worse in the first objective, so that one is left out.
    let width = width.unwrap_or(1) - 1;
    let mut fronts: Vec<Vec<usize>> = Vec::new();
    // The further costs of each front's members, side by side.
    let mut tables: Vec<Vec<f64>> = Vec::new();
    let mut costs = Vec::with_capacity(width);
    let (mut previous, mut rank, mut first_at_violation) = (None::<&Score>, 0, 0);
    for (_, index) in order {
        let newcomer = score(index);
        costs.clear();
        costs.extend(
            newcomer.objectives()[1..]
                .iter()
                .map(|&value| direction.cost(value)),
        );
        costs.resize(width, 0.0);
        if previous.is_some_and(|previous| previous.violation_key() != newcomer.violation_key()) {
            first_at_violation = fronts.len();
        }
        // A twin shares its front. Any other earlier score that is nowhere worse dominates.
        if previous.is_none_or(|previous| previous.compare(newcomer, direction).is_ne()) {
            let covers = |rival: &[f64]| {
                let pairs = rival.iter().zip(&costs);
                pairs.fold(true, |covers, (rival, cost)| covers & (rival <= cost))
            };
            let is_dominated = |table: &Vec<f64>| match width {
                // In two dimensions, a front's latest member dominates if any member does.
                0 | 1 => covers(&table[table.len() - width..]),
                _ => table.rchunks_exact(width).any(covers),
            };
            rank = first_at_violation + tables[first_at_violation..].partition_point(is_dominated);
        }
        previous = Some(newcomer);
        if rank < wanted {
            if rank == fronts.len() {
                fronts.push(Vec::new());
                tables.push(Vec::new());
            }
            fronts[rank].push(index);
            tables[rank].extend_from_slice(&costs);
        }
    }
    fronts
}

/// Keys that rank by front, and within a front by room.
pub(crate) fn crowded_keys(scores: &[Score], direction: Direction) -> Vec<Key> {
    let mut keys = vec![0; scores.len()];
    for (front, rank) in fronts(scores, direction).iter().zip(0..) {
        let rank: Key = rank;
        let room = crowding_distances(front.iter().map(|&index| &scores[index]));
        for (&index, room) in front.iter().zip(room) {
            // The bits of a number that is not negative sort as it does.
            keys[index] = rank << 32 | Key::from(!(room as f32).to_bits());
        }
    }
    keys
}

/// How much room each score of a front has: the sum, over the objectives, of the distance between
/// its two neighbours as a share of the front's range. The extremes have infinite room.
pub fn crowding_distances<'a>(front: impl IntoIterator<Item = &'a Score>) -> Vec<f64> {
    let points: Vec<&[f64]> = front.into_iter().map(Score::objectives).collect();
    let mut distances = vec![0.0; points.len()];
    let mut line: Vec<(f64, usize)> = Vec::with_capacity(points.len());
    for axis in 0..points.iter().map(|point| point.len()).min().unwrap_or(0) {
        line.clear();
        line.extend(points.iter().map(|point| point[axis]).zip(0..));
        line.sort_by_key(|&(value, _)| ordered(value));
        let (first, last) = (line[0], line[line.len() - 1]);
        distances[first.1] = f64::INFINITY;
        distances[last.1] = f64::INFINITY;
        let range = last.0 - first.0;
        if range > 0.0 && range.is_finite() {
            for three in line.windows(3) {
                distances[three[1].1] += (three[2].0 - three[0].0) / range;
            }
        }
    }
    distances
}
