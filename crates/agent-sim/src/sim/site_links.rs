//! The sites' own links. The transfers on one share it equally.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap, HashMap};

/// Times and byte counts are kept as their bits, since floats that are not negative sort as those do.
#[derive(Debug, Default)]
pub struct SiteLinks {
    /// Each site's bytes a second, if its transfers share a link.
    rates: Vec<Option<f64>>,
    busy: HashMap<usize, Link>,
    /// When each busy link's next transfer is through, with its site.
    ends: BTreeSet<(u64, usize)>,
    /// How many links each transfer is still on.
    remaining: HashMap<u64, usize>,
}

#[derive(Debug)]
struct Link {
    rate: f64,
    /// The bytes that a transfer would have moved by the time `as_of`, had it been here throughout.
    served: f64,
    as_of: f64,
    /// The value of `served` at which each transfer is through, with its ticket.
    transfers: BinaryHeap<Reverse<(u64, u64)>>,
}

impl Link {
    fn next_end(&self) -> Option<u64> {
        let Reverse((through_at, _)) = self.transfers.peek()?;
        let bytes = (f64::from_bits(*through_at) - self.served).max(0.0);
        Some((self.as_of + bytes * self.transfers.len() as f64 / self.rate).to_bits())
    }
}

impl SiteLinks {
    pub fn new(rates: Vec<Option<f64>>) -> Self {
        Self {
            rates,
            ..Self::default()
        }
    }

    /// Puts a transfer on the site's link, if it has one.
    pub fn start(&mut self, now: f64, site: usize, bytes: f64, ticket: u64) {
        let Some(&Some(rate)) = self.rates.get(site) else {
            return;
        };
        *self.remaining.entry(ticket).or_default() += 1;
        let mut link = self.take(site, now).unwrap_or(Link {
            rate,
            served: 0.0,
            as_of: now,
            transfers: BinaryHeap::new(),
        });
        let through_at = link.served + bytes;
        link.transfers.push(Reverse((through_at.to_bits(), ticket)));
        self.put_back(site, link);
    }

    /// Whether the transfer is still on some link.
    pub fn carries(&self, ticket: u64) -> bool {
        self.remaining.contains_key(&ticket)
    }

    /// When the next transfer leaves a link.
    pub fn next_end(&self) -> Option<f64> {
        self.ends.first().map(|&(at, _)| f64::from_bits(at))
    }

    /// Takes that transfer off its link, and gives its ticket if it is on no other.
    pub fn end_next(&mut self) -> Option<u64> {
        let &(at, site) = self.ends.first()?;
        let mut link = self.take(site, f64::from_bits(at))?;
        let Reverse((_, ticket)) = link.transfers.pop()?;
        self.put_back(site, link);
        let others = self.remaining.remove(&ticket)? - 1;
        self.remaining
            .extend((others > 0).then_some((ticket, others)));
        (others == 0).then_some(ticket)
    }

    /// Takes a busy link out of the schedule, and brings it up to `now`.
    fn take(&mut self, site: usize, now: f64) -> Option<Link> {
        let mut link = self.busy.remove(&site)?;
        self.ends.remove(&(link.next_end()?, site));
        link.served += (now - link.as_of) * link.rate / link.transfers.len() as f64;
        link.as_of = now;
        Some(link)
    }

    fn put_back(&mut self, site: usize, link: Link) {
        if let Some(end) = link.next_end() {
            self.ends.insert((end, site));
            self.busy.insert(site, link);
        }
    }
}
