//! The search forms that the crawl probes: finds them, keeps them in the store, and shows them their
//! results.

mod queries;

use std::ops::ControlFlow;

use foldhash::{HashMap, HashSet};
use page_features::{Directives, Page};

pub(super) use self::queries::Progression;
use super::frontier::{Frontier, State};
use super::journal::Journal;
use crate::fetch::Reach;
use crate::policy::UrlId;
use crate::probe::{FormEnding, Log, Probe, digest, identity};
use crate::store::{Detail, Outcome, Record, Source, notes};
use crate::visit::Visit;
use crate::{Error, Probing, normalize};

/// Whether every stored page has been searched for forms.
const SEARCHED_NOTE: &str = "forms-searched";

#[derive(Debug, Default)]
pub(super) struct Prober {
    /// `None` if this run probes nothing.
    settings: Option<Probing>,
    forms: Vec<Form>,
    identities: HashSet<u64>,
    /// How many forms each host's pages have given.
    counts: HashMap<usize, usize>,
    /// The forms whose next request goes to each host.
    waiting: HashMap<usize, Vec<usize>>,
    /// The form that waits to learn from each listed URL.
    awaited: HashMap<UrlId, (usize, u64)>,
    /// Hosts that have got forms.
    woken: Vec<usize>,
}

#[derive(Debug)]
struct Form {
    probe: Probe,
    page: UrlId,
    /// Where the form's page may send the crawl.
    reach: Reach,
    host: usize,
    /// Its host's count of started visits at which its next query is due.
    due: u64,
    /// The results of its last query, which should be judged before the next is chosen.
    results: Vec<UrlId>,
    /// Failures in a row that may pass.
    attempts: u8,
}

impl Prober {
    pub fn new(settings: Option<Probing>) -> Self {
        Self {
            settings,
            ..Self::default()
        }
    }

    pub fn take_woken(&mut self) -> Vec<usize> {
        std::mem::take(&mut self.woken)
    }

    pub fn has_open_forms(&self) -> bool {
        self.forms.iter().any(|form| !form.probe.has_ended())
    }

    /// Looks at a visit for forms, and for what it teaches the form that listed it.
    pub fn inspect(
        &mut self,
        id: UrlId,
        record: &Record,
        frontier: &mut Frontier,
        journal: &mut Journal,
    ) {
        if self.settings.is_none() || frontier[id].source == Source::Search {
            return;
        }
        let awaited = self.awaited.remove(&id);
        if let (Some(awaited), Outcome::Redirect(target)) = (awaited, &record.outcome)
            && let Some(target) = frontier.find(target)
        {
            self.awaited.insert(target, awaited);
            self.forms[awaited.0].results.push(target);
        }
        if record.outcome.counts_as_page()
            && let Some(page) = record.page()
        {
            if let Some((form, key)) = awaited {
                self.forms[form].probe.learn(key, &page, relevance(record));
            }
            self.find_forms(id, (&page, &record.visit), frontier, journal);
        }
    }

    fn find_forms(
        &mut self,
        id: UrlId,
        (page, visit): (&Page, &Visit),
        frontier: &mut Frontier,
        journal: &mut Journal,
    ) {
        let is_too_deep =
            (frontier.rules().max_depth).is_some_and(|limit| frontier[id].depth >= limit);
        // A page that asks that no link be followed does not want its forms submitted either.
        let asked = visit.headers.get("x-robots-tag").map(Directives::parse);
        if is_too_deep
            || page
                .directives()
                .union(asked.unwrap_or_default())
                .nofollow()
        {
            return;
        }
        let host = frontier.host_of(id);
        for form in page.forms() {
            if let Some(identity) = identity(&form)
                && !self.identities.contains(&identity)
                && let Some(settings) = &self.settings
                && self.counts.get(&host).copied().unwrap_or(0) < settings.max_forms_per_host
                && let verdict = form.verdict()
                && verdict.may_submit()
                && let Some(submission) = form.submission(&[], verdict.button())
                && let mut action = normalize(submission.url().clone())
                && frontier.rules().scope.has_host(&action)
                && let Ok(key) = frontier.key(id).parse()
            {
                if submission.body().is_none() {
                    action.set_query(None);
                }
                let mut probe = Probe::new(Log::new(identity, key, action), settings);
                probe.load(page, false);
                let form = self.add_form(probe, id, host, visit.network.into());
                self.save(form, journal);
            }
        }
    }

    fn add_form(&mut self, probe: Probe, page: UrlId, host: usize, reach: Reach) -> usize {
        let form = self.forms.len();
        self.identities.insert(probe.log.identity);
        *self.counts.entry(host).or_default() += 1;
        self.waiting.entry(host).or_default().push(form);
        self.forms.push(Form {
            probe,
            page,
            reach,
            host,
            due: 0,
            results: Vec::new(),
            attempts: 0,
        });
        self.woken.push(host);
        form
    }

    fn save(&self, form: usize, journal: &mut Journal) {
        let log = &self.forms[form].probe.log;
        journal.note(log.key(), log);
    }

    /// Has a form learn from a URL that it listed: now if it is stored, else once it is visited.
    fn await_result(
        &mut self,
        form: usize,
        id: UrlId,
        frontier: &Frontier,
        journal: &mut Journal,
    ) -> Result<(), Error> {
        let url = frontier.key(id);
        if matches!(frontier[id].state, State::Queued | State::Open) {
            self.awaited.insert(id, (form, digest(&url)));
            self.forms[form].results.push(id);
        } else if let Some(record) = journal.record(&url, Detail::Full)?
            && let Some(page) = record.page()
        {
            self.forms[form]
                .probe
                .learn(digest(&url), &page, relevance(&record));
        }
        Ok(())
    }

    /// Takes up the forms of earlier runs, and finds those that a run without probing passed over.
    pub fn restore(&mut self, frontier: &mut Frontier, journal: &mut Journal) -> Result<(), Error> {
        let was_searched = notes::read(journal.store(), SEARCHED_NOTE)?.unwrap_or(false);
        if was_searched != self.settings.is_some() {
            journal.note(SEARCHED_NOTE, &!was_searched);
        }
        self.adopt_forms(frontier, journal)?;
        if self.settings.is_some() && !was_searched && journal.store().leases().is_none() {
            let mut with_forms = Vec::new();
            journal.store().records(Detail::Full, &mut |record| {
                if record.page().is_some_and(|page| !page.forms().is_empty()) {
                    with_forms.push(record.url);
                }
                ControlFlow::Continue(())
            })?;
            for url in with_forms {
                if let Some((id, record)) =
                    frontier.find(&url).zip(journal.record(&url, Detail::Full)?)
                {
                    self.inspect(id, &record, frontier, journal);
                }
            }
        }
        Ok(())
    }

    /// Takes up the stored forms that stand on this worker's hosts.
    pub fn adopt_forms(
        &mut self,
        frontier: &mut Frontier,
        journal: &mut Journal,
    ) -> Result<(), Error> {
        let Some(settings) = self.settings.clone() else {
            return Ok(());
        };
        for log in Log::read_all(journal.store())? {
            if !self.identities.contains(&log.identity)
                && let Some(page) = frontier.find(log.page.as_str())
                && let host = frontier.host_of(page)
                && !frontier.is_elsewhere(host)
                && let Some(record) = journal.record(log.page.as_str(), Detail::Summary)?
            {
                let probe = Probe::new(log, &settings);
                let form = self.add_form(probe, page, host, record.visit.network.into());
                self.relearn(form, frontier, journal)?;
            }
        }
        Ok(())
    }

    /// Leaves a host's forms, as they are stored, to the worker that takes the host.
    pub fn drop_forms(&mut self, host: usize) {
        self.counts.remove(&host);
        for form in self.waiting.remove(&host).unwrap_or_default() {
            let probe = &mut self.forms[form].probe;
            self.identities.remove(&probe.log.identity);
            probe.end(FormEnding::Failing);
        }
    }

    /// The words are not stored: the pages that they came from are.
    fn relearn(
        &mut self,
        form: usize,
        frontier: &mut Frontier,
        journal: &mut Journal,
    ) -> Result<(), Error> {
        if self.forms[form].probe.has_ended() {
            return Ok(());
        }
        for id in frontier.ids() {
            if self.forms[form].probe.knows(digest(&frontier.key(id))) {
                if frontier[id].state == State::Queued {
                    frontier.enqueue(id, Some(f32::INFINITY));
                }
                self.await_result(form, id, frontier, journal)?;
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
