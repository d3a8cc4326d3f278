//! Begins a run: takes up what the store holds, and adds the seeds.

use std::ops::ControlFlow;

use std::time::Duration;

use foldhash::HashMap;

use super::Engine;
use super::failures::{LONGEST_WAIT, may_pass};
use super::hosts::{HOST_NOTE, HostNote};
use super::urls::{Entry, State};
use crate::fetch::Reach;
use crate::normalize::authority_of;
use crate::policy::UrlId;
use crate::store::notes;
pub(crate) use crate::store::notes::{
    ENDING as ENDING_NOTE, REFRESH as REFRESH_NOTE, RELEVANCE as RELEVANCE_NOTE, read as read_note,
};
use crate::store::{
    Detail, Discovery, MemoryStore, Outcome, Record, Skip, Source, Trail, Trap, extract_until,
    now_millis,
};
use crate::{Ending, Error, Store, Visitor};

/// Verdicts of two models must not be mixed in one crawl.
pub(crate) fn check_relevance(store: &mut dyn Store, visitor: &dyn Visitor) -> Result<(), Error> {
    let (stored, given) = (
        read_note::<String>(store, RELEVANCE_NOTE)?,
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
        Err(Error::DifferentRelevance {
            stored: name(stored),
            given: name(given),
        })
    } else {
        Ok(())
    }
}

impl Engine<'_> {
    pub(super) fn restore(&mut self) -> Result<(), Error> {
        if let Some(extractor) = self.visitor.page_extractor()
            && read_note(&mut *self.store, notes::EXTRACTOR)? != Some(extractor.fingerprint())
        {
            let is_cancelled = || {
                self.settings
                    .cancelled
                    .load(std::sync::atomic::Ordering::Relaxed)
            };
            extract_until(&mut *self.store, extractor, &is_cancelled)?;
        }
        if self.settings.refresh {
            self.refresh_began =
                Some(read_note(&mut *self.store, REFRESH_NOTE)?.unwrap_or_else(now_millis));
            self.note(REFRESH_NOTE, &self.refresh_began.clone());
        }
        // A worker is handed each host's rows with its lease.
        if self.worker.is_none() {
            // The store calls back into the engine, so it cannot be part of it meanwhile.
            let mut store = std::mem::replace(&mut self.store, Box::new(MemoryStore::new()));
            let loaded = self.load(&mut *store);
            self.store = store;
            loaded?;
        }
        let stored = self.urls.ids();

        let seed = Entry::new(
            Source::Seed,
            None,
            0,
            Trail {
                reach: Reach::Anywhere,
                ..Trail::default()
            },
        );
        for url in self.settings.seeds.clone() {
            // A seed that failed before is worth another try.
            if let Some(id) = self
                .urls
                .find(url.as_str())
                .filter(|&id| self.urls[id].state == State::Visited && !self.urls[id].is_page)
            {
                self.urls[id].state = State::Queued;
            }
            self.offer(&url, seed, true);
        }
        stored.for_each(|id| self.requeue(id));
        self.restore_forms()?;
        self.divide_budget(false);
        self.note(RELEVANCE_NOTE, &self.visitor.fingerprint());
        self.note(ENDING_NOTE, &None::<Ending>);
        self.commit()
    }

    fn load(&mut self, store: &mut dyn Store) -> Result<(), Error> {
        store.discoveries(&mut |discovery| {
            self.load_discovery(discovery);
            ControlFlow::Continue(())
        })?;
        store.records(Detail::Links, &mut |record| {
            self.load_record(&record);
            ControlFlow::Continue(())
        })?;
        let notes: HashMap<String, String> = store.notes(HOST_NOTE)?.into_iter().collect();
        for host in 0..self.hosts.len() {
            let note = notes.get(&format!("{HOST_NOTE}{}", self.hosts.name(host)));
            self.load_host(
                host,
                &note
                    .and_then(|note| serde_json::from_str(note).ok())
                    .unwrap_or_default(),
            );
        }
        Ok(())
    }

    /// Returns the URL's id, unless this run has visited it.
    pub(super) fn load_discovery(&mut self, discovery: Discovery) -> Option<UrlId> {
        let parent = discovery
            .parent
            .as_ref()
            .and_then(|parent| self.urls.find(parent));
        let mut entry = Entry::new(discovery.source, parent, discovery.depth, discovery.trail);
        entry.state = discovery.skip.map_or(State::Queued, State::Skipped);
        let known = self.urls.find(&discovery.url);
        let id = known.unwrap_or_else(|| self.urls.add(&discovery.url, entry));
        if self.urls[id].is_visited() {
            return None;
        }
        self.urls[id] = entry.in_place_of(&self.urls[id]);
        if let Some(seed) = entry.source.is_seed().then(|| self.urls.url(id)).flatten() {
            self.widen_scope(
                &seed,
                discovery.parent.and_then(|parent| parent.parse().ok()),
            );
        }
        if entry.skip().is_none() {
            self.host_of(id);
        }
        if let Some(trap) = entry.trail.suspect.filter(|_| known.is_none())
            && let Some(host) =
                parent.and_then(|parent| self.hosts.find(authority_of(self.urls.text(parent))))
        {
            self.suspects.take(host, trap, 0);
        }
        self.provenance
            .extend(discovery.provenance.map(|provenance| (id, provenance)));
        Some(id)
    }

    pub(super) fn load_record(&mut self, record: &Record) {
        let Some(id) = self
            .urls
            .find(&record.url)
            .filter(|&id| !self.urls[id].is_visited())
        else {
            return;
        };
        self.count(id, record);
        self.duplicates.add(id, record);
        if self.urls[id].source == Source::Search {
            self.urls[id].state = State::Visited;
        }
        if may_pass(record) {
            return;
        }
        self.observe(id, record);
        if self.urls[id].state == State::Queued
            && self
                .refresh_began
                .is_none_or(|began| record.fetched_at > began)
        {
            let is_redirect = matches!(record.outcome, Outcome::Redirect(_));
            self.urls[id].state = if is_redirect {
                State::Redirected
            } else {
                State::Visited
            };
        }
    }

    pub(super) fn load_host(&mut self, host: usize, note: &HostNote) {
        self.hosts[host].failures = note.failures;
        self.hosts[host].trouble.clone_from(&note.trouble);
        let wait = Duration::from_millis(note.not_before.saturating_sub(now_millis()));
        // The last request may have been just now, and until robots.txt is read its old delay holds.
        let delay = Duration::from_millis(note.crawl_delay_millis).max(self.delay(host));
        self.pause(
            host,
            wait.max(delay.min(self.settings.max_wait))
                .min(LONGEST_WAIT),
        );
    }

    /// Judges a stored URL by this run's settings, which may be wider or narrower than the last.
    pub(super) fn requeue(&mut self, id: UrlId) {
        let entry = self.urls[id];
        let is_pending = match entry.state {
            // Only its form may ask for it.
            _ if entry.source == Source::Search => false,
            State::Queued
            | State::Skipped(
                Skip::OutOfScope | Skip::Excluded | Skip::TooDeep | Skip::Filtered | Skip::FileType,
            ) => true,
            State::Skipped(Skip::Trap(Trap::Chain)) => {
                entry.trail.chain <= self.settings.trap_limit
            }
            State::Skipped(Skip::Robots) => self.settings.refresh,
            _ => false,
        };
        if !is_pending {
            return;
        }
        let skip = self
            .urls
            .url(id)
            .map_or(Some(Skip::OutOfScope), |url| self.judge(&url, &entry));
        if skip != entry.skip() {
            self.urls[id].state = skip.map_or(State::Queued, State::Skipped);
            self.log_discovery(id);
        }
        if skip.is_none() {
            let goes_ahead = entry.source.is_seed() || entry.source == Source::Redirect;
            self.enqueue(id, goes_ahead.then_some(f32::INFINITY));
        }
    }
}
