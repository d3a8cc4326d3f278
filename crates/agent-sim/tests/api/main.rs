//! Tests of the public API.

mod formulas;
#[cfg(feature = "live")]
mod live;
mod replay;
mod simulator;
mod units;
