//! Tests of `ga-core` through its public API.

mod checkpoints;
mod distributions;
mod extension;
mod islands;
mod pareto;
mod repeatability;
mod running;
mod selection;
mod settings;
mod support;
mod validity;
