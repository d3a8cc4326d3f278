//! The command, driven from outside as a user would.

mod crawl;
mod export;
mod focus;
mod forms;
mod frame;
mod site;
mod support;
