//! What is crawled: [generated](Generated) sites, [replayed](Replay) ones, or a model of your own.

mod generated;
mod replay;
mod weigh;

use std::time::Duration;

use focused_crawler::Verdict;
use focused_crawler::visit::Link;

pub use generated::{Generated, Generator};
pub use replay::{Replay, ReplayBuilder};

use crate::Bytes;

/// A model of some sites and their pages. Both are numbered from 0.
///
/// A simulation asks only about pages below [`page_count`](Self::page_count), and ignores seeds and
/// links that lie beyond it.
pub trait Sites: Sync {
    /// How many sites there are.
    fn site_count(&self) -> usize;

    /// How many pages all sites have together.
    fn page_count(&self) -> usize;

    /// The pages at which a crawl starts.
    fn seeds(&self) -> Vec<usize>;

    /// Where a page is, whether it is relevant, and what it costs.
    fn page(&self, page: usize) -> SitePage;

    /// A page's URL, for the link policy.
    fn url(&self, page: usize) -> String;

    /// The pages that a page links to, each once, with what the link policy sees of the link.
    fn links(&self, page: usize) -> Vec<(usize, Link)>;
}

/// What a simulation needs to know of a page.
#[derive(Debug, Clone, Copy, PartialEq)]
#[must_use]
pub struct SitePage {
    pub(crate) site: usize,
    pub(crate) verdict: Verdict,
    pub(crate) size: Bytes,
    pub(crate) gzipped: Bytes,
    pub(crate) packed: Bytes,
    pub(crate) report: Bytes,
    pub(crate) address: Bytes,
    pub(crate) processing: Duration,
}

impl SitePage {
    /// A page whose response, headers included, has this size. It does not compress, takes no time
    /// to process, and has a report of 64 bytes.
    pub fn new(site: usize, verdict: Verdict, size: Bytes) -> Self {
        Self {
            site,
            verdict,
            size,
            gzipped: size,
            packed: size,
            report: Bytes::new(64),
            address: Bytes::new(12),
            processing: Duration::ZERO,
        }
    }

    /// Its size when it is compressed, by a server or an agent.
    pub fn with_compressed(self, size: Bytes) -> Self {
        Self {
            gzipped: size,
            packed: size,
            ..self
        }
    }

    /// The compressed size of its verdict and weighted links.
    pub fn with_report(self, report: Bytes) -> Self {
        Self { report, ..self }
    }

    /// The time it takes to parse and judge.
    pub fn with_processing(self, processing: Duration) -> Self {
        Self { processing, ..self }
    }

    /// The number of its site.
    pub fn site(&self) -> usize {
        self.site
    }

    /// Whether it is relevant, and how surely.
    pub fn verdict(&self) -> Verdict {
        self.verdict
    }

    /// The size of its response, uncompressed.
    pub fn size(&self) -> Bytes {
        self.size
    }
}
