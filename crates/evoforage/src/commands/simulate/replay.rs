//! Real sites for a simulation. The flags and the scenario's `[replay]` table have the same keys.

use std::path::{Path, PathBuf};

use agent_sim::Topic;
use agent_sim::sites::Replay;
use anyhow::{Context, Result, bail};
use focused_crawler::{ModelTopic, Url};
use page_features::{Error, WarcReader};
use serde::Deserialize;

use crate::commands::classify::load_model;
use crate::console::Console;
use crate::{files, stored};

#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize, clap::Args)]
#[serde(default, deny_unknown_fields)]
#[command(next_help_heading = "Real sites", about = None, long_about = None)]
pub struct ReplayArgs {
    /// Replay these WARC files or crawl folders, in place of generated sites
    #[arg(long, value_name = "WARC|DIR", num_args = 1..)]
    #[serde(rename = "from")]
    replay: Vec<PathBuf>,

    /// Judges the replayed pages, and is sent to each site; without it, a crawl's verdicts stand
    #[arg(long, value_name = "FILE", requires = "topic")]
    model: Option<PathBuf>,

    /// The model's label for the wanted pages
    #[arg(long, value_name = "LABEL")]
    topic: Option<String>,

    /// Judges them by these words or phrases instead
    #[arg(
        long,
        value_name = "WORDS",
        value_delimiter = ',',
        conflicts_with = "model"
    )]
    keywords: Vec<String>,

    /// Replay only what this page leads to; may be repeated [default: all pages]
    #[arg(long, value_name = "URL")]
    start: Vec<Url>,
}

impl ReplayArgs {
    pub fn is_given(&self) -> bool {
        *self != Self::default()
    }

    /// These flags, and the file's keys where they are silent.
    pub fn over(&self, file: Option<Self>) -> Option<Self> {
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
    pub fn lie_in(&mut self, folder: &Path) {
        self.replay
            .iter_mut()
            .filter(|path| !stored::is_database(path))
            .chain(&mut self.model)
            .for_each(|path| *path = folder.join(&*path));
    }

    pub fn topic(&self) -> Result<Option<Topic>> {
        Ok(match (&self.model, &self.topic, self.keywords.is_empty()) {
            (Some(model), Some(label), true) => {
                Some(ModelTopic::new(load_model(model)?, label)?.into())
            }
            (None, None, false) => Some(Topic::keywords(&self.keywords)?),
            (None, None, true) => None,
            _ => bail!("a replay takes a model with its topic, or keywords"),
        })
    }

    pub fn load(&self, topic: Option<Topic>, console: &Console) -> Result<Replay> {
        if self.replay.is_empty() {
            bail!(
                "there is nothing to replay: name a WARC file or a crawl folder, with --replay or as `from` in [replay]"
            );
        }
        let judges = topic.is_some();
        let mut replay = Replay::builder().seeds(self.start.iter().cloned());
        if let Some(topic) = topic {
            replay = replay.relevance(topic);
        }
        for path in &self.replay {
            if path.is_dir() || stored::is_database(path) {
                replay
                    .add_crawl(&mut stored::read(path)?)
                    .with_context(|| files::name(path))?;
                continue;
            }
            if !judges {
                console.note(format_args!(
                    "with no model or keywords, every page of {} is relevant",
                    files::name(path)
                ));
            }
            for page in WarcReader::new(files::open(path)?, files::name(path))? {
                match page {
                    Err(error @ Error::Unreadable { .. }) => {
                        console.warn(format_args!("skipped {error}"))
                    }
                    page => replay.add_page(&page?),
                }
            }
        }
        Ok(replay.build()?)
    }
}
