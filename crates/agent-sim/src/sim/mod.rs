//! The discrete-event simulator.

mod clock;
mod event_loop;
mod frontier;
mod outcome;
mod run;
mod settings;
mod simulation;
mod site_links;
mod sweep;
mod travel;
mod trip;

pub(crate) use frontier::{Access, Frontier};
pub use outcome::Outcome;
pub(crate) use settings::BATCH;
pub use settings::{Assumptions, Direct, Fleet, LinksOf};
pub use simulation::{Simulation, Way};
pub use sweep::{Comparison, Curve, Measure};
