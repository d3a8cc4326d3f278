//! Runs pages' scripts in Chromium, for sites that show nothing without them.
//!
//! ```no_run
//! use focused_crawler::render::{ChromiumFetcher, Rendering};
//! use focused_crawler::{Crawler, HttpFetcher};
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let fetcher = ChromiumFetcher::builder(HttpFetcher::builder().build()?)
//!     .rendering(Rendering::Auto)
//!     .build()?;
//! let seed = "https://www.example.edu/".parse()?;
//! Crawler::builder().seeds([seed]).fetcher(fetcher).build()?.run()?;
//! # Ok(())
//! # }
//! ```

mod cookies;
mod devtools;
mod process;
mod resources;
mod tab;

use std::fmt;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use page_features::Page;
use tokio::sync::Semaphore;
use url::Url;

use self::cookies::ScriptCookies;
use self::devtools::Browser;
use self::resources::{Loader, ScriptCache};
use crate::fetch::{FetchError, Purpose, Request, Response, lock};
use crate::{BoxFuture, Error, Fetcher};

const PROGRAM_NAMES: [&str; 5] = [
    "chromium",
    "chromium-browser",
    "google-chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
];
const MAX_TABS: usize = 256;
const MAX_SETTLE_LIMIT: Duration = Duration::from_secs(3600);

/// Which pages go through the browser.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Rendering {
    /// Those whose content seems to wait for a script, by [`Page::needs_rendering`].
    #[default]
    Auto,
    /// Every HTML page.
    Always,
}

/// A [`Fetcher`] that hands on pages as they stand once their scripts have run.
///
/// The browser has no network of its own. The fetcher that this one wraps gets the page and all
/// that it asks for, so the address guard, the limits, the proxy and the credentials hold for them
/// all. A script that navigates yields a redirect, which the crawl checks as any other. Images,
/// fonts, styles, media and frames are not loaded, and no form is submitted.
///
/// The browser starts at the first page that needs it. It ends when the last clone of this
/// fetcher is dropped, or when the process ends in any way. It runs on Unix only.
#[derive(Clone)]
pub struct ChromiumFetcher(Arc<Shared>);

struct Shared {
    inner: Arc<dyn Fetcher>,
    program: PathBuf,
    rendering: Rendering,
    settle_limit: Duration,
    tabs: Semaphore,
    browser: Mutex<Option<Arc<Browser>>>,
    scripts: ScriptCache,
    cookies: ScriptCookies,
    rendered: AtomicU64,
}

/// The settings of a [`ChromiumFetcher`].
#[must_use]
pub struct ChromiumFetcherBuilder {
    inner: Arc<dyn Fetcher>,
    program: Option<PathBuf>,
    rendering: Rendering,
    settle_limit: Duration,
    tabs: usize,
}

impl ChromiumFetcherBuilder {
    /// Sets the browser, by path or by name. By default Chromium or Chrome is found on the `PATH`.
    pub fn program(mut self, program: impl Into<PathBuf>) -> Self {
        self.program = Some(program.into());
        self
    }

    /// Sets which pages are rendered.
    pub fn rendering(mut self, rendering: Rendering) -> Self {
        self.rendering = rendering;
        self
    }

    /// Sets how long a page may keep loading and changing before it is taken as it stands: 10
    /// seconds by default. A page that gives no answer for 5 seconds more has hung, and fails.
    pub fn settle_limit(mut self, limit: Duration) -> Self {
        self.settle_limit = limit;
        self
    }

    /// Sets how many pages are rendered at once: 4 by default.
    pub fn tabs(mut self, tabs: usize) -> Self {
        self.tabs = tabs;
        self
    }

    /// Finds the browser, and does not start it.
    ///
    /// # Errors
    ///
    /// [`Error::NoBrowser`] if there is none; [`Error::Setting`] for a value out of range.
    pub fn build(self) -> Result<ChromiumFetcher, Error> {
        if !(1..=MAX_TABS).contains(&self.tabs) {
            return Err(Error::setting("tabs", format!("must be 1 to {MAX_TABS}")));
        }
        if self.settle_limit > MAX_SETTLE_LIMIT {
            return Err(Error::setting("settle_limit", "must be an hour at most"));
        }
        if !cfg!(unix) {
            return Err(Error::setting("rendering", "needs Linux or macOS"));
        }
        let program = match &self.program {
            Some(program) => which::which(program).ok(),
            None => (PROGRAM_NAMES.iter()).find_map(|name| which::which(name).ok()),
        };
        let sought = self.program.unwrap_or_else(|| PROGRAM_NAMES[0].into());
        Ok(ChromiumFetcher(Arc::new(Shared {
            inner: self.inner,
            program: program.ok_or(Error::NoBrowser(sought))?,
            rendering: self.rendering,
            settle_limit: self.settle_limit,
            tabs: Semaphore::new(self.tabs),
            browser: Mutex::default(),
            scripts: ScriptCache::default(),
            cookies: ScriptCookies::default(),
            rendered: AtomicU64::default(),
        })))
    }
}

impl ChromiumFetcher {
    /// Starts from the defaults. `inner` makes every request.
    pub fn builder(inner: impl Fetcher + 'static) -> ChromiumFetcherBuilder {
        ChromiumFetcherBuilder {
            inner: Arc::new(inner),
            program: None,
            rendering: Rendering::default(),
            settle_limit: Duration::from_secs(10),
            tabs: 4,
        }
    }

    /// How many pages have been given to the browser.
    pub fn rendered_pages(&self) -> u64 {
        self.0.rendered.load(Ordering::Relaxed)
    }
}

impl Fetcher for ChromiumFetcher {
    fn fetch<'a>(&'a self, request: &'a Request) -> BoxFuture<'a, Result<Response, FetchError>> {
        Box::pin(async move {
            let shared = &*self.0;
            let response = shared.inner.fetch(request).await?;
            if !shared.renders(request, &response) {
                return Ok(response);
            }
            let _tab = shared.tabs.acquire().await;
            shared.rendered.fetch_add(1, Ordering::Relaxed);
            let loader = Loader {
                fetcher: &*shared.inner,
                scripts: &shared.scripts,
                cookies: &shared.cookies,
                page: request,
                reach: response.network.into(),
            };
            tab::render(&*shared.browser()?, loader, response, shared.settle_limit).await
        })
    }

    fn runs_scripts(&self) -> bool {
        true
    }

    fn is_signed_in(&self, url: &Url) -> bool {
        self.0.inner.is_signed_in(url)
    }

    fn seed_moved(&self, seed: &Url, twin: &Url) {
        self.0.inner.seed_moved(seed, twin);
    }

    fn keep_cookie(&self, url: &Url, cookie: &str) {
        self.0.inner.keep_cookie(url, cookie);
    }
}

impl Shared {
    fn renders(&self, request: &Request, response: &Response) -> bool {
        let content_type = response.headers.get("content-type");
        let is_html = content_type.is_none_or(|name| name.to_ascii_lowercase().contains("html"));
        let is_page = request.purpose() == Purpose::Page && matches!(response.status, 200..=203);
        let Some(body) = response.body.as_ref().filter(|_| is_page && is_html) else {
            return false;
        };
        self.rendering == Rendering::Always
            || (has_script(body) && crate::normalize::route(request.url()).is_some())
            || (has_script(body)
                && Page::parse(request.url().clone(), body, content_type)
                    .is_ok_and(|page| page.needs_rendering()))
    }

    /// The running browser, or a new one in place of one that has died.
    fn browser(&self) -> Result<Arc<Browser>, FetchError> {
        let mut current = lock(&self.browser);
        match current.as_ref().filter(|browser| browser.is_alive()) {
            Some(browser) => Ok(Arc::clone(browser)),
            None => {
                let browser = Browser::launch(&self.program).map_err(|error| {
                    FetchError::Connection(format!("cannot start the browser: {error}"))
                })?;
                Ok(Arc::clone(current.insert(Arc::new(browser))))
            }
        }
    }
}

/// Spares a page without scripts a second parse.
fn has_script(body: &[u8]) -> bool {
    memchr::memchr_iter(b'<', body).any(|at| {
        (body.get(at + 1..at + 7)).is_some_and(|name| name.eq_ignore_ascii_case(b"script"))
    })
}

impl fmt::Debug for ChromiumFetcher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ChromiumFetcher")
            .field("program", &self.0.program)
            .field("rendering", &self.0.rendering)
            .finish_non_exhaustive()
    }
}

impl fmt::Debug for ChromiumFetcherBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ChromiumFetcherBuilder")
            .field("program", &self.program)
            .field("rendering", &self.rendering)
            .finish_non_exhaustive()
    }
}
