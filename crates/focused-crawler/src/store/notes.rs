//! The notes that a crawl keeps about itself. Their values are JSON.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Batch, Store};
use crate::Error;

/// The fingerprint of what judged the pages, or null.
pub(crate) const RELEVANCE: &str = "relevance";
/// The fingerprint of the extractor that has read all the stored pages, or null.
pub(crate) const EXTRACTOR: &str = "extractor";
/// An [`Ending`](crate::Ending), or null while a run has not ended.
pub(crate) const ENDING: &str = "ending";
/// When the unfinished refresh began, in milliseconds since 1970, or null.
pub(crate) const REFRESH: &str = "refresh";
/// How many refreshes have begun.
pub(crate) const REFRESH_COUNT: &str = "refresh-count";
/// Followed by the host, this is the key of a [`HostNote`].
pub(crate) const HOST: &str = "host/";

/// What a later run must know to stay polite, and what `status` says of a host.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct HostNote {
    /// Milliseconds since 1970.
    pub not_before: u64,
    pub failures: u32,
    pub crawl_delay_millis: u64,
    pub trouble: Option<String>,
}

/// A damaged note counts as none.
pub(crate) fn read<T: DeserializeOwned>(
    store: &mut dyn Store,
    key: &str,
) -> Result<Option<T>, Error> {
    let note = store.note(key)?;
    Ok(note.and_then(|note| serde_json::from_str(&note).ok()))
}

pub(crate) fn write(batch: &mut Batch, key: impl Into<String>, value: &impl Serialize) {
    // Notes are numbers, strings and plain structs, which always have a JSON form.
    let value = serde_json::to_string(value).unwrap_or_default();
    batch.notes.insert(key.into(), value);
}
