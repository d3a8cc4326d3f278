//! A running crawl.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::thread::JoinHandle;

use futures_util::Stream;
use tokio::sync::mpsc;

use crate::engine::{self, Alarm, Inbox};
use crate::settings::{Parts, Settings};
use crate::{Error, Monitor, Record, Summary};

/// How many results may wait for the reader, beside one commit's worth.
const WAITING_RESULTS: usize = 16;

/// A running crawl: a stream of [`Record`]s, each sent once it is safe in the store.
///
/// While nobody reads, the crawl pauses within 64 results. A URL comes again if its record is
/// revised: its page proves to be a duplicate, or it is fetched anew after a block. The last one holds.
///
/// Dropping the crawl cancels it. That waits for one commit, and for no open request.
///
/// ```
/// # tokio::runtime::Runtime::new()?.block_on(async {
/// # let seeds = [];
/// let mut crawl = focused_crawler::Crawler::builder().seeds(seeds).build()?.start()?;
/// while let Some(record) = crawl.next_record().await {
///     println!("{}: {}", record.url, record.describe());
/// }
/// println!("{}", crawl.finish().await?.ending());
/// # Ok::<(), focused_crawler::Error>(())
/// # })?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Crawl {
    results: mpsc::Receiver<Record>,
    monitor: Monitor,
    alarm: Alarm,
    thread: Option<JoinHandle<Result<Summary, Error>>>,
}

impl Crawl {
    pub(crate) fn start(settings: Settings, mut parts: Parts) -> Result<Self, Error> {
        parts.store.set_cancel_flag(Arc::clone(&settings.cancelled));
        engine::check_relevance(&mut *parts.store, &*parts.visitor)?;
        let (sender, results) = mpsc::channel(WAITING_RESULTS);
        let (monitor, (inbox, alarm)) =
            (Monitor::new(Arc::clone(&settings.cancelled)), Inbox::new());
        let shared = monitor.clone();
        let thread = std::thread::Builder::new().name("crawl".to_owned());
        let thread = thread
            .spawn(move || engine::run(settings, parts, shared, inbox, &sender))
            .map_err(Error::Threads)?;
        Ok(Self {
            results,
            monitor,
            alarm,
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
            self.monitor.abandon();
            self.alarm.ring();
            self.results.close();
            let _ = thread.join();
        }
    }
}
