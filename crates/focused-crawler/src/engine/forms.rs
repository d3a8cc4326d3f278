//! Finds the search forms, keeps them in the store, and shows them their results.

use std::ops::ControlFlow;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use page_features::{Directives, Page};

use super::Engine;
use super::restore::read_note;
use super::urls::State;
use crate::fetch::Reach;
use crate::policy::UrlId;
use crate::probe::{FormEnding, Log, Probe, digest, identity};
use crate::store::{Detail, Outcome, Record, Source};
use crate::visit::Visit;
use crate::{Error, normalize};

/// Whether every stored page has been searched for forms.
const SEARCHED_NOTE: &str = "forms-searched";

#[derive(Debug, Default)]
pub(super) struct Forms {
    pub all: Vec<Probed>,
    identities: HashSet<u64>,
    /// How many forms each host's pages have given.
    counts: HashMap<usize, usize>,
    /// The forms whose next request goes to each host.
    pub waiting: HashMap<usize, Vec<usize>>,
    /// The form that waits to learn from each listed URL.
    pub awaited: HashMap<UrlId, (usize, u64)>,
}

#[derive(Debug)]
pub(super) struct Probed {
    pub probe: Probe,
    pub page: UrlId,
    /// Where the form's page may send the crawl.
    pub reach: Reach,
    pub host: usize,
    /// Its host's count of started visits at which its next query is due.
    pub due: u64,
    /// The results of its last query, which should be judged before the next is chosen.
    pub results: Vec<UrlId>,
    /// Failures in a row that may pass.
    pub attempts: u8,
}

/// The record's page, parsed anew if the visitor did not hand it on.
pub(super) fn page_of(record: &Record) -> Option<Arc<Page>> {
    record.visit.page.clone().or_else(|| {
        let (body, content_type) = (
            record.visit.body.as_ref()?,
            record.visit.headers.get("content-type"),
        );
        Page::parse(record.url.parse().ok()?, body, content_type)
            .ok()
            .map(Arc::new)
    })
}

impl Engine<'_> {
    /// Looks at a visit for forms, and for what it teaches the form that listed it.
    pub(super) fn inspect(&mut self, id: UrlId, record: &Record) {
        if self.settings.probing.is_none() || self.urls[id].source == Source::Search {
            return;
        }
        let awaited = self.forms.awaited.remove(&id);
        if let (Some(awaited), Outcome::Redirect(target)) = (awaited, &record.outcome)
            && let Some(target) = self.urls.find(target)
        {
            self.forms.awaited.insert(target, awaited);
            self.forms.all[awaited.0].results.push(target);
        }
        if record.outcome.counts_as_page()
            && let Some(page) = page_of(record)
        {
            if let Some((form, key)) = awaited {
                self.forms.all[form]
                    .probe
                    .learn(key, &page, relevance(record));
            }
            self.find_forms(id, &page, &record.visit);
        }
    }

    fn find_forms(&mut self, id: UrlId, page: &Page, visit: &Visit) {
        let is_too_deep = self
            .settings
            .max_depth
            .is_some_and(|limit| self.urls[id].depth >= limit);
        // A page that asks that no link be followed does not want its forms submitted either.
        let asked = visit
            .headers
            .get("x-robots-tag")
            .map(Directives::parse)
            .unwrap_or_default();
        if is_too_deep || page.directives().union(asked).nofollow() {
            return;
        }
        let host = self.host_of(id);
        for form in page.forms() {
            if let Some(identity) = identity(&form)
                && !self.forms.identities.contains(&identity)
                && let Some(settings) = &self.settings.probing
                && self.forms.counts.get(&host).copied().unwrap_or(0) < settings.max_forms_per_host
                && let verdict = form.verdict()
                && verdict.may_submit()
                && let Some(submission) = form.submission(&[], verdict.button())
                && let mut action = normalize(submission.url().clone())
                && self.scope.has_host(&action)
            {
                if submission.body().is_none() {
                    action.set_query(None);
                }
                let mut probe =
                    Probe::new(Log::new(identity, page.url().clone(), action), settings);
                probe.load(page, false);
                let form = self.add_form(probe, id, visit.network.into());
                self.save_form(form);
            }
        }
    }

    fn add_form(&mut self, probe: Probe, page: UrlId, reach: Reach) -> usize {
        let (form, host) = (self.forms.all.len(), self.host_of(page));
        self.forms.identities.insert(probe.log.identity);
        *self.forms.counts.entry(host).or_default() += 1;
        self.forms.waiting.entry(host).or_default().push(form);
        self.forms.all.push(Probed {
            probe,
            page,
            reach,
            host,
            due: 0,
            results: Vec::new(),
            attempts: 0,
        });
        self.schedule(host);
        form
    }

    pub(super) fn save_form(&mut self, form: usize) {
        let log = self.forms.all[form].probe.log.clone();
        self.note(log.key(), &log);
    }

    /// Has a form learn from a URL that it listed: now if it is stored, else once it is visited.
    pub(super) fn await_result(&mut self, form: usize, id: UrlId) -> Result<(), Error> {
        let key = digest(self.urls.text(id));
        if matches!(self.urls[id].state, State::Queued | State::Open) {
            self.forms.awaited.insert(id, (form, key));
            self.forms.all[form].results.push(id);
        } else if let Some(record) = self.record_of(id, Detail::Full)?
            && let Some(page) = page_of(&record)
        {
            self.forms.all[form]
                .probe
                .learn(key, &page, relevance(&record));
        }
        Ok(())
    }

    /// Takes up the forms of earlier runs, and finds those that a run without probing passed over.
    pub(super) fn restore_forms(&mut self) -> Result<(), Error> {
        let was_searched = read_note(&mut *self.store, SEARCHED_NOTE)?.unwrap_or(false);
        if was_searched != self.settings.probing.is_some() {
            self.note(SEARCHED_NOTE, &!was_searched);
        }
        self.adopt_forms()?;
        if self.settings.probing.is_some() && !was_searched && self.worker.is_none() {
            let mut with_forms = Vec::new();
            self.store.records(Detail::Full, &mut |record| {
                if page_of(&record).is_some_and(|page| !page.forms().is_empty()) {
                    with_forms.extend(self.urls.find(&record.url));
                }
                ControlFlow::Continue(())
            })?;
            for id in with_forms {
                if let Some(record) = self.record_of(id, Detail::Full)? {
                    self.inspect(id, &record);
                }
            }
        }
        Ok(())
    }

    /// Takes up the stored forms that stand on this worker's hosts.
    pub(super) fn adopt_forms(&mut self) -> Result<(), Error> {
        let Some(settings) = self.settings.probing.clone() else {
            return Ok(());
        };
        for log in Log::read_all(&mut *self.store)? {
            if !self.forms.identities.contains(&log.identity)
                && let Some(page) = self.urls.find(log.page.as_str())
                && let host = self.host_of(page)
                && !self.hosts[host].is_elsewhere
                && let Some(record) = self.record_of(page, Detail::Summary)?
            {
                let probe = Probe::new(log, &settings);
                let form = self.add_form(probe, page, record.visit.network.into());
                self.relearn(form)?;
            }
        }
        Ok(())
    }

    /// Leaves a host's forms, as they are stored, to the worker that takes the host.
    pub(super) fn drop_forms(&mut self, host: usize) {
        self.forms.counts.remove(&host);
        for form in self.forms.waiting.remove(&host).unwrap_or_default() {
            let probe = &mut self.forms.all[form].probe;
            self.forms.identities.remove(&probe.log.identity);
            probe.end(FormEnding::Failing);
        }
    }

    /// The words are not stored: the pages that they came from are.
    fn relearn(&mut self, form: usize) -> Result<(), Error> {
        if self.forms.all[form].probe.has_ended() {
            return Ok(());
        }
        for id in self.urls.ids() {
            if self.forms.all[form].probe.knows(digest(self.urls.text(id))) {
                if self.urls[id].state == State::Queued {
                    self.enqueue(id, Some(f32::INFINITY));
                }
                self.await_result(form, id)?;
            }
        }
        Ok(())
    }
}

/// Halfway between the verdict and its score, which may be low even for the best pages.
fn relevance(record: &Record) -> f32 {
    let verdict = record.visit.verdict;
    verdict.map_or(0.0, |verdict| {
        (f32::from(u8::from(verdict.relevant)) + verdict.score) / 2.0
    })
}
