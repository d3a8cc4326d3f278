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
        let digest = xxhash_rust::xxh3::xxh3_64(self.to_json().as_bytes());
        format!("the wrapper {digest:016x}")
    }
}
