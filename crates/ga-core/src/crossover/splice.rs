use crate::genome::Sequences;
use crate::{Crossover, Random};

/// Cuts each of two sequences at a place of its own and exchanges the tails, so lengths change.
///
/// The first cut is uniform, and the second uniform among those that keep both lengths in range.
#[derive(Clone, Copy, Debug)]
pub struct Splice {
    shortest: usize,
    longest: usize,
}

impl Splice {
    /// Keeps to the lengths of `sequences`.
    pub fn new<T>(sequences: &Sequences<T>) -> Self {
        Self {
            shortest: sequences.shortest,
            longest: sequences.longest,
        }
    }
}

impl<T> Crossover<Vec<T>> for Splice {
    fn cross(&self, a: &mut Vec<T>, b: &mut Vec<T>, rng: &mut Random) {
        let (cut, total) = (rng.below(a.len() + 1), a.len() + b.len());
        // The first child's length decides the second's, and the second cut.
        let least = self
            .shortest
            .max(total.saturating_sub(self.longest))
            .max(cut);
        let most = self
            .longest
            .min(total.saturating_sub(self.shortest))
            .min(cut + b.len());
        if least <= most {
            let tail = least + rng.below(most - least + 1) - cut;
            let from_b = b.split_off(b.len() - tail);
            b.extend(a.splice(cut.., from_b));
        }
    }
}
