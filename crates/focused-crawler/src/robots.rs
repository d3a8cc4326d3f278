//! robots.txt, as RFC 9309 has it.

use std::time::Duration;

use url::Url;

use crate::fetch::{FetchError, Request};
use crate::normalize::is_web;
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
pub struct Robots(robotxt::Robots);

impl Robots {
    /// Reads the first 500 KiB of a file, for the product that a `User-Agent` header names: its
    /// first word, or the one after `compatible;`.
    pub fn parse(text: &[u8], user_agent: &str) -> Self {
        Self(robotxt::Robots::parse(text, product(user_agent)))
    }

    /// The rules in the final answer to a request for robots.txt. With a status of 429 or 5xx there
    /// are none, and nothing may be fetched for now. Any other failure means that there is no file.
    pub fn from_response(status: u16, body: &[u8], user_agent: &str) -> Option<Self> {
        match status {
            200..=299 => Some(Self::parse(body, user_agent)),
            429 | 500.. => None,
            _ => Some(Self(robotxt::Robots::allow_all())),
        }
    }

    /// Whether a URL of the file's origin may be fetched.
    pub fn allows(&self, url: &Url) -> bool {
        self.0.is_url_allowed(url)
    }

    /// The wait that the site asks for between requests.
    pub fn crawl_delay(&self) -> Option<Duration> {
        self.0.crawl_delay()
    }

    /// The sitemaps that the file names.
    pub fn sitemaps(&self) -> &[Url] {
        self.0.sitemaps()
    }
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
    first: Request,
    pause: Duration,
) -> Result<Visit, FetchError> {
    let mut visit = visitor.visit(&first).await?;
    let mut url = first.url().clone();
    for _ in 0..MAX_REDIRECTS {
        let Some(target) = visit.redirect(&url).filter(is_web) else {
            break;
        };
        url = crate::normalize(target);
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
