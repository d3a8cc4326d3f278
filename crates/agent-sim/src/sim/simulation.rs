//! A simulation's settings, and what the formulas make of them.

use std::fmt;
use std::sync::Arc;

use focused_crawler::LinkPolicy;
use focused_crawler::policy::BestFirst;

use super::{Assumptions, Direct, Fleet, LinksOf};
use crate::error::check_range;
use crate::formulas::{ClientServer, Costs, MobileAgents, SiteLoad};
use crate::{Error, Network, Sites, Target};

/// A way to crawl.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Way {
    /// The crawler fetches every page.
    Direct,
    /// The crawler fetches every page, and the servers compress them.
    Gzip,
    /// Agents visit the pages, at the sites that have one.
    Agents,
}

/// A seeded discrete-event simulation of a crawl, direct or by agents.
///
/// ```
/// use agent_sim::{Simulation, UniformNetwork, Way, sites::Generated};
///
/// let sites = Generated::builder().count(5).pages(20).build()?;
/// let direct = Simulation::new().run(Way::Direct, &sites, &UniformNetwork::new())?;
/// let by_agents = Simulation::new().run(Way::Agents, &sites, &UniformNetwork::new())?;
/// assert_eq!((direct.pages(), by_agents.pages()), (100, 100));
/// assert!(by_agents.received() < direct.received());
/// # Ok::<(), agent_sim::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Simulation {
    pub(super) direct: Direct,
    pub(super) fleet: Fleet,
    pub(super) assumptions: Assumptions,
    pub(super) links_of: LinksOf,
    pub(super) target: Option<Target>,
    pub(super) policy: Arc<dyn Fn() -> Box<dyn LinkPolicy> + Send + Sync>,
    pub(super) seed: u64,
}

impl Default for Simulation {
    fn default() -> Self {
        Self {
            direct: Direct::default(),
            fleet: Fleet::default(),
            assumptions: Assumptions::default(),
            links_of: LinksOf::default(),
            target: None,
            policy: Arc::new(|| Box::new(BestFirst::new())),
            seed: 1,
        }
    }
}

impl Simulation {
    /// A best-first crawl of all that can be reached, with agents that behave as the live ones do.
    pub fn new() -> Self {
        Self::default()
    }

    /// The classic method: a best-first queue, and only relevant pages' links. Give it a
    /// [target](Self::target).
    pub fn classic() -> Self {
        Self::new().links_of(LinksOf::RelevantPages)
    }

    /// How the crawler fetches pages itself.
    pub fn direct(self, direct: Direct) -> Self {
        Self { direct, ..self }
    }

    /// How many agents there are, what they weigh and how they travel.
    pub fn fleet(self, fleet: Fleet) -> Self {
        Self { fleet, ..self }
    }

    /// What is taken for granted.
    pub fn assumptions(self, assumptions: Assumptions) -> Self {
        Self {
            assumptions,
            ..self
        }
    }

    /// Whose links are followed, in every way of crawling.
    pub fn links_of(self, links_of: LinksOf) -> Self {
        Self { links_of, ..self }
    }

    /// Ends the crawl early.
    pub fn target(self, target: Target) -> Self {
        Self {
            target: Some(target),
            ..self
        }
    }

    /// Makes the link policy that orders the queue, anew for each run. The default is [`BestFirst`].
    pub fn policy<P: LinkPolicy + 'static>(
        self,
        make: impl Fn() -> P + Send + Sync + 'static,
    ) -> Self {
        Self {
            policy: Arc::new(move || Box::new(make())),
            ..self
        }
    }

    /// The seed that picks the sites with an agent and the agents that are lost. The default is 1.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// What the formulas make of a crawl of all the pages. The sites are dealt among the agents, so
    /// k is n / m, rounded up. They know nothing of gzip.
    ///
    /// # Errors
    ///
    /// As for [`run`](Self::run).
    pub fn formula(
        &self,
        way: Way,
        sites: &dyn Sites,
        network: &dyn Network,
    ) -> Result<Costs, Error> {
        let (loads, rate, fleet) = (
            self.checked_loads(sites)?,
            network.origin_rate(),
            &self.fleet,
        );
        Ok(match way {
            Way::Direct | Way::Gzip => ClientServer::new(rate, self.direct.overhead).costs(&loads),
            Way::Agents => {
                let agents = vec![fleet.size + fleet.knowledge; fleet.count];
                MobileAgents::new(rate, fleet.overhead).costs(
                    &loads,
                    &agents,
                    loads.len().div_ceil(fleet.count),
                )
            }
        })
    }

    pub(super) fn checked_loads(&self, sites: &dyn Sites) -> Result<Vec<SiteLoad>, Error> {
        self.direct.check()?;
        self.fleet.check()?;
        if self.target.is_some_and(|target| target.is_met(0, 0)) {
            return Err(Error::setting(
                "target",
                "it is met before the crawl begins: it must be at least 1",
            ));
        }
        check_range(
            "the count of pages",
            sites.page_count(),
            1,
            i32::MAX as usize,
        )?;
        check_range(
            "the count of sites",
            sites.site_count(),
            1,
            sites.page_count(),
        )?;
        let mut loads = vec![SiteLoad::default(); sites.site_count()];
        for page in (0..sites.page_count()).map(|page| sites.page(page)) {
            check_range("a page's site", page.site, 0, loads.len() - 1)?;
            let load = &mut loads[page.site];
            load.pages += page.size;
            load.processing = load.processing.saturating_add(page.processing);
        }
        Ok(loads)
    }
}

impl fmt::Debug for Simulation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Simulation")
            .field("direct", &self.direct)
            .field("fleet", &self.fleet)
            .field("assumptions", &self.assumptions)
            .field("target", &self.target)
            .finish_non_exhaustive()
    }
}
