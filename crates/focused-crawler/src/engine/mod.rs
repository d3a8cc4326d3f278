//! The crawl loop. One thread owns all state and makes every decision; visits run beside it on a
//! Tokio runtime and report back through a channel.

mod absorb;
mod admit;
mod budget;
mod dispatch;
mod duplicates;
mod failures;
mod finish;
mod forms;
mod hosts;
mod links;
mod queries;
mod restore;
mod urls;
mod workers;

use std::sync::atomic::Ordering;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use foldhash::HashMap;

use self::budget::Budget;
use self::dispatch::Answer;
use self::duplicates::Duplicates;
use self::hosts::Hosts;
pub(crate) use self::hosts::{HOST_NOTE, HostNote};
pub(crate) use self::restore::{ENDING_NOTE, RELEVANCE_NOTE, check_relevance, read_note};
use self::urls::Urls;
use self::workers::Worker;
use crate::builder::Settings;
use crate::policy::{LinkQueue, UrlId};
use crate::store::{Batch, Detail, Provenance};
use crate::traps::Allowance;
use crate::{
    Crawler, Ending, Error, Monitor, Progress, Record, Scope, Store, Summary, UrlFilter, Visitor,
};

/// The most pages that are requested and not yet committed, and so fetched again after a kill.
const MAX_UNSAVED: usize = 48;
/// How long a result may wait for its commit, and a cancellation for notice.
const TICK: Duration = Duration::from_millis(100);
/// How long open requests may go on once the crawl is told to stop.
const GRACE: Duration = Duration::from_millis(500);

type Results = tokio::sync::mpsc::Sender<Record>;

struct Engine<'a> {
    settings: Settings,
    scope: Scope,
    visitor: Arc<dyn Visitor>,
    filter: Option<Box<dyn UrlFilter>>,
    store: Box<dyn Store>,
    /// Set if the store is shared.
    worker: Option<Worker>,
    /// When the refresh began that this run is part of, in milliseconds since 1970.
    refresh_began: Option<u64>,

    urls: Urls,
    provenance: HashMap<UrlId, Provenance>,
    forms: forms::Forms,
    queue: LinkQueue,
    hosts: Hosts,
    budget: Budget,
    duplicates: Duplicates,
    suspects: Allowance,

    runtime: &'a tokio::runtime::Runtime,
    answers: (mpsc::Sender<Answer>, mpsc::Receiver<Answer>),
    open_tasks: usize,
    open_urls: usize,

    batch: Batch,
    commit_due: Option<Instant>,
    results: &'a Results,
    monitor: Monitor,
    progress: Progress,
}

pub(crate) fn run(crawler: Crawler, monitor: Monitor, results: &Results) -> Result<Summary, Error> {
    let Crawler {
        settings,
        visitor,
        policy,
        filter,
        mut store,
    } = crawler;
    let mut runtime = tokio::runtime::Builder::new_multi_thread();
    let runtime = runtime
        .worker_threads(settings.threads)
        .thread_name("visit")
        .enable_all()
        .build()
        .map_err(Error::Threads)?;
    let mut engine = Engine {
        scope: settings.scope.clone(),
        worker: store.leases().map(|_| Worker::new()),
        refresh_began: None,
        visitor,
        filter,
        store,
        urls: Urls::default(),
        provenance: HashMap::default(),
        forms: forms::Forms::default(),
        queue: LinkQueue::new(policy),
        hosts: Hosts::default(),
        budget: Budget::new(settings.max_pages, settings.max_pages_per_site),
        duplicates: Duplicates::default(),
        suspects: Allowance::default(),
        runtime: &runtime,
        answers: mpsc::channel(),
        open_tasks: 0,
        open_urls: 0,
        batch: Batch::default(),
        commit_due: None,
        results,
        monitor,
        progress: Progress::default(),
        settings,
    };
    let summary = engine
        .restore()
        .and_then(|()| engine.crawl())
        .and_then(|ending| engine.finish(ending));
    drop(engine);
    // A name lookup cannot be cancelled, and is not worth waiting for.
    runtime.shutdown_timeout(GRACE);
    summary
}

impl Engine<'_> {
    fn crawl(&mut self) -> Result<Ending, Error> {
        let deadline = self.settings.time_limit.map(|limit| Instant::now() + limit);
        loop {
            let now = Instant::now();
            if self.settings.cancelled.load(Ordering::Relaxed) {
                return self.wind_down(Ending::Cancelled);
            }
            if deadline.is_some_and(|deadline| now >= deadline) {
                return self.wind_down(Ending::TimeLimit);
            }
            if let Some(ending) = self.cooperate(self.is_idle())? {
                return Ok(ending);
            }
            if !self.has_met_target() {
                self.dispatch(now)?;
            } else if self.open_tasks == 0 {
                return Ok(Ending::TargetMet);
            }
            if self.worker.is_none()
                && self.open_tasks == 0
                && self.budget.is_spent()
                && !self.settings.refresh
            {
                return Ok(self.natural_ending());
            }
            if self.is_idle() {
                if self.share_leftovers() {
                    continue;
                }
                if self.worker.is_none() {
                    return Ok(self.natural_ending());
                }
            }
            if !self.batch.is_empty() && now >= *self.commit_due.get_or_insert(now + TICK) {
                self.commit()?;
            }
            self.publish();
            let wake = self
                .hosts
                .next_wake()
                .into_iter()
                .chain(self.commit_due)
                .fold(now + TICK, Instant::min);
            self.receive(wake)?;
        }
    }

    fn is_idle(&self) -> bool {
        self.open_tasks == 0 && self.hosts.is_idle()
    }

    fn wind_down(&mut self, ending: Ending) -> Result<Ending, Error> {
        self.commit()?;
        let deadline = Instant::now() + GRACE;
        while self.open_tasks > 0 && Instant::now() < deadline {
            self.receive(deadline)?;
        }
        Ok(ending)
    }

    /// Waits for an answer, and takes in all that have come, so that the next choice knows of them.
    fn receive(&mut self, until: Instant) -> Result<(), Error> {
        let mut next = self
            .answers
            .1
            .recv_timeout(until.saturating_duration_since(Instant::now()))
            .ok();
        while let Some(answer) = next {
            self.take_answer(answer)?;
            next = self.answers.1.try_recv().ok();
        }
        Ok(())
    }

    fn commit(&mut self) -> Result<(), Error> {
        self.commit_due = None;
        let mut batch = std::mem::take(&mut self.batch);
        if batch.is_empty() {
            return Ok(());
        }
        let results = if self.results.is_closed() {
            Vec::new()
        } else {
            batch.records.clone()
        };
        if !self.settings.keep_bodies {
            batch
                .records
                .iter_mut()
                .for_each(|record| record.visit.body = None);
        }
        self.store.commit(batch)?;
        self.publish();
        // An error means that the reader has left; the crawl goes on without it.
        let _ = results
            .into_iter()
            .try_for_each(|record| self.results.blocking_send(record).map_err(drop));
        Ok(())
    }

    /// The latest record of a URL, committed or not.
    fn record_of(&mut self, id: UrlId, detail: Detail) -> Result<Option<Record>, Error> {
        let url = self.urls.text(id);
        match self.batch.records.iter().rfind(|record| record.url == url) {
            Some(record) => Ok(Some(record.clone())),
            None => self.store.record(url, detail),
        }
    }

    fn note(&mut self, key: impl Into<String>, value: &impl serde::Serialize) {
        // Notes are numbers, strings and plain structs, which always have a JSON form.
        self.batch
            .notes
            .insert(key.into(), serde_json::to_string(value).unwrap_or_default());
    }

    fn publish(&self) {
        self.monitor.publish(self.whole_progress());
    }
}
