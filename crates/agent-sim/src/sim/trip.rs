//! The state of an agent's journey, and what can happen on it.

use std::collections::HashMap;

use crate::agents::{Computation, ReturnedLinks, ReturnedPages, Stop};

/// A computation agent's journey. It is over when every stop has been heard of or given up.
#[derive(Debug)]
pub struct Trip {
    pub agent: Computation,
    pub is_travelling: bool,
    /// The stops whose news is on its way, by site.
    pub returning: HashMap<usize, Returning>,
}

#[derive(Debug)]
pub struct Returning {
    pub stop: Stop,
    pub awaited: usize,
    pub is_whole: bool,
}

#[derive(Debug)]
pub enum TripEvent {
    Arrived,
    /// The agent has seen its work at a site done.
    Worked,
    /// A site has done work that an agent left there.
    WorkedAlone(usize),
    RouteEnded,
    AgentLost,
    PagesHome(ReturnedPages),
    LinksHome(ReturnedLinks),
    ReturnLost(usize),
    Retired,
}
