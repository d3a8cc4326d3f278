//! Whose turn it is: the hosts that are ready, asleep, or waiting for budget.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::time::SystemTime;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Turn {
    /// It has nothing to do, or waits for an answer.
    Idle,
    /// It is among the ready or the sleeping.
    Booked,
    /// It waits for a larger share of the pages.
    Parked,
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

#[derive(Debug, Default)]
pub(super) struct Turns {
    turns: Vec<Turn>,
    ready: BinaryHeap<(Rank, usize)>,
    sleeping: BinaryHeap<Reverse<(SystemTime, usize)>>,
    parked: Vec<usize>,
}

impl Turns {
    pub fn add_host(&mut self) {
        self.turns.push(Turn::Idle);
    }

    pub fn is_booked(&self, host: usize) -> bool {
        self.turns[host] == Turn::Booked
    }

    pub fn make_ready(&mut self, host: usize, rank: Rank) {
        self.turns[host] = Turn::Booked;
        self.ready.push((rank, host));
    }

    pub fn put_to_sleep(&mut self, host: usize, until: SystemTime) {
        self.turns[host] = Turn::Booked;
        self.sleeping.push(Reverse((until, host)));
    }

    pub fn park(&mut self, host: usize) {
        if std::mem::replace(&mut self.turns[host], Turn::Parked) != Turn::Parked {
            self.parked.push(host);
        }
    }

    pub fn ready(&self) -> impl ExactSizeIterator<Item = usize> {
        self.ready.iter().map(|&(_, host)| host)
    }

    pub fn has_parked(&self) -> bool {
        !self.parked.is_empty()
    }

    pub fn take_parked(&mut self) -> Vec<usize> {
        let mut parked = std::mem::take(&mut self.parked);
        parked.retain(|&host| self.turns[host] == Turn::Parked);
        parked
            .iter()
            .for_each(|&host| self.turns[host] = Turn::Idle);
        parked
    }

    pub fn take_ready(&mut self) -> Option<usize> {
        let (_, host) = self.ready.pop()?;
        self.turns[host] = Turn::Idle;
        Some(host)
    }

    pub fn take_awake(&mut self, now: SystemTime) -> Option<usize> {
        self.next_wake().filter(|&wake| wake <= now)?;
        let Reverse((_, host)) = self.sleeping.pop()?;
        self.turns[host] = Turn::Idle;
        Some(host)
    }

    pub fn next_wake(&self) -> Option<SystemTime> {
        self.sleeping.peek().map(|&Reverse((wake, _))| wake)
    }

    pub fn is_idle(&self) -> bool {
        self.ready.is_empty() && self.sleeping.is_empty()
    }
}
