//! Keeps one copy of each page.
//!
//! A page that names another URL as canonical is a copy only if that one is kept and holds all that
//! it holds. So a canonical link that is wrong, or leads nowhere, loses nothing.

use std::io;

use foldhash::{HashMap, HashSet};

use crate::policy::UrlId;
use crate::saved;
use crate::store::Record;

#[derive(Debug, Default)]
pub(super) struct Duplicates {
    /// The kept pages, with the digests of their bodies.
    kept: HashMap<UrlId, Option<u64>>,
    bodies: HashMap<u64, UrlId>,
    /// Kept pages by the canonical URL that they name.
    stand_ins: HashMap<String, Vec<UrlId>>,
    texts: HashSet<u64>,
    undated_texts: HashSet<u64>,
    /// The URLs that this run has found to be copies of each kept page.
    copies: HashMap<UrlId, Vec<UrlId>>,
}

impl Duplicates {
    pub fn is_kept(&self, id: UrlId) -> bool {
        self.kept.contains_key(&id)
    }

    pub fn kept_count(&self) -> usize {
        self.kept.len()
    }

    /// The kept page that has this record's bytes.
    pub fn with_same_bytes(&self, record: &Record) -> Option<UrlId> {
        self.bodies.get(&record.visit.digests?.body).copied()
    }

    pub fn forget(&mut self, id: UrlId) {
        if let Some(Some(digest)) = self.kept.remove(&id)
            && self.bodies.get(&digest) == Some(&id)
        {
            self.bodies.remove(&digest);
        }
    }

    /// Takes note of a record, and says whether its text was seen before: as it is, and but for dates.
    pub fn add(&mut self, id: UrlId, record: &Record) -> (bool, bool) {
        self.forget(id);
        let digests = record.visit.digests;
        if record.is_page() {
            self.kept.insert(id, digests.map(|digests| digests.body));
            self.bodies
                .extend(digests.map(|digests| (digests.body, id)));
            if let Some(canonical) = other_canonical(record) {
                self.stand_ins
                    .entry(canonical.to_owned())
                    .or_default()
                    .push(id);
            }
        }
        let (text, undated) =
            digests.map_or((None, None), |digests| (digests.text, digests.undated));
        (
            text.is_some_and(|text| !self.texts.insert(text)),
            undated.is_some_and(|text| !self.undated_texts.insert(text)),
        )
    }

    /// The pages that have named this URL as canonical.
    pub fn take_stand_ins(&mut self, canonical: &str) -> Vec<UrlId> {
        self.stand_ins.remove(canonical).unwrap_or_default()
    }

    pub fn add_copy(&mut self, original: UrlId, copy: UrlId) {
        self.copies.entry(original).or_default().push(copy);
    }

    pub fn take_copies(&mut self, original: UrlId) -> Vec<UrlId> {
        self.copies.remove(&original).unwrap_or_default()
    }

    /// The page of which this run has found the most copies, with their number.
    pub fn most_copied(&self) -> Option<(UrlId, usize)> {
        let counts = self
            .copies
            .iter()
            .map(|(&original, copies)| (original, copies.len()));
        counts.max_by_key(|&(original, count)| (count, original))
    }

    pub fn save(&self, out: &mut dyn io::Write) -> io::Result<()> {
        let number = |id: &UrlId| id.index() as u32;
        saved::write_list(
            out,
            self.kept.iter().map(|(id, digest)| (number(id), digest)),
        )?;
        let stand_ins = self.stand_ins.iter();
        saved::write_list(
            out,
            stand_ins.map(|(url, ids)| (url, Vec::from_iter(ids.iter().map(number)))),
        )?;
        saved::write_list(out, self.texts.iter())?;
        saved::write_list(out, self.undated_texts.iter())
    }

    pub fn load(input: &mut dyn io::Read) -> io::Result<Self> {
        let kept: HashMap<_, _> = saved::read_list(input, |(id, digest): (u32, Option<u64>)| {
            (UrlId::new(id), digest)
        })?;
        Ok(Self {
            bodies: kept
                .iter()
                .filter_map(|(&id, &digest)| Some((digest?, id)))
                .collect(),
            kept,
            stand_ins: saved::read_list(input, |(url, ids): (String, Vec<u32>)| {
                (url, Vec::from_iter(ids.into_iter().map(UrlId::new)))
            })?,
            texts: saved::read_list(input, |digest: u64| digest)?,
            undated_texts: saved::read_list(input, |digest: u64| digest)?,
            copies: HashMap::default(),
        })
    }
}

/// The URL that a page names as canonical, unless that is its own.
pub(super) fn other_canonical(record: &Record) -> Option<&str> {
    let canonical = record.visit.canonical.as_ref()?.as_str();
    (canonical != record.url).then_some(canonical)
}

/// Whether nothing would be lost with `copy`: `original` has its title, each line of its text and
/// each value that was extracted from it.
pub(super) fn holds_all_of(original: &Record, copy: &Record) -> bool {
    if original.has_same_bytes(copy) {
        return true;
    }
    let (whole, part) = (&original.visit.extraction, &copy.visit.extraction);
    let has_values = |(name, values): (&String, &Vec<String>)| {
        let known: HashSet<&String> = whole.fields.get(name).into_iter().flatten().collect();
        values.iter().all(|value| known.contains(value))
    };
    if ![original.visit.title.as_str(), ""].contains(&copy.visit.title.as_str())
        || !part.fields.iter().all(has_values)
    {
        return false;
    }
    original
        .page()
        .zip(copy.page())
        .is_some_and(|(original, copy)| {
            let lines: HashSet<&str> = original.text().lines().collect();
            // What a script will show cannot be compared.
            !copy.text().is_empty()
                && !copy.is_script_shell()
                && copy.text().lines().all(|line| lines.contains(line))
        })
}
