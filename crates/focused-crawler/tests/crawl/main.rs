//! Crawls of servers that the tests start on loopback, and of sites that exist only in memory.

mod addresses;
mod blocks;
mod board;
mod content;
mod damage;
mod extraction;
#[cfg(any(target_os = "linux", windows))]
mod guard;
mod https;
mod limits;
mod policies;
mod politeness;
#[cfg(feature = "postgres")]
mod postgres;
mod probing;
mod reading;
mod refresh;
#[cfg(feature = "chromium")]
mod render;
mod resume;
mod scope;
mod server;
mod sessions;
mod sitemaps;
#[cfg(feature = "sqlite")]
mod snapshots;
mod stores;
mod stream;
mod support;
mod traps;
mod workers;
