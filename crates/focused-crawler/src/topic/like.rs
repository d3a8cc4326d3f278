//! A topic given by a few pages of the wanted kind.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use ga_classifier::{Model, Trainer, TrainingSet};
use page_features::Page;
use url::Url;
use xxhash_rust::xxh3::xxh3_64;

use super::model::ModelTopic;
use crate::store::{Detail, Outcome, Record, Store, sorted_urls};
use crate::visit::{Link, Relevance, Verdict};
use crate::{Error, normalize};

/// Of a larger crawl, this many pages are learnt from, evenly spaced.
const MAX_PAGES: usize = 2_000;
const MAX_REDIRECTS: usize = 20;

/// A [`Relevance`] from example pages, with no other labels.
///
/// At first only the examples are relevant, and the links that share a list with one are
/// promising. [`learn`](Self::learn) then trains a model on the pages crawled so far. So: crawl a
/// few dozen pages with the examples among the seeds, learn, apply the result with
/// [`judge_anew`](crate::store::judge_anew), and resume. Each further round learns more.
///
/// ```
/// use focused_crawler::{Like, Relevance};
/// use page_features::Page;
///
/// let like = Like::new(["https://example.edu/~ada/".parse()?, "https://example.edu/~bo/".parse()?]);
/// assert!(like.judge(&Page::from_html("https://example.edu/~bo/".parse()?, "<h1>Bo</h1>")?).relevant);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone)]
pub struct Like {
    examples: Arc<BTreeSet<String>>,
    topic: Option<ModelTopic>,
}

impl Like {
    /// The model's label for pages that are like the examples. Its other label is `other`.
    pub const LABEL: &str = "wanted";

    /// Pages like those at these URLs.
    pub fn new(examples: impl IntoIterator<Item = Url>) -> Self {
        Self {
            examples: Arc::new(examples.into_iter().map(key).collect()),
            topic: None,
        }
    }

    /// Goes on with a model that [`learn`](Self::learn) made earlier.
    ///
    /// # Errors
    ///
    /// If the model lacks [`LABEL`](Self::LABEL).
    pub fn with_model(self, model: impl Into<Arc<Model>>) -> Result<Self, Error> {
        Ok(Self {
            topic: Some(ModelTopic::new(model, Self::LABEL)?),
            ..self
        })
    }

    /// The examples' URLs, [normalised](normalize).
    pub fn examples(&self) -> impl ExactSizeIterator<Item = &str> {
        self.examples.iter().map(String::as_str)
    }

    /// The model that has been learnt, if any.
    pub fn topic(&self) -> Option<&ModelTopic> {
        self.topic.as_ref()
    }

    /// The examples that have led to no stored page.
    ///
    /// # Errors
    ///
    /// If the store cannot be read.
    pub fn missing(&self, store: &mut dyn Store) -> Result<Vec<&str>, Error> {
        let mut missing = Vec::new();
        for example in self.examples.iter() {
            if page_behind(store, example)?.is_none() {
                missing.push(example.as_str());
            }
        }
        Ok(missing)
    }

    /// Trains a model on the stored examples and up to 2,000 other stored pages. Returns `false`,
    /// and changes nothing, if there is no example among them, or fewer than ten others.
    ///
    /// # Errors
    ///
    /// If the store cannot be read, or the training's threads cannot be started.
    pub fn learn(&mut self, store: &mut dyn Store) -> Result<bool, Error> {
        let mut wanted = BTreeSet::new();
        for example in self.examples.iter() {
            wanted.extend(page_behind(store, example)?);
        }
        let mut others = sorted_urls(store, Record::is_page)?;
        others.retain(|url| !wanted.contains(url));
        let others = others
            .iter()
            .step_by(others.len().div_ceil(MAX_PAGES).max(1));
        let mut set = TrainingSet::default();
        for url in wanted.iter().chain(others) {
            match store
                .record(url, Detail::Full)?
                .and_then(|record| record.parse())
            {
                Some(page) if wanted.contains(url) => set.add(&page, Self::LABEL),
                Some(page) => set.add_unlabelled(&page),
                None => {}
            }
        }
        use ga_classifier::Error::{NoLabels, NoPages, OneLabel};
        match Trainer::new().train(&set) {
            Ok(model) => self.topic = Some(ModelTopic::new(model, Self::LABEL)?),
            Err(NoPages | NoLabels | OneLabel(_)) => return Ok(false),
            Err(error) => return Err(Error::setting("like", error)),
        }
        Ok(true)
    }
}

/// A URL as the store spells it.
fn key(url: Url) -> String {
    normalize(url).into()
}

/// The stored page that a URL leads to, past redirects and duplicates.
fn page_behind(store: &mut dyn Store, url: &str) -> Result<Option<String>, Error> {
    let mut url = url.to_owned();
    for _ in 0..MAX_REDIRECTS {
        match store
            .record(&url, Detail::Summary)?
            .map(|record| record.outcome)
        {
            Some(Outcome::Page) => return Ok(Some(url)),
            Some(Outcome::Redirect(next) | Outcome::Duplicate(next)) => {
                url = next.parse().map_or(next, key)
            }
            _ => break,
        }
    }
    Ok(None)
}

impl Relevance for Like {
    fn judge(&self, page: &Page) -> Verdict {
        match &self.topic {
            _ if self.examples.contains(&key(page.url().clone())) => Verdict::new(true, 1.0),
            Some(topic) => topic.judge(page),
            None => Verdict::new(false, 0.0),
        }
    }

    fn weigh_links(&self, page: &Page, links: &mut [Link]) {
        if let Some(topic) = &self.topic {
            topic.weigh_links(page, links);
        }
        let mut examples_by_list: HashMap<u32, f32> = HashMap::new();
        for link in links
            .iter()
            .filter(|link| self.examples.contains(link.url.as_str()))
        {
            *examples_by_list.entry(link.group).or_default() += 1.0;
        }
        for link in links {
            if let Some(examples) = examples_by_list.get(&link.group) {
                link.weight = link.weight.max(examples / (examples + 1.0));
            }
        }
    }

    fn search_terms(&self) -> Vec<String> {
        self.topic
            .iter()
            .flat_map(Relevance::search_terms)
            .collect()
    }

    /// It names only the examples, so that a crawl resumes with each better model.
    fn fingerprint(&self) -> String {
        let examples: Vec<&str> = self.examples().collect();
        let digest = xxh3_64(examples.join(" ").as_bytes()) >> 16;
        format!("pages like the {} examples {digest:012x}", examples.len())
    }
}
