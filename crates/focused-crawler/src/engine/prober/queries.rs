//! The requests of the probed forms, which follow the same rules as any other.
//!
//! A query has its host to itself from the loading of the form to the last page of results, so
//! that no other request can spoil a token or a search that the site keeps in its session.

use foldhash::HashMap;
use url::{Url, form_urlencoded};

use super::Prober;
use crate::engine::frontier::{Entry, Frontier, State};
use crate::engine::journal::Journal;
use crate::fetch::FetchError;
use crate::normalize::is_web;
use crate::policy::UrlId;
use crate::probe::{FormEnding, Step};
use crate::store::{Record, Skip, Source, Trail};
use crate::visit::{Link, Verdict, Visit};
use crate::{Error, normalize};

const MAX_REDIRECTS: u8 = 10;
/// For this many results, the host's other links get one visit before the next query.
const RESULTS_PER_LINK: u64 = 4;

/// What an answer does to its query.
pub(crate) enum Progression {
    /// The form has taken it in: it was a redirect, or will be asked again.
    Taken,
    Forbidden(Skip),
    /// It is the form's page, or a page of results.
    Final,
}

impl Prober {
    /// The form whose request the host should take next, ahead of its links.
    pub fn due_form(&self, host: usize, frontier: &Frontier) -> Option<usize> {
        let waiting = self.waiting.get(&host)?.iter().copied();
        let open = waiting.filter(|&form| !self.forms[form].probe.has_ended());
        let number = open.min_by_key(|&form| {
            let form = &self.forms[form];
            (form.probe.is_between_queries(), form.due)
        })?;
        let form = &self.forms[number];
        let is_judged =
            |&id: &UrlId| frontier[id].state != State::Queued || frontier[id].attempts > 0;
        let is_due = !form.probe.is_between_queries()
            || frontier.next_link(host).is_none()
            || (frontier.visits_started(host) >= form.due && form.results.iter().all(is_judged));
        is_due.then_some(number)
    }

    /// A form's next request, if it goes to this host, with the URL under which its answer is kept.
    pub fn next_step(
        &mut self,
        form: usize,
        host: usize,
        frontier: &mut Frontier,
        journal: &mut Journal,
    ) -> Option<(UrlId, Step)> {
        let state = &mut self.forms[form];
        if state.probe.is_between_queries() {
            state.results.clear();
        }
        let Some(step) = state.probe.step(self.settings.as_ref()?).cloned() else {
            self.save(form, journal);
            return None;
        };
        let id = self.entry_for(form, &step, frontier);
        // The form's own page may be a seed, which no scope refuses.
        let out_of_scope = frontier
            .rules()
            .scope
            .check(&normalize(step.url.clone()))
            .err();
        let out_of_scope = out_of_scope.filter(|_| id != self.forms[form].page);
        if let Some(skip) = out_of_scope.or(frontier[id]
            .skip()
            .filter(|&skip| skip == Skip::PrivateAddress))
        {
            self.forbid(form, (id, &step), skip, frontier, journal);
            return None;
        }
        let target = frontier.host_of(id);
        if frontier.is_elsewhere(target) {
            self.forms[form].probe.end(FormEnding::Failing);
            self.save(form, journal);
            return None;
        }
        if target != host {
            self.move_form(form, target);
            return None;
        }
        Some((id, step))
    }

    /// A POST has no URL of its own, and a site may show every query's results at one; a fragment
    /// that names the query then sets them apart.
    fn entry_for(&self, form: usize, step: &Step, frontier: &mut Frontier) -> UrlId {
        let form = &self.forms[form];
        if step.loads_form && step.redirects == 0 {
            return form.page;
        }
        let mut url = normalize(step.url.clone());
        let is_taken = |id| frontier[id].skip().is_none() && frontier[id].state != State::Queued;
        if step.body.is_some() || frontier.find(url.as_str()).is_some_and(is_taken) {
            let (search, page) = form.probe.provenance();
            let mut name = form_urlencoded::Serializer::new(String::new());
            name.append_pair("query", &search.query)
                .append_pair("page", &page.to_string());
            url.set_fragment(Some(&name.finish()));
        }
        let depth = frontier[form.page].depth;
        let entry = Entry::new(
            Source::Search,
            Some(form.page),
            depth,
            Trail::within(form.reach),
        );
        frontier.add_placeholder(url.as_str(), entry)
    }

    fn move_form(&mut self, form: usize, host: usize) {
        let from = std::mem::replace(&mut self.forms[form].host, host);
        self.waiting
            .entry(from)
            .or_default()
            .retain(|&other| other != form);
        self.waiting.entry(host).or_default().push(form);
        self.woken.push(host);
    }

    pub fn forbid(
        &mut self,
        form: usize,
        (id, step): (UrlId, &Step),
        skip: Skip,
        frontier: &mut Frontier,
        journal: &mut Journal,
    ) {
        if !step.loads_form {
            frontier.set_state(id, State::Skipped(skip));
            frontier.set_provenance(id, self.forms[form].probe.provenance().0);
        }
        self.forms[form].probe.forbidden();
        self.save(form, journal);
    }

    /// The number of the attempt that is being answered; `None` if another worker has taken the form.
    pub fn attempt(&self, form: usize) -> Option<u8> {
        let form = &self.forms[form];
        (!form.probe.has_ended()).then_some(form.attempts + 1)
    }

    /// `retries` if the answer is a failure that is worth another attempt.
    pub fn advance(
        &mut self,
        form: usize,
        step: &Step,
        result: &Result<Visit, FetchError>,
        retries: bool,
    ) -> Progression {
        let form = &mut self.forms[form];
        if retries {
            form.attempts += 1;
        } else if !step.loads_form {
            form.attempts = 0;
        }
        let redirect = result
            .as_ref()
            .ok()
            .and_then(|visit| Some((visit.status, visit.redirect(&step.url)?)));
        match (result, redirect) {
            (Err(FetchError::Deferred), _) => {}
            (Err(FetchError::Disallowed), _) => return Progression::Forbidden(Skip::Robots),
            (Err(FetchError::Guarded(_)), _) => {
                return Progression::Forbidden(Skip::PrivateAddress);
            }
            // The failed submission may have used up its token.
            _ if retries && (step.body.is_some() || form.probe.provenance().1 == 1) => {
                form.probe.start_over()
            }
            _ if retries => {}
            (_, Some((status, target))) if step.redirects < MAX_REDIRECTS && is_web(&target) => {
                form.probe.redirect(status, target);
            }
            _ => return Progression::Final,
        }
        Progression::Taken
    }

    /// Takes in the form's own page, loaded anew.
    pub fn take_form_page(&mut self, form: usize, record: &Record, journal: &mut Journal) {
        match record.page() {
            Some(page) => self.forms[form].probe.load(&page, true),
            None => self.forms[form].probe.failed(None),
        }
        self.save(form, journal);
    }

    /// Queues the results on a page, and makes its record fit to be stored under `id`.
    pub fn take_results(
        &mut self,
        form: usize,
        id: UrlId,
        record: &mut Record,
        frontier: &mut Frontier,
        journal: &mut Journal,
    ) -> Result<(), Error> {
        let probe = &mut self.forms[form].probe;
        let search = probe.provenance().0;
        let page = record.page().filter(|_| record.outcome.counts_as_page());
        record.url = frontier.key(id);
        record.provenance = Some(search.clone());
        // Results often name the bare search page as their canonical address.
        record.visit.canonical = None;
        let mut results: Vec<Link> = Vec::new();
        if let (Some(page), Some(settings)) = (page, &self.settings) {
            let links: HashMap<&Url, &Link> = record
                .visit
                .links
                .iter()
                .map(|link| (&link.url, link))
                .collect();
            let harvest = probe.take(&record.url, &page, |url| links.contains_key(url), settings);
            results.extend(
                harvest
                    .links
                    .iter()
                    .filter_map(|url| links.get(url).copied().cloned()),
            );
            record
                .visit
                .links
                .retain(|link| !harvest.controls.contains(&link.url));
            if harvest.is_empty {
                record.visit.verdict = Some(Verdict::new(false, 0.0));
            }
        } else {
            probe.failed(Some(record.visit.status));
        }

        frontier.set_state(id, State::Visited);
        frontier.set_provenance(id, search.clone());
        let found = frontier.child(id, record, Source::Form);
        for link in results {
            let Some(result) = frontier.offer(&link, found, true) else {
                continue;
            };
            if frontier[result].state == State::Queued && frontier.provenance(result).is_none() {
                frontier.set_provenance(result, search.clone());
            }
            self.await_result(form, result, frontier, journal)?;
        }
        let state = &mut self.forms[form];
        let count = state.results.len() as u64;
        state.due = frontier.visits_started(state.host) + count + count / RESULTS_PER_LINK;
        self.save(form, journal);
        Ok(())
    }
}
