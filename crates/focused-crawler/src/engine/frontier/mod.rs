//! The URLs that the crawl knows, and the queue of those that it has yet to fetch.

mod admit;
mod entry;
mod links;
mod resume;
mod rules;
mod spellings;
mod urls;

use std::ops::Index;

use foldhash::{HashMap, HashSet};
use indexmap::{IndexMap, IndexSet};
use url::Url;

pub(crate) use self::entry::{Entry, State, Stored};
pub(crate) use self::rules::Rules;
use self::spellings::Spellings;
use self::urls::Urls;
use crate::normalize;
use crate::policy::{LinkPolicy, LinkQueue, UrlId};
use crate::store::{Discovery, Provenance, Record, Skip};
use crate::traps::Allowance;

/// While a host has both, one request in this many is for a sitemap.
const SITEMAP_TURN: u64 = 4;
/// What costs no budget must not stand behind links that do. Only seeds and redirects go before it.
pub(crate) const FREE_PRIORITY: f32 = f32::MAX;

pub(crate) struct Frontier {
    rules: Rules,
    urls: Urls,
    spellings: Spellings,
    provenance: HashMap<UrlId, Provenance>,
    /// Where stored pages have moved to. Like those, they cost no page of the budget.
    successors: HashSet<UrlId>,
    queue: LinkQueue,
    suspects: Allowance,
    hosts: IndexMap<Box<str>, Host, foldhash::fast::RandomState>,
    sites: IndexSet<Box<str>, foldhash::fast::RandomState>,
    /// Whether other workers may hold hosts.
    is_shared: bool,
    relevant: u64,
    failed: u64,
    news: News,
    url_buffer: String,
}

#[derive(Debug)]
struct Host {
    site: usize,
    /// Another worker may hold it, so its links are not queued here.
    is_elsewhere: bool,
    /// How many visits have begun in this run.
    started: u64,
}

/// What has happened in the frontier that the other parts must hear of.
#[derive(Debug, Default)]
pub(crate) struct News {
    pub discoveries: Vec<Discovery>,
    /// Hosts that have got links.
    pub woken: Vec<usize>,
    /// A site for each page that has come (`true`) or gone.
    pub pages: Vec<(usize, bool)>,
    /// Seeds, and the twins that they redirect to.
    pub moved_seeds: Vec<(Url, Url)>,
}

/// A host's lanes in the link queue.
fn page_lane(host: usize) -> usize {
    2 * host
}

fn sitemap_lane(host: usize) -> usize {
    2 * host + 1
}

impl Frontier {
    pub fn new(rules: Rules, policy: Box<dyn LinkPolicy>, is_shared: bool) -> Self {
        Self {
            rules,
            urls: Urls::default(),
            spellings: Spellings::default(),
            provenance: HashMap::default(),
            successors: HashSet::default(),
            queue: LinkQueue::with_boxed(policy),
            suspects: Allowance::default(),
            hosts: IndexMap::default(),
            sites: IndexSet::default(),
            is_shared,
            relevant: 0,
            failed: 0,
            news: News::default(),
            url_buffer: String::new(),
        }
    }

    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    pub fn take_news(&mut self) -> News {
        std::mem::take(&mut self.news)
    }

    pub fn find(&self, key: &str) -> Option<UrlId> {
        self.urls.find(key)
    }

    /// The URL under which it is known and stored.
    pub fn key(&self, id: UrlId) -> String {
        self.urls.text(id)
    }

    /// Its key, and the URL to request; `None` only for what a damaged store gave.
    pub fn key_and_address(&self, id: UrlId) -> Option<(Url, Url)> {
        let key = self.urls.url(id)?;
        let written = self
            .spellings
            .get(id)
            .and_then(|text| text.parse::<Url>().ok());
        // The rules have judged the key, so a visitor must not slip in another page.
        let written = written.filter(|url| normalize(url.clone()) == normalize(key.clone()));
        Some((key.clone(), written.unwrap_or(key)))
    }

    /// Its host, with the port if it names one.
    pub fn authority(&self, id: UrlId) -> &str {
        self.urls.authority(id)
    }

    pub fn ids(&self) -> impl Iterator<Item = UrlId> + use<> {
        self.urls.ids()
    }

    /// How many URLs it knows.
    pub fn known(&self) -> usize {
        self.urls.len()
    }

    pub fn queued(&self) -> usize {
        self.queue.len()
    }

    /// How many stored pages are relevant.
    pub fn relevant(&self) -> u64 {
        self.relevant
    }

    /// How many stored records are failures.
    pub fn failed(&self) -> u64 {
        self.failed
    }

    pub fn provenance(&self, id: UrlId) -> Option<&Provenance> {
        self.provenance.get(&id)
    }

    pub fn set_provenance(&mut self, id: UrlId, search: Provenance) {
        self.provenance.insert(id, search);
        self.log_discovery(id);
    }

    /// Whether fetching it costs no page of the budget.
    pub fn is_free(&self, id: UrlId) -> bool {
        self[id].is_page || self.successors.contains(&id)
    }

    /// A host that no seed is on belongs to the site from which it was first reached.
    pub fn host_of(&mut self, id: UrlId) -> usize {
        let name = self.urls.authority(id);
        if let Some(host) = self.hosts.get_index_of(name) {
            return host;
        }
        let url = self.urls.url(id);
        let root = url.as_ref().map_or(name, |url| self.rules.scope.root(url));
        let parent = self.urls[id].parent();
        let parent = parent.and_then(|parent| self.hosts.get(self.urls.authority(parent)));
        let site = self
            .sites
            .get_index_of(root)
            .or(parent.map(|host| host.site));
        let host = Host {
            site: site.unwrap_or_else(|| self.sites.insert_full(root.into()).0),
            is_elsewhere: self.is_shared,
            started: 0,
        };
        self.hosts.insert_full(name.into(), host).0
    }

    pub fn find_host(&self, name: &str) -> Option<usize> {
        self.hosts.get_index_of(name)
    }

    pub fn host_count(&self) -> usize {
        self.hosts.len()
    }

    pub fn host_name(&self, host: usize) -> &str {
        self.hosts.get_index(host).map_or("", |(name, _)| name)
    }

    pub fn site_of(&self, host: usize) -> usize {
        self.hosts[host].site
    }

    pub fn visits_started(&self, host: usize) -> u64 {
        self.hosts[host].started
    }

    pub fn count_visit(&mut self, host: usize) {
        self.hosts[host].started += 1;
    }

    pub fn is_elsewhere(&self, host: usize) -> bool {
        self.hosts[host].is_elsewhere
    }

    pub fn take_host(&mut self, host: usize) {
        self.hosts[host].is_elsewhere = false;
    }

    /// Leaves a host and its links to another worker.
    pub fn give_up_host(&mut self, host: usize) {
        self.hosts[host].is_elsewhere = true;
        for lane in [page_lane(host), sitemap_lane(host)] {
            while self.queue.pop(lane).is_some() {}
        }
    }

    /// What the host should be asked for next, with its priority.
    pub fn next_link(&self, host: usize) -> Option<(UrlId, f32)> {
        let page = self.queue.peek(page_lane(host));
        let may_wait = page.is_none_or(|(_, priority)| priority < FREE_PRIORITY);
        let sitemap_is_due =
            page.is_none() || (may_wait && self.hosts[host].started % SITEMAP_TURN == 1);
        let sitemap = self.queue.peek(sitemap_lane(host));
        sitemap.filter(|_| sitemap_is_due).or(page)
    }

    /// Puts a URL in its host's lane, at the policy's priority or at the one given.
    pub fn enqueue(&mut self, id: UrlId, priority: Option<f32>) {
        let (host, link) = (self.host_of(id), self.urls.candidate(id));
        self.urls[id].state = State::Queued;
        if self.hosts[host].is_elsewhere {
            return;
        }
        if self.urls[id].is_sitemap() {
            self.queue.pin(sitemap_lane(host), link, 0.0);
        } else {
            self.queue
                .see_url(link, self.urls.text_in(id, &mut self.url_buffer));
            let is_ahead = priority == Some(f32::INFINITY);
            match (self.is_free(id) && !is_ahead)
                .then_some(FREE_PRIORITY)
                .or(priority)
            {
                Some(priority) => self.queue.pin(page_lane(host), link, priority),
                None => self.queue.push(page_lane(host), link),
            }
        }
        if self.news.woken.last() != Some(&host) {
            self.news.woken.push(host);
        }
    }

    /// Takes a URL out of the queue, as it is being visited or has been.
    pub fn set_state(&mut self, id: UrlId, state: State) {
        self.queue.remove(id);
        self.spellings.drop_spare(id);
        self.urls[id].state = state;
    }

    /// Counts a failure of this run, and returns how many it has had.
    pub fn count_attempt(&mut self, id: UrlId) -> u8 {
        self.urls[id].attempts = self.urls[id].attempts.saturating_add(1);
        self.urls[id].attempts
    }

    /// Drops a URL that was queued.
    pub fn skip(&mut self, id: UrlId, skip: Skip) {
        self.set_state(id, State::Skipped(skip));
        self.log_discovery(id);
    }

    /// Drops a URL that robots.txt forbids, unless a page has spelled it in another way.
    pub fn disallow(&mut self, id: UrlId) {
        if self.spellings.use_spare(id) {
            self.log_discovery(id);
        } else {
            self.skip(id, Skip::Robots);
        }
    }

    /// Drops a URL that the address guard refused, unless a page that may lead there has done so meanwhile.
    pub fn turn_back(&mut self, id: UrlId) {
        if std::mem::take(&mut self.urls[id].has_wider_reach) {
            self.enqueue(id, None);
        } else {
            self.skip(id, Skip::PrivateAddress);
        }
    }

    /// Takes a seed for a sitemap from now on.
    pub fn mark_as_sitemap(&mut self, seed: UrlId) {
        self.urls[seed].trail.is_seed_sitemap = true;
        self.log_discovery(seed);
    }

    /// Brings the counts in line with a URL's latest record.
    pub fn count(&mut self, id: UrlId, record: &Record) {
        let (old, is_page) = (self.urls[id], record.outcome.counts_as_page());
        let entry = &mut self.urls[id];
        (entry.stored, entry.is_page) = (Stored::of(record), is_page);
        entry.is_relevant = record.is_relevant();
        self.relevant = self.relevant + u64::from(entry.is_relevant) - u64::from(old.is_relevant);
        self.failed =
            self.failed + u64::from(record.is_failure()) - u64::from(old.stored.is_failure());
        if is_page != old.is_page {
            let host = self.host_of(id);
            self.news.pages.push((self.hosts[host].site, is_page));
        }
    }

    fn log_discovery(&mut self, id: UrlId) {
        let entry = &self.urls[id];
        self.news.discoveries.push(Discovery {
            url: self.urls.text(id),
            written: self.spellings.get(id).map(str::to_owned),
            source: entry.source,
            parent: entry.parent().map(|parent| self.urls.text(parent)),
            depth: entry.depth,
            skip: entry.skip(),
            provenance: self.provenance.get(&id).cloned(),
            trail: entry.trail,
        });
    }
}

impl Index<UrlId> for Frontier {
    type Output = Entry;

    fn index(&self, id: UrlId) -> &Entry {
        &self.urls[id]
    }
}
