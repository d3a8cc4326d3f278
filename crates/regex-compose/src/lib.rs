//! Wrappers of named fields that turn pages into records.

mod document;
mod error;
mod extraction;
mod field;
mod records;
mod stored;
mod tree;
mod wrapper;

pub use document::{Block, Document, View};
pub use error::Error;
pub use extraction::{Extraction, Record, Value};
pub use field::{Field, Matcher};
pub use wrapper::Wrapper;
