//! Decides which URLs are queued, and remembers why the others are not.

use url::Url;

use super::Engine;
use super::hosts::{page_lane, sitemap_lane};
use super::urls::{Entry, State};
use crate::fetch::Reach;
use crate::normalize::authority_of;
use crate::policy::UrlId;
use crate::store::{Discovery, Skip, Source, Trap};
use crate::traps;

const MAX_HOPS: u8 = 10;
/// Sorted. A file of another type is asked for, and dropped once its headers show it is no page.
const FILE_TYPES: [&str; 43] = [
    "7z", "apk", "avi", "avif", "bmp", "bz2", "css", "deb", "dmg", "doc", "docx", "eps", "exe",
    "flac", "gif", "gz", "ico", "iso", "jar", "jpeg", "jpg", "mov", "mp3", "mp4", "mpg", "ogg",
    "pdf", "png", "ppt", "pptx", "ps", "rar", "svg", "tar", "tgz", "tif", "tiff", "wav", "webm",
    "webp", "xls", "xlsx", "zip",
];

impl Engine<'_> {
    /// Why the settings refuse a URL that was found in this way, if they do.
    pub(super) fn judge(&self, url: &Url, found: &Entry) -> Option<Skip> {
        let is_too_deep = |depth| self.settings.max_depth.is_some_and(|limit| depth > limit);
        if found.trail.hops > MAX_HOPS {
            Some(Skip::Trap(Trap::Redirects))
        } else if found.source == Source::Seed {
            None
        } else if found.source == Source::SeedRedirect {
            self.scope.check_seed(url).err()
        } else if found.source == Source::SitemapFile {
            if !self.scope.has_host(url) {
                Some(Skip::OutOfScope)
            } else if !self.settings.sitemaps {
                Some(Skip::FileType)
            } else {
                is_too_deep(1).then_some(Skip::TooDeep)
            }
        } else if let Err(skip) = self.scope.check(url) {
            Some(skip)
        } else if is_file(url) || url.path() == "/robots.txt" {
            Some(Skip::FileType)
        } else if let Err(trap) = traps::check_shape(url, self.settings.max_segment_repeats) {
            Some(Skip::Trap(trap))
        } else if self
            .filter
            .as_ref()
            .is_some_and(|filter| !filter.follows(url))
        {
            Some(Skip::Filtered)
        } else {
            is_too_deep(found.depth).then_some(Skip::TooDeep)
        }
    }

    /// Whether finding a known URL in this way could lift what it was skipped for.
    pub(super) fn reopens(&self, id: UrlId, found: &Entry) -> bool {
        let known = &self.urls[id];
        known.skip().is_some_and(|skip| match skip {
            _ if found.source == Source::Seed => true,
            Skip::Robots => false,
            Skip::PrivateAddress => widens(known.trail.reach, found.trail.reach),
            _ if found.source == Source::SeedRedirect => true,
            Skip::NoFollow => true,
            Skip::Trap(_) => found.source == Source::Sitemap && known.source != found.source,
            Skip::TooDeep => found.depth < known.depth,
            Skip::FileType => found.source == Source::SitemapFile && known.source != found.source,
            _ => false,
        })
    }

    /// Judges a URL, remembers it, and queues it if it is wanted. `ahead` puts it before the
    /// policy's links. Returns its id, unless it is skipped.
    pub(super) fn offer(&mut self, url: &Url, mut found: Entry, ahead: bool) -> Option<UrlId> {
        if found.source.is_seed() {
            self.widen_scope(url, found.parent.and_then(|parent| self.urls.url(parent)));
        }
        let id = match self.urls.find(url.as_str()) {
            Some(id) if !self.reopens(id, &found) => {
                self.improve(id, &found);
                id
            }
            known => {
                found.state = self
                    .judge(url, &found)
                    .map_or(State::Queued, State::Skipped);
                self.remember(url, known, found)
            }
        };
        if self.urls[id].state == State::Queued {
            self.enqueue(id, ahead.then_some(f32::INFINITY));
        }
        self.urls[id].skip().is_none().then_some(id)
    }

    /// Takes in a seed, or the twin that a seed redirects to.
    pub(super) fn widen_scope(&mut self, seed: &Url, redirected_from: Option<Url>) {
        match redirected_from {
            Some(from) => self.scope.add_twin(&from, seed),
            None => self.scope.add_seed(seed),
        }
    }

    pub(super) fn remember(&mut self, url: &Url, known: Option<UrlId>, found: Entry) -> UrlId {
        let id = known.unwrap_or_else(|| self.urls.add(url.as_str(), found));
        self.urls[id] = found.in_place_of(&self.urls[id]);
        self.log_discovery(id);
        id
    }

    /// Takes note of a shorter or freer way to a known URL, and says whether it is shorter.
    pub(super) fn improve(&mut self, id: UrlId, found: &Entry) -> bool {
        let known = &mut self.urls[id];
        // Only a depth limit makes the depth of a visited page matter.
        let matters = known.state == State::Queued || self.settings.max_depth.is_some();
        let is_shorter = matters && found.depth < known.depth && known.skip().is_none();
        let is_freer = matches!(known.state, State::Queued | State::Open)
            && widens(known.trail.reach, found.trail.reach);
        let becomes_seed = found.source.is_seed() && !known.source.is_seed();
        if is_shorter || becomes_seed {
            (known.depth, known.parent, known.source) = (found.depth, found.parent, found.source);
        }
        if is_freer || becomes_seed {
            (known.trail.reach, known.was_freed) = (found.trail.reach, true);
        }
        if is_shorter || is_freer || becomes_seed {
            self.log_discovery(id);
        }
        is_shorter
    }

    /// Puts a URL in its host's lane, at the policy's priority or at the one given.
    pub(super) fn enqueue(&mut self, id: UrlId, priority: Option<f32>) {
        let (host, link) = (self.host_of(id), self.urls.candidate(id));
        self.urls[id].state = State::Queued;
        match priority {
            _ if self.hosts[host].is_elsewhere => {}
            _ if self.urls[id].source == Source::SitemapFile => {
                self.queue.pin(sitemap_lane(host), link, 0.0)
            }
            // Pages to refresh cost no budget, so they must not stand behind links that do.
            _ if self.urls[id].is_page => self.queue.pin(page_lane(host), link, f32::INFINITY),
            Some(priority) => self.queue.pin(page_lane(host), link, priority),
            None => self.queue.push(page_lane(host), link),
        }
        self.schedule(host);
    }

    /// Drops a URL that was queued.
    pub(super) fn skip(&mut self, id: UrlId, skip: Skip) {
        self.queue.remove(id);
        self.urls[id].state = State::Skipped(skip);
        self.log_discovery(id);
    }

    /// Drops a URL that the address guard refused, unless a page that may lead there has done so meanwhile.
    pub(super) fn turn_back(&mut self, id: UrlId) {
        if std::mem::take(&mut self.urls[id].was_freed) {
            self.enqueue(id, None);
        } else {
            self.skip(id, Skip::PrivateAddress);
        }
    }

    /// A host that no seed is on belongs to the site from which it was first reached.
    pub(super) fn host_of(&mut self, id: UrlId) -> usize {
        let name = authority_of(self.urls.text(id));
        if let Some(host) = self.hosts.find(name) {
            return host;
        }
        let url = self.urls.url(id);
        let root = url.as_ref().map_or(name, |url| self.scope.root(url));
        let parent = self.urls[id]
            .parent
            .and_then(|parent| self.hosts.find(authority_of(self.urls.text(parent))));
        let site = self
            .budget
            .find_site(root)
            .or(parent.map(|parent| self.hosts[parent].site));
        let site = site.unwrap_or_else(|| self.budget.add_site(root));
        self.hosts.add(name, site, self.worker.is_some())
    }

    pub(super) fn log_discovery(&mut self, id: UrlId) {
        let entry = &self.urls[id];
        self.batch.discoveries.push(Discovery {
            url: self.urls.text(id).to_owned(),
            source: entry.source,
            parent: entry.parent.map(|parent| self.urls.text(parent).to_owned()),
            depth: entry.depth,
            skip: entry.skip(),
            provenance: self.provenance.get(&id).cloned(),
            trail: entry.trail,
        });
    }
}

fn widens(known: Reach, found: Reach) -> bool {
    known != found && (known == Reach::default() || found == Reach::Anywhere)
}

fn is_file(url: &Url) -> bool {
    let extension = url
        .path()
        .rsplit_once('.')
        .map(|(_, extension)| extension)
        .filter(|extension| extension.len() <= 4);
    extension.is_some_and(|extension| {
        let lower = || extension.bytes().map(|byte| byte.to_ascii_lowercase());
        FILE_TYPES
            .binary_search_by(|known| known.bytes().cmp(lower()))
            .is_ok()
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_file_types_are_sorted_for_the_search() {
        assert!(super::FILE_TYPES.is_sorted());
    }
}
