//! Evolves a short, portable regular expression from a few marked examples.
//!
//! Mark the strings that you want in some texts, and a [`Learner`] finds a [`Pattern`] that extracts
//! them and leaves the rest. It finds the same spans in Rust, Python, JavaScript and PCRE2, and never
//! takes exponential time in them.
//!
//! Choose something else
//! - for a regex that matches exactly a list of strings and no others: `grex`;
//! - for several fields, grouped into records: `regex-compose`, which builds on this crate;
//! - where only meaning tells the values from the rest, as with names in prose: a sequence tagger.
//!
//! ```
//! use regex_evolve::{Dialect, Example, Learner};
//!
//! let examples = [
//!     Example::from_values("Tel: 555-0134, Fax: 555-0199", ["555-0134"])?,
//!     Example::from_values("Fax: 555-0107, Tel: 555-0162", ["555-0162"])?,
//! ];
//! let outcome = Learner::new().learn(&examples)?;
//! let pattern = outcome.pattern();
//! assert!(pattern.values("Fax: 555-0111, Tel: 555-0112").eq(["555-0112"]));
//! println!("{}", pattern.to_dialect(Dialect::Python));
//! # Ok::<(), regex_evolve::Error>(())
//! ```
//!
//! # What you can plug in
//!
//! | to | use |
//! |---|---|
//! | offer atoms, such as a list of months | [`Learner::alphabet`] |
//! | judge patterns your own way | [`Learner::fitness`], with an [`Evaluator`] for speed |
//! | watch or end the search | [`Learner::on_progress`], [`Learner::stop_when`], [`Learner::cancel_flag`] |
//! | search over a genome of your own | [`Learner::learn_with`] |
//! | run the classic method | [`Learner::learn_ladder`] |

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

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
pub use pattern::{Dialect, LinePattern, Pattern};
pub use score::{Mistake, MistakeKind, Score};
