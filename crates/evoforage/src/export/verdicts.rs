//! A crawl's pages judged again, now that all of them and their links are known.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use focused_crawler::{ModelTopic, Record, Store, Verdict};

use crate::context::Context;
use crate::error::{Error, Result};
use crate::models::{self, KeptModel};
use crate::pages;

#[derive(Default)]
pub(super) struct Verdicts(HashMap<String, Verdict>);

impl Verdicts {
    /// `crawl` is the folder or the database's URL that `store` was opened from.
    pub fn with_links(
        crawl: PathBuf,
        store: &mut dyn Store,
        (model, label): (Option<&Path>, Option<&str>),
        context: &Context,
    ) -> Result<Self> {
        let topic = match model {
            Some(path) => models::topic(models::load(path)?, label)?,
            None => {
                let problem =
                    "--with-links needs a model, and this crawl keeps none; give one with --model";
                let kept = KeptModel::read(store)?.ok_or_else(|| Error::input(problem))?;
                models::topic(kept.model()?, label.or(Some(&kept.label)))?
            }
        };
        Self::judge(crawl, &topic, context)
    }

    fn judge(crawl: PathBuf, topic: &ModelTopic, context: &Context) -> Result<Self> {
        let (model, label) = (topic.model(), topic.label());
        let (mut urls, mut pages) = (Vec::new(), Vec::new());
        let read =
            |input: pages::Input| (input.page.url().to_string(), model.linked_page(&input.page));
        pages::for_each(&[crawl], context, read, |(url, page)| {
            urls.push(url);
            pages.push(page);
            Ok(())
        })?;
        let verdicts = model.classify_linked(&pages).into_iter().map(|prediction| {
            Verdict::new(
                prediction.label() == label,
                prediction.probability(label).unwrap_or(0.0) as f32,
            )
        });
        Ok(Self(urls.into_iter().zip(verdicts).collect()))
    }

    /// The record's new verdict. A page that the crawl's filter kept from being judged stays so.
    pub fn of(&self, record: &Record) -> Option<Verdict> {
        let stored = record.visit.verdict?;
        Some(self.0.get(&record.url).copied().unwrap_or(stored))
    }
}
