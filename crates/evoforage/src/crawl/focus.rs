//! The options that say which pages matter, and how to reach them.

use std::path::PathBuf;

use focused_crawler::policy::{Adaptive, BestFirst, BreadthFirst};
use focused_crawler::{CrawlerBuilder, Keywords, LocalVisitor, ModelTopic, Store, WordFilter};
use page_features::Language;

use crate::context::Context;
use crate::error::{Error, Result};
use crate::models;
use crate::options::{choices, options, set};
use crate::terms::read_term_lists;

options! {
    /// Which pages matter, and how to reach them.
    #[command(next_help_heading = "Focus", about = None, long_about = None)]
    pub struct FocusOptions {
        /// Judges pages and links; made by `evoforage train`
        #[arg(long, value_name = "FILE")]
        model: Option<PathBuf>,

        /// The model's label for the pages that you want; not needed if its only other label is `other`
        #[arg(long, value_name = "LABEL")]
        #[needs(model)]
        topic: Option<String>,

        /// A topic with no model: words or phrases, separated by commas
        #[arg(long, value_name = "WORDS")]
        #[excludes(model)]
        keywords: Vec<String>,

        /// The keywords' language, for stemming [default: english]
        #[arg(long, value_name = "NAME")]
        #[needs(keywords)]
        language: Option<Language>,

        /// The order of the links [default: adaptive, if there is a model or keywords]
        #[arg(long, value_enum, value_name = "NAME", ignore_case = true)]
        policy: Option<Policy>,

        /// `classic` goes breadth-first to depth 5 in the seeds' domains, with the classic URL filter; with
        /// --agent it goes best-first, and follows only relevant pages' links
        #[arg(long, value_enum, ignore_case = true)]
        method: Method = "default",

        /// Classify only URLs that hold one of these words, or a term [classic default: people,staff]
        #[arg(long, value_name = "WORDS")]
        wanted: Vec<String>,

        /// Fetch no URL that holds one of these words [classic default: events,calendar]
        #[arg(long, value_name = "WORDS")]
        unwanted: Vec<String>,

        /// A list of terms that count as wanted words; repeatable [classic default: the model's lists]
        #[arg(long, value_name = "NAME=FILE", value_parser = crate::options::parse::<(String, PathBuf)>)]
        terms: Vec<(String, PathBuf)>,
    }
}

choices! {
    /// The order in which links are followed.
    pub enum Policy {
        /// Scores links before fetching them, learns as it goes, and tunnels through hubs
        Adaptive = "adaptive" | "default",
        /// Level by level
        BreadthFirst = "breadth-first",
        /// The links of the best-scored pages first
        BestFirst = "best-first",
        /// Level by level, with the classic URL filter
        Classic = "classic",
    }
}

choices! {
    /// The default method, or a published one.
    pub enum Method {
        /// The usual method
        Default = "default",
        /// The published method
        Classic = "classic",
    }
}

/// Which pages matter.
#[derive(Debug, Clone)]
pub enum Topic {
    Model(ModelTopic),
    Keywords(Keywords),
}

/// What the flags come to, with their files read.
#[derive(Debug)]
pub struct Focus {
    pub topic: Option<Topic>,
    policy: Policy,
    filter: Option<WordFilter>,
}

impl FocusOptions {
    pub(super) fn is_classic(&self) -> bool {
        self.method == Method::Classic
    }

    pub(super) fn read(&self, has_agents: bool) -> Result<Focus> {
        let topic = self.topic()?;
        let policy = match self.policy {
            Some(policy) => policy,
            None if self.is_classic() && has_agents => Policy::BestFirst,
            None if self.is_classic() => Policy::Classic,
            None if topic.is_some() => Policy::Adaptive,
            None => Policy::BreadthFirst,
        };
        let filter = self.filter(policy == Policy::Classic, topic.as_ref())?;
        Ok(Focus {
            topic,
            policy,
            filter,
        })
    }

    fn topic(&self) -> Result<Option<Topic>> {
        let wrong = |key| move |error| Error::option(key, format!("--{error}"));
        if let Some(path) = &self.model {
            return Ok(Some(Topic::Model(models::topic(
                models::load(path)?,
                self.topic.as_deref(),
            )?)));
        }
        if self.keywords.is_empty() {
            return Ok(None);
        }
        let keywords = Keywords::new(words(&self.keywords)).map_err(wrong("keywords"))?;
        Ok(Some(Topic::Keywords(
            keywords.language(self.language.unwrap_or_default()),
        )))
    }

    fn filter(&self, is_classic: bool, topic: Option<&Topic>) -> Result<Option<WordFilter>> {
        if !is_classic
            && self.wanted.is_empty()
            && self.unwanted.is_empty()
            && self.terms.is_empty()
        {
            return Ok(None);
        }
        let mut filter = if is_classic {
            WordFilter::classic()
        } else {
            WordFilter::new()
        };
        if !self.wanted.is_empty() {
            filter = filter.wanted(words(&self.wanted));
        }
        if !self.unwanted.is_empty() {
            filter = filter.unwanted(words(&self.unwanted));
        }
        let given = read_term_lists(&self.terms)?;
        let lists = match topic {
            Some(Topic::Model(topic)) if is_classic && given.is_empty() => {
                topic.model().featurizer().term_lists()
            }
            _ => &given,
        };
        Ok(Some(
            filter.terms(lists.iter().flat_map(|list| list.terms())),
        ))
    }
}

/// Each entry may hold several, between commas.
fn words(entries: &[String]) -> impl Iterator<Item = &str> {
    entries.iter().flat_map(|entry| entry.split(','))
}

impl Focus {
    /// Gives the crawl its link policy and URL filter, and the visitor its relevance.
    pub(super) fn apply(
        &self,
        builder: CrawlerBuilder,
        visitor: LocalVisitor,
    ) -> (CrawlerBuilder, LocalVisitor) {
        let builder = match self.policy {
            Policy::Adaptive => builder.policy(Adaptive::new()),
            Policy::BestFirst => builder.policy(BestFirst::new()),
            Policy::BreadthFirst | Policy::Classic => builder.policy(BreadthFirst),
        };
        let visitor = match self.topic.clone() {
            Some(Topic::Model(topic)) => visitor.relevance(topic),
            Some(Topic::Keywords(keywords)) => visitor.relevance(keywords),
            None => visitor,
        };
        (
            set(builder, self.filter.clone(), CrawlerBuilder::url_filter),
            visitor,
        )
    }

    /// Says how many URLs each stage of the filter left, if there is one.
    pub(super) fn report<S: Store>(
        &self,
        open: impl FnOnce() -> Result<S>,
        context: &Context,
    ) -> Result<()> {
        if let Some(filter) = &self.filter {
            context.note("URLs left at each stage:");
            for stage in filter.stages(&mut open()?)? {
                context.note(format_args!("{:>9} {}", stage.left(), stage.name()));
            }
        }
        Ok(())
    }
}
