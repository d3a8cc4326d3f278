//! The live resident agent.

mod activity;
mod index;
mod polite;
mod resident;
mod server;

use std::fmt;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::path::PathBuf;
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Duration;

use focused_crawler::Url;
use tokio::sync::oneshot;

pub use activity::Activity;
use activity::Observer;

use super::{Site, Source, Token, failed_to};
use crate::error::check_range;
use crate::{Bytes, Error};

/// The shortest token for an agent that other machines can reach.
const MIN_EXPOSED_TOKEN: usize = 16;

/// A running agent, which serves one site on threads of its own. Dropping it stops it.
///
/// [The module](crate::live) shows a crawl through one.
///
/// ```
/// use agent_sim::live::{Agent, Source};
///
/// # let folder = tempfile::tempdir()?;
/// let agent = Agent::builder("www.example.edu".parse()?, "a long secret".parse()?)
///     .source(Source::folder(folder.path())?)
///     .start()?;
/// assert_eq!(agent.url().host_str(), Some("127.0.0.1"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Agent {
    url: Url,
    stop: Option<oneshot::Sender<()>>,
    thread: Option<JoinHandle<()>>,
}

impl Agent {
    /// An agent for this site, which answers only those who show the token.
    pub fn builder(site: Site, token: Token) -> AgentBuilder {
        AgentBuilder {
            site,
            token,
            source: None,
            listen: (Ipv4Addr::LOCALHOST, 0).into(),
            delay: Duration::ZERO,
            max_requests: 4,
            max_topic_size: Bytes::new(32 << 20),
            index: None,
            observer: Arc::new(|_| {}),
        }
    }

    /// The address that it listens at, for a crawl to be given.
    pub fn url(&self) -> &Url {
        &self.url
    }
}

impl Drop for Agent {
    fn drop(&mut self) {
        drop(self.stop.take());
        // A panic of that thread has been reported there.
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

/// The settings of an [`Agent`].
#[must_use]
pub struct AgentBuilder {
    site: Site,
    token: Token,
    source: Option<Source>,
    listen: SocketAddr,
    delay: Duration,
    max_requests: usize,
    max_topic_size: Bytes,
    index: Option<PathBuf>,
    observer: Observer,
}

impl AgentBuilder {
    /// Where it reads the site. The default is [`Source::http`].
    pub fn source(self, source: Source) -> Self {
        Self {
            source: Some(source),
            ..self
        }
    }

    /// Where it listens. The default is a free port on loopback.
    pub fn listen(self, listen: SocketAddr) -> Self {
        Self { listen, ..self }
    }

    /// The least wait between requests to the site's server. The site's `Crawl-delay` or a crawl's
    /// delay holds instead, if it is longer. The default is none.
    pub fn delay(self, delay: Duration) -> Self {
        Self { delay, ..self }
    }

    /// How many requests it works on at once. Further ones are told to come back. The default is 4.
    pub fn max_requests(self, max_requests: usize) -> Self {
        Self {
            max_requests,
            ..self
        }
    }

    /// The largest topic that it accepts, once decompressed. The default is 32 MiB.
    pub fn max_topic_size(self, max_topic_size: Bytes) -> Self {
        Self {
            max_topic_size,
            ..self
        }
    }

    /// Keeps the index in this folder too, so that it outlasts a restart.
    pub fn index(self, folder: impl Into<PathBuf>) -> Self {
        Self {
            index: Some(folder.into()),
            ..self
        }
    }

    /// Is told what the agent does.
    pub fn on_activity(self, observer: impl Fn(&Activity) + Send + Sync + 'static) -> Self {
        Self {
            observer: Arc::new(observer),
            ..self
        }
    }

    /// Starts to listen.
    ///
    /// # Errors
    ///
    /// If a setting is out of range, the address or the index folder cannot be had, or the agent
    /// would listen beyond loopback with a token of fewer than 16 characters.
    pub fn start(self) -> Result<Agent, Error> {
        check_range("the limit of requests", self.max_requests, 1, 256)?;
        check_range(
            "the limit of a topic's size",
            self.max_topic_size,
            Bytes::new(1),
            Bytes::new(1 << 30),
        )?;
        if !self.listen.ip().is_loopback() && self.token.len() < MIN_EXPOSED_TOKEN {
            return Err(Error::setting(
                "token",
                "to listen beyond loopback, it must have at least 16 characters",
            ));
        }
        if let Some(folder) = &self.index {
            std::fs::create_dir_all(folder)
                .map_err(failed_to(format_args!("make {}", folder.display())))?;
        }
        let source = self.source.map_or_else(Source::http, Ok)?;
        let site = polite::PoliteSite::new(self.site, source, self.delay);
        let resident = resident::Resident::new(site, self.index, Arc::clone(&self.observer));
        let server = server::Server::new(
            resident,
            self.token,
            self.max_requests,
            self.max_topic_size,
            self.observer,
        );

        let (url, listener) =
            bind(self.listen).map_err(failed_to(format_args!("listen on {}", self.listen)))?;
        // One thread more than can be busy judging, so that there is always one to answer.
        let mut runtime = tokio::runtime::Builder::new_multi_thread();
        let runtime = runtime
            .worker_threads(self.max_requests + 1)
            .enable_all()
            .build();
        let runtime = runtime.map_err(failed_to("start the agent's threads"))?;
        runtime.spawn(server.serve(listener));
        let (stop, stopped) = oneshot::channel();
        let thread = std::thread::Builder::new().spawn(move || drop(runtime.block_on(stopped)));
        Ok(Agent {
            url,
            stop: Some(stop),
            thread: Some(thread.map_err(failed_to("start the agent's threads"))?),
        })
    }
}

fn bind(address: SocketAddr) -> std::io::Result<(Url, TcpListener)> {
    let listener = TcpListener::bind(address)?;
    listener.set_nonblocking(true)?;
    let url = Url::parse(&format!("http://{}/", listener.local_addr()?));
    Ok((url.map_err(std::io::Error::other)?, listener))
}

impl fmt::Debug for AgentBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AgentBuilder")
            .field("site", &self.site)
            .field("listen", &self.listen)
            .finish_non_exhaustive()
    }
}
