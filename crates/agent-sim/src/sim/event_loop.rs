//! Runs a simulated crawl until nothing is left to happen.

use std::time::Duration;

use super::run::{Happening, Run};
use super::{Outcome, Simulation, Way};
use crate::agents::Event;
use crate::units::duration;
use crate::{Error, Network, Sites};

impl Simulation {
    /// Simulates one crawl.
    ///
    /// # Errors
    ///
    /// If a setting is impossible, or a page is on a site that the model does not have.
    pub fn run(
        &self,
        way: Way,
        sites: &dyn Sites,
        network: &dyn Network,
    ) -> Result<Outcome, Error> {
        self.trace(way, sites, network, |_, _| {})
    }

    /// As [`run`](Self::run), and shows each thing that an agent does, with its time.
    ///
    /// # Errors
    ///
    /// As for [`run`](Self::run).
    pub fn trace(
        &self,
        way: Way,
        sites: &dyn Sites,
        network: &dyn Network,
        mut observer: impl FnMut(Duration, Event<'_>),
    ) -> Result<Outcome, Error> {
        self.checked_loads(sites)?;
        Ok(Run::new(self, way, sites, network, &mut observer).finish())
    }
}

impl Run<'_> {
    fn finish(mut self) -> Outcome {
        if self.is_ideal && self.way == Way::Agents {
            self.send_fixed_agents();
        }
        let mut last_work = 0.0;
        loop {
            let has_enough = self
                .settings
                .target
                .is_some_and(|target| self.origin.has_met(target));
            if self.is_ideal || !has_enough {
                self.send_agents();
                self.send_requests();
            }
            match self.clock.next_event() {
                None => break,
                Some(Happening::Rested(site)) => {
                    self.origin.frontier.release(site, 1);
                    continue;
                }
                Some(Happening::Fetched(site, pages)) => self.process(site, pages),
                Some(Happening::Processed(pages)) => {
                    self.outcome.fetched += pages.len() as u64;
                    self.origin
                        .take_in(self.sites, &pages, self.settings.links_of);
                }
                Some(Happening::Trip(trip, event)) => self.on_trip(trip, event),
            }
            last_work = self.clock.now();
        }
        let mut outcome = self.outcome;
        outcome.costs.traffic = outcome.sent + outcome.received + outcome.between_sites;
        outcome.costs.transmission = duration(self.clock.transmission());
        outcome.costs.execution = duration(last_work);
        (outcome.pages, outcome.relevant, outcome.links) = (
            self.origin.visited(),
            self.origin.relevant(),
            self.origin.links(),
        );
        outcome
    }
}
