//! When a crawl has enough.

use serde::Deserialize;

/// When a crawl has enough. Work that is under way then is finished.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Target {
    /// This many relevant pages.
    Pages(u64),
    /// This many distinct links that it has followed or queued, not counting the seeds.
    Links(u64),
}

impl Target {
    /// Whether a crawl with this many relevant pages and distinct links has enough.
    pub fn is_met(self, pages: u64, links: u64) -> bool {
        match self {
            Self::Pages(wanted) => pages >= wanted,
            Self::Links(wanted) => links >= wanted,
        }
    }
}
