//! Crawling by agents that sit at the data: would it pay, and then doing it.
//!
//! If a site or an archive will run a small agent, only its relevant pages and weighted links need
//! cross the network. This crate has the published [`formulas`] for what that costs, a
//! discrete-event [`Simulation`] that adds what they leave out, and, with the `live` feature, the
//! agent itself and a visitor for [`focused_crawler`].
//!
//! Choose `focused-crawler` alone for sites that will run nothing of yours. To study protocols
//! packet by packet, take a network simulator: this one knows only rates and latencies.
//!
//! # Example
//!
//! ```
//! use agent_sim::sites::Generated;
//! use agent_sim::{Fleet, Measure, Share, Simulation, UniformNetwork, Way};
//!
//! let sites = Generated::builder().count(10).pages(50).relevant(Share::new(0.05)?).build()?;
//! let network = UniformNetwork::new().with_rate("20 Mbit/s".parse()?);
//! let simulation = Simulation::new().fleet(Fleet::new().knowledge("10 kB".parse()?));
//!
//! let comparison = simulation.compare(&sites, &network)?;
//! println!("{} came back", comparison.simulated(Way::Agents).received());
//! assert!(comparison.gain(Measure::Traffic, Way::Gzip) > 5.0);
//! # Ok::<(), agent_sim::Error>(())
//! ```
//!
//! # What you can replace
//!
//! | trait | models | supplied |
//! |---|---|---|
//! | [`Network`] | rates, latencies and losses | [`UniformNetwork`] |
//! | [`Sites`] | pages, their links and their costs | [`sites::Generated`], [`sites::Replay`] |
//! | [`LinkPolicy`](focused_crawler::LinkPolicy) | the order of the queue | see [`focused_crawler::policy`] |
//!
//! # Features
//!
//! - `live`: the agent, and the visitor through which a crawl uses it.
//! - `classifier`: a [`Topic`] can be a trained model, as well as keywords.

#![cfg_attr(docsrs, feature(doc_cfg))]

pub mod agents;
mod error;
pub mod formulas;
#[cfg(feature = "live")]
pub mod live;
mod network;
mod report;
mod sim;
pub mod sites;
mod topic;
mod units;

pub use error::Error;
pub use focused_crawler::{self, Target, Url};
#[cfg(feature = "classifier")]
pub use ga_classifier;
pub use network::{Network, Place, UniformNetwork};
pub use page_features;
pub use sim::{
    Assumptions, Comparison, Curve, Direct, Fleet, LinksOf, Measure, Outcome, Simulation, Way,
};
pub use sites::Sites;
pub use topic::Topic;
pub use units::{Bytes, Rate, Share};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
