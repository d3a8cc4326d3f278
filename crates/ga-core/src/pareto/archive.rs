use super::{crowding_distances, dominates};
use crate::score::ordered;
use crate::{Direction, Genome, Individual, Score};

/// The non-dominated individuals of a whole run, one for each point of the front.
pub(crate) struct Archive<G> {
    capacity: usize,
    direction: Direction,
    pub members: Vec<Individual<G>>,
}

impl<G: Genome> Archive<G> {
    pub fn new(capacity: usize, direction: Direction) -> Self {
        Self {
            capacity,
            direction,
            members: Vec::new(),
        }
    }

    pub fn offer(&mut self, genome: &G, score: &Score) {
        let direction = self.direction;
        let covers = |member: &Individual<G>| {
            dominates(&member.score, score, direction)
                || (member.score.violation_key() == score.violation_key()
                    && member.score.objectives() == score.objectives())
        };
        if !score.is_nan() && !self.members.iter().any(covers) {
            self.members
                .retain(|member| !dominates(score, &member.score, direction));
            self.members
                .push(Individual::new(genome.clone(), score.clone()));
        }
    }

    /// Drops the most crowded, one at a time so that a cluster is thinned and not emptied.
    pub fn prune(&mut self) {
        self.members
            .sort_by(|a, b| a.score.compare(&b.score, self.direction));
        while self.members.len() > self.capacity {
            let room = crowding_distances(self.members.iter().map(Individual::score));
            let tightest = (0..room.len())
                .rev()
                .min_by_key(|&index| ordered(room[index]));
            self.members.remove(tightest.unwrap_or(0));
        }
    }
}
