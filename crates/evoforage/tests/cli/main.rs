//! The command, driven from outside as a user would.

mod agent;
mod compose;
mod crawl;
mod export;
mod extract;
mod focus;
mod forms;
mod frame;
mod learn;
mod simulate;
mod site;
mod support;
mod train;
