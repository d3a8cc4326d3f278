//! Applies evolved genomes to a feature vector.

use page_features::{Features, TermExtractor};
use serde::{Deserialize, Serialize};

use super::presence::{norm, similarity};
use crate::FeatureWeight;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Genomes {
    /// Such as `title-designation`.
    pub(super) features: Vec<String>,
    /// For each label. The label for "all the rest" has none.
    pub(super) genomes: Vec<Option<Genome>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Genome {
    pub weights: Vec<f64>,
    pub threshold: f64,
    /// Turns the distance from the threshold into a logit.
    pub slope: f64,
    pub category: String,
}

/// [`Genomes`] that are known to be sound.
#[derive(Clone, Debug)]
pub(crate) struct Cosine(pub(super) Genomes);

impl Cosine {
    /// Fails, with the reason, on genomes that do not fit this many labels.
    pub fn new(stored: Genomes, labels: usize) -> Result<Self, String> {
        let is_sound = |genome: &Genome| {
            genome.weights.len() == stored.features.len()
                && genome
                    .weights
                    .iter()
                    .all(|weight| (0.0..=1.0).contains(weight))
                && (0.0..=1e6).contains(&genome.slope)
                && (-2.0..=2.0).contains(&genome.threshold)
        };
        if stored.genomes.len() != labels || !stored.genomes.iter().flatten().all(is_sound) {
            return Err("its genomes are damaged".to_owned());
        }
        Ok(Self(stored))
    }

    pub fn stored(&self) -> &Genomes {
        &self.0
    }

    fn present(&self, features: &Features) -> Vec<usize> {
        let is_present = |&place: &usize| {
            features.count(TermExtractor::GROUP.name(), &self.0.features[place]) > 0
        };
        (0..self.0.features.len()).filter(is_present).collect()
    }

    pub fn logits(&self, features: &Features) -> Vec<f64> {
        let present = self.present(features);
        let logit = |genome: &Genome| {
            let similarity = similarity(
                &present,
                &genome.weights,
                norm(&genome.weights).max(f64::EPSILON),
            );
            genome.slope * (similarity - genome.threshold)
        };
        self.0
            .genomes
            .iter()
            .map(|genome| genome.as_ref().map_or(0.0, logit))
            .collect()
    }

    /// Each present feature's part of the similarity.
    pub fn contributions(&self, features: &Features, label: usize) -> Vec<FeatureWeight> {
        let present = self.present(features);
        // What makes a page relevant is what speaks against "all the rest".
        let (genome, sign) = match (
            &self.0.genomes[label],
            self.0.genomes.iter().flatten().next(),
        ) {
            (Some(own), _) => (own, 1.0),
            (None, Some(rival)) => (rival, -1.0),
            (None, None) => return Vec::new(),
        };
        let scale = sign / (norm(&genome.weights) * (present.len() as f64).sqrt());
        present
            .iter()
            .map(|&place| self.weighed(place, genome.weights[place] * scale))
            .collect()
    }

    pub fn feature_weights(&self, label: usize) -> Vec<FeatureWeight> {
        let weights = self.0.genomes[label]
            .iter()
            .flat_map(|genome| &genome.weights);
        weights
            .enumerate()
            .map(|(place, &weight)| self.weighed(place, weight))
            .collect()
    }

    fn weighed(&self, place: usize, weight: f64) -> FeatureWeight {
        FeatureWeight::new(TermExtractor::GROUP.name(), &self.0.features[place], weight)
    }

    pub fn category(&self, label: usize) -> Option<&str> {
        Some(&self.0.genomes[label].as_ref()?.category)
    }
}
