use std::borrow::Cow;
use std::cmp::Ordering;
use std::sync::OnceLock;

use crate::pareto::crowded_keys;
use crate::score::{Key, SortKey};
use crate::{Direction, Error, Memory, Score};

/// Keys for scores with any violations or objectives: their ranks, with equals sharing one.
pub(crate) fn ranks(scores: &[Score], direction: Direction) -> Vec<Key> {
    let mut order: Vec<_> = scores
        .iter()
        .map(|score| score.sort_key(direction))
        .zip(0..)
        .collect();
    let compare = |a: &(SortKey, usize), b: &(SortKey, usize)| {
        let in_full = || scores[a.1].compare(&scores[b.1], direction);
        a.0.cmp(&b.0).then_with(in_full)
    };
    order.sort_unstable_by(compare);
    let mut keys = vec![0; scores.len()];
    for (equals, rank) in order.chunk_by(|a, b| compare(a, b).is_eq()).zip(0..) {
        equals.iter().for_each(|&(_, index)| keys[index] = rank);
    }
    keys
}

/// A genome with its score.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Individual<G> {
    pub(crate) genome: G,
    pub(crate) score: Score,
}

impl<G> Individual<G> {
    pub(crate) fn new(genome: G, score: Score) -> Self {
        Self { genome, score }
    }

    /// The genome.
    pub fn genome(&self) -> &G {
        &self.genome
    }

    /// Its score.
    pub fn score(&self) -> &Score {
        &self.score
    }

    /// Takes the genome.
    pub fn into_genome(self) -> G {
        self.genome
    }
}

/// A view of scored genomes, in no particular order. Operators name them by index.
#[derive(Debug)]
pub struct Population<'a, G> {
    pub(crate) genomes: &'a [G],
    pub(crate) scores: &'a [Score],
    pub(crate) keys: Cow<'a, [Key]>,
    pub(crate) probes: &'a [Individual<G>],
    pub(crate) memory: Option<&'a Memory<G>>,
    pub(crate) order: OnceLock<Vec<usize>>,
    pub(crate) direction: Direction,
    pub(crate) generation: u64,
}

impl<'a, G> Population<'a, G> {
    /// A population of your own, to try an operator on.
    ///
    /// # Errors
    ///
    /// [`Error::Contract`] unless there is at least one genome, and one score for each.
    pub fn new(genomes: &'a [G], scores: &'a [Score], direction: Direction) -> Result<Self, Error> {
        if genomes.is_empty() || genomes.len() != scores.len() {
            return Err(Error::Contract(format!(
                "a population needs genomes with a score each, but got {} genomes and {} scores",
                genomes.len(),
                scores.len()
            )));
        }
        let keys = ranks(scores, direction).into();
        Ok(Self {
            genomes,
            scores,
            keys,
            probes: &[],
            memory: None,
            order: OnceLock::new(),
            direction,
            generation: 0,
        })
    }

    /// The number of individuals, which is at least 1.
    pub fn size(&self) -> usize {
        self.genomes.len()
    }

    /// The genomes.
    pub fn genomes(&self) -> &'a [G] {
        self.genomes
    }

    /// Their scores, in the same order.
    pub fn scores(&self) -> &'a [Score] {
        self.scores
    }

    /// The genomes from [`Selection::probes`](crate::Selection::probes), scored.
    pub fn probes(&self) -> &'a [Individual<G>] {
        self.probes
    }

    /// What the island's replacement remembered in the last generation, if anything.
    pub fn memory(&self) -> Option<&'a Memory<G>> {
        self.memory.filter(|memory| !memory.is_empty())
    }

    /// Whether high or low values are better.
    pub fn direction(&self) -> Direction {
        self.direction
    }

    /// The last generation that was completed, for operators that change with time.
    pub fn generation(&self) -> u64 {
        self.generation
    }

    /// Compares two individuals: `Less` means that `a` is the better.
    ///
    /// # Panics
    ///
    /// If an index is not below [`size`](Self::size).
    pub fn compare(&self, a: usize, b: usize) -> Ordering {
        self.keys[a].cmp(&self.keys[b])
    }

    /// The index of the best individual; the first of several equals.
    pub fn best(&self) -> usize {
        let keys = self.keys.iter().enumerate();
        keys.min_by_key(|&(_, key)| key)
            .map_or(0, |(index, _)| index)
    }

    /// All indices from best to worst; equals stay in their order.
    pub fn ranking(&self) -> Vec<usize> {
        let keys = &*self.keys;
        let mut order: Vec<usize> = (0..keys.len()).collect();
        order.sort_by_key(|&index| keys[index]);
        order
    }

    /// The [`ranking`](Self::ranking), worked out once for all the children of a generation.
    pub(crate) fn shared_ranking(&self) -> &[usize] {
        self.order.get_or_init(|| self.ranking())
    }

    /// The same individuals; with several objectives, ranked by Pareto front and then by room.
    pub(crate) fn by_all_objectives(self) -> Self {
        if !self.scores.iter().any(Score::has_several_objectives) {
            return self;
        }
        Self {
            keys: crowded_keys(self.scores, self.direction).into(),
            order: OnceLock::new(),
            ..self
        }
    }

    /// The same individuals, with the worst ranked first.
    pub(crate) fn reversed(&self) -> Self {
        Self {
            keys: self.keys.iter().map(|key| !key).collect(),
            direction: self.direction.reversed(),
            order: OnceLock::new(),
            ..*self
        }
    }

    /// Those that share the best one's constraint violation: the feasible, if there are any.
    pub(crate) fn contenders(&self) -> Vec<usize> {
        let violation_key = self.scores[self.best()].violation_key();
        (0..self.size())
            .filter(|&index| self.scores[index].violation_key() == violation_key)
            .collect()
    }
}
