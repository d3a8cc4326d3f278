//! The trained model.

mod linked;
mod prediction;
mod stored;
mod summary;

use std::fmt;

pub use linked::LinkedPage;
use page_features::{Features, Page};
pub use prediction::{FeatureWeight, Prediction};
pub use summary::{HeldOutScore, Summary};

use crate::classic::Cosine;
use crate::linear::Linear;
use crate::links::LinkModel;
use crate::neighbours::NeighbourModel;
use crate::{Error, Featurizer, LinkScore};

#[derive(Clone)]
pub(crate) enum Classifier {
    Linear(Linear),
    Cosine(Cosine),
}

/// Gives pages a probability for each label. It is `Send` and `Sync`, and needs nothing but its file.
///
/// ```
/// use ga_classifier::{Model, Trainer, TrainingSet, page_features::Page};
///
/// # let page = |html: &str| Page::from_html("https://example.org/".parse().unwrap(), html);
/// # let mut set = TrainingSet::default();
/// # for name in ["Ada", "Bo", "Cy", "Di"] {
/// #     set.add(&page(&format!("<h1>{name}</h1> Professor. My publications."))?, "person");
/// #     set.add(&page(&format!("<h1>Algebra</h1> Homework and exams, by {name}."))?, "course");
/// # }
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("model.json");
/// Trainer::new().train(&set)?.save(&path)?;
///
/// let model = Model::load(&path)?;
/// let prediction = model.classify(&page("<h1>Logic</h1> The exam covers all homework.")?);
/// assert_eq!(prediction.label(), "course");
/// for (label, probability) in prediction.iter() {
///     println!("{label}: {probability:.2}");
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Model {
    labels: Vec<String>,
    featurizer: Featurizer,
    classifier: Classifier,
    /// For each label.
    best_terms: Vec<Vec<String>>,
    summary: Summary,
    links: Option<LinkModel>,
    neighbours: Option<NeighbourModel>,
}

impl Model {
    pub(crate) fn new(
        labels: Vec<String>,
        featurizer: Featurizer,
        classifier: Classifier,
        best_terms: Vec<Vec<String>>,
        summary: Summary,
    ) -> Self {
        Self {
            labels,
            featurizer,
            classifier,
            best_terms,
            summary,
            links: None,
            neighbours: None,
        }
    }

    pub(crate) fn with_links(
        self,
        links: Option<LinkModel>,
        neighbours: Option<NeighbourModel>,
    ) -> Self {
        Self {
            links,
            neighbours,
            ..self
        }
    }

    /// The labels, in the order of a [`Prediction`]'s probabilities.
    pub fn labels(&self) -> &[String] {
        &self.labels
    }

    /// A label's place in [`labels`](Self::labels). Letter case counts only where two labels
    /// differ in nothing else.
    ///
    /// # Errors
    ///
    /// [`Error::UnknownLabel`], which lists the labels that there are.
    pub fn label_index(&self, label: &str) -> Result<usize, Error> {
        find_label(&self.labels, label)
    }

    /// The featurizer that it reads pages with.
    pub fn featurizer(&self) -> &Featurizer {
        &self.featurizer
    }

    /// How its training went.
    pub fn summary(&self) -> &Summary {
        &self.summary
    }

    /// Gives the page a probability for each of the model's labels.
    pub fn classify(&self, page: &Page) -> Prediction<'_> {
        self.featurizer
            .with_features(page, |features| self.classify_features(features))
    }

    /// Classifies a feature vector that was made as those of the training set were.
    pub fn classify_features(&self, features: &Features) -> Prediction<'_> {
        let logits = match &self.classifier {
            Classifier::Linear(linear) => linear.logits(features),
            Classifier::Cosine(cosine) => cosine.logits(features),
        };
        Prediction::from_logits(&self.labels, logits)
    }

    /// What each of `page.links()` is likely to lead to, in their order. A
    /// [`classic`](crate::classic) model knows nothing of links, and gives no scores.
    ///
    /// # Errors
    ///
    /// [`Error::UnknownLabel`].
    pub fn score_links(&self, page: &Page, label: &str) -> Result<Vec<LinkScore>, Error> {
        let label = self.label_index(label)?;
        let score = |links: &LinkModel| links.score(page, label, self.featurizer.extractor());
        Ok(self.links.as_ref().map(score).unwrap_or_default())
    }

    /// The `count` features of a page that weigh most for or against a label, heaviest first.
    ///
    /// # Errors
    ///
    /// [`Error::UnknownLabel`].
    pub fn explain(
        &self,
        page: &Page,
        label: &str,
        count: usize,
    ) -> Result<Vec<FeatureWeight>, Error> {
        let label = self.label_index(label)?;
        let features = &mut Features::new();
        self.featurizer.extractor().page_features(page, features);
        let parts = match &self.classifier {
            Classifier::Linear(linear) => linear.contributions(features, label),
            Classifier::Cosine(cosine) => cosine.contributions(features, label),
        };
        Ok(heaviest(parts, count, f64::abs))
    }

    /// The `count` features that speak most for a label, heaviest first.
    ///
    /// # Errors
    ///
    /// [`Error::UnknownLabel`].
    pub fn heaviest_features(
        &self,
        label: &str,
        count: usize,
    ) -> Result<Vec<FeatureWeight>, Error> {
        let label = self.label_index(label)?;
        let weights = match &self.classifier {
            Classifier::Linear(linear) => linear.feature_weights(label),
            Classifier::Cosine(cosine) => cosine.feature_weights(label),
        };
        Ok(heaviest(weights, count, |weight| weight))
    }

    /// Words to search a site for, to find pages of a label: up to 200, best first. For a
    /// [`classic`](crate::classic) model they are the terms of its [`category`](Self::category).
    ///
    /// # Errors
    ///
    /// [`Error::UnknownLabel`].
    pub fn best_terms(&self, label: &str) -> Result<&[String], Error> {
        Ok(&self.best_terms[self.label_index(label)?])
    }

    /// The evolved weight of each feature group, where 1 is neutral and 0 means dropped. A
    /// [`classic`](crate::classic) model has none.
    pub fn group_weights(&self) -> Vec<(&str, f64)> {
        match &self.classifier {
            Classifier::Linear(linear) => linear.group_weights(),
            Classifier::Cosine(_) => Vec::new(),
        }
    }

    /// For a label that a [`classic`](crate::classic) model has a genome for, the name of the
    /// term list of its heaviest feature.
    pub fn category(&self, label: &str) -> Option<&str> {
        match &self.classifier {
            Classifier::Linear(_) => None,
            Classifier::Cosine(cosine) => cosine.category(self.label_index(label).ok()?),
        }
    }
}

pub(crate) fn find_label(labels: &[String], label: &str) -> Result<usize, Error> {
    let exact = labels.iter().position(|known| known == label);
    let loose = || {
        labels
            .iter()
            .position(|known| known.to_lowercase() == label.to_lowercase())
    };
    exact.or_else(loose).ok_or_else(|| Error::UnknownLabel {
        label: label.to_owned(),
        known: labels.to_vec(),
    })
}

fn heaviest(
    mut features: Vec<FeatureWeight>,
    count: usize,
    size: fn(f64) -> f64,
) -> Vec<FeatureWeight> {
    features.retain(|feature| size(feature.weight()) > 0.0);
    features.sort_by(|a, b| size(b.weight()).total_cmp(&size(a.weight())));
    features.truncate(count);
    features
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Model")
            .field("labels", &self.labels)
            .field("featurizer", &self.featurizer)
            .finish_non_exhaustive()
    }
}
