//! The published cost model of crawling by client and server, and by mobile agents.
//!
//! With n sites, k of them on each agent's route, m agents, page bytes Sf, agent bytes Sa, network
//! rate R, file overhead Of, agent overhead Oa and processing time P per site:
//!
//! | | [`ClientServer`] | [`MobileAgents`] |
//! |---|---|---|
//! | traffic | ΣSf over n | ΣSa over m |
//! | transmission time | traffic / R + 2·n·Of | traffic / R + 2·(m + k)·Oa |
//! | execution time | transmission time + ΣP | transmission time + 2·m·k·Oa + max P |
//!
//! They leave out latency and all that travels home, so they flatter the agents. A
//! [`Simulation`](crate::Simulation) does not.
//!
//! ```
//! use std::time::Duration;
//! use agent_sim::formulas::{ClientServer, SiteLoad};
//!
//! let sites = [SiteLoad::new("500 kB".parse()?, Duration::from_secs(1)); 4];
//! let costs = ClientServer::new("1 MB/s".parse()?, Duration::from_millis(125)).costs(&sites);
//! assert_eq!(costs.transmission(), Duration::from_secs(3));
//! assert_eq!(costs.execution(), Duration::from_secs(7));
//! # Ok::<(), agent_sim::Error>(())
//! ```

use std::time::Duration;

use crate::units::duration;
use crate::{Bytes, Rate};

/// What a crawl costs.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Costs {
    pub(crate) traffic: Bytes,
    pub(crate) transmission: Duration,
    pub(crate) execution: Duration,
}

impl Costs {
    /// The bytes that cross the network.
    pub fn traffic(&self) -> Bytes {
        self.traffic
    }

    /// The time during which something is on its way, or is being packed or unpacked.
    pub fn transmission(&self) -> Duration {
        self.transmission
    }

    /// The time from start to end.
    pub fn execution(&self) -> Duration {
        self.execution
    }
}

/// One site, as the formulas see it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct SiteLoad {
    pub(crate) pages: Bytes,
    pub(crate) processing: Duration,
}

impl SiteLoad {
    /// A site whose pages come to Sf bytes and take the time P to process.
    pub fn new(pages: Bytes, processing: Duration) -> Self {
        Self { pages, processing }
    }
}

/// The crawler fetches each site's pages and processes them itself, one site after another.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ClientServer {
    rate: Rate,
    overhead: Duration,
}

impl ClientServer {
    /// With the network rate R and the file overhead Of.
    pub fn new(rate: Rate, overhead: Duration) -> Self {
        Self { rate, overhead }
    }

    /// What it costs to crawl these sites.
    pub fn costs(&self, sites: &[SiteLoad]) -> Costs {
        let traffic: Bytes = sites.iter().map(|site| site.pages).sum();
        let transmission =
            (traffic / self.rate).saturating_add(twice(sites.len() as f64, self.overhead));
        let execution = sites
            .iter()
            .map(|site| site.processing)
            .fold(transmission, Duration::saturating_add);
        Costs {
            traffic,
            transmission,
            execution,
        }
    }
}

/// Agents travel to the sites, which process their own pages, all at the same time.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct MobileAgents {
    rate: Rate,
    overhead: Duration,
}

impl MobileAgents {
    /// With the network rate R and the agent overhead Oa.
    pub fn new(rate: Rate, overhead: Duration) -> Self {
        Self { rate, overhead }
    }

    /// What it costs to crawl these sites with agents of these sizes, each with k sites on its `route`.
    pub fn costs(&self, sites: &[SiteLoad], agents: &[Bytes], route: usize) -> Costs {
        let (m, k) = (agents.len() as f64, route as f64);
        let traffic: Bytes = agents.iter().copied().sum();
        let transmission = (traffic / self.rate).saturating_add(twice(m + k, self.overhead));
        let slowest = sites
            .iter()
            .map(|site| site.processing)
            .max()
            .unwrap_or_default();
        let execution = transmission
            .saturating_add(twice(m * k, self.overhead))
            .saturating_add(slowest);
        Costs {
            traffic,
            transmission,
            execution,
        }
    }
}

fn twice(times: f64, overhead: Duration) -> Duration {
    duration(2.0 * times * overhead.as_secs_f64())
}
