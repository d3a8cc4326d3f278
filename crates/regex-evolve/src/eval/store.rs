//! The bitmaps that an evaluator has made, found again by what they were made of.
//!
//! A pattern is evaluated from its end, so patterns that end alike ask for the same passes.

use fearless_simd::Level;
use foldhash::HashMap;

use super::bitmap::{Bitmap, Pass};
use super::corpus::{ANY_CHARACTER, BEYOND_ASCII, Corpus, FIRST_MADE, GROUPS, Id, NOWHERE};
use crate::pattern::charset::CharSet;

/// The cache starts afresh at this size, which keeps it near the processor.
const CACHE_BYTES: usize = 4 << 20;
const MIN_BITMAPS: usize = 64;
const MAX_BITMAPS: usize = 2048;

#[derive(Debug)]
pub(super) struct Store {
    level: Level,
    corpus: u64,
    /// The first `used` are in use, and the rest wait to be overwritten.
    made: Vec<Bitmap>,
    used: usize,
    passes: HashMap<(Pass, Id, Id), Id>,
    classes: HashMap<CharSet, Id>,
}

impl Default for Store {
    fn default() -> Self {
        Self {
            level: Level::new(),
            corpus: 0,
            made: Vec::new(),
            used: 0,
            passes: HashMap::default(),
            classes: HashMap::default(),
        }
    }
}

impl Store {
    /// Makes room for one more pattern. Ids from before the call are void.
    pub(super) fn prepare(&mut self, corpus: &Corpus) {
        let capacity = (CACHE_BYTES * 8 / corpus.bits()).clamp(MIN_BITMAPS, MAX_BITMAPS);
        if self.corpus != corpus.identity {
            self.made.clear();
        } else if self.used < capacity && self.passes.len() < 4 * MAX_BITMAPS {
            return;
        }
        self.corpus = corpus.identity;
        self.used = 0;
        self.passes.clear();
        self.classes.clear();
    }

    pub(super) fn level(&self) -> Level {
        self.level
    }

    #[inline]
    pub(super) fn get<'a>(&'a self, corpus: &'a Corpus, id: Id) -> &'a Bitmap {
        match id.checked_sub(FIRST_MADE) {
            Some(index) => &self.made[index as usize],
            None => &corpus.bitmaps[id as usize],
        }
    }

    pub(super) fn pass(&mut self, corpus: &Corpus, pass: Pass, left: Id, right: Id) -> Id {
        match (pass, left, right) {
            (Pass::Or, NOWHERE, other) | (Pass::Or | Pass::AndNot, other, NOWHERE) => return other,
            (_, NOWHERE, _) | (_, _, NOWHERE) => return NOWHERE,
            _ => {}
        }
        if let Some(&id) = self.passes.get(&(pass, left, right)) {
            return id;
        }
        let mut result = self.spare(corpus);
        result.assign(
            self.level,
            pass,
            self.get(corpus, left),
            self.get(corpus, right),
        );
        let id = self.keep(result);
        self.passes.insert((pass, left, right), id);
        id
    }

    fn spare(&mut self, corpus: &Corpus) -> Bitmap {
        if self.used == self.made.len() {
            self.made.push(Bitmap::new(corpus.bits()));
        }
        std::mem::take(&mut self.made[self.used])
    }

    fn keep(&mut self, bitmap: Bitmap) -> Id {
        let is_empty = bitmap.is_empty();
        self.made[self.used] = bitmap;
        if is_empty {
            return NOWHERE;
        }
        self.used += 1;
        FIRST_MADE + self.used as Id - 1
    }

    /// The positions that hold a member of `set`.
    pub(super) fn class(&mut self, corpus: &Corpus, set: &CharSet) -> Id {
        if set.ascii().is_power_of_two() && set.wide().is_empty() {
            return set.ascii().trailing_zeros();
        }
        if let Some(&id) = self.classes.get(set) {
            return id;
        }
        let id = if set.contains(char::MAX) {
            let outside = self.union(corpus, &set.complement());
            self.pass(corpus, Pass::AndNot, ANY_CHARACTER, outside)
        } else {
            self.union(corpus, set)
        };
        self.classes.insert(set.clone(), id);
        id
    }

    fn union(&mut self, corpus: &Corpus, set: &CharSet) -> Id {
        let mut union = NOWHERE;
        let mut rest = set.ascii();
        for (group, id) in GROUPS {
            if rest & group == group {
                union = self.pass(corpus, Pass::Or, union, id);
                rest &= !group;
            }
        }
        while rest != 0 {
            let id = rest.trailing_zeros();
            rest &= rest - 1;
            if !corpus.bitmaps[id as usize].is_empty() {
                union = self.pass(corpus, Pass::Or, union, id);
            }
        }
        if set.wide().is_empty() || corpus.bitmaps[BEYOND_ASCII as usize].is_empty() {
            return union;
        }
        let mut members = self.spare(corpus);
        members.assign(
            self.level,
            Pass::Or,
            self.get(corpus, union),
            self.get(corpus, NOWHERE),
        );
        for (position, _) in corpus.wide_characters().filter(|wide| set.contains(wide.1)) {
            members.insert(corpus.flip(position));
        }
        self.keep(members)
    }
}
