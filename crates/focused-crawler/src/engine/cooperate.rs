//! Trades hosts and news with the other workers, through a shared store's leases.

use std::time::SystemTime;

use super::restore::Loader;
use super::{Clock, Engine, workload};
use crate::store::{Handover, Report, notes};
use crate::{Ending, Error};

impl Engine<'_> {
    /// Reports to the store if it is time. Returns the ending once all workers have run out of work.
    ///
    /// This comes before any dispatch, so a worker that was stalled learns of lost hosts first.
    pub(super) fn cooperate(&mut self, clock: &Clock) -> Result<Option<Ending>, Error> {
        let is_idle = self.scheduler.is_idle();
        let Some(worker) = self
            .worker
            .as_ref()
            .filter(|worker| worker.is_due(is_idle, clock.now()))
        else {
            return Ok(None);
        };
        let released = worker.surplus(&self.frontier, &self.scheduler);
        for &host in &released {
            self.frontier.give_up_host(host);
            self.prober.drop_forms(host);
        }
        let work = workload(&self.frontier, &self.prober, &*self.requests.visitor);
        let open_urls = self.requests.open_urls();
        let report = worker.report(
            &released,
            &self.frontier,
            (&self.scheduler, &work),
            open_urls,
        );
        let has_page_limit = worker.has_page_limit();
        drop(work);
        let mut handover = self.exchange(&report)?;
        let has_news = !handover.gained.is_empty() || !handover.discoveries.is_empty();
        // Another worker may have asked a gained host while the store was answering.
        let now = clock.now();
        self.take_over(&mut handover, now)?;
        if has_page_limit {
            self.scheduler.budget.allow(handover.pages_allowed);
        }
        let has_work = self.share_leftovers(now) || self.scheduler.open() > 0;
        let own = self.own_progress();
        self.worker
            .iter_mut()
            .for_each(|worker| worker.heard(&handover, own, has_work, now));
        let is_over = handover.is_over && !has_work && !has_news;
        Ok(is_over.then(|| match self.natural_ending() {
            _ if handover.pages >= self.settings.max_pages => Ending::PageLimit,
            ending => ending,
        }))
    }

    /// Commits, and reports if the store is shared.
    pub(super) fn exchange(&mut self, report: &Report) -> Result<Handover, Error> {
        self.commit()?;
        let leases = self.journal.store().leases();
        leases.map_or_else(|| Ok(Handover::default()), |leases| leases.exchange(report))
    }

    fn take_over(&mut self, handover: &mut Handover, now: SystemTime) -> Result<(), Error> {
        for name in &handover.lost {
            if let Some(host) = self.frontier.find_host(name) {
                self.frontier.give_up_host(host);
                self.prober.drop_forms(host);
            }
        }
        let discoveries = handover.discoveries.drain(..);
        let mut found =
            Vec::from_iter(discoveries.filter_map(|found| self.frontier.load_discovery(found)));
        found.sort_unstable();
        found.dedup();
        let mut loader = Loader::new(&mut self.frontier, &mut self.duplicates, &mut self.refresh);
        handover
            .records
            .drain(..)
            .for_each(|record| loader.load(&record));
        let mut stale = loader.stale;
        // News of a URL on a host that it holds already does not end that URL's wait for the refresh.
        let is_gained = |name: &str| handover.gained.iter().any(|gained| gained == name);
        for &id in &found {
            if self.refresh.is_on() && !is_gained(self.frontier.authority(id)) {
                stale.insert(id);
            }
        }
        self.settle(found.iter().copied(), &stale);
        for name in &handover.gained {
            if let Some(host) = self.frontier.find_host(name) {
                self.frontier.take_host(host);
                let note = notes::read(self.journal.store(), &format!("{}{name}", notes::HOST))?;
                self.scheduler
                    .load_note(host, &note.unwrap_or_default(), now);
            }
        }
        found
            .into_iter()
            .for_each(|id| self.frontier.requeue(id, false, self.refresh.is_on()));
        if !handover.gained.is_empty() {
            self.prober
                .adopt_forms(&mut self.frontier, &mut self.journal)?;
        }
        self.pass_news(None, now);
        Ok(())
    }
}
