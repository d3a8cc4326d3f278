//! Evolves a short CSS selector from a few marked elements, and runs selectors on bit sets.
//!
//! Choose it when you can point at elements and want a selector that finds their like on other
//! pages. To go from copied text to whole records, take `page-wrapper`, which is built on this crate.
//! To run selectors that you wrote, `scraper` is enough, unless you need `:contains()`.
//!
//! ```
//! use selector_evolve::{Learner, Marks, Tree};
//!
//! let tree = Tree::parse_all([
//!     "<table><tr><th>Code<td>A-17<tr><th>Pages<td>212</table>",
//!     "<table><tr><th>Weight<td>1 kg<tr><th>Code<td>B-40</table>",
//! ]);
//! let codes = tree.elements().filter(|cell| ["A-17", "B-40"].contains(&cell.text()));
//! let marks = codes.fold(Marks::new(&tree).one_per_root(), Marks::want);
//!
//! let selector = Learner::new().learn(&marks)?.into_selector();
//! assert_eq!(selector.to_string(), r#"th:contains("Code") + td"#);
//!
//! let page = Tree::parse("<table><tr><th>Pages<td>96<tr><th>Code<td>C-03</table>");
//! assert!(selector.select(&page).iter().map(|cell| cell.text()).eq(["C-03"]));
//! # Ok::<(), selector_evolve::Error>(())
//! ```
//!
//! | to | use |
//! |---|---|
//! | parse pages, or cut records out of them | [`Tree`], [`Element`] |
//! | read, print and run a selector | [`Selector`]; an [`Evaluator`] for many selectors on one tree |
//! | say what is wanted | [`Marks`] |
//! | search | [`Learner`], with a [`Fitness`], a stop rule or an observer of your own |

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

mod error;
mod evaluator;
mod marks;
mod search;
mod selector;
mod tree;

pub use error::Error;
pub use evaluator::{Evaluator, Matches};
pub use ga_core;
pub use marks::Marks;
pub use search::{Candidate, Fitness, Learner, Outcome};
pub use selector::{Part, Selector};
pub use tree::{Child, Element, Tree};
