//! A topic given by a trained model.

use std::sync::Arc;

use ga_classifier::Model;
use page_features::Page;
use xxhash_rust::xxh3::xxh3_64;

use crate::Error;
use crate::visit::{Link, Relevance, Verdict};

/// A [`Relevance`] from one label of a [`Model`]. A page is relevant if the model gives it that
/// label, and its score is the label's probability. The model's link model weighs the links.
#[derive(Debug, Clone)]
pub struct ModelTopic {
    model: Arc<Model>,
    label: String,
}

impl ModelTopic {
    /// The pages to which `model` gives `label`.
    ///
    /// # Errors
    ///
    /// If the model has no such label. The message lists those that it has.
    pub fn new(model: impl Into<Arc<Model>>, label: &str) -> Result<Self, Error> {
        let model = model.into();
        let index = model
            .label_index(label)
            .map_err(|error| Error::setting_from("topic", error))?;
        Ok(Self {
            label: model.labels()[index].clone(),
            model,
        })
    }

    /// The model.
    pub fn model(&self) -> &Arc<Model> {
        &self.model
    }

    /// The label, as the model spells it.
    pub fn label(&self) -> &str {
        &self.label
    }
}

impl Relevance for ModelTopic {
    fn judge(&self, page: &Page) -> Verdict {
        let prediction = self.model.classify(page);
        let probability = prediction.probability(&self.label).unwrap_or_default();
        Verdict::new(prediction.label() == self.label, probability as f32)
    }

    fn weigh_links(&self, page: &Page, links: &mut [Link]) {
        let scores = self
            .model
            .score_links(page, &self.label)
            .unwrap_or_default();
        for (link, score) in links.iter_mut().zip(scores) {
            (link.weight, link.hub_weight) = (score.relevant(), score.hub());
        }
    }

    fn search_terms(&self) -> Vec<String> {
        self.model
            .best_terms(&self.label)
            .unwrap_or_default()
            .to_vec()
    }

    fn fingerprint(&self) -> String {
        let digest = xxh3_64(self.model.to_json().as_bytes()) >> 16;
        format!("the topic {:?} of the model {digest:012x}", self.label)
    }
}
