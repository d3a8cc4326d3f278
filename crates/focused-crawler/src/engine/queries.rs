//! Makes the requests of the probed forms, under the same rules as any other.
//!
//! A query has its host to itself from the loading of the form to the last page of results, so
//! that no other request can spoil a token or a search that the site keeps in its session.

use std::sync::Arc;
use std::time::Instant;

use url::{Url, form_urlencoded};

use super::Engine;
use super::dispatch::{Task, Ticket};
use super::forms::page_of;
use super::urls::{Entry, State};
use crate::fetch::{FetchError, Request};
use crate::normalize::is_web;
use crate::policy::UrlId;
use crate::probe::{FormEnding, Step};
use crate::store::{Outcome, Record, Skip, Source, Trail};
use crate::visit::{Verdict, Visit};
use crate::{Error, normalize};

const MAX_REDIRECTS: u8 = 10;
/// For this many results, the host's other links get one visit before the next query.
const RESULTS_PER_LINK: u64 = 4;

impl Engine<'_> {
    /// The form whose request the host should take next, ahead of its links.
    pub(super) fn due_form(&self, host: usize) -> Option<usize> {
        let waiting = self.forms.waiting.get(&host)?.iter().copied();
        let open = waiting.filter(|&form| !self.forms.all[form].probe.has_ended());
        let form = open.min_by_key(|&form| {
            let form = &self.forms.all[form];
            (form.probe.is_between_queries(), form.due)
        })?;
        let probed = &self.forms.all[form];
        let is_judged =
            |&id: &UrlId| self.urls[id].state != State::Queued || self.urls[id].attempts > 0;
        let is_due = !probed.probe.is_between_queries()
            || self.next_link(host).is_none()
            || (self.hosts[host].started >= probed.due && probed.results.iter().all(is_judged));
        is_due.then_some(form)
    }

    pub(super) fn has_open_forms(&self) -> bool {
        self.forms.all.iter().any(|form| !form.probe.has_ended())
    }

    pub(super) fn start_query(&mut self, host: usize, form: usize) {
        let Some(settings) = &self.settings.probing else {
            return;
        };
        let probed = &mut self.forms.all[form];
        if probed.probe.is_between_queries() {
            probed.results.clear();
        }
        let Some(step) = probed.probe.step(settings).cloned() else {
            return self.save_form(form);
        };
        let (id, url) = (self.entry_for(form, &step), normalize(step.url.clone()));
        // The form's own page may be a seed, which no scope refuses.
        if id != self.forms.all[form].page
            && let Err(skip) = self.scope.check(&url)
        {
            return self.forbid(form, id, &step, skip);
        }
        if self.urls[id].skip() == Some(Skip::PrivateAddress) {
            return self.forbid(form, id, &step, Skip::PrivateAddress);
        }
        let target = self.host_of(id);
        if self.hosts[target].is_elsewhere {
            self.forms.all[form].probe.end(FormEnding::Failing);
            return self.save_form(form);
        }
        if target != host {
            return self.move_form(form, target);
        }
        let Some(rules) = self.fresh_robots(host, &url) else {
            return self.start_robots(host, id, url);
        };
        if !rules.allows(&step.url) {
            return self.forbid(form, id, &step, Skip::Robots);
        }

        let mut request = match &step.body {
            Some((content_type, body)) => {
                Request::post(step.url.clone(), content_type, body.clone())
            }
            None => Request::get(step.url.clone()),
        };
        // Frameworks check these against forgery. A browser keeps the path from other origins.
        if let Some(referer) = &step.referer {
            let origin = referer.origin().ascii_serialization();
            let is_own = referer.origin() == step.url.origin();
            request =
                request.with_header("referer", if is_own { referer.as_str() } else { &origin });
            if step.body.is_some() {
                request = request.with_header("origin", &origin);
            }
        }
        let request = request
            .with_reach(self.urls[id].trail.reach)
            .with_header("user-agent", &self.settings.user_agent);
        self.budget.reserve(self.hosts[host].site);
        self.hosts[host].is_querying = true;
        let visitor = Arc::clone(&self.visitor);
        self.spawn(host, Task::Query(form, id, Box::new(step)), 1, async move {
            vec![visitor.visit(&request).await]
        });
    }

    /// The URL under which a step's answer is kept. A POST has no URL of its own, and a site may
    /// show every query's results at one; a fragment that names the query then sets them apart.
    fn entry_for(&mut self, form: usize, step: &Step) -> UrlId {
        let probed = &self.forms.all[form];
        if step.loads_form && step.redirects == 0 {
            return probed.page;
        }
        let mut url = normalize(step.url.clone());
        let is_taken = |id| self.urls[id].skip().is_none() && self.urls[id].state != State::Queued;
        if step.body.is_some() || self.urls.find(url.as_str()).is_some_and(is_taken) {
            let (search, page) = probed.probe.provenance();
            let mut name = form_urlencoded::Serializer::new(String::new());
            name.append_pair("query", &search.query)
                .append_pair("page", &page.to_string());
            url.set_fragment(Some(&name.finish()));
        }
        let trail = Trail {
            reach: probed.reach,
            ..Trail::default()
        };
        let mut entry = Entry::new(
            Source::Search,
            Some(probed.page),
            self.urls[probed.page].depth,
            trail,
        );
        // Until it is answered it is not stored, and any link to it may still queue it.
        entry.state = State::Skipped(Skip::NoFollow);
        self.urls
            .find(url.as_str())
            .unwrap_or_else(|| self.urls.add(url.as_str(), entry))
    }

    fn move_form(&mut self, form: usize, host: usize) {
        let from = std::mem::replace(&mut self.forms.all[form].host, host);
        self.forms
            .waiting
            .entry(from)
            .or_default()
            .retain(|&other| other != form);
        self.forms.waiting.entry(host).or_default().push(form);
        self.schedule(host);
    }

    fn forbid(&mut self, form: usize, id: UrlId, step: &Step, skip: Skip) {
        if !step.loads_form {
            self.provenance
                .insert(id, self.forms.all[form].probe.provenance().0);
            self.skip(id, skip);
        }
        self.forms.all[form].probe.forbidden();
        self.save_form(form);
    }

    pub(super) fn take_query(
        &mut self,
        host: usize,
        (form, id, step): (usize, UrlId, &Step),
        result: Result<Visit, FetchError>,
    ) -> Result<(), Error> {
        self.hosts[host].is_querying = false;
        self.budget.release(self.hosts[host].site);
        self.pause(host, self.delay(host));
        // Another worker may have taken the host meanwhile.
        if self.forms.all[form].probe.has_ended() {
            return Ok(());
        }
        let attempts = self.forms.all[form].attempts + 1;
        let retries = self.may_retry(host, attempts, &result) == Some(true);
        let probed = &mut self.forms.all[form];
        probed.attempts = if retries {
            attempts
        } else if step.loads_form {
            probed.attempts
        } else {
            0
        };
        let redirect = result
            .as_ref()
            .ok()
            .and_then(|visit| Some((visit.status, visit.redirect(&step.url)?)));
        match (result, redirect) {
            (Err(FetchError::Deferred), _) => {}
            (Err(FetchError::Disallowed), _) => self.forbid(form, id, step, Skip::Robots),
            (Err(FetchError::Guarded(_)), _) => self.forbid(form, id, step, Skip::PrivateAddress),
            // The failed submission may have used up its token.
            _ if retries && (step.body.is_some() || probed.probe.provenance().1 == 1) => {
                probed.probe.start_over()
            }
            _ if retries => {}
            (_, Some((status, target))) if step.redirects < MAX_REDIRECTS && is_web(&target) => {
                probed.probe.redirect(status, target);
            }
            (result, _) => {
                let url = normalize(step.url.clone());
                let ticket = Ticket {
                    id,
                    url,
                    priority: f32::INFINITY,
                    holds_budget: false,
                };
                let record = self.new_record(&ticket, result);
                if !step.loads_form {
                    self.take_results(form, &ticket, record)?;
                } else if let Some(page) = page_of(&record) {
                    self.forms.all[form].probe.load(&page, true);
                } else {
                    self.forms.all[form].probe.failed(None);
                }
                self.save_form(form);
                // A query that is not committed is asked again after a kill.
                self.commit_due = Some(Instant::now());
            }
        }
        Ok(())
    }

    fn take_results(
        &mut self,
        form: usize,
        ticket: &Ticket,
        mut record: Record,
    ) -> Result<(), Error> {
        let (id, probed) = (ticket.id, &mut self.forms.all[form]);
        let search = probed.probe.provenance().0;
        let page = page_of(&record).filter(|_| record.outcome.counts_as_page());
        record.url = self.urls.text(id).to_owned();
        record.provenance = Some(search.clone());
        // Results often name the bare search page as their canonical address.
        record.visit.canonical = None;
        let mut results = Vec::new();
        if let (Some(page), Some(settings)) = (page, &self.settings.probing) {
            let links: foldhash::HashSet<&Url> =
                record.visit.links.iter().map(|link| &link.url).collect();
            let harvest =
                probed
                    .probe
                    .take(&record.url, &page, |url| links.contains(url), settings);
            record
                .visit
                .links
                .retain(|link| !harvest.controls.contains(&link.url));
            if harvest.is_empty {
                record.visit.verdict = Some(Verdict::new(false, 0.0));
            }
            results = harvest.links;
        } else {
            probed.probe.failed(Some(record.visit.status));
            self.progress.errors += 1;
        }

        self.queue.remove(id);
        self.urls[id].state = State::Visited;
        self.provenance.insert(id, search.clone());
        self.log_discovery(id);
        let found = self.child(id, &record, Source::Form);
        for url in results {
            let Some(result) = self.offer(&url, found, true) else {
                continue;
            };
            if self.urls[result].state == State::Queued && !self.provenance.contains_key(&result) {
                self.provenance.insert(result, search.clone());
                self.log_discovery(result);
            }
            self.await_result(form, result)?;
        }
        let probed = &mut self.forms.all[form];
        let count = probed.results.len() as u64;
        probed.due = self.hosts[probed.host].started + count + count / RESULTS_PER_LINK;
        if matches!(record.outcome, Outcome::Redirect(_)) {
            self.batch.records.push(record);
            return Ok(());
        }
        self.take_record(id, &ticket.url, record)
    }
}
