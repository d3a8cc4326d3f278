//! Real sites for a simulation. The flags and the scenario's `[replay]` table have the same keys.

use std::path::{Path, PathBuf};

use agent_sim::Topic;
use agent_sim::sites::Replay;
use focused_crawler::{ModelTopic, Url};
use page_features::WarcReader;
use serde::Deserialize;

use crate::context::Context;
use crate::error::{Error, Result};
use crate::options::{Key, Keys};
use crate::{files, models, paths, stored};

/// Real sites to replay, in place of generated ones.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[allow(rustdoc::broken_intra_doc_links)]
#[non_exhaustive]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "cli", command(next_help_heading = "Real sites", about = None, long_about = None))]
pub struct ReplayOptions {
    /// Replay these WARC files or crawl folders, in place of generated sites
    #[cfg_attr(feature = "cli", arg(long, value_name = "WARC|DIR", num_args = 1..))]
    #[serde(rename = "from")]
    pub replay: Vec<PathBuf>,

    /// Judges the replayed pages, and is sent to each site; without it, a crawl's verdicts stand
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE", requires = "topic"))]
    pub model: Option<PathBuf>,

    /// The model's label for the wanted pages
    #[cfg_attr(feature = "cli", arg(long, value_name = "LABEL"))]
    pub topic: Option<String>,

    /// Judges them by these words or phrases instead
    #[cfg_attr(
        feature = "cli",
        arg(
            long,
            value_name = "WORDS",
            value_delimiter = ',',
            conflicts_with = "model"
        )
    )]
    pub keywords: Vec<String>,

    /// Replay only what this page leads to; may be repeated [default: all pages]
    #[cfg_attr(feature = "cli", arg(long, value_name = "URL"))]
    pub start: Vec<Url>,
}

/// A scenario file has these as keys of its own.
impl Keys for ReplayOptions {
    fn list<'a>(&'a mut self, _: &str, _: Option<&'static str>, _: &mut Vec<Key<'a>>) {}
}

impl ReplayOptions {
    pub(super) fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.replay.iter().chain(&self.model)
    }

    pub(super) fn is_given(&self) -> bool {
        *self != Self::default()
    }

    /// These flags, and the file's keys where they are silent.
    pub(super) fn over(&self, file: Option<Self>) -> Option<Self> {
        let Some(mut merged) = file else {
            return self.is_given().then(|| self.clone());
        };
        if !self.replay.is_empty() {
            merged.replay.clone_from(&self.replay);
        }
        if self.model.is_some() || !self.keywords.is_empty() {
            (merged.model, merged.keywords, merged.topic) =
                (self.model.clone(), self.keywords.clone(), None);
        }
        if !self.start.is_empty() {
            merged.start.clone_from(&self.start);
        }
        merged.topic = self.topic.clone().or(merged.topic);
        Some(merged)
    }

    /// Takes the paths as relative to a folder.
    pub(super) fn lie_in(&mut self, folder: &Path) {
        self.replay
            .iter_mut()
            .filter(|path| !paths::is_database(path))
            .chain(&mut self.model)
            .for_each(|path| *path = folder.join(&*path));
    }

    pub(super) fn topic(&self) -> Result<Option<Topic>> {
        Ok(match (&self.model, &self.topic, self.keywords.is_empty()) {
            (Some(model), Some(label), true) => {
                Some(ModelTopic::new(models::load(model)?, label)?.into())
            }
            (None, None, false) => Some(Topic::keywords(&self.keywords)?),
            (None, None, true) => None,
            _ => {
                return Err(Error::input(
                    "a replay takes a model with its topic, or keywords",
                ));
            }
        })
    }

    pub(super) fn load(&self, topic: Option<Topic>, context: &Context) -> Result<Replay> {
        if self.replay.is_empty() {
            return Err(Error::input(
                "there is nothing to replay: name a WARC file or a crawl folder, with --replay or as `from` in [replay]",
            ));
        }
        let judges = topic.is_some();
        let mut replay = Replay::builder().seeds(self.start.iter().cloned());
        if let Some(topic) = topic {
            replay = replay.relevance(topic);
        }
        for path in &self.replay {
            if path.is_dir() || paths::is_database(path) {
                replay
                    .add_crawl(&mut stored::read(path)?)
                    .map_err(|error| Error::from(error).in_file(path))?;
                continue;
            }
            if !judges {
                context.note(format_args!(
                    "with no model or keywords, every page of {} is relevant",
                    paths::name(path)
                ));
            }
            for page in WarcReader::new(files::open(path)?, paths::name(path))? {
                match page {
                    Err(error @ page_features::Error::Unreadable { .. }) => {
                        context.warn(format_args!("skipped {error}"))
                    }
                    page => replay.add_page(&page?),
                }
            }
        }
        Ok(replay.build()?)
    }
}
