//! A learned wrapper as the crawl's extractor.

use page_features::Page;
use regex_compose::{Block, Document, Wrapper};

use super::{Extraction, Extractor};

impl Extractor for Wrapper {
    fn extract(&self, page: &Page) -> Extraction {
        let blocks = page.blocks();
        let blocks = blocks
            .iter()
            .map(|block| Block::new(block.text(), block.source()).kind(block.tag()));
        let document = Document::new(page.text())
            .source(page.source())
            .host(page.url().host_str())
            .blocks(blocks);
        let found = Wrapper::extract(self, &document);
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
        }
    }
}
