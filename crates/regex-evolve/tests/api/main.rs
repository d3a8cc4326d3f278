//! Tests of the public interface.

mod evaluator;
mod generate;
mod ladder;
