//! Deciding how many children a generation has, and who survives it.

mod by_rank;
mod map_elites;
mod nsga2;
mod nsga3;

pub use by_rank::{Generational, MuPlusLambda, SteadyState};
pub use map_elites::{Grid, MapElites};
pub use nsga2::Nsga2;
pub use nsga3::Nsga3;

use crate::{Error, Memory, Population, Random, Score};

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

    /// As [`survivors`](Self::survivors), for a replacement that learns as the run goes on. This is
    /// what an evolution calls. `memory` is as the last generation left it.
    fn survivors_with_memory(
        &self,
        pool: &Population<'_, G>,
        size: usize,
        _memory: &mut Memory<G>,
        rng: &mut Random,
        survivors: &mut Vec<usize>,
    ) {
        self.survivors(pool, size, rng, survivors);
    }

    /// Whether arriving migrants should join the pool, after the children, and not simply take the
    /// places of the worst. It suits a replacement that keeps a population diverse.
    fn judges_migrants(&self) -> bool {
        false
    }

    /// Whether the population is an archive, as in MAP-Elites. Then any number from 1 may survive,
    /// the first population and all migrants are judged too, and a newcomer that survives counts as
    /// an improvement for [`Stop::stall`](crate::Stop::stall).
    fn is_archive(&self) -> bool {
        false
    }

    /// Checks that the fitness gives what this replacement needs. It sees each score of the first
    /// population that is not NaN.
    ///
    /// # Errors
    ///
    /// An [`Error::Contract`] that says what is missing.
    fn validate_score(&self, _score: &Score) -> Result<(), Error> {
        Ok(())
    }

    /// Checks the settings against the population's `size`, once, when the evolution is built.
    ///
    /// # Errors
    ///
    /// An [`Error::setting`] that names the field.
    fn validate(&self, _size: usize) -> Result<(), Error> {
        Ok(())
    }
}
