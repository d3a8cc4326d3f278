//! The life of a computation agent, and of the agents that its stops send home.

use std::collections::HashMap;

use rand::RngExt;

use super::clock::{Stage, Step, Work};
use super::run::{Happening, Run};
use super::trip::{Returning, Trip, TripEvent};
use crate::Place;
use crate::agents::{Computation, Event, Stop};
use crate::units::duration;

/// How many of the agents at a site a newcomer talks to.
const MAX_ACQUAINTANCES: usize = 8;

impl Run<'_> {
    pub fn send_agents(&mut self) {
        let fleet = &self.settings.fleet;
        while self.trips.len() < fleet.count
            && let Some(agent) = self
                .origin
                .plan(self.sites, fleet, fleet.count - self.trips.len())
        {
            self.launch(agent);
        }
    }

    pub fn send_fixed_agents(&mut self) {
        for number in 0..self.settings.fleet.count {
            let agent = self
                .origin
                .plan_fixed(self.sites, &self.settings.fleet, number);
            self.launch(agent);
        }
    }

    pub fn on_trip(&mut self, id: usize, event: TripEvent) {
        let now = duration(self.clock.now());
        match event {
            TripEvent::Arrived => self.arrive(id),
            TripEvent::Worked => {
                if let Some(site) = self.leave_stop(id) {
                    self.send_home(id, site);
                    self.travel(id, Place::Site(site));
                }
            }
            TripEvent::WorkedAlone(site) => self.send_home(id, site),
            TripEvent::RouteEnded | TripEvent::AgentLost => self.end_route(id),
            TripEvent::PagesHome(pages) => {
                (self.observer)(now, Event::PagesHome(&pages));
                self.count_return(id, pages.site, true);
            }
            TripEvent::LinksHome(links) => {
                (self.observer)(now, Event::LinksHome(&links));
                self.count_return(id, links.site, true);
            }
            TripEvent::ReturnLost(site) => self.count_return(id, site, false),
            TripEvent::Retired => drop(self.trips.remove(&id)),
        }
    }

    fn overhead(&self) -> f64 {
        self.settings.fleet.overhead.as_secs_f64()
    }

    fn launch(&mut self, agent: Computation) {
        (self.observer)(
            duration(self.clock.now()),
            Event::Sent(&self.origin, &agent),
        );
        let id = self.outcome.trips as usize;
        self.outcome.trips += 1;
        self.trips.insert(
            id,
            Trip {
                agent,
                is_travelling: true,
                returning: HashMap::new(),
            },
        );
        self.travel(id, Place::Origin);
    }

    /// Packs an agent, and sends it to its next site.
    fn travel(&mut self, id: usize, from: Place) {
        let Some(Trip { agent, .. }) = self.trips.get(&id) else {
            return;
        };
        let (packing, size) = match from {
            Place::Origin => (
                (Stage::Sending, Work::AtOrigin(self.overhead())),
                agent.size(),
            ),
            // Weighing it would take as long as its route is, which here has no limit.
            Place::Site(_) if self.is_ideal => (
                (Stage::Stopover, Work::Pause(self.overhead())),
                crate::Bytes::ZERO,
            ),
            Place::Site(_) => (
                (Stage::Stopover, Work::Pause(self.overhead())),
                agent.size(),
            ),
        };
        let Some(to) = agent.route.front().map(|stop| Place::Site(stop.site)) else {
            return self
                .clock
                .start(vec![packing], Happening::Trip(id, TripEvent::RouteEnded));
        };
        let [across, latency] = self.transfer(from, to, size);
        let unpacking = (Stage::Stopover, Work::Pause(self.overhead()));
        let (last, event) = self
            .draw_loss(from, to)
            .map_or((unpacking, TripEvent::Arrived), |wait| {
                (wait, TripEvent::AgentLost)
            });
        self.clock.start(
            vec![packing, across, latency, last],
            Happening::Trip(id, event),
        );
    }

    /// If an agent is lost on this hop, the wait until the origin notices.
    fn draw_loss(&mut self, from: Place, to: Place) -> Option<Step> {
        let is_lost = !self.is_ideal && self.random.random_bool(self.network.loss(from, to).get());
        self.outcome.lost += u64::from(is_lost);
        is_lost.then_some((
            Stage::Waiting,
            Work::Pause(self.settings.fleet.timeout.as_secs_f64()),
        ))
    }

    fn arrive(&mut self, id: usize) {
        let Some(Trip { agent, .. }) = self.trips.get(&id) else {
            return;
        };
        let Some(stop) = agent.route.front() else {
            return;
        };
        let (site, resident) = (stop.site, &mut self.residents[stop.site]);
        (self.observer)(duration(self.clock.now()), Event::Arrived(agent, resident));
        let seconds = resident.process(self.sites, &stop.pages).as_secs_f64();
        let work = vec![(Stage::Processing, Work::AtSite(site, seconds))];
        if self.is_ideal {
            self.clock
                .start(work, Happening::Trip(id, TripEvent::WorkedAlone(site)));
            self.leave_stop(id);
            self.travel(id, Place::Site(site));
        } else {
            self.clock
                .start(work, Happening::Trip(id, TripEvent::Worked));
            if self.settings.fleet.swap {
                self.swap_urls_with_guests(id, site);
            }
        }
    }

    fn swap_urls_with_guests(&mut self, id: usize, site: usize) {
        let guests = &mut self.residents[site].guests;
        for other in guests.iter().rev().take(MAX_ACQUAINTANCES) {
            if let [Some(newcomer), Some(guest)] = self.trips.get_disjoint_mut([&id, other]) {
                let saved = newcomer.agent.swap_with(&mut guest.agent);
                self.outcome.swaps += saved;
                if saved > 0 {
                    (self.observer)(
                        duration(self.clock.now()),
                        Event::Swapped(&newcomer.agent, &guest.agent),
                    );
                }
            }
        }
        guests.push(id);
    }

    /// Moves the agent's first stop to those that await news, and names its site.
    fn leave_stop(&mut self, id: usize) -> Option<usize> {
        let trip = self.trips.get_mut(&id)?;
        let stop = trip.agent.route.pop_front()?;
        let site = stop.site;
        self.residents[site].guests.retain(|&guest| guest != id);
        trip.returning.insert(
            site,
            Returning {
                stop,
                awaited: 0,
                is_whole: true,
            },
        );
        Some(site)
    }

    fn send_home(&mut self, id: usize, site: usize) {
        let Some(returning) = self
            .trips
            .get_mut(&id)
            .and_then(|trip| trip.returning.get_mut(&site))
        else {
            return;
        };
        let (pages, links) =
            self.residents[site].pack(self.sites, &returning.stop.pages, self.settings.links_of);
        let sends_pages = self.is_ideal || (self.settings.fleet.return_pages && pages.pages > 0);
        returning.awaited = 1 + usize::from(sends_pages);
        let pages = sends_pages.then_some((pages.size, TripEvent::PagesHome(pages)));
        for (size, event) in pages
            .into_iter()
            .chain([(links.size, TripEvent::LinksHome(links))])
        {
            let [across, latency] =
                self.transfer(Place::Site(site), Place::Origin, self.unless_ideal(size));
            let unpacking = (Stage::Bookkeeping, Work::AtOrigin(self.overhead()));
            let loss = self.draw_loss(Place::Site(site), Place::Origin);
            let (last, event) = loss.map_or((unpacking, event), |wait| {
                (wait, TripEvent::ReturnLost(site))
            });
            self.clock
                .start(vec![across, latency, last], Happening::Trip(id, event));
        }
    }

    /// A returned agent has come home, or has been given up.
    fn count_return(&mut self, id: usize, site: usize, came_home: bool) {
        let Some(trip) = self.trips.get_mut(&id) else {
            return;
        };
        let Some(returning) = trip.returning.get_mut(&site) else {
            return;
        };
        returning.awaited -= 1;
        returning.is_whole &= came_home;
        if returning.awaited == 0
            && let Some(Returning { stop, is_whole, .. }) = trip.returning.remove(&site)
        {
            if is_whole {
                self.origin
                    .succeeded(self.sites, &stop, self.settings.links_of);
            } else {
                self.give_up(&stop);
            }
            self.retire_if_over(id);
        }
    }

    fn end_route(&mut self, id: usize) {
        let Some(trip) = self.trips.get_mut(&id) else {
            return;
        };
        trip.is_travelling = false;
        std::mem::take(&mut trip.agent.route)
            .iter()
            .for_each(|stop| self.give_up(stop));
        self.retire_if_over(id);
    }

    fn give_up(&mut self, stop: &Stop) {
        (self.observer)(duration(self.clock.now()), Event::Lost(stop.site));
        self.origin.failed(stop);
    }

    fn retire_if_over(&mut self, id: usize) {
        if self
            .trips
            .get(&id)
            .is_some_and(|trip| !trip.is_travelling && trip.returning.is_empty())
        {
            let closing = (Stage::Receiving, Work::AtOrigin(self.overhead()));
            self.clock
                .start(vec![closing], Happening::Trip(id, TripEvent::Retired));
        }
    }
}
