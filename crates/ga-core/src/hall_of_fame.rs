use crate::score::Key;
use crate::{Direction, Genome, Individual, Score};

/// The best distinct genomes seen, best first; of equals, the earliest first.
pub(crate) struct HallOfFame<G> {
    capacity: usize,
    direction: Direction,
    pub members: Vec<Individual<G>>,
    /// The key to beat, once the hall is full.
    bar: Option<Key>,
}

impl<G: Genome> HallOfFame<G> {
    pub fn new(capacity: usize, direction: Direction) -> Self {
        Self {
            capacity,
            direction,
            members: Vec::new(),
            bar: None,
        }
    }

    #[inline]
    pub fn offer(&mut self, genome: &G, score: &Score) {
        let key = score.key(self.direction);
        if self.bar.is_none_or(|bar| key < bar) {
            self.admit(genome, score, key);
        }
    }

    fn admit(&mut self, genome: &G, score: &Score, key: Key) {
        let direction = self.direction;
        let rank = self
            .members
            .partition_point(|member| member.score.key(direction) <= key);
        match self
            .members
            .iter()
            .position(|member| member.genome == *genome)
        {
            Some(known) if known < rank => return,
            Some(known) => drop(self.members.remove(known)),
            None => self.members.truncate(self.capacity - 1),
        }
        self.members
            .insert(rank, Individual::new(genome.clone(), score.clone()));
        self.bar = self
            .members
            .get(self.capacity - 1)
            .map(|last| last.score.key(direction));
    }
}
