//! Every URL that the crawl has met, in little memory: some 40 bytes beside its path.

use std::hash::BuildHasher;
use std::io;
use std::ops::{Index, IndexMut};

use hashbrown::HashTable;
use indexmap::IndexSet;
use url::Url;

use super::entry::Entry;
use crate::normalize::split_origin;
use crate::policy::{Candidate, UrlId};
use crate::saved;

/// Of a place's 64 bits, these hold where the path ends. The others number its origin.
const END_BITS: u32 = 40;
const MAX_ORIGINS: usize = 1 << (64 - END_BITS);

#[derive(Debug)]
pub(super) struct Urls {
    /// The first is empty. It serves whole URLs, once the numbers have run out.
    origins: IndexSet<Box<str>, foldhash::fast::RandomState>,
    /// What follows the origins, end to end.
    paths: String,
    places: Vec<u64>,
    entries: Vec<Entry>,
    ids: HashTable<UrlId>,
    hasher: foldhash::fast::RandomState,
}

impl Default for Urls {
    fn default() -> Self {
        Self {
            origins: [Box::default()].into_iter().collect(),
            paths: String::new(),
            places: Vec::new(),
            entries: Vec::new(),
            ids: HashTable::new(),
            hasher: Default::default(),
        }
    }
}

impl Urls {
    pub fn find(&self, url: &str) -> Option<UrlId> {
        let parts = split_origin(url);
        let hash = self.hasher.hash_one(parts);
        self.ids.find(hash, |&id| self.parts(id) == parts).copied()
    }

    /// Adds a URL that is not yet here.
    pub fn add(&mut self, url: &str, entry: Entry) -> UrlId {
        if self.ids.len() == self.ids.capacity() {
            self.index_all(self.len() + 1);
        }
        let (origin, _) = split_origin(url);
        let origin = match self.origins.get_index_of(origin) {
            Some(origin) => origin,
            None if self.origins.len() == MAX_ORIGINS => 0,
            None => self.origins.insert_full(origin.into()).0,
        };
        self.paths.push_str(&url[self.origins[origin].len()..]);
        self.places
            .push((origin as u64) << END_BITS | self.paths.len() as u64);
        let id = UrlId::new(self.entries.len() as u32);
        self.entries.push(entry);
        self.list(id);
        id
    }

    /// Builds the table anew. Left to grow by itself, it would read the paths in no order, and
    /// keep its old memory meanwhile.
    fn index_all(&mut self, capacity: usize) {
        self.ids = HashTable::new();
        self.ids = HashTable::with_capacity(capacity);
        self.ids().for_each(|id| self.list(id));
    }

    fn list(&mut self, id: UrlId) {
        let mut ids = std::mem::take(&mut self.ids);
        let hash = |id: &UrlId| self.hasher.hash_one(self.parts(*id));
        ids.insert_unique(hash(&id), id, hash);
        self.ids = ids;
    }

    fn parts(&self, id: UrlId) -> (&str, &str) {
        let end = |index: usize| (self.places[index] & ((1 << END_BITS) - 1)) as usize;
        let start = id.index().checked_sub(1).map_or(0, end);
        let path = &self.paths[start..end(id.index())];
        match (self.places[id.index()] >> END_BITS) as usize {
            0 => split_origin(path),
            origin => (&self.origins[origin], path),
        }
    }

    pub fn text(&self, id: UrlId) -> String {
        let (origin, path) = self.parts(id);
        [origin, path].concat()
    }

    /// As [`text`](Self::text), with no allocation.
    pub fn text_in<'a>(&self, id: UrlId, buffer: &'a mut String) -> &'a str {
        let (origin, path) = self.parts(id);
        buffer.clear();
        buffer.push_str(origin);
        buffer.push_str(path);
        buffer
    }

    /// The host, with its port if it names one.
    pub fn authority(&self, id: UrlId) -> &str {
        let (origin, _) = self.parts(id);
        origin.rsplit('/').next().unwrap_or(origin)
    }

    /// `None` only for what a damaged store gave.
    pub fn url(&self, id: UrlId) -> Option<Url> {
        self.text(id).parse().ok()
    }

    pub fn candidate(&self, id: UrlId) -> Candidate {
        Candidate::new(id, self[id].depth)
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn ids(&self) -> impl Iterator<Item = UrlId> + use<> {
        (0..self.entries.len() as u32).map(UrlId::new)
    }

    pub fn save(&self, out: &mut dyn io::Write) -> io::Result<()> {
        saved::write_list(out, self.origins.iter())?;
        saved::write_bytes(out, self.paths.as_bytes())?;
        saved::write_list(out, self.places.iter().map(|place| place.to_le_bytes()))?;
        saved::write_list(out, self.entries.iter().map(|entry| entry.to_saved()))
    }

    pub fn load(input: &mut dyn io::Read) -> io::Result<Self> {
        let mut urls = Self {
            origins: saved::read_list(input, |origin: Box<str>| origin)?,
            paths: String::from_utf8(saved::read_bytes(input)?).map_err(io::Error::other)?,
            places: saved::read_list(input, u64::from_le_bytes)?,
            entries: saved::read_list(input, Entry::from_saved)?,
            ..Self::default()
        };
        urls.index_all(urls.len());
        Ok(urls)
    }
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
