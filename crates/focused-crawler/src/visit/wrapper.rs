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
        use page_wrapper::{Record, Value};

        let found = Self::extract(self, page).unwrap_or_default();
        let fields = found
            .fields()
            .map(|(name, values)| (name.to_owned(), values.to_vec()));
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
        let mut values = found.records().iter().flat_map(Record::iter);
        let is_typed = values.any(|(_, value)| !matches!(value, Value::Text(_)));
        Extraction {
            fields: fields.collect(),
            records: found.records().iter().map(as_text).collect(),
            typed_records: found
                .records()
                .iter()
                .filter(|_| is_typed)
                .map(as_json)
                .collect(),
        }
    }

    fn fingerprint(&self) -> String {
        fingerprint(&self.to_json())
    }
}

fn fingerprint(json: &str) -> String {
    format!(
        "the wrapper {:016x}",
        xxhash_rust::xxh3::xxh3_64(json.as_bytes())
    )
}
