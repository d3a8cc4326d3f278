//! The crawl's side: a visitor that asks agents, and falls back on fetching directly.

mod builder;
mod client;
mod vet;

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use focused_crawler::fetch::{FetchError, Network, Purpose, Request};
use focused_crawler::visit::Visit;
use focused_crawler::{BoxFuture, HttpFetcher, LocalVisitor, Visitor};
use tokio::sync::OnceCell;

pub use builder::RemoteVisitorBuilder;
use client::{Client, Trouble};

use super::names::host_of;
use super::protocol::{Batch, Wanted};
use super::{Site, lock};
use crate::report::{BATCH, keep_links};
use crate::{Bytes, LinksOf, Topic};

/// An honest agent says nothing only after it has waited for its turn much longer than this.
const SHORTEST_SILENCE: Duration = Duration::from_secs(1);
const MAX_DOUBLINGS: u32 = 7;

type FailureObserver = Arc<dyn Fn(&Site, &str) + Send + Sync>;
type Visits = Vec<Result<Visit, FetchError>>;

/// What went to and from one agent.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Usage {
    /// The agent's site.
    pub site: Site,
    /// The bytes sent to it: the topic, the URLs and, near enough, the HTTP headers.
    pub sent: Bytes,
    /// The bytes that came back, with their HTTP headers.
    pub received: Bytes,
    /// How many pages it parsed and judged.
    pub computed: u64,
    /// How many pages it found unchanged since an earlier crawl.
    pub reused: u64,
    /// How many of its site's pages were fetched directly.
    pub fetched: u64,
}

impl Usage {
    fn new(site: Site) -> Self {
        Self {
            site,
            sent: Bytes::ZERO,
            received: Bytes::ZERO,
            computed: 0,
            reused: 0,
            fetched: 0,
        }
    }
}

/// A [`Visitor`] that has agents visit the pages of their sites. Clones share one state.
///
/// Other sites, search forms, and a site whose agent has failed are visited by a [`LocalVisitor`].
/// A page that is not relevant stays at its site, so its record has no body and no extraction.
#[derive(Clone)]
pub struct RemoteVisitor(Arc<Shared>);

struct Shared {
    local: LocalVisitor,
    fetcher: HttpFetcher,
    contacts: Vec<Contact>,
    /// Each host's place in `contacts`.
    places: HashMap<String, usize>,
    topic: Option<Topic>,
    links_of: LinksOf,
    delay: Duration,
    retry_after: Duration,
    on_failure: FailureObserver,
}

struct Contact {
    client: Client,
    network: OnceCell<Network>,
    /// When it last failed, and how often in a row.
    failure: Mutex<Option<(Instant, u32)>>,
}

impl Contact {
    fn new(client: Client) -> Self {
        Self {
            client,
            network: OnceCell::new(),
            failure: Mutex::new(None),
        }
    }
}

impl RemoteVisitor {
    /// Starts with the visitor to fall back on. Its extractor also reads the pages that come home.
    pub fn builder(local: LocalVisitor) -> RemoteVisitorBuilder {
        RemoteVisitorBuilder::new(local)
    }

    /// What has gone to and from each agent so far, in the order in which they were named.
    pub fn usage(&self) -> Vec<Usage> {
        self.0
            .contacts
            .iter()
            .map(|contact| lock(&contact.client.usage).clone())
            .collect()
    }
}

impl Visitor for RemoteVisitor {
    fn search_terms(&self) -> Vec<String> {
        self.0.local.search_terms()
    }

    fn visit<'a>(&'a self, request: &'a Request) -> BoxFuture<'a, Result<Visit, FetchError>> {
        Box::pin(async move {
            let (shared, host) = (&self.0, host_of(request.url()));
            // An archive has no server to give these.
            while matches!(request.purpose(), Purpose::Robots | Purpose::Sitemap)
                && let Some(contact) = shared.working(host)
            {
                if let Some(visit) = shared
                    .ask(contact, std::slice::from_ref(request))
                    .await
                    .pop()
                {
                    return visit;
                }
            }
            let mut visit = shared.local.visit(request).await?;
            keep_links(&mut visit, shared.links_of);
            if let Some(contact) = shared.contact(host) {
                lock(&contact.client.usage).fetched += u64::from(visit.is_page);
            }
            Ok(visit)
        })
    }

    fn fingerprint(&self) -> Option<String> {
        self.0.local.fingerprint()
    }

    fn batch_size(&self, host: &str) -> Option<usize> {
        self.0.working(host).map(|_| BATCH)
    }

    fn visit_batch<'a>(&'a self, requests: &'a [Request]) -> BoxFuture<'a, Visits> {
        Box::pin(async move {
            // What is left without a result comes again, at the crawl's own polite pace.
            match requests
                .first()
                .and_then(|request| self.0.working(host_of(request.url())))
            {
                Some(contact) => self.0.ask(contact, requests).await,
                None => Vec::new(),
            }
        })
    }
}

impl Shared {
    fn contact(&self, host: &str) -> Option<&Contact> {
        self.places.get(host).map(|&place| &self.contacts[place])
    }

    fn working(&self, host: &str) -> Option<&Contact> {
        let has_rested = |(since, failures): (Instant, u32)| {
            since.elapsed()
                >= self
                    .retry_after
                    .saturating_mul(1 << (failures - 1).min(MAX_DOUBLINGS))
        };
        self.contact(host)
            .filter(|contact| lock(&contact.failure).is_none_or(has_rested))
    }

    fn rest(&self, contact: &Contact, trouble: Trouble) {
        let failures = {
            let mut failure = lock(&contact.failure);
            let failures = failure.map_or(1, |(_, failures)| failures.saturating_add(1));
            *failure = Some((Instant::now(), failures));
            failures
        };
        let cause = match trouble {
            Trouble::Mismatch(error) => error.to_string(),
            Trouble::Down(cause) => format!("the agent at {} failed: {cause}", contact.client.url),
        };
        if failures == 1 {
            (self.on_failure)(&contact.client.site, &cause);
        }
    }

    async fn ask(&self, contact: &Contact, requests: &[Request]) -> Visits {
        self.try_to_ask(contact, requests)
            .await
            .unwrap_or_else(|trouble| {
                self.rest(contact, trouble);
                Vec::new()
            })
    }

    async fn try_to_ask(&self, contact: &Contact, requests: &[Request]) -> Result<Visits, Trouble> {
        let client = &contact.client;
        if lock(&contact.failure).is_some() {
            // What has come back may be another agent than the one that went.
            client.greet(&self.fetcher).await?;
        }
        let batch = Batch {
            topic: self.topic.as_ref().map(|topic| topic.id().to_owned()),
            links: self.links_of,
            delay: self.delay.as_secs_f64(),
            urls: requests.iter().map(Wanted::of).collect(),
        };
        let started = Instant::now();
        let (reply, wire_bytes) = client
            .visit(&self.fetcher, &batch, self.topic.as_ref())
            .await?;
        if reply.reports.is_empty() && started.elapsed() < SHORTEST_SILENCE {
            return Err(Trouble::Down("it reports on none of the URLs".to_owned()));
        }
        *lock(&contact.failure) = None;
        {
            let mut usage = lock(&client.usage);
            usage.computed = usage.computed.saturating_add(reply.computed);
            usage.reused = usage.reused.saturating_add(reply.reused);
        }

        let part = wire_bytes / reply.reports.len().max(1) as u64;
        let mut visits = Vec::with_capacity(reply.reports.len());
        for (report, request) in reply.reports.into_iter().zip(requests) {
            let network = *contact
                .network
                .get_or_init(|| vet::network_of(request.url()))
                .await;
            visits.push(
                vet::visit(report, request, &self.local, client).map(|mut visit| {
                    (visit.network, visit.wire_bytes) = (network, part);
                    keep_links(&mut visit, self.links_of);
                    visit
                }),
            );
        }
        Ok(visits)
    }
}

impl fmt::Debug for RemoteVisitor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RemoteVisitor")
            .field("usage", &self.usage())
            .finish_non_exhaustive()
    }
}
