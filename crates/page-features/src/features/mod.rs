//! Feature vectors of pages and links.

mod address;
mod key;
mod layout;
mod link;
mod shape;
mod standard;
mod term_hits;
mod vector;
mod words;

pub use key::{FeatureKey, Group};
pub(crate) use key::{hash_of, mix};
pub(crate) use shape::has_digit;
pub use standard::StandardExtractor;
pub use term_hits::TermExtractor;
pub use vector::{Feature, Features};

use crate::{Link, Page};

/// Turns pages and links into [`Features`]. Both methods add to what the vector already holds,
/// so one extractor can call another.
///
/// ```
/// use page_features::{FeatureExtractor, Features, Group, Page, StandardExtractor};
///
/// struct WithPrices(StandardExtractor);
///
/// impl FeatureExtractor for WithPrices {
///     fn page_features(&self, page: &Page, features: &mut Features) {
///         self.0.page_features(page, features);
///         for sign in page.text().matches(['$', '€']) {
///             features.add(Group::new("currency"), sign);
///         }
///     }
/// }
///
/// let page = Page::from_html("https://example.com/".parse()?, "<h1>Kettles</h1> €20")?;
/// let mut features = Features::new();
/// WithPrices(StandardExtractor::default()).page_features(&page, &mut features);
/// assert_eq!(features.count("header", "kettl"), 1);
/// assert_eq!(features.count("currency", "€"), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait FeatureExtractor: Send + Sync {
    /// Adds the features of a page.
    fn page_features(&self, page: &Page, features: &mut Features);

    /// Adds the features of one of the page's links: what is known of its target before it is
    /// fetched. By default there are none.
    fn link_features(&self, page: &Page, link: &Link<'_>, features: &mut Features) {
        let _ = (page, link, features);
    }
}

/// A vector being filled, with a buffer for the names that are made of parts.
struct Sink<'f> {
    features: &'f mut Features,
    name: String,
}

impl<'f> Sink<'f> {
    fn new(features: &'f mut Features) -> Self {
        Self {
            features,
            name: String::with_capacity(64),
        }
    }

    #[inline]
    fn build(&mut self, group: Group, write: impl FnOnce(&mut String)) {
        self.name.clear();
        write(&mut self.name);
        self.features.add(group, &self.name);
    }

    #[inline]
    fn join(&mut self, group: Group, parts: &[&str]) {
        self.build(group, |name| name.extend(parts.iter().copied()));
    }
}
