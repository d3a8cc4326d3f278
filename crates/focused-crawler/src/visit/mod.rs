//! The crawl's one step: visit a URL, and get a verdict, the page's links and perhaps the page.

mod digest;
mod local;
#[cfg(feature = "wrapper")]
mod wrapper;

use std::sync::Arc;

use bytes::Bytes;
use indexmap::IndexMap;
use page_features::Page;
use serde::{Deserialize, Serialize};
use url::Url;

pub use digest::Digests;
pub use local::LocalVisitor;

use crate::fetch::{FetchError, Headers, Network, Request};
use crate::{BoxFuture, normalize};

pub(crate) const UNNAMED_EXTRACTOR: &str = "a custom extractor";

/// Fetches and judges pages, here or somewhere else.
pub trait Visitor: Send + Sync {
    /// Visits one URL, following no redirect. For robots.txt and sitemaps, the visit must carry the body.
    fn visit<'a>(&'a self, request: &'a Request) -> BoxFuture<'a, Result<Visit, FetchError>>;

    /// Names what judges the pages, as [`Relevance::fingerprint`] does.
    fn fingerprint(&self) -> Option<String> {
        None
    }

    /// What takes data out of the pages, so that the crawl can apply it to those stored before.
    fn page_extractor(&self) -> Option<&dyn Extractor> {
        None
    }

    /// As [`Fetcher::runs_scripts`](crate::Fetcher::runs_scripts).
    fn runs_scripts(&self) -> bool {
        false
    }

    /// As [`Fetcher::is_signed_in`](crate::Fetcher::is_signed_in).
    fn is_signed_in(&self, _url: &Url) -> bool {
        false
    }

    /// As [`Fetcher::seed_moved`](crate::Fetcher::seed_moved).
    fn seed_moved(&self, _seed: &Url, _twin: &Url) {}

    /// What to ask search forms first, as [`Relevance::search_terms`] says.
    fn search_terms(&self) -> Vec<String> {
        Vec::new()
    }

    /// How many pages of this host (`name` or `name:port`) the visitor takes at once, if it paces
    /// its requests by itself. The crawl then sends it one batch at a time, with no delay. It asks
    /// before each batch, so a visitor can fall back on `None`.
    fn batch_size(&self, _host: &str) -> Option<usize> {
        None
    }

    /// Visits pages of one host, with a result for each in order. Those left without one count as
    /// [deferred](FetchError::Deferred).
    fn visit_batch<'a>(
        &'a self,
        requests: &'a [Request],
    ) -> BoxFuture<'a, Vec<Result<Visit, FetchError>>> {
        Box::pin(async move {
            let mut visits = Vec::with_capacity(requests.len());
            for request in requests {
                visits.push(self.visit(request).await);
            }
            visits
        })
    }
}

/// Says which pages matter. A closure `|page: &Page| -> Verdict` is one.
///
/// ```
/// use focused_crawler::{Page, Relevance, Verdict};
///
/// let has_hours = |page: &Page| Verdict::new(page.text().contains("Office hours"), 1.0);
/// let page = Page::from_html("https://example.edu/kim".parse()?, "<h2>Office hours</h2>")?;
/// assert!(has_hours.judge(&page).relevant); // give it to `CrawlerBuilder::relevance`
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait Relevance: Send + Sync {
    /// Judges a page.
    fn judge(&self, page: &Page) -> Verdict;

    /// Sets the [weight](Link::weight) of each link. `links` runs parallel to `page.links()`.
    fn weigh_links(&self, _page: &Page, _links: &mut [Link]) {}

    /// Words that should find relevant pages in a site's search, best first, for [`Probing`](crate::Probing).
    fn search_terms(&self) -> Vec<String> {
        Vec::new()
    }

    /// A short phrase that differs whenever the verdicts would, such as `the keywords "moss, fern"`.
    /// A crawl resumes only under the one it began with.
    fn fingerprint(&self) -> String {
        "a custom relevance".to_owned()
    }
}

impl<F: Fn(&Page) -> Verdict + Send + Sync> Relevance for F {
    fn judge(&self, page: &Page) -> Verdict {
        self(page)
    }
}

/// Takes data out of pages. A closure `|page: &Page| -> Extraction` is one.
///
/// ```
/// use focused_crawler::visit::Extraction;
/// use focused_crawler::{Extractor, Page};
///
/// struct Titles;
///
/// impl Extractor for Titles {
///     fn extract(&self, page: &Page) -> Extraction {
///         let mut found = Extraction::default();
///         found.records.push([("title".to_owned(), page.title().to_owned())].into());
///         found
///     }
///
///     fn fingerprint(&self) -> String {
///         "titles, version 1".to_owned()
///     }
/// }
///
/// let page = Page::from_html("https://example.edu/".parse()?, "<title>Mosses</title>")?;
/// assert_eq!(Titles.extract(&page).records[0]["title"], "Mosses");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait Extractor: Send + Sync {
    /// What the page holds.
    fn extract(&self, page: &Page) -> Extraction;

    /// A short text that differs whenever the extractions would. A crawl that resumes under another
    /// one first [extracts anew](crate::store::extract_anew) from its stored pages. Under this
    /// default, as for closures, it does so if it now reads one of its first 20 pages otherwise.
    fn fingerprint(&self) -> String {
        UNNAMED_EXTRACTOR.to_owned()
    }
}

impl<F: Fn(&Page) -> Extraction + Send + Sync> Extractor for F {
    fn extract(&self, page: &Page) -> Extraction {
        self(page)
    }
}

/// Whether a page matters, and how surely.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Verdict {
    /// Whether the page is wanted.
    pub relevant: bool,
    /// From 0 to 1.
    pub score: f32,
}

impl Verdict {
    /// A verdict whose score is brought within 0 and 1.
    pub fn new(relevant: bool, score: f32) -> Self {
        Self {
            relevant,
            score: if score.is_nan() {
                0.0
            } else {
                score.clamp(0.0, 1.0)
            },
        }
    }
}

/// What an [`Extractor`] found in a page.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Extraction {
    /// Every value of each field.
    pub fields: IndexMap<String, Vec<String>>,
    /// The values that belong together, by field.
    pub records: Vec<IndexMap<String, String>>,
    /// The same records in the same order, if some of their values are lists, numbers or other
    /// JSON that [`records`](Self::records) can only hold as text. Otherwise it is empty.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub typed_records: Vec<IndexMap<String, serde_json::Value>>,
}

/// A link that may be followed, with what a link policy needs of it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Link {
    /// Where it leads, [normalised](crate::normalize).
    pub url: Url,
    /// The URL as the page wrote it, if that differs. This is what the crawl requests.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub written: Option<String>,
    /// The start of its text. A crawl with no [`Relevance`] does not read it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub text: String,
    /// Links of one page share a group when they stand in one list, column or row of cards.
    #[serde(default, skip_serializing_if = "is_default")]
    pub group: u32,
    /// How likely it leads to a relevant page, from 0 to 1.
    #[serde(default, skip_serializing_if = "is_default")]
    pub weight: f32,
    /// How likely it leads to a page that lists relevant ones, from 0 to 1.
    #[serde(default, skip_serializing_if = "is_default")]
    pub hub_weight: f32,
}

impl Link {
    /// A link of which nothing else is known.
    pub fn new(url: Url) -> Self {
        Self::with_route_if(url, false)
    }

    /// Where scripts run, a `#/route` is part of the address.
    pub(crate) fn with_route_if(url: Url, keeps_route: bool) -> Self {
        let route = normalize::route(&url)
            .filter(|_| keeps_route)
            .map(str::to_owned);
        let (mut url, mut written) = (normalize::for_request(url), None);
        if normalize::may_differ_from_key(&url) {
            let key = normalize::normalize(url.clone());
            written = Some(std::mem::replace(&mut url, key)).filter(|written| *written != url);
        }
        if route.is_some() {
            (written.iter_mut().chain([&mut url]))
                .for_each(|url| url.set_fragment(route.as_deref()));
        }
        Self {
            url,
            written: written.map(String::from),
            text: String::new(),
            group: 0,
            weight: 0.0,
            hub_weight: 0.0,
        }
    }
}

/// What came of one request. Its serialised form leaves out `body` and `page`.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Visit {
    /// The HTTP status; 0 if there was no response.
    pub status: u16,
    /// The response's headers, less its cookies.
    #[serde(skip_serializing_if = "is_default")]
    pub headers: Headers,
    /// Whether the response set a cookie.
    #[serde(skip_serializing_if = "is_default")]
    pub set_cookie: bool,
    /// Where the server is.
    #[serde(skip_serializing_if = "is_default")]
    pub network: Network,
    /// How many bytes came over the wire.
    #[serde(skip_serializing_if = "is_default")]
    pub wire_bytes: u64,
    /// Whether the response is a page. The fields below are set only then.
    #[serde(skip_serializing_if = "is_default")]
    pub is_page: bool,
    /// The page's title.
    #[serde(skip_serializing_if = "is_default")]
    pub title: String,
    /// Whether the page matters; `None` if it was not judged.
    #[serde(skip_serializing_if = "is_default")]
    pub verdict: Option<Verdict>,
    /// Its distinct web links, less those marked `nofollow`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub links: Vec<Link>,
    /// Its distinct web links that are marked `nofollow`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub nofollow: Vec<Url>,
    /// The address that the page calls its own.
    #[serde(skip_serializing_if = "is_default")]
    pub canonical: Option<Url>,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) written_canonical: Option<String>,
    /// Whether the page holds bytes that its charset lacks.
    #[serde(skip_serializing_if = "is_default")]
    pub has_undecodable_bytes: bool,
    /// Whether its compressed body stopped before its end.
    #[serde(skip_serializing_if = "is_default")]
    pub is_cut_off: bool,
    /// Whether the page asks not to be kept.
    #[serde(skip_serializing_if = "is_default")]
    pub noindex: bool,
    /// What tells the page from others.
    #[serde(skip_serializing_if = "is_default")]
    pub digests: Option<Digests>,
    /// What the [`Extractor`] found.
    #[serde(skip_serializing_if = "is_default")]
    pub extraction: Extraction,
    /// The decompressed body, unless it was left where it is.
    #[serde(skip)]
    pub body: Option<Bytes>,
    /// The parsed page, if one was needed. It is not stored.
    #[serde(skip)]
    pub page: Option<Arc<Page>>,
}

impl Visit {
    /// Where the response to a request for `url` redirects to, if it does.
    pub fn redirect(&self, url: &Url) -> Option<Url> {
        let is_redirect = matches!(self.status, 300..=303 | 307 | 308);
        url.join(self.headers.get("location").filter(|_| is_redirect)?)
            .ok()
    }

    /// Where the `Refresh` header leads.
    pub(crate) fn refresh(&self, url: &Url) -> Option<Url> {
        url.join(page_features::refresh_target(self.headers.get("refresh")?)?)
            .ok()
    }

    pub(crate) fn canonical_link(&self) -> Option<Link> {
        let written = self.written_canonical.clone();
        Some(Link {
            written,
            ..Link::new(self.canonical.clone()?)
        })
    }
}

pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
