//! The second model: from a page's own probabilities and its neighbours', new ones.

use serde::{Deserialize, Serialize};

use super::relations::{BEST_LIST, Evidence, LISTS, RELATIONS, add};

/// What a list's label adds to that label's logit, before training has shown anything.
const USUAL_LIST_WEIGHT: f32 = 2.0;
/// A page's own text is never taken as surer than this, so that its neighbours can overrule it.
const LEAST_PROBABILITY: f32 = 1e-5;
const LARGEST_WEIGHT: f32 = 1e3;

/// A label's logit is `own × ln(its own probability) + bias + Σ evidence × weight`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct NeighbourModel {
    pub(super) own: f32,
    pub(super) biases: Vec<f32>,
    /// For each relation and each label of the neighbours, one for each label of the page.
    pub(super) weights: Vec<f32>,
}

/// A page that has neighbours.
pub(super) struct Inputs {
    pub log_probabilities: Vec<f32>,
    pub evidence: Evidence,
}

impl Inputs {
    pub fn new(probabilities: &[f32], evidence: Evidence) -> Option<Self> {
        let logs = probabilities
            .iter()
            .map(|probability| (probability + LEAST_PROBABILITY).ln());
        (!evidence.is_empty()).then(|| Self {
            log_probabilities: logs.collect(),
            evidence,
        })
    }
}

/// For each relation, what a label among the neighbours adds to the same label of the page.
pub(super) fn usual_weights() -> [f32; RELATIONS.len()] {
    std::array::from_fn(|relation| {
        if matches!(relation, LISTS | BEST_LIST) {
            USUAL_LIST_WEIGHT
        } else {
            0.0
        }
    })
}

impl NeighbourModel {
    /// For a model whose training pages had no neighbours: it knows only that a list's pages are often alike.
    pub fn usual(labels: usize) -> Self {
        let weights = vec![0.0; RELATIONS.len() * labels * labels];
        Self {
            own: 1.0,
            biases: vec![0.0; labels],
            weights,
        }
        .plus_same_label(&usual_weights())
    }

    pub(super) fn plus_same_label(mut self, by_relation: &[f32]) -> Self {
        let labels = self.biases.len();
        for (row, weights) in self.weights.chunks_mut(labels).enumerate() {
            weights[row % labels] += by_relation[row / labels];
        }
        self
    }

    /// Whether the numbers fit a model of so many labels, as a damaged file's may not.
    pub fn fits(&self, labels: usize) -> bool {
        let mut numbers = self.weights.iter().chain(&self.biases).chain([&self.own]);
        self.biases.len() == labels
            && self.weights.len() == RELATIONS.len() * labels * labels
            && numbers.all(|number| number.abs() <= LARGEST_WEIGHT)
    }

    pub(super) fn row(&self, row: usize) -> &[f32] {
        &self.weights[row * self.biases.len()..][..self.biases.len()]
    }

    pub(super) fn logits(&self, page: &Inputs) -> Vec<f32> {
        let mut logits = self.biases.clone();
        add(&mut logits, self.own, &page.log_probabilities);
        for &(row, score) in &page.evidence {
            add(&mut logits, score, self.row(row));
        }
        logits
    }
}
