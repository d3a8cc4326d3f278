//! Mixing two parents into two children.

mod linear;
mod numeric;
mod permutation;
mod splice;
mod subtree;

pub use linear::{Linear, NPoint, OnePoint, Uniform};
pub use numeric::{Blend, SimulatedBinary};
pub use permutation::{Order, PartiallyMapped};
pub use splice::Splice;
pub use subtree::Subtree;

use crate::{Error, Random};

/// Mixes two genomes. A closure `|a: &mut G, b: &mut G, rng: &mut Random|` is one.
pub trait Crossover<G>: Send + Sync {
    /// Turns copies of two parents into their children.
    fn cross(&self, a: &mut G, b: &mut G, rng: &mut Random);

    /// Checks the settings, once, when the evolution is built.
    ///
    /// # Errors
    ///
    /// An [`Error::setting`] that names the field.
    fn validate(&self) -> Result<(), Error> {
        Ok(())
    }
}

impl<G, F: Fn(&mut G, &mut G, &mut Random) + Send + Sync> Crossover<G> for F {
    fn cross(&self, a: &mut G, b: &mut G, rng: &mut Random) {
        self(a, b, rng);
    }
}
