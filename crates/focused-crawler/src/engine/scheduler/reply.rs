//! What an answer says about its host.

use std::time::{Duration, SystemTime};

use crate::fetch::{Fault, FetchError};
use crate::visit::Visit;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Page,
    /// Some other answer of a host that works, such as a 404.
    Other,
    /// A step on the way to signing in, which a host gives whether or not it lets us in.
    SignInStep,
    Fault(Fault),
    /// It will not give us this page, and perhaps none.
    Refusal,
}

#[derive(Debug, Clone)]
pub(crate) struct Reply {
    pub kind: Kind,
    /// What `Retry-After` asks for.
    pub wait: Option<Duration>,
    /// What went wrong, if anything did.
    pub trouble: String,
}

impl Reply {
    pub fn of(result: &Result<Visit, FetchError>, now: SystemTime) -> Self {
        let kind = match (Fault::of(result.as_ref().map(|visit| visit.status)), result) {
            (Some(fault), _) => Kind::Fault(fault),
            (_, Ok(visit)) if matches!(visit.status, 401 | 403) => Kind::Refusal,
            (_, Ok(visit)) if visit.is_page || visit.status == 304 => Kind::Page,
            _ => Kind::Other,
        };
        let header = result
            .as_ref()
            .ok()
            .and_then(|visit| visit.headers.get("retry-after"));
        Self {
            kind,
            wait: header.and_then(|value| retry_after(value.trim(), now)),
            trouble: match result {
                Ok(_) if kind == Kind::Page => String::new(),
                Ok(visit) => format!("HTTP status {}", visit.status),
                Err(error) => error.to_string(),
            },
        }
    }
}

/// A number of seconds, or a date.
fn retry_after(value: &str, now: SystemTime) -> Option<Duration> {
    let until = || {
        httpdate::parse_http_date(value)
            .ok()?
            .duration_since(now)
            .ok()
    };
    value.parse().ok().map(Duration::from_secs).or_else(until)
}
