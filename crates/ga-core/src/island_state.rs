//! The living state of one island.

use std::borrow::Cow;
use std::convert::Infallible;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::error::check_choice;
use crate::genome::are_equal;
use crate::population::ranks;
use crate::random::Purpose;
use crate::repeat::Repeat;
use crate::score::{Key, SortKey};
use crate::slot::{Pending, Slot};
use crate::stream::Stream;
use crate::workers::{UnitCost, Workers};
use crate::{
    Borrowing, Direction, Error, Genome, Individual, Island, Memory, Population, Random, Score,
};

/// These are bred in a row on one thread, which spreads the cost of seeding. Changing it changes every run.
const BROODS_PER_GENERATOR: usize = 4;

/// Who stands before the replacement, beside the population.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Pool {
    Founders,
    Children,
    WithArrivals,
}

pub(crate) struct IslandState<G> {
    /// The population, then the children. Losers become the next children's buffers, so a
    /// generation allocates nothing.
    genomes: Vec<G>,
    scores: Vec<Score>,
    keys: Vec<Key>,
    /// Whether any score has been infeasible or had several objectives. Until then a key is just
    /// the value, as an integer.
    needs_ranks: bool,
    size: usize,
    offspring: usize,
    direction: Direction,
    pub probes: Vec<Individual<G>>,
    pub arrivals: Vec<Individual<G>>,
    pub repeats: Vec<Repeat<G>>,
    pub memory: Memory<G>,
    /// The memory as the replacement left it, until the generation completes.
    next_memory: Memory<G>,
    pub stream: Stream,
    parents: Vec<usize>,
    /// Whether each child equals its parent.
    unchanged: Vec<AtomicBool>,
    /// The children that changed, and then those that did not.
    sorted: Vec<usize>,
    survivors: Vec<usize>,
    survives: Vec<bool>,
    cost: UnitCost,
}

impl<G> IslandState<G> {
    #[inline]
    pub fn genome(&self, place: Slot) -> &G {
        match place {
            Slot::Member(index) => &self.genomes[index],
            Slot::Probe(index) => &self.probes[index].genome,
            Slot::Arrival(index) => &self.arrivals[index].genome,
            Slot::Repeat(index, _) => &self.repeats[index as usize].genome,
        }
    }

    #[inline]
    pub fn scoring_rng(&self, place: Slot) -> Random {
        let (purpose, index) = match place {
            Slot::Member(index) => (Purpose::ScoreMember, index),
            Slot::Probe(index) => (Purpose::ScoreProbe, index),
            Slot::Arrival(index) => (Purpose::ScoreArrival, index),
            Slot::Repeat(_, draw) => (Purpose::ScoreRepeat, draw as usize),
        };
        Random::derive(self.stream.key, purpose, index)
    }

    pub fn score(&self, place: Slot) -> &Score {
        match place {
            Slot::Member(index) => &self.scores[index],
            Slot::Probe(index) => &self.probes[index].score,
            Slot::Arrival(index) => &self.arrivals[index].score,
            Slot::Repeat(index, _) => &self.repeats[index as usize].score,
        }
    }

    /// As `set_score`, for some of a batch. Returns the lowest sort key.
    #[inline]
    pub fn set_scores(&mut self, pending: &[Pending], scores: &mut [Score]) -> SortKey {
        // Most scores are a child's, and a bare number. Those have a loop of their own.
        let (keys, own, direction) = (&mut self.keys[..], &mut self.scores[..], self.direction);
        let (mut lowest, mut taken) = (Key::MAX, 0);
        for (entry, score) in pending.iter().zip(&*scores) {
            let (Slot::Member(index), Some(key)) = (entry.place, score.plain_key(direction)) else {
                break;
            };
            (keys[index], own[index]) = (key, Score::new(score.value()));
            (lowest, taken) = (lowest.min(key), taken + 1);
        }
        let rest = pending[taken..].iter().zip(&mut scores[taken..]);
        let rest = rest.map(|(entry, score)| {
            self.set_score(entry.place, std::mem::replace(score, Score::UNSCORED))
        });
        rest.fold(
            if taken > 0 {
                lowest.into()
            } else {
                SortKey::MAX
            },
            SortKey::min,
        )
    }

    /// Returns the score's sort key. Call `rank` after the last of a batch.
    pub fn set_score(&mut self, place: Slot, score: Score) -> SortKey {
        let sort_key = score.sort_key(self.direction);
        self.needs_ranks |= !score.is_feasible() | score.has_several_objectives();
        match place {
            Slot::Member(index) => {
                (self.keys[index], self.scores[index]) = (sort_key as Key, score)
            }
            Slot::Probe(index) => self.probes[index].score = score,
            Slot::Arrival(index) => self.arrivals[index].score = score,
            Slot::Repeat(index, _) => self.repeats[index as usize].add_sample(score),
        }
        sort_key
    }

    /// Brings the keys in line with the scores.
    pub fn rank(&mut self) {
        if self.needs_ranks {
            self.keys = ranks(&self.scores, self.direction);
        }
    }

    pub fn population(&self, generation: u64) -> Population<'_, G> {
        self.view(self.size, generation)
    }

    fn view(&self, len: usize, generation: u64) -> Population<'_, G> {
        Population {
            genomes: &self.genomes[..len],
            scores: &self.scores[..len],
            keys: Cow::Borrowed(&self.keys[..len]),
            probes: &self.probes,
            memory: Some(&self.memory),
            order: OnceLock::new(),
            direction: self.direction,
            generation,
        }
    }
}

impl<G: Genome> IslandState<G> {
    /// `genomes` is the whole population of an `island` that has been validated.
    pub fn new(
        island: &Island<G, Borrowing<'_>>,
        genomes: Vec<G>,
        direction: Direction,
        stream: Stream,
    ) -> Self {
        let mut state = Self {
            size: genomes.len(),
            genomes,
            scores: Vec::new(),
            keys: Vec::new(),
            needs_ranks: false,
            offspring: 0,
            direction,
            probes: Vec::new(),
            arrivals: Vec::new(),
            repeats: Vec::new(),
            memory: Memory::default(),
            next_memory: Memory::default(),
            stream,
            parents: Vec::new(),
            unchanged: Vec::new(),
            sorted: Vec::new(),
            survivors: Vec::new(),
            survives: Vec::new(),
            cost: UnitCost::default(),
        };
        state.make_room_for_children(island);
        state
    }

    fn make_room_for_children(&mut self, island: &Island<G, Borrowing<'_>>) {
        self.offspring = island.replacement.offspring(self.size);
        let bred = self.offspring.next_multiple_of(island.brood_size());
        self.unchanged.resize_with(bred, AtomicBool::default);
        self.reserve(self.size + bred);
    }

    fn reserve(&mut self, len: usize) {
        if len > self.scores.len() {
            self.genomes.resize(len, self.genomes[0].clone());
            self.scores.resize(len, Score::UNSCORED);
            self.keys.resize(len, Key::MAX);
        }
    }

    /// Forgets every score, and all that was learned from them.
    pub fn forget(&mut self) {
        self.scores.fill(Score::UNSCORED);
        self.keys.fill(Key::MAX);
        self.memory = Memory::default();
        self.probes.clear();
        self.arrivals.clear();
        self.repeats.clear();
    }

    /// Selects parents and makes the children.
    pub fn breed(
        &mut self,
        island: &Island<G, Borrowing<'_>>,
        generation: u64,
        workers: &Workers,
    ) -> Result<(), Error> {
        let (size, key) = (self.size, self.stream.key);
        let (members, spare) = self.genomes.split_at_mut(size);
        let children = &mut spare[..self.unchanged.len()];
        let population = Population {
            genomes: members,
            scores: &self.scores[..size],
            keys: Cow::Borrowed(&self.keys[..size]),
            probes: &self.probes,
            memory: Some(&self.memory),
            order: OnceLock::new(),
            direction: self.direction,
            generation,
        };
        let mut rng = Random::derive(key, Purpose::Selection, 0);
        self.parents.clear();
        island
            .selection
            .select(&population, children.len(), &mut rng, &mut self.parents);
        check_choice("selection", &self.parents, children.len(), size)?;

        let (parents, unchanged) = (&self.parents, &self.unchanged);
        let group_size = island.brood_size() * BROODS_PER_GENERATOR;
        let make = |mut start: usize, children: &mut [G], (): &mut ()| {
            for group in children.chunks_mut(group_size) {
                let (parents, unchanged) = (&parents[start..], &unchanged[start..]);
                let mut rng = Random::derive(key, Purpose::Brood, start);
                for (child, &parent) in group.iter_mut().zip(parents) {
                    child.clone_from(&population.genomes[parent]);
                }
                island.breed(start, group, &population, &mut rng);
                // Compared here, while both are in the cache.
                for ((child, &parent), unchanged) in group.iter().zip(parents).zip(unchanged) {
                    unchanged.store(are_equal(child, &population.genomes[parent]), Relaxed);
                }
                start += group_size;
            }
            Ok::<(), Infallible>(())
        };
        let Ok(()) = workers.share(&mut self.cost, children, group_size, &mut Vec::new(), make);
        Ok(())
    }

    /// Gives a child that equals its parent the parent's score, if `inherit`, and returns the others.
    pub fn children_to_score(&mut self, inherit: bool) -> impl Iterator<Item = Slot> {
        // Without a branch, since who changed is unpredictable: each child is written to both
        // lists, and only one of them grows.
        self.sorted.resize(2 * self.offspring, 0);
        let (changed, same) = self.sorted.split_at_mut(self.offspring);
        let mut inherited = 0;
        for (child, unchanged) in self.unchanged[..self.offspring].iter_mut().enumerate() {
            (changed[child - inherited], same[inherited]) = (child, child);
            inherited += usize::from(inherit & *unchanged.get_mut());
        }
        let size = self.size;
        for &child in &same[..inherited] {
            let parent = self.parents[child];
            self.scores[size + child] = self.scores[parent].clone();
            self.keys[size + child] = self.keys[parent];
        }
        let changed = changed[..self.offspring - inherited].iter();
        changed.map(move |child| Slot::Member(size + child))
    }

    /// Asks the replacement who survives from the `pool`, and changes nothing yet.
    pub fn choose_survivors(
        &mut self,
        island: &Island<G, Borrowing<'_>>,
        pool: Pool,
        generation: u64,
    ) -> Result<(), Error> {
        let (replacement, mut len) = (&island.replacement, self.size);
        if pool == Pool::Founders {
            let mut usable = self.scores[..len].iter().filter(|score| !score.is_nan());
            usable.try_for_each(|score| replacement.validate_score(score))?;
        } else {
            len += self.offspring;
        }
        if pool == Pool::WithArrivals {
            self.reserve(len + self.arrivals.len());
            for index in 0..self.arrivals.len() {
                self.genomes[len].clone_from(&self.arrivals[index].genome);
                self.set_score(Slot::Member(len), self.arrivals[index].score.clone());
                len += 1;
            }
        }
        self.rank();

        let mut survivors = std::mem::take(&mut self.survivors);
        let mut memory = std::mem::take(&mut self.next_memory);
        survivors.clear();
        memory.clone_from(&self.memory);
        let is_archive = replacement.is_archive();
        if pool == Pool::Founders && !is_archive {
            survivors.extend(0..len);
        } else {
            let mut rng = Random::derive(self.stream.key, Purpose::Replacement, 0);
            let pool = self.view(len, generation);
            replacement.survivors_with_memory(
                &pool,
                self.size,
                &mut memory,
                &mut rng,
                &mut survivors,
            );
        }
        let wanted = if is_archive {
            survivors.len().max(1)
        } else {
            self.size
        };
        check_choice("replacement", &survivors, wanted, len)?;

        self.survives.clear();
        self.survives.resize(len, false);
        for &index in &survivors {
            if std::mem::replace(&mut self.survives[index], true) {
                return Err(Error::Contract(format!(
                    "the replacement chose index {index} twice"
                )));
            }
        }
        (self.survivors, self.next_memory) = (survivors, memory);
        Ok(())
    }

    /// The places of those chosen to survive, each with whether it is of the old population.
    pub fn chosen(&self) -> impl Iterator<Item = (usize, bool)> {
        self.survivors
            .iter()
            .map(|&index| (index, index < self.size))
    }

    /// Moves the survivors into the places of those that did not survive. Both keep their order,
    /// so where each child competes with one member, it takes that member's place.
    pub fn replace(&mut self, island: &Island<G, Borrowing<'_>>) {
        let size = self.survivors.len();
        // Lists the members that go and then as many children that stay, without a branch: who
        // survives is unpredictable.
        let (movers, mut count) = (&mut self.survivors, 0);
        movers.resize(self.survives.len(), 0);
        for (index, &survives) in self.survives.iter().enumerate() {
            movers[count] = index;
            count += usize::from(survives == (index >= size));
        }
        let (vacant, promoted) = movers[..count].split_at(count / 2);
        for (&member, &child) in vacant.iter().zip(promoted) {
            self.genomes.swap(member, child);
            self.scores.swap(member, child);
            self.keys[member] = self.keys[child];
        }
        std::mem::swap(&mut self.memory, &mut self.next_memory);
        if size != self.size {
            self.size = size;
            self.make_room_for_children(island);
        }
    }

    /// Puts the arrivals in the places of these members.
    pub fn settle_arrivals(&mut self, displaced: &[usize]) {
        for (arrival, &member) in std::mem::take(&mut self.arrivals)
            .into_iter()
            .zip(displaced)
        {
            self.set_score(Slot::Member(member), arrival.score);
            self.genomes[member] = arrival.genome;
        }
        self.rank();
    }
}
