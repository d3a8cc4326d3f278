//! How a URL was found, as a store keeps it.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::fetch::Reach;
use crate::traps::Trap;
use crate::visit::is_default;

/// How a URL was found, and whether it was queued.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Discovery {
    /// The URL, [normalised](crate::normalize).
    pub url: String,
    /// The URL as it was written, if that differs. This is what the crawl requests.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub written: Option<String>,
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
    /// It is a sitemap that the user gave as a seed, or one that such an index names.
    #[serde(skip_serializing_if = "is_default")]
    pub is_seed_sitemap: bool,
}

impl Trail {
    pub fn within(reach: Reach) -> Self {
        Self {
            reach,
            ..Self::default()
        }
    }
}

impl Discovery {
    /// A queued URL at depth 0, with no parent.
    pub fn new(url: impl Into<String>, source: Source) -> Self {
        Self {
            url: url.into(),
            written: None,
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
    /// It would end a signed-in crawl's session.
    SignOut,
    /// It is a sign-in page that the site showed in place of a stored one.
    SignIn,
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
            Self::SignOut => "a sign-out link",
            Self::SignIn => "a sign-in page, shown in place of a stored page",
            Self::Trap(trap) => return write!(f, "a trap: {trap}"),
        })
    }
}
