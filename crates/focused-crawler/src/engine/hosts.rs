//! The hosts, and whose turn it is.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::{Index, IndexMut};
use std::sync::Arc;
use std::time::{Duration, Instant};

use indexmap::IndexMap;

use crate::Robots;
pub(crate) use crate::store::notes::{HOST as HOST_NOTE, HostNote};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Turn {
    /// It has nothing to do, or waits for an answer.
    Idle,
    /// It is among the ready or the sleeping.
    Booked,
    /// It waits for a larger share of the pages.
    Parked,
    /// It is left to a later run.
    SetAside,
}

#[derive(Debug)]
pub(super) struct Host {
    pub site: usize,
    pub turn: Turn,
    /// Another worker may hold it, so its links are not queued here.
    pub is_elsewhere: bool,
    /// For HTTP and for HTTPS, with the time at which each goes stale.
    pub robots: [Option<(Arc<Robots>, Instant)>; 2],
    pub awaits_robots: bool,
    /// A form's request is open, which no other may join.
    pub is_querying: bool,
    pub crawl_delay: Duration,
    pub not_before: Instant,
    pub open_tasks: usize,
    pub started: u64,
    /// Failures in a row, not counting retries of a page.
    pub failures: u32,
    pub robots_attempts: u32,
    pub has_answered: bool,
    /// The latest failure, until a request succeeds.
    pub trouble: Option<String>,
}

/// A host's lanes in the link queue.
pub(super) fn page_lane(host: usize) -> usize {
    2 * host
}

pub(super) fn sitemap_lane(host: usize) -> usize {
    2 * host + 1
}

#[derive(Debug, Default)]
pub(super) struct Hosts {
    all: IndexMap<Box<str>, Host, foldhash::fast::RandomState>,
    ready: BinaryHeap<(Rank, usize)>,
    sleeping: BinaryHeap<Reverse<(Instant, usize)>>,
    parked: Vec<usize>,
}

/// The site with the fewest pages goes first, and within it the host with the best link.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rank(Reverse<u64>, i32);

impl Rank {
    pub fn new(site_pages: u64, priority: f32) -> Self {
        // The bits in the order of `f32::total_cmp`.
        let bits = priority.to_bits().cast_signed();
        Self(
            Reverse(site_pages),
            if bits < 0 { bits ^ i32::MAX } else { bits },
        )
    }
}

impl Hosts {
    pub fn find(&self, name: &str) -> Option<usize> {
        self.all.get_index_of(name)
    }

    pub fn add(&mut self, name: &str, site: usize, is_elsewhere: bool) -> usize {
        let host = Host {
            is_elsewhere,
            site,
            turn: Turn::Idle,
            robots: [None, None],
            awaits_robots: false,
            is_querying: false,
            crawl_delay: Duration::ZERO,
            not_before: Instant::now(),
            open_tasks: 0,
            started: 0,
            failures: 0,
            robots_attempts: 0,
            has_answered: false,
            trouble: None,
        };
        self.all.insert_full(name.into(), host).0
    }

    pub fn name(&self, host: usize) -> &str {
        self.all.get_index(host).map_or("", |(name, _)| name)
    }

    pub fn len(&self) -> usize {
        self.all.len()
    }

    pub fn make_ready(&mut self, host: usize, rank: Rank) {
        self[host].turn = Turn::Booked;
        self.ready.push((rank, host));
    }

    pub fn ready_count(&self) -> usize {
        self.ready.len()
    }

    /// The hosts that are ready and have no request open.
    pub fn waiting(&self) -> Vec<usize> {
        let ready = self.ready.iter().map(|&(_, host)| host);
        ready
            .filter(|&host| self[host].open_tasks == 0 && !self[host].is_elsewhere)
            .collect()
    }

    pub fn put_to_sleep(&mut self, host: usize) {
        self[host].turn = Turn::Booked;
        self.sleeping.push(Reverse((self[host].not_before, host)));
    }

    pub fn park(&mut self, host: usize) {
        if self[host].turn != Turn::Parked {
            self[host].turn = Turn::Parked;
            self.parked.push(host);
        }
    }

    pub fn has_parked(&self) -> bool {
        !self.parked.is_empty()
    }

    pub fn take_parked(&mut self) -> Vec<usize> {
        let mut parked = std::mem::take(&mut self.parked);
        parked.retain(|&host| self.release(host, Turn::Parked));
        parked
    }

    pub fn take_ready(&mut self) -> Option<usize> {
        let (_, host) = self.ready.pop()?;
        self.release(host, Turn::Booked);
        Some(host)
    }

    pub fn take_awake(&mut self, now: Instant) -> Option<usize> {
        self.next_wake().filter(|&wake| wake <= now)?;
        let Reverse((_, host)) = self.sleeping.pop()?;
        self.release(host, Turn::Booked);
        Some(host)
    }

    fn release(&mut self, host: usize, from: Turn) -> bool {
        let was_there = self[host].turn == from;
        if was_there {
            self[host].turn = Turn::Idle;
        }
        was_there
    }

    pub fn next_wake(&self) -> Option<Instant> {
        self.sleeping.peek().map(|&Reverse((wake, _))| wake)
    }

    pub fn is_idle(&self) -> bool {
        self.ready.is_empty() && self.sleeping.is_empty()
    }
}

impl Index<usize> for Hosts {
    type Output = Host;

    fn index(&self, host: usize) -> &Host {
        &self.all[host]
    }
}

impl IndexMut<usize> for Hosts {
    fn index_mut(&mut self, host: usize) -> &mut Host {
        &mut self.all[host]
    }
}
