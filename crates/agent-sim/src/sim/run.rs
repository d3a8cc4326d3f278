//! One simulated crawl: its state, and the pages that it fetches directly.

use std::collections::HashMap;
use std::time::Duration;

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use super::clock::{Clock, Stage, Step, Work};
use super::site_links::SiteLinks;
use super::trip::{Trip, TripEvent};
use super::{Access, Assumptions, Frontier, Outcome, Simulation, Way};
use crate::agents::{Event, OriginResident, RemoteResident};
use crate::{Bytes, Network, Place, Sites};

/// A GET with its headers.
const REQUEST: Bytes = Bytes::new(190);

pub type Observer<'a> = &'a mut dyn FnMut(Duration, Event<'_>);

#[derive(Debug)]
pub enum Happening {
    Fetched(usize, Vec<usize>),
    Processed(Vec<usize>),
    Rested(usize),
    Trip(usize, TripEvent),
}

pub struct Run<'a> {
    pub settings: &'a Simulation,
    pub sites: &'a dyn Sites,
    pub network: &'a dyn Network,
    /// Whether the formulas' assumptions hold.
    pub is_ideal: bool,
    pub clock: Clock<Happening>,
    pub random: ChaCha8Rng,
    pub origin: OriginResident,
    pub residents: Vec<RemoteResident>,
    pub trips: HashMap<usize, Trip>,
    pub outcome: Outcome,
    pub observer: Observer<'a>,
    pub way: Way,
    idle_connections: usize,
}

impl<'a> Run<'a> {
    pub fn new(
        settings: &'a Simulation,
        way: Way,
        sites: &'a dyn Sites,
        network: &'a dyn Network,
        observer: Observer<'a>,
    ) -> Self {
        let (direct, fleet) = (&settings.direct, &settings.fleet);
        let is_ideal = settings.assumptions == Assumptions::Formulas;
        let mut random = ChaCha8Rng::seed_from_u64(settings.seed);

        let coverage = match way {
            Way::Agents if is_ideal => 1.0,
            Way::Agents => fleet.coverage.get(),
            Way::Direct | Way::Gzip => 0.0,
        };
        let mut access = vec![Access::Direct; sites.site_count()];
        access[..(sites.site_count() as f64 * coverage).round() as usize].fill(Access::Agent);
        access.shuffle(&mut random);
        let connections_per_site = if direct.delay.is_zero() {
            direct.per_site
        } else {
            1
        };
        let frontier = Frontier::new(
            (settings.policy)(),
            sites.page_count(),
            &access,
            [connections_per_site, fleet.per_site],
        );

        let (seeds, cores, connections) = if is_ideal {
            ((0..sites.page_count()).collect(), 1, 1)
        } else {
            (sites.seeds(), direct.cores, direct.connections)
        };
        let site_rates = (0..sites.site_count()).map(|site| {
            let is_shared = !is_ideal && network.shares_site_link(site);
            is_shared.then(|| network.site_rate(site).bytes_per_second())
        });
        Self {
            settings,
            sites,
            network,
            is_ideal,
            clock: Clock::new(
                network.origin_rate().bytes_per_second(),
                cores,
                sites.site_count(),
                !is_ideal,
            )
            .with_site_links(SiteLinks::new(site_rates.collect())),
            random,
            origin: OriginResident::new(frontier, sites, seeds),
            residents: (0..sites.site_count()).map(RemoteResident::new).collect(),
            trips: HashMap::new(),
            outcome: Outcome::default(),
            observer,
            way,
            idle_connections: connections,
        }
    }

    /// The steps that move bytes from one place to another. It counts them as traffic.
    pub fn transfer(&mut self, from: Place, to: Place, size: Bytes) -> [Step; 2] {
        let time_at = |place| match place {
            Place::Site(site) if !self.is_ideal => {
                (size / self.network.site_rate(site)).as_secs_f64()
            }
            _ => 0.0,
        };
        let at_least = time_at(from).max(time_at(to));
        let work = Work::Link {
            bytes: size.get() as f64,
            at_least,
            ends: [from, to],
        };
        let counter = match (from, to) {
            (Place::Origin, _) => &mut self.outcome.sent,
            (_, Place::Origin) => &mut self.outcome.received,
            _ => &mut self.outcome.between_sites,
        };
        *counter += size;
        let latency = if self.is_ideal {
            0.0
        } else {
            self.network.latency(from, to).as_secs_f64()
        };
        [
            (Stage::Transfer, work),
            (Stage::Transfer, Work::Pause(latency)),
        ]
    }

    /// A size that the formulas leave out.
    pub fn unless_ideal(&self, size: Bytes) -> Bytes {
        if self.is_ideal { Bytes::ZERO } else { size }
    }

    pub fn send_requests(&mut self) {
        while self.idle_connections > 0
            && let Some(site) = self.origin.frontier.best_site(Access::Direct, |_| false)
        {
            self.idle_connections -= 1;
            let pages = self
                .origin
                .frontier
                .claim(site, if self.is_ideal { usize::MAX } else { 1 });
            let compresses = self.way == Way::Gzip && !self.is_ideal;
            let sizes = pages.iter().map(|&page| self.sites.page(page));
            let size = sizes
                .map(|page| if compresses { page.gzipped } else { page.size })
                .sum();
            let overhead = Work::Pause(self.settings.direct.overhead.as_secs_f64());
            let [up, there] =
                self.transfer(Place::Origin, Place::Site(site), self.unless_ideal(REQUEST));
            let [down, back] = self.transfer(Place::Site(site), Place::Origin, size);
            let steps = vec![
                (Stage::Sending, overhead),
                up,
                there,
                down,
                back,
                (Stage::Receiving, overhead),
            ];
            self.clock.start(steps, Happening::Fetched(site, pages));
        }
    }

    pub fn process(&mut self, site: usize, pages: Vec<usize>) {
        self.idle_connections += 1;
        let delay = self.settings.direct.delay;
        if delay.is_zero() || self.is_ideal {
            self.origin.frontier.release(site, 1);
        } else {
            self.clock.start(
                vec![(Stage::Waiting, Work::Pause(delay.as_secs_f64()))],
                Happening::Rested(site),
            );
        }
        let seconds = pages
            .iter()
            .map(|&page| self.sites.page(page).processing.as_secs_f64())
            .sum();
        self.clock.start(
            vec![(Stage::Processing, Work::AtOrigin(seconds))],
            Happening::Processed(pages),
        );
    }
}
