//! Many feature vectors, with each feature's name kept once.

use foldhash::HashMap;
use page_features::{Feature, FeatureKey, Features, Group};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Cell {
    pub feature: u32,
    pub count: u32,
}

#[derive(Clone, Debug)]
struct Entry {
    group: u32,
    name_end: usize,
}

/// Groups and features are numbered as they first appear.
#[derive(Clone, Debug, Default)]
pub(crate) struct Corpus {
    groups: Vec<&'static str>,
    ids: HashMap<FeatureKey, u32>,
    entries: Vec<Entry>,
    names: String,
    /// For words, the leading spelling and its lead in a running majority vote.
    spellings: HashMap<u32, (String, u32)>,
    rows: Vec<Box<[Cell]>>,
}

impl Corpus {
    /// Adds a row and returns its number.
    pub fn push(&mut self, features: &Features) -> usize {
        let row = features.iter().map(|feature| {
            let id = self.intern(&feature);
            if let Some(written) = feature.written() {
                self.vote(id, written);
            }
            Cell {
                feature: id,
                count: feature.count(),
            }
        });
        let row = row.collect();
        self.rows.push(row);
        self.rows.len() - 1
    }

    fn intern(&mut self, feature: &Feature<'_>) -> u32 {
        *self.ids.entry(feature.key()).or_insert_with(|| {
            let name = feature.group().name();
            let group = self
                .groups
                .iter()
                .position(|&known| known == name)
                .unwrap_or_else(|| {
                    self.groups.push(name);
                    self.groups.len() - 1
                });
            self.names.push_str(feature.name());
            self.entries.push(Entry {
                group: group as u32,
                name_end: self.names.len(),
            });
            self.entries.len() as u32 - 1
        })
    }

    fn vote(&mut self, id: u32, written: &str) {
        let (leader, lead) = self.spellings.entry(id).or_default();
        if leader.eq_ignore_ascii_case(written) {
            *lead += 1;
        } else if *lead == 0 {
            written.clone_into(leader);
            *lead = 1;
        } else {
            *lead -= 1;
        }
    }

    pub fn groups(&self) -> &[&'static str] {
        &self.groups
    }

    pub fn feature_count(&self) -> usize {
        self.entries.len()
    }

    pub fn find(&self, key: FeatureKey) -> Option<u32> {
        self.ids.get(&key).copied()
    }

    pub fn group_of(&self, feature: u32) -> usize {
        self.entries[feature as usize].group as usize
    }

    pub fn name(&self, feature: u32) -> &str {
        let before = feature.checked_sub(1);
        let start = before.map_or(0, |before| self.entries[before as usize].name_end);
        &self.names[start..self.entries[feature as usize].name_end]
    }

    pub fn spelling(&self, feature: u32) -> Option<&str> {
        self.spellings
            .get(&feature)
            .map(|(leader, _)| leader.as_str())
    }

    /// A row as the vector that it was made from.
    pub fn features(&self, row: usize) -> Features {
        let mut features = Features::without_names();
        for cell in self.row(row) {
            let group = Group::new(self.groups[self.group_of(cell.feature)]);
            (0..cell.count).for_each(|_| features.add(group, self.name(cell.feature)));
        }
        features
    }

    pub fn row(&self, row: usize) -> &[Cell] {
        &self.rows[row]
    }
}
