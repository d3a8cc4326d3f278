//! Where a crawl is kept.
//!
//! A store holds three things. A [`Discovery`] says how a URL was found and whether it was queued.
//! A [`Record`] says what came of a visit, with the page and all that the link policy learned from
//! it. Notes are small texts by key, such as a host's back-off. The frontier is the queued
//! discoveries that have no record. Of a page that a refresh changed or removed, the store also keeps
//! the [previous](Store::previous) record; [`changes`] lists those pages.
//!
//! | store | feature | for |
//! |---|---|---|
//! | [`MemoryStore`] | | a crawl that ends with its process |
//! | `SqliteStore` | `sqlite` | a crawl on one machine, which can be resumed |
//! | `PostgresStore` | `postgres` | several workers on one crawl |

mod changes;
mod discovery;
mod leases;
mod memory;
pub(crate) mod notes;
#[cfg(any(feature = "postgres", feature = "sqlite"))]
mod packed;
mod pages;
#[cfg(feature = "postgres")]
mod postgres;
mod record;
mod snapshots;
#[cfg(feature = "sqlite")]
mod sqlite;

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

pub use changes::{Change, changes, refresh_count, revert};
pub(crate) use discovery::Trail;
pub use discovery::{Discovery, Provenance, Skip, Source};
pub use leases::{Handover, Leases, Report};
pub use memory::MemoryStore;
pub(crate) use pages::update_extractions;
pub use pages::{extract_anew, judge_anew, sorted_urls};
#[cfg(feature = "postgres")]
pub use postgres::PostgresStore;
pub(crate) use record::{AnswerDigests, Revision, millis_of, time_of};
pub use record::{ChangeKind, Outcome, Record};
pub use snapshots::Snapshots;
#[cfg(feature = "sqlite")]
pub use sqlite::SqliteStore;

use crate::Error;
pub use crate::traps::Trap;

/// Keeps a crawl. The crawl calls it from a thread of its own, where it may block.
///
/// A store of your own should keep [`Discovery`] and [`Record`] in their serde forms, which hold
/// private fields too and stay readable by later versions. A record's form leaves out its
/// [body](crate::visit::Visit::body), so keep that beside it.
pub trait Store: Send {
    /// Keeps all of a batch, or none of it.
    ///
    /// # Errors
    ///
    /// If it cannot be written. The crawl then ends.
    fn commit(&mut self, batch: Batch) -> Result<(), Error>;

    /// The notes whose keys start with `prefix`, sorted by key.
    ///
    /// # Errors
    ///
    /// If they cannot be read.
    fn notes(&mut self, prefix: &str) -> Result<Vec<(String, String)>, Error>;

    /// Hands over the discoveries, oldest first, until told to stop. A URL may come more than once,
    /// and then its last discovery holds.
    ///
    /// # Errors
    ///
    /// If they cannot be read.
    fn discoveries(
        &mut self,
        each: &mut dyn FnMut(Discovery) -> ControlFlow<()>,
    ) -> Result<(), Error>;

    /// Hands over the latest record of each URL, in the order of their first commits, until told to stop.
    ///
    /// # Errors
    ///
    /// If they cannot be read.
    fn records(
        &mut self,
        detail: Detail,
        each: &mut dyn FnMut(Record) -> ControlFlow<()>,
    ) -> Result<(), Error>;

    /// The latest record of a normalised URL.
    ///
    /// # Errors
    ///
    /// If it cannot be read.
    fn record(&mut self, url: &str, detail: Detail) -> Result<Option<Record>, Error>;

    /// A page as it was before a refresh last changed or removed it: the latest of its
    /// [`Batch::previous`].
    ///
    /// A store without this cannot tell what has [changed](Change::before). Nor can a refresh put
    /// back the first two pages that it took a maintenance page for.
    ///
    /// # Errors
    ///
    /// If it cannot be read.
    fn previous(&mut self, _url: &str, _detail: Detail) -> Result<Option<Record>, Error> {
        Ok(None)
    }

    /// Its leases, if several workers may share it.
    fn leases(&mut self) -> Option<&mut dyn Leases> {
        None
    }

    /// Its snapshots, if it keeps any.
    fn snapshots(&mut self) -> Option<&mut dyn Snapshots> {
        None
    }

    /// Gives it the flag that cancels the crawl. Once that is set, a store that waits for a server
    /// should soon give up.
    fn set_cancel_flag(&mut self, _flag: Arc<AtomicBool>) {}

    /// The note with this key.
    ///
    /// # Errors
    ///
    /// If it cannot be read.
    fn note(&mut self, key: &str) -> Result<Option<String>, Error> {
        Ok(self
            .notes(key)?
            .into_iter()
            .find(|(found, _)| found == key)
            .map(|(_, value)| value))
    }
}

impl<S: Store + ?Sized> Store for Box<S> {
    fn commit(&mut self, batch: Batch) -> Result<(), Error> {
        (**self).commit(batch)
    }

    fn notes(&mut self, prefix: &str) -> Result<Vec<(String, String)>, Error> {
        (**self).notes(prefix)
    }

    fn discoveries(
        &mut self,
        each: &mut dyn FnMut(Discovery) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        (**self).discoveries(each)
    }

    fn records(
        &mut self,
        detail: Detail,
        each: &mut dyn FnMut(Record) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        (**self).records(detail, each)
    }

    fn record(&mut self, url: &str, detail: Detail) -> Result<Option<Record>, Error> {
        (**self).record(url, detail)
    }

    fn previous(&mut self, url: &str, detail: Detail) -> Result<Option<Record>, Error> {
        (**self).previous(url, detail)
    }

    fn note(&mut self, key: &str) -> Result<Option<String>, Error> {
        (**self).note(key)
    }

    fn leases(&mut self) -> Option<&mut dyn Leases> {
        (**self).leases()
    }

    fn snapshots(&mut self) -> Option<&mut dyn Snapshots> {
        (**self).snapshots()
    }

    fn set_cancel_flag(&mut self, flag: Arc<AtomicBool>) {
        (**self).set_cancel_flag(flag);
    }
}

/// What has happened since the last commit.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Batch {
    /// URLs that were found, or found anew in a better way.
    pub discoveries: Vec<Discovery>,
    /// Visits. Each replaces any earlier record of its URL.
    pub records: Vec<Record>,
    /// Pages as they were before `records` changed or removed them. Each replaces any earlier
    /// previous version of its URL.
    pub previous: Vec<Record>,
    /// Notes by key. Each replaces any earlier note with its key.
    pub notes: std::collections::BTreeMap<String, String>,
}

impl Batch {
    /// Whether there is nothing to keep.
    pub fn is_empty(&self) -> bool {
        self.discoveries.is_empty()
            && self.records.is_empty()
            && self.previous.is_empty()
            && self.notes.is_empty()
    }
}

/// How much of a record to read.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Detail {
    /// All but the links and the body.
    Summary,
    /// All but the body.
    Links,
    /// Everything.
    Full,
}
