//! Folds the evolved tuning into the fit, and keeps the features that matter most.

use super::scorer::{GroupWeights, UNIT, Weights};
use super::{Fit, Matrix};
use crate::Tuning;
use crate::training_set::Task;

const MAX_FEATURES: usize = 28_000;
/// About what the features may take in the model file.
const MAX_BYTES: usize = 3_000_000;

pub(crate) fn export(task: &Task<'_>, matrix: &Matrix, fit: &Fit, tuning: &Tuning) -> Weights {
    let labels = 0..task.labels.len();
    let groups = task.corpus.groups().iter().enumerate();
    let mut groups: Vec<GroupWeights> = groups
        .map(|(group, &name)| GroupWeights {
            name: name.to_owned(),
            evolved_weight: tuning.group_weights()[group],
            typical_size: matrix.typical_sizes[group],
            features: Vec::new(),
            weights: Vec::new(),
        })
        .collect();

    // Only differences between labels count, so each feature's weights are centred.
    let weights_of = |column: usize| {
        let group = matrix.columns[column].group;
        let factor =
            (tuning.sharpness * tuning.group_weights()[group]) as f32 * matrix.scales[group];
        let raw = labels.clone().map(move |label| fit.weight(column, label));
        let mean = raw.clone().sum::<f32>() / labels.len() as f32;
        raw.map(move |weight| ((weight - mean) * factor / UNIT).round() as i16)
    };
    let importance = |column: usize| {
        let largest = weights_of(column).map(i16::unsigned_abs).max().unwrap_or(0);
        f32::from(largest) * (matrix.columns[column].examples as f32).sqrt()
    };
    let mut ranked: Vec<(f32, usize)> = (0..matrix.columns.len())
        .map(|column| (importance(column), column))
        .filter(|&(importance, _)| importance > 0.0)
        .collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));

    let mut bytes = 0;
    for &(_, column) in ranked.iter().take(MAX_FEATURES) {
        let name = task.corpus.name(matrix.columns[column].feature);
        bytes += name.len() + 3 + weights_of(column).map(printed_length).sum::<usize>();
        if bytes > MAX_BYTES {
            break;
        }
        let group = &mut groups[matrix.columns[column].group];
        group.features.push(name.to_owned());
        group.weights.extend(weights_of(column));
    }
    let bias =
        |label| tuning.sharpness * f64::from(fit.intercept(label)) + tuning.label_biases()[label];
    Weights {
        biases: labels.clone().map(|label| bias(label) as f32).collect(),
        groups,
    }
}

/// With its sign and a comma.
fn printed_length(weight: i16) -> usize {
    weight.unsigned_abs().checked_ilog10().unwrap_or(0) as usize + 2 + usize::from(weight < 0)
}

#[cfg(test)]
mod tests {
    use ga_core::Random;
    use ga_core::rand::{RngExt, SeedableRng};
    use page_features::{Features, Group};

    use super::*;
    use crate::linear::{Emphasis, Linear};
    use crate::{Sample, TrainingSet};

    /// What evolution scores must be what the saved model computes.
    #[test]
    fn the_exported_model_scores_as_the_tuned_fit_does() {
        const LABELS: usize = 11;
        let mut rng = Random::seed_from_u64(1);
        let (mut set, mut vectors) = (TrainingSet::default(), Vec::new());
        for example in 0..250 {
            let mut features = Features::new();
            for _ in 0..rng.random_range(0..25) {
                let group = Group::new(["text", "b", "c"][rng.random_range(0..3)]);
                features.add(
                    group,
                    &(rng.random_range(0..40) * rng.random_range(0..40)).to_string(),
                );
            }
            set.add_sample(
                Sample::new(features.clone()),
                Some(&(example % LABELS).to_string()),
            );
            vectors.push(features);
        }
        let task = set.task().unwrap();
        let all: Vec<usize> = (0..vectors.len()).collect();
        let matrix = Matrix::new(&task, &all, Emphasis::Topic);
        let fit = Fit::new(&task, &matrix, &all, 1);
        let biases = (0..LABELS).map(|label| label as f64 / 10.0).collect();
        let tuning = Tuning::new(vec![1.5, 0.0, 0.7], biases).with_sharpness(3.0);
        let linear = Linear::new(export(&task, &matrix, &fit, &tuning), LABELS).unwrap();

        for (example, features) in vectors.iter().enumerate() {
            let mut gaps = linear.logits(features);
            for (label, gap) in gaps.iter_mut().enumerate() {
                *gap -= 3.0 * f64::from(fit.intercept(label)) + tuning.label_biases()[label];
            }
            fit.score_by_group(&task, &matrix, example, |group, label, score| {
                gaps[label] -= 3.0 * tuning.group_weights()[group] * f64::from(score);
            });
            assert!(
                gaps.iter().all(|gap| (gap - gaps[0]).abs() < 0.02),
                "{gaps:?}"
            );
        }
    }
}
