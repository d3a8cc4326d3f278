//! What a store keeps of each URL.

use std::fmt;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use super::Revision;
use crate::fetch::{FetchError, Reach};
use crate::traps::Trap;
use crate::visit::{Verdict, Visit, is_default};

/// The end of the year 9999. A damaged row may hold a later time, which no date can show.
const LAST_MILLIS: u64 = 253_402_300_799_999;

/// How a URL was found, and whether it was queued.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Discovery {
    /// The URL, [normalised](crate::normalize).
    pub url: String,
    /// How it was found.
    pub source: Source,
    /// Where it was found; `None` for a seed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parent: Option<String>,
    /// How many links lie between it and a seed.
    pub depth: u32,
    /// Why it was not queued.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub skip: Option<Skip>,
    /// The search that found it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub provenance: Option<Provenance>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) trail: Trail,
}

/// What the way to a URL has shown, for the address guard and the trap checks.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Trail {
    #[serde(skip_serializing_if = "is_default")]
    pub reach: Reach,
    /// Pages in a row that offered only one new link.
    #[serde(skip_serializing_if = "is_default")]
    pub chain: u32,
    /// Redirects, canonical links or sitemap indexes in a row.
    #[serde(skip_serializing_if = "is_default")]
    pub hops: u8,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub suspect: Option<Trap>,
}

impl Discovery {
    /// A queued URL at depth 0, with no parent.
    pub fn new(url: impl Into<String>, source: Source) -> Self {
        Self {
            url: url.into(),
            source,
            parent: None,
            depth: 0,
            skip: None,
            provenance: None,
            trail: Trail::default(),
        }
    }

    /// The URL's host, with its port if it names one.
    pub fn host(&self) -> &str {
        crate::normalize::authority_of(&self.url)
    }
}

/// How a URL was found.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Source {
    /// The user gave it.
    Seed,
    /// A seed redirects to it, on the same host or its `www` or `https` twin. It counts as a seed.
    SeedRedirect,
    /// A page links to it.
    Link,
    /// Another URL redirects to it.
    Redirect,
    /// A page calls it its own address.
    Canonical,
    /// A sitemap lists it.
    Sitemap,
    /// It is a sitemap, named by robots.txt or an index.
    SitemapFile,
    /// A search form's results list it.
    Form,
    /// It is a search form's answer: a page of results.
    Search,
}

impl Source {
    pub(crate) fn is_seed(self) -> bool {
        matches!(self, Self::Seed | Self::SeedRedirect)
    }
}

/// The search that found a page.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Provenance {
    /// The form's address.
    pub form: String,
    /// What was asked.
    pub query: String,
}

impl Provenance {
    /// A query to a form.
    pub fn new(form: impl Into<String>, query: impl Into<String>) -> Self {
        Self {
            form: form.into(),
            query: query.into(),
        }
    }
}

/// Why a URL was not fetched.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Skip {
    /// It is outside the [`Scope`](crate::Scope).
    OutOfScope,
    /// An exclude pattern matches it.
    Excluded,
    /// It is too many links away from the seeds.
    TooDeep,
    /// The [`UrlFilter`](crate::UrlFilter) refused it.
    Filtered,
    /// Its name is that of an image, an archive or another file that is no page.
    FileType,
    /// Every link to it is marked `nofollow`.
    NoFollow,
    /// robots.txt forbids it.
    Robots,
    /// It is on a private network that the linking site is not on.
    PrivateAddress,
    /// It looks like part of an endless space.
    Trap(Trap),
}

impl fmt::Display for Skip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::OutOfScope => "out of scope",
            Self::Excluded => "excluded by a pattern",
            Self::TooDeep => "beyond the depth limit",
            Self::Filtered => "refused by the URL filter",
            Self::FileType => "not a page, by its file type",
            Self::NoFollow => "marked nofollow",
            Self::Robots => "disallowed by robots.txt",
            Self::PrivateAddress => "a private address, linked from outside",
            Self::Trap(trap) => return write!(f, "a trap: {trap}"),
        })
    }
}

/// What came of a visit to a URL.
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
}

impl Record {
    /// A record of a visit just now, at depth 0.
    pub fn new(url: impl Into<String>, outcome: Outcome, visit: Visit) -> Self {
        Self {
            url: url.into(),
            outcome,
            depth: 0,
            priority: None,
            provenance: None,
            visit,
            fetched_at: now_millis(),
            revision: None,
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

    /// The verdict that a link policy learns from. A duplicate has none: it is no gain.
    pub(crate) fn own_verdict(&self) -> Option<Verdict> {
        let is_own = matches!(self.outcome, Outcome::Page | Outcome::NoIndex);
        self.visit.verdict.filter(|_| is_own)
    }

    /// When it was last fetched, or found unchanged.
    pub fn fetched_at(&self) -> SystemTime {
        SystemTime::UNIX_EPOCH + Duration::from_millis(self.fetched_at.min(LAST_MILLIS))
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
    /// A page that is kept under this other URL: it has the same bytes, or is its canonical address.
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

pub(crate) fn now_millis() -> u64 {
    SystemTime::UNIX_EPOCH
        .elapsed()
        .map_or(0, |time| time.as_millis() as u64)
}
