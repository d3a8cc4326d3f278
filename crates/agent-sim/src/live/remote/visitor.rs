//! Sends batches of URLs to agents, and leaves a failed agent alone for a while.

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use focused_crawler::fetch::{FetchError, Network, Purpose, Request};
use focused_crawler::visit::Visit;
use focused_crawler::{BoxFuture, HttpFetcher, LocalVisitor, Visitor};
use tokio::sync::OnceCell;

use super::client::{AgentError, Client};
use super::{Usage, validate};
use crate::live::names::host_of;
use crate::live::protocol::{Batch, Wanted};
use crate::live::{Site, lock};
use crate::report::keep_links;
use crate::sim::BATCH;
use crate::{LinksOf, Topic};

/// An honest agent says nothing only after it has waited for its turn much longer than this.
const SHORTEST_SILENCE: Duration = Duration::from_secs(1);
const MAX_DOUBLINGS: u32 = 7;

pub(super) type FailureObserver = Arc<dyn Fn(&Site, &str) + Send + Sync>;
type Visits = Vec<Result<Visit, FetchError>>;

/// A [`Visitor`] that has agents visit the pages of their sites. Clones share one state.
///
/// Other sites, search forms, and a site whose agent has failed are visited by a [`LocalVisitor`].
/// A page that is not relevant stays at its site, so its record has no body and no extraction.
#[derive(Clone)]
pub struct RemoteVisitor(pub(super) Arc<Shared>);

pub(super) struct Shared {
    pub local: LocalVisitor,
    pub fetcher: HttpFetcher,
    pub contacts: Vec<Contact>,
    /// Each host's place in `contacts`.
    pub places: HashMap<String, usize>,
    pub topic: Option<Topic>,
    pub links_of: LinksOf,
    pub delay: Duration,
    pub retry_after: Duration,
    pub on_failure: FailureObserver,
}

pub(super) struct Contact {
    pub client: Client,
    network: OnceCell<Network>,
    /// When it last failed, and how often in a row.
    failure: Mutex<Option<(Instant, u32)>>,
}

impl Contact {
    pub fn new(client: Client) -> Self {
        Self {
            client,
            network: OnceCell::new(),
            failure: Mutex::new(None),
        }
    }
}

impl RemoteVisitor {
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

    fn page_extractor(&self) -> Option<&dyn focused_crawler::Extractor> {
        self.0.local.page_extractor()
    }

    fn runs_scripts(&self) -> bool {
        self.0.local.runs_scripts()
    }

    fn is_signed_in(&self, url: &focused_crawler::Url) -> bool {
        self.0.local.is_signed_in(url)
    }

    fn seed_moved(&self, seed: &focused_crawler::Url, twin: &focused_crawler::Url) {
        self.0.local.seed_moved(seed, twin);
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

    pub fn back_off(&self, contact: &Contact, problem: AgentError) {
        let failures = {
            let mut failure = lock(&contact.failure);
            let failures = failure.map_or(1, |(_, failures)| failures.saturating_add(1));
            *failure = Some((Instant::now(), failures));
            failures
        };
        let cause = match problem {
            AgentError::Mismatch(error) => error.to_string(),
            AgentError::Down(cause) => {
                format!("the agent at {} failed: {cause}", contact.client.url)
            }
        };
        if failures == 1 {
            (self.on_failure)(&contact.client.site, &cause);
        }
    }

    async fn ask(&self, contact: &Contact, requests: &[Request]) -> Visits {
        self.try_to_ask(contact, requests)
            .await
            .unwrap_or_else(|problem| {
                self.back_off(contact, problem);
                Vec::new()
            })
    }

    async fn try_to_ask(
        &self,
        contact: &Contact,
        requests: &[Request],
    ) -> Result<Visits, AgentError> {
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
            return Err(AgentError::Down(
                "it reports on none of the URLs".to_owned(),
            ));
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
                .get_or_init(|| validate::network_of(request.url()))
                .await;
            visits.push(
                validate::visit(report, request, &self.local, client).map(|mut visit| {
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
