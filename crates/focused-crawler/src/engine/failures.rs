//! Backing off, trying again, and giving up.

use std::time::{Duration, Instant, SystemTime};

use super::Engine;
use super::hosts::{HOST_NOTE, HostNote, Turn};
use crate::fetch::FetchError;
use crate::policy::UrlId;
use crate::store::{Outcome, Record, now_millis};
use crate::visit::Visit;

/// A host on which this many URLs in a row fail is left to a later run.
const MAX_FAILURES: u32 = 10;
pub(super) const LONGEST_WAIT: Duration = Duration::from_secs(7 * 24 * 3600);

/// A failure that may pass.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Fault {
    /// The server says that it has too much to do.
    Overload,
    Connection,
    Timeout,
    /// Another 5xx, which is more likely the page's fault than the host's.
    Page,
}

impl Fault {
    fn of(result: Result<u16, &FetchError>) -> Option<Self> {
        match result {
            Ok(429 | 502..=504) => Some(Self::Overload),
            Ok(500..) => Some(Self::Page),
            Ok(408) | Err(FetchError::Timeout) => Some(Self::Timeout),
            Err(FetchError::Connection(_)) => Some(Self::Connection),
            _ => None,
        }
    }

    fn of_record(record: &Record) -> Option<Self> {
        Self::of(match &record.outcome {
            Outcome::Failed(error) => Err(error),
            _ => Ok(record.visit.status),
        })
    }

    fn attempts(self) -> u8 {
        match self {
            Self::Overload => 5,
            Self::Connection | Self::Page => 3,
            Self::Timeout => 2,
        }
    }

    fn most_doublings(self) -> u32 {
        match self {
            Self::Overload | Self::Connection => 6,
            Self::Timeout | Self::Page => 2,
        }
    }
}

pub(super) fn is_server_fault(record: &Record) -> bool {
    Fault::of_record(record).is_some()
}

/// Whether the next run should try the URL again.
pub(super) fn may_pass(record: &Record) -> bool {
    Fault::of_record(record).is_some_and(|fault| fault != Fault::Page)
}

impl Engine<'_> {
    /// Keeps the host's health, and queues the URL again if its failure may pass. Says whether it did.
    pub(super) fn retries(
        &mut self,
        host: usize,
        id: UrlId,
        result: &Result<Visit, FetchError>,
    ) -> bool {
        let attempts = self.urls[id].attempts + 1;
        let Some(retries) = self.may_retry(host, attempts, result) else {
            return false;
        };
        self.urls[id].attempts = attempts;
        if retries {
            // After a second failure the other links go first.
            let priority = if attempts == 1 {
                f32::INFINITY
            } else {
                f32::NEG_INFINITY
            };
            self.enqueue(id, Some(priority));
        }
        retries
    }

    /// Keeps the host's health. For a failure that may pass, says whether to try once more.
    pub(super) fn may_retry(
        &mut self,
        host: usize,
        attempts: u8,
        result: &Result<Visit, FetchError>,
    ) -> Option<bool> {
        let state = &mut self.hosts[host];
        // Requests that were open together tell the same news.
        let is_news = state.trouble.is_none() || state.open_tasks == 0;
        let Some(fault) = Fault::of(result.as_ref().map(|visit| visit.status)) else {
            if is_news && state.trouble.is_some() && state.turn != Turn::SetAside {
                (state.failures, state.trouble) = (0, None);
                self.save_host(host);
            }
            return None;
        };
        state.failures += u32::from(is_news && attempts == 1);
        let streak = state.failures.max(attempts.into());
        let gives_up = state.failures >= MAX_FAILURES && fault != Fault::Page;
        self.back_off(
            host,
            (streak - 1).min(fault.most_doublings()),
            result,
            describe(result),
        );
        if gives_up {
            self.set_aside(host, describe(result));
        }
        Some(attempts < fault.attempts())
    }

    /// Without its robots.txt, nothing may be fetched from a host.
    pub(super) fn robots_failed(&mut self, host: usize, result: &Result<Visit, FetchError>) {
        let state = &mut self.hosts[host];
        state.has_answered |= result.is_ok();
        state.robots_attempts += 1;
        let (attempts, reason) = match (state.has_answered, state.started) {
            (false, _) => (2, describe(result)),
            (true, started) => (
                if started == 0 { 4 } else { MAX_FAILURES },
                format!("robots.txt cannot be read ({})", describe(result)),
            ),
        };
        let tried = state.robots_attempts;
        self.back_off(
            host,
            (tried - 1).min(Fault::Overload.most_doublings()),
            result,
            reason.clone(),
        );
        if tried >= attempts {
            self.set_aside(host, reason);
        }
    }

    fn back_off(
        &mut self,
        host: usize,
        doublings: u32,
        result: &Result<Visit, FetchError>,
        trouble: String,
    ) {
        let asked = result
            .as_ref()
            .ok()
            .and_then(|visit| retry_after(visit.headers.get("retry-after")?));
        let wait = self.settings.back_off.max(self.delay(host)) * (1 << doublings);
        self.pause(host, wait.max(asked.unwrap_or_default()).min(LONGEST_WAIT));
        self.hosts[host].trouble = Some(trouble);
        self.save_host(host);
        // The wait must outlive a kill, so it does not wait for the next commit.
        self.commit_due = Some(Instant::now());
    }

    pub(super) fn pause(&mut self, host: usize, wait: Duration) {
        let state = &mut self.hosts[host];
        state.not_before = state.not_before.max(Instant::now() + wait);
    }

    /// Leaves the host's links in the queue for a later run.
    pub(super) fn set_aside(&mut self, host: usize, reason: String) {
        (self.hosts[host].turn, self.hosts[host].trouble) = (Turn::SetAside, Some(reason));
        self.budget.is_stale = true;
        self.save_host(host);
    }

    pub(super) fn save_host(&mut self, host: usize) {
        let state = &self.hosts[host];
        let wait = state.not_before.saturating_duration_since(Instant::now());
        let note = HostNote {
            not_before: now_millis() + wait.as_millis() as u64 + 2,
            failures: state.failures.min(MAX_FAILURES / 2),
            crawl_delay_millis: state.crawl_delay.as_millis() as u64,
            trouble: state.trouble.clone(),
        };
        self.note(format!("{HOST_NOTE}{}", self.hosts.name(host)), &note);
    }
}

fn describe(result: &Result<Visit, FetchError>) -> String {
    result.as_ref().map_or_else(FetchError::to_string, |visit| {
        format!("HTTP status {}", visit.status)
    })
}

/// A number of seconds, or a date.
fn retry_after(value: &str) -> Option<Duration> {
    let value = value.trim();
    let until = || {
        httpdate::parse_http_date(value)
            .ok()?
            .duration_since(SystemTime::now())
            .ok()
    };
    value.parse().ok().map(Duration::from_secs).or_else(until)
}
