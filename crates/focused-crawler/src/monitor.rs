//! A running crawl, seen from other threads.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use crate::Progress;
use crate::fetch::lock;

/// Watches and cancels a [`Crawl`](crate::Crawl).
///
/// ```
/// use focused_crawler::{Crawler, Ending};
///
/// let crawl = Crawler::builder().build()?.start()?;
/// let monitor = crawl.monitor();
/// std::thread::spawn(move || {
///     println!("{} pages so far", monitor.progress().pages);
///     monitor.cancel();
/// });
/// assert!(matches!(crawl.wait()?.ending(), Ending::Cancelled | Ending::Exhausted));
/// # Ok::<(), focused_crawler::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Monitor {
    cancelled: Arc<AtomicBool>,
    /// Nobody wants the open requests' answers, nor the summary.
    abandoned: Arc<AtomicBool>,
    progress: Arc<Mutex<Progress>>,
}

impl Monitor {
    pub(crate) fn new(cancelled: Arc<AtomicBool>) -> Self {
        Self {
            cancelled,
            abandoned: Arc::default(),
            progress: Arc::default(),
        }
    }

    /// Makes no more requests, gives the open ones half a second, and commits.
    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    /// How far the crawl has come.
    pub fn progress(&self) -> Progress {
        *lock(&self.progress)
    }

    pub(crate) fn abandon(&self) {
        self.abandoned.store(true, Ordering::Relaxed);
        self.cancel();
    }

    pub(crate) fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }

    pub(crate) fn is_abandoned(&self) -> bool {
        self.abandoned.load(Ordering::Relaxed)
    }

    pub(crate) fn publish(&self, progress: Progress) {
        *lock(&self.progress) = progress;
    }
}
