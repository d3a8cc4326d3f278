//! The command, driven from outside as a user would.

mod agent;
mod crawl;
mod export;
mod focus;
mod forms;
mod frame;
mod simulate;
mod site;
mod support;
mod train;
