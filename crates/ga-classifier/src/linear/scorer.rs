//! Applies stored weights to a feature vector.

use foldhash::HashMap;
use page_features::{FeatureKey, Features};
use serde::{Deserialize, Serialize};

use super::arithmetic::{LANES, Lanes, add_scaled, damp, length_factor};
use super::table::{Row, Table};
use crate::FeatureWeight;

/// Stored weights are whole thousandths of a logit.
pub(super) const UNIT: f32 = 0.001;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Weights {
    pub(super) biases: Vec<f32>,
    pub(super) groups: Vec<GroupWeights>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct GroupWeights {
    pub name: String,
    /// For the reader: `weights` already includes it.
    pub evolved_weight: f64,
    pub typical_size: f32,
    pub features: Vec<String>,
    /// For each feature, one for each label.
    pub weights: Vec<i16>,
}

/// [`Weights`], indexed for scoring.
#[derive(Clone, Debug)]
pub(crate) struct Linear {
    stored: Weights,
    groups: HashMap<FeatureKey, usize>,
    /// One for each [`LANES`] labels.
    tables: Vec<Table>,
}

impl Linear {
    /// Fails, with the reason, on weights that do not fit this many labels.
    pub fn new(stored: Weights, labels: usize) -> Result<Self, String> {
        if stored.biases.len() != labels || !stored.biases.iter().all(|bias| bias.is_finite()) {
            return Err("it needs one bias for each label".to_owned());
        }
        let mut groups = HashMap::default();
        let mut tables = vec![Vec::new(); labels.div_ceil(LANES)];
        for (index, group) in stored.groups.iter().enumerate() {
            let fits = group.weights.len() == group.features.len() * labels;
            if !fits || !(1.0..1e12).contains(&group.typical_size) {
                return Err(format!(
                    "the weights of the group {:?} are damaged",
                    group.name
                ));
            }
            if !group.features.is_empty() {
                groups.insert(FeatureKey::of_group(&group.name), index);
            }
            for (name, weights) in group.features.iter().zip(group.weights.chunks(labels)) {
                let key = FeatureKey::new(&group.name, name);
                for (table, block) in tables.iter_mut().zip(weights.chunks(LANES)) {
                    let mut row = Row::default();
                    row[..block.len()].copy_from_slice(block);
                    table.push((key, row));
                }
            }
        }
        let tables = tables.into_iter().map(Table::new).collect();
        Ok(Self {
            stored,
            groups,
            tables,
        })
    }

    pub fn stored(&self) -> &Weights {
        &self.stored
    }

    /// A feature's weight for a label; 0 if it has none.
    pub fn weight(&self, key: FeatureKey, label: usize) -> f32 {
        let row = self.tables[label / LANES].get(key);
        row.map_or(0.0, |row| f32::from(row[label % LANES]) * UNIT)
    }

    /// One score for each label, whose softmax is the probabilities.
    pub fn logits(&self, features: &Features) -> Vec<f64> {
        let mut logits: Vec<f64> = self.stored.biases.iter().map(|&bias| bias.into()).collect();
        for (table, logits) in self.tables.iter().zip(logits.chunks_mut(LANES)) {
            table.prefetch(features.iter().map(|feature| feature.key()));
            let mut totals = vec![(0.0, Lanes::default()); self.stored.groups.len()];
            for feature in features.iter() {
                let Some(&group) = self.groups.get(&feature.group().key()) else {
                    continue;
                };
                let (size, sums) = &mut totals[group];
                let value = damp(feature.count());
                *size += value * value;
                if let Some(row) = table.get(feature.key()) {
                    add_scaled(sums, value, &widen(row));
                }
            }
            for (group, (size, sums)) in self.stored.groups.iter().zip(totals) {
                let factor = UNIT * length_factor(size, group.typical_size);
                for (logit, sum) in logits.iter_mut().zip(sums) {
                    *logit += f64::from(factor * sum);
                }
            }
        }
        logits
    }

    /// What each feature adds to a label's logit.
    pub fn contributions(&self, features: &Features, label: usize) -> Vec<FeatureWeight> {
        let mut sizes = vec![0.0; self.stored.groups.len()];
        let grouped = features
            .iter()
            .filter_map(|feature| Some((feature, *self.groups.get(&feature.group().key())?)));
        for (feature, group) in grouped.clone() {
            sizes[group] += damp(feature.count()).powi(2);
        }
        let parts = grouped.map(|(feature, group)| {
            let factor = length_factor(sizes[group], self.stored.groups[group].typical_size);
            let part = self.weight(feature.key(), label) * factor * damp(feature.count());
            FeatureWeight::new(feature.group().name(), feature.name(), part.into())
        });
        parts.collect()
    }

    /// What each feature adds to a label's logit, once in a page of typical length.
    pub fn feature_weights(&self, label: usize) -> Vec<FeatureWeight> {
        let labels = self.stored.biases.len();
        let of_group = self.stored.groups.iter().flat_map(|group| {
            let rows = group.features.iter().zip(group.weights.chunks(labels));
            rows.map(move |(name, row)| {
                FeatureWeight::new(&group.name, name, (f32::from(row[label]) * UNIT).into())
            })
        });
        of_group.collect()
    }

    pub fn group_weights(&self) -> Vec<(&str, f64)> {
        let groups = self.stored.groups.iter();
        groups
            .map(|group| (group.name.as_str(), group.evolved_weight))
            .collect()
    }
}

#[inline]
fn widen(row: &Row) -> Lanes {
    let mut lanes = Lanes::default();
    for (lane, &weight) in lanes.iter_mut().zip(row) {
        *lane = f32::from(weight);
    }
    lanes
}
