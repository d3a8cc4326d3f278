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
mod like;
mod lines;
mod mark;
mod records;
mod refresh;
mod render;
mod report;
mod run;
mod scrape;
mod simulate;
mod site;
mod structured;
mod support;
mod text;
mod train;
mod tutorial;
mod workers;
