//! Comparing scores that have several objectives.

use std::cmp::Ordering;

use crate::score::ordered;
use crate::{Direction, Genome, Individual, Score};

/// Whether `a` violates its constraints less than `b` or, where they violate them equally, is no
/// worse in any objective and better in one. Every other score dominates one with a NaN.
pub fn dominates(a: &Score, b: &Score, direction: Direction) -> bool {
    if a.tier() != b.tier() || a.is_nan() {
        return a.tier() < b.tier();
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
    let mut order: Vec<usize> = (0..scores.len()).collect();
    order.sort_by(|&a, &b| lexicographic(&scores[a], &scores[b], direction));
    let planar = scores.iter().all(|score| score.objectives().len() <= 2);
    let mut fronts: Vec<Vec<usize>> = Vec::new();
    // In this order nothing is dominated by a later score.
    for index in order {
        let rank = fronts.partition_point(|front| {
            // In two dimensions, a front's latest member dominates a newcomer if any member does.
            let rivals = if planar {
                &front[front.len() - 1..]
            } else {
                front
            };
            rivals
                .iter()
                .rev()
                .any(|&rival| dominates(&scores[rival], &scores[index], direction))
        });
        match fronts.get_mut(rank) {
            Some(front) => front.push(index),
            None => fronts.push(vec![index]),
        }
    }
    fronts
}

fn lexicographic(a: &Score, b: &Score, direction: Direction) -> Ordering {
    let cost = |&objective: &f64| ordered(direction.cost(objective));
    let by_objectives = || {
        a.objectives()
            .iter()
            .map(cost)
            .cmp(b.objectives().iter().map(cost))
    };
    a.tier().cmp(&b.tier()).then_with(by_objectives)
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

/// The non-dominated individuals of a whole run, one for each point of the front.
pub(crate) struct Archive<G> {
    capacity: usize,
    direction: Direction,
    pub members: Vec<Individual<G>>,
}

impl<G: Genome> Archive<G> {
    pub fn new(capacity: usize, direction: Direction) -> Self {
        Self {
            capacity,
            direction,
            members: Vec::new(),
        }
    }

    pub fn offer(&mut self, genome: &G, score: &Score) {
        let direction = self.direction;
        let covers = |member: &Individual<G>| {
            dominates(&member.score, score, direction)
                || (member.score.tier() == score.tier()
                    && member.score.objectives() == score.objectives())
        };
        if !score.is_nan() && !self.members.iter().any(covers) {
            self.members
                .retain(|member| !dominates(score, &member.score, direction));
            self.members
                .push(Individual::new(genome.clone(), score.clone()));
        }
    }

    /// Drops the most crowded, one at a time so that a cluster is thinned and not emptied.
    pub fn prune(&mut self) {
        self.members
            .sort_by(|a, b| lexicographic(&a.score, &b.score, self.direction));
        while self.members.len() > self.capacity {
            let room = crowding_distances(self.members.iter().map(Individual::score));
            let tightest = (0..room.len())
                .rev()
                .min_by_key(|&index| ordered(room[index]));
            self.members.remove(tightest.unwrap_or(0));
        }
    }
}
