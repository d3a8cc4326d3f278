//! Takes URLs in one at a time: seeds, redirects' targets, sitemaps and search results.

use url::Url;

use super::{Entry, Frontier, State, Stored};
use crate::fetch::Reach;
use crate::policy::UrlId;
use crate::scope::are_twins;
use crate::store::{Record, Skip, Source, Trail};
use crate::visit::Link;

/// How often redirects may lead back to one URL in a new spelling.
const MAX_REVISITS: u8 = 3;

impl Frontier {
    /// An entry for a URL that `parent` leads to.
    pub fn child(&self, parent: UrlId, record: &Record, source: Source) -> Entry {
        let Entry { depth, trail, .. } = self.urls[parent];
        let fresh = Trail::within(record.visit.network.into());
        let (depth, trail) = match source {
            Source::Link | Source::Form => (depth.saturating_add(1), fresh),
            Source::Sitemap => (1, fresh),
            _ => {
                let (hops, reach) = (trail.hops.saturating_add(1), fresh.reach);
                (
                    depth,
                    Trail {
                        reach,
                        hops,
                        suspect: None,
                        ..trail
                    },
                )
            }
        };
        Entry::new(source, Some(parent), depth, trail)
    }

    pub fn add_seed(&mut self, seed: &Link) {
        if let Some(id) = self.urls.find(seed.url.as_str()) {
            let entry = &mut self.urls[id];
            // A seed that failed before is worth another try.
            let is_read = entry.is_page || (entry.is_sitemap() && entry.stored == Stored::Answer);
            if entry.state == State::Visited && !is_read {
                entry.state = State::Queued;
            }
            if self.urls[id].skip().is_none() && self.spellings.set(id, seed.written.as_deref()) {
                self.log_discovery(id);
            }
        }
        let found = Entry::new(Source::Seed, None, 0, Trail::within(Reach::Anywhere));
        self.offer(seed, found, true);
    }

    /// Judges a URL, remembers it, and queues it if it is wanted. `ahead` puts it before the
    /// policy's links. Returns its id, unless it is skipped.
    pub fn offer(&mut self, link: &Link, found: Entry, ahead: bool) -> Option<UrlId> {
        if found.source.is_seed() {
            self.widen_scope(
                &link.url,
                found.parent().and_then(|parent| self.urls.url(parent)),
            );
        }
        let id = match self.urls.find(link.url.as_str()) {
            Some(id) if !self.reopens(id, link, &found) => {
                self.improve(id, link, &found);
                id
            }
            known => self.remember(
                link,
                known,
                found.with_skip(self.rules.judge(&link.url, &found)),
            ),
        };
        // One that its host has refused in an earlier run waits for its turn.
        if self.urls[id].state == State::Queued {
            let is_ahead = ahead && self.urls[id].stored != Stored::Blocked;
            self.enqueue(id, is_ahead.then_some(f32::INFINITY));
        }
        self.urls[id].skip().is_none().then_some(id)
    }

    /// Knows a URL without queueing or storing it. Any link to it may still queue it.
    pub fn add_placeholder(&mut self, key: &str, entry: Entry) -> UrlId {
        let known = self.urls.find(key);
        known.unwrap_or_else(|| self.urls.add(key, entry.with_skip(Some(Skip::NoFollow))))
    }

    /// Queues a redirect's target, and returns its id unless it is skipped.
    pub fn follow_redirect(
        &mut self,
        id: UrlId,
        key: &Url,
        target: &Link,
        record: &Record,
    ) -> Option<UrlId> {
        let source = match self.urls[id].source {
            source if source.is_seed() && are_twins(key, &target.url) => Source::SeedRedirect,
            _ if self.urls[id].is_sitemap() => Source::SitemapFile,
            _ => Source::Redirect,
        };
        let next = self.offer(target, self.child(id, record, source), true)?;
        if self.urls[next].state == State::Queued {
            if self.spellings.set(next, target.written.as_deref()) {
                self.log_discovery(next);
            }
            if let Some(search) = self.provenance.get(&id).cloned() {
                self.set_provenance(next, search);
            }
            if self.is_free(id) {
                self.successors.insert(next);
            }
        }
        if self.urls[next].state == State::Redirected {
            self.revisit(next, target, record.visit.set_cookie);
        }
        Some(next)
    }

    /// Some sites redirect in a circle, to set a cookie or to add a session id. Queues the URL again
    /// if the next request would differ in that way, and says whether it did.
    pub fn revisit(&mut self, id: UrlId, target: &Link, has_new_cookie: bool) -> bool {
        let revisits = self.urls[id].revisits;
        let differs = revisits < MAX_REVISITS && self.spellings.set(id, target.written.as_deref());
        let is_worth_it = differs || (has_new_cookie && revisits == 0);
        if !is_worth_it {
            return false;
        }
        self.urls[id].revisits += 1;
        self.enqueue(id, Some(f32::INFINITY));
        true
    }

    /// Whether finding a known URL in this way could lift what it was skipped for.
    pub(super) fn reopens(&self, id: UrlId, link: &Link, found: &Entry) -> bool {
        let known = &self.urls[id];
        known.skip().is_some_and(|skip| match skip {
            _ if found.source == Source::Seed => true,
            Skip::Robots => self.spellings.get(id) != link.written.as_deref(),
            Skip::PrivateAddress => widens(known.trail.reach, found.trail.reach),
            _ if found.source == Source::SeedRedirect => true,
            Skip::NoFollow => true,
            Skip::Trap(_) => found.source == Source::Sitemap && known.source != found.source,
            Skip::TooDeep => found.depth < known.depth,
            Skip::FileType => found.source == Source::SitemapFile && known.source != found.source,
            _ => false,
        })
    }

    /// Takes in a seed, or the twin that a seed redirects to.
    pub(super) fn widen_scope(&mut self, seed: &Url, redirected_from: Option<Url>) {
        match redirected_from {
            Some(from) => {
                self.rules.scope.add_twin(&from, seed);
                self.news.moved_seeds.push((from, seed.clone()));
            }
            None => self.rules.scope.add_seed(seed),
        }
    }

    pub(super) fn remember(&mut self, link: &Link, known: Option<UrlId>, found: Entry) -> UrlId {
        let id = known.unwrap_or_else(|| self.urls.add(link.url.as_str(), found));
        self.urls[id] = found.in_place_of(&self.urls[id]);
        self.spellings.set(id, link.written.as_deref());
        self.log_discovery(id);
        id
    }

    /// Takes note of a shorter or freer way to a known URL, and says whether it is shorter.
    pub(super) fn improve(&mut self, id: UrlId, link: &Link, found: &Entry) -> bool {
        let known = &mut self.urls[id];
        if known.state == State::Queued {
            self.spellings.add_spare(id, link.written.as_deref());
        }
        // Only a depth limit makes the depth of a visited page matter.
        let matters = known.state == State::Queued || self.rules.max_depth.is_some();
        let is_shorter = matters && found.depth < known.depth && known.skip().is_none();
        let is_freer = matches!(known.state, State::Queued | State::Open)
            && widens(known.trail.reach, found.trail.reach);
        let becomes_seed = found.source.is_seed() && !known.source.is_seed();
        if is_shorter || becomes_seed {
            known.take_way_of(found);
        }
        if is_freer || becomes_seed {
            (known.trail.reach, known.has_wider_reach) = (found.trail.reach, true);
        }
        if is_shorter || is_freer || becomes_seed {
            self.log_discovery(id);
        }
        is_shorter
    }
}

fn widens(known: Reach, found: Reach) -> bool {
    known != found && (known == Reach::default() || found == Reach::Anywhere)
}
