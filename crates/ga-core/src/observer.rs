use crate::{Evolution, Genome, Statistics};

/// Watches a run. A closure that takes `&Evolution<G>` is one, and so is a pair of observers.
pub trait Observer<G> {
    /// Called on the thread that runs the evolution, after the first population is scored and
    /// after each later generation.
    fn observe(&mut self, evolution: &Evolution<G>);
}

impl<G, F: FnMut(&Evolution<G>)> Observer<G> for F {
    fn observe(&mut self, evolution: &Evolution<G>) {
        self(evolution);
    }
}

impl<G, A: Observer<G>, B: Observer<G>> Observer<G> for (A, B) {
    fn observe(&mut self, evolution: &Evolution<G>) {
        self.0.observe(evolution);
        self.1.observe(evolution);
    }
}

/// An observer that keeps the [`Statistics`] of every generation and island.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct History {
    statistics: Vec<Statistics>,
}

impl History {
    /// An empty history.
    pub fn new() -> Self {
        Self::default()
    }

    /// Everything seen, by generation and then by island.
    pub fn statistics(&self) -> &[Statistics] {
        &self.statistics
    }

    /// One island's statistics, by generation.
    pub fn island(&self, island: usize) -> impl Iterator<Item = &Statistics> {
        self.statistics
            .iter()
            .filter(move |entry| entry.island() == island)
    }
}

impl<G: Genome> Observer<G> for History {
    fn observe(&mut self, evolution: &Evolution<G>) {
        self.statistics.extend(evolution.statistics());
    }
}
