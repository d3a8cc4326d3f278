//! A running crawl, and what it reports.

use std::fmt;
use std::pin::Pin;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::task::{Context, Poll};
use std::thread::JoinHandle;

use futures_util::Stream;
use serde::{Deserialize, Serialize};
use tokio::sync::mpsc;

use crate::{Crawler, Error, Record, engine};

/// How many results may wait for the reader, beside one commit's worth.
const WAITING_RESULTS: usize = 16;

/// A running crawl: a stream of [`Record`]s, each sent once it is safe in the store.
///
/// While nobody reads, the crawl pauses within 64 results. A URL comes a second time only if its
/// page later proves to be the duplicate of a canonical one. Dropping the crawl cancels it, and
/// waits for its last commit.
#[derive(Debug)]
pub struct Crawl {
    results: mpsc::Receiver<Record>,
    monitor: Monitor,
    thread: Option<JoinHandle<Result<Summary, Error>>>,
}

impl Crawl {
    pub(crate) fn start(mut crawler: Crawler) -> Result<Self, Error> {
        engine::check_relevance(&mut *crawler.store, &*crawler.visitor)?;
        let (sender, results) = mpsc::channel(WAITING_RESULTS);
        let monitor = Monitor {
            cancelled: Arc::clone(&crawler.settings.cancelled),
            progress: Arc::default(),
        };
        let shared = monitor.clone();
        let thread = std::thread::Builder::new().name("crawl".to_owned());
        let thread = thread
            .spawn(move || engine::run(crawler, shared, &sender))
            .map_err(Error::Threads)?;
        Ok(Self {
            results,
            monitor,
            thread: Some(thread),
        })
    }

    /// The next result, or `None` once the crawl has ended.
    pub async fn next_record(&mut self) -> Option<Record> {
        self.results.recv().await
    }

    /// The results, for code that is not async.
    ///
    /// # Panics
    ///
    /// Within a Tokio task, which must not block. Use [`next_record`](Self::next_record) there.
    pub fn blocking_iter(&mut self) -> impl Iterator<Item = Record> {
        std::iter::from_fn(|| self.results.blocking_recv())
    }

    /// A handle that watches and cancels the crawl from anywhere.
    pub fn monitor(&self) -> Monitor {
        self.monitor.clone()
    }

    /// Blocks until the crawl ends. Unread results are only in the store.
    ///
    /// # Errors
    ///
    /// If the store failed. The crawl can be resumed once that is mended.
    pub fn wait(mut self) -> Result<Summary, Error> {
        self.results.close();
        let thread = self
            .thread
            .take()
            .expect("only `wait` and `drop` take the thread");
        // A policy or a store of the caller's own may have panicked.
        thread
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }

    /// As [`wait`](Self::wait), without blocking.
    ///
    /// # Errors
    ///
    /// If the store failed.
    pub async fn finish(mut self) -> Result<Summary, Error> {
        while self.next_record().await.is_some() {}
        self.wait()
    }
}

impl Stream for Crawl {
    type Item = Record;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Record>> {
        self.results.poll_recv(context)
    }
}

impl Drop for Crawl {
    fn drop(&mut self) {
        if let Some(thread) = self.thread.take() {
            self.monitor.cancel();
            self.results.close();
            let _ = thread.join();
        }
    }
}

/// Watches and cancels a [`Crawl`].
#[derive(Debug, Clone)]
pub struct Monitor {
    cancelled: Arc<AtomicBool>,
    progress: Arc<Mutex<Progress>>,
}

impl Monitor {
    /// Makes no more requests, gives the open ones half a second, and commits.
    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    /// How far the crawl has come.
    pub fn progress(&self) -> Progress {
        *self.progress.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn publish(&self, progress: Progress) {
        *self.progress.lock().unwrap_or_else(PoisonError::into_inner) = progress;
    }
}

/// The counts of a crawl.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Progress {
    /// Pages fetched over all runs, with duplicates and those marked `noindex`.
    pub pages: u64,
    /// Kept pages that are relevant, over all runs.
    pub relevant: u64,
    /// URLs that wait to be fetched.
    pub queued: u64,
    /// Requests answered or failed in this run, of every kind.
    pub requests: u64,
    /// URLs that ended in an error in this run.
    pub errors: u64,
    /// Pages that a refresh found unchanged in this run.
    pub unchanged: u64,
    /// Bytes received in this run.
    pub wire_bytes: u64,
}

/// Why a crawl ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Ending {
    /// Nothing is left to fetch.
    Exhausted,
    /// It has as many pages as it may.
    PageLimit,
    /// Every site with links left has as many pages as it may.
    SiteLimit,
    /// It has met its [`Target`](crate::Target).
    TargetMet,
    /// Its time ran out.
    TimeLimit,
    /// Links are left on hosts that fail, or that ask for a long wait.
    HostsUnavailable,
    /// It was cancelled.
    Cancelled,
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Exhausted => "no links are left to fetch",
            Self::PageLimit => "the page limit was reached",
            Self::SiteLimit => "the page limit per site was reached",
            Self::TargetMet => "the target was met",
            Self::TimeLimit => "the time limit was reached",
            Self::HostsUnavailable => "the remaining links are on hosts that are unavailable",
            Self::Cancelled => "it was interrupted",
        })
    }
}

/// How a run ended.
#[derive(Debug, Clone)]
pub struct Summary {
    pub(crate) ending: Ending,
    pub(crate) progress: Progress,
    pub(crate) failed_seeds: Vec<SeedFailure>,
}

impl Summary {
    /// Why it ended.
    pub fn ending(&self) -> Ending {
        self.ending
    }

    /// The final counts.
    pub fn progress(&self) -> Progress {
        self.progress
    }

    /// The seeds that were tried and led to no page.
    pub fn failed_seeds(&self) -> &[SeedFailure] {
        &self.failed_seeds
    }
}

/// A seed that led to no page.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("the seed {url} {}: {reason}", if *answered { "gives no page" } else { "does not answer" })]
#[non_exhaustive]
pub struct SeedFailure {
    /// The seed.
    pub url: String,
    /// Whether its server gave any answer.
    pub answered: bool,
    /// What went wrong.
    pub reason: String,
}
