//! One number for how good a front is.

use crate::error::require;
use crate::{Direction, Error, Score};

/// The volume between `reference` and the scores: of all points that some score dominates and that
/// are better than the reference. More is better, and the true front need not be known.
///
/// Take a reference a little worse than the worst values of interest, and the same one for fronts
/// that you compare. Scores that are infeasible, NaN or not better than it in every objective add
/// nothing.
///
/// The result is exact, by While, Bradstreet and Barone's algorithm. Two objectives take
/// O(n log n). The time then grows steeply with each objective, and beyond eight even a hundred
/// points can take minutes.
///
/// ```
/// use ga_core::{Direction, Score, pareto::hypervolume};
///
/// let front = [[1.0, 3.0], [2.0, 1.0]].map(Score::from);
/// assert_eq!(hypervolume(&front, &[4.0, 4.0], Direction::Minimize)?, 7.0);
/// # Ok::<(), ga_core::Error>(())
/// ```
///
/// # Errors
///
/// [`Error::Setting`] unless the reference has one finite number for each objective.
pub fn hypervolume<'a>(
    scores: impl IntoIterator<Item = &'a Score>,
    reference: &[f64],
    direction: Direction,
) -> Result<f64, Error> {
    let is_finite = |point: &[f64]| point.iter().all(|value| value.is_finite());
    require(
        !reference.is_empty() && is_finite(reference),
        "reference",
        "must hold finite numbers",
    )?;
    // Each score becomes the sides of a box with a corner at the origin.
    let mut boxes = Vec::new();
    for point in usable_points(scores, reference.len(), "reference")? {
        let side = |(&value, &limit)| direction.cost(limit) - direction.cost(value);
        let sides: Vec<f64> = point.iter().zip(reference).map(side).collect();
        if sides.iter().all(|&side| side > 0.0) {
            if !is_finite(&sides) {
                return Ok(f64::INFINITY);
            }
            boxes.extend(sides);
        }
    }
    Ok(union(&boxes, reference.len()))
}

/// The mean distance from each point of the `true_front` to the nearest feasible score. Less is
/// better: it is small only if the scores are both near the front and spread over all of it.
///
/// # Errors
///
/// [`Error::Setting`] unless the true front has points, each with one number for each objective.
pub fn inverted_generational_distance<'a>(
    scores: impl IntoIterator<Item = &'a Score>,
    true_front: &[impl AsRef<[f64]>],
) -> Result<f64, Error> {
    let axes = true_front.first().map_or(0, |point| point.as_ref().len());
    let is_even = axes > 0 && true_front.iter().all(|point| point.as_ref().len() == axes);
    require(is_even, "true_front", "needs points, all of one length")?;
    let points = usable_points(scores, axes, "true_front")?;
    let nearest = |target: &[f64]| {
        let square = |point: &&[f64]| {
            point
                .iter()
                .zip(target)
                .map(|(a, b)| (a - b) * (a - b))
                .sum()
        };
        points
            .iter()
            .map(square)
            .fold(f64::INFINITY, f64::min)
            .sqrt()
    };
    let total: f64 = true_front
        .iter()
        .map(|target| nearest(target.as_ref()))
        .sum();
    Ok(total / true_front.len() as f64)
}

fn usable_points<'a>(
    scores: impl IntoIterator<Item = &'a Score>,
    axes: usize,
    field: &str,
) -> Result<Vec<&'a [f64]>, Error> {
    let usable = scores
        .into_iter()
        .filter(|score| score.is_feasible() && !score.is_nan());
    let points: Vec<&[f64]> = usable.map(Score::objectives).collect();
    match points.iter().find(|point| point.len() != axes) {
        None => Ok(points),
        Some(point) => Err(Error::setting(
            field,
            format!("has {axes} objectives, but a score has {}", point.len()),
        )),
    }
}

/// The volume of the union of boxes, which lie one after another in `sides`.
fn union(sides: &[f64], axes: usize) -> f64 {
    let last = axes - 1;
    let mut boxes: Vec<&[f64]> = sides.chunks_exact(axes).collect();
    boxes.sort_unstable_by(|a, b| b[last].total_cmp(&a[last]));
    let mut volume = 0.0;
    match axes {
        1 => volume = boxes.first().map_or(0.0, |tallest| tallest[0]),
        2 => {
            let mut covered = 0.0;
            for sides in boxes {
                volume += (sides[0] - covered).max(0.0) * sides[1];
                covered = sides[0].max(covered);
            }
        }
        _ => {
            // From the tallest down, each box adds its height times the part of its base that no
            // taller one covers.
            let (mut taller, mut overlaps) = (Vec::new(), Vec::new());
            for sides in boxes {
                let base = &sides[..last];
                if taller.chunks_exact(last).any(|other| contains(other, base)) {
                    continue;
                }
                overlaps.clear();
                for other in taller.chunks_exact(last) {
                    overlaps.extend(other.iter().zip(base).map(|(a, b)| b.min(*a)));
                }
                volume += sides[last] * (base.iter().product::<f64>() - union(&overlaps, last));
                drop_contained(&mut taller, base);
                taller.extend_from_slice(base);
            }
        }
    }
    volume
}

fn contains(outer: &[f64], inner: &[f64]) -> bool {
    outer.iter().zip(inner).all(|(outer, inner)| outer >= inner)
}

fn drop_contained(boxes: &mut Vec<f64>, outer: &[f64]) {
    let (axes, mut kept) = (outer.len(), 0);
    for start in (0..boxes.len()).step_by(axes) {
        if !contains(outer, &boxes[start..start + axes]) {
            boxes.copy_within(start..start + axes, kept);
            kept += axes;
        }
    }
    boxes.truncate(kept);
}
