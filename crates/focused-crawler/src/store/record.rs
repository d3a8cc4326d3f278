//! What came of a visit, as a store keeps it.

use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use super::discovery::Provenance;
use crate::fetch::{Fault, FetchError};
use crate::visit::{Verdict, Visit, is_default};

/// The end of the year 9999. A damaged row may hold a later time, which no date can show.
const LAST_MILLIS: u64 = 253_402_300_799_999;

/// What came of a visit to a URL.
///
/// ```
/// use focused_crawler::Record;
/// use focused_crawler::store::Outcome;
/// use focused_crawler::visit::Visit;
///
/// let moved = Outcome::Redirect("https://example.edu/new".to_owned());
/// let record = Record::new("https://example.edu/old", moved, Visit::default());
/// assert!(!record.is_page() && !record.is_failure());
/// assert_eq!(record.describe(), "redirects to https://example.edu/new");
/// ```
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Record {
    /// The URL, [normalised](crate::normalize).
    pub url: String,
    /// What it turned out to be.
    pub outcome: Outcome,
    /// How many links lie between it and a seed.
    pub depth: u32,
    /// What the link policy thought of it; `None` if it went ahead of the queue, or was tried again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub priority: Option<f32>,
    /// The search that found it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub provenance: Option<Provenance>,
    /// The response, the verdict, the links and the page.
    pub visit: Visit,
    /// Milliseconds since 1970.
    pub(crate) fetched_at: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) revision: Option<Revision>,
    /// The next run must fetch it again.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) is_due: bool,
}

/// The mark that a refresh leaves on a record that it added, changed or removed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Revision {
    /// The refresh's number, counted from 1.
    pub refresh: u32,
    pub kind: ChangeKind,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub answer: Option<AnswerDigests>,
}

/// Hashes of what came in a page's place, by which one answer for many pages is recognised.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct AnswerDigests {
    pub body: u64,
    /// Of its words that hold no digit or slash.
    pub plain: u64,
    /// Of those, and of the others that the old page had too.
    pub telling: u64,
    /// Of the old page's title, and its plain words that are gone.
    pub replaced: u64,
}

/// What a refresh did to a page.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ChangeKind {
    /// The page is new.
    Added,
    /// Its bytes differ, though its records may not.
    Changed,
    /// It is gone or has moved, or is now a duplicate or marked `noindex`.
    Removed,
}

impl Record {
    /// A record of a visit just now, at depth 0.
    pub fn new(url: impl Into<String>, outcome: Outcome, visit: Visit) -> Self {
        Self::at(url, outcome, visit, SystemTime::now())
    }

    pub(crate) fn at(
        url: impl Into<String>,
        outcome: Outcome,
        visit: Visit,
        time: SystemTime,
    ) -> Self {
        Self {
            url: url.into(),
            outcome,
            depth: 0,
            priority: None,
            provenance: None,
            visit,
            fetched_at: millis_of(time),
            revision: None,
            is_due: false,
        }
    }

    /// Whether this is a page that is kept: no duplicate, and not marked `noindex`.
    pub fn is_page(&self) -> bool {
        self.outcome == Outcome::Page
    }

    /// Whether this is a kept page that was judged relevant.
    pub fn is_relevant(&self) -> bool {
        self.is_page() && self.visit.verdict.is_some_and(|verdict| verdict.relevant)
    }

    /// Whether it is an error status, or no usable response.
    pub fn is_failure(&self) -> bool {
        matches!(self.outcome, Outcome::HttpError | Outcome::Failed(_))
    }

    pub(crate) fn is_gone(&self) -> bool {
        matches!(self.visit.status, 404 | 410)
    }

    pub(crate) fn fault(&self) -> Option<Fault> {
        Fault::of(match &self.outcome {
            Outcome::Failed(error) => Err(error),
            _ => Ok(self.visit.status),
        })
    }

    /// Whether it is a failure that every run tries again.
    pub(crate) fn may_pass(&self) -> bool {
        self.fault().is_some_and(|fault| fault != Fault::Page)
    }

    pub(crate) fn has_same_bytes(&self, other: &Self) -> bool {
        let digests = self.visit.digests.zip(other.visit.digests);
        digests.is_some_and(|(one, other)| one.body == other.body)
    }

    /// The verdict that a link policy learns from. A duplicate has none: it is no gain.
    pub(crate) fn own_verdict(&self) -> Option<Verdict> {
        let is_own = matches!(self.outcome, Outcome::Page | Outcome::NoIndex);
        self.visit.verdict.filter(|_| is_own)
    }

    /// When it was last fetched, or found unchanged.
    pub fn fetched_at(&self) -> SystemTime {
        time_of(self.fetched_at)
    }

    /// The URL's host, with its port if it names one.
    pub fn host(&self) -> &str {
        crate::normalize::authority_of(&self.url)
    }

    /// What happened, in a few words.
    pub fn describe(&self) -> String {
        match &self.outcome {
            Outcome::Page if self.is_relevant() => "a relevant page".to_owned(),
            Outcome::Page => "a page that is not relevant".to_owned(),
            Outcome::Duplicate(original) => format!("a duplicate of {original}"),
            Outcome::NoIndex => "marked noindex, so not kept".to_owned(),
            Outcome::Redirect(target) => format!("redirects to {target}"),
            Outcome::Sitemap => "a sitemap".to_owned(),
            Outcome::NotAPage => format!(
                "not a page ({})",
                self.visit.headers.get("content-type").unwrap_or("no type")
            ),
            Outcome::HttpError => format!("HTTP status {}", self.visit.status),
            Outcome::Failed(error) => error.to_string(),
        }
    }
}

/// What a URL turned out to be.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Outcome {
    /// A page, which is kept.
    Page,
    /// A page that is kept under this other URL: it has the same bytes, or is its canonical address
    /// and holds all its text.
    Duplicate(String),
    /// A page that asks not to be kept. Its links are followed.
    NoIndex,
    /// A redirect to this URL.
    Redirect(String),
    /// A sitemap.
    Sitemap,
    /// Something else, which was not downloaded.
    NotAPage,
    /// A status that is no success and no redirect.
    HttpError,
    /// No usable response.
    Failed(FetchError),
}

impl Outcome {
    /// Whether a page was fetched, kept or not, and so counts towards the page limits.
    pub fn counts_as_page(&self) -> bool {
        matches!(self, Self::Page | Self::Duplicate(_) | Self::NoIndex)
    }
}

/// Milliseconds since 1970, as times are stored.
pub(crate) fn millis_of(time: SystemTime) -> u64 {
    time.duration_since(SystemTime::UNIX_EPOCH)
        .map_or(0, |time| time.as_millis() as u64)
}

pub(crate) fn time_of(millis: u64) -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::from_millis(millis.min(LAST_MILLIS))
}
