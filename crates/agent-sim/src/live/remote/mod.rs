//! The crawl's side: a visitor that asks agents, and falls back on fetching directly.

mod builder;
mod client;
mod usage;
mod validate;
mod visitor;

pub use builder::RemoteVisitorBuilder;
pub use usage::Usage;
pub use visitor::RemoteVisitor;
