//! Learns a wrapper from a few copied rows, and extracts records from a site's pages with it.
//!
//! Choose it when pages are made from a template, as those of a shop, a job board or a court are.
//! For text with no structure, such as logs, take `regex-compose`.
//!
//! ```
//! use page_wrapper::{Example, Learner};
//!
//! #[derive(serde::Deserialize)]
//! struct Book { title: String, pages: u32 }
//!
//! let html = "<ul><li><b>Moss Gardens</b> 96 pages<li><b>A Light Meal</b> 212 pages</ul>";
//! let row = Example::new(0).with("title", "Moss Gardens").with("pages", "96");
//! let wrapper = Learner::new().learn([html], &[row])?.into_wrapper();
//! let books: Vec<Book> = wrapper.records(html)?;
//! assert_eq!((books[1].title.as_str(), books[1].pages), ("A Light Meal", 212));
//! # Ok::<(), page_wrapper::Error>(())
//! ```
//!
//! | to | use |
//! |---|---|
//! | learn from copied rows | [`Example`], [`Learner`], [`Outcome`] |
//! | see how far a wrapper can be trusted | [`Review`] |
//! | write selectors of your own | [`Wrapper::new`], [`Field`], [`Place`] |
//! | read and write a wrapper's file, of either version | [`Wrapper::load`], [`Wrapper::save`] |
//! | get records | [`Wrapper::extract`], [`Wrapper::records`] |
//! | get numbers, prices, dates and URLs | [`Type`] |
//! | read JSON-LD, microdata and Open Graph data, with no wrapper | [`structured::Structured`] |
//! | find or convert values in a way of your own | [`Locator`], [`Conversion`] |
//! | take the wrapper to Python or a browser | [`Wrapper::to_code`] |

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

mod code;
mod container;
mod error;
mod example;
mod extraction;
mod field;
mod html;
mod json;
mod learn;
mod line;
mod place;
mod plugins;
mod reading;
mod record;
mod review;
mod shape;
mod stored;
pub mod structured;
mod template;
mod typed;
mod types;
mod wrapper;

pub use container::Extent;
pub use error::Error;
pub use example::Example;
pub use extraction::{Extraction, Origin};
pub use field::Field;
pub use html::Html;
pub use learn::{Learner, Outcome, Progress};
pub use place::Place;
pub use plugins::{Conversion, Locator, Plugins};
pub use record::{Record, Value};
pub use review::{Mistake, Review, Row, Warning};
pub use shape::Shapes;
pub use types::Type;
pub use wrapper::Wrapper;
pub use {page_features, regex_compose, selector_evolve};
