//! Work on the pages of a stored crawl.

use std::ops::ControlFlow;

use page_features::Page;

use super::{Batch, Detail, Record, Store, notes};
use crate::{Error, Extractor, Relevance};

pub(super) const RECORDS_PER_COMMIT: usize = 64;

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

/// Replaces what was extracted from each stored page, with no new request. A crawl does this by
/// itself when it resumes with an extractor of another [fingerprint](Extractor::fingerprint).
///
/// Previous versions keep what was extracted in their time, as do pages stored without a body.
///
/// # Errors
///
/// If the store cannot be read or written.
pub fn extract_anew(store: &mut dyn Store, extractor: &dyn Extractor) -> Result<(), Error> {
    extract_until(store, extractor, &|| false).map(drop)
}

/// Returns the pages that have no body to extract from, or `None` if it was stopped.
pub(crate) fn extract_until(
    store: &mut dyn Store,
    extractor: &dyn Extractor,
    is_stopped: &dyn Fn() -> bool,
) -> Result<Option<Vec<String>>, Error> {
    // Half done, the pages match neither extractor.
    set_note(store, notes::EXTRACTOR, None)?;
    let bodiless = revise_pages(store, is_stopped, |record, page| {
        let extraction = extractor.extract(page);
        std::mem::replace(&mut record.visit.extraction, extraction) != record.visit.extraction
    })?;
    if bodiless.is_some() {
        set_note(store, notes::EXTRACTOR, Some(extractor.fingerprint()))?;
    }
    Ok(bodiless)
}

/// Replaces the verdict of each stored page that has one and a body, so that the crawl may resume
/// with this relevance. The weights of the stored links stay.
///
/// # Errors
///
/// If the store cannot be read or written.
pub fn judge_anew(store: &mut dyn Store, relevance: &dyn Relevance) -> Result<(), Error> {
    revise_pages(store, &|| false, |record, page| {
        let verdict = record.visit.verdict.map(|_| relevance.judge(page));
        std::mem::replace(&mut record.visit.verdict, verdict) != verdict
    })?;
    set_note(store, notes::RELEVANCE, Some(relevance.fingerprint()))
}

/// `revise` says whether it has changed the record.
fn revise_pages(
    store: &mut dyn Store,
    is_stopped: &dyn Fn() -> bool,
    revise: impl Fn(&mut Record, &Page) -> bool,
) -> Result<Option<Vec<String>>, Error> {
    let mut bodiless = Vec::new();
    for urls in sorted_urls(store, Record::is_page)?.chunks(RECORDS_PER_COMMIT) {
        if is_stopped() {
            return Ok(None);
        }
        let mut batch = Batch::default();
        for url in urls {
            let Some(mut record) = store.record(url, Detail::Full)? else {
                continue;
            };
            match record.parse() {
                Some(page) if revise(&mut record, &page) => batch.records.push(record),
                Some(_) => {}
                None => bodiless.push(record.url),
            }
        }
        store.commit(batch)?;
    }
    Ok(Some(bodiless))
}

fn set_note(store: &mut dyn Store, key: &str, fingerprint: Option<String>) -> Result<(), Error> {
    let mut batch = Batch::default();
    notes::write(&mut batch, key, &fingerprint);
    store.commit(batch)
}
