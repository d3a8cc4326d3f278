//! Every example's score from a fit that did not see it, kept apart by feature group. Trying a
//! tuning is then a weighted sum, and needs no new fit.

use std::convert::Infallible;

use ga_core::{Random, Score};
use rayon::prelude::*;

use super::{Encoding, Fitness, Folds, Space, Trial, Tuning};
use crate::linear::{Fit, Matrix, softmax};
use crate::search::minimize;
use crate::training_set::Task;

/// Turns a support vector machine's margins into logits, before any evidence.
const USUAL_SHARPNESS: f64 = 3.0;

pub(crate) struct HeldOut {
    pub space: Space,
    /// The sharpness at which the neutral tuning is calibrated.
    pub base_sharpness: f64,
    /// Each page's number in the task.
    pub examples: Vec<usize>,
    truths: Vec<usize>,
    weights: Vec<f64>,
    /// A table of pages by labels, and one such for each group.
    intercepts: Vec<f32>,
    by_group: Vec<Vec<f32>>,
}

impl HeldOut {
    pub fn new(task: &Task<'_>, matrix: &Matrix, folds: &Folds, seed: u64) -> Self {
        let space = Space {
            groups: task.corpus.groups().to_vec(),
            labels: task.labels.clone(),
        };
        let mut all = Self::empty(space);
        let splits = folds.splits().into_par_iter();
        let parts: Vec<Self> = splits
            .map(|(outside, inside)| {
                let mut part = Self::empty(all.space.clone());
                part.add_fold(task, matrix, folds, (&outside, &inside), seed);
                part
            })
            .collect();
        for part in parts {
            all.examples.extend(part.examples);
            all.truths.extend(part.truths);
            all.weights.extend(part.weights);
            all.intercepts.extend(part.intercepts);
            for (table, more) in all.by_group.iter_mut().zip(part.by_group) {
                table.extend(more);
            }
        }
        let mut all = all.with_mean_weight_1();
        all.base_sharpness *= all.calibration(&all.space.neutral());
        all
    }

    /// An empty table for scores that are logits already.
    pub fn of_logits(groups: Vec<&'static str>, labels: Vec<String>) -> Self {
        Self {
            base_sharpness: 1.0,
            ..Self::empty(Space { groups, labels })
        }
    }

    /// Adds a page, with its scores by group and label.
    pub fn push(
        &mut self,
        example: usize,
        truth: usize,
        weight: f64,
        intercepts: &[f32],
        by_group: &[Vec<f32>],
    ) {
        self.examples.push(example);
        self.truths.push(truth);
        self.weights.push(weight);
        self.intercepts.extend(intercepts);
        self.by_group
            .iter_mut()
            .zip(by_group)
            .for_each(|(table, scores)| table.extend(scores));
    }

    pub fn with_mean_weight_1(mut self) -> Self {
        let mean = self.weights.iter().sum::<f64>() / self.weights.len() as f64;
        self.weights.iter_mut().for_each(|weight| *weight /= mean);
        self
    }

    fn empty(space: Space) -> Self {
        Self {
            by_group: vec![Vec::new(); space.groups.len()],
            space,
            base_sharpness: USUAL_SHARPNESS,
            examples: Vec::new(),
            truths: Vec::new(),
            weights: Vec::new(),
            intercepts: Vec::new(),
        }
    }

    fn add_fold(
        &mut self,
        task: &Task<'_>,
        matrix: &Matrix,
        folds: &Folds,
        (outside, inside): (&[usize], &[usize]),
        seed: u64,
    ) {
        let fit = Fit::new(task, matrix, outside, seed);
        let mut is_learnt = vec![false; task.labels.len()];
        for &example in outside {
            is_learnt[task.examples[example].label] = true;
        }
        // A page whose label the fit never met says nothing about any tuning.
        for &example in inside
            .iter()
            .filter(|&&example| is_learnt[task.examples[example].label])
        {
            self.examples.push(example);
            self.truths.push(task.examples[example].label);
            self.weights.push(folds.weights[example]);
            self.intercepts
                .extend((0..task.labels.len()).map(|label| fit.intercept(label)));
            fit.score_by_group(task, matrix, example, |group, _, score| {
                self.by_group[group].push(score)
            });
        }
    }

    pub fn len(&self) -> usize {
        self.truths.len()
    }

    /// The log loss of the fit as it is, summed over the pages; NaN if there are none.
    pub fn neutral_loss(&self) -> f64 {
        self.trial(&self.space.neutral(), &mut Vec::new())
            .log_loss()
            * self.len() as f64
    }

    fn logits(&self, tuning: &Tuning, logits: &mut Vec<f32>) {
        logits.clone_from(&self.intercepts);
        for (table, &weight) in self.by_group.iter().zip(tuning.group_weights()) {
            if weight != 0.0 {
                for (logit, score) in logits.iter_mut().zip(table) {
                    *logit += weight as f32 * score;
                }
            }
        }
        let sharpness = (self.base_sharpness * tuning.sharpness) as f32;
        for page in logits.chunks_exact_mut(self.space.labels.len()) {
            for (logit, &bias) in page.iter_mut().zip(tuning.label_biases()) {
                *logit = sharpness * *logit + bias as f32;
            }
        }
    }

    pub fn trial<'a>(&'a self, tuning: &'a Tuning, scratch: &'a mut Vec<f32>) -> Trial<'a> {
        self.logits(tuning, scratch);
        scratch
            .chunks_exact_mut(self.space.labels.len())
            .for_each(softmax);
        Trial {
            space: &self.space,
            tuning,
            truths: &self.truths,
            weights: &self.weights,
            probabilities: scratch,
        }
    }

    /// The factor on all logits that fits the held-out labels best. A prior holds the sharpness
    /// near the usual while the pages are few, or all on the right side.
    pub fn calibration(&self, tuning: &Tuning) -> f64 {
        const PRIOR_DEVIATION: f64 = 0.5;
        if self.truths.is_empty() {
            return 1.0;
        }
        let sharpness = self.base_sharpness * tuning.sharpness.abs().max(0.01);
        let log_ratio = (sharpness / USUAL_SHARPNESS).ln();
        let mut scratch = Vec::new();
        let cost = |log_factor: f64| {
            let scaled = tuning.clone().scaled(log_factor.exp());
            let loss = self.trial(&scaled, &mut scratch).log_loss() * self.len() as f64;
            loss + ((log_ratio + log_factor) / PRIOR_DEVIATION).powi(2) / 2.0
        };
        minimize(-2.0..=1.5, cost).exp()
    }
}

/// Scores genomes for the engine.
pub(crate) struct Judge<'a, E, F> {
    pub held_out: &'a HeldOut,
    pub encoding: &'a E,
    pub fitness: &'a F,
}

impl<E: Encoding, F: Fitness> ga_core::Fitness<E::Genome> for Judge<'_, E, F> {
    type Scratch = Vec<f32>;
    type Error = Infallible;

    fn evaluate(
        &self,
        genome: &E::Genome,
        scratch: &mut Vec<f32>,
        _: &mut Random,
    ) -> Result<Score, Infallible> {
        let tuning = self.encoding.decode(genome, &self.held_out.space);
        if !self.held_out.space.admits(&tuning) {
            return Ok(Score::new(f64::NAN));
        }
        Ok(Score::new(
            self.fitness.score(&self.held_out.trial(&tuning, scratch)),
        ))
    }
}

#[cfg(test)]
mod tests {
    use ga_core::rand::{RngExt, SeedableRng};
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::{Confusion, Quality};

    fn random_tables(pages: usize, groups: usize, labels: usize, rng: &mut Random) -> HeldOut {
        let mut table = || {
            (0..pages * labels)
                .map(|_| rng.random_range(-0.3..0.3))
                .collect()
        };
        HeldOut {
            space: Space {
                groups: vec!["group"; groups],
                labels: vec![String::new(); labels],
            },
            base_sharpness: 1.5,
            intercepts: table(),
            by_group: (0..groups).map(|_| table()).collect(),
            examples: (0..pages).collect(),
            truths: (0..pages).map(|page| page % labels).collect(),
            weights: vec![1.0; pages],
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn the_fitness_loop_agrees_with_a_naive_one(
            pages in 12..50_usize,
            weights in prop::collection::vec(prop_oneof![Just(0.0), 0.0..2.0_f64], 0..6),
            biases in prop::collection::vec(-1.0..1.0_f64, 2..12),
            seed: u64,
        ) {
            let labels = biases.len();
            let held_out = random_tables(pages, weights.len(), labels, &mut Random::seed_from_u64(seed));
            let (mut confusion, mut loss) = (Confusion::new(), 0.0);
            let (mut right, mut seen) = (vec![0.0; labels], vec![0.0; labels]);
            for (page, &truth) in held_out.truths.iter().enumerate() {
                let odds = |label: usize| {
                    let cell = page * labels + label;
                    let parts = weights.iter().zip(&held_out.by_group).map(|(weight, table)| weight * f64::from(table[cell]));
                    (1.5 * 0.8 * (f64::from(held_out.intercepts[cell]) + parts.sum::<f64>()) + biases[label]).exp()
                };
                let predicted = (0..labels).max_by(|&a, &b| odds(a).total_cmp(&odds(b))).unwrap();
                confusion.add(&truth.to_string(), &predicted.to_string());
                loss -= (odds(truth) / (0..labels).map(odds).sum::<f64>()).ln() / pages as f64;
                right[truth] += f64::from(truth == predicted);
                seen[truth] += 1.0;
                seen[predicted] += 1.0;
            }
            let doubted_f1: f64 = (0..labels).map(|label| 2.0 * right[label] / (seen[label] + 20.0) / labels as f64).sum();
            let strays = weights.iter().map(|weight| (weight - 1.0) / 0.35).chain(biases.iter().chain(&[0.8 - 1.0]).map(|bias| bias / 0.3));
            let penalty = strays.map(|stray| stray * stray).sum::<f64>() / 2.0 / pages as f64;

            let tuning = Tuning::new(weights, biases).with_sharpness(0.8);
            let mut scratch = vec![7.0; 3];
            let trial = held_out.trial(&tuning, &mut scratch);
            prop_assert!((trial.log_loss() - loss).abs() < 1e-4);
            prop_assert!((trial.accuracy() - confusion.accuracy()).abs() < 1e-9);
            prop_assert!((trial.macro_f1() - confusion.macro_f1()).abs() < 1e-9);
            prop_assert!((Quality.score(&trial) - (doubted_f1 - loss - penalty)).abs() < 1e-4);
        }
    }
}
