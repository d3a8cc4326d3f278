//! Tests of the public interface.

mod dialects;
mod evaluator;
mod examples;
mod few_examples;
mod generate;
mod ladder;
mod learner;
mod patterns;
#[cfg(feature = "serde")]
mod stored;
