//! Takes in the answers: what they say of their hosts, and whether they are final.

use std::time::SystemTime;

use url::Url;

use super::Engine;
use super::frontier::{Entry, FREE_PRIORITY, State, Stored};
use super::prober::Progression;
use super::refresh::Reason;
use super::requests::{Answer, Task, Ticket};
use super::scheduler::{Kind, Reply};
use crate::fetch::FetchError;
use crate::normalize::is_web;
use crate::policy::UrlId;
use crate::probe::Step;
use crate::store::{Detail, Outcome, Record, Skip, Source, Trail, millis_of};
use crate::visit::{Link, Visit};
use crate::{Error, Robots, normalize, sign_in, sitemap};

/// How often a URL is asked for again in one run after a block has been lifted.
const MAX_ATTEMPTS_AFTER_BLOCKS: u8 = 3;

type Fetched = Result<Visit, FetchError>;

impl Engine<'_> {
    pub(super) fn take_answer(&mut self, answer: Answer, now: SystemTime) -> Result<(), Error> {
        let Answer {
            host,
            task,
            began,
            results,
        } = answer;
        let is_paced = !matches!(
            task,
            Task::Robots(..)
                | Task::Visits {
                    is_delegated: true,
                    ..
                }
        );
        self.scheduler.end(host, task.takes_host(), is_paced, now);
        let progress = &mut self.findings.progress;
        progress.requests += results.len() as u64;
        progress.wire_bytes += results
            .iter()
            .flatten()
            .map(|visit| visit.wire_bytes)
            .sum::<u64>();
        let mut results = results.into_iter();
        let mut next = || results.next().unwrap_or(Err(FetchError::Deferred));
        match task {
            Task::Robots(id, url) => self.take_robots(host, id, &url, &next(), now),
            Task::Check(id, url) => {
                let reply = self.reply_to(id, &url, &next(), now);
                self.scheduler.health_mut(host).checked(&reply, now);
            }
            Task::Query(form, id, step) => self.take_query(host, (form, id, &step), next(), now)?,
            Task::Visits { tickets, .. } => {
                for ticket in tickets {
                    self.take_visit(host, &ticket, next(), began, now)?;
                }
            }
        }
        for id in self.scheduler.health_mut(host).take_returned() {
            self.take_back(host, id)?;
        }
        self.pass_news(Some(host), now);
        Ok(())
    }

    fn take_robots(
        &mut self,
        host: usize,
        id: UrlId,
        url: &Url,
        result: &Fetched,
        now: SystemTime,
    ) {
        let read = |visit: &Visit| {
            let body = visit.body.as_deref().unwrap_or_default();
            Robots::from_response(visit.status, body, &self.settings.user_agent)
        };
        match (result.as_ref().ok().and_then(read), result) {
            (Some(robots), Ok(visit)) => {
                let found = Entry::new(
                    Source::SitemapFile,
                    None,
                    0,
                    Trail::within(visit.network.into()),
                );
                for sitemap in robots.sitemaps_at(url).into_iter().filter(is_web) {
                    self.frontier.offer(&Link::new(sitemap), found, false);
                }
                self.scheduler.set_robots(host, url, robots, now);
            }
            (_, Err(FetchError::Guarded(_))) if self.frontier[id].is_visited() => {
                self.scheduler.health_mut(host).forget_good_page();
            }
            (_, Err(FetchError::Guarded(_))) => self.frontier.turn_back(id),
            (_, Err(FetchError::Deferred)) => {}
            _ => {
                let (reply, has_begun) = (
                    Reply::of(result, now),
                    self.frontier.visits_started(host) > 0,
                );
                (self.scheduler.health_mut(host)).robots_failed(
                    &reply,
                    result.is_ok(),
                    has_begun,
                    now,
                );
            }
        }
    }

    /// Being sent to sign in is a refusal, where the page was given before or should be.
    fn reply_to(&self, id: UrlId, address: &Url, result: &Fetched, now: SystemTime) -> Reply {
        let mut reply = Reply::of(result, now);
        let is_expected = self.session.is_some() || self.frontier[id].is_page;
        if matches!(reply.kind, Kind::Fault(_)) || !(is_expected || self.refresh.is_on()) {
            return reply;
        }
        let target = result
            .as_ref()
            .ok()
            .and_then(|visit| visit.redirect(address));
        if sign_in::is_sign_in_url(address) && reply.kind != Kind::Refusal {
            reply.kind = Kind::SignInStep;
        } else if is_expected && target.is_some_and(|target| sign_in::is_sign_in_url(&target)) {
            (reply.kind, reply.trouble) = (Kind::Refusal, Reason::SignIn.to_string());
        }
        reply
    }

    fn take_visit(
        &mut self,
        host: usize,
        ticket: &Ticket,
        result: Fetched,
        began: SystemTime,
        now: SystemTime,
    ) -> Result<(), Error> {
        let id = ticket.id;
        if ticket.holds_budget {
            self.scheduler.budget.release(self.frontier.site_of(host));
        }
        match result {
            Err(FetchError::Deferred) => self.frontier.enqueue(
                id,
                Some(ticket.priority).filter(|&priority| priority == f32::INFINITY),
            ),
            Err(FetchError::Disallowed) => self.frontier.skip(id, Skip::Robots),
            Err(FetchError::Guarded(_)) => self.frontier.turn_back(id),
            _ => {
                let reply = self.reply_to(id, &ticket.address, &result, now);
                let attempt = match reply.kind {
                    Kind::Fault(_) | Kind::Refusal => self.frontier.count_attempt(id),
                    _ => 0,
                };
                self.scheduler.watch(host, id, &reply, began, now);
                if self.scheduler.answered(host, &reply, attempt, now) {
                    // After a second failure the other links go first.
                    let priority = if attempt == 1 {
                        f32::INFINITY
                    } else {
                        f32::NEG_INFINITY
                    };
                    self.frontier.enqueue(id, Some(priority));
                } else {
                    return self.take_final(ticket, result, reply.wait.is_some(), now);
                }
            }
        }
        Ok(())
    }

    /// `is_for_now` if the answer came with a time at which to try again.
    fn take_final(
        &mut self,
        ticket: &Ticket,
        result: Fetched,
        is_for_now: bool,
        now: SystemTime,
    ) -> Result<(), Error> {
        let id = ticket.id;
        self.frontier.set_state(id, State::Visited);
        self.refresh.forget(id);
        if self.frontier[id].is_page && result.as_ref().is_ok_and(|visit| visit.status == 304) {
            self.findings.progress.unchanged += 1;
            if let Some(mut record) = self.journal.record(ticket.key.as_str(), Detail::Full)? {
                record.fetched_at = millis_of(now);
                self.journal.add_record(record, None);
            }
            return Ok(());
        }
        let (mut record, target) = self.new_record(ticket, result, now);
        self.findings.progress.unchanged += u64::from(self.is_unchanged(ticket, &record.visit)?);
        let has_new_cookie = record.visit.set_cookie;
        if target.as_ref().is_some_and(|target| {
            target.url == ticket.key && self.frontier.revisit(id, target, has_new_cookie)
        }) {
            return Ok(());
        }
        if self.frontier[id].source.is_seed()
            && !self.frontier[id].is_page
            && self.try_as_sitemap(id, &mut record)
        {
            return Ok(());
        }
        let is_signed_out = self
            .session
            .as_mut()
            .is_some_and(|session| session.watch(id, &ticket.key, &record));
        let entry = &self.frontier[id];
        if is_signed_out
            && entry.is_page
            && entry.stored == Stored::Outdated
            && entry.source == Source::Redirect
        {
            self.session
                .iter_mut()
                .for_each(|session| session.mark_as_gate(id));
        }
        record.is_due = is_signed_out || (is_for_now && record.is_failure());
        self.findings.progress.errors += u64::from(record.is_failure());
        self.take_record(ticket, record, target)
    }

    /// Whether a stored page came back with its date and its body. That stands for the 304 of a page
    /// whose date was too recent to ask by.
    fn is_unchanged(&mut self, ticket: &Ticket, visit: &Visit) -> Result<bool, Error> {
        let date = visit.headers.get("last-modified");
        if date.is_none() || !self.frontier[ticket.id].is_page {
            return Ok(false);
        }
        let stored = self.journal.record(ticket.key.as_str(), Detail::Summary)?;
        Ok(stored.is_some_and(|Record { visit: old, .. }| {
            old.headers.get("last-modified") == date && old.digests == visit.digests
        }))
    }

    /// A seed may be a sitemap or a feed. Says whether it must be fetched again to tell, as the body
    /// of a file that is no page is left unread.
    fn try_as_sitemap(&mut self, id: UrlId, record: &mut Record) -> bool {
        let (visit, was_asked_as_one) = (&record.visit, self.frontier[id].is_sitemap());
        let is_one = || visit.body.as_deref().is_some_and(sitemap::is_sitemap);
        match record.outcome {
            Outcome::Sitemap if !is_one() => {
                (record.outcome, record.visit.body) = (Outcome::NotAPage, None)
            }
            Outcome::Page | Outcome::NoIndex if is_one() => {
                self.frontier.mark_as_sitemap(id);
                let Visit {
                    status,
                    headers,
                    network,
                    body,
                    ..
                } = std::mem::take(&mut record.visit);
                record.visit = Visit {
                    status,
                    headers,
                    network,
                    body,
                    ..Visit::default()
                };
                record.outcome = Outcome::Sitemap;
            }
            Outcome::NotAPage
                if !was_asked_as_one
                    && sitemap::may_have_type(visit.headers.get("content-type")) =>
            {
                self.frontier.mark_as_sitemap(id);
                self.frontier.enqueue(id, None);
                return true;
            }
            _ => {}
        }
        false
    }

    /// Returns it with the target of its redirect.
    fn new_record(
        &self,
        ticket: &Ticket,
        result: Fetched,
        now: SystemTime,
    ) -> (Record, Option<Link>) {
        let entry = &self.frontier[ticket.id];
        let target = result.as_ref().ok().and_then(|visit| {
            // A page's `Refresh` header is among its links.
            let refresh = || {
                visit
                    .refresh(&ticket.address)
                    .filter(|_| !visit.is_page && visit.status < 300)
            };
            visit.redirect(&ticket.address).or_else(refresh)
        });
        let target =
            target.map(|url| Link::with_route_if(url, self.requests.visitor.runs_scripts()));
        let outcome = match (&result, &target) {
            (Err(error), _) => Outcome::Failed(error.clone()),
            (_, Some(target)) => Outcome::Redirect(target.url.to_string()),
            (Ok(visit), _) if !(200..300).contains(&visit.status) => Outcome::HttpError,
            _ if entry.is_sitemap() => Outcome::Sitemap,
            (Ok(visit), _) if !visit.is_page => Outcome::NotAPage,
            (Ok(visit), _) if visit.noindex => Outcome::NoIndex,
            _ => Outcome::Page,
        };
        let mut record = Record::at(
            ticket.key.as_str(),
            outcome,
            result.unwrap_or_default(),
            now,
        );
        record.depth = entry.depth;
        record.priority = Some(ticket.priority)
            .filter(|&priority| priority.is_finite() && priority < FREE_PRIORITY);
        record.provenance = self.frontier.provenance(ticket.id).cloned();
        // The target is in the outcome, without any session id or password.
        record.visit.headers.remove("location");
        record
            .visit
            .verdict
            .take_if(|_| !self.frontier.rules().classifies(&ticket.key));
        (record, target)
    }

    /// Queues a URL that was refused during a block: for this run if that has been lifted, and in any
    /// case for the next.
    fn take_back(&mut self, host: usize, id: UrlId) -> Result<(), Error> {
        let entry = self.frontier[id];
        let was_refused =
            entry.is_page || entry.stored.is_failure() || entry.stored == Stored::Outdated;
        if !was_refused || !matches!(entry.state, State::Visited | State::Redirected) {
            return Ok(());
        }
        if !entry.is_page {
            self.mark_as_due(id)?;
        }
        let is_lifted = !self.scheduler.health(host).is_set_aside();
        if !is_lifted || entry.attempts < MAX_ATTEMPTS_AFTER_BLOCKS {
            let errors = &mut self.findings.progress.errors;
            *errors = errors.saturating_sub(u64::from(is_lifted));
            self.frontier.enqueue(id, None);
        }
        Ok(())
    }

    fn take_query(
        &mut self,
        host: usize,
        (form, id, step): (usize, UrlId, &Step),
        result: Fetched,
        now: SystemTime,
    ) -> Result<(), Error> {
        self.scheduler.budget.release(self.frontier.site_of(host));
        let Some(attempt) = self.prober.attempt(form) else {
            return Ok(());
        };
        let retries = self
            .scheduler
            .answered(host, &Reply::of(&result, now), attempt, now);
        match self.prober.advance(form, step, &result, retries) {
            Progression::Taken => return Ok(()),
            Progression::Forbidden(skip) => {
                self.prober.forbid(
                    form,
                    (id, step),
                    skip,
                    &mut self.frontier,
                    &mut self.journal,
                );
                return Ok(());
            }
            // A query that is not committed is asked again after a kill.
            Progression::Final => self.journal.hurry(),
        }
        let (key, address) = (normalize(step.url.clone()), step.url.clone());
        let ticket = Ticket {
            id,
            key,
            address,
            priority: f32::INFINITY,
            holds_budget: false,
        };
        let (mut record, _) = self.new_record(&ticket, result, now);
        if step.loads_form {
            self.prober.take_form_page(form, &record, &mut self.journal);
            return Ok(());
        }
        self.prober
            .take_results(form, id, &mut record, &mut self.frontier, &mut self.journal)?;
        self.findings.progress.errors += u64::from(!record.outcome.counts_as_page());
        self.take_record(&ticket, record, None)
    }
}
