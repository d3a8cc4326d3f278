//! The extractor that gives every kind of feature.

use super::address::Address;
use super::term_hits::TermIndex;
use super::{FeatureExtractor, Features, Group, Sink, layout, link, words};
use crate::{Analysis, Analyzer, Link, Page, TermList};

/// Picks a zone's pieces of text out of a page.
type ZoneText = for<'p> fn(&'p Page) -> Vec<&'p str>;

/// Extracts words by zone, term lists, shapes, layout and URL features.
///
/// | groups of a page | hold |
/// |---|---|
/// | `text`, `stop-words` | the stems of the title and the visible text, less the navigation |
/// | `title`, `header`, `meta`, `img`, `paragraph`, `list`, `bold`, `anchor`, `table`, `navigation` | the stems in each [`Zone`](crate::Zone) |
/// | `terms` | zone × term list, as [`TermExtractor`](crate::TermExtractor) gives them |
/// | `first-words`, `pairs` | the first 40 words; pairs of words in the title and the first 150 |
/// | `shapes`, `title-shapes` | shapes such as `A000` for `CS101` |
/// | `layout`, `markup`, `links` | sizes, element names, meta tags and JSON-LD types, and where the links lead |
/// | `url`, `url-place`, `url-shape` | the path's tokens, their places, and its shape |
/// | `url-echo` | whether the title, first heading or an e-mail address repeats the path's end |
///
/// A link has its target's `url`, `url-place` and `url-shape`, its anchor's `terms`, and
/// `link-anchor`, `link-shapes`, `link-before`, `link-after`, `link-heading`, `link-title` (of the
/// page that holds it) and `link-place`.
///
/// No feature depends on a host's name, and a `file:` URL yields none: a saved page has the URL
/// features of its canonical link, if it has one.
#[derive(Clone, Debug)]
pub struct StandardExtractor<A = Analyzer> {
    analysis: A,
    terms: TermIndex,
    zones: Vec<(Group, ZoneText)>,
}

impl Default for StandardExtractor {
    /// For English, without term lists.
    fn default() -> Self {
        Self::new(Analyzer::default())
    }
}

impl<A: Analysis> StandardExtractor<A> {
    /// An extractor that reads words with this analysis.
    pub fn new(analysis: A) -> Self {
        Self {
            terms: TermIndex::new(&[], &analysis),
            analysis,
            zones: Vec::new(),
        }
    }

    /// Sets the term lists.
    #[must_use]
    pub fn term_lists(mut self, lists: &[TermList]) -> Self {
        self.terms = TermIndex::new(lists, &self.analysis);
        self
    }

    /// Adds a zone of your own: its words become the group `name`.
    ///
    /// ```
    /// # use page_features::StandardExtractor;
    /// let extractor = StandardExtractor::default().zone("caption", |page| {
    ///     let captions = page.elements().filter(|element| element.name() == "figcaption");
    ///     captions.map(|element| element.text()).collect()
    /// });
    /// ```
    #[must_use]
    pub fn zone(mut self, name: &'static str, text: for<'p> fn(&'p Page) -> Vec<&'p str>) -> Self {
        self.zones.push((Group::new(name), text));
        self
    }
}

impl<A: Analysis> FeatureExtractor for StandardExtractor<A> {
    fn page_features(&self, page: &Page, features: &mut Features) {
        let sink = &mut Sink::new(features);
        // The small groups come first, so that a page too large for the vector keeps them.
        let address = Address::of(page.url());
        let saved_from = page.canonical().filter(|_| address.is_none());
        let stand_in = saved_from.and_then(Address::of);
        if let Some(address) = address.as_ref().or(stand_in.as_ref()) {
            address.add_features(saved_from.unwrap_or(page.url()), sink);
            layout::add_url_echo(page, address, sink);
        }
        layout::add_links(page, address.as_ref(), sink);
        layout::add_markup(page, sink);
        words::add_outside(page, &self.analysis, &self.terms, sink);
        let counts = words::add_visible(page, &self.analysis, &self.terms, sink);
        layout::add_sizes(page, &counts, sink);
        for &(group, zone_text) in &self.zones {
            for text in zone_text(page) {
                words::add_text(group, text, &self.analysis, sink);
            }
        }
    }

    fn link_features(&self, page: &Page, link: &Link<'_>, features: &mut Features) {
        link::add(
            page,
            link,
            &self.analysis,
            &self.terms,
            &mut Sink::new(features),
        );
    }
}
