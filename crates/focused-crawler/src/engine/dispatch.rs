//! Chooses what to request next, and starts the requests.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use url::Url;

use super::hosts::{Rank, Turn, page_lane, sitemap_lane};
use super::urls::State;
use super::{Engine, MAX_UNSAVED};
use crate::fetch::{FetchError, Purpose, Request};
use crate::policy::UrlId;
use crate::store::{Detail, Skip, Source};
use crate::visit::Visit;
use crate::{Error, robots};

/// While a host has both, one request in this many is for a sitemap.
const SITEMAP_TURN: u64 = 4;

/// A URL that is being visited.
#[derive(Debug)]
pub(super) struct Ticket {
    pub id: UrlId,
    pub url: Url,
    pub priority: f32,
    pub holds_budget: bool,
}

#[derive(Debug)]
pub(super) enum Task {
    /// Reads the rules that this URL, which stays queued, is waiting for.
    Robots(UrlId, Url),
    /// A request of the form with this number, whose answer is kept under this URL.
    Query(usize, UrlId, Box<crate::probe::Step>),
    Visits {
        tickets: Vec<Ticket>,
        is_delegated: bool,
    },
}

#[derive(Debug)]
pub(super) struct Answer {
    pub host: usize,
    pub task: Task,
    pub results: Vec<Result<Visit, FetchError>>,
}

enum Readiness {
    Idle,
    OverBudget,
    Asleep,
    Ready(f32),
}

impl Engine<'_> {
    pub(super) fn dispatch(&mut self, now: Instant) -> Result<(), Error> {
        if self.budget.is_stale && self.hosts.has_parked() {
            self.divide_budget(false);
        }
        while let Some(host) = self.hosts.take_awake(now) {
            self.schedule(host);
        }
        while self.open_tasks < self.settings.connections
            && let Some(host) = self.hosts.take_ready()
        {
            if matches!(self.readiness(host), Readiness::Ready(_)) {
                self.start(host)?;
            }
            self.schedule(host);
        }
        Ok(())
    }

    /// Books the host's next turn. Called whenever something about it has changed.
    pub(super) fn schedule(&mut self, host: usize) {
        if !matches!(self.hosts[host].turn, Turn::Idle | Turn::Parked) {
            return;
        }
        match self.readiness(host) {
            Readiness::Idle => self.budget.is_stale |= !self.has_work(host),
            Readiness::OverBudget => self.hosts.park(host),
            Readiness::Asleep => {
                let wait = self.hosts[host]
                    .not_before
                    .saturating_duration_since(Instant::now());
                if wait > self.settings.max_wait.max(self.settings.delay) {
                    self.set_aside(
                        host,
                        format!("it asks for a wait of {} s", wait.as_secs() + 1),
                    );
                } else {
                    self.hosts.put_to_sleep(host);
                }
            }
            Readiness::Ready(priority) => {
                self.hosts.make_ready(
                    host,
                    Rank::new(self.budget.used(self.hosts[host].site), priority),
                );
            }
        }
    }

    fn readiness(&self, host: usize) -> Readiness {
        let state = &self.hosts[host];
        let has_query = self.due_form(host).is_some();
        let (is_free, priority) = match self.next_link(host) {
            _ if has_query => (false, f32::INFINITY),
            Some((id, priority)) => (self.urls[id].is_page, priority),
            None => return Readiness::Idle,
        };
        let is_careful = || {
            has_query
                || state.is_querying
                || !self.delay(host).is_zero()
                || state.trouble.is_some()
                || self.visitor.batch_size(self.hosts.name(host)).is_some()
        };
        let is_full = state.open_tasks >= self.settings.connections_per_host
            || (state.open_tasks > 0 && is_careful());
        if state.turn == Turn::SetAside || state.awaits_robots || is_full {
            Readiness::Idle
        } else if !is_free && !self.budget.allows(state.site) {
            Readiness::OverBudget
        } else if state.not_before > Instant::now() {
            Readiness::Asleep
        } else {
            Readiness::Ready(priority)
        }
    }

    pub(super) fn next_link(&self, host: usize) -> Option<(UrlId, f32)> {
        let page = self.queue.peek(page_lane(host));
        let may_wait = page.is_none_or(|(_, priority)| priority < f32::INFINITY);
        let sitemap_is_due =
            page.is_none() || (may_wait && self.hosts[host].started % SITEMAP_TURN == 1);
        self.queue
            .peek(sitemap_lane(host))
            .filter(|_| sitemap_is_due)
            .or(page)
    }

    pub(super) fn has_work(&self, host: usize) -> bool {
        let state = &self.hosts[host];
        let has_requests = || self.next_link(host).is_some() || self.due_form(host).is_some();
        state.open_tasks > 0 || (state.turn != Turn::SetAside && has_requests())
    }

    pub(super) fn delay(&self, host: usize) -> Duration {
        let own = self.settings.host_delays.get(self.hosts.name(host));
        own.map_or(self.settings.delay, |&own| own)
            .max(self.hosts[host].crawl_delay)
    }

    pub(super) fn divide_budget(&mut self, round_up: bool) {
        let mut has_links = vec![false; self.budget.sites()];
        for host in (0..self.hosts.len()).filter(|&host| self.has_work(host)) {
            has_links[self.hosts[host].site] = true;
        }
        self.budget.divide(&has_links, round_up);
        self.hosts
            .take_parked()
            .into_iter()
            .for_each(|host| self.schedule(host));
    }

    /// When all hosts stand still, hands out what is left of the budget. Says whether any can go on.
    pub(super) fn share_leftovers(&mut self) -> bool {
        [false, true].into_iter().any(|round_up| {
            self.divide_budget(round_up);
            !self.hosts.is_idle()
        })
    }

    fn start(&mut self, host: usize) -> Result<(), Error> {
        if let Some(form) = self.due_form(host) {
            self.start_query(host, form);
            return Ok(());
        }
        let batch_size = self
            .visitor
            .batch_size(self.hosts.name(host))
            .map(|size| size.clamp(1, MAX_UNSAVED));
        let site = self.hosts[host].site;
        let (mut tickets, mut requests) = (Vec::new(), Vec::new());
        while tickets.len() < batch_size.unwrap_or(1)
            && let Some((id, priority)) = self.next_link(host)
            && (self.urls[id].is_page || self.budget.allows(site))
        {
            let Some(url) = self.urls.url(id) else {
                self.skip(id, Skip::OutOfScope);
                continue;
            };
            let Some(rules) = self.fresh_robots(host, &url) else {
                if tickets.is_empty() {
                    self.start_robots(host, id, url);
                }
                break;
            };
            if !rules.allows(&url) {
                self.skip(id, Skip::Robots);
                continue;
            }
            let is_sitemap = self.urls[id].source == Source::SitemapFile;
            if is_sitemap && !tickets.is_empty() {
                break;
            }
            self.queue.remove(id);
            self.urls[id].state = State::Open;
            let holds_budget = !is_sitemap && !self.urls[id].is_page;
            if holds_budget {
                self.budget.reserve(site);
            }
            requests.push(self.request(id, url.clone())?);
            tickets.push(Ticket {
                id,
                url,
                priority,
                holds_budget,
            });
            if is_sitemap {
                break;
            }
        }
        let Some(first) = requests.first() else {
            return Ok(());
        };

        let is_delegated = batch_size.is_some() && first.purpose() == Purpose::Page;
        self.hosts[host].started += 1;
        self.open_urls += tickets.len();
        if self.open_urls + self.batch.records.len() > MAX_UNSAVED {
            self.commit()?;
        }
        let visitor = Arc::clone(&self.visitor);
        self.spawn(
            host,
            Task::Visits {
                tickets,
                is_delegated,
            },
            requests.len(),
            async move {
                if is_delegated {
                    visitor.visit_batch(&requests).await
                } else {
                    vec![visitor.visit(&requests[0]).await]
                }
            },
        );
        Ok(())
    }

    pub(super) fn fresh_robots(&self, host: usize, url: &Url) -> Option<Arc<robots::Robots>> {
        let (rules, stale_at) = self.hosts[host].robots[robots_slot(url)].as_ref()?;
        (Instant::now() < *stale_at).then(|| Arc::clone(rules))
    }

    pub(super) fn start_robots(&mut self, host: usize, id: UrlId, url: Url) {
        let mut location = url.clone();
        location.set_path("/robots.txt");
        location.set_query(None);
        let request = self
            .plain_request(id, location)
            .with_purpose(Purpose::Robots);
        let (visitor, pause) = (Arc::clone(&self.visitor), self.delay(host));
        self.hosts[host].awaits_robots = true;
        self.spawn(host, Task::Robots(id, url), 1, async move {
            vec![robots::fetch(&*visitor, request, pause).await]
        });
    }

    fn plain_request(&self, id: UrlId, url: Url) -> Request {
        Request::get(url)
            .with_reach(self.urls[id].trail.reach)
            .with_header("user-agent", &self.settings.user_agent)
    }

    fn request(&mut self, id: UrlId, url: Url) -> Result<Request, Error> {
        let mut request = self.plain_request(id, url);
        if self.urls[id].source == Source::SitemapFile {
            return Ok(request.with_purpose(Purpose::Sitemap));
        }
        if self.duplicates.is_kept(id)
            && let Some(record) = self.record_of(id, Detail::Summary)?
        {
            for (validator, condition) in [
                ("etag", "if-none-match"),
                ("last-modified", "if-modified-since"),
            ] {
                if let Some(value) = record.visit.headers.get(validator) {
                    request = request.with_header(condition, value);
                }
            }
        }
        Ok(request)
    }

    pub(super) fn spawn(
        &mut self,
        host: usize,
        task: Task,
        count: usize,
        work: impl Future<Output = Vec<Result<Visit, FetchError>>> + Send + 'static,
    ) {
        self.open_tasks += 1;
        self.hosts[host].open_tasks += 1;
        let answers = self.answers.0.clone();
        self.runtime.spawn(async move {
            let panicked =
                |_| vec![Err(FetchError::Other("the visitor panicked".to_owned())); count];
            let results = AssertUnwindSafe(work)
                .catch_unwind()
                .await
                .unwrap_or_else(panicked);
            // Nobody listens once the crawl has ended.
            let _ = answers.send(Answer {
                host,
                task,
                results,
            });
        });
    }
}

/// HTTP and HTTPS are two origins of one host.
pub(super) fn robots_slot(url: &Url) -> usize {
    usize::from(url.scheme() == "https")
}
