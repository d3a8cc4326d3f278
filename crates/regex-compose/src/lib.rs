//! Turns patterns into records: a [`Wrapper`] of named fields, and rules that combine patterns.
//!
//! - [`WrapperLearner`] learns a wrapper from marked texts ([`Annotations`]), or from a few values
//!   copied off pages ([`CopiedValue`]).
//! - [`Wrapper::extract`] applies it to a [`Document`], and groups the values of a list page into
//!   a record per item. [`Wrapper::extract_lines`] streams a log.
//! - [`LineLearner`] learns one pattern for a log's whole line, and its [`LineWrapper`] gives one
//!   record a line.
//! - [`Composer`] fills [`Rule`]s such as `X|Y` with patterns, and ranks the results by a [`Measure`].
//!
//! For a single pattern, [`regex_evolve`] alone is enough. If you know a site's markup and want to
//! write selectors for it, choose a crate such as `scraper`.
//!
//! The default feature `page` reads HTML with `page-features`: `Wrapper::extract_html` and
//! `Document::from_page`. Without it the crate compiles no HTML parser, and a [`Document`] takes
//! the text, source and blocks from a parser of your own.
//!
//! ```
//! use regex_compose::{Annotations, Document, WrapperLearner};
//!
//! let examples = Annotations::from_doccano(
//!     r#"{"text": "Ada: room 12, tel. 555-0101", "label": [[10, 12, "room"], [19, 27, "phone"]]}
//!        {"text": "Bo: room 47, tel. 555-0172", "label": [[9, 11, "room"], [18, 26, "phone"]]}"#,
//! )?;
//! let wrapper = WrapperLearner::new().learn(&examples)?;
//!
//! let found = wrapper.extract(&Document::from_text("Cy: room 30, tel. 555-0199"));
//! assert_eq!(found.records()[0].get("room"), Some("30"));
//! assert_eq!(found.records()[0].get("phone"), Some("555-0199"));
//! # Ok::<(), regex_compose::Error>(())
//! ```

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

mod annotations;
mod code;
mod compose;
mod copied;
mod doccano;
mod document;
mod error;
mod evaluation;
mod extraction;
mod field;
pub mod fold;
mod learn;
mod line;
mod lines;
mod measure;
mod names;
mod nesting;
#[cfg(feature = "page")]
mod page;
mod pages;
mod records;
mod rule;
mod scoring;
mod stored;
mod tree;
mod wrapper;

pub use annotations::Annotations;
pub use compose::{Composer, Composition, Ranking};
pub use copied::CopiedValue;
pub use document::{Block, Document, View};
pub use error::Error;
pub use evaluation::{Evaluation, Excerpt, Verdict};
pub use extraction::{Extraction, Record, Value};
pub use field::{Field, Matcher};
pub use learn::WrapperLearner;
pub use line::{Line, LineLearner, LineReader, LineWrapper};
pub use lines::Lines;
pub use measure::{EMeasure, FMeasure, Measure};
pub use names::FieldNames;
#[cfg(feature = "page")]
pub use page_features;
pub use regex_evolve;
pub use rule::Rule;
pub use wrapper::Wrapper;
