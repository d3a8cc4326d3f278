use crate::random::Chance;
use crate::{Borrowing, Lifetime, Random};

/// The usual breeding: a crossover, then a mutation of each child.
pub(crate) struct CrossThenMutate<G, L: Lifetime> {
    pub crossover: Option<Box<L::Crossover<G>>>,
    pub crossover_rate: Chance,
    pub mutation: Option<Box<L::Mutation<G>>>,
    pub mutation_rate: Chance,
}

impl<G> CrossThenMutate<G, Borrowing<'_>> {
    #[inline]
    pub fn breed(&self, [first, second]: &mut [G; 2], rng: &mut Random) {
        if let Some(crossover) = &self.crossover
            && rng.happens(self.crossover_rate)
        {
            crossover.cross(first, second, rng);
        }
        if let Some(mutation) = &self.mutation {
            for child in [first, second] {
                if rng.happens(self.mutation_rate) {
                    mutation.mutate(child, rng);
                }
            }
        }
    }
}
