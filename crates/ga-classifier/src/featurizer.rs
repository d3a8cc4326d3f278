//! How pages become feature vectors, in training and afterwards.

use std::cell::Cell;
use std::fmt;
use std::sync::Arc;

use page_features::{
    Analyzer, FeatureExtractor, Features, Language, Page, StandardExtractor, TermExtractor,
    TermList, Url,
};
use serde::{Deserialize, Serialize};

use crate::links::LinkSample;
use crate::neighbours::Position;

/// What a model file says of its features.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Recipe {
    Standard(Vocabulary),
    Terms(Vocabulary),
    Custom { name: String },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Vocabulary {
    pub language: Language,
    pub term_lists: Vec<TermList>,
}

/// A feature extractor, with what a model file needs to make it again. Clones are cheap.
///
/// ```
/// use ga_classifier::page_features::{Language, TermList};
/// use ga_classifier::{Featurizer, TrainingSet};
///
/// let titles = TermList::new("title", ["Professorin", "wissenschaftlicher Mitarbeiter"]);
/// let set = TrainingSet::new(Featurizer::standard(Language::German, vec![titles]));
/// assert_eq!(set.featurizer().term_lists().len(), 1);
/// ```
#[derive(Clone)]
pub struct Featurizer {
    recipe: Arc<Recipe>,
    extractor: Arc<dyn FeatureExtractor>,
}

impl Default for Featurizer {
    /// The standard features, for English, without term lists.
    fn default() -> Self {
        Self::standard(Language::English, Vec::new())
    }
}

impl Featurizer {
    /// All the features of [`StandardExtractor`]. The model file holds the language and the lists.
    pub fn standard(language: Language, term_lists: Vec<TermList>) -> Self {
        let extractor = StandardExtractor::new(Analyzer::new(language)).term_lists(&term_lists);
        Self::of(
            Recipe::Standard(Vocabulary {
                language,
                term_lists,
            }),
            extractor,
        )
    }

    /// Only zone × term list, which is all that the [`classic`](crate::classic) method reads.
    pub fn terms(language: Language, term_lists: Vec<TermList>) -> Self {
        let extractor = TermExtractor::new(Analyzer::new(language), &term_lists);
        Self::of(
            Recipe::Terms(Vocabulary {
                language,
                term_lists,
            }),
            extractor,
        )
    }

    /// An extractor of your own. The model file holds only its name, so load the model with
    /// [`Model::load_with`](crate::Model::load_with).
    pub fn custom(name: impl Into<String>, extractor: impl FeatureExtractor + 'static) -> Self {
        Self::of(Recipe::Custom { name: name.into() }, extractor)
    }

    fn of(recipe: Recipe, extractor: impl FeatureExtractor + 'static) -> Self {
        Self {
            recipe: Arc::new(recipe),
            extractor: Arc::new(extractor),
        }
    }

    /// What turns a page or a link into features.
    pub fn extractor(&self) -> &dyn FeatureExtractor {
        &*self.extractor
    }

    /// The term lists that it was made with. A custom one has none.
    pub fn term_lists(&self) -> &[TermList] {
        self.vocabulary().map_or(&[], |words| &words.term_lists)
    }

    /// Reads what training needs off a page, which can then be dropped. This is the costly step
    /// of [`TrainingSet::add`](crate::TrainingSet::add), and can run on any thread.
    pub fn sample(&self, page: &Page) -> Sample {
        let mut features = Features::new();
        self.extractor.page_features(page, &mut features);
        let site = site_of(page.url()).or_else(|| site_of(page.canonical()?));
        let reads_links = !matches!(*self.recipe, Recipe::Terms(_));
        let links = reads_links.then(|| LinkSample::of(page, &*self.extractor));
        Sample {
            features,
            site,
            links,
            position: reads_links.then(|| Position::of(page)),
        }
    }

    /// Lends a page's features for scoring, in a vector that the thread uses again.
    pub(crate) fn with_features<T>(&self, page: &Page, read: impl FnOnce(&Features) -> T) -> T {
        /// A larger vector would be slow to clear, and is not worth its memory.
        const WORTH_KEEPING: usize = 8_000;
        thread_local! {
            static SPARE: Cell<Option<Features>> = const { Cell::new(None) };
        }
        // A custom extractor may read back the names of what it has added.
        let is_standard = self.vocabulary().is_some();
        let mut features = if is_standard {
            SPARE
                .try_with(Cell::take)
                .ok()
                .flatten()
                .unwrap_or_else(Features::without_names)
        } else {
            Features::new()
        };
        self.extractor.page_features(page, &mut features);
        let result = read(&features);
        if is_standard && features.len() <= WORTH_KEEPING {
            features.clear();
            let _ = SPARE.try_with(|spare| spare.set(Some(features)));
        }
        result
    }

    pub(crate) fn recipe(&self) -> &Recipe {
        &self.recipe
    }

    pub(crate) fn vocabulary(&self) -> Option<&Vocabulary> {
        match &*self.recipe {
            Recipe::Standard(vocabulary) | Recipe::Terms(vocabulary) => Some(vocabulary),
            Recipe::Custom { .. } => None,
        }
    }
}

impl fmt::Debug for Featurizer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = match &*self.recipe {
            Recipe::Standard(_) => "standard",
            Recipe::Terms(_) => "terms",
            Recipe::Custom { name } => name,
        };
        f.debug_tuple("Featurizer").field(&kind).finish()
    }
}

/// The registrable domain, so that a university's many hosts are one site.
fn site_of(url: &Url) -> Option<String> {
    let domain = url.domain().and_then(psl::domain_str);
    domain.or(url.host_str()).map(str::to_owned)
}

/// One page's features, links and site, ready for a [`TrainingSet`](crate::TrainingSet).
#[derive(Clone, Debug)]
pub struct Sample {
    pub(crate) features: Features,
    pub(crate) site: Option<String>,
    pub(crate) links: Option<LinkSample>,
    pub(crate) position: Option<Position>,
}

impl Sample {
    /// A sample of features that you have made yourself, from no known site.
    pub fn new(features: Features) -> Self {
        Self {
            features,
            site: None,
            links: None,
            position: None,
        }
    }

    /// Names its site. Samples of one site are held out together.
    #[must_use]
    pub fn site(mut self, site: impl Into<String>) -> Self {
        self.site = Some(site.into());
        self
    }
}
