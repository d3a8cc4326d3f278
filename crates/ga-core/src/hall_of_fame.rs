use crate::score::Standing;
use crate::{Direction, Genome, Individual, Score};

/// The best distinct genomes seen, best first; of equals, the earliest first.
pub(crate) struct HallOfFame<G> {
    capacity: usize,
    direction: Direction,
    pub members: Vec<Individual<G>>,
    /// The standing to beat, once the hall is full.
    bar: Option<Standing>,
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
    pub fn has_room_for(&self, standing: Standing) -> bool {
        self.bar.is_none_or(|bar| standing < bar)
    }

    #[inline]
    pub fn offer(&mut self, genome: &G, score: &Score) {
        let standing = score.standing(self.direction);
        if self.has_room_for(standing) {
            self.admit(genome, score, standing);
        }
    }

    fn admit(&mut self, genome: &G, score: &Score, standing: Standing) {
        let direction = self.direction;
        let rank = self
            .members
            .partition_point(|member| member.score.standing(direction) <= standing);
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
            .map(|last| last.score.standing(direction));
    }
}
