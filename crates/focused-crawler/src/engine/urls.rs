//! Every URL that the crawl has met, in little memory: some 50 bytes beside its text.

use std::hash::BuildHasher;
use std::ops::{Index, IndexMut};

use hashbrown::HashTable;
use url::Url;

use crate::policy::{Candidate, UrlId};
use crate::store::{Skip, Source, Trail};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum State {
    Skipped(Skip),
    Queued,
    Open,
    Visited,
    Redirected,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Entry {
    pub state: State,
    pub source: Source,
    pub parent: Option<UrlId>,
    pub depth: u32,
    pub trail: Trail,
    /// Failures in this run.
    pub attempts: u8,
    /// It is counted among the pages, so visiting it again is free.
    pub is_page: bool,
    pub is_relevant: bool,
    /// It has had its one more try with a new cookie.
    pub had_cookie: bool,
    /// Its reach has widened, perhaps since its request began.
    pub was_freed: bool,
}

impl Entry {
    pub fn new(source: Source, parent: Option<UrlId>, depth: u32, trail: Trail) -> Self {
        let state = State::Queued;
        Self {
            state,
            source,
            parent,
            depth,
            trail,
            attempts: 0,
            is_page: false,
            is_relevant: false,
            had_cookie: false,
            was_freed: false,
        }
    }

    /// Keeps what the counts rest on.
    pub fn in_place_of(self, earlier: &Self) -> Self {
        Self {
            is_page: earlier.is_page,
            is_relevant: earlier.is_relevant,
            ..self
        }
    }

    pub fn is_visited(&self) -> bool {
        matches!(self.state, State::Open | State::Visited | State::Redirected)
    }

    pub fn skip(&self) -> Option<Skip> {
        match self.state {
            State::Skipped(skip) => Some(skip),
            _ => None,
        }
    }
}

#[derive(Debug, Default)]
pub(super) struct Urls {
    /// All URLs, end to end.
    text: String,
    ends: Vec<usize>,
    entries: Vec<Entry>,
    /// Each id with half of its hash, so that neither a miss nor growth reads any text.
    ids: HashTable<(u32, UrlId)>,
    hasher: foldhash::fast::RandomState,
}

impl Urls {
    pub fn find(&self, url: &str) -> Option<UrlId> {
        let hash = self.hasher.hash_one(url) as u32;
        self.ids
            .find(widen(hash), |&(other, id)| {
                other == hash && self.text(id) == url
            })
            .map(|&(_, id)| id)
    }

    /// Adds a URL that is not yet here.
    pub fn add(&mut self, url: &str, entry: Entry) -> UrlId {
        let id = UrlId::new(self.entries.len() as u32);
        self.text.push_str(url);
        self.ends.push(self.text.len());
        self.entries.push(entry);
        let hash = self.hasher.hash_one(url) as u32;
        self.ids
            .insert_unique(widen(hash), (hash, id), |&(hash, _)| widen(hash));
        id
    }

    pub fn text(&self, id: UrlId) -> &str {
        let start = id
            .index()
            .checked_sub(1)
            .map_or(0, |before| self.ends[before]);
        &self.text[start..self.ends[id.index()]]
    }

    /// `None` only for what a damaged store gave.
    pub fn url(&self, id: UrlId) -> Option<Url> {
        self.text(id).parse().ok()
    }

    pub fn candidate(&self, id: UrlId) -> Candidate {
        Candidate::new(id, self[id].depth)
    }

    pub fn ids(&self) -> impl Iterator<Item = UrlId> + use<> {
        (0..self.entries.len() as u32).map(UrlId::new)
    }
}

fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Index<UrlId> for Urls {
    type Output = Entry;

    fn index(&self, id: UrlId) -> &Entry {
        &self.entries[id.index()]
    }
}

impl IndexMut<UrlId> for Urls {
    fn index_mut(&mut self, id: UrlId) -> &mut Entry {
        &mut self.entries[id.index()]
    }
}
