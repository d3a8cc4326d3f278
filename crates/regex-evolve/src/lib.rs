//! Evolves a short, portable regular expression from a few marked examples.

mod alphabet;
mod error;
mod eval;
mod example;
mod fitness;
pub mod ladder;
mod learn;
mod pattern;
mod score;
mod search;

pub use alphabet::Alphabet;
pub use error::Error;
pub use eval::{Corpus, Evaluator};
pub use example::{Example, Span};
pub use fitness::PatternFitness;
/// The engine, for a genome of your own in [`Learner::learn_with`].
pub use ga_core;
pub use learn::{Candidate, Learner, Outcome, Progress};
pub use pattern::{Dialect, Pattern};
pub use score::{Mistake, MistakeKind, Score};
