//! The settings of a crawl, checked once.

use std::fmt;
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use url::Url;

use crate::normalize::is_web;
use crate::policy::{Adaptive, BreadthFirst};
use crate::settings::{Parts, Settings};
use crate::store::MemoryStore;
use crate::visit::Link;
use crate::{
    Crawl, Error, Extractor, Fetcher, HttpFetcher, LinkPolicy, LocalVisitor, Probing, Relevance,
    Scope, Store, Summary, UrlFilter, Visitor,
};

/// Longer times would overflow the clock.
const LONGEST_TIME: Duration = Duration::from_secs(366 * 24 * 3600);

/// A crawl that is ready to start. The [crate's first page](crate) shows one from start to end.
///
/// ```
/// use std::time::Duration;
/// use focused_crawler::store::MemoryStore;
/// use focused_crawler::{Crawler, Keywords, Scope};
///
/// let store = MemoryStore::new();
/// let crawler = Crawler::builder()
///     .seeds(["https://www.example.edu/".parse()?])
///     .scope(Scope::domain())
///     .relevance(Keywords::new(["moss", "fern"])?)
///     .max_pages(500)
///     .delay(Duration::from_secs(2))
///     .store(store.clone())
///     .build()?;
/// // `crawler.run()` would now crawl into `store`.
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Crawler {
    settings: Settings,
    parts: Parts,
}

impl Crawler {
    /// Starts from the defaults: a polite crawl of the seeds' hosts, kept in memory.
    pub fn builder() -> CrawlerBuilder {
        CrawlerBuilder {
            settings: Settings::default(),
            seeds: Vec::new(),
            fetcher: None,
            relevance: None,
            extractor: None,
            visitor: None,
            policy: None,
            filter: None,
            store: None,
        }
    }

    /// Starts the crawl on threads of its own, or carries on the one that its store holds.
    ///
    /// # Errors
    ///
    /// [`Error::DifferentRelevance`] if the store's pages were judged otherwise, or if the store
    /// cannot be read or the threads cannot be started.
    pub fn start(self) -> Result<Crawl, Error> {
        Crawl::start(self.settings, self.parts)
    }

    /// Crawls to the end, blocking, and leaves the results in the store.
    ///
    /// # Errors
    ///
    /// As [`start`](Self::start) and [`Crawl::wait`].
    pub fn run(self) -> Result<Summary, Error> {
        self.start()?.wait()
    }
}

/// Builds a [`Crawler`].
#[must_use]
pub struct CrawlerBuilder {
    settings: Settings,
    /// With any credentials.
    seeds: Vec<Url>,
    fetcher: Option<Arc<dyn Fetcher>>,
    relevance: Option<Arc<dyn Relevance>>,
    extractor: Option<Arc<dyn Extractor>>,
    visitor: Option<Arc<dyn Visitor>>,
    policy: Option<Box<dyn LinkPolicy>>,
    filter: Option<Box<dyn UrlFilter>>,
    store: Option<Box<dyn Store>>,
}

impl CrawlerBuilder {
    /// Adds URLs to start from: pages, sitemaps or feeds. They may be on private networks. A `user:password@` is never
    /// stored; the default fetcher sends it to its origin.
    pub fn seeds(mut self, seeds: impl IntoIterator<Item = Url>) -> Self {
        self.seeds.extend(seeds);
        self
    }

    /// Where the crawl may go. The default is the seeds' hosts.
    pub fn scope(mut self, scope: Scope) -> Self {
        self.settings.scope = scope;
        self
    }

    /// How many links away from a seed the crawl may go. Redirects do not count.
    pub fn max_depth(mut self, depth: u32) -> Self {
        self.settings.max_depth = Some(depth);
        self
    }

    /// How many pages to fetch, over all resumes. The sites share them evenly, and what one leaves
    /// goes to the others. Errors, redirects and files that are no pages do not count.
    pub fn max_pages(mut self, pages: u64) -> Self {
        self.settings.max_pages = pages;
        self
    }

    /// How many pages to fetch from one site: a seed's host, with the hosts first reached from it.
    pub fn max_pages_per_site(mut self, pages: u64) -> Self {
        self.settings.max_pages_per_site = pages;
        self
    }

    /// How long this run may take.
    pub fn time_limit(mut self, limit: Duration) -> Self {
        self.settings.time_limit = Some(limit.min(LONGEST_TIME));
        self
    }

    /// Ends the crawl once it has this much, counted over all runs.
    pub fn target(mut self, target: crate::Target) -> Self {
        self.settings.target = Some(target);
        self
    }

    /// The `User-Agent` header, whose first word selects the rules in robots.txt.
    pub fn user_agent(mut self, user_agent: impl Into<String>) -> Self {
        self.settings.user_agent = user_agent.into();
        self
    }

    /// The wait between one response and the next request to a host, unless its robots.txt asks
    /// for more. The default is 1 s.
    pub fn delay(mut self, delay: Duration) -> Self {
        self.settings.pace.delay = delay.min(LONGEST_TIME);
        self
    }

    /// The [`delay`](Self::delay) for one host, given as `name` or `name:port`.
    pub fn host_delay(mut self, host: &str, delay: Duration) -> Self {
        self.settings
            .pace
            .host_delays
            .insert(host.to_ascii_lowercase(), delay.min(LONGEST_TIME));
        self
    }

    /// How many requests may be open at once. The default is 32. A killed crawl fetches at most 50
    /// pages again, or this many if it is more.
    pub fn connections(mut self, connections: usize) -> Self {
        self.settings.pace.connections = connections;
        self
    }

    /// How many requests may be open to a host that has no delay. The default is 4.
    pub fn connections_per_host(mut self, connections: usize) -> Self {
        self.settings.pace.connections_per_host = connections;
        self
    }

    /// The wait after a host's first failure. It doubles with each further one. The default is 1 s.
    pub fn back_off(mut self, first_wait: Duration) -> Self {
        self.settings.pace.back_off = first_wait.min(LONGEST_TIME);
        self
    }

    /// A host that asks for a longer wait than this is left to a later run. The default is an hour.
    pub fn max_wait(mut self, wait: Duration) -> Self {
        self.settings.pace.max_wait = wait.min(LONGEST_TIME);
        self
    }

    /// How often one segment may stand in a path. The default is 10.
    pub fn max_segment_repeats(mut self, repeats: usize) -> Self {
        self.settings.max_segment_repeats = repeats.min(1024);
        self
    }

    /// How many pages a suspected [trap](crate::store::Trap) gets: a chain of pages with one new link
    /// each, or a host's calendars, growing paths or endless parameters. The default is 950.
    pub fn trap_limit(mut self, pages: u32) -> Self {
        self.settings.trap_limit = pages;
        self
    }

    /// Whether to read the sitemaps that robots.txt names. They are read by default.
    pub fn sitemaps(mut self, read: bool) -> Self {
        self.settings.sitemaps = read;
        self
    }

    /// Whether to visit the stored URLs again, with conditional requests. A refresh that was cut
    /// short carries on where it stopped.
    ///
    /// Only a 404 or 410 removes a page. A refusal, a demand to sign in or a maintenance page leaves
    /// it as it is, with a [`Warning`](crate::Warning). [`changes`](crate::store::changes) lists what did change.
    pub fn refresh(mut self, refresh: bool) -> Self {
        self.settings.refresh = refresh;
        self
    }

    /// Whether a [refresh](Self::refresh) stores every answer as it is, even one that looks like a
    /// refusal or a maintenance page. A server's failure still leaves the page.
    pub fn trust_answers(mut self, trust: bool) -> Self {
        self.settings.trusts_answers = trust;
        self
    }

    /// Whether to ask again for every URL whose stored outcome is an error. Those whose error may
    /// pass are asked for in any case.
    pub fn retry_failed(mut self, retry: bool) -> Self {
        self.settings.retries_failures = retry;
        self
    }

    /// Submits the search forms that the crawl finds, and visits their results. See [`probe`](crate::probe).
    pub fn probing(mut self, probing: Probing) -> Self {
        self.settings.probing = Some(probing);
        self
    }

    /// Whether the store gets the pages' bodies, as it does by default. The stream always does.
    pub fn keep_bodies(mut self, keep: bool) -> Self {
        self.settings.keep_bodies = keep;
        self
    }

    /// How many threads fetch and judge pages. The default, 0, is one for each core.
    pub fn threads(mut self, threads: usize) -> Self {
        self.settings.threads = threads;
        self
    }

    /// A flag that cancels the crawl when it turns true, as [`Monitor::cancel`](crate::Monitor::cancel) does.
    pub fn cancel_flag(mut self, flag: Arc<AtomicBool>) -> Self {
        self.settings.cancelled = flag;
        self
    }

    /// Answers the requests, in place of a default [`HttpFetcher`].
    pub fn fetcher(mut self, fetcher: impl Fetcher + 'static) -> Self {
        self.fetcher = Some(Arc::new(fetcher));
        self
    }

    /// Says which pages matter. Without one, all do.
    pub fn relevance(mut self, relevance: impl Relevance + 'static) -> Self {
        self.relevance = Some(Arc::new(relevance));
        self
    }

    /// Takes data out of each page.
    pub fn extractor(mut self, extractor: impl Extractor + 'static) -> Self {
        self.extractor = Some(Arc::new(extractor));
        self
    }

    /// Takes the place of the fetcher, the relevance and the extractor.
    pub fn visitor(mut self, visitor: impl Visitor + 'static) -> Self {
        self.visitor = Some(Arc::new(visitor));
        self
    }

    /// Orders the links. The default is [`Adaptive`] if something judges the pages, and otherwise
    /// [`BreadthFirst`].
    pub fn policy(mut self, policy: impl LinkPolicy + 'static) -> Self {
        self.policy = Some(Box::new(policy));
        self
    }

    /// Refuses URLs that are in scope.
    pub fn url_filter(mut self, filter: impl UrlFilter + 'static) -> Self {
        self.filter = Some(Box::new(filter));
        self
    }

    /// Where the crawl is kept, in place of a new [`MemoryStore`].
    pub fn store(mut self, store: impl Store + 'static) -> Self {
        self.store = Some(Box::new(store));
        self
    }

    /// Checks the settings.
    ///
    /// # Errors
    ///
    /// If a seed is no web URL, a number of connections is 0, the user agent is empty or holds a
    /// control character, or a visitor comes with a fetcher, relevance or extractor.
    pub fn build(self) -> Result<Crawler, Error> {
        let mut settings = self.settings;
        if let Some(seed) = self.seeds.iter().find(|seed| !is_web(seed)) {
            let mut seed = seed.clone();
            let _ = seed.set_password(None);
            return Err(Error::Seed(seed.into()));
        }
        if settings.pace.connections == 0 || settings.pace.connections_per_host == 0 {
            return Err(Error::setting("connections", "at least 1 is needed"));
        }
        if settings.user_agent.trim().is_empty() || settings.user_agent.contains(char::is_control) {
            return Err(Error::setting(
                "user agent",
                "expected one line of text, such as kimbot/1.0",
            ));
        }
        if settings.threads == 0 {
            settings.threads = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        }
        settings.threads = settings.threads.min(settings.pace.connections);

        let visitor = match (self.visitor, self.fetcher) {
            (Some(visitor), None) if self.relevance.is_none() && self.extractor.is_none() => {
                visitor
            }
            (Some(_), _) => {
                return Err(Error::setting(
                    "visitor",
                    "give it the fetcher, relevance and extractor instead",
                ));
            }
            (None, fetcher) => {
                let fetcher = match fetcher {
                    Some(fetcher) => fetcher,
                    None => Arc::new(
                        self.seeds
                            .iter()
                            .fold(HttpFetcher::builder(), |http, seed| http.login(seed))
                            .build()?,
                    ),
                };
                Arc::new(LocalVisitor {
                    fetcher,
                    relevance: self.relevance,
                    extractor: self.extractor,
                    always_parses: settings.probing.is_some(),
                })
            }
        };
        if let Some(probing) = &mut settings.probing {
            probing.topic_terms = visitor.search_terms();
        }
        let link = |seed| Link::with_route_if(seed, visitor.runs_scripts());
        settings.seeds = self.seeds.into_iter().map(link).collect();
        let policy = self.policy.unwrap_or_else(|| match visitor.fingerprint() {
            Some(_) => Box::new(Adaptive::new()),
            None => Box::new(BreadthFirst),
        });
        let parts = Parts {
            visitor,
            policy,
            filter: self.filter,
            store: self.store.unwrap_or_else(|| Box::new(MemoryStore::new())),
        };
        Ok(Crawler { settings, parts })
    }
}

impl fmt::Debug for Crawler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Crawler")
            .field("settings", &self.settings)
            .finish_non_exhaustive()
    }
}

/// The seeds may still hold credentials here.
impl fmt::Debug for CrawlerBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CrawlerBuilder").finish_non_exhaustive()
    }
}
