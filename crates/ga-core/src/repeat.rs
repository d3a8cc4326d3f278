use crate::Score;

/// A genome that is evaluated again, with its mean so far.
pub(crate) struct Repeat<G> {
    pub genome: G,
    pub score: Score,
    pub samples: u64,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    /// The member at this index.
    Survivor(usize),
    /// A member of the hall of fame.
    InHall,
    /// One that may enter it.
    Challenger,
}

impl<G: Clone> Repeat<G> {
    pub fn new(genome: &G, score: Option<&Score>, role: Role) -> Self {
        Self {
            genome: genome.clone(),
            score: score.cloned().unwrap_or(Score::UNSCORED),
            samples: score.map_or(0, Score::samples),
            role,
        }
    }
}

impl<G> Repeat<G> {
    pub fn add_sample(&mut self, sample: Score) {
        match self.samples {
            0 => self.score = sample,
            _ => self.score.average_in(&sample),
        }
        self.samples = self.samples.saturating_add(1);
    }
}
