//! How like some chosen pages each page is: a ridge regression of "chosen" on the features.
//!
//! Unlike a plain similarity it discounts what many pages share, such as a site's template.

use ga_core::Random;
use ga_core::rand::{RngExt, SeedableRng, SliceRandom};

use crate::linear::{Emphasis, LANES, Lanes, Matrix, add_scaled};
use crate::training_set::Task;

/// Of conjugate gradients. The ridge is strong, so few are needed.
const ITERATIONS: usize = 12;
/// The ridge is the rows' mean squared length, times this, times the root of their number.
const RIDGE: f32 = 0.33;
/// It is at least this share of the largest variance. On a site of a few templates, a smaller one
/// would give a word that one example happens to have as much say as its whole template.
const LEAST_RIDGE: f32 = 0.25;
const POWER_ITERATIONS: usize = 5;

pub(super) struct Likeness {
    matrix: Matrix,
    ridge: f32,
    seed: u64,
}

impl Likeness {
    pub fn new(task: &Task<'_>, seed: u64) -> Self {
        let pages = task.examples.len();
        let mut matrix = Matrix::new(task, &vec![0; pages], Emphasis::Kind);
        // A feature of one page makes it like no other.
        let rarity = |examples: u32| {
            if examples > 1 {
                (pages as f32 / examples as f32).ln().sqrt()
            } else {
                0.0
            }
        };
        let rarities: Vec<f32> = matrix
            .columns
            .iter()
            .map(|column| rarity(column.examples))
            .collect();
        let mut squares = 0.0;
        for (column, value) in matrix.rows.iter_mut().flatten() {
            *value *= rarities[*column as usize];
            squares += f64::from(*value * *value);
        }
        let ridge =
            (squares as f32 / pages as f32).max(f32::EPSILON) * RIDGE * (pages as f32).sqrt();
        let mut likeness = Self {
            matrix,
            ridge: 0.0,
            seed,
        };
        likeness.ridge = ridge.max(LEAST_RIDGE * likeness.largest_eigenvalue());
        likeness
    }

    /// By power iteration, from a random start in each lane.
    fn largest_eigenvalue(&self) -> f32 {
        let mut rng = Random::seed_from_u64(self.seed);
        let mut vector: Vec<Lanes> = self.matrix.rows.iter().map(|_| rng.random()).collect();
        centre(&mut vector);
        let mut lengths = Lanes::default();
        for _ in 0..POWER_ITERATIONS {
            let product = self.times_kernel(&vector);
            lengths = dot(&product, &product).map(f32::sqrt);
            vector.fill(Lanes::default());
            add_each(&mut vector, ratio([1.0; LANES], lengths), &product);
        }
        lengths.into_iter().fold(0.0, f32::max)
    }

    /// Each page's likeness to those with a weight. A chosen page is scored without itself, and
    /// so as any other page of its kind would be.
    pub fn to(&self, weights: &[f32]) -> Vec<f32> {
        // The fit is linear in its targets, so one fit for each fold of the chosen gives every mix of folds.
        let mut chosen: Vec<usize> = (0..weights.len())
            .filter(|&page| weights[page] > 0.0)
            .collect();
        chosen.shuffle(&mut Random::seed_from_u64(self.seed));
        let (mut targets, mut totals) = (vec![Lanes::default(); weights.len()], Lanes::default());
        for (number, &page) in chosen.iter().enumerate() {
            targets[page][number % LANES] = weights[page];
            totals[number % LANES] += weights[page];
        }
        let score = |(fitted, own): (Lanes, &Lanes)| {
            // A lone example has no others to be scored by, and its likeness to itself is far higher.
            let folds = (0..LANES).filter(|&fold| own[fold] == 0.0 || chosen.len() == 1);
            folds.clone().map(|fold| fitted[fold]).sum::<f32>()
                / folds.map(|fold| totals[fold]).sum::<f32>()
        };
        self.fit(targets.clone())
            .into_iter()
            .zip(&targets)
            .map(score)
            .collect()
    }

    /// The fitted values for each lane's targets, by conjugate gradients on the dual problem.
    fn fit(&self, mut targets: Vec<Lanes>) -> Vec<Lanes> {
        centre(&mut targets);
        let (mut residuals, mut direction) = (targets.clone(), targets.clone());
        let mut size = dot(&residuals, &residuals);
        for _ in 0..ITERATIONS {
            let product = self.times_kernel(&direction);
            let step = ratio(size, dot(&direction, &product));
            // The fit is the targets less the ridge times the solution.
            add_each(
                &mut targets,
                step.map(|step| -self.ridge * step),
                &direction,
            );
            add_each(&mut residuals, step.map(|step| -step), &product);
            let last_size = std::mem::replace(&mut size, dot(&residuals, &residuals));
            let last_direction = std::mem::replace(&mut direction, residuals.clone());
            add_each(&mut direction, ratio(size, last_size), &last_direction);
        }
        targets
    }

    /// `(X Xᵀ + ridge) v`, with the rows of `X` centred, for a centred `v`.
    fn times_kernel(&self, vector: &[Lanes]) -> Vec<Lanes> {
        let mut by_column = vec![Lanes::default(); self.matrix.columns.len()];
        for (row, lanes) in self.matrix.rows.iter().zip(vector) {
            row.iter().for_each(|&(column, value)| {
                add_scaled(&mut by_column[column as usize], value, lanes)
            });
        }
        let mut product = vec![Lanes::default(); vector.len()];
        for (row, sum) in self.matrix.rows.iter().zip(&mut product) {
            row.iter()
                .for_each(|&(column, value)| add_scaled(sum, value, &by_column[column as usize]));
        }
        centre(&mut product);
        add_each(&mut product, [self.ridge; LANES], vector);
        product
    }
}

fn centre(vector: &mut [Lanes]) {
    let mut sum = Lanes::default();
    vector
        .iter()
        .for_each(|lanes| add_scaled(&mut sum, 1.0, lanes));
    let share = -1.0 / vector.len() as f32;
    vector
        .iter_mut()
        .for_each(|lanes| add_scaled(lanes, share, &sum));
}

fn dot(a: &[Lanes], b: &[Lanes]) -> Lanes {
    std::array::from_fn(|lane| a.iter().zip(b).map(|(a, b)| a[lane] * b[lane]).sum())
}

/// 0 for a lane that is unused, or solved.
fn ratio(above: Lanes, below: Lanes) -> Lanes {
    std::array::from_fn(|lane| {
        if below[lane] > f32::MIN_POSITIVE {
            above[lane] / below[lane]
        } else {
            0.0
        }
    })
}

fn add_each(sums: &mut [Lanes], factors: Lanes, vector: &[Lanes]) {
    for (sums, lanes) in sums.iter_mut().zip(vector) {
        (0..LANES).for_each(|lane| sums[lane] += factors[lane] * lanes[lane]);
    }
}
