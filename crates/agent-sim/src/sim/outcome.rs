//! What a simulated crawl came to.

use crate::Bytes;
use crate::formulas::Costs;

/// What a simulated crawl cost and found.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Outcome {
    pub(super) costs: Costs,
    pub(super) sent: Bytes,
    pub(super) received: Bytes,
    pub(super) between_sites: Bytes,
    pub(super) pages: u64,
    pub(super) relevant: u64,
    pub(super) links: u64,
    pub(super) fetched: u64,
    pub(super) trips: u64,
    pub(super) lost: u64,
    pub(super) swaps: u64,
}

impl Outcome {
    /// Its traffic and its times. The traffic includes agents' hops between sites.
    pub fn costs(&self) -> Costs {
        self.costs
    }

    /// The bytes that left the crawler.
    pub fn sent(&self) -> Bytes {
        self.sent
    }

    /// The bytes that were sent back to the crawler.
    pub fn received(&self) -> Bytes {
        self.received
    }

    /// How many pages were visited.
    pub fn pages(&self) -> u64 {
        self.pages
    }

    /// How many of them are relevant.
    pub fn relevant(&self) -> u64 {
        self.relevant
    }

    /// How many distinct links were found, not counting the seeds.
    pub fn links(&self) -> u64 {
        self.links
    }

    /// How many pages the crawler fetched itself.
    pub fn fetched(&self) -> u64 {
        self.fetched
    }

    /// How many computation agents were sent out.
    pub fn trips(&self) -> u64 {
        self.trips
    }

    /// How many agents of any kind were lost.
    pub fn lost(&self) -> u64 {
        self.lost
    }

    /// How many stops were saved by agents that swapped addresses.
    pub fn swaps(&self) -> u64 {
        self.swaps
    }
}
