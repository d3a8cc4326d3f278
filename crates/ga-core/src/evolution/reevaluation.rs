//! Further evaluations under a noisy fitness, after a generation's survivors are chosen.
//!
//! They are made on copies, so that the last completed generation stays whole until they are in.

use super::{Evolution, Stage};
use crate::island_state::IslandState;
use crate::repeat::{Repeat, Role};
use crate::slot::{Pending, Slot};
use crate::{Borrowing, Genome, Score};

/// How many evaluations a challenger starts with, and a member of the hall of fame gains.
const FIRST_ROUND: u64 = 4;

impl<G: Genome> Evolution<G, Borrowing<'_>> {
    /// Queues the next round, and says whether there is one.
    pub(super) fn queue_repeats(&mut self, samples: u64) -> bool {
        let is_first = self.stage != Stage::Repeats;
        if is_first {
            self.enter_survivors(samples);
            self.enter_contenders();
        }
        let threshold = self.score_to_beat();
        self.pending.clear();
        // Every draw of a generation has a number, and so a generator, of its own.
        let mut number = self.spent as u32;
        for (island, state) in self.states.iter().enumerate() {
            for (repeat, index) in state.repeats.iter().zip(0..) {
                let missing = samples.saturating_sub(repeat.samples);
                let draws = match (repeat.role, &threshold) {
                    (Role::Survivor(_), _) if is_first => 1,
                    (Role::InHall, _) if is_first => missing.max(FIRST_ROUND.min(samples)),
                    (Role::Challenger, None) => missing,
                    (Role::Challenger, Some(_)) if is_first => missing.min(FIRST_ROUND),
                    (Role::Challenger, Some(threshold))
                        if repeat.score.is_better_than(threshold, self.direction) =>
                    {
                        missing.min(repeat.samples)
                    }
                    _ => 0,
                };
                for _ in 0..draws {
                    let place = Slot::Repeat(index, number);
                    self.pending.push(Pending { island, place });
                    number = number.wrapping_add(1);
                }
            }
        }
        !self.pending.is_empty()
    }

    fn enter_survivors(&mut self, samples: u64) {
        if self.stage == Stage::Founders {
            return;
        }
        for state in &mut self.states {
            let old = state.chosen().filter(|&(_, is_old)| is_old);
            let entries = old.filter_map(|(index, _)| {
                let (place, role) = (Slot::Member(index), Role::Survivor(index));
                let score = state.score(place);
                (score.samples() < samples)
                    .then(|| Repeat::new(state.genome(place), Some(score), role))
            });
            state.repeats = entries.collect();
        }
    }

    /// Enters the hall of fame, and as many challengers as it has places. They go with the first island.
    fn enter_contenders(&mut self) {
        let hall = &self.hall_of_fame;
        let in_hall = hall.members.iter();
        let mut entries: Vec<Repeat<G>> = in_hall
            .map(|member| Repeat::new(&member.genome, Some(&member.score), Role::InHall))
            .collect();
        let chosen = self.states.iter().flat_map(|state| {
            let places = state.chosen().map(|(index, _)| Slot::Member(index));
            places.map(move |place| (state.genome(place), state.score(place)))
        });
        let mut chosen: Vec<(&G, &Score)> = chosen.collect();
        chosen.sort_by(|a, b| a.1.compare(b.1, self.direction));
        let wanted = (entries.len() + self.to_rescore.len()).saturating_add(hall.capacity);
        for genome in self
            .to_rescore
            .iter()
            .chain(chosen.iter().map(|entry| entry.0))
        {
            if entries.len() < wanted && entries.iter().all(|entry| entry.genome != *genome) {
                entries.push(Repeat::new(genome, None, Role::Challenger));
            }
        }
        self.states[0].repeats.extend(entries);
    }

    /// The worst mean in the hall of fame, if that is full.
    fn score_to_beat(&self) -> Option<Score> {
        if self.hall_of_fame.members.len() < self.hall_of_fame.capacity {
            return None;
        }
        let in_hall = self.states[0]
            .repeats
            .iter()
            .filter(|repeat| repeat.role == Role::InHall);
        let means = in_hall.map(|repeat| &repeat.score);
        means.max_by(|a, b| a.compare(b, self.direction)).cloned()
    }

    /// Gives survivors their means, fills the hall of fame anew, and says whether it has a new best.
    pub(super) fn record_repeats(&mut self, samples: u64) -> bool {
        let before = self.hall_of_fame.take();
        for state in &mut self.states {
            for repeat in std::mem::take(&mut state.repeats) {
                match repeat.role {
                    Role::Survivor(index) => _ = state.set_score(Slot::Member(index), repeat.score),
                    _ if repeat.samples >= samples => {
                        self.hall_of_fame.offer(&repeat.genome, &repeat.score)
                    }
                    _ => {}
                }
            }
        }
        self.states.iter_mut().for_each(IslandState::rank);
        before.first().map(|best| &best.genome) != self.best().map(|best| &best.genome)
    }
}
