use std::collections::{HashMap, VecDeque};

use crate::{Genome, Individual, Score};

/// The scores of the genomes most lately evaluated.
///
/// The oldest leaves first, so what it holds depends on neither the hash nor the threads.
pub(crate) struct Cache<G> {
    capacity: usize,
    hash: fn(&G) -> u64,
    entries: VecDeque<(u64, Individual<G>)>,
    /// How many entries have left. An entry's number less this is its place in `entries`.
    evicted: usize,
    numbers: HashMap<u64, usize>,
}

impl<G: Genome> Cache<G> {
    pub fn new(capacity: usize, hash: fn(&G) -> u64) -> Self {
        Self {
            capacity,
            hash,
            entries: VecDeque::new(),
            evicted: 0,
            numbers: HashMap::new(),
        }
    }

    pub fn get(&self, genome: &G) -> Option<&Score> {
        self.find((self.hash)(genome), genome)
    }

    fn find(&self, hash: u64, genome: &G) -> Option<&Score> {
        let (_, entry) = &self.entries[self.numbers.get(&hash)? - self.evicted];
        (entry.genome == *genome).then_some(&entry.score)
    }

    pub fn insert(&mut self, genome: &G, score: &Score) {
        let hash = (self.hash)(genome);
        if self.find(hash, genome).is_none() {
            self.push(hash, Individual::new(genome.clone(), score.clone()));
        }
    }

    pub fn restore(&mut self, entries: Vec<Individual<G>>) {
        for entry in entries {
            self.push((self.hash)(&entry.genome), entry);
        }
    }

    fn push(&mut self, hash: u64, entry: Individual<G>) {
        if self.entries.len() == self.capacity
            && let Some((oldest, _)) = self.entries.pop_front()
        {
            if self.numbers.get(&oldest) == Some(&self.evicted) {
                self.numbers.remove(&oldest);
            }
            self.evicted += 1;
        }
        self.numbers.insert(hash, self.evicted + self.entries.len());
        self.entries.push_back((hash, entry));
    }

    pub fn clear(&mut self) {
        *self = Self::new(self.capacity, self.hash);
    }

    /// Oldest first.
    pub fn entries(&self) -> impl Iterator<Item = &Individual<G>> {
        self.entries.iter().map(|(_, entry)| entry)
    }
}
