//! What a crawl looks for, as data that can be sent to an agent.

use std::fmt;
use std::sync::Arc;

#[cfg(feature = "classifier")]
use focused_crawler::ModelTopic;
use focused_crawler::visit::Link;
use focused_crawler::{Keywords, Relevance, Verdict};
use page_features::{Language, Page};
use serde::{Deserialize, Serialize};

use crate::report::{gzip, json};
use crate::{Bytes, Error};

/// The first line of a topic's document. A model's file follows it.
#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum Heading {
    Keywords {
        keywords: Vec<String>,
        #[serde(default)]
        language: Language,
    },
    Model {
        label: String,
    },
}

/// What a crawl looks for: [`Keywords`], or a `ModelTopic`. Make one with `From`.
///
/// It is a [`Relevance`] that can be written down, so an agent judges just as the crawl would. It
/// is only data: no code travels, so no agent takes a model with a feature extractor of your own.
/// Clones share it.
#[derive(Clone)]
pub struct Topic(Arc<Shared>);

struct Shared {
    id: String,
    compressed: Vec<u8>,
    relevance: Box<dyn Relevance>,
}

impl Topic {
    /// Pages are weighed by these English words and phrases in them.
    ///
    /// # Errors
    ///
    /// As for [`Keywords::new`].
    pub fn keywords(keywords: impl IntoIterator<Item: AsRef<str>>) -> Result<Self, Error> {
        Ok(Keywords::new(keywords)?.into())
    }

    /// What it weighs on its way to an agent.
    pub fn size(&self) -> Bytes {
        Bytes::of(self.compressed())
    }

    fn new(document: &[u8], relevance: Box<dyn Relevance>) -> Self {
        let id = format!("{:032x}", xxhash_rust::xxh3::xxh3_128(document));
        Self(Arc::new(Shared {
            id,
            compressed: gzip([document]),
            relevance,
        }))
    }

    #[cfg(feature = "live")]
    pub(crate) fn from_document(document: &[u8]) -> Result<Self, Error> {
        let unusable = |problem: &dyn fmt::Display| Error::setting("topic", problem);
        let text = std::str::from_utf8(document).map_err(|error| unusable(&error))?;
        let heading = text.lines().next().unwrap_or_default();
        let relevance: Box<dyn Relevance> =
            match serde_json::from_str(heading).map_err(|error| unusable(&error))? {
                Heading::Keywords { keywords, language } => {
                    Box::new(Keywords::new(keywords)?.language(language))
                }
                #[cfg(feature = "classifier")]
                Heading::Model { label } => {
                    let model = ga_classifier::Model::from_json(&text[heading.len()..]);
                    Box::new(ModelTopic::new(
                        model.map_err(|error| unusable(&error))?,
                        &label,
                    )?)
                }
                #[cfg(not(feature = "classifier"))]
                Heading::Model { .. } => {
                    return Err(unusable(&"this agent was built to take only keywords"));
                }
            };
        Ok(Self::new(document, relevance))
    }

    pub(crate) fn id(&self) -> &str {
        &self.0.id
    }

    pub(crate) fn compressed(&self) -> &[u8] {
        &self.0.compressed
    }
}

impl From<Keywords> for Topic {
    fn from(topic: Keywords) -> Self {
        let (keywords, language) = (topic.words().to_vec(), topic.analyzer().language());
        Self::new(
            &json(&Heading::Keywords { keywords, language }),
            Box::new(topic),
        )
    }
}

#[cfg(feature = "classifier")]
impl From<ModelTopic> for Topic {
    fn from(topic: ModelTopic) -> Self {
        let heading = json(&Heading::Model {
            label: topic.label().to_owned(),
        });
        let document = [&heading[..], b"\n", topic.model().to_json().as_bytes()].concat();
        Self::new(&document, Box::new(topic))
    }
}

impl Relevance for Topic {
    fn judge(&self, page: &Page) -> Verdict {
        self.0.relevance.judge(page)
    }

    fn weigh_links(&self, page: &Page, links: &mut [Link]) {
        self.0.relevance.weigh_links(page, links);
    }

    fn search_terms(&self) -> Vec<String> {
        self.0.relevance.search_terms()
    }

    fn fingerprint(&self) -> String {
        self.0.relevance.fingerprint()
    }
}

impl fmt::Debug for Topic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Topic")
            .field("id", &self.id())
            .field("name", &self.fingerprint())
            .finish()
    }
}
