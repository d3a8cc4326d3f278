//! Deciding how many children a generation has, and who survives it.

mod by_rank;
mod nsga2;

pub use by_rank::{Generational, MuPlusLambda, SteadyState};
pub use nsga2::Nsga2;

use crate::{Error, Population, Random};

/// Decides who makes up the next population.
pub trait Replacement<G>: Send + Sync {
    /// How many children each generation of a population of `size` has.
    fn offspring(&self, size: usize) -> usize;

    /// Pushes `size` different indices into `pool` on to `survivors`, which comes empty. The
    /// pool's first `size` individuals are the old population, and the rest are the children.
    fn survivors(
        &self,
        pool: &Population<'_, G>,
        size: usize,
        rng: &mut Random,
        survivors: &mut Vec<usize>,
    );

    /// Checks the settings against the population's `size`, once, when the evolution is built.
    ///
    /// # Errors
    ///
    /// An [`Error::setting`] that names the field.
    fn validate(&self, _size: usize) -> Result<(), Error> {
        Ok(())
    }
}
