//! Crawls of servers that the tests start on loopback, and of sites that exist only in memory.

mod board;
mod content;
mod damage;
#[cfg(any(target_os = "linux", windows))]
mod guard;
mod https;
mod limits;
mod policies;
mod politeness;
#[cfg(feature = "postgres")]
mod postgres;
mod probing;
#[cfg(feature = "chromium")]
mod render;
mod resume;
mod scope;
mod server;
mod stores;
mod stream;
mod support;
mod traps;
mod workers;
