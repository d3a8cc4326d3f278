//! A hash table of weights that is laid out for the cache.
//!
//! Scoring a page is mostly waiting for memory. Here a key and its weights lie side by side, and a
//! page's slots can be fetched together ahead of their use, which a general hash map does not allow.

use std::hash::BuildHasher;
use std::hint::black_box;

use foldhash::fast::RandomState;
use page_features::FeatureKey;

use super::arithmetic::LANES;

pub(super) type Row = [i16; LANES];

/// Open addressing with linear probing, less than half full.
#[derive(Clone, Debug)]
pub(super) struct Table {
    slots: Vec<Option<(FeatureKey, Row)>>,
    /// Random, so that no model file can choose its keys to collide.
    hasher: RandomState,
}

impl Table {
    pub fn new(rows: Vec<(FeatureKey, Row)>) -> Self {
        let slots = vec![None; (2 * rows.len() + 1).next_power_of_two()];
        let mut table = Self {
            slots,
            hasher: RandomState::default(),
        };
        for (key, row) in rows {
            let place = table.place(key);
            table.slots[place] = Some((key, row));
        }
        table
    }

    #[inline]
    fn home(&self, key: FeatureKey) -> usize {
        self.hasher.hash_one(key) as usize & (self.slots.len() - 1)
    }

    /// Where the key is, or would go.
    #[inline]
    fn place(&self, key: FeatureKey) -> usize {
        let mut place = self.home(key);
        while self.slots[place]
            .as_ref()
            .is_some_and(|(other, _)| *other != key)
        {
            place = (place + 1) & (self.slots.len() - 1);
        }
        place
    }

    #[inline]
    pub fn get(&self, key: FeatureKey) -> Option<&Row> {
        self.slots[self.place(key)].as_ref().map(|(_, row)| row)
    }

    /// Reads each key's first slot. No branch depends on what it finds, so the reads overlap.
    #[inline]
    pub fn prefetch(&self, keys: impl Iterator<Item = FeatureKey>) {
        let mut filled = 0;
        for key in keys {
            filled += usize::from(self.slots[self.home(key)].is_some());
        }
        black_box(filled);
    }
}
