//! The living state of one island.

use std::borrow::Cow;
use std::convert::Infallible;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::genome::are_equal;
use crate::population::{Key, ranks};
use crate::random::Purpose;
use crate::score::Standing;
use crate::workers::{Pace, Workers};
use crate::{Direction, Error, Genome, Individual, Island, Population, Random, Score};

/// These are bred in a row on one thread, which spreads the cost of seeding. Changing it changes every run.
const BROODS_PER_GENERATOR: usize = 4;

/// Where in a deme a genome lies.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Place {
    Member(usize),
    Probe(usize),
    Arrival(usize),
}

pub(crate) struct Deme<G> {
    /// The population, then the children. Losers become the next children's buffers, so a
    /// generation allocates nothing.
    genomes: Vec<G>,
    scores: Vec<Score>,
    keys: Vec<Key>,
    /// Whether any score has been infeasible. Until then a key is just the value, as an integer.
    constrained: bool,
    size: usize,
    offspring: usize,
    direction: Direction,
    pub probes: Vec<Individual<G>>,
    pub arrivals: Vec<Individual<G>>,
    pub stream: Stream,
    parents: Vec<usize>,
    /// Whether each child equals its parent.
    unchanged: Vec<AtomicBool>,
    /// The children that changed, and then those that did not.
    sorted: Vec<usize>,
    survivors: Vec<usize>,
    survives: Vec<bool>,
    pace: Pace,
}

/// An island's `ChaCha8Rng` stream, which gives each generation one key.
pub(crate) struct Stream {
    rng: ChaCha8Rng,
    pub key: u64,
}

impl Stream {
    pub fn new(seed: u64, island: usize, position: u64) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        rng.set_stream(island as u64);
        rng.set_word_pos(position.into());
        let key = rng.next_u64();
        Self { rng, key }
    }

    /// Where the current key lies in the stream, in 32-bit words.
    pub fn position(&self) -> u64 {
        (self.rng.get_word_pos() - 2) as u64
    }

    pub fn advance(&mut self) {
        self.key = self.rng.next_u64();
    }
}

impl<G> Deme<G> {
    #[inline]
    pub fn genome(&self, place: Place) -> &G {
        match place {
            Place::Member(index) => &self.genomes[index],
            Place::Probe(index) => &self.probes[index].genome,
            Place::Arrival(index) => &self.arrivals[index].genome,
        }
    }

    #[inline]
    pub fn scoring_rng(&self, place: Place) -> Random {
        let (purpose, index) = match place {
            Place::Member(index) => (Purpose::ScoreMember, index),
            Place::Probe(index) => (Purpose::ScoreProbe, index),
            Place::Arrival(index) => (Purpose::ScoreArrival, index),
        };
        Random::derive(self.stream.key, purpose, index)
    }

    pub fn score(&self, place: Place) -> &Score {
        match place {
            Place::Member(index) => &self.scores[index],
            Place::Probe(index) => &self.probes[index].score,
            Place::Arrival(index) => &self.arrivals[index].score,
        }
    }

    /// Returns the score's standing. Call `rank` after the last of a batch.
    #[inline(always)]
    pub fn set_score(&mut self, place: Place, score: Score) -> Standing {
        let standing = score.standing(self.direction);
        self.constrained |= !score.is_feasible();
        match place {
            Place::Member(index) => {
                (self.keys[index], self.scores[index]) = (standing as Key, score)
            }
            Place::Probe(index) => self.probes[index].score = score,
            Place::Arrival(index) => self.arrivals[index].score = score,
        }
        standing
    }

    /// Brings the keys in line with the scores.
    pub fn rank(&mut self) {
        if self.constrained {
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
            direction: self.direction,
            generation,
        }
    }
}

impl<G: Genome> Deme<G> {
    /// `genomes` is the whole population of an `island` that has been validated.
    pub fn new(
        island: &Island<G>,
        mut genomes: Vec<G>,
        direction: Direction,
        stream: Stream,
    ) -> Self {
        let offspring = island.replacement.offspring(island.size);
        let len = island.size + offspring.next_multiple_of(island.brood_size());
        genomes.resize(len, genomes[0].clone());
        Self {
            genomes,
            scores: vec![Score::UNSCORED; len],
            keys: vec![Key::MAX; len],
            constrained: false,
            size: island.size,
            offspring,
            direction,
            probes: Vec::new(),
            arrivals: Vec::new(),
            stream,
            parents: Vec::new(),
            unchanged: (island.size..len).map(|_| AtomicBool::new(false)).collect(),
            sorted: Vec::new(),
            survivors: Vec::new(),
            survives: Vec::new(),
            pace: Pace::default(),
        }
    }

    /// Selects parents and makes the children.
    pub fn breed(
        &mut self,
        island: &Island<G>,
        generation: u64,
        workers: &Workers,
    ) -> Result<(), Error> {
        let (size, key) = (self.size, self.stream.key);
        let (members, children) = self.genomes.split_at_mut(size);
        let population = Population {
            genomes: members,
            scores: &self.scores[..size],
            keys: Cow::Borrowed(&self.keys[..size]),
            probes: &self.probes,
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
        let litter_size = island.brood_size() * BROODS_PER_GENERATOR;
        let make = |mut start: usize, children: &mut [G], (): &mut ()| {
            for litter in children.chunks_mut(litter_size) {
                let (parents, unchanged) = (&parents[start..], &unchanged[start..]);
                let mut rng = Random::derive(key, Purpose::Brood, start);
                for (child, &parent) in litter.iter_mut().zip(parents) {
                    child.clone_from(&population.genomes[parent]);
                }
                island.breed(litter, &population, &mut rng);
                if let Some(repair) = &island.repair {
                    litter
                        .iter_mut()
                        .for_each(|child| repair.mutate(child, &mut rng));
                }
                // Compared here, while both are in the cache.
                for ((child, &parent), unchanged) in litter.iter().zip(parents).zip(unchanged) {
                    unchanged.store(are_equal(child, &population.genomes[parent]), Relaxed);
                }
                start += litter_size;
            }
            Ok::<(), Infallible>(())
        };
        let Ok(()) = workers.share(&mut self.pace, children, litter_size, &mut Vec::new(), make);
        Ok(())
    }

    /// Gives a child that equals its parent the parent's score, if `inherit`, and returns the others.
    pub fn sort_out_children(&mut self, inherit: bool) -> impl Iterator<Item = Place> {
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
        changed.map(move |child| Place::Member(size + child))
    }

    /// Asks the replacement who survives, and changes nothing yet.
    pub fn choose_survivors(&mut self, island: &Island<G>, generation: u64) -> Result<(), Error> {
        let len = self.size + self.offspring;
        let mut survivors = std::mem::take(&mut self.survivors);
        survivors.clear();
        let mut rng = Random::derive(self.stream.key, Purpose::Replacement, 0);
        island.replacement.survivors(
            &self.view(len, generation),
            self.size,
            &mut rng,
            &mut survivors,
        );
        check_choice("replacement", &survivors, self.size, len)?;

        self.survives.clear();
        self.survives.resize(len, false);
        for &index in &survivors {
            if std::mem::replace(&mut self.survives[index], true) {
                return Err(Error::Contract(format!(
                    "the replacement chose index {index} twice"
                )));
            }
        }
        self.survivors = survivors;
        Ok(())
    }

    /// Moves the surviving children into the places of the members that did not survive.
    pub fn replace(&mut self) {
        // Lists the members that go and then as many children that stay, without a branch: who
        // survives is unpredictable.
        let (movers, mut count) = (&mut self.survivors, 0);
        movers.resize(self.survives.len(), 0);
        for (index, &survives) in self.survives.iter().enumerate() {
            movers[count] = index;
            count += usize::from(survives == (index >= self.size));
        }
        let (vacant, promoted) = movers[..count].split_at(count / 2);
        for (&member, &child) in vacant.iter().zip(promoted) {
            self.genomes.swap(member, child);
            self.scores.swap(member, child);
            self.keys[member] = self.keys[child];
        }
    }

    /// Puts the arrivals in the places of these members.
    pub fn settle_arrivals(&mut self, displaced: &[usize]) {
        for (arrival, &member) in std::mem::take(&mut self.arrivals)
            .into_iter()
            .zip(displaced)
        {
            self.set_score(Place::Member(member), arrival.score);
            self.genomes[member] = arrival.genome;
        }
        self.rank();
    }
}

/// Holds an operator to choosing `count` indices below `len`.
pub(crate) fn check_choice(
    operator: &str,
    chosen: &[usize],
    count: usize,
    len: usize,
) -> Result<(), Error> {
    if chosen.len() != count {
        let got = chosen.len();
        return Err(Error::Contract(format!(
            "the {operator} chose {got} individuals, but was asked for {count}"
        )));
    }
    match chosen.iter().copied().max().filter(|&index| index >= len) {
        Some(index) => Err(Error::Contract(format!(
            "the {operator} chose index {index} among {len} individuals"
        ))),
        None => Ok(()),
    }
}
