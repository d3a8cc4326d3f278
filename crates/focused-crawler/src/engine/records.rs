//! Stores what a visit gave, unless it would spoil a stored page, and follows its links.

use url::Url;

use super::Engine;
use super::duplicates::{holds_all_of, other_canonical};
use super::frontier::State;
use super::refresh::{Reason, Review};
use super::requests::Ticket;
use crate::normalize::is_web;
use crate::policy::UrlId;
use crate::sitemap::Sitemap;
use crate::store::{AnswerDigests, Detail, Outcome, Record, Skip, Source};
use crate::traps::Parent;
use crate::visit::{Link, Visit};
use crate::{Error, sign_in};

/// The protocol allows no index within an index, but sites have them.
const MAX_SITEMAP_NESTING: u8 = 4;

impl Engine<'_> {
    /// `target` is where the record redirects to, if that is to be followed.
    pub(super) fn take_record(
        &mut self,
        ticket: &Ticket,
        mut record: Record,
        target: Option<Link>,
    ) -> Result<(), Error> {
        let (id, key) = (ticket.id, &ticket.key);
        let old = match self.frontier[id].is_page {
            true => self.journal.record(&record.url, Detail::Full)?,
            false => None,
        };
        let answer = match old
            .as_ref()
            .map(|old| self.refresh.review(id, old, &record))
        {
            Some(Review::Replace(answer)) => answer,
            Some(Review::Hold(earlier)) => return self.put_back(earlier),
            Some(Review::Follow) => {
                // Its bytes may come again under their new URL, and are no copy then.
                self.duplicates.forget(id);
                self.refetch_copies(id);
                self.follow_redirect(id, key, target, &record);
                return Ok(());
            }
            None if self.stands_in_for_a_page(id, key, &record) => return Ok(()),
            None => None,
        };
        if old.as_ref().is_some_and(|old| !old.has_same_bytes(&record)) {
            self.refetch_copies(id);
        }
        self.findings.look_at(&record);
        self.duplicates.forget(id);
        match record.outcome {
            Outcome::Redirect(_) => {
                self.follow_redirect(id, key, target, &record);
                self.frontier.observe(id, &record);
            }
            Outcome::Sitemap => self.take_sitemap(id, &ticket.address, &mut record)?,
            Outcome::Page | Outcome::NoIndex => self.take_page(id, key, &mut record)?,
            _ => self.frontier.observe(id, &record),
        }
        self.prober
            .inspect(id, &record, &mut self.frontier, &mut self.journal);
        if record.outcome == Outcome::NoIndex {
            let Visit {
                status,
                links,
                verdict,
                network,
                noindex,
                is_page,
                ..
            } = record.visit;
            record.visit = Visit {
                status,
                links,
                verdict,
                network,
                noindex,
                is_page,
                ..Visit::default()
            };
        }
        record.visit.nofollow = Vec::new();
        self.replace(id, old, record, answer);
        Ok(())
    }

    /// Stores a record in place of `old`, which may be left out unless it is a kept page.
    pub(super) fn replace(
        &mut self,
        id: UrlId,
        old: Option<Record>,
        mut record: Record,
        answer: Option<AnswerDigests>,
    ) {
        let previous = self.refresh.mark(old, &mut record, answer);
        self.frontier.count(id, &record);
        self.journal.add_record(record, previous);
    }

    /// Has the next run fetch a URL again.
    pub(super) fn mark_as_due(&mut self, id: UrlId) -> Result<(), Error> {
        let stored = self.journal.record(&self.frontier.key(id), Detail::Full)?;
        if let Some(mut record) = stored.filter(|record| !record.is_due) {
            record.is_due = true;
            self.frontier.count(id, &record);
            self.journal.add_record(record, None);
        }
        Ok(())
    }

    /// Whether a new page is only what the site shows in place of others, and so is not stored.
    fn stands_in_for_a_page(&mut self, id: UrlId, key: &Url, record: &Record) -> bool {
        if !record.outcome.counts_as_page() || self.settings.trusts_answers {
            return false;
        }
        let is_sign_in = || {
            sign_in::is_sign_in_url(key)
                || record
                    .page()
                    .is_some_and(|page| sign_in::is_sign_in_page(&page))
        };
        if self.frontier.is_free(id) && is_sign_in() {
            self.frontier.skip(id, Skip::SignIn);
            return true;
        }
        // With no record, it stays queued for the next run.
        self.refresh.is_shared_answer(record)
    }

    /// Undoes the changes to pages that were taken for an answer that now turns out to be shared.
    fn put_back(&mut self, pages: Vec<UrlId>) -> Result<(), Error> {
        for id in pages {
            if let Some(previous) = self.journal.previous(&self.frontier.key(id))? {
                self.refetch_copies(id);
                self.duplicates.add(id, &previous);
                self.frontier.count(id, &previous);
                self.journal.add_record(previous, None);
                self.refresh.hold(id, Reason::SharedAnswer);
            }
        }
        Ok(())
    }

    /// A copy is stored without its body, so it must not outlast its original.
    fn refetch_copies(&mut self, original: UrlId) {
        for copy in self.duplicates.take_copies(original) {
            if self.frontier[copy].state == State::Visited && !self.duplicates.is_kept(copy) {
                self.frontier.enqueue(copy, None);
            }
        }
    }

    fn follow_redirect(&mut self, id: UrlId, key: &Url, target: Option<Link>, record: &Record) {
        self.frontier.set_state(id, State::Redirected);
        let target = target.filter(|target| is_web(&target.url));
        let next =
            target.and_then(|target| self.frontier.follow_redirect(id, key, &target, record));
        if let Some((session, next)) = self.session.as_mut().zip(next) {
            session.redirected(id, next);
        }
    }

    fn take_sitemap(&mut self, id: UrlId, address: &Url, record: &mut Record) -> Result<(), Error> {
        let sitemap = Sitemap::parse(&record.visit.body.take().unwrap_or_default(), address);
        let runs_scripts = self.requests.visitor.runs_scripts();
        let links = |urls: Vec<Url>| {
            urls.into_iter()
                .filter(is_web)
                .map(move |url| Link::with_route_if(url, runs_scripts))
        };
        let found = self.frontier.child(id, record, Source::SitemapFile);
        if found.trail.hops <= MAX_SITEMAP_NESTING {
            for link in links(sitemap.sitemaps) {
                self.frontier.offer(&link, found, false);
            }
        }
        record.visit.links = links(sitemap.pages).collect();
        self.follow_links(id, record, None)
    }

    fn take_page(&mut self, id: UrlId, key: &Url, record: &mut Record) -> Result<(), Error> {
        let is_copy = record.is_page() && self.find_original(id, record)?;
        let (echoes, is_blank_date) = self.duplicates.add(id, record);
        self.follow_links(
            id,
            record,
            Some(Parent {
                url: key,
                is_copy,
                echoes,
                is_blank_date,
            }),
        )?;
        if let Some(canonical) = record.visit.canonical_link()
            && is_web(&canonical.url)
            && self.frontier.find(canonical.url.as_str()).is_none()
        {
            let found = self.frontier.child(id, record, Source::Canonical);
            self.frontier.offer(&canonical, found, false);
        }
        Ok(())
    }

    /// Marks the record if its page is a duplicate, and says whether it is one byte for byte.
    fn find_original(&mut self, id: UrlId, record: &mut Record) -> Result<bool, Error> {
        for other in self.duplicates.take_stand_ins(&record.url) {
            let stands_in = |old: &Record| {
                old.is_page()
                    && other_canonical(old) == Some(&record.url)
                    && holds_all_of(record, old)
            };
            if let Some(old) = self
                .journal
                .record(&self.frontier.key(other), Detail::Full)?
                .filter(stands_in)
            {
                let copy = Record {
                    outcome: Outcome::Duplicate(record.url.clone()),
                    ..old.clone()
                };
                self.duplicates.forget(other);
                self.replace(other, Some(old), copy, None);
            }
        }
        if let Some(original) = self.duplicates.with_same_bytes(record) {
            self.duplicates.add_copy(original, id);
            (record.outcome, record.visit.body) =
                (Outcome::Duplicate(self.frontier.key(original)), None);
            return Ok(true);
        }
        if let Some(canonical) = other_canonical(record)
            && self
                .frontier
                .find(canonical)
                .is_some_and(|id| self.duplicates.is_kept(id))
            && let Some(original) = self.journal.record(canonical, Detail::Full)?
            && holds_all_of(&original, record)
        {
            record.outcome = Outcome::Duplicate(original.url);
        }
        Ok(false)
    }

    fn follow_links(
        &mut self,
        id: UrlId,
        record: &Record,
        page: Option<Parent<'_>>,
    ) -> Result<(), Error> {
        let mut shorter = self.frontier.follow_links(id, record, page);
        while let Some(id) = shorter.pop() {
            if let Some(record) = self.journal.record(&self.frontier.key(id), Detail::Links)? {
                shorter.extend(self.frontier.shorten(id, &record));
            }
        }
        Ok(())
    }
}
