//! How many URLs each stage of the classic crawler leaves.

use std::ops::ControlFlow;

use foldhash::HashMap;
use page_features::Outline;
use url::{Position, Url};
use xxhash_rust::xxh3::xxh3_128;

use super::WordFilter;
use crate::normalize::is_web;
use crate::store::{Detail, Record, Skip, Source};
use crate::{Error, Store, UrlFilter};

/// The stages that judge a distinct URL, in the crawl's order.
const URL_STAGES: [&str; 6] = [
    "distinct",
    "within the scope",
    "not document files",
    "without an unwanted word",
    "within the depth, and allowed",
    "with a wanted word or a listed term",
];

/// One stage of a filtered crawl, from [`WordFilter::stages`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct FilterStage {
    name: &'static str,
    left: u64,
}

impl FilterStage {
    /// What the URLs that pass it have in common.
    pub fn name(self) -> &'static str {
        self.name
    }

    /// How many URLs passed it, and all before it.
    pub fn left(self) -> u64 {
        self.left
    }
}

impl WordFilter {
    /// How many URLs each stage left in a stored crawl that used this filter: from every link on
    /// its pages down to the relevant pages.
    ///
    /// # Errors
    ///
    /// If the store cannot be read.
    pub fn stages(&self, store: &mut dyn Store) -> Result<Vec<FilterStage>, Error> {
        // By hash, as a million URLs would fill much memory.
        let mut urls = HashMap::<u128, (usize, bool)>::default();
        store.discoveries(&mut |found| {
            if found.source != Source::SitemapFile {
                let is_wanted = || found.url.parse().is_ok_and(|url| self.classifies(&url));
                let passed = match found.skip {
                    Some(Skip::OutOfScope | Skip::Excluded) => 1,
                    Some(Skip::FileType) => 2,
                    Some(Skip::Filtered) => 3,
                    Some(_) => 4,
                    None => 5 + usize::from(is_wanted()),
                };
                urls.insert(
                    xxh3_128(found.url.as_bytes()),
                    (passed, found.source == Source::Link),
                );
            }
            ControlFlow::Continue(())
        })?;

        let unlinked = urls.values().filter(|(_, is_link)| !is_link).count() as u64;
        let (mut links, mut to_pages, mut classified, mut relevant) = (unlinked, unlinked, 0, 0);
        store.records(Detail::Full, &mut |record| {
            if record.outcome.counts_as_page() {
                let (all, leaving) = count_links(&record);
                links += all as u64;
                to_pages += leaving as u64;
                classified += u64::from(record.is_page() && record.visit.verdict.is_some());
                relevant += u64::from(record.is_relevant());
            }
            ControlFlow::Continue(())
        })?;

        let left =
            |stage: usize| urls.values().filter(|(passed, _)| *passed > stage).count() as u64;
        let stages = [
            ("seeds and links", links),
            ("not fragments, mailto: or file:", to_pages),
        ]
        .into_iter()
        .chain(
            URL_STAGES
                .into_iter()
                .enumerate()
                .map(|(stage, name)| (name, left(stage))),
        )
        .chain([
            ("fetched and classified", classified),
            ("relevant", relevant),
        ]);
        Ok(stages
            .map(|(name, left)| FilterStage { name, left })
            .collect())
    }
}

/// All of a page's links, and those to other web pages. A record lists only the distinct ones of
/// the latter, so the body is read again if it was kept.
fn count_links(record: &Record) -> (usize, usize) {
    let recount = || {
        let own: Url = record.url.parse().ok()?;
        let outline = Outline::scan(
            &own,
            record.visit.body.as_ref()?,
            record.visit.headers.get("content-type"),
        )
        .ok()?;
        let leaves = |url: &Url| is_web(url) && url[..Position::AfterQuery] != record.url;
        let targets = outline.targets();
        Some((
            targets.len(),
            targets.iter().filter(|target| leaves(target.url())).count(),
        ))
    };
    recount().unwrap_or((record.visit.links.len(), record.visit.links.len()))
}
