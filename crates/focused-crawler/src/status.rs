//! What a stored crawl has done, and why.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::time::{Duration, SystemTime};

use foldhash::HashMap;
use url::Url;
use xxhash_rust::xxh3::xxh3_128;

use crate::normalize::normalize_keeping_sessions;
use crate::probe::{FormStatus, Log};
use crate::store::notes::{self, HostNote};
use crate::store::{Detail, Discovery, Outcome, Record, Skip};
use crate::visit::Link;
use crate::{Ending, Error, Store};

/// The state of a whole crawl.
///
/// ```
/// use focused_crawler::status::Status;
/// use focused_crawler::store::MemoryStore;
/// use focused_crawler::{Crawler, Ending};
///
/// let mut store = MemoryStore::new();
/// Crawler::builder().store(store.clone()).build()?.run()?;
/// let status = Status::read(&mut store)?;
/// assert_eq!(status.ending, Some(Ending::Exhausted));
/// for (name, host) in &status.hosts {
///     println!("{name}: {} pages, {} errors", host.pages, host.errors);
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Status {
    /// Why the last run ended; `None` if it still runs, or never got to say.
    pub ending: Option<Ending>,
    /// The [fingerprint](crate::Relevance::fingerprint) of what judged the pages.
    pub relevance: Option<String>,
    /// The hosts that have a URL in scope, by name.
    pub hosts: BTreeMap<String, HostStatus>,
    /// How many URLs were skipped for each reason, most first.
    pub skipped: Vec<(Skip, u64)>,
    /// How many URLs ended in each error, most first.
    pub errors: Vec<(String, u64)>,
    /// The search forms that were probed.
    pub forms: Vec<FormStatus>,
}

/// The URLs of one host, by what became of them.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct HostStatus {
    /// Pages that are kept.
    pub pages: u64,
    /// Kept pages that got a verdict.
    pub judged: u64,
    /// Kept pages that are relevant.
    pub relevant: u64,
    /// Pages that are kept under another URL.
    pub duplicates: u64,
    /// Redirects, sitemaps, files that are no pages, and pages marked `noindex`.
    pub others: u64,
    /// URLs that ended in an error.
    pub errors: u64,
    /// URLs that wait to be fetched.
    pub queued: u64,
    /// URLs that were not fetched, though in scope.
    pub skipped: u64,
    /// The host's latest failure, unless a request has succeeded since.
    pub trouble: Option<String>,
    /// When the host may be asked again, if that is still to come.
    pub not_before: Option<SystemTime>,
}

impl Status {
    /// Reads through a store.
    ///
    /// # Errors
    ///
    /// If the store cannot be read.
    pub fn read(store: &mut dyn Store) -> Result<Self, Error> {
        let (ending, relevance) = (
            notes::read(store, notes::ENDING)?,
            notes::read(store, notes::RELEVANCE)?,
        );
        let mut hosts = indexmap::IndexMap::<String, HostStatus>::new();
        let mut place = |host: &str| {
            hosts
                .get_index_of(host)
                .unwrap_or_else(|| hosts.insert_full(host.to_owned(), HostStatus::default()).0)
        };
        // By hash, as a million URLs would fill much memory.
        let mut unvisited = HashMap::<u128, (usize, Option<Skip>)>::default();
        store.discoveries(&mut |discovery| {
            unvisited.insert(
                xxh3_128(discovery.url.as_bytes()),
                (place(discovery.host()), discovery.skip),
            );
            ControlFlow::Continue(())
        })?;
        let mut errors = HashMap::<String, u64>::default();
        store.records(Detail::Summary, &mut |record| {
            unvisited.remove(&xxh3_128(record.url.as_bytes()));
            hosts
                .entry(record.host().to_owned())
                .or_default()
                .count(&record);
            if record.is_failure() {
                *errors.entry(record.describe()).or_default() += 1;
            }
            ControlFlow::Continue(())
        })?;
        let mut skipped = HashMap::<Skip, u64>::default();
        for (host, skip) in unvisited.into_values() {
            hosts[host].queued += u64::from(skip.is_none());
            if let Some(skip) = skip {
                hosts[host].skipped +=
                    u64::from(!matches!(skip, Skip::OutOfScope | Skip::NoFollow));
                *skipped.entry(skip).or_default() += 1;
            }
        }
        for (key, note) in store.notes(notes::HOST)? {
            let note: HostNote = serde_json::from_str(&note).unwrap_or_default();
            if let Some(host) = key
                .strip_prefix(notes::HOST)
                .and_then(|name| hosts.get_mut(name))
            {
                let not_before =
                    SystemTime::UNIX_EPOCH.checked_add(Duration::from_millis(note.not_before));
                (host.trouble, host.not_before) = (
                    note.trouble,
                    not_before.filter(|&time| time > SystemTime::now()),
                );
            }
        }
        let hosts = hosts
            .into_iter()
            .filter(|(_, host)| *host != HostStatus::default())
            .collect();
        Ok(Self {
            ending,
            relevance,
            hosts,
            skipped: most_first(skipped),
            errors: most_first(errors),
            forms: Log::read_all(store)?
                .into_iter()
                .map(FormStatus::from)
                .collect(),
        })
    }
}

impl HostStatus {
    fn count(&mut self, record: &Record) {
        self.relevant += u64::from(record.is_relevant());
        self.judged += u64::from(record.is_page() && record.visit.verdict.is_some());
        *match record.outcome {
            Outcome::Page => &mut self.pages,
            Outcome::Duplicate(_) => &mut self.duplicates,
            Outcome::HttpError | Outcome::Failed(_) => &mut self.errors,
            _ => &mut self.others,
        } += 1;
    }
}

fn most_first<T: ToString>(counts: HashMap<T, u64>) -> Vec<(T, u64)> {
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_by_cached_key(|(reason, count)| (std::cmp::Reverse(*count), reason.to_string()));
    counts
}

/// Why one URL was fetched or skipped.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Explanation {
    /// How it was found, and why it was skipped if it was.
    pub discovery: Discovery,
    /// What came of its visit, without links and body.
    pub record: Option<Record>,
}

impl Explanation {
    /// Looks up a URL in any spelling; `None` if the crawl never met it.
    ///
    /// # Errors
    ///
    /// If the store cannot be read.
    pub fn read(store: &mut dyn Store, url: &Url) -> Result<Option<Self>, Error> {
        // With its route or its seeming session id it may be a page of its own.
        let keys = [
            Link::with_route_if(url.clone(), true).url,
            normalize_keeping_sessions(url.clone()),
            crate::normalize(url.clone()),
        ];
        let mut latest = [None, None, None];
        store.discoveries(&mut |discovery| {
            if let Some(place) = keys.iter().rposition(|key| discovery.url == key.as_str()) {
                latest[place] = Some(discovery);
            }
            ControlFlow::Continue(())
        })?;
        let Some(discovery) = latest.into_iter().flatten().next() else {
            return Ok(None);
        };
        let record = store.record(&discovery.url, Detail::Summary)?;
        Ok(Some(Self { discovery, record }))
    }
}
