//! A crawl that lasts as long as the process.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use indexmap::IndexMap;

use super::{Batch, Detail, Discovery, Record, Store};
use crate::Error;

/// Keeps a crawl in memory. Clones share it, so keep one to read the crawl or to resume it.
#[derive(Debug, Clone, Default)]
pub struct MemoryStore(Arc<Mutex<Contents>>);

#[derive(Debug, Default)]
struct Contents {
    discoveries: Vec<Discovery>,
    records: IndexMap<String, Record, foldhash::fast::RandomState>,
    previous: foldhash::HashMap<String, Record>,
    notes: BTreeMap<String, String>,
}

impl MemoryStore {
    /// An empty store.
    pub fn new() -> Self {
        Self::default()
    }

    fn contents(&self) -> MutexGuard<'_, Contents> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The lock is not held while `each` runs, which may well use a clone of this store.
    fn scan<T>(
        &self,
        get: impl Fn(&Contents, usize) -> Option<T>,
        each: &mut dyn FnMut(T) -> ControlFlow<()>,
    ) {
        let _ = (0..)
            .map_while(|index| get(&self.contents(), index))
            .try_for_each(each);
    }
}

impl Store for MemoryStore {
    fn commit(&mut self, batch: Batch) -> Result<(), Error> {
        let mut contents = self.contents();
        contents.discoveries.extend(batch.discoveries);
        for mut record in batch.records {
            record.visit.page = None;
            contents.records.insert(record.url.clone(), record);
        }
        let previous = batch.previous.into_iter();
        (contents.previous).extend(previous.map(|record| (record.url.clone(), record)));
        contents.notes.extend(batch.notes);
        Ok(())
    }

    fn notes(&mut self, prefix: &str) -> Result<Vec<(String, String)>, Error> {
        let contents = self.contents();
        let notes = contents
            .notes
            .range(prefix.to_owned()..)
            .take_while(|(key, _)| key.starts_with(prefix));
        Ok(notes
            .map(|(key, value)| (key.clone(), value.clone()))
            .collect())
    }

    fn discoveries(
        &mut self,
        each: &mut dyn FnMut(Discovery) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        self.scan(
            |contents, index| contents.discoveries.get(index).cloned(),
            each,
        );
        Ok(())
    }

    fn records(
        &mut self,
        detail: Detail,
        each: &mut dyn FnMut(Record) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        self.scan(
            |contents, index| {
                contents
                    .records
                    .get_index(index)
                    .map(|(_, record)| copy(record, detail))
            },
            each,
        );
        Ok(())
    }

    fn record(&mut self, url: &str, detail: Detail) -> Result<Option<Record>, Error> {
        Ok(self
            .contents()
            .records
            .get(url)
            .map(|record| copy(record, detail)))
    }

    fn previous(&mut self, url: &str, detail: Detail) -> Result<Option<Record>, Error> {
        let contents = self.contents();
        Ok(contents
            .previous
            .get(url)
            .map(|record| copy(record, detail)))
    }
}

fn copy(record: &Record, detail: Detail) -> Record {
    let mut record = record.clone();
    if detail < Detail::Links {
        record.visit.links = Vec::new();
    }
    if detail < Detail::Full {
        record.visit.body = None;
    }
    record
}
