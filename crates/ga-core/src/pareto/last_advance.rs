//! Telling a front that advances from one whose points only shift along it.

use crate::{Direction, Score};

/// A balance of ground gained and lost below this share of the front's extent is no advance.
const LEAST_ADVANCE: f64 = 5e-4;
/// A larger front is compared at about this many of its points, so that the cost stays linear.
const POINTS_COMPARED: usize = 128;

/// The front as it was when it last advanced.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct LastAdvance {
    /// The costs of its points, objective by objective.
    #[cfg_attr(feature = "serde", serde(with = "crate::stored::exact"))]
    costs: Vec<f64>,
    /// The bits of their violation.
    violation_key: u64,
}

impl LastAdvance {
    /// Moves to `front` if that is an advance, and says whether it was.
    pub fn advance_to(&mut self, front: &[&Score], direction: Direction) -> bool {
        let Some(first) = front.first() else {
            return false;
        };
        let axes = first.objectives().len();
        let usable =
            |point: &&[f64]| point.len() == axes && point.iter().all(|value| value.is_finite());
        let points: Vec<&[f64]> = front
            .iter()
            .map(|score| score.objectives())
            .filter(usable)
            .collect();
        let column = |axis: usize| points.iter().map(move |point| direction.cost(point[axis]));
        let costs: Vec<f64> = (0..axes).flat_map(column).collect();
        let advanced = if costs.is_empty() {
            false
        } else if self.costs.len() < axes || first.violation_key() < self.violation_key {
            true
        } else {
            first.violation_key() == self.violation_key && is_ahead(&costs, &self.costs, axes)
        };
        if advanced {
            *self = Self {
                costs,
                violation_key: first.violation_key(),
            };
        }
        advanced
    }
}

fn is_ahead(new: &[f64], old: &[f64], axes: usize) -> bool {
    let columns = |costs: &[f64]| -> Vec<Vec<f64>> {
        costs
            .chunks_exact(costs.len() / axes)
            .take(axes)
            .map(<[f64]>::to_vec)
            .collect()
    };
    let (mut new, mut old) = (columns(new), columns(old));
    for (new, old) in new.iter_mut().zip(&mut old) {
        let ends = |(low, high): (f64, f64), &cost: &f64| (low.min(cost), high.max(cost));
        let (low, high) = new.iter().chain(&*old).fold((f64::MAX, f64::MIN), ends);
        let scale = if high > low { 1.0 / (high - low) } else { 0.0 };
        new.iter_mut()
            .chain(old)
            .for_each(|cost| *cost = (*cost - low) * scale);
    }
    let (gained, lost) = (lead(&new, &old), lead(&old, &new));
    gained > lost + LEAST_ADVANCE || (gained > 0.0 && lost == 0.0)
}

/// The mean, over our points, of how far their front must move before it covers the point.
fn lead(ours: &[Vec<f64>], theirs: &[Vec<f64>]) -> f64 {
    let count = ours[0].len();
    let compared = (0..count).step_by(count.div_ceil(POINTS_COMPARED));
    let mut gaps = vec![0.0; theirs[0].len()];
    let lead_of = |point: usize| {
        gaps.fill(0.0);
        for (ours, theirs) in ours.iter().zip(theirs) {
            let cost = ours[point];
            for (gap, rival) in gaps.iter_mut().zip(theirs) {
                // Unlike `max` and `min`, plain comparisons become vector code.
                *gap = if rival - cost > *gap {
                    rival - cost
                } else {
                    *gap
                };
            }
        }
        gaps.iter().fold(
            f64::MAX,
            |least, &gap| if gap < least { gap } else { least },
        )
    };
    compared.clone().map(lead_of).sum::<f64>() / compared.len() as f64
}
