use crate::{Crossover, Error, Mutation, Population, Random};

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

    /// Checks the settings, once, when the evolution is built.
    ///
    /// # Errors
    ///
    /// An [`Error::setting`] that names the field.
    fn validate(&self) -> Result<(), Error> {
        Ok(())
    }
}

/// The usual scheme.
pub(crate) struct CrossThenMutate<G> {
    pub crossover: Option<Box<dyn Crossover<G>>>,
    pub crossover_rate: f64,
    pub mutation: Option<Box<dyn Mutation<G>>>,
    pub mutation_rate: f64,
}

impl<G> Breeding<G> for CrossThenMutate<G> {
    #[inline]
    fn breed(&self, brood: &mut [G], _: &Population<'_, G>, rng: &mut Random) {
        if let (Some(crossover), [first, second]) = (&self.crossover, &mut *brood)
            && rng.chance(self.crossover_rate)
        {
            crossover.cross(first, second, rng);
        }
        if let Some(mutation) = &self.mutation {
            for child in brood {
                if rng.chance(self.mutation_rate) {
                    mutation.mutate(child, rng);
                }
            }
        }
    }
}
