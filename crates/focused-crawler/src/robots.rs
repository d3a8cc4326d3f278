//! robots.txt, as RFC 9309 has it.

use std::time::Duration;

use url::Url;

use crate::fetch::{FetchError, Request};
use crate::normalize::{for_request, is_web};
use crate::visit::{Visit, Visitor};

/// RFC 9309 asks for at least five, and lets a longer chain count as no file.
const MAX_REDIRECTS: usize = 5;

/// What one origin's robots.txt says to one crawler.
///
/// ```
/// use focused_crawler::Robots;
///
/// let robots = Robots::parse(b"User-agent: kimbot\nDisallow: /private/\n", "KimBot/2.0 (research)");
/// assert!(!robots.allows(&"https://example.org/private/a".parse()?));
/// # Ok::<(), url::ParseError>(())
/// ```
#[derive(Debug, Clone)]
pub struct Robots {
    rules: robotxt::Robots,
    /// As they are written, which may be relative.
    sitemaps: Vec<String>,
}

impl Robots {
    /// Reads the first 500 KiB of a file, for the product that a `User-Agent` header names: its
    /// first word, or the one after `compatible;`. A group may add a version to that name.
    pub fn parse(text: &[u8], user_agent: &str) -> Self {
        let (text, own) = (
            &text[..text.len().min(robotxt::BYTE_LIMIT + 1)],
            product(user_agent),
        );
        let (mut plain, mut sitemaps) = (Vec::with_capacity(text.len()), Vec::new());
        for line in text.split_inclusive(|&byte| byte == b'\n' || byte == b'\r') {
            sitemaps.extend(value_of(line, "sitemap").map(str::to_owned));
            match value_of(line, "useragent").filter(|name| product(name).eq_ignore_ascii_case(own))
            {
                // The parser knows a name only without its version. Spaces keep the file's length.
                Some(name) if name.len() > own.len() => {
                    plain.extend(
                        format!("{:1$}\n", format!("useragent:{own}"), line.len() - 1).bytes(),
                    );
                }
                _ => plain.extend(line),
            }
        }
        Self {
            rules: robotxt::Robots::parse(&plain, own),
            sitemaps,
        }
    }

    /// The rules in the final answer to a request for robots.txt. With a status of 429 or 5xx there
    /// are none, and nothing may be fetched for now. Any other failure means that there is no file.
    pub fn from_response(status: u16, body: &[u8], user_agent: &str) -> Option<Self> {
        match status {
            200..=299 => Some(Self::parse(body, user_agent)),
            429 | 500.. => None,
            _ => Some(Self::parse(b"", user_agent)),
        }
    }

    /// Whether a URL of the file's origin may be fetched.
    pub fn allows(&self, url: &Url) -> bool {
        self.rules.is_url_allowed(url)
    }

    /// The wait that the site asks for between requests.
    pub fn crawl_delay(&self) -> Option<Duration> {
        self.rules.crawl_delay()
    }

    /// The sitemaps that the file names by whole URLs.
    pub fn sitemaps(&self) -> &[Url] {
        self.rules.sitemaps()
    }

    /// All its sitemaps, with those that it names relative to its own address.
    pub fn sitemaps_at(&self, address: &Url) -> Vec<Url> {
        let relative = self
            .sitemaps
            .iter()
            .filter(|text| Url::parse(text).is_err());
        let relative = relative.filter_map(|text| address.join(text).ok());
        self.sitemaps().iter().cloned().chain(relative).collect()
    }
}

/// What follows the colon and comes before any comment, if the line's key has these letters.
fn value_of<'a>(line: &'a [u8], letters: &str) -> Option<&'a str> {
    let (key, value) = line.split_at(memchr::memchr(b':', line)?);
    let found = key
        .iter()
        .filter(|byte| byte.is_ascii_alphabetic() || **byte == b'#');
    let value = value[1..].split(|&byte| byte == b'#').next()?;
    let value = std::str::from_utf8(value).ok()?.trim();
    (found.map(u8::to_ascii_lowercase).eq(letters.bytes()) && !value.is_empty()).then_some(value)
}

/// The name by which sites address a crawler.
pub(crate) fn product(user_agent: &str) -> &str {
    let product = user_agent
        .split_once("compatible;")
        .map_or(user_agent, |(_, rest)| rest);
    product
        .trim_start()
        .split(['/', ' ', ';', '(', ')'])
        .next()
        .unwrap_or_default()
}

/// Asks for the robots.txt of a request's origin and follows its redirects, pausing between hops.
pub(crate) async fn fetch(
    visitor: &dyn Visitor,
    first: &Request,
    pause: Duration,
) -> Result<Visit, FetchError> {
    let mut visit = visitor.visit(first).await?;
    let mut url = first.url().clone();
    for _ in 0..MAX_REDIRECTS {
        let Some(target) = visit.redirect(&url).filter(is_web) else {
            break;
        };
        url = for_request(target);
        tokio::time::sleep(pause).await;
        let request = first.clone().with_url(url.clone());
        match visitor
            .visit(&request.with_reach(visit.network.into()))
            .await
        {
            Ok(next) => visit = next,
            Err(FetchError::Guarded(_)) => break,
            Err(error) => return Err(error),
        }
    }
    Ok(visit)
}
