//! The agent that lives at a site.

use std::collections::HashSet;
use std::time::Duration;

use super::{ReturnedLinks, ReturnedPages};
use crate::{Bytes, LinksOf, Sites};

/// The HTTP headers of a live agent's reply.
const ENVELOPE: Bytes = Bytes::new(150);
/// A report with no links: a title, a verdict and a digest.
const MAX_BARE_REPORT: Bytes = Bytes::new(50);

/// The remote resident agent: judges its site's pages, drops the irrelevant ones, and weighs the
/// links. It keeps an index, so a page that is asked for again costs no processing.
#[derive(Debug)]
pub struct RemoteResident {
    site: usize,
    index: HashSet<usize>,
    /// The trips whose agents are here now, the latest last.
    pub(crate) guests: Vec<usize>,
}

impl RemoteResident {
    pub(crate) fn new(site: usize) -> Self {
        Self {
            site,
            index: HashSet::new(),
            guests: Vec::new(),
        }
    }

    /// The number of the site that it lives at.
    pub fn site(&self) -> usize {
        self.site
    }

    /// How many pages its index holds.
    pub fn indexed(&self) -> usize {
        self.index.len()
    }

    /// Adds pages to the index, and says how long that takes.
    pub(crate) fn process(&mut self, sites: &dyn Sites, pages: &[usize]) -> Duration {
        let new = pages.iter().filter(|&&page| self.index.insert(page));
        new.map(|&page| sites.page(page).processing)
            .fold(Duration::ZERO, Duration::saturating_add)
    }

    /// What goes home of these pages.
    pub(crate) fn pack(
        &self,
        sites: &dyn Sites,
        pages: &[usize],
        links_of: LinksOf,
    ) -> (ReturnedPages, ReturnedLinks) {
        let mut relevant = ReturnedPages {
            site: self.site,
            pages: 0,
            size: Bytes::ZERO,
        };
        let mut links = ReturnedLinks {
            site: self.site,
            pages: 0,
            size: ENVELOPE,
        };
        for page in pages.iter().map(|&page| sites.page(page)) {
            if page.verdict.relevant {
                relevant.pages += 1;
                relevant.size += page.packed;
            }
            if links_of.includes(page.verdict.relevant) {
                links.pages += 1;
                links.size += page.report;
            } else {
                links.size += page.report.min(MAX_BARE_REPORT);
            }
        }
        (relevant, links)
    }
}
