//! One request, one response. Redirects are the crawl's business, so that its rules hold on each hop.

mod body;
mod builder;
mod cookies;
mod fault;
mod guard;
mod http;
mod request;

use bytes::Bytes;
use serde::{Deserialize, Serialize};
use url::Url;

pub(crate) use body::may_be_page;
pub use builder::HttpFetcherBuilder;
pub use cookies::CookieJar;
pub(crate) use fault::Fault;
pub use guard::{Network, Reach, Resolver};
pub use http::HttpFetcher;
pub(crate) use http::lock;
pub use request::{Purpose, Request};

use crate::BoxFuture;

/// Answers requests. It follows no redirect, and keeps to each request's [`Reach`].
///
/// The futures run on a Tokio runtime that the crawl owns.
///
/// ```
/// use focused_crawler::fetch::{FetchError, Headers, Request, Response};
/// use focused_crawler::{BoxFuture, Crawler, Fetcher};
///
/// /// A site of two pages, with no server.
/// struct Canned;
///
/// impl Fetcher for Canned {
///     fn fetch<'a>(&'a self, request: &'a Request) -> BoxFuture<'a, Result<Response, FetchError>> {
///         let (status, body) = match request.url().path() {
///             "/" => (200, "<a href=/mosses>Mosses</a>"),
///             "/mosses" => (200, "<title>Mosses</title>"),
///             _ => (404, ""),
///         };
///         Box::pin(async move { Ok(Response::new(status, Headers::default(), body)) })
///     }
/// }
///
/// let crawler = Crawler::builder().seeds(["http://canned.test/".parse()?]).fetcher(Canned);
/// let summary = crawler.delay(std::time::Duration::ZERO).build()?.run()?;
/// assert_eq!(summary.progress().pages, 2);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait Fetcher: Send + Sync {
    /// Makes one request. Any HTTP status is a response, not an error.
    fn fetch<'a>(&'a self, request: &'a Request) -> BoxFuture<'a, Result<Response, FetchError>>;

    /// Whether pages' scripts run. Addresses that differ in a `#/route` are then different pages.
    fn runs_scripts(&self) -> bool {
        false
    }

    /// Whether a request for this URL carries the user's cookie or login. A crawl with such a seed
    /// follows no sign-out link, and warns if its session ends.
    fn is_signed_in(&self, _url: &Url) -> bool {
        false
    }

    /// Is told that a seed redirects to its `www` or `https` twin, in this run or an earlier one.
    fn seed_moved(&self, _seed: &Url, _twin: &Url) {}

    /// Keeps a cookie that a script of the page at `url` has set, given as a `Set-Cookie` value.
    fn keep_cookie(&self, _url: &Url, _cookie: &str) {}
}

/// A server's answer.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Response {
    /// The HTTP status.
    pub status: u16,
    /// The headers. They describe `body`, so a content encoding that was undone is not among them.
    pub headers: Headers,
    /// The decompressed body; `None` if it was left unread, as that of an image is.
    pub body: Option<Bytes>,
    /// Whether the compressed body stopped before its end, so that some of it may be missing.
    pub is_cut_off: bool,
    /// Where the server is. Its links lead only there and to the public internet.
    pub network: Network,
    /// How many bytes of headers and body crossed the wire.
    pub wire_bytes: u64,
}

impl Response {
    /// A response from the public internet.
    pub fn new(status: u16, headers: Headers, body: impl Into<Bytes>) -> Self {
        let body = body.into();
        Self {
            status,
            headers,
            wire_bytes: body.len() as u64,
            body: Some(body),
            is_cut_off: false,
            network: Network::Public,
        }
    }
}

/// HTTP headers in their order, with names in lower case.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Headers(Vec<(String, String)>);

impl Headers {
    /// The first value of a header, in whatever case it is named.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.iter()
            .find(|(known, _)| known.eq_ignore_ascii_case(name))
            .map(|(_, value)| value)
    }

    /// The `Last-Modified` by which to ask whether the page has changed since. `None` unless it is
    /// earlier than the response's `Date`: a second change within one second would never show in it.
    pub fn modified_since(&self) -> Option<&str> {
        let time = |name| httpdate::parse_http_date(self.get(name)?).ok();
        let times = time("last-modified").zip(time("date"));
        self.get("last-modified")
            .filter(|_| times.is_none_or(|(modified, sent)| modified < sent))
    }

    /// Adds a header after the others.
    pub fn push(&mut self, name: impl Into<String>, value: impl Into<String>) {
        let mut name = name.into();
        name.make_ascii_lowercase();
        self.0.push((name, value.into()));
    }

    /// Drops every value of a header, and says whether there was one.
    pub fn remove(&mut self, name: &str) -> bool {
        let before = self.0.len();
        self.0
            .retain(|(known, _)| !known.eq_ignore_ascii_case(name));
        self.0.len() < before
    }

    /// Each name with its value.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0
            .iter()
            .map(|(name, value)| (name.as_str(), value.as_str()))
    }
}

impl<N: Into<String>, V: Into<String>> FromIterator<(N, V)> for Headers {
    fn from_iter<I: IntoIterator<Item = (N, V)>>(pairs: I) -> Self {
        let mut headers = Self::default();
        pairs
            .into_iter()
            .for_each(|(name, value)| headers.push(name, value));
        headers
    }
}

/// Why a request got no usable response.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum FetchError {
    /// The name did not resolve, or the connection failed or broke. The crawl tries again.
    #[error("{0}")]
    Connection(String),
    /// The response did not end in time. The crawl tries again.
    #[error("no complete answer within the time limit")]
    Timeout,
    /// The body, as sent or decompressed, is larger than this many bytes.
    #[error("the body is larger than the limit of {0} bytes")]
    TooLarge(u64),
    /// The host has only addresses beyond the request's [`Reach`].
    #[error("{0} is on a private network")]
    Guarded(String),
    /// robots.txt forbids the URL, says a visitor that reads it for itself.
    #[error("robots.txt forbids it")]
    Disallowed,
    /// The visitor hands the URL back untried. The crawl asks again, at no cost to URL or host.
    #[error("handed back untried")]
    Deferred,
    /// Something that trying again would not cure.
    #[error("{0}")]
    Other(String),
}
