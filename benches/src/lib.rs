//! What the benches share.

#[cfg(feature = "regex")]
pub mod candidates;
#[cfg(feature = "regex")]
pub mod extraction;
