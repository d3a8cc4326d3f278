//! The live agent, and the visitor through which a crawl uses it.
//!
//! An [`Agent`] runs beside one site. A crawl with a [`RemoteVisitor`] sends it the
//! [`Topic`](crate::Topic) once and then batches of URLs, and gets back the relevant pages and every
//! page's weighted links, compressed. If the agent fails, the crawl fetches directly.
//!
//! ```
//! use agent_sim::Topic;
//! use agent_sim::live::{Agent, RemoteVisitor, Site, Source, Token};
//! use focused_crawler::{Crawler, HttpFetcher, LocalVisitor};
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let folder = tempfile::tempdir()?;
//! # std::fs::write(folder.path().join("index.html"), "<a href=moss.html>Next</a>")?;
//! # std::fs::write(folder.path().join("moss.html"), "<title>Moss</title>Moss likes shade.")?;
//! let (site, token): (Site, Token) = ("127.0.0.1:8080".parse()?, "a long secret".parse()?);
//!
//! // Beside the site:
//! let agent = Agent::builder(site.clone(), token.clone())
//!     .source(Source::folder(folder.path())?)
//!     .start()?;
//!
//! // At the crawler:
//! let visitor = RemoteVisitor::builder(LocalVisitor::new(HttpFetcher::builder().build()?))
//!     .topic(Topic::keywords(["moss"])?)
//!     .agent(site, agent.url().clone(), token)
//!     .connect()?;
//! let seed = "http://127.0.0.1:8080/".parse()?;
//! let mut crawl = Crawler::builder().seeds([seed]).visitor(visitor).build()?.start()?;
//! let relevant: Vec<_> = crawl.blocking_iter().filter(|record| record.is_relevant()).collect();
//! assert_eq!(relevant[0].url, "http://127.0.0.1:8080/moss.html");
//! # Ok(())
//! # }
//! ```

mod agent;
#[cfg(test)]
mod damage;
mod names;
mod protocol;
mod remote;
mod source;

pub use agent::{Activity, Agent, AgentBuilder};
pub use names::{Site, Token};
pub use remote::{RemoteVisitor, RemoteVisitorBuilder, Usage};
pub use source::Source;

use crate::Error;

/// The version of the protocol that this crate speaks.
pub const PROTOCOL_VERSION: u32 = 1;

fn failed_to(action: impl ToString) -> impl FnOnce(std::io::Error) -> Error {
    move |source| Error::Io {
        action: action.to_string(),
        source,
    }
}

/// Our locks guard caches and counters, which a panic leaves usable.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex
        .lock()
        .unwrap_or_else(std::sync::PoisonError::into_inner)
}
