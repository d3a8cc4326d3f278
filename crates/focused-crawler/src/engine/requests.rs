//! The open requests. They run on a Tokio runtime, and report back through a channel.

use std::any::Any;
use std::panic::AssertUnwindSafe;
use std::sync::{Arc, mpsc};
use std::time::{Duration, SystemTime};

use futures_util::FutureExt;
use tokio::runtime::Handle;
use url::Url;

use crate::fetch::{FetchError, Request};
use crate::policy::UrlId;
use crate::probe::Step;
use crate::visit::Visit;
use crate::{Visitor, robots};

/// A URL that is being visited.
#[derive(Debug)]
pub(super) struct Ticket {
    pub id: UrlId,
    pub key: Url,
    /// What was requested.
    pub address: Url,
    pub priority: f32,
    pub holds_budget: bool,
}

#[derive(Debug)]
pub(super) enum Task {
    /// Reads the rules that this URL, which stays queued, is waiting for.
    Robots(UrlId, Url),
    /// Asks for a page that the host gave before, to see whether it has shut us out.
    Check(UrlId, Url),
    /// A request of the form with this number, whose answer is kept under this URL.
    Query(usize, UrlId, Box<Step>),
    /// `is_delegated` if the visitor paces them by itself.
    Visits {
        tickets: Vec<Ticket>,
        is_delegated: bool,
    },
}

impl Task {
    /// Whether no other request to its host may join it.
    pub fn takes_host(&self) -> bool {
        !matches!(self, Self::Visits { .. })
    }

    fn url_count(&self) -> usize {
        match self {
            Self::Visits { tickets, .. } => tickets.len(),
            _ => 0,
        }
    }
}

#[derive(Debug)]
pub(super) struct Answer {
    pub host: usize,
    pub task: Task,
    pub began: SystemTime,
    pub results: Vec<Result<Visit, FetchError>>,
}

/// Where answers arrive. `None` only wakes the crawl.
#[derive(Debug)]
pub(crate) struct Inbox(mpsc::Sender<Option<Answer>>, mpsc::Receiver<Option<Answer>>);

/// Ends the crawl's wait for an answer.
#[derive(Debug)]
pub(crate) struct Alarm(mpsc::Sender<Option<Answer>>);

impl Inbox {
    pub fn new() -> (Self, Alarm) {
        let (sender, receiver) = mpsc::channel();
        (Self(sender.clone(), receiver), Alarm(sender))
    }
}

impl Alarm {
    pub fn ring(&self) {
        let _ = self.0.send(None);
    }
}

pub(super) struct Requests {
    pub visitor: Arc<dyn Visitor>,
    runtime: Handle,
    inbox: Inbox,
    open_urls: usize,
}

impl Requests {
    pub fn new(visitor: Arc<dyn Visitor>, runtime: Handle, inbox: Inbox) -> Self {
        Self {
            visitor,
            runtime,
            inbox,
            open_urls: 0,
        }
    }

    /// How many queued URLs are being visited.
    pub fn open_urls(&self) -> usize {
        self.open_urls
    }

    /// `delay` lies between the hops of a redirect of robots.txt.
    pub fn send(
        &mut self,
        host: usize,
        task: Task,
        requests: Vec<Request>,
        delay: Duration,
        now: SystemTime,
    ) {
        self.open_urls += task.url_count();
        let (visitor, answers) = (Arc::clone(&self.visitor), self.inbox.0.clone());
        self.runtime.spawn(async move {
            let work = async {
                match &task {
                    Task::Robots(..) => vec![robots::fetch(&*visitor, &requests[0], delay).await],
                    Task::Visits {
                        is_delegated: true, ..
                    } => visitor.visit_batch(&requests).await,
                    _ => vec![visitor.visit(&requests[0]).await],
                }
            };
            let results = AssertUnwindSafe(work).catch_unwind().await;
            let results =
                results.unwrap_or_else(|panic| vec![Err(describe_panic(&*panic)); requests.len()]);
            // Nobody listens once the crawl has ended.
            let _ = answers.send(Some(Answer {
                host,
                task,
                began: now,
                results,
            }));
        });
    }

    /// The next answer, if one comes within this time.
    pub fn receive(&mut self, wait: Duration) -> Option<Answer> {
        let answer = match wait {
            Duration::ZERO => self.inbox.1.try_recv().ok()??,
            _ => self.inbox.1.recv_timeout(wait).ok()??,
        };
        self.open_urls -= answer.task.url_count();
        Some(answer)
    }
}

fn describe_panic(panic: &(dyn Any + Send)) -> FetchError {
    let text = panic.downcast_ref::<String>().map(String::as_str);
    FetchError::Other(match text.or(panic.downcast_ref::<&str>().copied()) {
        Some(message) => format!("the visitor panicked: {message}"),
        None => "the visitor panicked".to_owned(),
    })
}
