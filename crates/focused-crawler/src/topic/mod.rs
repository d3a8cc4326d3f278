//! The ready ways to say which pages matter.

mod keywords;
#[cfg(feature = "classifier")]
mod like;
#[cfg(feature = "classifier")]
mod model;

pub use keywords::Keywords;
#[cfg(feature = "classifier")]
pub use like::Like;
#[cfg(feature = "classifier")]
pub use model::ModelTopic;
