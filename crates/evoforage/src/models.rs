//! Reads a page classifier from its file, or from the crawl that keeps it.

use std::io::Read;
use std::path::Path;

use focused_crawler::store::Batch;
use focused_crawler::{ModelTopic, Store};
use ga_classifier::Model;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::{files, paths};

/// Reads a model from a file, or from standard input for `-`.
///
/// # Errors
///
/// If the file cannot be read, or holds no model.
pub fn load(path: &Path) -> Result<Model> {
    if !paths::is_stdin(path) {
        return Ok(Model::load(path)?);
    }
    let mut json = String::new();
    let mut input = files::open(path)?.take(Model::MAX_BYTES as u64 + 1);
    (input.read_to_string(&mut json)).map_err(|error| Error::reading(path, error))?;
    Model::from_json(&json).map_err(|error| Error::from(error).in_file(path))
}

/// The pages with this label or, with none given, with the model's one label beside `other`.
pub(crate) fn topic(model: Model, label: Option<&str>) -> Result<ModelTopic> {
    let label = label.map_or_else(|| only_topic(&model), |label| Ok(label.to_owned()))?;
    ModelTopic::new(model, &label).map_err(|error| Error::option("topic", format!("--{error}")))
}

fn only_topic(model: &Model) -> Result<String> {
    let mut topics = model
        .labels()
        .iter()
        .filter(|label| !label.eq_ignore_ascii_case("other"));
    match (topics.next(), topics.next()) {
        (Some(topic), None) => Ok(topic.clone()),
        _ => Err(Error::usage(format!(
            "say with --topic which label you want: {}",
            model.labels().join(", ")
        ))),
    }
}

/// The key under which a crawl keeps its model.
const MODEL_NOTE: &str = "model";

/// The model that judged a crawl's pages, as the crawl keeps it.
#[derive(Serialize, Deserialize)]
pub(crate) struct KeptModel {
    pub label: String,
    /// That of the crawl's relevance.
    pub fingerprint: String,
    /// For a model that the crawl learnt itself, how many pages it had then.
    pub pages: u64,
    pub json: String,
}

impl KeptModel {
    pub fn new(topic: &ModelTopic, fingerprint: String) -> Self {
        Self {
            label: topic.label().to_owned(),
            fingerprint,
            pages: 0,
            json: topic.model().to_json(),
        }
    }

    pub fn read(store: &mut dyn Store) -> Result<Option<Self>> {
        let note = store
            .note(MODEL_NOTE)?
            .map(|note| serde_json::from_str(&note));
        note.transpose().map_err(|error| {
            Error::input(format!(
                "the model that the crawl keeps is damaged: {error}"
            ))
        })
    }

    pub fn write(&self, store: &mut dyn Store) -> Result<()> {
        let note = serde_json::to_string(self).map_err(std::io::Error::from)?;
        if store.note(MODEL_NOTE)?.as_ref() != Some(&note) {
            let mut batch = Batch::default();
            batch.notes.insert(MODEL_NOTE.to_owned(), note);
            store.commit(batch)?;
        }
        Ok(())
    }

    pub fn model(&self) -> Result<Model> {
        Ok(Model::from_json(&self.json)?)
    }
}
