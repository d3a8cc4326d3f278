//! What the last refresh added, changed and removed.

use std::ops::ControlFlow;

use super::pages::RECORDS_PER_COMMIT;
use super::{Batch, ChangeKind, Detail, Record, Store, notes};
use crate::Error;

/// A page that the last refresh added, changed or removed. See [`changes`].
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Change {
    /// The page's URL.
    pub url: String,
    /// What happened to it.
    pub kind: ChangeKind,
}

impl Change {
    /// The page before the refresh, with what was extracted from it then. `None` for an added page.
    ///
    /// # Errors
    ///
    /// If the store cannot be read.
    pub fn before(&self, store: &mut dyn Store, detail: Detail) -> Result<Option<Record>, Error> {
        match self.kind {
            ChangeKind::Added => Ok(None),
            _ => store.previous(&self.url, detail),
        }
    }

    /// The page now. `None` for a removed page.
    ///
    /// # Errors
    ///
    /// If the store cannot be read.
    pub fn after(&self, store: &mut dyn Store, detail: Detail) -> Result<Option<Record>, Error> {
        Ok(store.record(&self.url, detail)?.filter(Record::is_page))
    }
}

/// How many [refreshes](crate::CrawlerBuilder::refresh) of this crawl have begun.
///
/// # Errors
///
/// If the store cannot be read.
pub fn refresh_count(store: &mut dyn Store) -> Result<u32, Error> {
    Ok(notes::read(store, notes::REFRESH_COUNT)?.unwrap_or(0))
}

/// The pages that the last refresh added, changed or removed, sorted by URL. A refresh that took
/// several runs counts as one.
///
/// ```
/// use focused_crawler::store::{Detail, MemoryStore, changes};
///
/// # let mut store = MemoryStore::new();
/// for change in changes(&mut store)? {
///     let before = change.before(&mut store, Detail::Summary)?;
///     let after = change.after(&mut store, Detail::Summary)?;
///     let [old, new] = [before, after].map(|page| page.map(|page| page.visit.extraction.records));
///     println!("{:?} {}: {old:?} became {new:?}", change.kind, change.url);
/// }
/// # Ok::<(), focused_crawler::Error>(())
/// ```
///
/// # Errors
///
/// If the store cannot be read.
pub fn changes(store: &mut dyn Store) -> Result<Vec<Change>, Error> {
    let (last, mut changes) = (refresh_count(store)?, Vec::new());
    store.records(Detail::Summary, &mut |record| {
        if let Some(revision) = record.revision.filter(|revision| revision.refresh == last) {
            let (url, kind) = (record.url, revision.kind);
            changes.push(Change { url, kind });
        }
        ControlFlow::Continue(())
    })?;
    changes.sort_unstable_by(|one, other| one.url.cmp(&other.url));
    Ok(changes)
}

/// Puts back the pages as they were before these changes, which then leave [`changes`]. Added pages
/// stay.
///
/// # Errors
///
/// If the store cannot be read or written.
pub fn revert(store: &mut dyn Store, changes: &[Change]) -> Result<(), Error> {
    for changes in changes.chunks(RECORDS_PER_COMMIT) {
        let mut batch = Batch::default();
        for change in changes {
            batch.records.extend(change.before(store, Detail::Full)?);
        }
        // The old pages may have been read by another extractor than the others.
        notes::write(&mut batch, notes::EXTRACTOR, &None::<String>);
        store.commit(batch)?;
    }
    Ok(())
}
