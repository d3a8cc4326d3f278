//! What the default method evolves, and how a candidate is scored.

mod encoding;
mod fitness;
mod folds;
mod held_out;
mod trial;

pub use encoding::{Encoding, GroupWeights};
pub use fitness::{Fitness, Quality};
pub(crate) use folds::Folds;
pub(crate) use held_out::{HeldOut, Judge};
pub use trial::{HeldOutPage, Trial};

/// The feature groups and labels that a [`Tuning`] gives numbers to, in its order.
#[derive(Clone, Debug)]
pub struct Space {
    pub(crate) groups: Vec<&'static str>,
    pub(crate) labels: Vec<String>,
}

impl Space {
    /// The names of the feature groups that the training pages have.
    pub fn groups(&self) -> &[&'static str] {
        &self.groups
    }

    /// The labels' names, in the order of a [`Tuning`]'s biases.
    pub fn labels(&self) -> &[String] {
        &self.labels
    }

    /// The tuning that leaves the linear fit as it is.
    pub fn neutral(&self) -> Tuning {
        Tuning::new(vec![1.0; self.groups.len()], vec![0.0; self.labels.len()])
    }

    pub(crate) fn admits(&self, tuning: &Tuning) -> bool {
        let mut numbers = tuning.group_weights.iter().chain(&tuning.label_biases);
        tuning.group_weights.len() == self.groups.len()
            && tuning.label_biases.len() == self.labels.len()
            && tuning.sharpness.is_finite()
            && numbers.all(|number| number.is_finite())
    }
}

/// What a genome decodes to: how to read the linear fit.
///
/// A label's logit is `sharpness × (intercept + Σ group weight × group's score) + label's bias`.
#[derive(Clone, Debug, PartialEq)]
pub struct Tuning {
    group_weights: Vec<f64>,
    label_biases: Vec<f64>,
    pub(crate) sharpness: f64,
}

impl Tuning {
    /// One weight for each of the [`Space`]'s groups, where 1 is neutral and 0 drops the group
    /// from the model, and one bias for each of its labels, in logits.
    pub fn new(group_weights: Vec<f64>, label_biases: Vec<f64>) -> Self {
        Self {
            group_weights,
            label_biases,
            sharpness: 1.0,
        }
    }

    /// Scales the fit's whole score. Default: 1, at which the neutral tuning is calibrated.
    #[must_use]
    pub fn with_sharpness(mut self, sharpness: f64) -> Self {
        self.sharpness = sharpness;
        self
    }

    /// The factor on the fit's whole score.
    pub fn sharpness(&self) -> f64 {
        self.sharpness
    }

    /// The weight of each feature group.
    pub fn group_weights(&self) -> &[f64] {
        &self.group_weights
    }

    /// The bias of each label: raising it lowers the label's threshold.
    pub fn label_biases(&self) -> &[f64] {
        &self.label_biases
    }

    /// Multiplies every logit, which changes the probabilities and never the label.
    pub(crate) fn scaled(mut self, factor: f64) -> Self {
        self.sharpness *= factor;
        self.label_biases
            .iter_mut()
            .for_each(|bias| *bias *= factor);
        self
    }
}
