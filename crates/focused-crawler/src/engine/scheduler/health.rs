//! How one host is doing: when it may be asked again, and whether it is worth asking.
//!
//! A host that refuses several pages may guard just those, or may have shut us out. To tell which,
//! it is asked once more for a page that it gave before: the check.

use std::time::{Duration, SystemTime};

use super::reply::{Kind, Reply};
use crate::fetch::Fault;
use crate::policy::UrlId;
use crate::store::notes::HostNote;
use crate::store::{millis_of, time_of};

/// A host on which this many URLs in a row fail is left to a later run.
pub(super) const MAX_FAILURES: u32 = 10;
pub(super) const LONGEST_WAIT: Duration = Duration::from_secs(7 * 24 * 3600);
/// After this many refusals in a row comes a check. Each that passes doubles the number.
pub(super) const REFUSALS_BEFORE_CHECK: usize = 5;
const MOST_REFUSALS_BEFORE_CHECK: usize = 40;
/// After this many signs of a block, each followed by a pause, the host is left to a later run.
pub(super) const MAX_STRIKES: u32 = 3;
/// A block that is announced to last longer is not waited out.
const LONGEST_BLOCK: Duration = Duration::from_secs(30);

#[derive(Debug)]
pub(crate) struct Health {
    /// The crawl's own delay for this host.
    own_delay: Duration,
    crawl_delay: Duration,
    back_off: Duration,
    not_before: SystemTime,
    /// Failures in a row, not counting retries of a page.
    failures: u32,
    robots_attempts: u32,
    has_answered: bool,
    /// The latest failure, until a request succeeds.
    trouble: Option<String>,
    is_set_aside: bool,
    block: Block,
    /// Its note differs from the stored one.
    pub(super) has_changed: bool,
}

#[derive(Debug, Default)]
struct Block {
    /// What was refused since the last success, and when.
    refused: Vec<(UrlId, SystemTime)>,
    good_page: Option<UrlId>,
    passed_checks: u32,
    strikes: u32,
    /// What was refused through no fault of its own.
    returned: Vec<UrlId>,
}

impl Health {
    pub(super) fn new(own_delay: Duration, back_off: Duration) -> Self {
        Self {
            own_delay,
            crawl_delay: Duration::ZERO,
            back_off,
            not_before: SystemTime::UNIX_EPOCH,
            failures: 0,
            robots_attempts: 0,
            has_answered: false,
            trouble: None,
            is_set_aside: false,
            block: Block::default(),
            has_changed: false,
        }
    }

    pub fn delay(&self) -> Duration {
        self.own_delay.max(self.crawl_delay)
    }

    pub fn not_before(&self) -> SystemTime {
        self.not_before
    }

    pub fn trouble(&self) -> Option<&str> {
        self.trouble.as_deref()
    }

    /// Whether it is left to a later run.
    pub fn is_set_aside(&self) -> bool {
        self.is_set_aside
    }

    /// Whether it is left to a later run because it refuses everything.
    pub fn is_blocked(&self) -> bool {
        self.is_set_aside && self.block.strikes > 0
    }

    /// Whether it has given no answer at all, though it was asked.
    pub fn is_silent(&self) -> bool {
        !self.has_answered && self.robots_attempts > 0
    }

    pub fn pause(&mut self, wait: Duration, now: SystemTime) {
        self.not_before = self.not_before.max(now + wait.min(LONGEST_WAIT));
    }

    pub(super) fn set_aside(&mut self, reason: String) {
        (self.is_set_aside, self.trouble, self.has_changed) = (true, Some(reason), true);
    }

    pub fn robots_read(&mut self, crawl_delay: Duration, now: SystemTime) {
        self.has_changed |= crawl_delay > self.crawl_delay;
        self.crawl_delay = self.crawl_delay.max(crawl_delay);
        (self.has_answered, self.robots_attempts) = (true, 0);
        self.pause(self.delay(), now);
    }

    /// Without its robots.txt, nothing may be fetched from a host.
    pub fn robots_failed(
        &mut self,
        reply: &Reply,
        has_answered: bool,
        has_given_pages: bool,
        now: SystemTime,
    ) {
        self.has_answered |= has_answered;
        self.robots_attempts += 1;
        let unread = || format!("robots.txt cannot be read ({})", reply.trouble);
        let (attempts, reason) = match (self.has_answered, has_given_pages) {
            (false, _) => (2, reply.trouble.clone()),
            (true, false) => (4, unread()),
            (true, true) => (MAX_FAILURES, unread()),
        };
        let doublings = (self.robots_attempts - 1).min(Fault::Overload.most_doublings());
        self.back_off(doublings, reply, now);
        self.trouble = Some(reason);
        self.is_set_aside |= self.robots_attempts >= attempts;
    }

    /// Takes in the reply to a URL's nth attempt, and says whether to try once more. `is_last`
    /// tells whether no other request is open: those that were open together tell the same news.
    pub(super) fn answered(
        &mut self,
        reply: &Reply,
        attempt: u8,
        is_last: bool,
        now: SystemTime,
    ) -> bool {
        let is_news = self.trouble.is_none() || is_last;
        let Kind::Fault(fault) = reply.kind else {
            let is_well = matches!(reply.kind, Kind::Page | Kind::Other) && self.block.strikes == 0;
            if is_well && is_news && self.trouble.is_some() && !self.is_set_aside {
                (self.failures, self.trouble, self.has_changed) = (0, None, true);
            }
            return false;
        };
        self.failures += u32::from(is_news && attempt == 1);
        let streak = self.failures.max(attempt.into());
        self.back_off((streak - 1).min(fault.most_doublings()), reply, now);
        self.is_set_aside |= self.failures >= MAX_FAILURES && fault != Fault::Page;
        attempt < fault.attempts()
    }

    fn back_off(&mut self, doublings: u32, reply: &Reply, now: SystemTime) {
        let wait = self.back_off.max(self.delay()) * (1 << doublings);
        self.pause(wait.max(reply.wait.unwrap_or_default()), now);
        if !self.is_set_aside {
            self.trouble = Some(reply.trouble.clone());
        }
        self.has_changed = true;
    }

    /// Watches for a block, in the reply to a request that left at `began`.
    pub(super) fn watch(
        &mut self,
        id: UrlId,
        reply: &Reply,
        began: SystemTime,
        is_last: bool,
        now: SystemTime,
    ) {
        match reply.kind {
            Kind::Refusal if self.is_set_aside => {
                self.block.returned.push(id);
                self.pause(reply.wait.unwrap_or_default(), now);
                self.has_changed = true;
            }
            Kind::Refusal => {
                self.block.refused.push((id, now));
                // With no page to check by, each further refusal is a failed check.
                let is_sign =
                    reply.wait.is_some() || (self.block.good_page.is_none() && self.is_suspect());
                if is_sign && (self.block.strikes == 0 || is_last) {
                    self.strike(reply, now);
                } else if is_sign {
                    self.back_off(0, reply, now);
                }
            }
            Kind::Page | Kind::Other => {
                if reply.kind == Kind::Page {
                    self.block.good_page = Some(id);
                }
                // A request that left before a refusal came says nothing about it.
                let is_later = |&(_, at): &(UrlId, SystemTime)| at <= began;
                if self.block.strikes == 0 {
                    self.block.refused.retain(|refused| !is_later(refused));
                    self.block.passed_checks = 0;
                } else if !self.is_set_aside && self.block.refused.iter().all(is_later) {
                    self.pass_check();
                }
            }
            Kind::SignInStep | Kind::Fault(_) => {}
        }
    }

    /// Knows a page that it gave in an earlier run, until it gives one in this.
    pub fn suggest_good_page(&mut self, id: UrlId) {
        self.block.good_page.get_or_insert(id);
    }

    pub fn forget_good_page(&mut self) {
        self.block.good_page = None;
    }

    fn is_suspect(&self) -> bool {
        let patience = REFUSALS_BEFORE_CHECK << self.block.passed_checks.min(8);
        self.block.strikes > 0
            || self.block.refused.len() >= patience.min(MOST_REFUSALS_BEFORE_CHECK)
    }

    /// The page to ask for before any other, if a check is due.
    pub fn due_check(&self) -> Option<UrlId> {
        self.block.good_page.filter(|_| self.is_suspect())
    }

    pub fn checked(&mut self, reply: &Reply, now: SystemTime) {
        match reply.kind {
            Kind::Refusal | Kind::Fault(_) => self.strike(reply, now),
            _ => self.pass_check(),
        }
    }

    fn strike(&mut self, reply: &Reply, now: SystemTime) {
        self.back_off(self.block.strikes, reply, now);
        self.block.strikes += 1;
        if self.block.strikes >= MAX_STRIKES || reply.wait.is_some_and(|wait| wait > LONGEST_BLOCK)
        {
            self.is_set_aside = true;
            self.return_refused();
        }
    }

    /// After a strike, this means that a block has been lifted. Without one there never was any.
    fn pass_check(&mut self) {
        if std::mem::take(&mut self.block.strikes) > 0 {
            self.return_refused();
            (self.trouble, self.has_changed) = (None, true);
        } else {
            self.block.refused.clear();
            self.block.passed_checks += 1;
        }
    }

    fn return_refused(&mut self) {
        let Block {
            refused, returned, ..
        } = &mut self.block;
        returned.extend(refused.drain(..).map(|(id, _)| id));
    }

    /// The URLs that were refused during a block, and so must be fetched again.
    pub fn take_returned(&mut self) -> Vec<UrlId> {
        std::mem::take(&mut self.block.returned)
    }

    /// The URLs that were refused since a sign of a block that no check has settled yet.
    pub fn unsettled(&self) -> impl Iterator<Item = UrlId> {
        let refused = self.block.refused.iter().filter(|_| self.is_suspect());
        refused.map(|&(id, _)| id)
    }

    pub fn note(&self) -> HostNote {
        HostNote {
            // Rounded up, with room for the next run's clock to be read a little otherwise.
            not_before: millis_of(self.not_before) + 2,
            failures: self.failures.min(MAX_FAILURES / 2),
            crawl_delay_millis: self.crawl_delay.as_millis() as u64,
            trouble: self.trouble.clone(),
        }
    }

    pub(super) fn load(&mut self, note: &HostNote, max_wait: Duration, now: SystemTime) {
        self.failures = note.failures;
        self.trouble.clone_from(&note.trouble);
        let wait = time_of(note.not_before)
            .duration_since(now)
            .unwrap_or_default();
        // The last request may have been just now, and until robots.txt is read its old delay holds.
        let delay = Duration::from_millis(note.crawl_delay_millis).max(self.delay());
        self.pause(wait.max(delay.min(max_wait)), now);
    }
}
