//! Crawls of servers that the tests start on loopback, and of sites that exist only in memory.

mod content;
mod damage;
#[cfg(any(target_os = "linux", windows))]
mod guard;
mod limits;
mod policies;
mod politeness;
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
