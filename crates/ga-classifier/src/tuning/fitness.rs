//! What makes one tuning better than another.

use super::Trial;

/// Scores a tuning by what it says of held-out pages; higher is better. A closure is one.
///
/// ```
/// use ga_classifier::{Trainer, Trial};
///
/// let trainer = Trainer::new().fitness(|trial: &Trial<'_>| trial.accuracy());
/// ```
pub trait Fitness: Sync {
    /// The score. NaN rejects the tuning.
    fn score(&self, trial: &Trial<'_>) -> f64;
}

impl<F: Fn(&Trial<'_>) -> f64 + Sync> Fitness for F {
    fn score(&self, trial: &Trial<'_>) -> f64 {
        self(trial)
    }
}

/// The default [`Fitness`]: macro-F1, less the log loss, less a penalty for straying from the
/// neutral tuning. The penalty fades as pages are added, so a few pages cannot lead it astray.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Quality;

/// How far the numbers are expected to stray, as standard deviations.
const WEIGHT_SPREAD: f64 = 0.35;
const BIAS_SPREAD: f64 = 0.3;
const SHARPNESS_SPREAD: f64 = 0.3;
/// Imagined mistakes for each label, so that one page of a rare label cannot swing the mean F1.
const DOUBT: f64 = 20.0;

impl Fitness for Quality {
    fn score(&self, trial: &Trial<'_>) -> f64 {
        let tuning = trial.tuning();
        let weights = tuning
            .group_weights()
            .iter()
            .map(|weight| (weight - 1.0) / WEIGHT_SPREAD);
        let biases = tuning.label_biases().iter().map(|bias| bias / BIAS_SPREAD);
        let penalty: f64 = weights
            .chain(biases)
            .chain([(tuning.sharpness - 1.0) / SHARPNESS_SPREAD])
            .map(|distance| distance * distance / 2.0)
            .sum();
        trial.doubted_macro_f1(DOUBT) - trial.log_loss() - penalty / trial.pages().len() as f64
    }
}
