//! Work on the pages of a stored crawl.

use std::ops::ControlFlow;

use page_features::Page;

use super::{Batch, Detail, Record, Store};
use crate::{Error, Extractor};

const RECORDS_PER_COMMIT: usize = 64;

impl Record {
    /// Parses the page; `None` if the record came without its body.
    pub fn parse(&self) -> Option<Page> {
        Page::parse(
            self.url.parse().ok()?,
            self.visit.body.as_ref()?,
            self.visit.headers.get("content-type"),
        )
        .ok()
    }
}

/// The URLs of the records that `wanted` picks, sorted: an order that does not hang on the crawl's
/// timing. It sees each record as a [`Detail::Summary`].
///
/// # Errors
///
/// If the store cannot be read.
pub fn sorted_urls(
    store: &mut dyn Store,
    mut wanted: impl FnMut(&Record) -> bool,
) -> Result<Vec<String>, Error> {
    let mut urls = Vec::new();
    store.records(Detail::Summary, &mut |record| {
        if wanted(&record) {
            urls.push(record.url);
        }
        ControlFlow::Continue(())
    })?;
    urls.sort_unstable();
    Ok(urls)
}

/// Replaces what was extracted from each stored page, with no new request.
///
/// # Errors
///
/// If the store cannot be read or written.
pub fn extract_anew(store: &mut dyn Store, extractor: &dyn Extractor) -> Result<(), Error> {
    for urls in sorted_urls(store, Record::is_page)?.chunks(RECORDS_PER_COMMIT) {
        let mut batch = Batch::default();
        for url in urls {
            if let Some(mut record) = store.record(url, Detail::Full)?
                && let Some(page) = record.parse()
            {
                record.visit.extraction = extractor.extract(&page);
                batch.records.push(record);
            }
        }
        store.commit(batch)?;
    }
    Ok(())
}
