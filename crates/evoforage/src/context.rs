//! How running work speaks to its caller, and how the caller stops it.

use std::fmt::{self, Display};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use crate::error::{Error, ErrorKind, Result};
use crate::session::Session;

const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);

type Listener = Arc<dyn Fn(&Event<'_>) + Send + Sync>;

/// Receives the notes, warnings and progress of running work, and cancels it.
///
/// Clones share one cancellation, so give a clone to the thread that may cancel.
///
/// ```
/// use evoforage::{Context, Event};
///
/// let context = Context::new().on_event(|event| match event {
///     Event::Warning(text) => eprintln!("warning: {}", evoforage::printable(text)),
///     Event::Progress(progress) => eprintln!("{}: {}", progress.task, progress.done),
///     _ => {}
/// });
/// let handle = context.clone();
/// std::thread::spawn(move || handle.cancel()).join().unwrap();
/// assert!(context.is_cancelled());
/// ```
#[derive(Clone, Default)]
pub struct Context {
    listeners: Vec<Listener>,
    cancelled: Arc<AtomicBool>,
    graceful_stops: Arc<AtomicUsize>,
    session: Option<Arc<Session>>,
}

/// What running work has to say. Its texts may quote pages: pass them through
/// [`printable`](crate::printable) on their way to a terminal.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum Event<'a> {
    /// Something worth knowing, such as a learned pattern's precision.
    Note(&'a str),
    /// A problem that does not stop the work, but may spoil its result.
    Warning(&'a str),
    /// A task has begun or come further. It is sent at most ten times a second.
    Progress(Progress<'a>),
    /// The task of this name has ended, well or not.
    Finished(&'a str),
}

/// How far a task has come.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Progress<'a> {
    /// Its name: `reading`, `evolving`, `crawling`, or the field that is being learned.
    pub task: &'a str,
    /// How many pages or evaluations are done.
    pub done: u64,
    /// How many there will be, if that is known.
    pub total: Option<u64>,
    /// The task's state, in a few words.
    pub message: &'a str,
}

impl Context {
    /// A context with no listener, which has not been cancelled.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a listener. It may be called from any of the work's threads.
    #[must_use]
    pub fn on_event(mut self, listener: impl Fn(&Event<'_>) + Send + Sync + 'static) -> Self {
        self.listeners.push(Arc::new(listener));
        self
    }

    /// Asks the work to stop soon, with [`ErrorKind::Cancelled`]. A crawl keeps its pages, and
    /// carries on when it is run again. `learn` alone returns its best result so far instead.
    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::SeqCst);
    }

    /// Whether this context or a clone of it has been cancelled.
    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::SeqCst)
    }

    /// Whether the running step would save something if it were cancelled now. If not, a program
    /// that wants to quit need not wait for it.
    pub fn has_work_to_keep(&self) -> bool {
        self.graceful_stops.load(Ordering::SeqCst) > 0
    }

    /// The same, for a step whose notes and warnings a later one repeats.
    pub(crate) fn muted(&self) -> Self {
        let loud = self.clone();
        Self {
            listeners: Vec::new(),
            ..self.clone()
        }
        .on_event(move |event| {
            if !matches!(event, Event::Note(_) | Event::Warning(_)) {
                loud.send(event);
            }
        })
    }

    /// The same, for work whose crawls share one session.
    pub(crate) fn in_one_session(&self) -> Self {
        Self {
            session: Some(self.session()),
            ..self.clone()
        }
    }

    /// A new one, unless the work is [in one](Self::in_one_session).
    pub(crate) fn session(&self) -> Arc<Session> {
        self.session.clone().unwrap_or_default()
    }

    pub(crate) fn note(&self, message: impl Display) {
        self.send(&Event::Note(&message.to_string()));
    }

    pub(crate) fn warn(&self, message: impl Display) {
        self.send(&Event::Warning(&message.to_string()));
    }

    /// Begins a task, which ends when the value is dropped.
    pub(crate) fn task(&self, name: &str) -> Task {
        let task = Task {
            context: self.clone(),
            name: name.to_owned(),
            began: Instant::now(),
            last_sent: Mutex::default(),
        };
        task.send(0, None, "");
        task
    }

    pub(crate) fn check_cancelled(&self) -> Result<()> {
        if self.is_cancelled() {
            return Err(Error::new(ErrorKind::Cancelled, "interrupted"));
        }
        Ok(())
    }

    pub(crate) fn cancel_flag(&self) -> Arc<AtomicBool> {
        Arc::clone(&self.cancelled)
    }

    /// While the value lives, the first Ctrl-C cancels the work and does not end the process.
    pub(crate) fn stop_gracefully(&self) -> GracefulStop {
        self.graceful_stops.fetch_add(1, Ordering::SeqCst);
        GracefulStop(Arc::clone(&self.graceful_stops))
    }

    fn send(&self, event: &Event<'_>) {
        self.listeners.iter().for_each(|listener| listener(event));
    }
}

impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Context")
            .field("cancelled", &self.cancelled)
            .finish_non_exhaustive()
    }
}

pub(crate) struct GracefulStop(Arc<AtomicUsize>);

impl Drop for GracefulStop {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Ordering::SeqCst);
    }
}

pub(crate) struct Task {
    context: Context,
    name: String,
    began: Instant,
    last_sent: Mutex<Option<Instant>>,
}

impl Task {
    /// Cheap to call often: `message` runs only when an event is due.
    pub fn update(&self, done: u64, total: Option<u64>, message: impl FnOnce() -> String) {
        let mut last = (self.last_sent.lock()).unwrap_or_else(PoisonError::into_inner);
        if last.is_none_or(|last| last.elapsed() >= PROGRESS_INTERVAL) {
            *last = Some(Instant::now());
            self.send(done, total, &message());
        }
    }

    pub fn elapsed(&self) -> Duration {
        self.began.elapsed()
    }

    fn send(&self, done: u64, total: Option<u64>, message: &str) {
        self.context.send(&Event::Progress(Progress {
            task: &self.name,
            done,
            total,
            message,
        }));
    }
}

impl Drop for Task {
    fn drop(&mut self) {
        self.context.send(&Event::Finished(&self.name));
    }
}
