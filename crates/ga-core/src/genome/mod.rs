//! Genomes, and the spaces that random ones are drawn from.
//!
//! | genome | space | crossover | mutation |
//! |---|---|---|---|
//! | [`Bits`] | [`BitStrings`] | `OnePoint`, `NPoint`, `Uniform` | `BitFlip` |
//! | `Vec<f64>`, `Vec<i64>`, … | [`Bounds`] | those, `Blend`, `SimulatedBinary` | `Gaussian`, `Polynomial`, `Reset` |
//! | [`Permutation`] | [`Permutations`] | `Order`, `PartiallyMapped` | `Swap`, `Swaps`, `Move`, `Inversion`, `ShortInversion` |
//! | `Vec<T>` of any length | [`Sequences`] | `Splice`, and the first three | `Insert`, `Delete`, `Substitute`, `Swap`, `Move`, `Inversion` |
//! | [`Tree`] | [`Trees`] | `Subtree` | `Regrow`, `Point`, `Hoist`, `Shrink` |
//! | a tuple of genomes | a tuple of spaces | a tuple of crossovers | a tuple of mutations |
//! | your own type | a closure | a closure | a closure |

mod bits;
mod bounds;
mod bytes;
mod equality;
mod permutation;
mod sequence;
mod tree;
mod trees;
mod tuple;

pub use bits::{BitStrings, Bits};
pub(crate) use bounds::Limits;
pub use bounds::{Bounds, Number};
pub(crate) use equality::are_equal;
pub(crate) use permutation::move_item;
pub use permutation::{Item, Permutation, Permutations};
pub use sequence::Sequences;
pub use tree::{Node, Tree};
pub(crate) use trees::TreeLimits;
pub use trees::Trees;

use crate::{Error, Random};

/// What can be evolved: every type with these bounds.
///
/// Equality is how an unchanged child is recognised and spared an evaluation, so genomes that are
/// equal must deserve the same score. Children are made with [`Clone::clone_from`]; implement it
/// to reuse a genome's buffers.
pub trait Genome: Clone + PartialEq + Send + Sync + 'static {}

impl<G: Clone + PartialEq + Send + Sync + 'static> Genome for G {}

/// Makes the random genomes of a first population. A closure `|rng: &mut Random| -> G` is one.
pub trait Initializer<G>: Send + Sync {
    /// One random genome.
    fn generate(&self, rng: &mut Random) -> G;

    /// Whether a genome from elsewhere (a seed, a migrant, a checkpoint) belongs on this island.
    fn admits(&self, _genome: &G) -> bool {
        true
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

impl<G, F: Fn(&mut Random) -> G + Send + Sync> Initializer<G> for F {
    fn generate(&self, rng: &mut Random) -> G {
        self(rng)
    }
}
