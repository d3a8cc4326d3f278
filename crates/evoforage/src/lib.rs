//! From a few examples to a site's table: all that the `evoforage` command does, as a library.
//!
//! Take this crate to run whole jobs, with the files that people really save. For one part alone,
//! such as a crawler or a regex learner, take that part's crate; each is re-exported here.
//!
//! This program runs a job file, and reads the records into its own struct. In the repository,
//! try it with `cargo run --release --example read_job fixtures/campus/job.toml`.
//!
//! ```no_run
#![doc = include_str!("../examples/read_job.rs")]
//! ```
//!
//! - A [`Job`] is read from TOML or built in code, and runs several steps in order.
//! - Each subcommand is a module with an `Options` type, such as [`crawl::Options`]. Its fields
//!   are the command's flags and the job file's keys, and its `run` does the work.
//! - A [`Context`] receives notes, warnings and progress, and cancels the work. Nothing is printed.
//! - [`table`], [`examples`], [`labels`] and [`pages`] read users' files.
//! - [`article`] gives a page's article as plain text or Markdown.
//!
//! The default feature `cli` builds the command, and derives `clap::Args` for the options. A
//! program that only calls the library can turn it off with `default-features = false`.

mod context;
mod error;
mod fetch;
mod files;
mod harvest;
mod job;
mod options;
mod output;
mod paths;
mod review;
mod search;
mod session;
mod spreadsheet;
mod terms;
mod types;

pub mod agent;
pub mod article;
pub mod classify;
pub mod compose;
pub mod crawl;
pub mod evaluate;
pub mod examples;
pub mod export;
pub mod extract;
pub mod forms;
pub mod labels;
pub mod learn;
pub mod mark;
pub mod models;
pub mod pages;
pub mod report;
pub mod scrape;
pub mod show;
pub mod simulate;
pub mod status;
pub mod stored;
pub mod table;
pub mod text;
pub mod train;
pub mod wrappers;

pub use {agent_sim, focused_crawler, ga_classifier, page_features, page_wrapper, regex_compose};

pub use crate::context::{Context, Event, Progress};
pub use crate::error::{Error, ErrorKind, Result};
pub use crate::fetch::FetchOptions;
pub use crate::job::{Job, Outcome};
pub use crate::options::Threads;
pub use crate::output::printable;
pub use crate::search::SearchOptions;
pub use crate::types::FieldType;
