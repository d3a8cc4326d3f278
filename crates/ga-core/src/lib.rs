//! Genetic algorithms for any genome, where one seed gives one run at any thread count.
//!
//! Choose a genetic algorithm when you can score a candidate but cannot differentiate the score:
//! subsets, orders, trees, rugged functions, several objectives at once. For a smooth function of
//! real numbers, a gradient method (`argmin`) or CMA-ES needs far fewer evaluations, and a linear
//! or integer programme is better given to a solver that can prove its answer.
//!
//! ```
//! use ga_core::genome::{BitStrings, Bits};
//! use ga_core::{Evolution, Island, Stop, crossover::Uniform, mutation::BitFlip};
//!
//! let island = Island::new(BitStrings::new(100))
//!     .crossover(Uniform::default())
//!     .mutation(BitFlip::new(0.01));
//! let mut evolution = Evolution::builder().island(island).maximize().seed(7).build()?;
//!
//! let stop = Stop::target(100.0).or(Stop::generations(500));
//! let outcome = evolution.run(&|bits: &Bits| bits.count_ones(), &stop)?;
//! assert_eq!(outcome.best().genome().count_ones(), 100);
//! # Ok::<(), ga_core::Error>(())
//! ```
//!
//! # The parts
//!
//! | to | use |
//! |---|---|
//! | describe candidates | a type from [`genome`], or any [`Genome`] of your own with an [`Initializer`] |
//! | score them | a closure or a [`Fitness`]; a [`Score`] can carry a constraint, objectives or cases |
//! | vary them | [`selection`], [`crossover`], [`mutation`] and [`replacement`], set on an [`Island`] |
//! | run several populations | several islands and a [`Migration`] |
//! | trade objectives off | [`Island::nsga2`] and [`EvolutionBuilder::pareto_archive`] |
//! | run and watch | [`Evolution::run`], [`Stop`], [`Observer`] |
//! | evaluate elsewhere | [`Evolution::ask`] and [`Evolution::tell`] |
//! | pause and go on | [`Evolution::checkpoint`] and [`EvolutionBuilder::resume`] |
//!
//! The built-in operators implement the same traits as yours do. A closure is an [`Initializer`],
//! a [`Crossover`] or a [`Mutation`].
//!
//! # Repeatability
//!
//! Each island has its own `ChaCha8Rng` stream, which keys a small [`Random`] generator for every
//! few children and every evaluation, so it does not matter which thread does the work. A run repeats as
//! long as operators and fitness draw only from the generator that they are given, and no rule
//! stops it by the clock. Operators that call `ln` or `powf` rely on the platform's maths library,
//! whose last bit may differ between platforms.
//!
//! # Features
//!
//! All are on by default.
//!
//! - `parallel`: threads, through `rayon`. Without it everything runs on the calling thread.
//! - `serde`: `Serialize` and `Deserialize` for [`Checkpoint`] and the genomes.
//! - `json`: `Checkpoint::save` and `Checkpoint::load`.

#![cfg_attr(docsrs, feature(doc_cfg))]

pub mod crossover;
pub mod genome;
pub mod mutation;
pub mod pareto;
pub mod replacement;
pub mod selection;

mod batch;
mod breeding;
mod cache;
mod checkpoint;
mod deme;
mod error;
mod evolution;
mod fitness;
mod hall_of_fame;
mod island;
mod migration;
mod observer;
mod population;
mod random;
#[cfg(feature = "json")]
mod save;
mod score;
mod statistics;
mod stop;
#[cfg(feature = "serde")]
mod stored;
mod workers;

/// The `rand` traits that an operator needs to draw from a [`Random`].
pub mod rand {
    pub use ::rand::seq::{IndexedMutRandom, IndexedRandom, IteratorRandom, SliceRandom};
    pub use ::rand::{Rng, RngExt, SeedableRng, distr::Distribution};
}

pub use batch::Batch;
pub use breeding::Breeding;
pub use checkpoint::Checkpoint;
pub use crossover::Crossover;
pub use error::Error;
pub use evolution::{Evolution, EvolutionBuilder, Outcome};
pub use fitness::{Fitness, IntoScore};
pub use genome::{Genome, Initializer};
pub use island::Island;
pub use migration::{Migration, Route, Topology};
pub use mutation::Mutation;
pub use observer::{History, Observer};
pub use population::{Individual, Population};
pub use random::Random;
pub use replacement::Replacement;
#[cfg(feature = "json")]
pub use save::save_atomically;
pub use score::{Direction, Score};
pub use selection::Selection;
pub use statistics::{Progress, Statistics};
pub use stop::{Stop, StopReason};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
