//! Putting objectives on one scale, by the plane through a front's extreme points.

use crate::score::ordered;

/// A point this near to an axis, as a share of the scale, counts as on it. Without that, one that
/// is hardly nearer but far from the front would pass for the extreme.
const ON_AXIS: f64 = 1e-3;
const OFF_AXIS_WEIGHT: f64 = 1e6;

/// What NSGA-III knows of the front's shape. Lower costs are better.
pub(super) struct Normalization {
    /// The lowest cost seen in each objective.
    ideal: Vec<f64>,
    /// From there to where the front meets each axis.
    scale: Vec<f64>,
    /// For each axis, the point seen that is nearest to that meeting.
    extremes: Vec<f64>,
}

impl Normalization {
    pub fn recall(numbers: &[f64], axes: usize) -> Self {
        if numbers.len() != (axes + 2) * axes {
            return Self {
                ideal: vec![f64::MAX; axes],
                scale: vec![1.0; axes],
                extremes: Vec::new(),
            };
        }
        Self {
            ideal: numbers[..axes].to_vec(),
            scale: numbers[axes..2 * axes].to_vec(),
            extremes: numbers[2 * axes..].to_vec(),
        }
    }

    pub fn store(&self, numbers: &mut Vec<f64>) {
        *numbers = [&self.ideal[..], &self.scale, &self.extremes].concat();
    }

    pub fn normalise(&self, point: &[f64], normalised: &mut [f64]) {
        for (axis, value) in normalised.iter_mut().enumerate() {
            *value = (point[axis] - self.ideal[axis]) / self.scale[axis];
        }
    }

    /// Takes in the finite points of the first front.
    pub fn update(&mut self, front: &[&[f64]]) {
        if front.is_empty() {
            return;
        }
        let axes = self.ideal.len();
        let mut ranges = Vec::with_capacity(axes);
        for (axis, ideal) in self.ideal.iter_mut().enumerate() {
            let costs = front.iter().map(|point| point[axis]);
            *ideal = costs.clone().fold(*ideal, f64::min);
            let range = costs.fold(f64::MIN, f64::max) - *ideal;
            ranges.push(if range > 0.0 { range } else { self.scale[axis] });
        }
        if self.extremes.is_empty() {
            self.scale.clone_from(&ranges);
        }
        self.extremes = self.find_extremes(front);
        // Where the extremes span no usable plane, the front's own range stands in.
        self.scale = match self.intercepts() {
            Some(intercepts) => intercepts
                .iter()
                .zip(&ranges)
                .map(|(a, b)| a.min(*b))
                .collect(),
            None => ranges,
        };
    }

    fn find_extremes(&self, front: &[&[f64]]) -> Vec<f64> {
        let axes = self.ideal.len();
        let (mut best, mut normalised) = (vec![(u64::MAX, front[0]); axes], vec![0.0; axes]);
        for point in self
            .extremes
            .chunks_exact(axes)
            .chain(front.iter().copied())
        {
            self.normalise(point, &mut normalised);
            for (axis, best) in best.iter_mut().enumerate() {
                let weighted = |(other, &value): (usize, &f64)| match other == axis {
                    true => value,
                    false if value < ON_AXIS => 0.0,
                    false => value * OFF_AXIS_WEIGHT,
                };
                let remoteness = ordered(
                    normalised
                        .iter()
                        .enumerate()
                        .map(weighted)
                        .fold(0.0, f64::max),
                );
                if remoteness < best.0 {
                    *best = (remoteness, point);
                }
            }
        }
        best.into_iter()
            .flat_map(|(_, point)| point)
            .copied()
            .collect()
    }

    /// Where the plane through the extremes cuts each axis, by Gauss-Jordan elimination.
    fn intercepts(&self) -> Option<Vec<f64>> {
        let axes = self.ideal.len();
        let equation = |point: &[f64]| {
            let mut row = vec![1.0; axes + 1];
            self.normalise(point, &mut row[..axes]);
            row
        };
        let mut rows: Vec<Vec<f64>> = self.extremes.chunks_exact(axes).map(equation).collect();
        for axis in 0..axes {
            let largest = (axis..axes).max_by_key(|&row| ordered(rows[row][axis].abs()))?;
            rows.swap(axis, largest);
            let pivot = rows[axis].clone();
            if pivot[axis].abs() < 1e-10 {
                return None;
            }
            for (_, row) in rows
                .iter_mut()
                .enumerate()
                .filter(|&(number, _)| number != axis)
            {
                let factor = row[axis] / pivot[axis];
                row.iter_mut()
                    .zip(&pivot)
                    .for_each(|(value, pivot)| *value -= factor * pivot);
            }
        }
        let intercept = |(axis, row): (usize, &Vec<f64>)| {
            let share = row[axis] / row[axes];
            (share.is_finite() && share > 1e-6).then(|| share * self.scale[axis])
        };
        rows.iter().enumerate().map(intercept).collect()
    }
}
