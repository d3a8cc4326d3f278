//! Which host is asked next, and when: politeness, back-off and the page limits.
//!
//! It knows neither URLs nor the clock. It is told the time, and what work each host has.

mod budget;
mod health;
mod reply;
#[cfg(test)]
mod tests;
mod turns;

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use url::Url;

use self::budget::Budget;
use self::health::Health;
pub(crate) use self::reply::{Kind, Reply};
use self::turns::{Rank, Turns};
use crate::Robots;
use crate::policy::UrlId;
use crate::settings::Pace;
use crate::store::notes::HostNote;

/// RFC 9309 allows a copy of robots.txt to be used for this long.
const ROBOTS_LIFE: Duration = Duration::from_secs(24 * 3600);

/// What a host could be asked for next.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Work {
    pub priority: f32,
    /// It costs no page of the budget.
    pub is_free: bool,
    /// It waits until the host has no other request open.
    pub goes_alone: bool,
}

/// Says what work a host has.
pub(crate) type Workload<'a> = &'a dyn Fn(usize) -> Option<Work>;

#[derive(Debug)]
pub(crate) struct Scheduler {
    pace: Pace,
    hosts: Vec<Host>,
    turns: Turns,
    pub budget: Budget,
    open: usize,
    /// Hosts whose notes may have changed.
    touched: Vec<usize>,
}

#[derive(Debug)]
struct Host {
    site: usize,
    health: Health,
    /// For HTTP and for HTTPS, with the time at which each goes stale.
    robots: [Option<(Arc<Robots>, SystemTime)>; 2],
    open: usize,
    /// A request is open that no other may join.
    is_taken: bool,
}

enum Readiness {
    Idle,
    OverBudget,
    Asleep,
    Ready(f32),
}

impl Scheduler {
    pub fn new(pace: Pace, max_pages: u64, max_pages_per_site: u64) -> Self {
        Self {
            pace,
            hosts: Vec::new(),
            turns: Turns::default(),
            budget: Budget::new(max_pages, max_pages_per_site),
            open: 0,
            touched: Vec::new(),
        }
    }

    /// Hosts are numbered in the order in which they are added.
    pub fn add_host(&mut self, name: &str, site: usize) {
        let delay = self.pace.host_delays.get(name).unwrap_or(&self.pace.delay);
        self.hosts.push(Host {
            site,
            health: Health::new(*delay, self.pace.back_off),
            robots: [None, None],
            open: 0,
            is_taken: false,
        });
        self.turns.add_host();
        self.budget.add_site(site);
    }

    pub fn host_count(&self) -> usize {
        self.hosts.len()
    }

    pub fn health(&self, host: usize) -> &Health {
        &self.hosts[host].health
    }

    pub fn health_mut(&mut self, host: usize) -> &mut Health {
        if self.touched.last() != Some(&host) {
            self.touched.push(host);
        }
        &mut self.hosts[host].health
    }

    /// Takes up what an earlier run, or another worker, noted of a host.
    pub fn load_note(&mut self, host: usize, note: &HostNote, now: SystemTime) {
        self.hosts[host].health.load(note, self.pace.max_wait, now);
    }

    /// The hosts whose notes must be stored anew.
    pub fn take_changed(&mut self) -> Vec<usize> {
        let mut touched = std::mem::take(&mut self.touched);
        touched.retain(|&host| std::mem::take(&mut self.hosts[host].health.has_changed));
        touched
    }

    /// The rules for a URL of this host, unless they have yet to be read.
    pub fn robots(&self, host: usize, url: &Url, now: SystemTime) -> Option<Arc<Robots>> {
        let (rules, stale_at) = self.hosts[host].robots[robots_slot(url)].as_ref()?;
        (now < *stale_at).then(|| Arc::clone(rules))
    }

    pub fn set_robots(&mut self, host: usize, url: &Url, robots: Robots, now: SystemTime) {
        let crawl_delay = robots.crawl_delay().unwrap_or_default().min(ROBOTS_LIFE);
        self.health_mut(host).robots_read(crawl_delay, now);
        self.hosts[host].robots[robots_slot(url)] = Some((Arc::new(robots), now + ROBOTS_LIFE));
    }

    /// Books the host's next turn. Call it whenever something about the host has changed.
    pub fn schedule(&mut self, host: usize, work: Workload<'_>, now: SystemTime) {
        if self.turns.is_booked(host) {
            return;
        }
        match self.readiness(host, work, now) {
            Readiness::Idle => self.budget.is_stale |= !self.has_work(host, work),
            Readiness::OverBudget => self.turns.park(host),
            Readiness::Asleep => {
                let until = self.health(host).not_before();
                let wait = until.duration_since(now).unwrap_or_default();
                if wait > self.pace.max_wait.max(self.pace.delay) {
                    let reason = format!("it asks for a wait of {} s", wait.as_secs() + 1);
                    self.health_mut(host).set_aside(reason);
                    self.budget.is_stale = true;
                } else {
                    self.turns.put_to_sleep(host, until);
                }
            }
            Readiness::Ready(priority) => {
                let pages = self.budget.used(self.hosts[host].site);
                self.turns.make_ready(host, Rank::new(pages, priority));
            }
        }
    }

    /// A host that may be asked now. [Schedule](Self::schedule) it again once its request has begun.
    pub fn next_host(&mut self, work: Workload<'_>, now: SystemTime) -> Option<usize> {
        while let Some(host) = self.turns.take_awake(now) {
            self.schedule(host, work, now);
        }
        while self.open < self.pace.connections {
            let host = self.turns.take_ready()?;
            if matches!(self.readiness(host, work, now), Readiness::Ready(_)) {
                return Some(host);
            }
            self.schedule(host, work, now);
        }
        None
    }

    fn work_of(&self, host: usize, work: Workload<'_>) -> Option<Work> {
        let health = self.health(host);
        match health.due_check() {
            _ if health.is_set_aside() => None,
            Some(_) => Some(Work {
                priority: f32::INFINITY,
                is_free: true,
                goes_alone: true,
            }),
            None => work(host),
        }
    }

    fn readiness(&self, host: usize, work: Workload<'_>, now: SystemTime) -> Readiness {
        let Host {
            site,
            ref health,
            open,
            is_taken,
            ..
        } = self.hosts[host];
        let Some(work) = self.work_of(host, work) else {
            return Readiness::Idle;
        };
        let goes_alone = work.goes_alone || !health.delay().is_zero() || health.trouble().is_some();
        if is_taken || open >= self.pace.connections_per_host || (open > 0 && goes_alone) {
            Readiness::Idle
        } else if !work.is_free && !self.budget.allows(site) {
            Readiness::OverBudget
        } else if health.not_before() > now {
            Readiness::Asleep
        } else {
            Readiness::Ready(work.priority)
        }
    }

    pub fn has_work(&self, host: usize, work: Workload<'_>) -> bool {
        self.hosts[host].open > 0 || self.work_of(host, work).is_some()
    }

    /// A request has left. With `takes_host`, no other may join it.
    pub fn begin(&mut self, host: usize, takes_host: bool) {
        self.open += 1;
        self.hosts[host].open += 1;
        self.hosts[host].is_taken |= takes_host;
    }

    /// A request that [began](Self::begin) so has ended. The host's delay follows if `is_paced`.
    pub fn end(&mut self, host: usize, took_host: bool, is_paced: bool, now: SystemTime) {
        let state = &mut self.hosts[host];
        (self.open, state.open) = (self.open - 1, state.open - 1);
        state.is_taken &= !took_host;
        if is_paced {
            state.health.pause(state.health.delay(), now);
        }
    }

    /// Takes in the reply to a URL's nth attempt, and says whether to try it once more.
    pub fn answered(&mut self, host: usize, reply: &Reply, attempt: u8, now: SystemTime) -> bool {
        let is_last = self.hosts[host].open == 0;
        self.health_mut(host).answered(reply, attempt, is_last, now)
    }

    /// Watches for a block, in the reply to a request that left at `began`.
    pub fn watch(
        &mut self,
        host: usize,
        id: UrlId,
        reply: &Reply,
        began: SystemTime,
        now: SystemTime,
    ) {
        let is_last = self.hosts[host].open == 0;
        self.health_mut(host).watch(id, reply, began, is_last, now);
    }

    /// Shares the pages anew if some site may have run out of links while others wait.
    pub fn update_shares(&mut self, work: Workload<'_>, now: SystemTime) {
        if self.budget.is_stale && self.turns.has_parked() {
            self.divide_budget(false, work, now);
        }
    }

    pub fn divide_budget(&mut self, round_up: bool, work: Workload<'_>, now: SystemTime) {
        let mut has_links = vec![false; self.budget.sites()];
        for host in (0..self.hosts.len()).filter(|&host| self.has_work(host, work)) {
            has_links[self.hosts[host].site] = true;
        }
        self.budget.divide(&has_links, round_up);
        for host in self.turns.take_parked() {
            self.schedule(host, work, now);
        }
    }

    /// When all hosts stand still, hands out what is left of the budget. Says whether any can go on.
    pub fn share_leftovers(&mut self, work: Workload<'_>, now: SystemTime) -> bool {
        [false, true].into_iter().any(|round_up| {
            self.divide_budget(round_up, work, now);
            !self.turns.is_idle()
        })
    }

    /// How many requests are open.
    pub fn open(&self) -> usize {
        self.open
    }

    pub fn free_connections(&self) -> usize {
        self.pace.connections.saturating_sub(self.open)
    }

    pub fn ready_count(&self) -> usize {
        self.turns.ready().len()
    }

    /// The hosts that are ready and have no request open.
    pub fn waiting(&self) -> impl Iterator<Item = usize> {
        self.turns
            .ready()
            .filter(|&host| self.hosts[host].open == 0)
    }

    /// Whether some host waits for a larger share of the pages.
    pub fn has_parked(&self) -> bool {
        self.turns.has_parked()
    }

    pub fn next_wake(&self) -> Option<SystemTime> {
        self.turns.next_wake()
    }

    /// Whether no request is open, and none will leave by itself.
    pub fn is_idle(&self) -> bool {
        self.open == 0 && self.turns.is_idle()
    }
}

/// HTTP and HTTPS are two origins of one host.
fn robots_slot(url: &Url) -> usize {
    usize::from(url.scheme() == "https")
}
