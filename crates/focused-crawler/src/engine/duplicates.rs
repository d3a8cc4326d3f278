//! Keeps one copy of each page.
//!
//! A page that names another URL as canonical is kept until that one is, so a canonical link that
//! leads nowhere loses nothing.

use foldhash::{HashMap, HashSet};
use url::Url;

use super::Engine;
use crate::Error;
use crate::policy::UrlId;
use crate::store::{Detail, Outcome, Record};
use crate::traps::Parent;

#[derive(Debug, Default)]
pub(super) struct Duplicates {
    /// The kept pages, with the digests of their bodies.
    kept: HashMap<UrlId, Option<u64>>,
    bodies: HashMap<u64, UrlId>,
    /// Kept pages by their canonical URL, while that is not kept.
    stand_ins: HashMap<String, Vec<UrlId>>,
    texts: HashSet<u64>,
    undated_texts: HashSet<u64>,
}

impl Duplicates {
    pub fn is_kept(&self, id: UrlId) -> bool {
        self.kept.contains_key(&id)
    }

    pub fn forget(&mut self, id: UrlId) {
        if let Some(Some(digest)) = self.kept.remove(&id) {
            self.bodies.remove(&digest);
        }
    }

    /// Takes note of a page, and says whether its text was seen before: as it is, and but for dates.
    pub fn add(&mut self, id: UrlId, record: &Record) -> (bool, bool) {
        let digests = record.visit.digests;
        if record.is_page() {
            self.kept.insert(id, digests.map(|digests| digests.body));
            self.bodies
                .extend(digests.map(|digests| (digests.body, id)));
            if let Some(canonical) = trusted_canonical(record) {
                self.stand_ins
                    .entry(canonical.to_string())
                    .or_default()
                    .push(id);
            }
        }
        let text = digests
            .and_then(|digests| digests.text)
            .is_some_and(|text| !self.texts.insert(text));
        (
            text,
            digests
                .and_then(|digests| digests.undated)
                .is_some_and(|text| !self.undated_texts.insert(text)),
        )
    }
}

/// Many sites call their home page the canonical address of every page, by mistake.
fn trusted_canonical(record: &Record) -> Option<&Url> {
    let canonical = record
        .visit
        .canonical
        .as_ref()
        .filter(|canonical| canonical.as_str() != record.url)?;
    let path = |url: &Url| {
        url.path()
            .trim_end_matches("index.html")
            .trim_end_matches("index.php")
            .len()
    };
    let is_home = |url: &Url| path(url) == 1 && url.query().is_none();
    (!is_home(canonical) || record.url.parse().is_ok_and(|own| path(&own) == 1))
        .then_some(canonical)
}

impl Engine<'_> {
    /// Marks the record if its page is a duplicate, and describes the page for the trap checks.
    pub(super) fn compare_page<'u>(
        &mut self,
        id: UrlId,
        url: &'u Url,
        record: &mut Record,
    ) -> Result<Parent<'u>, Error> {
        let mut is_copy = false;
        if record.is_page() {
            self.retire_stand_ins(&record.url)?;
            let same_bytes = record
                .visit
                .digests
                .and_then(|digests| self.duplicates.bodies.get(&digests.body).copied());
            let canonical =
                trusted_canonical(record).and_then(|canonical| self.urls.find(canonical.as_str()));
            if let Some(original) =
                same_bytes.or(canonical.filter(|&canonical| self.duplicates.is_kept(canonical)))
            {
                record.outcome = Outcome::Duplicate(self.urls.text(original).to_owned());
            }
            is_copy = same_bytes.is_some();
            if is_copy {
                record.visit.body = None;
            }
        }
        let (echoes, is_blank_date) = self.duplicates.add(id, record);
        Ok(Parent {
            url,
            is_copy,
            echoes,
            is_blank_date,
        })
    }

    fn retire_stand_ins(&mut self, canonical: &str) -> Result<(), Error> {
        for id in self
            .duplicates
            .stand_ins
            .remove(canonical)
            .unwrap_or_default()
        {
            let still_stands_in = |record: &Record| {
                record.is_page()
                    && trusted_canonical(record).is_some_and(|named| named.as_str() == canonical)
            };
            if let Some(mut record) = self.record_of(id, Detail::Full)?.filter(still_stands_in) {
                record.outcome = Outcome::Duplicate(canonical.to_owned());
                self.duplicates.forget(id);
                self.count(id, &record);
                self.batch.records.push(record);
            }
        }
        Ok(())
    }
}
