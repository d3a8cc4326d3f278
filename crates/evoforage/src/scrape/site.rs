//! What a scrape knows of one site.

use std::path::{Path, PathBuf};

use page_features::{Page, Url};
use page_wrapper::{Field, Record, Wrapper};
use serde::{Deserialize, Serialize};

use crate::harvest::Join;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Site {
    /// Its host and port. It is empty if the scrape has only this site, which then takes every page.
    pub host: String,
    /// The pages that the rows were copied off, and those that they link to.
    pub examples: Vec<Url>,
    /// The rows' wrapper, and then that of the pages that they link to.
    pub parts: Vec<Part>,
    /// The field of the first part that links to the second.
    pub link: Option<String>,
}

/// The pages of one kind.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Part {
    /// The user may edit its file, which then counts.
    #[serde(with = "as_json")]
    pub wrapper: Wrapper,
    /// The rows that it was learned from, each with its page.
    pub rows: Vec<(Url, crate::examples::Row)>,
    /// Whether it may be learned again from those rows: it was neither edited nor repaired.
    pub is_learned: bool,
}

impl Site {
    pub fn takes(&self, url: &Url) -> bool {
        self.host.is_empty() || self.host == url.authority()
    }

    pub fn file(&self, folder: &Path, part: usize) -> PathBuf {
        let host = self
            .host
            .replace(|c: char| !c.is_ascii_alphanumeric() && c != '.', "-");
        let words = [
            "wrapper",
            &host,
            if part > 0 { "linked" } else { "" },
            "json",
        ];
        folder.join(
            words
                .into_iter()
                .filter(|word| !word.is_empty())
                .collect::<Vec<_>>()
                .join("."),
        )
    }

    pub fn join(&self) -> Option<Join> {
        Some(Join {
            link: self.link.clone()?,
            linked_columns: self.parts.get(1)?.wrapper.columns(),
        })
    }

    pub fn records(&self, page: &Page) -> Vec<Record> {
        self.parts
            .iter()
            .flat_map(|part| records(&part.wrapper, page))
            .collect()
    }

    pub fn fields(&self) -> impl Iterator<Item = &Field> {
        self.parts.iter().flat_map(|part| part.wrapper.fields())
    }
}

/// A crawl's pages are within the parser's limits, so extracting does not fail.
pub fn records(wrapper: &Wrapper, page: &Page) -> Vec<Record> {
    wrapper
        .extract(page)
        .map(page_wrapper::Extraction::into_records)
        .unwrap_or_default()
}

/// The wrapper with each field changed.
pub fn map_fields(wrapper: &Wrapper, change: impl Fn(Field) -> Field) -> crate::Result<Wrapper> {
    let mut fields = wrapper.fields().iter().cloned().map(change);
    Ok(fields.try_fold(wrapper.clone(), Wrapper::with_field)?)
}

mod as_json {
    use page_wrapper::Wrapper;
    use serde::{Deserialize, Deserializer, Serializer, de};

    pub fn serialize<S: Serializer>(wrapper: &Wrapper, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&wrapper.to_json())
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Wrapper, D::Error> {
        Wrapper::from_json(&String::deserialize(deserializer)?).map_err(de::Error::custom)
    }
}
