//! Evolutionary search for any genome, where one seed gives one run at any thread count.
//!
//! Choose it when you can score a candidate but cannot differentiate the score: subsets, orders,
//! trees, rugged functions, several objectives at once.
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
//! # Which method
//!
//! | your problem | take |
//! |---|---|
//! | choices, subsets | [`Bits`](genome::Bits) and the default genetic algorithm, as above |
//! | real numbers, one objective | [`Island::differential_evolution`] |
//! | an order or a route | a [`Permutation`](genome::Permutation), and a [local search](Island::local_search) such as [`TwoOpt`](mutation::TwoOpt) |
//! | a formula or a program | a [`Tree`](genome::Tree) |
//! | two objectives | [`Island::nsga2`] |
//! | three objectives or more | [`Island::nsga3`] |
//! | the best solution of every kind | [`Island::map_elites`] |
//! | a score that varies by chance | any of these, with [`EvolutionBuilder::reevaluate`] |
//! | a fitness that changes during the run | any of these, with [`Evolution::rescore`] |
//!
//! Another crate will need fewer evaluations for these:
//!
//! | your problem | take |
//! |---|---|
//! | a smooth function whose gradient you have | `argmin` |
//! | real numbers that are badly scaled or interact strongly, and a costly fitness | `cmaes` |
//! | only a few hundred evaluations | a surrogate model, as in `egobox` |
//! | a linear or integer programme | a solver that can prove its answer, through `good_lp` |
//!
//! # The parts
//!
//! | to | use |
//! |---|---|
//! | describe candidates | a type from [`genome`], or any [`Genome`] of your own with an [`Initializer`] |
//! | score them | a closure or a [`Fitness`]; a [`Score`] can carry a constraint, objectives or cases |
//! | vary them | [`selection`], [`crossover`], [`mutation`] and [`replacement`], set on an [`Island`] |
//! | run several populations | several islands and a [`Migration`] |
//! | trade objectives off | [`Evolution::pareto_front`], and [`pareto::hypervolume`] to measure it |
//! | run and watch | [`Evolution::run`], [`Stop`], [`Observer`] |
//! | evaluate elsewhere | [`Evolution::ask`] and [`Evolution::tell`] |
//! | pause and go on | [`Evolution::checkpoint`] and [`EvolutionBuilder::resume`] |
//!
//! The built-in operators implement the same traits as yours do. A closure is an [`Initializer`],
//! a [`Crossover`] or a [`Mutation`]. Operators may be boxed, and may [borrow](Borrowing) your data.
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
//! - `serde`: `Serialize` and `Deserialize` for [`Checkpoint`], [`Statistics`] and the genomes.
//! - `json`: `Checkpoint::save` and `Checkpoint::load`.

#![cfg_attr(docsrs, feature(doc_cfg))]

pub mod crossover;
pub mod genome;
pub mod mutation;
pub mod pareto;
pub mod replacement;
pub mod selection;

mod batch;
mod bit_masks;
mod borrowing;
mod breeding;
mod cache;
mod checkpoint;
mod cross_then_mutate;
mod differential;
mod error;
mod evolution;
mod fitness;
mod hall_of_fame;
mod island;
mod island_state;
mod memory;
mod migration;
mod observer;
mod population;
mod random;
mod repeat;
#[cfg(feature = "json")]
mod save;
mod score;
mod slot;
mod statistics;
mod stop;
#[cfg(feature = "serde")]
mod stored;
mod stream;
mod topology;
mod workers;

/// The `rand` traits that an operator needs to draw from a [`Random`].
pub mod rand {
    pub use ::rand::seq::{IndexedMutRandom, IndexedRandom, IteratorRandom, SliceRandom};
    pub use ::rand::{Rng, RngExt, SeedableRng, distr::Distribution};
}

pub use batch::Batch;
pub use borrowing::{Borrowing, Lifetime};
pub use breeding::Breeding;
pub use checkpoint::Checkpoint;
pub use crossover::Crossover;
pub use error::Error;
pub use evolution::{Evolution, EvolutionBuilder, Outcome};
pub use fitness::{Fitness, IntoScore};
pub use genome::{Genome, Initializer};
pub use island::Island;
pub use memory::Memory;
pub use migration::Migration;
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
pub use topology::{Route, Topology};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
