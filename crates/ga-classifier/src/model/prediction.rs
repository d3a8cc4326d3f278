//! What a model says of a page.

use std::fmt;

/// A probability for each label. They add up to 1.
#[derive(Clone, Debug, PartialEq)]
pub struct Prediction<'m> {
    labels: &'m [String],
    probabilities: Vec<f64>,
    best: usize,
}

impl<'m> Prediction<'m> {
    pub(crate) fn from_logits(labels: &'m [String], mut logits: Vec<f64>) -> Self {
        let best = (0..logits.len()).fold(0, |best, next| {
            if logits[next] > logits[best] {
                next
            } else {
                best
            }
        });
        let largest = logits[best];
        logits
            .iter_mut()
            .for_each(|logit| *logit = (*logit - largest).exp());
        let total: f64 = logits.iter().sum();
        logits.iter_mut().for_each(|odds| *odds /= total);
        Self {
            labels,
            probabilities: logits,
            best,
        }
    }

    /// The most probable label; the first of equals.
    pub fn label(&self) -> &'m str {
        &self.labels[self.best]
    }

    /// A label's probability; `None` if the model has no label of exactly this name.
    pub fn probability(&self, label: &str) -> Option<f64> {
        self.iter()
            .find(|&(known, _)| known == label)
            .map(|(_, probability)| probability)
    }

    /// The probabilities, in the order of [`Model::labels`](crate::Model::labels).
    pub fn probabilities(&self) -> &[f64] {
        &self.probabilities
    }

    /// Each label with its probability.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&'m str, f64)> {
        self.labels
            .iter()
            .map(String::as_str)
            .zip(self.probabilities.iter().copied())
    }
}

/// A feature, and how much it speaks for a label. It displays as `group:name`.
#[derive(Clone, Debug, PartialEq)]
pub struct FeatureWeight {
    group: String,
    name: String,
    weight: f64,
}

impl FeatureWeight {
    pub(crate) fn new(group: &str, name: &str, weight: f64) -> Self {
        Self {
            group: group.to_owned(),
            name: name.to_owned(),
            weight,
        }
    }

    /// The feature's group, such as `title`.
    pub fn group(&self) -> &str {
        &self.group
    }

    /// Its name within the group, such as a word's stem.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What it adds to the label's logit, or in a classic model to the similarity. It is negative
    /// if the feature speaks against the label.
    pub fn weight(&self) -> f64 {
        self.weight
    }
}

impl fmt::Display for FeatureWeight {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{}:{}", self.group, self.name))
    }
}
