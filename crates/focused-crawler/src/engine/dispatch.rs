//! Starts the requests of the hosts whose turn it is.

use std::time::SystemTime;

use url::Url;

use super::frontier::{State, Stored};
use super::journal::MAX_UNSAVED;
use super::requests::{Task, Ticket};
use super::{Engine, workload};
use crate::Error;
use crate::fetch::{Purpose, Request};
use crate::policy::UrlId;
use crate::store::{Detail, Skip};

impl Engine<'_> {
    pub(super) fn dispatch(&mut self, now: SystemTime) -> Result<(), Error> {
        let work = workload(&self.frontier, &self.prober, &*self.requests.visitor);
        self.scheduler.update_shares(&work, now);
        drop(work);
        while let Some(host) = self.next_host(now) {
            if let Some(page) = self.scheduler.health(host).due_check() {
                self.start_check(host, page, now);
            } else if let Some(form) = self.prober.due_form(host, &self.frontier) {
                self.start_query(host, form, now);
            } else {
                self.start_visits(host, now)?;
            }
            self.pass_news(Some(host), now);
        }
        self.pass_news(None, now);
        Ok(())
    }

    fn next_host(&mut self, now: SystemTime) -> Option<usize> {
        let work = workload(&self.frontier, &self.prober, &*self.requests.visitor);
        self.scheduler.next_host(&work, now)
    }

    fn start_visits(&mut self, host: usize, now: SystemTime) -> Result<(), Error> {
        let batch_size = self
            .requests
            .visitor
            .batch_size(self.frontier.host_name(host));
        let site = self.frontier.site_of(host);
        let (mut tickets, mut requests) = (Vec::new(), Vec::new());
        while tickets.len() < batch_size.unwrap_or(1).clamp(1, MAX_UNSAVED)
            && let Some((id, priority)) = self.frontier.next_link(host)
            && (self.frontier.is_free(id) || self.scheduler.budget.allows(site))
        {
            let Some((key, address)) = self.frontier.key_and_address(id) else {
                self.frontier.skip(id, Skip::OutOfScope);
                continue;
            };
            let Some(rules) = self.scheduler.robots(host, &address, now) else {
                if tickets.is_empty() {
                    self.start_robots(host, id, address, now);
                }
                break;
            };
            if !rules.allows(&address) {
                self.frontier.disallow(id);
                continue;
            }
            let is_sitemap = self.frontier[id].is_sitemap();
            if is_sitemap && !tickets.is_empty() {
                break;
            }
            self.frontier.set_state(id, State::Open);
            let holds_budget = !is_sitemap && !self.frontier.is_free(id);
            if holds_budget {
                self.scheduler.budget.reserve(site);
            }
            requests.push(self.visit_request(id, &key, address.clone())?);
            tickets.push(Ticket {
                id,
                key,
                address,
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
        self.frontier.count_visit(host);
        if self
            .journal
            .is_full(self.requests.open_urls() + tickets.len())
        {
            self.commit()?;
        }
        self.send(
            host,
            Task::Visits {
                tickets,
                is_delegated,
            },
            requests,
            now,
        );
        Ok(())
    }

    fn visit_request(&mut self, id: UrlId, key: &Url, address: Url) -> Result<Request, Error> {
        let mut request = self.as_own(id, Request::get(address));
        if self.frontier[id].is_sitemap() {
            return Ok(request.with_purpose(Purpose::Sitemap));
        }
        if self.duplicates.is_kept(id)
            && self.frontier[id].stored == Stored::Answer
            && let Some(record) = self.journal.record(key.as_str(), Detail::Summary)?
        {
            let headers = &record.visit.headers;
            for (condition, value) in [
                ("if-none-match", headers.get("etag")),
                ("if-modified-since", headers.modified_since()),
            ] {
                if let Some(value) = value {
                    request = request.with_header(condition, value);
                }
            }
        }
        Ok(request)
    }

    fn start_robots(&mut self, host: usize, id: UrlId, mut url: Url, now: SystemTime) {
        url.set_path("/robots.txt");
        url.set_query(None);
        url.set_fragment(None);
        let request = self
            .as_own(id, Request::get(url.clone()))
            .with_purpose(Purpose::Robots);
        self.send(host, Task::Robots(id, url), vec![request], now);
    }

    fn start_check(&mut self, host: usize, id: UrlId, now: SystemTime) {
        match self.frontier.key_and_address(id) {
            Some((_, url)) => match self.scheduler.robots(host, &url, now) {
                None => self.start_robots(host, id, url, now),
                Some(rules) if rules.allows(&url) => {
                    let request = self.as_own(id, Request::get(url.clone()));
                    self.send(host, Task::Check(id, url), vec![request], now);
                }
                Some(_) => self.scheduler.health_mut(host).forget_good_page(),
            },
            None => self.scheduler.health_mut(host).forget_good_page(),
        }
    }

    fn start_query(&mut self, host: usize, form: usize, now: SystemTime) {
        let (frontier, journal) = (&mut self.frontier, &mut self.journal);
        let Some((id, step)) = self.prober.next_step(form, host, frontier, journal) else {
            return;
        };
        let Some(rules) = self.scheduler.robots(host, &step.url, now) else {
            return self.start_robots(host, id, crate::normalize(step.url), now);
        };
        if !rules.allows(&step.url) {
            return self
                .prober
                .forbid(form, (id, &step), Skip::Robots, frontier, journal);
        }
        let request = self.as_own(id, step.request());
        self.scheduler.budget.reserve(self.frontier.site_of(host));
        self.send(
            host,
            Task::Query(form, id, Box::new(step)),
            vec![request],
            now,
        );
    }

    /// Gives a request the crawl's name, and the reach of the URL that it is made for.
    fn as_own(&self, id: UrlId, request: Request) -> Request {
        let request = request.with_reach(self.frontier[id].trail.reach);
        request.with_header("user-agent", &self.settings.user_agent)
    }

    fn send(&mut self, host: usize, task: Task, requests: Vec<Request>, now: SystemTime) {
        self.scheduler.begin(host, task.takes_host());
        let delay = self.scheduler.health(host).delay();
        self.requests.send(host, task, requests, delay, now);
    }
}
