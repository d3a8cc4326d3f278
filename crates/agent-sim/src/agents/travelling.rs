//! The three agents that cross the network.

use std::collections::VecDeque;

use crate::Bytes;

/// The pages that an agent is to have visited at one site.
#[derive(Debug)]
pub(crate) struct Stop {
    pub site: usize,
    pub pages: Vec<usize>,
    pub addresses: Bytes,
    /// More than one, once it has taken in other agents' stops.
    pub claims: usize,
}

/// The computation agent: carries URLs and the topic's knowledge along a route of sites.
#[derive(Debug)]
pub struct Computation {
    pub(crate) route: VecDeque<Stop>,
    /// Its own weight, with any knowledge.
    pub(crate) base: Bytes,
}

impl Computation {
    /// The sites that it has yet to work at, in order.
    pub fn route(&self) -> impl Iterator<Item = usize> {
        self.route.iter().map(|stop| stop.site)
    }

    /// How many URLs it carries.
    pub fn urls(&self) -> usize {
        self.route.iter().map(|stop| stop.pages.len()).sum()
    }

    /// What it weighs on the network.
    pub fn size(&self) -> Bytes {
        self.base + self.route.iter().map(|stop| stop.addresses).sum()
    }

    /// For each site that lies ahead of both, the one with the shorter route takes the other's
    /// addresses. Returns how many stops that saves.
    pub(crate) fn swap_with(&mut self, other: &mut Self) -> u64 {
        let ahead: Vec<usize> = self.route().skip(1).collect();
        let shared: Vec<usize> = other
            .route()
            .skip(1)
            .filter(|site| ahead.contains(site))
            .collect();
        for &site in &shared {
            let (taker, giver) = if self.route.len() <= other.route.len() {
                (&mut *self, &mut *other)
            } else {
                (&mut *other, &mut *self)
            };
            let place = giver.route().position(|stop| stop == site);
            let given = place.and_then(|place| giver.route.remove(place));
            if let (Some(given), Some(kept)) =
                (given, taker.route.iter_mut().find(|stop| stop.site == site))
            {
                kept.pages.extend(given.pages);
                kept.addresses += given.addresses;
                kept.claims += given.claims;
            }
        }
        shared.len() as u64
    }
}

/// The returned-pages agent: carries one stop's relevant pages home.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ReturnedPages {
    pub(crate) site: usize,
    pub(crate) pages: usize,
    pub(crate) size: Bytes,
}

impl ReturnedPages {
    /// The site that it comes from.
    pub fn site(&self) -> usize {
        self.site
    }

    /// How many pages it carries.
    pub fn pages(&self) -> usize {
        self.pages
    }

    /// What it weighs on the network.
    pub fn size(&self) -> Bytes {
        self.size
    }
}

/// The returned-links agent: carries one stop's verdicts and weighted links home.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ReturnedLinks {
    pub(crate) site: usize,
    pub(crate) pages: usize,
    pub(crate) size: Bytes,
}

impl ReturnedLinks {
    /// The site that it comes from.
    pub fn site(&self) -> usize {
        self.site
    }

    /// Of how many pages it carries the links.
    pub fn pages(&self) -> usize {
        self.pages
    }

    /// What it weighs on the network.
    pub fn size(&self) -> Bytes {
        self.size
    }
}
