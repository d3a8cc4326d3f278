//! Rebuilds the frontier from a store's rows, or from a snapshot and the rows since.

use std::io;

use super::urls::Urls;
use super::{Entry, Frontier, State, Stored};
use crate::normalize::authority_of;
use crate::policy::UrlId;
use crate::saved;
use crate::store::{Discovery, Provenance, Record, Skip, Source, Trail, Trap};

impl Frontier {
    /// Returns the URL's id, unless this run has visited it.
    pub fn load_discovery(&mut self, discovery: Discovery) -> Option<UrlId> {
        let parent = discovery.parent.as_deref().and_then(|parent| {
            // One on another worker's host would otherwise be dropped when the row is next written.
            let is_foreign = self.is_shared && authority_of(parent) != discovery.host();
            self.urls.find(parent).or_else(|| {
                let depth = discovery.depth.saturating_sub(1);
                let entry = Entry::new(Source::Link, None, depth, Trail::default());
                is_foreign.then(|| self.urls.add(parent, entry))
            })
        });
        let entry = Entry::new(discovery.source, parent, discovery.depth, discovery.trail);
        let known = self.urls.find(&discovery.url);
        let id = known.unwrap_or_else(|| self.urls.add(&discovery.url, entry));
        if self.urls[id].is_visited() {
            return None;
        }
        self.urls[id] = entry.with_skip(discovery.skip).in_place_of(&self.urls[id]);
        self.spellings.set(id, discovery.written.as_deref());
        self.provenance
            .extend(discovery.provenance.map(|search| (id, search)));
        let moved_from = discovery.parent.filter(|_| entry.source.is_seed());
        self.place(id, moved_from, known.is_none());
        Some(id)
    }

    /// Gives a loaded URL its effect on the scope, the hosts and the traps' allowances.
    fn place(&mut self, id: UrlId, moved_from: Option<String>, is_new: bool) {
        let entry = self.urls[id];
        if let Some(seed) = entry.source.is_seed().then(|| self.urls.url(id)).flatten() {
            self.widen_scope(&seed, moved_from.and_then(|from| from.parse().ok()));
        }
        if entry.skip().is_none() {
            self.host_of(id);
        }
        if let Some(trap) = entry.trail.suspect.filter(|_| is_new)
            && let Some(parent) = entry.parent()
            && let Some(host) = self.find_host(self.urls.authority(parent))
        {
            self.suspects.take(host, trap, 0);
        }
    }

    /// Returns the URL's id, unless it is unknown or this run has visited it. It stays queued until
    /// it is [settled](Self::settle).
    pub fn load_record(&mut self, record: &Record) -> Option<UrlId> {
        let id = self
            .urls
            .find(&record.url)
            .filter(|&id| !self.urls[id].is_visited())?;
        self.count(id, record);
        if self.urls[id].stored.state() != State::Queued {
            self.observe(id, record);
        }
        Some(id)
    }

    /// Takes a loaded URL for visited, if its record says so.
    pub fn settle(&mut self, id: UrlId, retries_failures: bool) {
        let entry = &mut self.urls[id];
        if entry.source == Source::Search && entry.stored != Stored::Nothing {
            entry.state = State::Visited;
        } else if entry.state == State::Queued && !(retries_failures && entry.stored.is_failure()) {
            entry.state = entry.stored.state();
        }
    }

    /// Queues a loaded URL if it is pending. This run's rules may be wider or narrower than those
    /// that let it in, unless `has_same_rules`.
    pub fn requeue(&mut self, id: UrlId, has_same_rules: bool, is_refresh: bool) {
        let entry = self.urls[id];
        let is_pending = match entry.state {
            // Only its form may ask for it.
            _ if entry.source == Source::Search => false,
            State::Queued
            | State::Skipped(
                Skip::OutOfScope | Skip::Excluded | Skip::TooDeep | Skip::Filtered | Skip::FileType,
            ) => true,
            State::Skipped(Skip::Trap(Trap::Chain)) => entry.trail.chain <= self.rules.trap_limit,
            State::Skipped(Skip::Robots) => is_refresh,
            _ => false,
        };
        if !is_pending {
            return;
        }
        if !has_same_rules || entry.state != State::Queued {
            let url = self.urls.url(id);
            let skip = url.map_or(Some(Skip::OutOfScope), |url| self.rules.judge(&url, &entry));
            if skip != entry.skip() {
                self.urls[id] = entry.with_skip(skip);
                self.log_discovery(id);
            }
        }
        let priority = match entry.source {
            _ if entry.stored == Stored::Blocked => Some(f32::NEG_INFINITY),
            Source::Seed | Source::SeedRedirect | Source::Redirect => Some(f32::INFINITY),
            _ => None,
        };
        if self.urls[id].state == State::Queued {
            self.enqueue(id, priority);
        }
    }

    /// Names the form in which the link policy is saved, if it can be.
    pub fn saved_format(&self) -> Option<String> {
        self.queue.policy().saved_format()
    }

    pub fn save(&self, out: &mut dyn io::Write) -> io::Result<()> {
        self.urls.save(out)?;
        let written = self.spellings.written.iter();
        saved::write_list(out, written.map(|(id, text)| (id.index() as u32, text)))?;
        let searches = self.provenance.iter();
        saved::write_list(
            out,
            searches.map(|(id, search)| (id.index() as u32, search)),
        )?;
        self.queue.policy().save(out)
    }

    /// Fills an empty frontier, and leaves it empty if that fails.
    pub fn load(&mut self, input: &mut dyn io::Read) -> io::Result<()> {
        let urls = Urls::load(input)?;
        let written =
            saved::read_list(input, |(id, text): (u32, Box<str>)| (UrlId::new(id), text))?;
        let searches = saved::read_list(input, |(id, search): (u32, Provenance)| {
            (UrlId::new(id), search)
        })?;
        self.queue.policy_mut().load(input)?;
        (self.urls, self.spellings.written, self.provenance) = (urls, written, searches);
        for id in self.urls.ids() {
            let entry = self.urls[id];
            let moved_from = entry.parent().filter(|_| entry.source.is_seed());
            self.place(id, moved_from.map(|from| self.urls.text(from)), true);
            self.relevant += u64::from(entry.is_relevant);
            self.failed += u64::from(entry.stored.is_failure());
            if entry.is_page {
                let host = self.host_of(id);
                self.news.pages.push((self.hosts[host].site, true));
            }
        }
        Ok(())
    }
}
