//! Work on the pages of a stored crawl.

use std::ops::ControlFlow;
use std::sync::Arc;

use page_features::Page;

use super::{Batch, Detail, Record, Store, notes};
use crate::visit::{Extraction, UNNAMED_EXTRACTOR};
use crate::{Error, Extractor, Relevance};

pub(super) const RECORDS_PER_COMMIT: usize = 64;
/// How many pages show whether an extractor with no fingerprint of its own has changed.
const SAMPLE_PAGES: usize = 20;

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

    /// The page, parsed only if the visitor did not hand it on.
    pub(crate) fn page(&self) -> Option<Arc<Page>> {
        self.visit
            .page
            .clone()
            .or_else(|| self.parse().map(Arc::new))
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
/// Previous versions keep what was extracted in their time. So does a page that is stored without
/// its body, until the next run has fetched it again.
///
/// # Errors
///
/// If the store cannot be read or written.
pub fn extract_anew(store: &mut dyn Store, extractor: &dyn Extractor) -> Result<(), Error> {
    extract_until(store, extractor, &|| false)
}

/// Brings the stored pages in line with the extractor of a run that begins.
pub(crate) fn update_extractions(
    store: &mut dyn Store,
    extractor: Option<&dyn Extractor>,
    is_stopped: &dyn Fn() -> bool,
) -> Result<(), Error> {
    let Some(extractor) = extractor else {
        return set_note(store, notes::EXTRACTOR, None);
    };
    let fingerprint = extractor.fingerprint();
    let is_same = notes::read(store, notes::EXTRACTOR)?.as_ref() == Some(&fingerprint)
        && (fingerprint != UNNAMED_EXTRACTOR || reads_first_pages_alike(store, extractor)?);
    if is_same {
        Ok(())
    } else {
        extract_until(store, extractor, is_stopped)
    }
}

fn reads_first_pages_alike(
    store: &mut dyn Store,
    extractor: &dyn Extractor,
) -> Result<bool, Error> {
    let (mut pages, mut is_alike) = (0, true);
    store.records(Detail::Full, &mut |record| {
        if record.is_page() {
            pages += 1;
            is_alike = record
                .parse()
                .is_none_or(|page| extractor.extract(&page) == record.visit.extraction);
        }
        if is_alike && pages < SAMPLE_PAGES {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    })?;
    Ok(is_alike)
}

fn extract_until(
    store: &mut dyn Store,
    extractor: &dyn Extractor,
    is_stopped: &dyn Fn() -> bool,
) -> Result<(), Error> {
    // A crawl of the first format does not say what read it, and most likely it was this.
    let is_known_to_differ = store.note(notes::EXTRACTOR)?.is_some();
    // Half done, the pages match neither extractor.
    set_note(store, notes::EXTRACTOR, None)?;
    let is_done = revise_pages(store, is_stopped, |record| match record.parse() {
        Some(page) => {
            let extraction = extractor.extract(&page);
            std::mem::replace(&mut record.visit.extraction, extraction) != record.visit.extraction
        }
        // An agent sends only the relevant pages home.
        None if record.is_relevant() || record.visit.extraction != Extraction::default() => {
            is_known_to_differ && !std::mem::replace(&mut record.is_due, true)
        }
        None => false,
    })?;
    if is_done {
        set_note(store, notes::EXTRACTOR, Some(extractor.fingerprint()))?;
    }
    Ok(())
}

/// Replaces the verdict of each stored page that has one and a body, so that the crawl may resume
/// with this relevance. The weights of the stored links stay.
///
/// # Errors
///
/// If the store cannot be read or written.
pub fn judge_anew(store: &mut dyn Store, relevance: &dyn Relevance) -> Result<(), Error> {
    revise_pages(store, &|| false, |record| {
        record.parse().is_some_and(|page| {
            let verdict = record.visit.verdict.map(|_| relevance.judge(&page));
            std::mem::replace(&mut record.visit.verdict, verdict) != verdict
        })
    })?;
    set_note(store, notes::RELEVANCE, Some(relevance.fingerprint()))
}

/// `revise` says whether it has changed the record. Returns whether it came to the end.
fn revise_pages(
    store: &mut dyn Store,
    is_stopped: &dyn Fn() -> bool,
    revise: impl Fn(&mut Record) -> bool,
) -> Result<bool, Error> {
    for urls in sorted_urls(store, Record::is_page)?.chunks(RECORDS_PER_COMMIT) {
        if is_stopped() {
            return Ok(false);
        }
        let mut batch = Batch::default();
        for url in urls {
            if let Some(mut record) = store.record(url, Detail::Full)?
                && revise(&mut record)
            {
                batch.records.push(record);
            }
        }
        store.commit(batch)?;
    }
    Ok(true)
}

fn set_note(store: &mut dyn Store, key: &str, fingerprint: Option<String>) -> Result<(), Error> {
    let mut batch = Batch::default();
    notes::write(&mut batch, key, &fingerprint);
    store.commit(batch)
}
