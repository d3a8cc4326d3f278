//! Tests of `ga-core` through its public API.

mod boxes_and_borrows;
mod checkpoints;
mod differential;
mod distributions;
mod extension;
mod islands;
mod local_search;
mod many_objectives;
mod map_elites;
mod noise;
mod pareto;
mod promises;
mod repeatability;
mod running;
mod selection;
mod settings;
mod support;
mod trees;
mod validity;
