//! What the crawl asks for.

use bytes::Bytes;
use url::Url;

use super::{Headers, Reach};

/// What a response is wanted for, which decides how much of it is read.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Purpose {
    /// A page: the body is read only if it is HTML or plain text.
    #[default]
    Page,
    /// robots.txt: the body is cut after 512 KiB.
    Robots,
    /// A sitemap, of up to 50 MiB.
    Sitemap,
    /// Anything else, such as a page's script: the body is read whatever its type and status.
    Resource,
}

/// One HTTP request.
#[derive(Debug, Clone)]
pub struct Request {
    url: Url,
    purpose: Purpose,
    reach: Reach,
    headers: Headers,
    body: Option<Bytes>,
}

impl Request {
    /// A GET of a page on the public internet.
    pub fn get(url: Url) -> Self {
        Self {
            url,
            purpose: Purpose::Page,
            reach: Reach::default(),
            headers: Headers::default(),
            body: None,
        }
    }

    /// A POST for a page on the public internet.
    pub fn post(url: Url, content_type: &str, body: impl Into<Bytes>) -> Self {
        Self {
            body: Some(body.into()),
            ..Self::get(url)
        }
        .with_header("content-type", content_type)
    }

    /// Sets what the response is wanted for.
    #[must_use]
    pub fn with_purpose(self, purpose: Purpose) -> Self {
        Self { purpose, ..self }
    }

    /// Sets which addresses the request may go to.
    #[must_use]
    pub fn with_reach(self, reach: Reach) -> Self {
        Self { reach, ..self }
    }

    /// Adds a header.
    #[must_use]
    pub fn with_header(mut self, name: &str, value: &str) -> Self {
        self.headers.push(name, value);
        self
    }

    pub(crate) fn with_url(self, url: Url) -> Self {
        Self { url, ..self }
    }

    /// The URL.
    pub fn url(&self) -> &Url {
        &self.url
    }

    /// What the response is wanted for.
    pub fn purpose(&self) -> Purpose {
        self.purpose
    }

    /// Which addresses the request may go to.
    pub fn reach(&self) -> Reach {
        self.reach
    }

    /// The headers of this request alone, such as its conditions.
    pub fn headers(&self) -> &Headers {
        &self.headers
    }

    /// The body of a POST; `None` for a GET.
    pub fn body(&self) -> Option<&Bytes> {
        self.body.as_ref()
    }
}
