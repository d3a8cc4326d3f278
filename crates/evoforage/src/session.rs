//! What lasts from one crawl to the next, in a command that runs several.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use focused_crawler::fetch::CookieJar;

/// To a site, the crawls of one session are one visitor.
#[derive(Debug, Default)]
pub(crate) struct Session {
    pub cookies: CookieJar,
    last_crawl_ended: Mutex<Option<Instant>>,
}

impl Session {
    pub fn end_crawl(&self) {
        *self.last_end() = Some(Instant::now());
    }

    /// Whether a crawl that begins now might ask a host again sooner than `delay`.
    pub fn is_too_soon(&self, delay: Duration) -> bool {
        self.last_end().is_some_and(|end| end.elapsed() < delay)
    }

    fn last_end(&self) -> MutexGuard<'_, Option<Instant>> {
        (self.last_crawl_ended.lock()).unwrap_or_else(PoisonError::into_inner)
    }
}
