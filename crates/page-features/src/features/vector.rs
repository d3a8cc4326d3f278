//! The sparse feature vector.

use std::collections::hash_map::Entry as Slot;
use std::hash::{BuildHasher, Hasher};
use std::ops::Range;

use foldhash::HashMap;
use foldhash::fast::FixedState;

/// A family of features, such as the words of the title. A model weighs each family as a whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Group {
    name: &'static str,
    seed: u64,
}

impl Group {
    /// The group of this name.
    pub const fn new(name: &'static str) -> Self {
        Self {
            name,
            seed: seed_of(name),
        }
    }

    /// Its name.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The hash of its name.
    #[inline]
    pub fn key(&self) -> FeatureKey {
        FeatureKey(self.seed)
    }
}

/// A 64-bit hash of a feature's group and name, for fast look-ups. It may differ between builds:
/// store the names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FeatureKey(u64);

impl FeatureKey {
    /// The key of the feature `name` in the group `group`.
    pub fn new(group: &str, name: &str) -> Self {
        Self::seeded(seed_of(group), name)
    }

    /// The [`Group::key`] of the group of this name.
    pub fn of_group(group: &str) -> Self {
        Self(seed_of(group))
    }

    #[inline]
    fn seeded(seed: u64, name: &str) -> Self {
        Self(hash_of(name) ^ seed)
    }
}

#[inline]
pub(crate) fn hash_of(name: &str) -> u64 {
    let mut hasher = FixedState::default().build_hasher();
    hasher.write(name.as_bytes());
    hasher.write_usize(name.len());
    hasher.finish()
}

/// FNV-1a, since it must run in a constant.
const fn seed_of(group: &str) -> u64 {
    let (mut seed, mut at) = (0xCBF2_9CE4_8422_2325_u64, 0);
    while at < group.len() {
        seed = (seed ^ group.as_bytes()[at] as u64).wrapping_mul(0x100_0000_01B3);
        at += 1;
    }
    seed
}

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
}

#[derive(Clone, Debug)]
struct Entry {
    key: FeatureKey,
    group: Group,
    count: u32,
    /// The name, and then the word as written, lie end to end in `strings`.
    name: Range<u32>,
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
        let key = FeatureKey::seeded(group.seed, stem);
        match self.positions.entry(key) {
            Slot::Occupied(slot) => {
                let count = &mut self.entries[*slot.get() as usize].count;
                *count = count.saturating_add(1);
            }
            Slot::Vacant(slot) => {
                let too_long = stem.len().max(written.len()) > Self::MAX_NAME_BYTES;
                if too_long || self.entries.len() >= Self::MAX_LEN {
                    return;
                }
                slot.insert(self.entries.len() as u32);
                let start = self.strings.len() as u32;
                self.strings.push_str(stem);
                self.strings.push_str(written);
                self.entries.push(Entry {
                    key,
                    group,
                    count: 1,
                    name: start..start + stem.len() as u32,
                    written_end: self.strings.len() as u32,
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
        &self.strings[self.entry.name.start as usize..self.entry.name.end as usize]
    }

    /// The word as the page first spells it, if it was added by [`Features::add_word`].
    pub fn written(&self) -> Option<&'a str> {
        let written = &self.strings[self.entry.name.end as usize..self.entry.written_end as usize];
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
