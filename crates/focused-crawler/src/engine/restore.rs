//! Begins a run: takes up what the store holds, and adds the seeds.

use std::ops::ControlFlow;
use std::time::SystemTime;

use foldhash::{HashMap, HashSet};

use super::duplicates::Duplicates;
use super::frontier::Frontier;
use super::journal::rows_of;
use super::refresh::Refresh;
use super::{Engine, snapshot, workload};
use crate::policy::UrlId;
use crate::store::notes::{self, HostNote};
use crate::store::{Detail, Record, Source, update_extractions};
use crate::{Ending, Error, Store, Visitor};

/// Verdicts of two models must not be mixed in one crawl.
pub(crate) fn check_relevance(store: &mut dyn Store, visitor: &dyn Visitor) -> Result<(), Error> {
    let (stored, given) = (
        notes::read::<String>(store, notes::RELEVANCE)?,
        visitor.fingerprint(),
    );
    let mut has_pages = false;
    if stored != given {
        store.records(Detail::Summary, &mut |record| {
            has_pages = record.outcome.counts_as_page();
            if has_pages {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        })?;
    }
    let name = |fingerprint: Option<String>| fingerprint.unwrap_or_else(|| "no model".to_owned());
    if has_pages {
        return Err(Error::DifferentRelevance {
            stored: name(stored),
            given: name(given),
        });
    }
    Ok(())
}

/// Shows stored records to the parts that go by them.
pub(super) struct Loader<'a> {
    frontier: &'a mut Frontier,
    duplicates: &'a mut Duplicates,
    refresh: &'a mut Refresh,
    /// The URLs that the refresh has yet to come to.
    pub stale: HashSet<UrlId>,
}

impl<'a> Loader<'a> {
    pub fn new(
        frontier: &'a mut Frontier,
        duplicates: &'a mut Duplicates,
        refresh: &'a mut Refresh,
    ) -> Self {
        Self {
            frontier,
            duplicates,
            refresh,
            stale: HashSet::default(),
        }
    }

    pub fn load(&mut self, record: &Record) {
        if let Some(id) = self.frontier.load_record(record) {
            self.duplicates.add(id, record);
            if self.refresh.load_record(id, record) && self.frontier[id].source != Source::Search {
                self.stale.insert(id);
            }
        }
    }
}

impl Engine<'_> {
    pub(super) fn restore(&mut self, now: SystemTime) -> Result<(), Error> {
        let extractor = self.requests.visitor.page_extractor();
        update_extractions(self.journal.store(), extractor, &|| {
            self.monitor.is_cancelled()
        })?;
        if self.settings.refresh {
            self.refresh.begin(&mut self.journal, now)?;
        }
        // A worker is handed each host's rows with its lease.
        let has_same_rules = self.worker.is_none() && self.load(now)?;
        let stored = self.frontier.ids();
        self.settings
            .seeds
            .iter()
            .for_each(|seed| self.frontier.add_seed(seed));
        stored.for_each(|id| {
            self.frontier
                .requeue(id, has_same_rules, self.refresh.is_on())
        });
        self.prober.restore(&mut self.frontier, &mut self.journal)?;
        self.pass_news(None, now);
        let work = workload(&self.frontier, &self.prober, &*self.requests.visitor);
        self.scheduler.divide_budget(false, &work, now);
        drop(work);
        self.journal
            .note(notes::RELEVANCE, &self.requests.visitor.fingerprint());
        self.journal.note(notes::ENDING, &None::<Ending>);
        self.commit()
    }

    /// Says whether the queued URLs are known to have been let in by the rules of this run.
    fn load(&mut self, now: SystemTime) -> Result<bool, Error> {
        let Self {
            journal,
            frontier,
            duplicates,
            refresh,
            ..
        } = self;
        // A refresh must know when each URL was fetched, which only the log says.
        let relevance = self.requests.visitor.fingerprint();
        let snapshot = (!refresh.is_on())
            .then(|| snapshot::load(journal, frontier, duplicates, relevance))
            .flatten();
        let (store, mut rows, mut later) = (journal.store(), 0, Vec::new());
        let mut take = |discovery| {
            rows += 1;
            later.extend(
                frontier
                    .load_discovery(discovery)
                    .filter(|_| snapshot.is_some()),
            );
            ControlFlow::Continue(())
        };
        match store.snapshots().filter(|_| snapshot.is_some()) {
            Some(snapshots) => snapshots.later_discoveries(&mut take)?,
            None => store.discoveries(&mut take)?,
        }
        let mut loader = Loader::new(frontier, duplicates, refresh);
        let mut take = |record: Record| {
            rows += rows_of(&record);
            loader.load(&record);
            ControlFlow::Continue(())
        };
        match store.snapshots().filter(|_| snapshot.is_some()) {
            Some(snapshots) => snapshots.later_records(&mut take)?,
            None => store.records(Detail::Links, &mut take)?,
        }
        let stale = loader.stale;
        journal.rows_since_snapshot = rows;
        self.settle(self.frontier.ids(), &stale);

        let notes: HashMap<String, String> = self
            .journal
            .store()
            .notes(notes::HOST)?
            .into_iter()
            .collect();
        for host in 0..self.frontier.host_count() {
            let note = notes.get(&format!("{}{}", notes::HOST, self.frontier.host_name(host)));
            let note: Option<HostNote> = note.and_then(|note| serde_json::from_str(note).ok());
            self.scheduler
                .load_note(host, &note.unwrap_or_default(), now);
        }
        // A run with other rules may have come after the snapshot.
        later
            .into_iter()
            .for_each(|id| self.frontier.requeue(id, false, false));
        Ok(snapshot == Some(true))
    }

    /// Takes loaded URLs for visited where their records say so, but for the `stale` ones.
    pub(super) fn settle(&mut self, ids: impl Iterator<Item = UrlId>, stale: &HashSet<UrlId>) {
        self.add_new_hosts();
        self.refresh.loaded(self.duplicates.kept_count());
        for id in ids {
            if !stale.contains(&id) {
                self.frontier.settle(id, self.settings.retries_failures);
            }
            if self.frontier[id].is_page && self.frontier[id].source != Source::Search {
                let host = self.frontier.host_of(id);
                self.add_new_hosts();
                self.scheduler.health_mut(host).suggest_good_page(id);
            }
        }
    }
}
