//! The crawl loop. One thread makes every decision, and visits run beside it on a Tokio runtime.
//!
//! The state lies in parts that know nothing of the loop:
//!
//! | part | owns |
//! |---|---|
//! | [`Frontier`] | the URLs, the rules that let them in, and their queue |
//! | [`Scheduler`] | the hosts' turns, health and robots.txt, and the page budget |
//! | [`Journal`] | the store, and what is not yet committed |
//! | [`Prober`] | the search forms |
//! | [`Worker`] | the leases, if the store is shared |
//! | [`Duplicates`], [`Refresh`], [`Session`] | what an answer means beside the stored pages |
//!
//! [`Engine`] carries news between them. The parts are told the time, and read no clock.

mod answers;
mod cooperate;
mod dispatch;
mod duplicates;
mod findings;
mod finish;
mod frontier;
mod journal;
mod prober;
mod records;
mod refresh;
mod requests;
mod restore;
mod scheduler;
mod session;
mod snapshot;
mod worker;

use std::time::{Duration, Instant, SystemTime};

use self::duplicates::Duplicates;
use self::findings::Findings;
use self::frontier::{Frontier, Rules, Stored};
use self::journal::Journal;
use self::prober::Prober;
use self::refresh::Refresh;
use self::requests::Requests;
pub(crate) use self::requests::{Alarm, Inbox};
pub(crate) use self::restore::check_relevance;
use self::scheduler::{Scheduler, Work};
use self::session::Session;
use self::worker::Worker;
use crate::settings::{Parts, Settings};
use crate::store::notes;
use crate::{Ending, Error, Monitor, Progress, Record, Summary, Visitor, WarningKind, traps};

/// How long a cancellation may wait for notice.
const TICK: Duration = Duration::from_millis(100);
/// How long open requests may go on once the crawl is told to stop.
const GRACE: Duration = Duration::from_millis(500);
/// A site may set a cookie at its first visits, without which the others would be turned away.
const FIRST_VISITS_ALONE: u64 = 3;

type Results = tokio::sync::mpsc::Sender<Record>;

struct Engine<'a> {
    settings: Settings,
    frontier: Frontier,
    scheduler: Scheduler,
    journal: Journal,
    prober: Prober,
    /// Set if the store is shared.
    worker: Option<Worker>,
    duplicates: Duplicates,
    refresh: Refresh,
    /// Set if the crawl is signed in.
    session: Option<Session>,
    requests: Requests,
    findings: Findings,
    monitor: Monitor,
    results: &'a Results,
}

/// The time of day, which unlike the system's never jumps.
struct Clock(SystemTime, Instant);

impl Clock {
    fn now(&self) -> SystemTime {
        self.0 + self.1.elapsed()
    }

    fn until(&self, time: SystemTime) -> Duration {
        time.duration_since(self.now()).unwrap_or_default()
    }
}

pub(crate) fn run(
    settings: Settings,
    parts: Parts,
    monitor: Monitor,
    inbox: Inbox,
    results: &Results,
) -> Result<Summary, Error> {
    let Parts {
        visitor,
        policy,
        filter,
        mut store,
    } = parts;
    let mut runtime = tokio::runtime::Builder::new_multi_thread();
    let runtime = runtime
        .worker_threads(settings.threads)
        .thread_name("visit")
        .enable_all();
    let runtime = runtime.build().map_err(Error::Threads)?;
    let clock = Clock(SystemTime::now(), Instant::now());
    let is_signed_in = settings
        .seeds
        .iter()
        .any(|seed| visitor.is_signed_in(&seed.url));
    let rules = Rules::new(&settings, filter, is_signed_in, traps::year_of(clock.now()));
    let worker = store.leases().map(|_| Worker::new(settings.max_pages));
    let mut engine = Engine {
        frontier: Frontier::new(rules, policy, worker.is_some()),
        scheduler: Scheduler::new(
            settings.pace.clone(),
            settings.max_pages,
            settings.max_pages_per_site,
        ),
        journal: Journal::new(store, settings.keep_bodies),
        prober: Prober::new(settings.probing.clone()),
        worker,
        duplicates: Duplicates::default(),
        refresh: Refresh::new(settings.trusts_answers),
        session: is_signed_in.then(Session::default),
        findings: Findings::new(visitor.runs_scripts()),
        requests: Requests::new(visitor, runtime.handle().clone(), inbox),
        monitor: monitor.clone(),
        results,
        settings,
    };
    let summary = (engine.restore(clock.now()))
        .and_then(|()| engine.crawl(&clock))
        .and_then(|ending| engine.finish(ending, clock.now()));
    drop(engine);
    // A name lookup cannot be cancelled, and is not worth waiting for.
    runtime.shutdown_timeout(if monitor.is_abandoned() {
        Duration::ZERO
    } else {
        GRACE
    });
    summary
}

/// What each host could be asked for next.
fn workload<'a>(
    frontier: &'a Frontier,
    prober: &'a Prober,
    visitor: &'a dyn Visitor,
) -> impl Fn(usize) -> Option<Work> + 'a {
    move |host| {
        if prober.due_form(host, frontier).is_some() {
            return Some(Work {
                priority: f32::INFINITY,
                is_free: false,
                goes_alone: true,
            });
        }
        let (id, priority) = frontier.next_link(host)?;
        let is_early_refresh = frontier[id].stored != Stored::Nothing
            && frontier.visits_started(host) <= FIRST_VISITS_ALONE;
        let goes_alone = is_early_refresh || visitor.batch_size(frontier.host_name(host)).is_some();
        Some(Work {
            priority,
            is_free: frontier.is_free(id),
            goes_alone,
        })
    }
}

impl Engine<'_> {
    fn crawl(&mut self, clock: &Clock) -> Result<Ending, Error> {
        let deadline = self.settings.time_limit.map(|limit| clock.now() + limit);
        loop {
            let now = clock.now();
            if self.monitor.is_cancelled() {
                return self.wind_down(Ending::Cancelled, clock);
            }
            if deadline.is_some_and(|deadline| now >= deadline) {
                return self.wind_down(Ending::TimeLimit, clock);
            }
            if let Some(ending) = self.cooperate(clock)? {
                return Ok(ending);
            }
            if let Some(ending) = self.step(clock.now())? {
                return Ok(ending);
            }
            let wakes = self
                .scheduler
                .next_wake()
                .into_iter()
                .chain(self.journal.due(now));
            let is_ready = self.scheduler.ready_count() > 0 && self.scheduler.open() == 0;
            let wake = wakes.fold(if is_ready { now } else { now + TICK }, SystemTime::min);
            self.receive(wake, clock)?;
        }
    }

    /// Does all that is due, and returns the ending if there is nothing more to wait for.
    fn step(&mut self, now: SystemTime) -> Result<Option<Ending>, Error> {
        if !self.has_met_target() {
            self.dispatch(now)?;
        } else if self.scheduler.open() == 0 {
            return Ok(Some(Ending::TargetMet));
        }
        let is_spent =
            self.scheduler.open() == 0 && self.scheduler.budget.is_spent() && !self.refresh.is_on();
        let is_stuck = self.scheduler.is_idle() && !self.share_leftovers(now);
        if self.worker.is_none() && (is_spent || is_stuck) {
            return Ok(Some(self.natural_ending()));
        }
        if self.journal.due(now).is_some_and(|due| now >= due) {
            self.commit()?;
        }
        self.save_snapshot_if_due(false)?;
        self.monitor.publish(self.progress());
        Ok(None)
    }

    fn wind_down(&mut self, ending: Ending, clock: &Clock) -> Result<Ending, Error> {
        self.commit()?;
        let deadline = clock.now() + GRACE;
        while self.scheduler.open() > 0 && clock.now() < deadline && !self.monitor.is_abandoned() {
            self.receive(deadline, clock)?;
        }
        Ok(ending)
    }

    /// Waits for an answer, and takes in all that have come, so that the next choice knows of them.
    fn receive(&mut self, until: SystemTime, clock: &Clock) -> Result<(), Error> {
        let mut wait = clock.until(until);
        while let Some(answer) = self.requests.receive(std::mem::take(&mut wait)) {
            self.take_answer(answer, clock.now())?;
        }
        Ok(())
    }

    /// Tells each part what has happened in the others, and books the turns of hosts that have got work.
    fn pass_news(&mut self, also: Option<usize>, now: SystemTime) {
        self.add_new_hosts();
        let news = self.frontier.take_news();
        self.journal.add_discoveries(news.discoveries);
        for (site, has_come) in news.pages {
            match has_come {
                true => self.scheduler.budget.count_page(site),
                false => self.scheduler.budget.uncount_page(site),
            }
        }
        let visitor = &*self.requests.visitor;
        for (seed, twin) in news.moved_seeds {
            visitor.seed_moved(&seed, &twin);
            if visitor.is_signed_in(&seed) && !visitor.is_signed_in(&twin) {
                self.findings.warn(
                    WarningKind::CredentialsNotSent,
                    twin.as_str(),
                    seed.as_str(),
                );
            }
        }
        let woken = self.prober.take_woken();
        let work = workload(&self.frontier, &self.prober, visitor);
        for host in news.woken.into_iter().chain(woken).chain(also) {
            self.scheduler.schedule(host, &work, now);
        }
        for host in self.scheduler.take_changed() {
            let health = self.scheduler.health(host);
            self.journal.note(
                format!("{}{}", notes::HOST, self.frontier.host_name(host)),
                &health.note(),
            );
            // A wait must outlive a kill.
            if health.trouble().is_some() {
                self.journal.hurry();
            }
        }
    }

    fn add_new_hosts(&mut self) {
        for host in self.scheduler.host_count()..self.frontier.host_count() {
            self.scheduler
                .add_host(self.frontier.host_name(host), self.frontier.site_of(host));
        }
    }

    fn share_leftovers(&mut self, now: SystemTime) -> bool {
        let work = workload(&self.frontier, &self.prober, &*self.requests.visitor);
        self.scheduler.share_leftovers(&work, now)
    }

    /// The news must have been passed.
    fn commit(&mut self) -> Result<(), Error> {
        let records = self.journal.commit(!self.results.is_closed())?;
        self.monitor.publish(self.progress());
        // An error means that the reader has left; the crawl goes on without it.
        let _ = (records.into_iter())
            .try_for_each(|record| self.results.blocking_send(record).map_err(drop));
        Ok(())
    }

    fn save_snapshot_if_due(&mut self, is_ending: bool) -> Result<(), Error> {
        if snapshot::is_due(&self.journal, &self.frontier, is_ending) {
            self.commit()?;
            let relevance = self.requests.visitor.fingerprint();
            snapshot::save(
                &mut self.journal,
                &self.frontier,
                &self.duplicates,
                relevance,
            );
        }
        Ok(())
    }

    /// The counts of the hosts that this process has held.
    fn own_progress(&self) -> Progress {
        Progress {
            pages: self.scheduler.budget.pages(),
            relevant: self.frontier.relevant(),
            queued: (self.frontier.queued() + self.requests.open_urls()) as u64,
            failed: self.frontier.failed(),
            ..self.findings.progress
        }
    }

    fn progress(&self) -> Progress {
        let own = self.own_progress();
        self.worker
            .as_ref()
            .map_or(own, |worker| worker.add_others(own))
    }

    fn has_met_target(&self) -> bool {
        self.settings.target.is_some_and(|target| {
            let Progress {
                pages,
                queued,
                relevant,
                ..
            } = self.progress();
            target.is_met(
                relevant,
                (pages + queued).saturating_sub(self.settings.seeds.len() as u64),
            )
        })
    }
}
