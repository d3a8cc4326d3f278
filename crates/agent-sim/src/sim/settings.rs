//! The settings of the two ways of crawling.

use std::time::Duration;

use serde::Deserialize;

use crate::error::check_range;
use crate::{Bytes, Error, Share, units};

/// How many URLs a crawl sends at once. A killed crawl asks for no more than this again.
pub const BATCH: usize = 32;
const MAX_AGENTS: usize = 1_000_000;
const MAX_AGENT_SIZE: Bytes = Bytes::new(1_000_000_000);

/// How the crawler fetches pages itself: all of them, or those of sites that have no agent.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[must_use]
pub struct Direct {
    pub(crate) connections: usize,
    pub(crate) per_site: usize,
    pub(crate) cores: usize,
    #[serde(deserialize_with = "units::time")]
    pub(crate) overhead: Duration,
    #[serde(deserialize_with = "units::time")]
    pub(crate) delay: Duration,
}

impl Default for Direct {
    fn default() -> Self {
        Self {
            connections: 16,
            per_site: 4,
            cores: 2,
            overhead: Duration::from_millis(1),
            delay: Duration::ZERO,
        }
    }
}

impl Direct {
    /// 16 connections, 4 to a site, 2 cores, and no delay.
    pub fn new() -> Self {
        Self::default()
    }

    /// How many requests are under way at once. The default is 16.
    pub fn connections(self, connections: usize) -> Self {
        Self {
            connections,
            ..self
        }
    }

    /// How many of them may go to one site. The default is 4; with a delay it is always 1.
    pub fn per_site(self, per_site: usize) -> Self {
        Self { per_site, ..self }
    }

    /// The crawler's cores, which process fetched pages and handle agents. The default is 2.
    pub fn cores(self, cores: usize) -> Self {
        Self { cores, ..self }
    }

    /// The file overhead Of, paid once for a request and once for its response. The default is 1 ms.
    pub fn overhead(self, overhead: Duration) -> Self {
        Self { overhead, ..self }
    }

    /// The polite wait after each request to a site. The default is none.
    pub fn delay(self, delay: Duration) -> Self {
        Self { delay, ..self }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        check_range("connections", self.connections, 1, 1_000_000)?;
        check_range("connections per site", self.per_site, 1, 1_000_000)?;
        check_range("cores", self.cores, 1, 100_000)
    }
}

/// The agents. By default they behave as the live ones do: small requests, to one site at a time.
///
/// ```
/// use agent_sim::{Fleet, Share, Simulation, UniformNetwork, Way, sites::Generated};
///
/// let sites = Generated::builder().count(5).pages(20).build()?;
/// // Four heavy agents, and only some sites will run one. The other sites are fetched directly.
/// let fleet = Fleet::new().count(4).size("20 kB".parse()?).coverage(Share::new(0.6)?);
/// let outcome = Simulation::new().fleet(fleet).run(Way::Agents, &sites, &UniformNetwork::new())?;
/// assert_eq!(outcome.fetched(), 40);
/// # Ok::<(), agent_sim::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[must_use]
pub struct Fleet {
    pub(crate) count: usize,
    pub(crate) size: Bytes,
    pub(crate) knowledge: Bytes,
    #[serde(deserialize_with = "units::time")]
    pub(crate) overhead: Duration,
    pub(crate) batch: usize,
    pub(crate) route: usize,
    pub(crate) per_site: usize,
    pub(crate) coverage: Share,
    #[serde(deserialize_with = "units::time")]
    pub(crate) timeout: Duration,
    pub(crate) swap: bool,
    pub(crate) return_pages: bool,
}

impl Default for Fleet {
    fn default() -> Self {
        Self {
            count: 16,
            size: Bytes::new(300),
            knowledge: Bytes::ZERO,
            overhead: Duration::from_millis(1),
            batch: BATCH,
            route: 1,
            per_site: 1,
            coverage: Share(1.0),
            timeout: Duration::from_secs(5),
            swap: false,
            return_pages: true,
        }
    }
}

impl Fleet {
    /// 16 agents, each of which takes 32 URLs to one site.
    pub fn new() -> Self {
        Self::default()
    }

    /// How many computation agents may be out at once: m. The default is 16.
    pub fn count(self, count: usize) -> Self {
        Self { count, ..self }
    }

    /// What a computation agent weighs on every hop, without its URLs: Sa. The default is 300 bytes.
    pub fn size(self, size: Bytes) -> Self {
        Self { size, ..self }
    }

    /// The size of the model or keywords, which a site is sent until it has them. The default is 0.
    pub fn knowledge(self, knowledge: Bytes) -> Self {
        Self { knowledge, ..self }
    }

    /// The agent overhead Oa, paid to send or receive any agent. The default is 1 ms.
    pub fn overhead(self, overhead: Duration) -> Self {
        Self { overhead, ..self }
    }

    /// The most URLs that an agent carries to one site. The default is 32.
    pub fn batch(self, batch: usize) -> Self {
        Self { batch, ..self }
    }

    /// The most sites on an agent's route, up to 100. The default is 1.
    pub fn route(self, route: usize) -> Self {
        Self { route, ..self }
    }

    /// How many agents may be bound for one site. The default is 1, at which they never meet.
    pub fn per_site(self, per_site: usize) -> Self {
        Self { per_site, ..self }
    }

    /// The share of sites that run an agent. The others are fetched directly. The default is all.
    pub fn coverage(self, coverage: Share) -> Self {
        Self { coverage, ..self }
    }

    /// How long it takes to notice that an agent is lost. Its URLs are then queued again; after
    /// three losses in a row, a site is fetched directly. The default is 5 s.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Whether agents that meet swap addresses, so that only one of them goes on to a site that
    /// both were bound for. The default is not to.
    pub fn swap(self, swap: bool) -> Self {
        Self { swap, ..self }
    }

    /// Whether relevant pages travel home, or only the news of them. By default they do.
    pub fn return_pages(self, return_pages: bool) -> Self {
        Self {
            return_pages,
            ..self
        }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        check_range("the count of agents", self.count, 1, MAX_AGENTS)?;
        check_range("agents per site", self.per_site, 1, MAX_AGENTS)?;
        check_range("agent size", self.size, Bytes::ZERO, MAX_AGENT_SIZE)?;
        check_range("knowledge", self.knowledge, Bytes::ZERO, MAX_AGENT_SIZE)?;
        check_range("batch", self.batch, 1, 1_000_000)?;
        check_range("route", self.route, 1, 100)
    }
}

/// What a simulation takes for granted.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Assumptions {
    /// Only what the settings say.
    #[default]
    Realistic,
    /// Those of the [formulas](crate::formulas). Every URL is known at the start, and every site has
    /// an agent. There is no latency, loss, compression, delay or target. Requests, URLs, hops between
    /// sites and all that travels home weigh nothing. The crawler has one core and one connection,
    /// and gets a site's pages as one file. Each agent makes one trip, and leaves its URLs at each
    /// site without waiting. Sending, travelling, processing and receiving do not overlap.
    Formulas,
}

/// Whose links a crawl follows.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, serde::Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum LinksOf {
    /// Every page's, since good pages hang off irrelevant hubs.
    #[default]
    AllPages,
    /// Only relevant pages', as in the classic method.
    RelevantPages,
}

impl LinksOf {
    pub(crate) fn includes(self, is_relevant: bool) -> bool {
        is_relevant || self == Self::AllPages
    }
}
