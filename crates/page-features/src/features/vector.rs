//! The sparse feature vector.

use std::collections::hash_map::Entry as Slot;

use foldhash::HashMap;

use super::{FeatureKey, Group, hash_of};

/// A sparse vector of named counts, in the order in which they were first added.
///
/// ```
/// use page_features::{Features, Group};
///
/// const COLOUR: Group = Group::new("colour");
/// let mut features = Features::new();
/// features.add(COLOUR, "red");
/// features.add(COLOUR, "red");
/// assert_eq!(features.count("colour", "red"), 2);
/// ```
#[derive(Clone, Debug, Default)]
pub struct Features {
    entries: Vec<Entry>,
    positions: HashMap<FeatureKey, u32>,
    strings: String,
    is_nameless: bool,
}

#[derive(Clone, Debug)]
struct Entry {
    key: FeatureKey,
    group: Group,
    count: u32,
    /// The name, and then the word as written, lie end to end in `strings`.
    start: u32,
    name_end: u32,
    written_end: u32,
}

/// One entry of [`Features`].
#[derive(Clone, Copy, Debug)]
pub struct Feature<'a> {
    entry: &'a Entry,
    strings: &'a str,
}

impl Features {
    /// The most distinct features that one vector holds. Further ones are left out.
    pub const MAX_LEN: usize = 200_000;
    /// The longest name of a feature, in bytes. Longer ones are left out.
    pub const MAX_NAME_BYTES: usize = 200;

    /// An empty vector.
    pub fn new() -> Self {
        Self::default()
    }

    /// An empty vector that keeps keys and counts, and leaves every name empty. It is quicker to
    /// fill, and all that applying a model needs.
    pub fn without_names() -> Self {
        Self {
            is_nameless: true,
            ..Self::default()
        }
    }

    /// Empties the vector and keeps its memory, for the next page.
    pub fn clear(&mut self) {
        self.entries.clear();
        self.positions.clear();
        self.strings.clear();
    }

    /// Counts one more occurrence of a feature.
    #[inline]
    pub fn add(&mut self, group: Group, name: &str) {
        self.add_word(group, name, "");
    }

    /// As [`add`](Self::add), for a word that would make sense as a search query. The first
    /// spelling is kept, as [`Feature::written`].
    #[inline]
    pub fn add_word(&mut self, group: Group, stem: &str, written: &str) {
        self.add_hashed(&group, hash_of(stem), &[stem], written);
    }

    /// `hash` is that of the name, which comes in parts.
    #[inline]
    pub(super) fn add_hashed(&mut self, group: &Group, hash: u64, name: &[&str], written: &str) {
        let key = FeatureKey::of_hash(group, hash);
        match self.positions.entry(key) {
            Slot::Occupied(slot) => {
                let count = &mut self.entries[*slot.get() as usize].count;
                *count = count.saturating_add(1);
            }
            Slot::Vacant(slot) => {
                let length: usize = name.iter().map(|part| part.len()).sum();
                if length.max(written.len()) > Self::MAX_NAME_BYTES
                    || self.entries.len() >= Self::MAX_LEN
                {
                    return;
                }
                slot.insert(self.entries.len() as u32);
                let start = self.strings.len() as u32;
                let mut name_end = start;
                if !self.is_nameless {
                    self.strings.extend(name.iter().copied().chain([written]));
                    name_end += length as u32;
                }
                let written_end = self.strings.len() as u32;
                self.entries.push(Entry {
                    key,
                    group: *group,
                    count: 1,
                    start,
                    name_end,
                    written_end,
                });
            }
        }
    }

    /// How often a feature was added.
    pub fn count(&self, group: &str, name: &str) -> u32 {
        let position = self.positions.get(&FeatureKey::new(group, name));
        position.map_or(0, |&position| self.entries[position as usize].count)
    }

    /// How many distinct features it holds.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether it holds none.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// The distinct features.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Feature<'_>> + Clone {
        let strings = self.strings.as_str();
        self.entries
            .iter()
            .map(move |entry| Feature { entry, strings })
    }
}

impl<'a> Feature<'a> {
    /// Its group.
    #[inline]
    pub fn group(&self) -> Group {
        self.entry.group
    }

    /// Its name within the group.
    #[inline]
    pub fn name(&self) -> &'a str {
        &self.strings[self.entry.start as usize..self.entry.name_end as usize]
    }

    /// The word as the page first spells it, if it was added by [`Features::add_word`].
    pub fn written(&self) -> Option<&'a str> {
        let written = &self.strings[self.entry.name_end as usize..self.entry.written_end as usize];
        (!written.is_empty()).then_some(written)
    }

    /// How often it occurs: at least once.
    #[inline]
    pub fn count(&self) -> u32 {
        self.entry.count
    }

    /// The hash of its group and name.
    #[inline]
    pub fn key(&self) -> FeatureKey {
        self.entry.key
    }
}
