//! A learned wrapper as the crawl's extractor.

use page_features::Page;
use regex_compose::{Document, Wrapper};

use super::{Extraction, Extractor};

impl Extractor for Wrapper {
    fn extract(&self, page: &Page) -> Extraction {
        let found = Wrapper::extract(self, &Document::from_page(page));
        let fields = found.fields().map(|(name, values)| {
            (
                name.to_owned(),
                values.into_iter().map(str::to_owned).collect(),
            )
        });
        let records = found.records().iter().map(|record| {
            record
                .iter()
                .map(|(name, value)| (name.to_owned(), value.to_owned()))
                .collect()
        });
        Extraction {
            fields: fields.collect(),
            records: records.collect(),
            ..Extraction::default()
        }
    }

    fn fingerprint(&self) -> String {
        fingerprint(&self.to_json())
    }
}

/// A page that is too large for it gives nothing.
#[cfg(feature = "page-wrapper")]
impl Extractor for page_wrapper::Wrapper {
    fn extract(&self, page: &Page) -> Extraction {
        let found = Self::extract(self, page).unwrap_or_default();
        // These name the empty fields too.
        let fields = found
            .fields()
            .map(|(name, values)| (name.to_owned(), values.to_vec()));
        Extraction {
            fields: fields.collect(),
            ..found.records().into()
        }
    }

    fn fingerprint(&self) -> String {
        fingerprint(&self.to_json())
    }
}

#[cfg(feature = "page-wrapper")]
impl From<&[page_wrapper::Record]> for Extraction {
    fn from(records: &[page_wrapper::Record]) -> Self {
        use page_wrapper::{Record, Value};

        let as_text = |record: &Record| {
            record
                .iter()
                .map(|(name, value)| (name.to_owned(), value.to_string()))
                .collect()
        };
        let as_json = |record: &Record| {
            record
                .iter()
                .map(|(name, value)| (name.to_owned(), serde_json::json!(value)))
                .collect()
        };
        let values = || records.iter().flat_map(Record::iter);
        let is_typed = values().any(|(_, value)| !matches!(value, Value::Text(_)));
        let mut extraction = Self {
            records: records.iter().map(as_text).collect(),
            typed_records: records.iter().filter(|_| is_typed).map(as_json).collect(),
            ..Self::default()
        };
        for (name, value) in values() {
            extraction
                .fields
                .entry(name.to_owned())
                .or_default()
                .extend(value.items().map(str::to_owned));
        }
        extraction
    }
}

fn fingerprint(json: &str) -> String {
    format!(
        "the wrapper {:016x}",
        xxhash_rust::xxh3::xxh3_64(json.as_bytes())
    )
}
