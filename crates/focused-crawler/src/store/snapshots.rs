//! A summary of a large crawl's log, from which it resumes without reading every row.

use std::io;
use std::ops::ControlFlow;

use super::{Discovery, Record};
use crate::Error;

/// The side of a [`Store`](super::Store) that keeps a snapshot: the crawl's URLs and what its link
/// policy has learned, as of some commit. It is a cache, and a crawl without it reads the whole log.
pub trait Snapshots {
    /// Replaces the snapshot by what `write` writes, which covers all commits so far.
    ///
    /// # Errors
    ///
    /// If it cannot be written. The crawl goes on without it.
    fn save(
        &mut self,
        write: &mut dyn FnMut(&mut dyn io::Write) -> io::Result<()>,
    ) -> io::Result<()>;

    /// The bytes of the last snapshot, if they are whole and belong to this very crawl.
    fn open(&mut self) -> Option<Box<dyn io::Read>>;

    /// Hands over the discoveries that were committed after the snapshot, oldest first.
    ///
    /// # Errors
    ///
    /// If they cannot be read.
    fn later_discoveries(
        &mut self,
        each: &mut dyn FnMut(Discovery) -> ControlFlow<()>,
    ) -> Result<(), Error>;

    /// Hands over the records that were added or replaced after the snapshot, with
    /// [their links](super::Detail::Links), in the order of their first commits.
    ///
    /// # Errors
    ///
    /// If they cannot be read.
    fn later_records(
        &mut self,
        each: &mut dyn FnMut(Record) -> ControlFlow<()>,
    ) -> Result<(), Error>;
}
