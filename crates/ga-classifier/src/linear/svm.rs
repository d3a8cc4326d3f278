//! One linear support vector machine per label, fitted by coordinate descent on the dual problem
//! with squared hinge loss. Features that tell the labels apart on their own are regularised less.

use ga_core::Random;
use ga_core::rand::{SeedableRng, SliceRandom};
use rayon::prelude::*;

use super::Matrix;
use super::arithmetic::{LANES, Lanes, add_scaled};
use crate::training_set::Task;

/// The cost of an error, for rows of mean squared length 1.
const COST: f32 = 1.5;
const EPOCHS: usize = 5;

/// The weights of all labels.
pub(crate) struct Fit {
    blocks: Vec<Block>,
}

/// The weights of [`LANES`] labels.
struct Block {
    weights: Vec<Lanes>,
    intercepts: Lanes,
}

impl Fit {
    /// Fits the examples with these numbers.
    pub fn new(task: &Task<'_>, matrix: &Matrix, examples: &[usize], seed: u64) -> Self {
        let freedom = freedom(task, matrix, examples);
        let squared_length = |&example: &usize| {
            let cells = matrix.rows[example].iter();
            1.0 + cells
                .map(|&(column, value)| value * value * freedom[column as usize])
                .sum::<f32>()
        };
        let lengths: Vec<f32> = examples.iter().map(squared_length).collect();
        let problem = Problem {
            task,
            matrix,
            examples,
            freedom: &freedom,
            lengths: &lengths,
        };
        let blocks = (0..task.labels.len().div_ceil(LANES)).into_par_iter();
        Self {
            blocks: blocks
                .map(|block| problem.solve(block * LANES, seed))
                .collect(),
        }
    }

    pub fn weight(&self, column: usize, label: usize) -> f32 {
        self.blocks[label / LANES].weights[column][label % LANES]
    }

    pub fn intercept(&self, label: usize) -> f32 {
        self.blocks[label / LANES].intercepts[label % LANES]
    }

    /// Calls `visit` with each group, each label, and that group's part of an example's score.
    pub fn score_by_group(
        &self,
        task: &Task<'_>,
        matrix: &Matrix,
        example: usize,
        mut visit: impl FnMut(usize, usize, f32),
    ) {
        for (index, block) in self.blocks.iter().enumerate() {
            let mut sums = vec![Lanes::default(); matrix.scales.len()];
            for &(column, value) in &matrix.rows[example] {
                let column = column as usize;
                add_scaled(
                    &mut sums[matrix.columns[column].group],
                    value,
                    &block.weights[column],
                );
            }
            for (group, sums) in sums.into_iter().enumerate() {
                for (label, sum) in (index * LANES..task.labels.len()).zip(sums) {
                    visit(group, label, sum);
                }
            }
        }
    }
}

struct Problem<'a> {
    task: &'a Task<'a>,
    matrix: &'a Matrix,
    examples: &'a [usize],
    freedom: &'a [f32],
    lengths: &'a [f32],
}

impl Problem<'_> {
    fn solve(&self, first_label: usize, seed: u64) -> Block {
        let count = self.examples.len();
        let ridge = self.lengths.iter().sum::<f32>() / count.max(1) as f32 / (2.0 * COST);
        let used_lanes = (self.task.labels.len() - first_label).min(LANES);
        let mut weights = vec![Lanes::default(); self.matrix.columns.len()];
        let mut intercepts = Lanes::default();
        let mut duals = vec![Lanes::default(); count];
        let mut order: Vec<usize> = (0..count).collect();
        let mut rng = Random::seed_from_u64(seed);
        for _ in 0..EPOCHS {
            order.shuffle(&mut rng);
            for &place in &order {
                let example = self.examples[place];
                let row = &self.matrix.rows[example];
                let mut scores = intercepts;
                for &(column, value) in row {
                    add_scaled(&mut scores, value, &weights[column as usize]);
                }
                let mut steps = Lanes::default();
                for lane in 0..used_lanes {
                    let is_own = self.task.examples[example].label == first_label + lane;
                    let sign = if is_own { 1.0 } else { -1.0 };
                    let dual = &mut duals[place][lane];
                    let gradient = sign * scores[lane] - 1.0 + ridge * *dual;
                    let step = (-gradient / (self.lengths[place] + ridge)).max(-*dual);
                    *dual += step;
                    steps[lane] = sign * step;
                }
                if steps != Lanes::default() {
                    for &(column, value) in row {
                        let column = column as usize;
                        add_scaled(&mut weights[column], value * self.freedom[column], &steps);
                    }
                    add_scaled(&mut intercepts, 1.0, &steps);
                }
            }
        }
        Block {
            weights,
            intercepts,
        }
    }
}

/// For each column, the prior variance of its weights. It grows with the naive Bayes log ratios
/// of each label against the rest, so a site's boilerplate, which all labels share, gets little.
fn freedom(task: &Task<'_>, matrix: &Matrix, examples: &[usize]) -> Vec<f32> {
    const FLOOR: f32 = 0.1;
    const PSEUDO_COUNT: f32 = 2.0;
    let labels = task.labels.len();
    let mut counts = vec![0_u32; matrix.columns.len() * labels];
    let mut totals = vec![0_usize; labels];
    for &example in examples {
        let label = task.examples[example].label;
        totals[label] += matrix.rows[example].len();
        for &(column, _) in &matrix.rows[example] {
            counts[column as usize * labels + label] += 1;
        }
    }
    let total = totals.iter().sum::<usize>().max(1) as f32;
    let shares: Vec<f32> = totals.iter().map(|&part| part as f32 / total).collect();
    let of_column = |counts: &[u32]| {
        let all = counts.iter().sum::<u32>() as f32;
        let contrasts = counts
            .iter()
            .zip(&shares)
            .filter(|&(_, &share)| share > 0.0 && share < 1.0);
        let evidence = contrasts.map(|(&count, &share)| {
            let inside = count as f32 / share + PSEUDO_COUNT;
            let outside = (all - count as f32) / (1.0 - share) + PSEUDO_COUNT;
            let ratio = (inside / outside).ln().abs();
            share * ratio * ratio.sqrt()
        });
        FLOOR + evidence.sum::<f32>()
    };
    counts.chunks(labels).map(of_column).collect()
}
