//! The linear model: its input matrix, its fit, and the scorer that a model file holds.

mod arithmetic;
mod export;
mod matrix;
mod scorer;
mod svm;
mod table;

pub(crate) use arithmetic::{LANES, Lanes, add_scaled, softmax};
pub(crate) use export::export;
pub(crate) use matrix::{Emphasis, Matrix};
pub(crate) use scorer::{Linear, Weights};
pub(crate) use svm::Fit;
