use crate::score::SortKey;
use crate::{Direction, Genome, Individual, Score};

/// The best distinct genomes seen, best first; of equals, the earliest first.
pub(crate) struct HallOfFame<G> {
    pub capacity: usize,
    direction: Direction,
    pub members: Vec<Individual<G>>,
    /// Once the hall is full, a sort key must be below this to have a chance.
    threshold: Option<SortKey>,
}

impl<G: Genome> HallOfFame<G> {
    pub fn new(capacity: usize, direction: Direction) -> Self {
        Self {
            capacity,
            direction,
            members: Vec::new(),
            threshold: None,
        }
    }

    #[inline]
    pub fn has_room_for(&self, sort_key: SortKey) -> bool {
        self.threshold.is_none_or(|threshold| sort_key < threshold)
    }

    #[inline]
    pub fn offer(&mut self, genome: &G, score: &Score) {
        let sort_key = score.sort_key(self.direction);
        if self.has_room_for(sort_key) {
            self.admit(genome, score);
        }
    }

    fn admit(&mut self, genome: &G, score: &Score) {
        let direction = self.direction;
        let rank = self
            .members
            .partition_point(|member| !score.is_better_than(&member.score, direction));
        if rank == self.capacity {
            return;
        }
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
        // With several objectives, an equal sort key may still win on a later one.
        self.threshold = self.last_place().map(|last| {
            let ties = last.has_several_objectives().into();
            last.sort_key(direction).saturating_add(ties)
        });
    }

    /// The score to beat, once the hall is full.
    fn last_place(&self) -> Option<&Score> {
        self.members.get(self.capacity - 1).map(Individual::score)
    }

    /// Empties the hall.
    pub fn take(&mut self) -> Vec<Individual<G>> {
        self.threshold = None;
        std::mem::take(&mut self.members)
    }
}
