//! What the benches share.

#[cfg(feature = "regex")]
pub mod extraction;
