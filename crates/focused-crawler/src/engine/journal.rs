//! The store, with what has yet to be committed to it.

use std::time::{Duration, SystemTime};

use crate::store::{Batch, Detail, Discovery, notes};
use crate::{Error, Record, Store};

/// The most pages that are requested and not yet committed, and so fetched again after a kill.
pub(super) const MAX_UNSAVED: usize = 48;
/// How long a result may wait for its commit.
const COMMIT_DELAY: Duration = Duration::from_millis(100);

pub(super) struct Journal {
    store: Box<dyn Store>,
    batch: Batch,
    due: Option<SystemTime>,
    keeps_bodies: bool,
    /// Discoveries, records and their links that no snapshot covers.
    pub rows_since_snapshot: usize,
}

impl Journal {
    pub fn new(store: Box<dyn Store>, keeps_bodies: bool) -> Self {
        Self {
            store,
            batch: Batch::default(),
            due: None,
            keeps_bodies,
            rows_since_snapshot: 0,
        }
    }

    /// It lacks what is not yet committed.
    pub fn store(&mut self) -> &mut dyn Store {
        &mut *self.store
    }

    pub fn add_discoveries(&mut self, mut discoveries: Vec<Discovery>) {
        self.batch.discoveries.append(&mut discoveries);
    }

    /// `previous` is the page that the record changes or removes.
    pub fn add_record(&mut self, record: Record, previous: Option<Record>) {
        self.batch.records.push(record);
        self.batch.previous.extend(previous.map(|mut page| {
            page.visit.page = None;
            page
        }));
    }

    pub fn note(&mut self, key: impl Into<String>, value: &impl serde::Serialize) {
        notes::write(&mut self.batch, key, value);
    }

    /// The latest record of a URL, committed or not.
    pub fn record(&mut self, key: &str, detail: Detail) -> Result<Option<Record>, Error> {
        match self.batch.records.iter().rfind(|record| record.url == key) {
            Some(record) => Ok(Some(record.clone())),
            None => self.store.record(key, detail),
        }
    }

    /// The previous version of a page, committed or not.
    pub fn previous(&mut self, key: &str) -> Result<Option<Record>, Error> {
        match self.batch.previous.iter().rfind(|record| record.url == key) {
            Some(record) => Ok(Some(record.clone())),
            None => self.store.previous(key, Detail::Full),
        }
    }

    /// Whether a kill would now cost too much, with this many pages being requested.
    pub fn is_full(&self, open_pages: usize) -> bool {
        open_pages + self.batch.records.len() > MAX_UNSAVED
    }

    /// Has the next commit come at once, for what must outlive a kill.
    pub fn hurry(&mut self) {
        self.due = Some(SystemTime::UNIX_EPOCH);
    }

    /// When the next commit is due, if there is anything to commit.
    pub fn due(&mut self, now: SystemTime) -> Option<SystemTime> {
        (!self.batch.is_empty()).then(|| *self.due.get_or_insert(now + COMMIT_DELAY))
    }

    /// Returns the committed records, with their bodies, if they are `wanted`.
    pub fn commit(&mut self, wanted: bool) -> Result<Vec<Record>, Error> {
        self.due = None;
        let mut batch = std::mem::take(&mut self.batch);
        if batch.is_empty() {
            return Ok(Vec::new());
        }
        let records = if wanted {
            batch.records.clone()
        } else {
            Vec::new()
        };
        self.rows_since_snapshot += batch.discoveries.len();
        for record in &mut batch.records {
            self.rows_since_snapshot += rows_of(record);
            record.visit.body.take_if(|_| !self.keeps_bodies);
        }
        self.store.commit(batch)?;
        Ok(records)
    }
}

/// About how many discoveries take as long to load as this record.
pub(super) fn rows_of(record: &Record) -> usize {
    10 + record.visit.links.len()
}
