//! What lies between the crawler and the sites.

use std::time::Duration;

use serde::Deserialize;

use crate::{Rate, Share, units};

/// An end of a transfer.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Place {
    /// The crawler.
    Origin,
    /// The site with this number.
    Site(usize),
}

/// A model of the network.
///
/// ```
/// use std::time::Duration;
/// use agent_sim::{Network, Place, Rate};
///
/// /// The sites are close to each other, and far from the crawler.
/// struct Satellite(Rate);
///
/// impl Network for Satellite {
///     fn origin_rate(&self) -> Rate {
///         self.0
///     }
///
///     fn latency(&self, from: Place, to: Place) -> Duration {
///         Duration::from_millis(if [from, to].contains(&Place::Origin) { 300 } else { 5 })
///     }
/// }
/// ```
pub trait Network: Sync {
    /// The rate of the crawler's link. All transfers to and from the crawler share it equally.
    fn origin_rate(&self) -> Rate;

    /// The time that one byte takes, one way.
    fn latency(&self, from: Place, to: Place) -> Duration;

    /// The most that one transfer to or from this site can reach.
    fn site_rate(&self, _site: usize) -> Rate {
        self.origin_rate()
    }

    /// Whether all transfers to and from this site share its [`site_rate`](Self::site_rate)
    /// equally, as on one link. By default each has that rate to itself.
    fn shares_site_link(&self, _site: usize) -> bool {
        false
    }

    /// The chance that an agent is lost on this hop.
    fn loss(&self, _from: Place, _to: Place) -> Share {
        Share::default()
    }
}

/// A network in which all places are equally far apart.
///
/// ```
/// use agent_sim::sites::Generated;
/// use agent_sim::{Simulation, UniformNetwork, Way};
///
/// let sites = Generated::builder().count(2).pages(50).build()?;
/// let time = |network| Ok::<_, agent_sim::Error>(Simulation::new().run(Way::Direct, &sites, &network)?.costs().execution());
/// let slow_sites = UniformNetwork::new().with_site_rate("1 Mbit/s".parse()?);
/// // The four requests that a crawler makes to a site at once now compete.
/// assert!(time(slow_sites.clone().with_shared_site_link(true))? > time(slow_sites)?);
/// # Ok::<(), agent_sim::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[must_use]
pub struct UniformNetwork {
    rate: Rate,
    site_rate: Rate,
    shared_site_link: bool,
    #[serde(deserialize_with = "units::time")]
    latency: Duration,
    loss: Share,
}

impl Default for UniformNetwork {
    fn default() -> Self {
        Self {
            rate: Rate::megabits(100),
            site_rate: Rate::megabits(100),
            shared_site_link: false,
            latency: Duration::from_millis(40),
            loss: Share::default(),
        }
    }
}

impl UniformNetwork {
    /// 100 Mbit/s everywhere, a latency of 40 ms, and no losses.
    pub fn new() -> Self {
        Self::default()
    }

    /// The rate of the crawler's link.
    pub fn with_rate(self, rate: Rate) -> Self {
        Self { rate, ..self }
    }

    /// The most that one transfer to or from a site can reach.
    pub fn with_site_rate(self, site_rate: Rate) -> Self {
        Self { site_rate, ..self }
    }

    /// Whether all transfers to and from a site share its rate, as on one link.
    pub fn with_shared_site_link(self, shared_site_link: bool) -> Self {
        Self {
            shared_site_link,
            ..self
        }
    }

    /// The time that one byte takes, one way.
    pub fn with_latency(self, latency: Duration) -> Self {
        Self { latency, ..self }
    }

    /// The chance that an agent is lost on a hop.
    pub fn with_loss(self, loss: Share) -> Self {
        Self { loss, ..self }
    }
}

impl Network for UniformNetwork {
    fn origin_rate(&self) -> Rate {
        self.rate
    }

    fn latency(&self, _: Place, _: Place) -> Duration {
        self.latency
    }

    fn site_rate(&self, _: usize) -> Rate {
        self.site_rate
    }

    fn shares_site_link(&self, _: usize) -> bool {
        self.shared_site_link
    }

    fn loss(&self, _: Place, _: Place) -> Share {
        self.loss
    }
}
