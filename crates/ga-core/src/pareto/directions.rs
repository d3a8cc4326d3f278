//! Evenly spread directions in the space of objectives.

use crate::Error;
use crate::error::{require, require_some};

const MAX_NUMBERS: usize = 10_000_000;

/// Das and Dennis's directions: every way to share 1 among the objectives in steps of
/// `1 / divisions`.
///
/// ```
/// let directions = ga_core::pareto::reference_directions(2, 2)?;
/// assert_eq!(directions, [[1.0, 0.0], [0.5, 0.5], [0.0, 1.0]]);
/// # Ok::<(), ga_core::Error>(())
/// ```
///
/// # Errors
///
/// [`Error::Setting`] if either count is 0, or the directions would hold over 10 million numbers.
pub fn reference_directions(objectives: usize, divisions: usize) -> Result<Vec<Vec<f64>>, Error> {
    require_some("objectives", objectives)?;
    require_some("divisions", divisions)?;
    let fits = objectives <= MAX_NUMBERS
        && count(objectives, divisions) * objectives as f64 <= MAX_NUMBERS as f64;
    require(fits, "divisions", "would give too many directions")?;
    Ok(lattice(objectives, divisions))
}

/// The finest lattice of at most `most` directions, but no fewer than the axes. If all of it lies
/// on the boundary, a second one of half the size fills the middle, as Deb and Jain advise.
pub(crate) fn directions_within(objectives: usize, most: usize) -> Vec<Vec<f64>> {
    let finest = |most: usize| {
        let fitting =
            (1..=most).take_while(|&divisions| count(objectives, divisions) <= most as f64);
        fitting.last()
    };
    let divisions = finest(most).unwrap_or(1);
    let mut directions = lattice(objectives, divisions);
    if divisions < objectives
        && let Some(inner) = finest(most.saturating_sub(directions.len()))
    {
        let shrink = |share: &f64| (share + 1.0 / objectives as f64) / 2.0;
        let inner = lattice(objectives, inner);
        directions.extend(
            inner
                .iter()
                .map(|direction| direction.iter().map(shrink).collect()),
        );
    }
    directions
}

fn count(objectives: usize, divisions: usize) -> f64 {
    (1..objectives).fold(1.0, |count, axis| {
        count * (divisions as f64 + axis as f64) / axis as f64
    })
}

fn lattice(objectives: usize, divisions: usize) -> Vec<Vec<f64>> {
    let (mut steps, mut directions) = (vec![0; objectives], Vec::new());
    steps[0] = divisions;
    loop {
        directions.push(
            steps
                .iter()
                .map(|&step| step as f64 / divisions as f64)
                .collect(),
        );
        // The next in falling order: one step moves right, and what the last axis had joins it.
        let last = std::mem::take(&mut steps[objectives - 1]);
        let Some(giver) = steps.iter().rposition(|&step| step > 0) else {
            return directions;
        };
        steps[giver] -= 1;
        steps[giver + 1] = last + 1;
    }
}
