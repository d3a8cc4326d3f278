use crate::{Error, Population, Random};

/// Turns selected parents into children, for schemes that are not "cross two, then mutate each":
/// three parents, a mutation that looks at the population, differential evolution.
///
/// Set it with [`Island::breeding`](crate::Island::breeding), in place of crossover and mutation.
pub trait Breeding<G>: Send + Sync {
    /// How many parents go in, and so how many children come out.
    fn brood_size(&self) -> usize {
        2
    }

    /// Changes `brood`, which holds copies of the parents in the order of their selection.
    fn breed(&self, brood: &mut [G], population: &Population<'_, G>, rng: &mut Random);

    /// As [`breed`](Self::breed), for a scheme that treats children differently: `place` is the
    /// number of the brood's first child in its generation. This is what an evolution calls.
    fn breed_at(
        &self,
        _place: usize,
        brood: &mut [G],
        population: &Population<'_, G>,
        rng: &mut Random,
    ) {
        self.breed(brood, population, rng);
    }

    /// Checks the settings, once, when the evolution is built.
    ///
    /// # Errors
    ///
    /// An [`Error::setting`] that names the field.
    fn validate(&self) -> Result<(), Error> {
        Ok(())
    }
}
