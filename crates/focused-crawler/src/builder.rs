//! The settings of a crawl, checked once.

use std::fmt;
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use url::Url;

use crate::normalize::is_web;
use crate::policy::{Adaptive, BreadthFirst};
use crate::store::MemoryStore;
use crate::{
    Crawl, Error, Extractor, Fetcher, HttpFetcher, LinkPolicy, LocalVisitor, Probing, Relevance,
    Scope, Store, Summary, UrlFilter, Visitor,
};

/// Longer times would overflow the clock.
const LONGEST_TIME: Duration = Duration::from_secs(366 * 24 * 3600);

#[derive(Debug, Clone)]
pub(crate) struct Settings {
    pub seeds: Vec<Url>,
    pub scope: Scope,
    pub user_agent: String,
    pub max_pages: u64,
    pub max_pages_per_site: u64,
    pub max_depth: Option<u32>,
    pub time_limit: Option<Duration>,
    pub target: Option<crate::Target>,
    pub delay: Duration,
    pub host_delays: foldhash::HashMap<String, Duration>,
    pub connections: usize,
    pub connections_per_host: usize,
    pub back_off: Duration,
    pub max_wait: Duration,
    pub max_segment_repeats: usize,
    pub trap_limit: u32,
    pub sitemaps: bool,
    pub refresh: bool,
    pub probing: Option<Probing>,
    pub keep_bodies: bool,
    pub threads: usize,
    pub cancelled: Arc<AtomicBool>,
}

/// A crawl that is ready to start.
pub struct Crawler {
    pub(crate) settings: Settings,
    pub(crate) visitor: Arc<dyn Visitor>,
    pub(crate) policy: Box<dyn LinkPolicy>,
    pub(crate) filter: Option<Box<dyn UrlFilter>>,
    pub(crate) store: Box<dyn Store>,
}

impl Crawler {
    /// Starts from the defaults: a polite crawl of the seeds' hosts, kept in memory.
    pub fn builder() -> CrawlerBuilder {
        let settings = Settings {
            seeds: Vec::new(),
            scope: Scope::host(),
            user_agent: crate::USER_AGENT.to_owned(),
            max_pages: u64::MAX,
            max_pages_per_site: u64::MAX,
            max_depth: None,
            time_limit: None,
            target: None,
            delay: Duration::from_secs(1),
            host_delays: foldhash::HashMap::default(),
            connections: 32,
            connections_per_host: 4,
            back_off: Duration::from_secs(1),
            max_wait: Duration::from_secs(3600),
            max_segment_repeats: 10,
            trap_limit: 950,
            sitemaps: true,
            refresh: false,
            probing: None,
            keep_bodies: true,
            threads: 0,
            cancelled: Arc::default(),
        };
        CrawlerBuilder {
            settings,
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
        Crawl::start(self)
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
    fetcher: Option<Arc<dyn Fetcher>>,
    relevance: Option<Arc<dyn Relevance>>,
    extractor: Option<Arc<dyn Extractor>>,
    visitor: Option<Arc<dyn Visitor>>,
    policy: Option<Box<dyn LinkPolicy>>,
    filter: Option<Box<dyn UrlFilter>>,
    store: Option<Box<dyn Store>>,
}

impl CrawlerBuilder {
    /// Adds URLs to start from. They may be on private networks. A `user:password@` is never
    /// stored; the default fetcher sends it to its origin.
    pub fn seeds(mut self, seeds: impl IntoIterator<Item = Url>) -> Self {
        self.settings.seeds.extend(seeds);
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
        self.settings.delay = delay.min(LONGEST_TIME);
        self
    }

    /// The [`delay`](Self::delay) for one host, given as `name` or `name:port`.
    pub fn host_delay(mut self, host: &str, delay: Duration) -> Self {
        self.settings
            .host_delays
            .insert(host.to_ascii_lowercase(), delay.min(LONGEST_TIME));
        self
    }

    /// How many requests may be open at once. The default is 32. A killed crawl fetches at most 50
    /// pages again, or this many if it is more.
    pub fn connections(mut self, connections: usize) -> Self {
        self.settings.connections = connections;
        self
    }

    /// How many requests may be open to a host that has no delay. The default is 4.
    pub fn connections_per_host(mut self, connections: usize) -> Self {
        self.settings.connections_per_host = connections;
        self
    }

    /// The wait after a host's first failure. It doubles with each further one. The default is 1 s.
    pub fn back_off(mut self, first_wait: Duration) -> Self {
        self.settings.back_off = first_wait.min(LONGEST_TIME);
        self
    }

    /// A host that asks for a longer wait than this is left to a later run. The default is an hour.
    pub fn max_wait(mut self, wait: Duration) -> Self {
        self.settings.max_wait = wait.min(LONGEST_TIME);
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
    pub fn refresh(mut self, refresh: bool) -> Self {
        self.settings.refresh = refresh;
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
        if let Some(seed) = settings.seeds.iter().find(|seed| !is_web(seed)) {
            let mut seed = seed.clone();
            let _ = seed.set_password(None);
            return Err(Error::Seed(seed.into()));
        }
        if settings.connections == 0 || settings.connections_per_host == 0 {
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
        settings.threads = settings.threads.min(settings.connections);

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
                        settings
                            .seeds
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
        settings.seeds = settings.seeds.into_iter().map(crate::normalize).collect();
        let policy = self.policy.unwrap_or_else(|| match visitor.fingerprint() {
            Some(_) => Box::new(Adaptive::new()),
            None => Box::new(BreadthFirst),
        });
        Ok(Crawler {
            settings,
            visitor,
            policy,
            filter: self.filter,
            store: self.store.unwrap_or_else(|| Box::new(MemoryStore::new())),
        })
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
