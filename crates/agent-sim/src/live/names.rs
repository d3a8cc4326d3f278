//! A site's name, and the secret that opens its agent.

use std::fmt;
use std::str::FromStr;

use focused_crawler::Url;
use subtle::ConstantTimeEq;
use url::Position;

use crate::Error;

const MAX_TOKEN_BYTES: usize = 1024;

/// One site: a host with its port, over HTTP and HTTPS.
///
/// It is read from `example.org`, `127.0.0.1:8080`, or any URL on the site.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Site(String);

impl Site {
    /// Whether a URL is on this site.
    pub fn contains(&self, url: &Url) -> bool {
        is_plain_web_url(url) && host_of(url) == self.0
    }

    /// The host, with its port unless that is the scheme's own.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for Site {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let text = text.trim();
        let url = if text.contains("://") {
            Url::parse(text)
        } else {
            Url::parse(&format!("http://{text}"))
        };
        // The text is not quoted, as it may hold a password.
        let malformed = || {
            Error::setting(
                "site",
                "expected a host or an http URL with no password, such as example.org",
            )
        };
        url.ok()
            .filter(is_plain_web_url)
            .map(|url| Self(host_of(&url).to_owned()))
            .ok_or_else(malformed)
    }
}

impl fmt::Display for Site {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

pub(super) fn host_of(url: &Url) -> &str {
    &url[Position::BeforeHost..Position::AfterPort]
}

/// Whether it is an HTTP or HTTPS URL without credentials.
pub(super) fn is_plain_web_url(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
        && url.username().is_empty()
        && url.password().is_none()
}

/// The secret that a crawl shows to an agent. It cannot be printed.
///
/// It is one line of printable ASCII. Space around it is dropped.
#[derive(Clone)]
pub struct Token(String);

impl Token {
    pub(super) fn header(&self) -> String {
        format!("Bearer {}", self.0)
    }

    pub(super) fn opens(&self, header: &[u8]) -> bool {
        let parts = header.split_at_checked("Bearer ".len());
        parts.is_some_and(|(scheme, token)| {
            scheme.eq_ignore_ascii_case(b"Bearer ") && bool::from(token.ct_eq(self.0.as_bytes()))
        })
    }

    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    /// For the other side's messages: a proxy's error page may quote the request.
    pub(super) fn hide_in(&self, text: &str) -> String {
        text.replace(&self.0, "[token]")
    }
}

impl FromStr for Token {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let text = text.trim();
        let problem = if text.is_empty() {
            "it is empty"
        } else if text.len() > MAX_TOKEN_BYTES {
            "it is longer than 1,024 characters"
        } else if !text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
            "it must be one line of printable ASCII"
        } else {
            return Ok(Self(text.to_owned()));
        };
        Err(Error::setting("token", problem))
    }
}

impl fmt::Debug for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Token(..)")
    }
}
