//! The simulated crawl's queue: the real one, with a choice among sites on top.

use std::collections::BTreeSet;

use focused_crawler::LinkPolicy;
use focused_crawler::policy::{Candidate, LinkQueue, Observation, UrlId};

use crate::Sites;

const UNSEEN: u32 = u32::MAX;

/// How a site's pages are come by.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Direct,
    Agent,
}

/// Sorts the site with the best link first: its priority turned round, its id, and the site.
type Rank = (i32, UrlId, usize);

#[derive(Debug, Clone)]
struct Lane {
    access: Access,
    queued: usize,
    /// Connections or agents that are at the site or on their way to it.
    claims: usize,
    rank: Option<Rank>,
}

#[derive(Debug, Clone, Copy)]
struct Found {
    page: u32,
    depth: u32,
}

#[derive(Debug)]
pub struct Frontier {
    queue: LinkQueue,
    lanes: Vec<Lane>,
    /// By `Access`: the sites that have a link and room for a claim.
    ready: [BTreeSet<Rank>; 2],
    max_claims: [usize; 2],
    queued: [usize; 2],
    id_of_page: Vec<u32>,
    found: Vec<Found>,
}

impl Frontier {
    pub fn new(
        policy: Box<dyn LinkPolicy>,
        pages: usize,
        access: &[Access],
        max_claims: [usize; 2],
    ) -> Self {
        Self {
            queue: LinkQueue::new(policy),
            lanes: access
                .iter()
                .map(|&access| Lane {
                    access,
                    queued: 0,
                    claims: 0,
                    rank: None,
                })
                .collect(),
            ready: Default::default(),
            max_claims,
            queued: [0; 2],
            id_of_page: vec![UNSEEN; pages],
            found: Vec::new(),
        }
    }

    /// How many pages have been queued, ever.
    pub fn found(&self) -> usize {
        self.found.len()
    }

    pub fn queued(&self, access: Access) -> usize {
        self.queued[access as usize]
    }

    /// A site's queued links, split among the claims that it still has room for.
    pub fn fair_part(&self, site: usize) -> usize {
        let lane = &self.lanes[site];
        let room = self.max_claims[lane.access as usize].saturating_sub(lane.claims);
        lane.queued.div_ceil(room.max(1))
    }

    pub fn seed(&mut self, sites: &dyn Sites, page: usize) {
        if let Some((id, true)) = self.identify(page, 0) {
            let site = sites.page(page).site;
            self.queue.pin(site, Candidate::new(id, 0), f32::INFINITY);
            self.count_in(site);
        }
    }

    /// Shows a visit to the policy, and queues its new links.
    pub fn observe(&mut self, sites: &dyn Sites, page: usize, with_links: bool) {
        let visited = self.candidate(page);
        let links = if with_links {
            sites.links(page)
        } else {
            Vec::new()
        };
        let (mut known, mut new) = (Vec::with_capacity(links.len()), Vec::new());
        for (target, link) in &links {
            if let Some((id, is_new)) = self.identify(*target, visited.depth + 1) {
                known.push((id, link));
                new.extend(is_new.then_some(*target));
            }
        }
        let verdict = Some(sites.page(page).verdict);
        self.queue.observe(&Observation::new(
            visited,
            &sites.url(page),
            verdict,
            &known,
        ));
        new.into_iter()
            .for_each(|page| self.push(sites.page(page).site, page));
    }

    /// Queues a page that has been found before.
    pub fn push(&mut self, site: usize, page: usize) {
        self.queue.push(site, self.candidate(page));
        self.count_in(site);
    }

    /// The site with the best link, of those that have room and are not excepted.
    pub fn best_site(&mut self, access: Access, except: impl Fn(usize) -> bool) -> Option<usize> {
        loop {
            let &(priority, id, site) = self.ready[access as usize]
                .iter()
                .find(|rank| !except(rank.2))?;
            // The policy may have changed its mind since the site was ranked.
            self.rerank(site);
            if self.lanes[site].rank == Some((priority, id, site)) {
                return Some(site);
            }
        }
    }

    /// Claims a site, and takes up to this many of its best pages.
    pub fn claim(&mut self, site: usize, count: usize) -> Vec<usize> {
        let ids = std::iter::from_fn(|| self.queue.pop(site)).take(count);
        let pages: Vec<usize> = ids
            .map(|(id, _)| self.found[id.index()].page as usize)
            .collect();
        let lane = &mut self.lanes[site];
        lane.claims += 1;
        lane.queued -= pages.len();
        self.queued[lane.access as usize] -= pages.len();
        self.rerank(site);
        pages
    }

    pub fn release(&mut self, site: usize, claims: usize) {
        self.lanes[site].claims -= claims;
        self.rerank(site);
    }

    pub fn fetch_directly(&mut self, site: usize) {
        let lane = &mut self.lanes[site];
        if let Some(rank) = lane.rank.take() {
            self.ready[lane.access as usize].remove(&rank);
        }
        self.queued[lane.access as usize] -= lane.queued;
        lane.access = Access::Direct;
        self.queued[lane.access as usize] += lane.queued;
        self.rerank(site);
    }

    /// The page's id and whether it is new, unless there is no such page.
    fn identify(&mut self, page: usize, depth: u32) -> Option<(UrlId, bool)> {
        let id = self.id_of_page.get_mut(page)?;
        let is_new = *id == UNSEEN;
        if is_new {
            *id = self.found.len() as u32;
            self.found.push(Found {
                page: page as u32,
                depth,
            });
        }
        Some((UrlId::new(*id), is_new))
    }

    fn candidate(&self, page: usize) -> Candidate {
        let id = UrlId::new(self.id_of_page[page]);
        Candidate::new(id, self.found[id.index()].depth)
    }

    fn count_in(&mut self, site: usize) {
        self.lanes[site].queued += 1;
        self.queued[self.lanes[site].access as usize] += 1;
        self.rerank(site);
    }

    fn rerank(&mut self, site: usize) {
        let lane = &mut self.lanes[site];
        let has_room = lane.claims < self.max_claims[lane.access as usize];
        let best = self.queue.peek(site).filter(|_| has_room);
        let rank = best.map(|(id, priority)| (sortable(-priority), id, site));
        if rank != lane.rank {
            let ready = &mut self.ready[lane.access as usize];
            if let Some(old) = std::mem::replace(&mut lane.rank, rank) {
                ready.remove(&old);
            }
            ready.extend(rank);
        }
    }
}

/// An integer that sorts as `f32::total_cmp` does.
fn sortable(value: f32) -> i32 {
    let bits = value.to_bits().cast_signed();
    if bits < 0 { bits ^ i32::MAX } else { bits }
}
