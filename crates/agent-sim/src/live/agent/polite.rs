//! The only way from an agent to its site: no other host, nothing that robots.txt forbids, and no haste.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use focused_crawler::fetch::{FetchError, Purpose, Reach, Request, Response};
use focused_crawler::{Fetcher, Robots, USER_AGENT, Url};
use tokio::sync::Mutex;
use tokio::time::{Instant, sleep_until, timeout_at};

use crate::live::{Site, Source};

const ROBOTS_LIFE: Duration = Duration::from_secs(3600);
const MAX_ROBOTS_REDIRECTS: usize = 5;
const MAX_DELAY: Duration = Duration::from_secs(24 * 3600);

/// What a batch asks of the timing.
#[derive(Debug, Clone, Copy)]
pub struct Pace {
    pub delay: Duration,
    /// No request is begun after this.
    pub deadline: Instant,
}

/// An origin's robots.txt.
pub struct Rules {
    robots: Robots,
    pub response: Response,
    read_at: Instant,
}

pub struct PoliteSite {
    site: Site,
    source: Source,
    delay: Duration,
    /// By scheme.
    rules: Mutex<HashMap<String, Arc<Rules>>>,
    /// When the last request ended. It is held during a request that must be alone.
    last_request: Mutex<Option<Instant>>,
}

impl PoliteSite {
    pub fn new(site: Site, source: Source, delay: Duration) -> Self {
        Self {
            site,
            source,
            delay,
            rules: Mutex::default(),
            last_request: Mutex::default(),
        }
    }

    pub fn site(&self) -> &Site {
        &self.site
    }

    pub fn fetcher(&self) -> Arc<dyn Fetcher> {
        Arc::clone(&self.source.fetcher)
    }

    /// The rules for a URL of the site, read anew if they are old or `afresh` is set. Without them
    /// nothing may be fetched. [`FetchError::Deferred`] means that the batch's time is up.
    pub async fn rules(
        &self,
        url: &Url,
        afresh: bool,
        mut pace: Pace,
    ) -> Result<Arc<Rules>, FetchError> {
        let mut known = self.rules.lock().await;
        if let Some(rules) = known.get(url.scheme()) {
            if !afresh && rules.read_at.elapsed() < ROBOTS_LIFE {
                return Ok(Arc::clone(rules));
            }
            pace.delay = pace
                .delay
                .max(rules.robots.crawl_delay().unwrap_or_default());
        }
        let response = self.fetch_robots(url, pace).await?;
        let robots = Robots::from_response(
            response.status,
            response.body.as_deref().unwrap_or_default(),
            USER_AGENT,
        );
        let robots = robots
            .ok_or_else(|| FetchError::Other(format!("it has the status {}", response.status)))?;
        let rules = Arc::new(Rules {
            robots,
            response,
            read_at: Instant::now(),
        });
        known.insert(url.scheme().to_owned(), Arc::clone(&rules));
        Ok(rules)
    }

    pub async fn fetch(
        &self,
        request: Request,
        rules: &Rules,
        mut pace: Pace,
    ) -> Result<Response, FetchError> {
        if !rules.robots.allows(request.url()) {
            return Err(FetchError::Disallowed);
        }
        pace.delay = pace
            .delay
            .max(rules.robots.crawl_delay().unwrap_or_default());
        self.in_turn(request, pace).await
    }

    async fn fetch_robots(&self, url: &Url, mut pace: Pace) -> Result<Response, FetchError> {
        let mut location = "/robots.txt".to_owned();
        let mut url = url.clone();
        for _ in 0..=MAX_ROBOTS_REDIRECTS {
            url = url
                .join(&location)
                .map_err(|error| FetchError::Other(error.to_string()))?;
            let response = self
                .in_turn(
                    Request::get(url.clone()).with_purpose(Purpose::Robots),
                    pace,
                )
                .await?;
            match response
                .headers
                .get("location")
                .filter(|_| (300..400).contains(&response.status))
            {
                Some(target) => target.clone_into(&mut location),
                None => return Ok(response),
            }
            // A chain that is given up half way would be begun again for ever.
            pace.deadline = Instant::now() + MAX_DELAY * 2;
        }
        Ok(Response::new(404, Default::default(), ""))
    }

    async fn in_turn(&self, request: Request, pace: Pace) -> Result<Response, FetchError> {
        if !self.site.contains(request.url()) {
            return Err(FetchError::Other(format!(
                "it leads away from {}",
                self.site
            )));
        }
        // The agent's owner named this site, so it may be on any network.
        let request = request.with_reach(Reach::Anywhere);
        let delay = if self.source.is_server {
            pace.delay.max(self.delay).min(MAX_DELAY)
        } else {
            Duration::ZERO
        };
        let turn = async {
            let last = self.last_request.lock().await;
            if let Some(ended) = last.filter(|_| !delay.is_zero()) {
                sleep_until(ended + delay).await;
            }
            last
        };
        let last = timeout_at(pace.deadline, turn)
            .await
            .map_err(|_| FetchError::Deferred)?;
        let mut alone = Some(last).filter(|_| !delay.is_zero());
        // Set now too, in case the crawl hangs up and this future is dropped.
        alone
            .iter_mut()
            .for_each(|last| **last = Some(Instant::now()));
        let response = self.source.fetcher.fetch(&request).await;
        let mut last = match alone {
            Some(last) => Some(last),
            None => self.last_request.try_lock().ok(),
        };
        last.iter_mut()
            .for_each(|last| **last = Some(Instant::now()));
        response
    }
}
