//! This crawl as one of several workers on a shared store: when it reports, and what it has heard.

use std::time::{Duration, SystemTime};

use super::frontier::Frontier;
use super::scheduler::{Scheduler, Workload};
use crate::Progress;
use crate::store::{Handover, Report};

const REPORT_INTERVAL: Duration = Duration::from_millis(200);

#[derive(Debug)]
pub(super) struct Worker {
    max_pages: Option<u64>,
    report_due: SystemTime,
    others_want_hosts: bool,
    /// The last report brought work, so there may be more for the asking.
    was_served: bool,
    /// What the whole crawl had at the last report, less what this worker counts itself.
    pages_elsewhere: u64,
    relevant_elsewhere: u64,
}

impl Worker {
    pub fn new(max_pages: u64) -> Self {
        Self {
            max_pages: Some(max_pages).filter(|&limit| limit < u64::MAX),
            report_due: SystemTime::UNIX_EPOCH,
            others_want_hosts: false,
            was_served: true,
            pages_elsewhere: 0,
            relevant_elsewhere: 0,
        }
    }

    pub fn is_due(&self, is_idle: bool, now: SystemTime) -> bool {
        now >= self.report_due || (is_idle && self.was_served)
    }

    /// The hosts to give up: half of those that only wait for a connection, if others want some.
    pub fn surplus(&self, frontier: &Frontier, scheduler: &Scheduler) -> Vec<usize> {
        let is_spare = |&host: &usize| self.others_want_hosts && !frontier.is_elsewhere(host);
        let mut surplus = Vec::from_iter(scheduler.waiting().filter(is_spare));
        surplus.truncate(
            surplus
                .len()
                .saturating_sub(scheduler.free_connections())
                .div_ceil(2),
        );
        surplus
    }

    pub fn report(
        &self,
        released: &[usize],
        frontier: &Frontier,
        (scheduler, work): (&Scheduler, Workload<'_>),
        open_urls: usize,
    ) -> Report {
        // Pages that it could not use would be missed by the other workers.
        let pages_wanted = || {
            let can_go_on = (0..scheduler.host_count()).any(|host| {
                scheduler.has_work(host, work) && !scheduler.budget.is_full(frontier.site_of(host))
            });
            let most = (scheduler.free_connections() + scheduler.open()).saturating_mul(4);
            (open_urls + usize::from(can_go_on) * frontier.queued().clamp(1, most)) as u64
        };
        Report {
            hosts_wanted: scheduler
                .free_connections()
                .saturating_sub(scheduler.ready_count()),
            released: released
                .iter()
                .map(|&host| frontier.host_name(host).to_owned())
                .collect(),
            max_pages: self.max_pages,
            pages_wanted: self.max_pages.map_or(0, |_| pages_wanted()),
            is_idle: scheduler.is_idle(),
            is_leaving: false,
        }
    }

    /// Takes in the store's answer, once its rows are loaded. `own` counts this worker's hosts.
    pub fn heard(&mut self, handover: &Handover, own: Progress, has_work: bool, now: SystemTime) {
        self.report_due = now + REPORT_INTERVAL;
        self.others_want_hosts = handover.others_want_hosts;
        self.was_served = has_work || !handover.gained.is_empty();
        self.pages_elsewhere = handover.pages.saturating_sub(own.pages);
        self.relevant_elsewhere = handover.relevant.saturating_sub(own.relevant);
    }

    pub fn has_page_limit(&self) -> bool {
        self.max_pages.is_some()
    }

    /// Adds the pages of the other workers.
    pub fn add_others(&self, own: Progress) -> Progress {
        let (pages, relevant) = (
            own.pages + self.pages_elsewhere,
            own.relevant + self.relevant_elsewhere,
        );
        Progress {
            pages,
            relevant,
            ..own
        }
    }
}
