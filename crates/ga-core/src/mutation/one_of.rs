use std::fmt;

use crate::error::{require, require_non_negative};
use crate::{Borrowing, Error, Lifetime, Mutation, Random};

/// Applies one of several mutations, drawn in proportion to their weights.
///
/// ```
/// use ga_core::genome::Permutation;
/// use ga_core::mutation::{Inversion, OneOf, Swap};
///
/// let mostly_inversions = OneOf::<Permutation>::new().with(3.0, Inversion).with(1.0, Swap);
/// ```
pub struct OneOf<G, L: Lifetime = Borrowing<'static>> {
    choices: Vec<(f64, Box<L::Mutation<G>>)>,
    total: f64,
}

impl<'a, G> OneOf<G, Borrowing<'a>> {
    /// No choices yet.
    pub fn new() -> Self {
        Self {
            choices: Vec::new(),
            total: 0.0,
        }
    }

    /// Adds a choice.
    #[must_use]
    pub fn with(mut self, weight: f64, mutation: impl Mutation<G> + 'a) -> Self {
        self.choices.push((weight, Box::new(mutation)));
        self.total += weight;
        self
    }
}

impl<G> Default for OneOf<G, Borrowing<'_>> {
    fn default() -> Self {
        Self::new()
    }
}

impl<G> Mutation<G> for OneOf<G, Borrowing<'_>> {
    fn mutate(&self, genome: &mut G, rng: &mut Random) {
        let (point, mut reached) = (rng.unit() * self.total, 0.0);
        for (weight, mutation) in &self.choices {
            reached += weight;
            if point <= reached {
                return mutation.mutate(genome, rng);
            }
        }
    }

    fn validate(&self) -> Result<(), Error> {
        for (index, (weight, mutation)) in self.choices.iter().enumerate() {
            let checked =
                require_non_negative("weight", *weight).and_then(|()| mutation.validate());
            checked.map_err(|error| error.within(&format!("choices[{index}]")))?;
        }
        require(
            self.total > 0.0 && self.total.is_finite(),
            "choices",
            "the weights need a positive, finite sum",
        )
    }
}

impl<G, L: Lifetime> fmt::Debug for OneOf<G, L> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let weights: Vec<f64> = self.choices.iter().map(|choice| choice.0).collect();
        f.debug_struct("OneOf")
            .field("weights", &weights)
            .finish_non_exhaustive()
    }
}
