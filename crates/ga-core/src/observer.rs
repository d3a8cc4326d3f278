use crate::{Borrowing, Evolution, Genome, Lifetime, Statistics};

/// Watches a run. A closure that takes `&Evolution<G>` is one, and so is a pair of observers.
pub trait Observer<G, L: Lifetime = Borrowing<'static>> {
    /// Called on the thread that runs the evolution, after the first population is scored and
    /// after each later generation.
    fn observe(&mut self, evolution: &Evolution<G, L>);
}

impl<G, L: Lifetime, F: FnMut(&Evolution<G, L>)> Observer<G, L> for F {
    fn observe(&mut self, evolution: &Evolution<G, L>) {
        self(evolution);
    }
}

impl<G, L: Lifetime, A: Observer<G, L>, B: Observer<G, L>> Observer<G, L> for (A, B) {
    fn observe(&mut self, evolution: &Evolution<G, L>) {
        self.0.observe(evolution);
        self.1.observe(evolution);
    }
}

/// An observer that keeps the [`Statistics`] of every generation and island.
///
/// ```
/// use ga_core::genome::{BitStrings, Bits};
/// use ga_core::{Evolution, History, Island, Stop, mutation::BitFlip};
///
/// let island = Island::new(BitStrings::new(32)).mutation(BitFlip::new(0.03));
/// let (mut evolution, mut history) = (Evolution::builder().island(island).build()?, History::new());
/// evolution.run_observed(&Bits::count_ones, &Stop::generations(10), &mut history)?;
/// let means: Vec<f64> = history.island(0).map(|generation| generation.mean()).collect();
/// assert!(means.len() == 11 && means[10] > means[0]);
/// # Ok::<(), ga_core::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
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

impl<'a, G: Genome> Observer<G, Borrowing<'a>> for History {
    fn observe(&mut self, evolution: &Evolution<G, Borrowing<'a>>) {
        self.statistics.extend(evolution.statistics());
    }
}
