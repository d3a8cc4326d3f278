//! Choosing parents.

mod lexicase;
mod parsimony;
mod proportional;
mod ranked;
mod tournament;

pub use lexicase::Lexicase;
pub use parsimony::DoubleTournament;
pub use proportional::{Roulette, StochasticUniversal};
pub use ranked::{Best, Rank, Truncation};
pub use tournament::{CrowdedTournament, FeasibleTournament, Tournament};

use crate::{Error, Population, Random};

/// Chooses parents, or migrants.
///
/// ```
/// use ga_core::{Population, Random, Selection, rand::RngExt};
///
/// /// Mates the best with anyone.
/// struct Queen;
///
/// impl<G> Selection<G> for Queen {
///     fn select(&self, population: &Population<'_, G>, count: usize, rng: &mut Random, chosen: &mut Vec<usize>) {
///         let queen = population.best();
///         chosen.extend((0..count).map(|n| if n % 2 == 0 { queen } else { rng.random_range(0..population.size()) }));
///     }
/// }
/// ```
pub trait Selection<G>: Send + Sync {
    /// Pushes `count` indices into `population` on to `chosen`, which comes empty. Repeats are
    /// allowed. Neighbours in `chosen` breed together.
    fn select(
        &self,
        population: &Population<'_, G>,
        count: usize,
        rng: &mut Random,
        chosen: &mut Vec<usize>,
    );

    /// Genomes to score before each generation's parents are chosen, such as the population's
    /// mean. They come back as [`Population::probes`] and count as evaluations, but do not join
    /// the population. A selection of migrants is not asked for any.
    fn probes(&self, _population: &Population<'_, G>) -> Vec<G> {
        Vec::new()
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
