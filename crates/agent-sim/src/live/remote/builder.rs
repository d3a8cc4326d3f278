//! Sets up a crawl's agents, and greets them.

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use focused_crawler::{HttpFetcher, LocalVisitor, Url};
use futures_util::StreamExt;

use super::Usage;
use super::client::{AgentError, Client};
use super::visitor::{Contact, FailureObserver, RemoteVisitor, Shared};
use crate::live::names::is_plain_web_url;
use crate::live::protocol::MAX_REPLY_BYTES;
use crate::live::{Site, Token, failed_to};
use crate::{Error, LinksOf, Topic};

const GREETING_TIME: Duration = Duration::from_secs(10);
const GREETINGS_AT_ONCE: usize = 64;

/// The settings of a [`RemoteVisitor`].
#[must_use]
pub struct RemoteVisitorBuilder {
    local: LocalVisitor,
    agents: Vec<(Site, Url, Token)>,
    topic: Option<Topic>,
    links_of: LinksOf,
    delay: Duration,
    timeout: Duration,
    retry_after: Duration,
    on_failure: FailureObserver,
}

impl RemoteVisitor {
    /// Starts with the visitor to fall back on. Its extractor also reads the pages that come home.
    pub fn builder(local: LocalVisitor) -> RemoteVisitorBuilder {
        RemoteVisitorBuilder::new(local)
    }
}

impl RemoteVisitorBuilder {
    fn new(local: LocalVisitor) -> Self {
        Self {
            local,
            agents: Vec::new(),
            topic: None,
            links_of: LinksOf::default(),
            delay: Duration::ZERO,
            timeout: Duration::from_secs(60),
            retry_after: Duration::from_secs(30),
            on_failure: Arc::new(|_, _| {}),
        }
    }

    /// Names the agent of a site.
    pub fn agent(mut self, site: Site, url: Url, token: Token) -> Self {
        self.agents.push((site, url, token));
        self
    }

    /// What judges the pages, at the agents and here. With none, every page is relevant.
    pub fn topic(self, topic: Topic) -> Self {
        Self {
            local: self.local.relevance(topic.clone()),
            topic: Some(topic),
            ..self
        }
    }

    /// Whose links are followed, on sites with an agent and without.
    pub fn links_of(self, links_of: LinksOf) -> Self {
        Self { links_of, ..self }
    }

    /// The least that agents are to wait between requests to their servers. The default is none.
    pub fn delay(self, delay: Duration) -> Self {
        Self { delay, ..self }
    }

    /// How long an agent may take to answer before it counts as dead. The default is 60 s.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// How long a failed agent is left alone. It doubles with each failure in a row. The default is 30 s.
    pub fn retry_after(self, retry_after: Duration) -> Self {
        Self {
            retry_after,
            ..self
        }
    }

    /// Is told the site and the cause when an agent that was working fails, or is down at the start.
    pub fn on_failure(self, observer: impl Fn(&Site, &str) + Send + Sync + 'static) -> Self {
        Self {
            on_failure: Arc::new(observer),
            ..self
        }
    }

    /// Greets the agents, which blocks for up to 10 s. One that is down is no error: its site is
    /// fetched directly until it is back.
    ///
    /// # Errors
    ///
    /// [`Error::WrongToken`], [`Error::Protocol`] or [`Error::WrongSite`] if an agent answers so. Also
    /// if a site has two agents, an address is malformed, or the local visitor has a relevance that
    /// is not the [topic](Self::topic).
    pub fn connect(self) -> Result<RemoteVisitor, Error> {
        if self.topic.is_none() && focused_crawler::Visitor::fingerprint(&self.local).is_some() {
            return Err(Error::setting(
                "topic",
                "agents can judge only by a topic, which is data; give one",
            ));
        }
        let (mut contacts, mut places) = (Vec::new(), HashMap::new());
        for (site, mut url, token) in self.agents {
            if !is_plain_web_url(&url) || url.query().is_some() || url.fragment().is_some() {
                return Err(Error::setting(
                    "agent",
                    "expected an http or https address with no password or query",
                ));
            }
            if places.insert(site.to_string(), contacts.len()).is_some() {
                return Err(Error::setting("agent", format_args!("{site} is given two")));
            }
            url.set_path(&format!("{}/", url.path().trim_end_matches('/')));
            let usage = Mutex::new(Usage::new(site.clone()));
            contacts.push(Contact::new(Client {
                site,
                url,
                token,
                usage,
            }));
        }
        let limits = HttpFetcher::builder()
            .max_body_bytes(MAX_REPLY_BYTES)
            .max_decompressed_bytes(MAX_REPLY_BYTES);
        let greetings = greet_all(
            &contacts,
            HttpFetcher::builder()
                .timeout(self.timeout.min(GREETING_TIME))
                .build()?,
        )?;
        let shared = Shared {
            local: self.local,
            fetcher: limits.timeout(self.timeout).build()?,
            contacts,
            places,
            topic: self.topic,
            links_of: self.links_of,
            delay: self.delay,
            retry_after: self.retry_after,
            on_failure: self.on_failure,
        };
        for (contact, greeting) in shared.contacts.iter().zip(greetings) {
            match greeting {
                Err(AgentError::Mismatch(error)) => return Err(error),
                Err(problem) => shared.back_off(contact, problem),
                Ok(()) => {}
            }
        }
        Ok(RemoteVisitor(Arc::new(shared)))
    }
}

/// On a thread of its own, since the caller's may belong to a runtime.
fn greet_all(
    contacts: &[Contact],
    fetcher: HttpFetcher,
) -> Result<Vec<Result<(), AgentError>>, Error> {
    let greet = || {
        let greetings =
            futures_util::stream::iter(contacts).map(|contact| contact.client.greet(&fetcher));
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()?;
        let answers = runtime.block_on(greetings.buffered(GREETINGS_AT_ONCE).collect());
        runtime.shutdown_background();
        Ok(answers)
    };
    let answers = std::thread::scope(|scope| scope.spawn(greet).join());
    answers
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        .map_err(failed_to("greet the agents"))
}

impl fmt::Debug for RemoteVisitorBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RemoteVisitorBuilder")
            .field("agents", &self.agents.len())
            .field("topic", &self.topic)
            .finish_non_exhaustive()
    }
}
