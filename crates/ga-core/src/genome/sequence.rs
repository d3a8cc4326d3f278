use std::fmt;
use std::ops::RangeInclusive;
use std::sync::Arc;

use crate::error::require;
use crate::{Borrowing, Error, Initializer, Lifetime, Random};

/// Vectors of any gene type whose length varies within limits.
///
/// ```
/// use ga_core::{Random, genome::Sequences, rand::RngExt};
///
/// let words = Sequences::new(1..=12, |rng: &mut Random| rng.random_range('a'..='z'));
/// ```
pub struct Sequences<T, L: Lifetime = Borrowing<'static>> {
    pub(crate) shortest: usize,
    pub(crate) longest: usize,
    pub(crate) gene: Arc<L::Initializer<T>>,
}

impl<'a, T> Sequences<T, Borrowing<'a>> {
    /// Sequences with a length drawn uniformly from `lengths`, and genes drawn from `gene`.
    pub fn new(lengths: RangeInclusive<usize>, gene: impl Initializer<T> + 'a) -> Self {
        let (shortest, longest) = lengths.into_inner();
        Self {
            shortest,
            longest,
            gene: Arc::new(gene),
        }
    }
}

impl<T> Initializer<Vec<T>> for Sequences<T, Borrowing<'_>> {
    fn generate(&self, rng: &mut Random) -> Vec<T> {
        let len =
            self.shortest + rng.below(self.longest.saturating_sub(self.shortest).saturating_add(1));
        (0..len).map(|_| self.gene.generate(rng)).collect()
    }

    fn admits(&self, genome: &Vec<T>) -> bool {
        (self.shortest..=self.longest).contains(&genome.len())
            && genome.iter().all(|gene| self.gene.admits(gene))
    }

    fn validate(&self) -> Result<(), Error> {
        require(
            self.shortest <= self.longest,
            "lengths",
            "the range is empty",
        )?;
        require(
            u32::try_from(self.longest).is_ok(),
            "lengths",
            "must end below 2^32",
        )?;
        self.gene.validate().map_err(|error| error.within("gene"))
    }
}

impl<T, L: Lifetime> Clone for Sequences<T, L> {
    fn clone(&self) -> Self {
        Self {
            gene: Arc::clone(&self.gene),
            ..*self
        }
    }
}

impl<T, L: Lifetime> fmt::Debug for Sequences<T, L> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sequences")
            .field("lengths", &(self.shortest..=self.longest))
            .finish_non_exhaustive()
    }
}
