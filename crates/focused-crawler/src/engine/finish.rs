//! Ends a run, and says how it went.

use std::ops::ControlFlow;
use std::time::SystemTime;

use indexmap::IndexSet;

use super::Engine;
use super::frontier::State;
use super::refresh::Reason;
use crate::fetch::FetchError;
use crate::store::{Detail, Outcome, Record, Report, Source, notes};
use crate::{Ending, Error, SeedFailure, Summary, WarningKind};

/// More than any chain of redirects that the crawl follows.
const MAX_STEPS: usize = 20;
/// With this many stored pages whose server failed, or all of them, a refresh has failed.
const MANY_FAULTS: usize = 3;
/// So many copies of one page are worth a warning, if they are half of a run's pages.
const MANY_COPIES: usize = 20;

impl Engine<'_> {
    /// Why no host has anything more to do.
    pub(super) fn natural_ending(&self) -> Ending {
        if self.frontier.queued() == 0 && !self.prober.has_open_forms() {
            Ending::Exhausted
        } else if self.scheduler.budget.is_spent() {
            Ending::PageLimit
        } else if !self.scheduler.has_parked()
            || (0..self.scheduler.host_count()).any(|host| self.is_stuck(host))
        {
            Ending::HostsUnavailable
        } else {
            Ending::SiteLimit
        }
    }

    fn is_stuck(&self, host: usize) -> bool {
        self.scheduler.health(host).is_set_aside() && self.frontier.next_link(host).is_some()
    }

    pub(super) fn finish(&mut self, ending: Ending, now: SystemTime) -> Result<Summary, Error> {
        let is_cut_short = matches!(ending, Ending::Cancelled | Ending::TimeLimit);
        if ending != Ending::Cancelled {
            self.settle_moves(now)?;
        }
        self.leave_to_next_run(now)?;
        if !self.others_left_links(ending)? {
            self.journal.note(notes::ENDING, &ending);
        }
        if !is_cut_short {
            self.journal.note(notes::REFRESH, &None::<u64>);
        }
        self.exchange(&Report {
            is_idle: !is_cut_short,
            is_leaving: true,
            ..Report::default()
        })?;
        let mut summary = Summary {
            ending,
            progress: self.progress(),
            failed_seeds: Vec::new(),
            warnings: Vec::new(),
        };
        if self.monitor.is_abandoned() {
            return Ok(summary);
        }
        self.save_snapshot_if_due(true)?;
        if self.worker.is_some() && ending != Ending::Cancelled {
            summary.progress.failed = self.count_stored_failures()?;
        }
        for seed in IndexSet::<String>::from_iter(
            self.settings.seeds.iter().map(|seed| seed.url.to_string()),
        ) {
            if let Some((answered, reason)) = self.seed_failure(&seed)? {
                summary.failed_seeds.push(SeedFailure {
                    url: seed,
                    answered,
                    reason,
                });
            }
        }
        self.warn_of_hosts();
        self.warn_of_held_pages();
        summary.warnings = self.findings.take_warnings();
        Ok(summary)
    }

    fn settle_moves(&mut self, now: SystemTime) -> Result<(), Error> {
        for (id, redirect) in self
            .refresh
            .settle_moves(&self.frontier, &mut self.journal)?
        {
            let old = self.journal.record(&redirect.url, Detail::Full)?;
            self.replace(id, old, redirect, None);
            self.commit_if_full(now)?;
        }
        Ok(())
    }

    /// Marks what was refused for want of a session, or in what may be a block.
    fn leave_to_next_run(&mut self, now: SystemTime) -> Result<(), Error> {
        let lost = self
            .session
            .as_mut()
            .map(|session| session.lost())
            .unwrap_or_default();
        for &id in &lost {
            self.findings
                .warn(WarningKind::SessionEnded, "", &self.frontier.key(id));
        }
        let hosts = 0..self.scheduler.host_count();
        let unsettled =
            Vec::from_iter(hosts.flat_map(|host| self.scheduler.health(host).unsettled()));
        for id in lost.into_iter().chain(unsettled) {
            if !self.frontier[id].is_page {
                self.mark_as_due(id)?;
                self.commit_if_full(now)?;
            }
        }
        self.pass_news(None, now);
        Ok(())
    }

    fn commit_if_full(&mut self, now: SystemTime) -> Result<(), Error> {
        if self.journal.is_full(0) {
            self.pass_news(None, now);
            self.commit()?;
        }
        Ok(())
    }

    /// Whether another worker has ended with links left, which says more than that this one has none.
    fn others_left_links(&mut self, ending: Ending) -> Result<bool, Error> {
        if self.worker.is_none() || ending != Ending::Exhausted {
            return Ok(false);
        }
        let stored = notes::read(self.journal.store(), notes::ENDING)?;
        Ok(matches!(
            stored,
            Some(Ending::HostsUnavailable | Ending::SiteLimit)
        ))
    }

    /// A worker knows only those of the hosts that it has held.
    fn count_stored_failures(&mut self) -> Result<u64, Error> {
        let mut failed = 0;
        self.journal
            .store()
            .records(Detail::Summary, &mut |record| {
                failed += u64::from(record.is_failure());
                ControlFlow::Continue(())
            })?;
        Ok(failed)
    }

    fn warn_of_hosts(&mut self) {
        for host in 0..self.scheduler.host_count() {
            let health = self.scheduler.health(host);
            if health.is_blocked() {
                let (name, trouble) = (
                    self.frontier.host_name(host),
                    health.trouble().unwrap_or_default(),
                );
                self.findings
                    .warn(WarningKind::Blocked, trouble, name)
                    .is_failure = true;
            }
        }
        if let Some((original, copies)) = self.duplicates.most_copied()
            && copies >= MANY_COPIES.max(self.findings.pages as usize / 2)
        {
            self.findings
                .warn(WarningKind::ManyCopies, "", &self.frontier.key(original))
                .count = copies as u64;
        }
    }

    fn warn_of_held_pages(&mut self) {
        let is_refresh = self.refresh.is_on();
        for id in self.frontier.ids().filter(|_| is_refresh) {
            if self.frontier[id].is_page
                && self.frontier[id].state == State::Queued
                && let host = self.frontier.host_of(id)
                && let health = self.scheduler.health(host)
                && health.is_set_aside()
            {
                let trouble = health.trouble().unwrap_or_default().to_owned();
                self.refresh.hold(id, Reason::NoPage(trouble));
            }
        }
        let is_fault = |reason: &Reason| matches!(reason, Reason::Fault(_));
        let faults = self
            .refresh
            .held()
            .filter(|(_, reason)| is_fault(reason))
            .count();
        let are_many = faults >= MANY_FAULTS.min(self.duplicates.kept_count());
        for (id, reason) in self.refresh.held() {
            let warning = self.findings.warn(
                WarningKind::NotRefreshed,
                &reason.to_string(),
                &self.frontier.key(id),
            );
            warning.is_failure |= is_refresh && (are_many || !is_fault(reason));
        }
    }

    /// Whether the seed's server answered, and why no page came of it.
    fn seed_failure(&mut self, seed: &str) -> Result<Option<(bool, String)>, Error> {
        let mut url = seed.to_owned();
        for _ in 0..MAX_STEPS {
            let explain = |answered: bool, reason: String| {
                let reason = if url == seed {
                    reason
                } else {
                    format!("it redirects to {url}: {reason}")
                };
                Ok(Some((answered, reason)))
            };
            let Some(id) = self.frontier.find(&url) else {
                return explain(true, "not a web address".to_owned());
            };
            match self.frontier[id].state {
                _ if self.frontier[id].is_page => return Ok(None),
                State::Skipped(skip) => return explain(true, skip.to_string()),
                State::Queued | State::Open => {
                    let host = self.frontier.find_host(self.frontier.authority(id));
                    let health = host.map(|host| self.scheduler.health(host));
                    return match health.filter(|health| health.is_set_aside()) {
                        Some(health) => explain(
                            !health.is_silent(),
                            health.trouble().unwrap_or_default().to_owned(),
                        ),
                        None => Ok(None),
                    };
                }
                State::Visited | State::Redirected => {}
            }
            let Some(record) = self.journal.record(&url, Detail::Links)? else {
                return Ok(None);
            };
            match record.outcome {
                Outcome::Redirect(target) => url = target,
                Outcome::Sitemap => {
                    return self
                        .sitemap_failure(&record)
                        .map_or(Ok(None), |reason| explain(true, reason));
                }
                Outcome::Failed(FetchError::Connection(_) | FetchError::Timeout) => {
                    return explain(false, record.describe());
                }
                _ => return explain(true, record.describe()),
            }
        }
        Ok(Some((true, "its redirects go round in a loop".to_owned())))
    }

    /// Why a sitemap leads to no page, if it does not.
    fn sitemap_failure(&self, sitemap: &Record) -> Option<String> {
        let skip_of = |url: &str| self.frontier[self.frontier.find(url)?].skip();
        let mut skips = sitemap
            .visit
            .links
            .iter()
            .map(|link| skip_of(link.url.as_str()));
        if let Some(first) = skips.next() {
            let first = first.filter(|_| skips.all(|skip| skip.is_some()))?;
            return Some(format!("a sitemap whose pages are skipped ({first})"));
        }
        let own = self.frontier.find(&sitemap.url);
        let is_listed = |id| {
            self.frontier[id].source == Source::SitemapFile
                && self.frontier[id].skip().is_none()
                && (self.frontier[id].parent() == own || self.frontier[id].parent().is_none())
        };
        (!self.frontier.ids().any(is_listed))
            .then(|| "a sitemap that lists no page in scope".to_owned())
    }
}
