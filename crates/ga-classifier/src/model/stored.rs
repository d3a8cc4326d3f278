//! The model file.

use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{Classifier, Model, Summary};
use crate::classic::{Cosine, Genomes};
use crate::featurizer::Recipe;
use crate::linear::{Linear, Weights};
use crate::links::LinkModel;
use crate::neighbours::NeighbourModel;
use crate::{Error, Featurizer, TrainingSet};

const FORMAT: &str = "evoforage-model";
const VERSION: u64 = 1;

/// What every version of the format starts with.
#[derive(Deserialize)]
struct Header {
    format: String,
    version: u64,
}

#[derive(Serialize, Deserialize)]
struct Stored<'a> {
    format: Cow<'a, str>,
    version: u64,
    labels: Cow<'a, [String]>,
    features: Cow<'a, Recipe>,
    best_terms: Cow<'a, [Vec<String>]>,
    summary: Cow<'a, Summary>,
    classifier: StoredClassifier<'a>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    links: Option<Cow<'a, LinkModel>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    neighbours: Option<Cow<'a, NeighbourModel>>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum StoredClassifier<'a> {
    Linear(Cow<'a, Weights>),
    Cosine(Cow<'a, Genomes>),
}

impl Model {
    /// The largest model file that is read: 256 MiB.
    pub const MAX_BYTES: usize = 256 << 20;

    /// The model as its file holds it.
    pub fn to_json(&self) -> String {
        let stored = Stored {
            format: FORMAT.into(),
            version: VERSION,
            labels: Cow::Borrowed(&self.labels),
            features: Cow::Borrowed(self.featurizer.recipe()),
            best_terms: Cow::Borrowed(&self.best_terms),
            summary: Cow::Borrowed(&self.summary),
            links: self.links.as_ref().map(Cow::Borrowed),
            neighbours: self.neighbours.as_ref().map(Cow::Borrowed),
            classifier: match &self.classifier {
                Classifier::Linear(linear) => {
                    StoredClassifier::Linear(Cow::Borrowed(linear.stored()))
                }
                Classifier::Cosine(cosine) => {
                    StoredClassifier::Cosine(Cow::Borrowed(cosine.stored()))
                }
            },
        };
        serde_json::to_string(&stored).expect("a model has only string keys") + "\n"
    }

    /// Reads what [`to_json`](Self::to_json) wrote.
    ///
    /// # Errors
    ///
    /// [`Error::Format`], [`Error::NewerVersion`], and [`Error::NeedsExtractor`] for a model that
    /// was trained with [`Featurizer::custom`].
    pub fn from_json(json: &str) -> Result<Self, Error> {
        parse(json.as_bytes(), None)
    }

    /// As [`from_json`](Self::from_json), for a model that was trained with this custom featurizer.
    /// Any other model brings its own.
    ///
    /// # Errors
    ///
    /// As for [`from_json`](Self::from_json); [`Error::NeedsExtractor`] if the names differ.
    pub fn from_json_with(json: &str, featurizer: Featurizer) -> Result<Self, Error> {
        parse(json.as_bytes(), Some(featurizer))
    }

    /// Reads a model file.
    ///
    /// # Errors
    ///
    /// [`Error::File`], around [`Error::Io`] or an error of [`from_json`](Self::from_json).
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        read(path.as_ref(), None).map_err(|cause| in_file(path.as_ref(), cause))
    }

    /// As [`load`](Self::load), for a model that was trained with this custom featurizer.
    ///
    /// # Errors
    ///
    /// As for [`load`](Self::load).
    pub fn load_with(path: impl AsRef<Path>, featurizer: Featurizer) -> Result<Self, Error> {
        read(path.as_ref(), Some(featurizer)).map_err(|cause| in_file(path.as_ref(), cause))
    }

    /// Writes the model file. An earlier file is replaced whole or not at all.
    ///
    /// # Errors
    ///
    /// [`Error::File`], around [`Error::Io`].
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        ga_core::save_atomically(path, self.to_json()).map_err(|cause| in_file(path, cause.into()))
    }
}

fn in_file(path: &Path, cause: Error) -> Error {
    Error::File {
        path: path.to_owned(),
        cause: Box::new(cause),
    }
}

fn read(path: &Path, custom: Option<Featurizer>) -> Result<Model, Error> {
    let mut json = Vec::new();
    File::open(path)?
        .take(Model::MAX_BYTES as u64 + 1)
        .read_to_end(&mut json)?;
    parse(&json, custom)
}

fn parse(json: &[u8], custom: Option<Featurizer>) -> Result<Model, Error> {
    if json.len() > Model::MAX_BYTES {
        return Err(Error::Format(format!(
            "it is over the limit of {} MiB",
            Model::MAX_BYTES >> 20
        )));
    }
    let json = json.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(json);
    let damaged = |error: serde_json::Error| Error::Format(error.to_string());
    let header: Header = serde_json::from_slice(json).map_err(damaged)?;
    if header.format != FORMAT {
        return Err(Error::Format(format!(
            "its format is {:?}, not {FORMAT:?}",
            header.format
        )));
    }
    if header.version > VERSION {
        return Err(Error::NewerVersion(header.version));
    }
    let stored: Stored<'_> = serde_json::from_slice(json).map_err(damaged)?;
    let labels = stored.labels.len();
    if !(2..=TrainingSet::MAX_LABELS).contains(&labels) || stored.best_terms.len() != labels {
        return Err(Error::Format("its list of labels is damaged".to_owned()));
    }
    if stored
        .links
        .as_ref()
        .is_some_and(|links| !links.fits(labels))
        || stored
            .neighbours
            .as_ref()
            .is_some_and(|neighbours| !neighbours.fits(labels))
    {
        return Err(Error::Format("its link model is damaged".to_owned()));
    }
    let featurizer = match stored.features.into_owned() {
        Recipe::Standard(words) => Featurizer::standard(words.language, words.term_lists),
        Recipe::Terms(words) => Featurizer::terms(words.language, words.term_lists),
        Recipe::Custom { name } => {
            let is_named = |given: &Featurizer| matches!(given.recipe(), Recipe::Custom { name: own } if *own == name);
            custom.filter(is_named).ok_or(Error::NeedsExtractor(name))?
        }
    };
    let classifier = match stored.classifier {
        StoredClassifier::Linear(weights) => {
            Linear::new(weights.into_owned(), labels).map(Classifier::Linear)
        }
        StoredClassifier::Cosine(genomes) => {
            Cosine::new(genomes.into_owned(), labels).map(Classifier::Cosine)
        }
    };
    Ok(Model::new(
        stored.labels.into_owned(),
        featurizer,
        classifier.map_err(Error::Format)?,
        stored.best_terms.into_owned(),
        stored.summary.into_owned(),
    )
    .with_links(
        stored.links.map(Cow::into_owned),
        stored.neighbours.map(Cow::into_owned),
    ))
}
