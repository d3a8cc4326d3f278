//! Applies stored weights to a feature vector.

use foldhash::HashMap;
use page_features::{FeatureKey, Features};
use serde::{Deserialize, Serialize};

use super::{LANES, Lanes, add_scaled, damp, length_factor};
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
    pub weights: Vec<i32>,
}

/// [`Weights`], indexed for scoring.
#[derive(Clone, Debug)]
pub(crate) struct Linear {
    stored: Weights,
    groups: HashMap<FeatureKey, usize>,
    rows: HashMap<FeatureKey, u32>,
    /// `blocks` of them for each row.
    lanes: Vec<Lanes>,
    blocks: usize,
}

impl Linear {
    /// Fails, with the reason, on weights that do not fit this many labels.
    pub fn new(stored: Weights, labels: usize) -> Result<Self, String> {
        if stored.biases.len() != labels || !stored.biases.iter().all(|bias| bias.is_finite()) {
            return Err("it needs one bias for each label".to_owned());
        }
        let features = stored.groups.iter().map(|group| group.features.len()).sum();
        let mut rows = HashMap::with_capacity_and_hasher(features, Default::default());
        let (mut groups, mut lanes) = (HashMap::default(), Vec::new());
        let blocks = labels.div_ceil(LANES);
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
                rows.insert(
                    FeatureKey::new(&group.name, name),
                    (lanes.len() / blocks) as u32,
                );
                lanes.extend(weights.chunks(LANES).map(|block| -> Lanes {
                    std::array::from_fn(|lane| block.get(lane).map_or(0.0, |&w| w as f32 * UNIT))
                }));
            }
        }
        Ok(Self {
            stored,
            groups,
            rows,
            lanes,
            blocks,
        })
    }

    pub fn stored(&self) -> &Weights {
        &self.stored
    }

    #[inline]
    fn weights(&self, key: FeatureKey) -> Option<&[Lanes]> {
        let row = *self.rows.get(&key)? as usize;
        Some(&self.lanes[row * self.blocks..][..self.blocks])
    }

    /// A feature's weight for a label; 0 if it has none.
    pub fn weight(&self, key: FeatureKey, label: usize) -> f32 {
        self.weights(key)
            .map_or(0.0, |weights| weights.as_flattened()[label])
    }

    /// One score for each label, whose softmax is the probabilities.
    pub fn logits(&self, features: &Features) -> Vec<f64> {
        let mut sizes = vec![0.0; self.stored.groups.len()];
        let mut sums = vec![Lanes::default(); sizes.len() * self.blocks];
        // Two passes, so that the weights' cache misses overlap, with no look-up between them.
        let mut known = Vec::with_capacity(features.len());
        for feature in features.iter() {
            let Some(&group) = self.groups.get(&feature.group().key()) else {
                continue;
            };
            let value = damp(feature.count());
            sizes[group] += value * value;
            if let Some(&row) = self.rows.get(&feature.key()) {
                known.push((row, group as u32, value));
            }
        }
        for block in 0..self.blocks {
            for &(row, group, value) in &known {
                let sum = &mut sums[group as usize * self.blocks + block];
                add_scaled(sum, value, &self.lanes[row as usize * self.blocks + block]);
            }
        }
        let mut logits: Vec<f64> = self.stored.biases.iter().map(|&bias| bias.into()).collect();
        for ((group, size), sums) in self
            .stored
            .groups
            .iter()
            .zip(sizes)
            .zip(sums.chunks(self.blocks))
        {
            let factor = length_factor(size, group.typical_size);
            for (logit, sum) in logits.iter_mut().zip(sums.as_flattened()) {
                *logit += f64::from(factor * sum);
            }
        }
        logits
    }

    /// What each known feature adds to a label's logit.
    pub fn contributions(&self, features: &Features, label: usize) -> Vec<FeatureWeight> {
        let mut sizes = vec![0.0; self.stored.groups.len()];
        let grouped = features
            .iter()
            .filter_map(|feature| Some((feature, *self.groups.get(&feature.group().key())?)));
        for (feature, group) in grouped.clone() {
            sizes[group] += damp(feature.count()).powi(2);
        }
        let known = grouped.filter_map(|(feature, group)| {
            let weight = self.weights(feature.key())?.as_flattened()[label];
            let factor = length_factor(sizes[group], self.stored.groups[group].typical_size);
            let part = weight * factor * damp(feature.count());
            Some(FeatureWeight::new(
                feature.group().name(),
                feature.name(),
                part.into(),
            ))
        });
        known.collect()
    }

    /// What each feature adds to a label's logit, once in a page of typical length.
    pub fn feature_weights(&self, label: usize) -> Vec<FeatureWeight> {
        let labels = self.stored.biases.len();
        let of_group = self.stored.groups.iter().flat_map(|group| {
            let rows = group.features.iter().zip(group.weights.chunks(labels));
            rows.map(move |(name, row)| {
                FeatureWeight::new(&group.name, name, (row[label] as f32 * UNIT).into())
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
