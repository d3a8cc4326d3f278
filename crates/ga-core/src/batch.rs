use std::fmt;
use std::ops::Range;

use crate::Random;
use crate::island_state::IslandState;
use crate::slot::Pending;

/// Genomes that need a score, from [`Evolution::ask`](crate::Evolution::ask) or for
/// [`Fitness::evaluate_batch`](crate::Fitness::evaluate_batch).
pub struct Batch<'a, G> {
    states: &'a [IslandState<G>],
    pending: &'a [Pending],
}

impl<'a, G> Batch<'a, G> {
    pub(crate) fn new(states: &'a [IslandState<G>], pending: &'a [Pending]) -> Self {
        Self { states, pending }
    }

    pub(crate) fn slice(self, range: Range<usize>) -> Self {
        Self::new(self.states, &self.pending[range])
    }

    /// The number of genomes.
    pub fn len(&self) -> usize {
        self.pending.len()
    }

    /// Whether there are none, as happens when no child differs from its parents.
    pub fn is_empty(&self) -> bool {
        self.pending.is_empty()
    }

    /// The genome at `index`.
    pub fn get(&self, index: usize) -> Option<&'a G> {
        let entry = self.pending.get(index)?;
        Some(self.states[entry.island].genome(entry.place))
    }

    /// The genomes, in the order in which their scores are expected.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &'a G> + use<'a, G> {
        let states = self.states;
        self.pending
            .iter()
            .map(move |entry| states[entry.island].genome(entry.place))
    }

    /// A seeded generator for each genome, for a noisy fitness.
    pub fn rngs(&self) -> impl ExactSizeIterator<Item = Random> + use<'a, G> {
        let states = self.states;
        self.pending
            .iter()
            .map(move |entry| states[entry.island].scoring_rng(entry.place))
    }
}

impl<G> Clone for Batch<'_, G> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<G> Copy for Batch<'_, G> {}

impl<G: fmt::Debug> fmt::Debug for Batch<'_, G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}
