//! Changing one genome.

mod bit_flip;
mod numeric;
mod one_of;
mod rate;
mod reorder;
mod sequence;
mod tree;
mod two_opt;

pub use bit_flip::BitFlip;
pub use numeric::{Gaussian, Polynomial, Reset};
pub use one_of::OneOf;
pub use rate::Rate;
pub use reorder::{Inversion, Move, ShortInversion, Swap, Swaps};
pub use sequence::{Delete, Insert, Substitute};
pub use tree::{Hoist, Point, Regrow, Shrink};
pub use two_opt::TwoOpt;

use crate::{Error, Random};

/// Changes a genome. A closure `|genome: &mut G, rng: &mut Random|` is one.
pub trait Mutation<G>: Send + Sync {
    /// Changes `genome`, or leaves it as it is.
    fn mutate(&self, genome: &mut G, rng: &mut Random);

    /// Checks the settings, once, when the evolution is built.
    ///
    /// # Errors
    ///
    /// An [`Error::setting`] that names the field.
    fn validate(&self) -> Result<(), Error> {
        Ok(())
    }
}

impl<G, F: Fn(&mut G, &mut Random) + Send + Sync> Mutation<G> for F {
    fn mutate(&self, genome: &mut G, rng: &mut Random) {
        self(genome, rng);
    }
}
