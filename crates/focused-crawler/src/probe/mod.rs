//! Reaches the pages behind search forms.
//!
//! With [`CrawlerBuilder::probing`](crate::CrawlerBuilder::probing), the crawl submits each search
//! form that it finds, follows the pages of its results, and visits what they list. Each such
//! [`Record`](crate::Record) has a [`Provenance`](crate::store::Provenance). Only forms that
//! [`FormVerdict::may_submit`](page_features::FormVerdict::may_submit) allows are submitted.
//!
//! ```no_run
//! use focused_crawler::{Crawler, Probing};
//!
//! let mut crawl = Crawler::builder()
//!     .seeds(["https://directory.example.org/".parse()?])
//!     .probing(Probing::new().terms(["professor", "lecturer"]).max_queries(25))
//!     .build()?
//!     .start()?;
//! for record in crawl.blocking_iter() {
//!     if let Some(search) = &record.provenance {
//!         println!("{} was found by {:?}", record.url, search.query);
//!     }
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod identity;
mod listing;
mod log;
mod paging;
mod plan;
mod search;
mod step;
mod vocabulary;

pub(crate) use identity::identity;
pub(crate) use log::Log;
pub use log::{FormEnding, FormStatus};
pub(crate) use search::Probe;
pub(crate) use step::Step;

/// How search forms are probed.
#[derive(Debug, Clone)]
#[must_use]
pub struct Probing {
    terms: Vec<String>,
    /// What the relevance suggests, best first.
    pub(crate) topic_terms: Vec<String>,
    max_queries: usize,
    max_result_pages: u32,
    pub(crate) max_forms_per_host: usize,
    patience: usize,
    feedback: bool,
}

impl Default for Probing {
    fn default() -> Self {
        Self {
            terms: Vec::new(),
            topic_terms: Vec::new(),
            max_queries: 100,
            max_result_pages: 100,
            max_forms_per_host: 20,
            patience: 10,
            feedback: true,
        }
    }
}

impl Probing {
    /// Starts from the topic's [terms](crate::Relevance::search_terms), and without any from the
    /// words on the form's page.
    pub fn new() -> Self {
        Self::default()
    }

    /// Queries to ask first, in this order.
    pub fn terms(mut self, terms: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.terms = terms.into_iter().map(Into::into).collect();
        self
    }

    /// How many queries one form gets, over all resumes. The default is 100.
    pub fn max_queries(mut self, queries: usize) -> Self {
        self.max_queries = queries;
        self
    }

    /// How many pages of one query's results are read. The default is 100.
    pub fn max_result_pages(mut self, pages: u32) -> Self {
        self.max_result_pages = pages;
        self
    }

    /// How many distinct forms are probed on one host. The default is 20.
    pub fn max_forms_per_host(mut self, forms: usize) -> Self {
        self.max_forms_per_host = forms;
        self
    }

    /// After how many queries in a row that list nothing new a form is left. The default is 10.
    pub fn patience(mut self, queries: usize) -> Self {
        self.patience = queries.max(1);
        self
    }

    /// Whether further queries are chosen from the results, as they are by default. If not, only
    /// the [`terms`](Self::terms) are asked, or without any the topic's.
    pub fn feedback(mut self, feedback: bool) -> Self {
        self.feedback = feedback;
        self
    }
}

/// A hash that is the same in every run, since it is stored.
pub(crate) fn digest(text: &str) -> u64 {
    xxhash_rust::xxh3::xxh3_64(text.as_bytes())
}
