//! How far a crawl has come, and how a run ended.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Warning;

/// The counts of a crawl.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Progress {
    /// Pages fetched over all runs, with duplicates and those marked `noindex`.
    pub pages: u64,
    /// Kept pages that are relevant, over all runs.
    pub relevant: u64,
    /// URLs that wait to be fetched.
    pub queued: u64,
    /// Requests answered or failed in this run, of every kind.
    pub requests: u64,
    /// URLs that ended in an error in this run.
    pub errors: u64,
    /// URLs whose stored outcome is an error, over all runs.
    pub failed: u64,
    /// Pages that a refresh found unchanged in this run.
    pub unchanged: u64,
    /// Bytes received in this run.
    pub wire_bytes: u64,
}

/// Why a crawl ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Ending {
    /// Nothing is left to fetch.
    Exhausted,
    /// It has as many pages as it may.
    PageLimit,
    /// Every site with links left has as many pages as it may.
    SiteLimit,
    /// It has met its [`Target`](crate::Target).
    TargetMet,
    /// Its time ran out.
    TimeLimit,
    /// Links are left on hosts that fail, or that ask for a long wait.
    HostsUnavailable,
    /// It was cancelled.
    Cancelled,
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Exhausted => "no links are left to fetch",
            Self::PageLimit => "the page limit was reached",
            Self::SiteLimit => "the page limit per site was reached",
            Self::TargetMet => "the target was met",
            Self::TimeLimit => "the time limit was reached",
            Self::HostsUnavailable => "the remaining links are on hosts that are unavailable",
            Self::Cancelled => "it was interrupted",
        })
    }
}

/// How a run ended.
///
/// ```
/// use focused_crawler::{Crawler, Ending};
///
/// let summary = Crawler::builder().build()?.run()?; // with no seed
/// assert_eq!((summary.ending(), summary.progress().pages), (Ending::Exhausted, 0));
/// assert!(summary.failed_seeds().is_empty() && summary.warnings().is_empty());
/// # Ok::<(), focused_crawler::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Summary {
    pub(crate) ending: Ending,
    pub(crate) progress: Progress,
    pub(crate) failed_seeds: Vec<SeedFailure>,
    pub(crate) warnings: Vec<Warning>,
}

impl Summary {
    /// Why it ended.
    pub fn ending(&self) -> Ending {
        self.ending
    }

    /// The final counts.
    pub fn progress(&self) -> Progress {
        self.progress
    }

    /// The seeds that were tried and led to no page.
    pub fn failed_seeds(&self) -> &[SeedFailure] {
        &self.failed_seeds
    }

    /// What else went wrong, such as stored pages that a refresh could not renew.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }
}

/// A seed that led to no page.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("the seed {url} {}: {reason}", if *answered { "gives no page" } else { "does not answer" })]
#[non_exhaustive]
pub struct SeedFailure {
    /// The seed.
    pub url: String,
    /// Whether its server gave any answer.
    pub answered: bool,
    /// What went wrong.
    pub reason: String,
}
