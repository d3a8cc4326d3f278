//! Folds the evolved tuning into the fit, and keeps the features that matter most.

use super::scorer::{GroupWeights, UNIT, Weights};
use super::{Fit, Matrix};
use crate::Tuning;
use crate::training_set::Task;

const MAX_FEATURES: usize = 50_000;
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
        raw.map(move |weight| ((weight - mean) * factor / UNIT).round() as i32)
    };
    let importance = |column: usize| {
        let largest = weights_of(column).map(i32::unsigned_abs).max().unwrap_or(0);
        largest as f32 * (matrix.columns[column].examples as f32).sqrt()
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
fn printed_length(weight: i32) -> usize {
    weight.unsigned_abs().checked_ilog10().unwrap_or(0) as usize + 2 + usize::from(weight < 0)
}
