//! The link model: what a link leads to, judged before its page is fetched.

mod cues;
mod fit;
mod graph;
mod sample;
mod words;

use page_features::{FeatureExtractor, Features, Page};
use serde::{Deserialize, Serialize};

use cues::Cues;
use sample::Description;
pub(crate) use sample::LinkSample;

/// Weights are stored as whole multiples of this.
const UNIT: f32 = 0.01;
/// The log-odds that a link of which nothing is known leads to a page of a given label.
const RELEVANT_PRIOR: f32 = -2.0;
/// The same for a hub of that label, and what a full cue adds to it.
const HUB_PRIOR: f32 = -3.0;
const CUE_WEIGHT: f32 = 2.0;

/// What a link is likely to lead to, for one label.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct LinkScore {
    relevant: f32,
    hub: f32,
}

impl LinkScore {
    /// How likely the link's page has the label, from 0 to 1.
    pub fn relevant(self) -> f32 {
        self.relevant
    }

    /// How likely its page lists pages that have the label, or leads to such a list, from 0 to 1.
    pub fn hub(self) -> f32 {
        self.hub
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct LinkModel {
    /// The hashes of the features that have weights, sorted.
    features: Vec<u32>,
    /// In the order of the model's labels.
    labels: Vec<LabelModel>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct LabelModel {
    relevant: Head,
    hub: Head,
    cues: Cues,
}

/// One logistic regression, with a weight for each of the model's features.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Head {
    bias: i16,
    weights: Vec<i16>,
}

impl LinkModel {
    /// Whether the parts fit each other and a model of so many labels, as a damaged file's may not.
    pub(crate) fn fits(&self, labels: usize) -> bool {
        let mut heads = self
            .labels
            .iter()
            .flat_map(|label| [&label.relevant, &label.hub]);
        self.labels.len() == labels
            && self.features.is_sorted()
            && heads.all(|head| head.weights.len() == self.features.len())
    }

    /// A score for each of `page.links()`.
    pub(crate) fn score(
        &self,
        page: &Page,
        label: usize,
        extractor: &dyn FeatureExtractor,
    ) -> Vec<LinkScore> {
        let model = &self.labels[label];
        let scratch = &mut Features::new();
        let score = |link| {
            let link = Description::of(page, &link, extractor, scratch);
            let (mut relevant, mut hub) =
                (f32::from(model.relevant.bias), f32::from(model.hub.bias));
            for (key, value) in &link.features {
                if let Ok(row) = self.features.binary_search(key) {
                    relevant += value * f32::from(model.relevant.weights[row]);
                    hub += value * f32::from(model.hub.weights[row]);
                }
            }
            LinkScore {
                relevant: logistic(RELEVANT_PRIOR + UNIT * relevant),
                hub: logistic(hub_prior(model.cues.strength(&link.wording)) + UNIT * hub),
            }
        };
        page.links().map(score).collect()
    }
}

fn hub_prior(cue_strength: f32) -> f32 {
    HUB_PRIOR + CUE_WEIGHT * cue_strength
}

fn logistic(log_odds: f32) -> f32 {
    1.0 / (1.0 + (-log_odds).exp())
}
