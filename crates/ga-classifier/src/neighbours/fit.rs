//! Fits the second model, a logistic regression by AdaGrad, and evolves the weight of each relation.

use ga_core::Random;
use ga_core::rand::{SeedableRng, SliceRandom};
use rayon::prelude::*;

use super::relations::{RELATIONS, add};
use super::weights::{Inputs, usual_weights};
use super::{NeighbourModel, Position, Relations};
use crate::Tuning;
use crate::training_set::Task;
use crate::tuning::{Folds, HeldOut};

/// With fewer labelled pages that have neighbours, the usual weights stay.
const FEWEST_PAGES: usize = 30;
const EPOCHS: usize = 15;
const RATE: f32 = 0.3;
/// Keeps the first small error from moving a weight by a whole step.
const DAMPING: f32 = 0.5;
/// How strongly each kind of weight is drawn to where it began.
const PULL: f32 = 0.5;
const OWN_PULL: f32 = 10.0;

/// A labelled page that has neighbours.
struct Example {
    inputs: Inputs,
    /// Its number in the task.
    number: usize,
    label: usize,
    weight: f32,
}

/// The training pages, as the second model sees them.
pub(crate) struct NeighbourTask {
    examples: Vec<Example>,
    labels: usize,
    seed: u64,
}

/// A training page, with probabilities from a fit that had not seen it.
pub(crate) struct ScoredPage<'a> {
    pub position: &'a Position,
    pub probabilities: Vec<f32>,
    /// Its number in the task, if it has a label.
    pub example: Option<usize>,
}

impl NeighbourTask {
    /// `None` if too few labelled pages have neighbours.
    pub fn new(
        pages: &[ScoredPage<'_>],
        task: &Task<'_>,
        folds: &Folds,
        seed: u64,
    ) -> Option<Self> {
        let labels = task.labels.len();
        let positions: Vec<&Position> = pages.iter().map(|page| page.position).collect();
        let probabilities: Vec<f32> = pages
            .iter()
            .flat_map(|page| &page.probabilities)
            .copied()
            .collect();
        let evidence = Relations::new(&positions).evidence(&probabilities, labels);
        let examples = pages.iter().zip(evidence).filter_map(|(page, evidence)| {
            let number = page.example?;
            Some(Example {
                inputs: Inputs::new(&page.probabilities, evidence)?,
                number,
                label: task.examples[number].label,
                weight: folds.weights[number] as f32,
            })
        });
        let examples: Vec<Example> = examples.collect();
        (examples.len() >= FEWEST_PAGES).then_some(Self {
            examples,
            labels,
            seed,
        })
    }

    pub fn len(&self) -> usize {
        self.examples.len()
    }

    /// Each page's score, in a part for the page itself and one for each relation, from a fit to the other folds.
    pub fn held_out(&self, task: &Task<'_>, folds: &Folds) -> HeldOut {
        let fold_of = |example: &Example| folds.folds[example.number];
        let fit = |fold| {
            self.fit_to(
                self.examples
                    .iter()
                    .filter(|example| fold_of(example) != fold)
                    .collect(),
            )
        };
        let models: Vec<NeighbourModel> = (0..Folds::COUNT).into_par_iter().map(fit).collect();
        let groups = std::iter::once("page").chain(RELATIONS).collect();
        let mut held_out = HeldOut::of_logits(groups, task.labels.clone());
        for example in &self.examples {
            let model = &models[fold_of(example)];
            let mut parts = vec![vec![0.0; self.labels]; 1 + RELATIONS.len()];
            add(&mut parts[0], model.own, &example.inputs.log_probabilities);
            for &(row, score) in &example.inputs.evidence {
                add(&mut parts[1 + row / self.labels], score, model.row(row));
            }
            held_out.push(
                example.number,
                example.label,
                example.weight.into(),
                &model.biases,
                &parts,
            );
        }
        held_out.with_mean_weight_1()
    }

    /// A fit to all the pages, with a tuning of [`held_out`](Self::held_out)'s groups applied.
    pub fn fit(&self, tuning: Option<&Tuning>) -> NeighbourModel {
        let mut model = self.fit_to(self.examples.iter().collect());
        if let Some(tuning) = tuning {
            let factor = |group: usize| (tuning.sharpness() * tuning.group_weights()[group]) as f32;
            model.own *= factor(0);
            for (relation, weights) in model
                .weights
                .chunks_mut(self.labels * self.labels)
                .enumerate()
            {
                weights
                    .iter_mut()
                    .for_each(|weight| *weight *= factor(1 + relation));
            }
            for (bias, shift) in model.biases.iter_mut().zip(tuning.label_biases()) {
                *bias = (tuning.sharpness() * f64::from(*bias) + shift) as f32;
            }
        }
        // Further digits would only lengthen the file.
        model
            .weights
            .iter_mut()
            .for_each(|weight| *weight = (*weight * 1000.0).round() / 1000.0);
        model
    }

    /// Beside the weight for each pair of labels, each relation has one for "the same label", which
    /// all labels share. So a rare label learns from the common ones.
    fn fit_to(&self, mut examples: Vec<&Example>) -> NeighbourModel {
        let labels = self.labels;
        let mut pairs = vec![Weight::at(0.0); RELATIONS.len() * labels * labels];
        let mut same_label = usual_weights().map(Weight::at);
        let (mut own, mut biases) = (Weight::at(1.0), vec![Weight::at(0.0); labels]);
        // A weight's pull is spread over the examples that use it.
        let mut uses = vec![0.0; RELATIONS.len() * labels];
        for &(row, _) in examples.iter().flat_map(|example| &example.inputs.evidence) {
            uses[row] += 1.0;
        }
        let relation_uses: Vec<f32> = uses.chunks(labels).map(|uses| uses.iter().sum()).collect();
        let (count, mut rng) = (examples.len() as f32, Random::seed_from_u64(self.seed));
        let mut errors = vec![0.0; labels];
        for _ in 0..EPOCHS {
            examples.shuffle(&mut rng);
            for example in &examples {
                let Inputs {
                    log_probabilities,
                    evidence,
                } = &example.inputs;
                for ((logit, bias), log) in errors.iter_mut().zip(&biases).zip(log_probabilities) {
                    *logit = bias.value + own.value * log;
                }
                for &(row, score) in evidence {
                    errors[row % labels] += score * same_label[row / labels].value;
                    errors
                        .iter_mut()
                        .zip(&pairs[row * labels..])
                        .for_each(|(logit, pair)| *logit += score * pair.value);
                }
                crate::linear::softmax(&mut errors);
                errors[example.label] -= 1.0;
                errors.iter_mut().for_each(|error| *error *= example.weight);

                own.step(
                    errors
                        .iter()
                        .zip(log_probabilities)
                        .map(|(error, log)| error * log)
                        .sum(),
                    OWN_PULL / count,
                );
                biases
                    .iter_mut()
                    .zip(&errors)
                    .for_each(|(bias, &error)| bias.step(error, PULL / count));
                for &(row, score) in evidence {
                    same_label[row / labels].step(
                        score * errors[row % labels],
                        PULL / relation_uses[row / labels],
                    );
                    let pull = PULL / uses[row];
                    pairs[row * labels..]
                        .iter_mut()
                        .zip(&errors)
                        .for_each(|(pair, error)| pair.step(score * error, pull));
                }
            }
        }
        let values = |weights: &[Weight]| -> Vec<f32> {
            weights.iter().map(|weight| weight.value).collect()
        };
        let model = NeighbourModel {
            own: own.value,
            biases: values(&biases),
            weights: values(&pairs),
        };
        model.plus_same_label(&values(&same_label))
    }
}

#[derive(Clone, Copy)]
struct Weight {
    value: f32,
    start: f32,
    squared_gradients: f32,
}

impl Weight {
    fn at(start: f32) -> Self {
        Self {
            value: start,
            start,
            squared_gradients: DAMPING,
        }
    }

    #[inline]
    fn step(&mut self, gradient: f32, pull: f32) {
        let gradient = gradient + pull * (self.value - self.start);
        self.squared_gradients += gradient * gradient;
        self.value -= RATE * gradient / self.squared_gradients.sqrt();
    }
}
