//! Labelled pages in, a [`Model`] out: a small, fast page classifier that is made to work on sites
//! it has never seen, gives calibrated probabilities, and says why.
//!
//! It suits kinds and topics of page that show in words, markup and URLs, from about ten pages per
//! label. Choose a language model instead when the label depends on what the text means, and
//! `linfa` or `smartcore` for tables of numbers.
//!
//! ```
//! use ga_classifier::{Trainer, TrainingSet};
//! use page_features::{Page, Url};
//!
//! let page = |html: &str| Page::from_html(Url::parse("https://example.org/").unwrap(), html);
//! let mut set = TrainingSet::default();
//! for name in ["Ada", "Bo", "Cy", "Di"] {
//!     set.add(&page(&format!("<h1>{name}</h1> Professor. My publications."))?, "person");
//!     set.add(&page(&format!("<h1>Algebra</h1> Homework and exams, by {name}."))?, "course");
//! }
//! let model = Trainer::new().seed(1).train(&set)?;
//!
//! let prediction = model.classify(&page("<h1>Logic</h1> The exam covers all homework.")?);
//! assert_eq!(prediction.label(), "course");
//! assert!(prediction.probability("course").unwrap() > 0.5);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # How the default works
//!
//! [`Trainer`] splits the pages by site and fits a linear model to all parts but one, in turn. A
//! genetic algorithm then evolves the weight of each group of features (title words, URL shape and
//! so on), which groups to drop, and each label's threshold. It is scored only on pages whose site
//! the fit did not see. The winner is applied to a fit on all pages. With up to 100 pages a label
//! evolution gains nothing, and is skipped.
//!
//! | to | use |
//! |---|---|
//! | classify a site's pages together, by their links too | [`Model::classify_with_links`] |
//! | learn from a few wanted pages and an unlabelled crawl | [`TrainingSet::add_unlabelled`] |
//! | set the language and term lists, or bring your own features | [`Featurizer`] |
//! | evolve towards a goal of your own | [`Fitness`] |
//! | evolve a genome of your own | [`Encoding`] |
//! | stop and watch the search | [`Trainer::stop`], [`Trainer::train_observed`] |
//! | run the classic cosine classifier, which needs no labels | [`classic`] |
//! | judge a link before its page is fetched | [`Model::score_links`] |
//! | measure a model | [`Confusion`] |

pub mod classic;

mod address;
mod best_terms;
mod confusion;
mod corpus;
mod error;
mod featurizer;
mod linear;
mod links;
mod model;
mod neighbours;
mod one_label;
mod search;
mod trainer;
mod training_set;
mod tuning;

pub use confusion::{Confusion, LabelScore};
pub use error::Error;
pub use featurizer::{Featurizer, Sample};
pub use ga_core::{self, Stop};
pub use links::LinkScore;
pub use model::{FeatureWeight, HeldOutScore, LinkedPage, Model, Prediction, Summary};
pub use page_features;
pub use search::Generation;
pub use trainer::Trainer;
pub use training_set::TrainingSet;
pub use tuning::{Encoding, Fitness, GroupWeights, HeldOutPage, Quality, Space, Trial, Tuning};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
