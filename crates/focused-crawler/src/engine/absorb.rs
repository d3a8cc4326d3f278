//! Takes in the answers.

use std::sync::Arc;
use std::time::{Duration, Instant};

use url::Url;

use super::Engine;
use super::dispatch::{Answer, Task, Ticket, robots_slot};
use super::urls::{Entry, State};
use crate::fetch::FetchError;
use crate::normalize::is_web;
use crate::policy::UrlId;
use crate::scope::are_twins;
use crate::sitemap::Sitemap;
use crate::store::{Detail, Outcome, Record, Skip, Source, Trail, now_millis};
use crate::visit::{Link, Visit};
use crate::{Error, Robots, normalize};

/// RFC 9309 allows a copy to be used for this long.
const ROBOTS_LIFE: Duration = Duration::from_secs(24 * 3600);
/// The protocol allows no index within an index, but sites have them.
const MAX_SITEMAP_NESTING: u8 = 4;

impl Engine<'_> {
    pub(super) fn take_answer(
        &mut self,
        Answer {
            host,
            task,
            results,
        }: Answer,
    ) -> Result<(), Error> {
        self.open_tasks -= 1;
        self.hosts[host].open_tasks -= 1;
        self.progress.requests += results.len() as u64;
        self.progress.wire_bytes += results
            .iter()
            .flatten()
            .map(|visit| visit.wire_bytes)
            .sum::<u64>();
        let mut results = results.into_iter();
        let mut next = || results.next().unwrap_or(Err(FetchError::Deferred));
        match task {
            Task::Robots(id, url) => self.take_robots(host, id, &url, next()),
            Task::Query(form, id, step) => self.take_query(host, (form, id, &step), next())?,
            Task::Visits {
                tickets,
                is_delegated,
            } => {
                if !is_delegated {
                    self.pause(host, self.delay(host));
                }
                for ticket in tickets {
                    self.take_visit(host, &ticket, next())?;
                }
            }
        }
        self.schedule(host);
        Ok(())
    }

    fn take_robots(
        &mut self,
        host: usize,
        id: UrlId,
        url: &Url,
        result: Result<Visit, FetchError>,
    ) {
        self.hosts[host].awaits_robots = false;
        let read = |visit: &Visit| {
            Robots::from_response(
                visit.status,
                visit.body.as_deref().unwrap_or_default(),
                &self.settings.user_agent,
            )
        };
        match (result.as_ref().ok().and_then(read), &result) {
            (Some(robots), Ok(visit)) => {
                let crawl_delay = robots.crawl_delay().unwrap_or_default().min(ROBOTS_LIFE);
                if crawl_delay > self.hosts[host].crawl_delay {
                    self.hosts[host].crawl_delay = crawl_delay;
                    self.save_host(host);
                }
                (
                    self.hosts[host].has_answered,
                    self.hosts[host].robots_attempts,
                ) = (true, 0);
                self.pause(host, self.delay(host));
                for sitemap in robots.sitemaps().iter().filter(|sitemap| is_web(sitemap)) {
                    let trail = Trail {
                        reach: visit.network.into(),
                        ..Trail::default()
                    };
                    self.offer(
                        &normalize(sitemap.clone()),
                        Entry::new(Source::SitemapFile, None, 0, trail),
                        false,
                    );
                }
                self.hosts[host].robots[robots_slot(url)] =
                    Some((Arc::new(robots), Instant::now() + ROBOTS_LIFE));
            }
            (_, Err(FetchError::Guarded(_))) => self.turn_back(id),
            (_, Err(FetchError::Deferred)) => {}
            _ => self.robots_failed(host, &result),
        }
    }

    fn take_visit(
        &mut self,
        host: usize,
        ticket: &Ticket,
        result: Result<Visit, FetchError>,
    ) -> Result<(), Error> {
        let Ticket { id, ref url, .. } = *ticket;
        self.open_urls -= 1;
        if ticket.holds_budget {
            self.budget.release(self.hosts[host].site);
        }
        match &result {
            Err(FetchError::Deferred) => self.enqueue(
                id,
                (ticket.priority == f32::INFINITY).then_some(f32::INFINITY),
            ),
            Err(FetchError::Disallowed) => self.skip(id, Skip::Robots),
            Err(FetchError::Guarded(_)) => self.turn_back(id),
            _ if self.retries(host, id, &result) => {}
            Ok(visit) if visit.status == 304 && self.urls[id].is_page => self.keep_unchanged(id)?,
            _ => {
                let record = self.new_record(ticket, result);
                self.urls[id].state = State::Visited;
                self.progress.errors += u64::from(matches!(
                    record.outcome,
                    Outcome::HttpError | Outcome::Failed(_)
                ));
                // A server's bad day is no reason to forget its page.
                if !(self.urls[id].is_page && super::failures::is_server_fault(&record)) {
                    self.take_record(id, url, record)?;
                }
            }
        }
        Ok(())
    }

    pub(super) fn new_record(&self, ticket: &Ticket, result: Result<Visit, FetchError>) -> Record {
        let entry = &self.urls[ticket.id];
        let outcome = match &result {
            Err(error) => Outcome::Failed(error.clone()),
            Ok(visit) => match visit.redirect(&ticket.url) {
                Some(target) => Outcome::Redirect(normalize(target).into()),
                None if !(200..300).contains(&visit.status) => Outcome::HttpError,
                None if entry.source == Source::SitemapFile => Outcome::Sitemap,
                None if !visit.is_page => Outcome::NotAPage,
                None if visit.noindex => Outcome::NoIndex,
                None => Outcome::Page,
            },
        };
        let mut record = Record::new(ticket.url.as_str(), outcome, result.unwrap_or_default());
        record.depth = entry.depth;
        record.priority = Some(ticket.priority).filter(|priority| priority.is_finite());
        record.provenance = self.provenance.get(&ticket.id).cloned();
        // The target is in the outcome, without any session id or password.
        record.visit.headers.remove("location");
        if self
            .filter
            .as_ref()
            .is_some_and(|filter| !filter.classifies(&ticket.url))
        {
            record.visit.verdict = None;
        }
        record
    }

    pub(super) fn take_record(
        &mut self,
        id: UrlId,
        url: &Url,
        mut record: Record,
    ) -> Result<(), Error> {
        self.duplicates.forget(id);
        match &record.outcome {
            Outcome::Redirect(target) => {
                self.urls[id].state = State::Redirected;
                if let Some(target) = target.parse().ok().filter(is_web) {
                    self.follow_redirect(id, url, &target, &record);
                }
                self.observe(id, &record);
            }
            Outcome::Sitemap => self.take_sitemap(id, &mut record)?,
            Outcome::Page | Outcome::NoIndex => {
                let page = self.compare_page(id, url, &mut record)?;
                self.follow_links(id, &record, Some(page))?;
                if let Some(canonical) = record
                    .visit
                    .canonical
                    .as_ref()
                    .filter(|&canonical| is_web(canonical) && canonical != url)
                {
                    let found = self.child(id, &record, Source::Canonical);
                    if self.urls.find(canonical.as_str()).is_none() {
                        self.offer(canonical, found, false);
                    }
                }
            }
            _ => self.observe(id, &record),
        }
        self.inspect(id, &record);
        if record.outcome == Outcome::NoIndex {
            let Visit {
                status,
                links,
                verdict,
                network,
                noindex,
                is_page,
                ..
            } = record.visit;
            record.visit = Visit {
                status,
                links,
                verdict,
                network,
                noindex,
                is_page,
                ..Visit::default()
            };
        }
        record.visit.nofollow = Vec::new();
        self.count(id, &record);
        self.batch.records.push(record);
        Ok(())
    }

    fn follow_redirect(&mut self, id: UrlId, url: &Url, target: &Url, record: &Record) {
        let source = match self.urls[id].source {
            Source::SitemapFile => Source::SitemapFile,
            source if source.is_seed() && are_twins(url, target) => Source::SeedRedirect,
            _ => Source::Redirect,
        };
        let found = self.child(id, record, source);
        let Some(next) = self.offer(target, found, true) else {
            return;
        };
        if let Some(provenance) = self
            .provenance
            .get(&id)
            .cloned()
            .filter(|_| self.urls[next].state == State::Queued)
        {
            self.provenance.insert(next, provenance);
            self.log_discovery(next);
        }
        // Some sites redirect in a circle once, to set a cookie.
        let entry = &mut self.urls[next];
        if entry.state == State::Redirected && record.visit.set_cookie && !entry.had_cookie {
            entry.had_cookie = true;
            self.enqueue(next, Some(f32::INFINITY));
        }
    }

    fn take_sitemap(&mut self, id: UrlId, record: &mut Record) -> Result<(), Error> {
        let sitemap = Sitemap::parse(&record.visit.body.take().unwrap_or_default());
        let found = self.child(id, record, Source::SitemapFile);
        if found.trail.hops <= MAX_SITEMAP_NESTING {
            for url in sitemap.sitemaps.into_iter().filter(is_web) {
                self.offer(&normalize(url), found, false);
            }
        }
        record.visit.links = sitemap
            .pages
            .into_iter()
            .filter(is_web)
            .map(Link::new)
            .collect();
        self.follow_links(id, record, None)
    }

    fn keep_unchanged(&mut self, id: UrlId) -> Result<(), Error> {
        self.urls[id].state = State::Visited;
        self.progress.unchanged += 1;
        if let Some(mut record) = self.record_of(id, Detail::Full)? {
            record.fetched_at = now_millis();
            self.batch.records.push(record);
        }
        Ok(())
    }

    /// Brings the counts in line with a URL's latest record.
    pub(super) fn count(&mut self, id: UrlId, record: &Record) {
        if record.outcome.counts_as_page() && !self.urls[id].is_page {
            self.urls[id].is_page = true;
            let host = self.host_of(id);
            self.budget.count_page(self.hosts[host].site);
        }
        let was_relevant = std::mem::replace(&mut self.urls[id].is_relevant, record.is_relevant());
        self.progress.relevant =
            self.progress.relevant + u64::from(record.is_relevant()) - u64::from(was_relevant);
    }
}
