//! The scenario file, and the runs that it asks for.

use std::path::Path;

use agent_sim::sites::Generator;
use agent_sim::{
    Assumptions, Bytes, Direct, Fleet, Share, Simulation, Sites, Target, UniformNetwork,
};
use focused_crawler::policy::{Adaptive, BestFirst, BreadthFirst};
use serde::Deserialize;

use super::replay::ReplayOptions;
use super::series::{Setting, Study};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::files;
use crate::options::choices;

pub const BUILT_IN: &str = include_str!("built_in.toml");

choices! {
    /// The default method, or a published one.
    #[derive(Default, Deserialize)]
    #[serde(rename_all = "snake_case")]
    pub enum Method {
        /// The usual method
        #[default]
        Default = "default",
        /// The published method
        Classic = "classic",
    }
}

#[derive(Debug, Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Policy {
    Adaptive,
    #[default]
    BestFirst,
    BreadthFirst,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Scenario {
    pub seed: Option<u64>,
    pub method: Method,
    pub assumptions: Assumptions,
    pub replay: Option<ReplayOptions>,
    policy: Policy,
    target: Option<Target>,
    sites: Option<Generator>,
    network: UniformNetwork,
    direct: Direct,
    agents: Fleet,
    sweep: Sweep,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Sweep {
    agents: Option<Vec<usize>>,
    page_size: Option<Vec<Bytes>>,
    relevant: Option<Vec<Share>>,
}

impl Scenario {
    pub fn read(path: &Path) -> Result<Self> {
        let text = files::read_text(path)?;
        let mut scenario: Self = toml::from_str(&text).map_err(|error| {
            let line = files::line_at(&text, error.span().map_or(0, |span| span.start));
            Error::input(error.message().trim_end()).at(path, line)
        })?;
        if let (Some(replay), Some(folder)) = (&mut scenario.replay, path.parent()) {
            replay.lie_in(folder);
        }
        Ok(scenario)
    }

    pub fn has_sweeps(&self) -> bool {
        let Sweep {
            agents,
            page_size,
            relevant,
        } = &self.sweep;
        agents.is_some() || page_size.is_some() || relevant.is_some()
    }

    pub fn study(&self, context: &Context) -> Result<Study> {
        let seed = self.seed.unwrap_or(1);
        let generator = self.sites.clone().unwrap_or_default().seed(seed);
        let mut fleet = self.agents.clone();
        let sites: Box<dyn Sites> = match &self.replay {
            None => Box::new(generator.build()?),
            Some(_) if self.sites.is_some() => {
                return Err(Error::input(
                    "sites are generated or replayed, not both: leave out [sites]",
                ));
            }
            Some(_) if self.sweep.page_size.is_some() || self.sweep.relevant.is_some() => {
                return Err(Error::input(
                    "replayed pages have their own sizes and verdicts, so only agents can be swept",
                ));
            }
            Some(replay) => {
                let topic = replay.topic()?;
                if let Some(topic) = &topic {
                    fleet = fleet.knowledge(topic.size());
                }
                Box::new(replay.load(topic, context)?)
            }
        };
        let (simulation, network) = (self.simulation()?.fleet(fleet).seed(seed), &self.network);

        let base = simulation.compare(&*sites, network)?;
        let mut sweeps = Vec::new();
        if let Some(counts) = &self.sweep.agents {
            sweeps.push((
                Setting::Agents,
                simulation.sweep_agents(counts, &*sites, network)?,
            ));
        }
        if let Some(sizes) = &self.sweep.page_size {
            sweeps.push((
                Setting::PageSize,
                simulation.sweep_page_size(sizes, &generator, network)?,
            ));
        }
        if let Some(shares) = &self.sweep.relevant {
            sweeps.push((
                Setting::Relevant,
                simulation.sweep_relevant(shares, &generator, network)?,
            ));
        }
        Ok(Study {
            sites: sites.site_count(),
            pages: sites.page_count(),
            base,
            sweeps,
        })
    }

    fn simulation(&self) -> Result<Simulation> {
        let mut simulation = match self.method {
            Method::Default => Simulation::new(),
            Method::Classic => Simulation::classic(),
        };
        simulation = match self.policy {
            Policy::Adaptive => simulation.policy(Adaptive::new),
            Policy::BestFirst => simulation.policy(BestFirst::new),
            Policy::BreadthFirst => simulation.policy(|| BreadthFirst),
        };
        if let Some(target) = self.target {
            simulation = simulation.target(target);
        }
        Ok(simulation
            .direct(self.direct.clone())
            .assumptions(self.assumptions))
    }
}
