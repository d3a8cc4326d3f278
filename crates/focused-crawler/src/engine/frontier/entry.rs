//! What the frontier knows of one URL, in 24 bytes.

use std::num::NonZeroU32;

use serde::{Deserialize, Serialize};

use crate::policy::UrlId;
use crate::store::{Outcome, Record, Skip, Source, Trail};

/// Where a URL stands in this run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum State {
    Skipped(Skip),
    Queued,
    Open,
    Visited,
    Redirected,
}

/// What a URL's stored record means for the next run.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Stored {
    Nothing,
    Answer,
    Redirect,
    /// An answer that must be fetched again.
    Outdated,
    /// A failure that is tried again only on request.
    Failure,
    PassingFailure,
    /// A failure of the time when its host refused everything. It is tried again last, in case it
    /// was the cause.
    Blocked,
}

impl Stored {
    pub fn of(record: &Record) -> Self {
        match record.outcome {
            _ if record.may_pass() => Self::PassingFailure,
            _ if record.is_failure() && record.is_due => Self::Blocked,
            _ if record.is_failure() => Self::Failure,
            _ if record.is_due => Self::Outdated,
            Outcome::Redirect(_) => Self::Redirect,
            _ => Self::Answer,
        }
    }

    pub fn is_failure(self) -> bool {
        matches!(self, Self::Failure | Self::PassingFailure | Self::Blocked)
    }

    /// The state in which a run takes the URL up.
    pub fn state(self) -> State {
        match self {
            Self::Answer | Self::Failure => State::Visited,
            Self::Redirect => State::Redirected,
            _ => State::Queued,
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Entry {
    pub state: State,
    pub source: Source,
    /// One more than the parent's number.
    parent: Option<NonZeroU32>,
    pub depth: u32,
    pub trail: Trail,
    pub stored: Stored,
    /// It is counted among the pages, so visiting it again is free.
    pub is_page: bool,
    pub is_relevant: bool,
    /// Failures in this run.
    pub attempts: u8,
    /// How often redirects have led back to it, with a cookie or in a new spelling.
    pub revisits: u8,
    /// Its reach has widened, perhaps since its request began.
    pub has_wider_reach: bool,
}

impl Entry {
    pub fn new(source: Source, parent: Option<UrlId>, depth: u32, trail: Trail) -> Self {
        Self {
            state: State::Queued,
            source,
            parent: parent.and_then(|parent| NonZeroU32::new(parent.index() as u32 + 1)),
            depth,
            trail,
            stored: Stored::Nothing,
            is_page: false,
            is_relevant: false,
            attempts: 0,
            revisits: 0,
            has_wider_reach: false,
        }
    }

    pub fn parent(&self) -> Option<UrlId> {
        self.parent.map(|number| UrlId::new(number.get() - 1))
    }

    /// Takes over the way on which the other was found.
    pub fn take_way_of(&mut self, other: &Self) {
        (self.depth, self.parent, self.source) = (other.depth, other.parent, other.source);
    }

    /// Keeps what the counts rest on.
    pub fn in_place_of(self, earlier: &Self) -> Self {
        Self {
            stored: earlier.stored,
            is_page: earlier.is_page,
            is_relevant: earlier.is_relevant,
            ..self
        }
    }

    /// Queued, unless there is a reason to skip it.
    pub fn with_skip(self, skip: Option<Skip>) -> Self {
        let state = skip.map_or(State::Queued, State::Skipped);
        Self { state, ..self }
    }

    pub fn is_visited(&self) -> bool {
        matches!(self.state, State::Open | State::Visited | State::Redirected)
    }

    pub fn is_sitemap(&self) -> bool {
        self.source == Source::SitemapFile || self.trail.is_seed_sitemap
    }

    pub fn skip(&self) -> Option<Skip> {
        match self.state {
            State::Skipped(skip) => Some(skip),
            _ => None,
        }
    }

    /// What outlasts the run, for a snapshot.
    pub fn to_saved(self) -> SavedEntry {
        let Trail {
            reach,
            chain,
            hops,
            suspect,
            is_seed_sitemap,
        } = self.trail;
        (
            (self.skip(), self.source, self.parent, self.depth),
            (reach, chain, hops, suspect, is_seed_sitemap),
            (self.stored, self.is_page, self.is_relevant),
        )
    }

    pub fn from_saved((way, trail, (stored, is_page, is_relevant)): SavedEntry) -> Self {
        let (skip, source, parent, depth) = way;
        let (reach, chain, hops, suspect, is_seed_sitemap) = trail;
        let trail = Trail {
            reach,
            chain,
            hops,
            suspect,
            is_seed_sitemap,
        };
        let entry = Self::new(source, None, depth, trail).with_skip(skip);
        Self {
            parent,
            stored,
            is_page,
            is_relevant,
            ..entry
        }
    }
}

type SavedEntry = (
    (Option<Skip>, Source, Option<NonZeroU32>, u32),
    (
        crate::fetch::Reach,
        u32,
        u8,
        Option<crate::traps::Trap>,
        bool,
    ),
    (Stored, bool, bool),
);

#[cfg(test)]
mod tests {
    #[test]
    fn an_entry_stays_small() {
        assert_eq!(size_of::<super::Entry>(), 24);
    }
}
