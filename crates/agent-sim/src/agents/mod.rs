//! The five agents of the classic method, as the simulator runs them.
//!
//! | agent | published as | where | does |
//! |---|---|---|---|
//! | [`OriginResident`] | OSRA | the crawler | keeps the queue, and sends out computation agents |
//! | [`Computation`] | CMA | travels out | carries URLs and the topic's knowledge to sites |
//! | [`RemoteResident`] | RSRA | a site | judges pages, weighs links, keeps the site's index |
//! | [`ReturnedPages`] | RPMA | travels home | carries the relevant pages |
//! | [`ReturnedLinks`] | RLMA | travels home | carries the weighted links |
//!
//! [`Simulation::trace`](crate::Simulation::trace) shows them at work.

mod origin;
mod resident;
mod travelling;

pub use origin::OriginResident;
pub use resident::RemoteResident;
pub(crate) use travelling::Stop;
pub use travelling::{Computation, ReturnedLinks, ReturnedPages};

/// Something that an agent did.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum Event<'a> {
    /// The origin sent out an agent.
    Sent(&'a OriginResident, &'a Computation),
    /// An agent reached a site.
    Arrived(&'a Computation, &'a RemoteResident),
    /// Two agents met, and have swapped addresses.
    Swapped(&'a Computation, &'a Computation),
    /// Relevant pages reached the origin.
    PagesHome(&'a ReturnedPages),
    /// Weighted links reached the origin.
    LinksHome(&'a ReturnedLinks),
    /// The origin gave up waiting for news of this site.
    Lost(usize),
}
