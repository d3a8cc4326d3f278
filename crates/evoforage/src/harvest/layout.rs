//! How a scrape's pages make one table. It is kept with the crawl, so that any command can read that table.

use focused_crawler::Store;
use focused_crawler::store::Batch;
use indexmap::IndexMap;
use page_features::Url;
use page_wrapper::Record;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};

const NOTE: &str = "table";

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Layout {
    pub columns: Vec<String>,
    /// The columns that hold links.
    pub links: Vec<String>,
    /// By host, or under an empty one for every host.
    pub joins: IndexMap<String, Join>,
}

/// A list's rows take further values from the pages that they link to.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Join {
    /// The list's field that holds the link. It is no column if the user did not ask for it.
    pub link: String,
    pub linked_columns: Vec<String>,
}

impl Join {
    /// Where a record of the page at `url` links to.
    pub fn target(&self, url: &str, record: &Record) -> Option<Url> {
        Some(focused_crawler::normalize(
            Url::parse(url).ok()?.join(record.text(&self.link)?).ok()?,
        ))
    }

    /// Whether a record is a linked page's.
    pub fn is_linked(&self, record: &Record) -> bool {
        self.linked_columns
            .iter()
            .any(|column| record.get(column).is_some())
    }
}

impl Layout {
    /// `None` for a crawl that is no scrape.
    pub fn read(store: &mut dyn Store) -> Result<Option<Self>> {
        read_note(store, NOTE)
    }

    pub fn write(&self, store: &mut dyn Store) -> Result<()> {
        write_note(store, NOTE, self)
    }

    pub(super) fn join_of(&self, url: &str) -> Option<&Join> {
        let of_host = || self.joins.get(Url::parse(url).ok()?.authority());
        self.joins.get("").or_else(of_host)
    }
}

pub fn read_note<T: DeserializeOwned>(store: &mut dyn Store, key: &str) -> Result<Option<T>> {
    let note = store
        .note(key)?
        .map(|json| serde_json::from_str(&json))
        .transpose();
    note.map_err(|error| Error::input(format!("the crawl's note `{key}` is damaged: {error}")))
}

pub fn write_note(store: &mut dyn Store, key: &str, value: &impl Serialize) -> Result<()> {
    let mut batch = Batch::default();
    batch.notes.insert(
        key.to_owned(),
        serde_json::to_string(value).map_err(std::io::Error::from)?,
    );
    Ok(store.commit(batch)?)
}
