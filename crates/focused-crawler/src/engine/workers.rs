//! The engine as one of several workers on a shared store.

use std::time::{Duration, Instant};

use super::Engine;
use super::hosts::{HOST_NOTE, page_lane, sitemap_lane};
use super::restore::{ENDING_NOTE, read_note};
use super::urls::Entry;
use crate::normalize::authority_of;
use crate::store::{Discovery, Handover, Report, Source, Trail};
use crate::{Ending, Error, Progress};

const REPORT_INTERVAL: Duration = Duration::from_millis(200);

#[derive(Debug)]
pub(super) struct Worker {
    report_due: Instant,
    others_want_hosts: bool,
    /// The last report brought work, so there may be more for the asking.
    was_served: bool,
    /// What the whole crawl had at the last report, less what this worker counts itself.
    pages_elsewhere: u64,
    relevant_elsewhere: u64,
}

impl Worker {
    pub fn new() -> Self {
        Self {
            report_due: Instant::now(),
            others_want_hosts: false,
            was_served: true,
            pages_elsewhere: 0,
            relevant_elsewhere: 0,
        }
    }
}

impl Engine<'_> {
    /// Reports to the store if it is time. Returns the ending once all workers have run out of work.
    ///
    /// This comes before any dispatch, so a worker that was stalled learns of lost hosts first.
    pub(super) fn cooperate(&mut self, is_idle: bool) -> Result<Option<Ending>, Error> {
        let is_due = |worker: &&Worker| {
            Instant::now() >= worker.report_due || (is_idle && worker.was_served)
        };
        let Some(worker) = self.worker.as_ref().filter(is_due) else {
            return Ok(None);
        };
        let released = if worker.others_want_hosts {
            self.release_surplus()
        } else {
            Vec::new()
        };
        let connections = self.settings.connections;
        let max_pages = Some(self.settings.max_pages).filter(|&limit| limit < u64::MAX);
        let report = Report {
            hosts_wanted: connections.saturating_sub(self.open_tasks + self.hosts.ready_count()),
            released,
            max_pages,
            pages_wanted: max_pages.map_or(0, |_| self.pages_wanted()),
            is_idle,
            is_leaving: false,
        };
        let handover = self.exchange(&report)?;
        let (is_over, pages, allowed) = (handover.is_over, handover.pages, handover.pages_allowed);
        let (relevant, others_want_hosts) = (handover.relevant, handover.others_want_hosts);
        let has_gained = !handover.gained.is_empty();
        self.take_over(handover)?;
        if max_pages.is_some() {
            self.budget.allow(allowed);
        }
        let has_work = self.share_leftovers() || self.open_tasks > 0;
        let report_due = Instant::now() + REPORT_INTERVAL;
        self.worker = Some(Worker {
            report_due,
            others_want_hosts,
            was_served: has_gained || has_work,
            pages_elsewhere: pages.saturating_sub(self.budget.pages()),
            relevant_elsewhere: relevant.saturating_sub(self.progress.relevant),
        });
        Ok(
            (is_over && !has_work && !has_gained).then(|| match self.natural_ending() {
                _ if pages >= self.settings.max_pages => Ending::PageLimit,
                ending => ending,
            }),
        )
    }

    /// The counts, with the pages of all workers.
    pub(super) fn whole_progress(&self) -> Progress {
        let mut progress = self.progress;
        progress.pages = self.budget.pages();
        progress.queued = (self.queue.len() + self.open_urls) as u64;
        if let Some(worker) = &self.worker {
            progress.pages += worker.pages_elsewhere;
            progress.relevant += worker.relevant_elsewhere;
        }
        progress
    }

    /// Pages that it could not use would be missed by the other workers.
    fn pages_wanted(&self) -> u64 {
        let can_go_on = (0..self.hosts.len())
            .any(|host| self.has_work(host) && !self.budget.is_full(self.hosts[host].site));
        let most = self.settings.connections.saturating_mul(4);
        (self.open_urls + usize::from(can_go_on) * self.queue.len().clamp(1, most)) as u64
    }

    /// Whether another worker has ended with links left, which says more than that this one has none.
    pub(super) fn others_left_links(&mut self, ending: Ending) -> Result<bool, Error> {
        if self.worker.is_none() || ending != Ending::Exhausted {
            return Ok(false);
        }
        let stored = read_note(&mut *self.store, ENDING_NOTE)?;
        Ok(matches!(
            stored,
            Some(Ending::HostsUnavailable | Ending::SiteLimit)
        ))
    }

    pub(super) fn leave(&mut self, is_idle: bool) -> Result<(), Error> {
        self.exchange(&Report {
            is_idle,
            is_leaving: true,
            ..Report::default()
        })
        .map(drop)
    }

    fn exchange(&mut self, report: &Report) -> Result<Handover, Error> {
        self.commit()?;
        self.store
            .leases()
            .map_or_else(|| Ok(Handover::default()), |leases| leases.exchange(report))
    }

    /// Gives up half of the hosts that only wait for a connection.
    fn release_surplus(&mut self) -> Vec<String> {
        let free = self.settings.connections.saturating_sub(self.open_tasks);
        let mut surplus = self.hosts.waiting();
        surplus.truncate(surplus.len().saturating_sub(free).div_ceil(2));
        surplus.iter().for_each(|&host| self.let_go(host));
        surplus
            .into_iter()
            .map(|host| self.hosts.name(host).to_owned())
            .collect()
    }

    fn let_go(&mut self, host: usize) {
        self.hosts[host].is_elsewhere = true;
        self.drop_forms(host);
        for lane in [page_lane(host), sitemap_lane(host)] {
            while self.queue.pop(lane).is_some() {}
        }
    }

    /// A parent on another worker's host would otherwise be dropped when the row is next written.
    fn meet_parent(&mut self, found: &Discovery) {
        if let Some(parent) = &found.parent
            && authority_of(parent) != found.host()
            && self.urls.find(parent).is_none()
        {
            let depth = found.depth.saturating_sub(1);
            self.urls.add(
                parent,
                Entry::new(Source::Link, None, depth, Trail::default()),
            );
        }
    }

    fn take_over(&mut self, handover: Handover) -> Result<(), Error> {
        for name in &handover.lost {
            self.hosts
                .find(name)
                .into_iter()
                .for_each(|host| self.let_go(host));
        }
        let mut found: Vec<_> = handover
            .discoveries
            .into_iter()
            .filter_map(|discovery| {
                self.meet_parent(&discovery);
                self.load_discovery(discovery)
            })
            .collect();
        handover
            .records
            .iter()
            .for_each(|record| self.load_record(record));
        for name in &handover.gained {
            if let Some(host) = self.hosts.find(name) {
                self.hosts[host].is_elsewhere = false;
                let note = read_note(&mut *self.store, &format!("{HOST_NOTE}{name}"))?;
                self.load_host(host, &note.unwrap_or_default());
            }
        }
        found.sort_unstable();
        found.dedup();
        found.into_iter().for_each(|id| self.requeue(id));
        if handover.gained.is_empty() {
            Ok(())
        } else {
            self.adopt_forms()
        }
    }
}
