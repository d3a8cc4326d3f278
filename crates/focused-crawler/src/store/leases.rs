//! How several workers share one crawl.

use super::{Discovery, Record, Skip};
use crate::Error;

/// The side of a [`Store`](super::Store) that several workers use at once.
///
/// A host, with all its URLs, is leased to one worker at a time. So the delay holds and no page is
/// fetched twice, with no round trip for a request. A worker commits what it finds on any host; the
/// discovery of one that does not hold the host counts only if it is the URL's first, or
/// [improves on](Discovery::improves_on) the last.
pub trait Leases {
    /// Renews this worker's leases, and trades hosts and news. A worker calls it after a commit,
    /// about five times a second. The leases of one that stays silent for long must expire.
    ///
    /// A host is free if it has an unskipped URL and no holder. The exception is one whose holder
    /// left idle, which is free again only once it has a new discovery or a new worker joins.
    ///
    /// # Errors
    ///
    /// If the store cannot be reached. The worker then ends.
    fn exchange(&mut self, report: &Report) -> Result<Handover, Error>;
}

/// What a worker tells the store.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Report {
    /// How many more hosts it could work on.
    pub hosts_wanted: usize,
    /// Hosts that it gives back, with no request open.
    pub released: Vec<String>,
    /// The page limit of the whole crawl.
    pub max_pages: Option<u64>,
    /// How many pages it would like to fetch before its next report, with those that are open.
    pub pages_wanted: u64,
    /// Whether it has nothing to do.
    pub is_idle: bool,
    /// Whether this is its last report, which gives back all its hosts and pages.
    pub is_leaving: bool,
}

/// What the store tells a worker.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Handover {
    /// Free hosts that are now leased to it, up to the number that it wanted.
    pub gained: Vec<String>,
    /// Hosts whose leases expired while it was silent.
    pub lost: Vec<String>,
    /// All discoveries on the gained hosts, and those that others have made on its other hosts since
    /// its last report, oldest first.
    pub discoveries: Vec<Discovery>,
    /// The records of the gained hosts, oldest first, with [their links](super::Detail::Links).
    pub records: Vec<Record>,
    /// How many records of the whole crawl [count as pages](super::Outcome::counts_as_page).
    pub pages: u64,
    /// How many records of the whole crawl [are relevant](Record::is_relevant).
    pub relevant: u64,
    /// Under a page limit: as many of the wanted pages as are left beside `pages` and what the other
    /// live workers were last allowed.
    pub pages_allowed: u64,
    /// Whether another live worker wanted hosts at its last report.
    pub others_want_hosts: bool,
    /// Whether no host is free, and every live worker is idle, with no discovery waiting for it and
    /// no page allowed.
    pub is_over: bool,
}

impl Discovery {
    /// Whether this discovery of a URL is a better way to it than an earlier one.
    pub fn improves_on(&self, earlier: &Self) -> bool {
        self.skip.is_none() && i64::from(self.depth) < earlier.depth_to_beat()
    }

    /// The depth below which an unskipped discovery improves on this one.
    pub(super) fn depth_to_beat(&self) -> i64 {
        match self.skip {
            None => self.depth.into(),
            Some(Skip::Robots | Skip::PrivateAddress) => 0,
            Some(_) => i64::MAX,
        }
    }
}
