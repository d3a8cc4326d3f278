//! Decides what may take a stored page's place, and marks what a refresh has changed.
//!
//! Only a 404 or 410 says that a page is gone. Whatever else is not the page leaves it as it is.

mod answer;
mod moves;

use std::collections::BTreeMap;
use std::fmt;
use std::time::SystemTime;

use self::answer::{Comparison, Tally};
use super::journal::Journal;
use crate::policy::UrlId;
use crate::store::{AnswerDigests, ChangeKind, Outcome, Record, Revision, millis_of, notes};
use crate::{Error, sign_in};

/// Why a stored page was left as it is.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reason {
    /// A failure that may pass, in words.
    Fault(String),
    /// Any other answer that is no page, in words.
    NoPage(String),
    SignIn,
    SharedAnswer,
    Empty,
    CutOff,
    /// A redirect that ends at no page, or for a time only and at an unlike one.
    Redirect,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Fault(words) | Self::NoPage(words) => words,
            Self::SignIn => "the site asks to sign in",
            Self::SharedAnswer => {
                "the site gives one page for many URLs, such as a maintenance notice"
            }
            Self::Empty => "the site gives an empty page",
            Self::CutOff => "the answer was cut off",
            Self::Redirect => "a redirect leads out of the crawl, or to another page",
        })
    }
}

/// What to do with an answer for a stored page.
pub(super) enum Review {
    Replace(Option<AnswerDigests>),
    /// Follow the redirect; what it leads to decides in the end.
    Follow,
    /// Leave the page. These others got the same answer before it was recognised: put them back.
    Hold(Vec<UrlId>),
}

#[derive(Debug)]
pub(super) struct Refresh {
    /// The number of the refresh that this run is part of, and when it began in milliseconds since 1970.
    current: Option<(u32, u64)>,
    trusts_answers: bool,
    tally: Tally,
    /// The answers that earlier runs of this refresh have taken.
    recalled: Vec<(UrlId, AnswerDigests)>,
    /// The redirects of stored pages that are not yet settled.
    moves: BTreeMap<UrlId, Record>,
    held: BTreeMap<UrlId, Reason>,
}

impl Refresh {
    pub fn new(trusts_answers: bool) -> Self {
        Self {
            current: None,
            trusts_answers,
            tally: Tally::default(),
            recalled: Vec::new(),
            moves: BTreeMap::new(),
            held: BTreeMap::new(),
        }
    }

    /// Begins a refresh, or carries on the unfinished one.
    pub fn begin(&mut self, journal: &mut Journal, now: SystemTime) -> Result<(), Error> {
        // Both in one reading, as another worker may be beginning it.
        let stored = journal.store().notes(notes::REFRESH)?;
        let read = |key: &str| {
            stored
                .iter()
                .find(|note| note.0 == key)?
                .1
                .parse::<u64>()
                .ok()
        };
        let count = read(notes::REFRESH_COUNT).unwrap_or(0) as u32;
        let (number, began) = match read(notes::REFRESH) {
            Some(began) => (count.max(1), began),
            None => (count + 1, millis_of(now)),
        };
        journal.note(notes::REFRESH, &began);
        journal.note(notes::REFRESH_COUNT, &number);
        self.current = Some((number, began));
        Ok(())
    }

    pub fn is_on(&self) -> bool {
        self.current.is_some()
    }

    /// Takes note of a stored record, and says whether the refresh has yet to come to it.
    pub fn load_record(&mut self, id: UrlId, record: &Record) -> bool {
        let answer = self
            .own_revision(record)
            .and_then(|revision| revision.answer);
        self.recalled.extend(answer.map(|answer| (id, answer)));
        self.current
            .is_some_and(|(_, began)| record.fetched_at <= began)
    }

    /// Call it once records have been loaded.
    pub fn loaded(&mut self, stored_pages: usize) {
        self.tally.set_stored_pages(stored_pages);
        for (id, answer) in std::mem::take(&mut self.recalled) {
            self.tally.add(id, answer);
        }
    }

    fn own_revision(&self, record: &Record) -> Option<Revision> {
        let (number, _) = self.current?;
        record
            .revision
            .filter(|revision| revision.refresh == number)
    }

    /// Forgets what was said of a URL that is now answered anew.
    pub fn forget(&mut self, id: UrlId) {
        self.moves.remove(&id);
        self.held.remove(&id);
    }

    pub fn hold(&mut self, id: UrlId, reason: Reason) {
        self.held.insert(id, reason);
    }

    /// The stored pages that were left as they are.
    pub fn held(&self) -> impl Iterator<Item = (UrlId, &Reason)> {
        self.held.iter().map(|(&id, reason)| (id, reason))
    }

    pub fn review(&mut self, id: UrlId, old: &Record, new: &Record) -> Review {
        let reason = match new.outcome {
            _ if new.fault().is_some() => Reason::Fault(new.describe()),
            _ if self.trusts_answers || new.is_gone() => return Review::Replace(None),
            Outcome::Redirect(_) => {
                self.moves.insert(id, new.clone());
                return Review::Follow;
            }
            Outcome::Page | Outcome::NoIndex => return self.review_page(id, old, new),
            _ => Reason::NoPage(new.describe()),
        };
        self.hold(id, reason);
        Review::Hold(Vec::new())
    }

    fn review_page(&mut self, id: UrlId, old: &Record, new: &Record) -> Review {
        if !old.is_page() || old.has_same_bytes(new) {
            return Review::Replace(None);
        }
        let (old_page, new_page) = (old.page(), new.page());
        let (old_page, new_page) = (old_page.as_deref(), new_page.as_deref());
        let Comparison { answer, is_alike } = Comparison::new((old, old_page), (new, new_page));
        let has_become = |test: fn(&crate::Page) -> bool| {
            new_page.is_some_and(test) && !old_page.is_some_and(test)
        };
        let mut earlier = Vec::new();
        let reason = if new.visit.is_cut_off && !old.visit.is_cut_off {
            Reason::CutOff
        } else if answer.is_some() && has_become(sign_in::is_sign_in_page) {
            Reason::SignIn
        } else if !is_alike && has_become(|page| page.text().is_empty() && page.links().len() == 0)
        {
            Reason::Empty
        } else if let Some(urls) = answer.and_then(|answer| self.tally.add(id, answer)) {
            earlier = urls;
            Reason::SharedAnswer
        } else {
            return Review::Replace(answer);
        };
        self.hold(id, reason);
        Review::Hold(earlier)
    }

    /// Whether this is an answer that is known to be served in place of many pages.
    pub fn is_shared_answer(&self, record: &Record) -> bool {
        self.tally.knows(record)
    }

    /// Marks what `new` changes, and returns the previous version to keep.
    pub fn mark(
        &self,
        old: Option<Record>,
        new: &mut Record,
        answer: Option<AnswerDigests>,
    ) -> Option<Record> {
        let (refresh, _) = self.current?;
        let earlier = old.as_ref().and_then(|old| self.own_revision(old));
        let old = old.filter(Record::is_page);
        // A page that this refresh has changed before is compared with what it was before that.
        let was_page = earlier.map_or(old.is_some(), |earlier| earlier.kind != ChangeKind::Added);
        let is_same = earlier.is_none() && old.as_ref().is_some_and(|old| old.has_same_bytes(new));
        let kind = match (was_page, new.is_page()) {
            (false, true) => Some(ChangeKind::Added),
            (true, true) if !is_same => Some(ChangeKind::Changed),
            (true, false) => Some(ChangeKind::Removed),
            _ => None,
        };
        new.revision = kind.map(|kind| Revision {
            refresh,
            kind,
            answer,
        });
        old.filter(|_| kind.is_some() && earlier.is_none())
    }
}
