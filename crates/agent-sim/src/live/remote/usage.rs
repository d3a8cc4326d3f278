//! The counts that a crawl keeps for each agent.

use crate::Bytes;
use crate::live::Site;

/// What went to and from one agent.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Usage {
    /// The agent's site.
    pub site: Site,
    /// The bytes sent to it: the topic, the URLs and, near enough, the HTTP headers.
    pub sent: Bytes,
    /// The bytes that came back, with their HTTP headers.
    pub received: Bytes,
    /// How many pages it parsed and judged.
    pub computed: u64,
    /// How many pages it found unchanged since an earlier crawl.
    pub reused: u64,
    /// How many of its site's pages were fetched directly.
    pub fetched: u64,
}

impl Usage {
    pub(super) fn new(site: Site) -> Self {
        Self {
            site,
            sent: Bytes::ZERO,
            received: Bytes::ZERO,
            computed: 0,
            reused: 0,
            fetched: 0,
        }
    }
}
