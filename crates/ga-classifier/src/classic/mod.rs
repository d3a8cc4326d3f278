//! The classic cosine classifier, from Madia's "Genetic Algorithm Based Web Page Categorization".
//!
//! A feature is a zone with a term list, and is 1 when the zone holds a term of the list. A genome
//! has a weight in [0, 1] for each feature. A page is relevant when its cosine with the genome is
//! above a threshold. The parts are ordinary `ga-core` operators, to be reused: [`NearestToMean`],
//! [`ThreeChildren`], and [`island`], which puts them together.
//!
//! The classic fitness never looks at a label, so it finds a common kind of page, which need not be
//! the wanted one. [`Classic::labelled`] evolves the same genome towards your labels. The default
//! [`Trainer`](crate::Trainer) is far more accurate than either.
//!
//! ```
//! use ga_classifier::{Featurizer, TrainingSet, classic::Classic};
//! use page_features::{Language, Page, TermList, Url};
//!
//! let page = |html: &str| Page::from_html(Url::parse("https://example.org/").unwrap(), html);
//! let lists = vec![TermList::new("designation", ["professor", "senior lecturer"])];
//! let mut set = TrainingSet::new(Featurizer::terms(Language::English, lists));
//! set.add_unlabelled(&page("<title>Professor Ada Quill</title>")?);
//! set.add_unlabelled(&page("<title>Parking</title>")?);
//!
//! let model = Classic::new().train(&set)?;
//! assert_eq!(model.classify(&page("<title>Senior Lecturers</title>")?).label(), "relevant");
//! assert_eq!(model.category("relevant"), Some("designation"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod cosine;
mod operators;
mod presence;
mod trainer;

pub(crate) use cosine::{Cosine, Genomes};
pub use operators::{NearestToMean, ThreeChildren, island};
pub use presence::Presence;
pub use trainer::Classic;
