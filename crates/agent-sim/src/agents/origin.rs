//! The agent that lives at the crawler.

use std::collections::VecDeque;

use super::{Computation, Stop};
use crate::sim::{Access, Frontier};
use crate::{Bytes, Fleet, LinksOf, Sites, Target};

const MAX_LOSSES_IN_A_ROW: u8 = 3;

#[derive(Debug, Clone, Copy, Default)]
struct Contact {
    has_knowledge: bool,
    losses: u8,
}

/// The origin resident agent: keeps the best-first queue, and sends out a set number of computation
/// agents until the queue is empty or the target is met.
#[derive(Debug)]
pub struct OriginResident {
    pub(crate) frontier: Frontier,
    contacts: Vec<Contact>,
    seeds: usize,
    visited: u64,
    relevant: u64,
}

impl OriginResident {
    pub(crate) fn new(
        mut frontier: Frontier,
        sites: &dyn Sites,
        seeds: impl IntoIterator<Item = usize>,
    ) -> Self {
        seeds
            .into_iter()
            .for_each(|page| frontier.seed(sites, page));
        Self {
            seeds: frontier.found(),
            frontier,
            contacts: vec![Contact::default(); sites.site_count()],
            visited: 0,
            relevant: 0,
        }
    }

    /// How many pages it has had news of.
    pub fn visited(&self) -> u64 {
        self.visited
    }

    /// How many of them are relevant.
    pub fn relevant(&self) -> u64 {
        self.relevant
    }

    /// How many distinct links they have brought, not counting the seeds.
    pub fn links(&self) -> u64 {
        (self.frontier.found() - self.seeds) as u64
    }

    pub(crate) fn has_met(&self, target: Target) -> bool {
        target.is_met(self.relevant, self.links())
    }

    /// An agent for the best links, with its part of the work that `idle` agents are waiting for.
    pub(crate) fn plan(
        &mut self,
        sites: &dyn Sites,
        fleet: &Fleet,
        idle: usize,
    ) -> Option<Computation> {
        let part = self.frontier.queued(Access::Agent).div_ceil(idle);
        let (mut route, mut load) = (VecDeque::<Stop>::new(), 0);
        while route.len() < fleet.route
            && load < part
            && let Some(site) = self.frontier.best_site(Access::Agent, |site| {
                route.iter().any(|stop| stop.site == site)
            })
        {
            let count = (part - load)
                .max(self.frontier.fair_part(site))
                .min(fleet.batch);
            let stop = self.stop(sites, site, count);
            load += stop.pages.len();
            route.push_back(stop);
        }
        (!route.is_empty()).then(|| self.equip(route, fleet))
    }

    /// The formulas' agent: it has its k sites and all their URLs. Where m·k is more than n, the
    /// last routes wrap round to sites that have been dealt already.
    pub(crate) fn plan_fixed(
        &mut self,
        sites: &dyn Sites,
        fleet: &Fleet,
        agent: usize,
    ) -> Computation {
        let length = sites.site_count().div_ceil(fleet.count);
        let route = (agent * length..(agent + 1) * length).map(|turn| Stop {
            addresses: Bytes::ZERO,
            ..self.stop(sites, turn % sites.site_count(), usize::MAX)
        });
        let route = route.collect();
        self.equip(route, fleet)
    }

    /// Learns from visited pages, and queues their links.
    pub(crate) fn take_in(&mut self, sites: &dyn Sites, pages: &[usize], links_of: LinksOf) {
        for &page in pages {
            let is_relevant = sites.page(page).verdict.relevant;
            self.visited += 1;
            self.relevant += u64::from(is_relevant);
            self.frontier
                .observe(sites, page, links_of.includes(is_relevant));
        }
    }

    pub(crate) fn succeeded(&mut self, sites: &dyn Sites, stop: &Stop, links_of: LinksOf) {
        self.contacts[stop.site] = Contact {
            has_knowledge: true,
            losses: 0,
        };
        self.take_in(sites, &stop.pages, links_of);
        self.frontier.release(stop.site, stop.claims);
    }

    pub(crate) fn failed(&mut self, stop: &Stop) {
        stop.pages
            .iter()
            .for_each(|&page| self.frontier.push(stop.site, page));
        self.frontier.release(stop.site, stop.claims);
        let losses = &mut self.contacts[stop.site].losses;
        *losses = losses.saturating_add(1);
        if *losses == MAX_LOSSES_IN_A_ROW {
            self.frontier.fetch_directly(stop.site);
        }
    }

    fn stop(&mut self, sites: &dyn Sites, site: usize, count: usize) -> Stop {
        let pages = self.frontier.claim(site, count);
        let addresses = pages.iter().map(|&page| sites.page(page).address).sum();
        Stop {
            site,
            pages,
            addresses,
            claims: 1,
        }
    }

    fn equip(&self, route: VecDeque<Stop>, fleet: &Fleet) -> Computation {
        let all_know = route
            .iter()
            .all(|stop| self.contacts[stop.site].has_knowledge);
        Computation {
            route,
            base: fleet.size
                + if all_know {
                    Bytes::ZERO
                } else {
                    fleet.knowledge
                },
        }
    }
}
