//! Real sites, from a WARC file or a stored crawl.

use std::collections::{HashMap, VecDeque};
use std::fmt;
use std::ops::ControlFlow;
use std::time::Duration;

use focused_crawler::fetch::{FetchError, Headers, Request, Response};
use focused_crawler::store::{Detail, Outcome};
use focused_crawler::visit::{Link, Visit};
use focused_crawler::{BoxFuture, Fetcher, LocalVisitor, Record, Relevance, Store, Url, normalize};
use page_features::RawPage;
use url::Position;

use super::weigh::{self, Recorded};
use super::{SitePage, Sites};
use crate::Error;

/// Real sites, with their pages' true links and sizes, plain and compressed. Each host is a site.
///
/// ```no_run
/// use agent_sim::sites::Replay;
/// use agent_sim::{Simulation, Topic, UniformNetwork, Way};
///
/// let mut replay = Replay::builder().relevance(Topic::keywords(["moss", "fern"])?);
/// for page in page_features::WarcReader::open("garden.warc.gz")? {
///     replay.add_page(&page?);
/// }
/// let outcome = Simulation::new().run(Way::Agents, &replay.build()?, &UniformNetwork::new())?;
/// println!("{} would come back", outcome.received());
/// # Ok::<(), agent_sim::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Replay {
    sites: usize,
    seeds: Vec<usize>,
    pages: Vec<(Url, SitePage)>,
    links: Vec<Vec<(usize, Link)>>,
}

impl Replay {
    /// Starts with no pages.
    pub fn builder() -> ReplayBuilder {
        ReplayBuilder {
            reader: LocalVisitor::new(Offline),
            judges: false,
            seeds: Vec::new(),
            processing: Duration::from_millis(2),
            pages: Vec::new(),
            places: HashMap::new(),
        }
    }
}

/// A replay's visitor only reads the responses that it is handed.
struct Offline;

impl Fetcher for Offline {
    fn fetch<'a>(&'a self, _: &'a Request) -> BoxFuture<'a, Result<Response, FetchError>> {
        Box::pin(std::future::ready(Err(FetchError::Deferred)))
    }
}

impl Sites for Replay {
    fn site_count(&self) -> usize {
        self.sites
    }

    fn page_count(&self) -> usize {
        self.pages.len()
    }

    fn seeds(&self) -> Vec<usize> {
        self.seeds.clone()
    }

    fn page(&self, page: usize) -> SitePage {
        self.pages[page].1
    }

    fn url(&self, page: usize) -> String {
        self.pages[page].0.to_string()
    }

    fn links(&self, page: usize) -> Vec<(usize, Link)> {
        self.links[page].clone()
    }
}

/// Gathers the pages of a [`Replay`]. Of several with one URL, the first is kept.
#[must_use]
pub struct ReplayBuilder {
    reader: LocalVisitor,
    judges: bool,
    seeds: Vec<Url>,
    processing: Duration,
    pages: Vec<Recorded>,
    places: HashMap<Url, usize>,
}

impl ReplayBuilder {
    /// Judges the pages that are added after this. Without it, a crawl's pages keep their verdicts,
    /// and all others are relevant.
    pub fn relevance(self, relevance: impl Relevance + 'static) -> Self {
        Self {
            reader: self.reader.relevance(relevance),
            judges: true,
            ..self
        }
    }

    /// Starts at these pages, and leaves out what they do not lead to. By default, each page that
    /// no earlier one leads to is a seed, so all are visited.
    pub fn seeds(self, seeds: impl IntoIterator<Item = Url>) -> Self {
        Self {
            seeds: seeds.into_iter().map(normalize).collect(),
            ..self
        }
    }

    /// The time to parse and judge a page. The default is 2 ms.
    pub fn processing(self, processing: Duration) -> Self {
        Self { processing, ..self }
    }

    /// Adds a page of a WARC file or a folder.
    pub fn add_page(&mut self, page: &RawPage) {
        let mut headers: Headers = page
            .content_type()
            .map(|value| ("content-type", value))
            .into_iter()
            .collect();
        headers.push("content-length", page.body().len().to_string());
        let url = normalize(page.url().clone());
        let visit = self.reader.read(
            &Request::get(url.clone()),
            Response::new(200, headers, page.body().to_vec()),
        );
        self.add(url, visit);
    }

    /// Adds every response of a crawl, redirects and error pages included.
    ///
    /// # Errors
    ///
    /// If the store cannot be read, or lacks pages because the crawl went through agents.
    pub fn add_crawl(&mut self, store: &mut dyn Store) -> Result<(), Error> {
        let mut missing = None;
        store.records(Detail::Full, &mut |record| {
            if record.is_page() && record.visit.body.is_none() {
                missing = Some(record.url);
                return ControlFlow::Break(());
            }
            self.add_record(record);
            ControlFlow::Continue(())
        })?;
        let problem =
            |url| format!("the crawl did not keep {url}; replay one that was made without agents");
        missing.map_or(Ok(()), |url| Err(Error::setting("replay", problem(url))))
    }

    fn add_record(&mut self, record: Record) {
        let Record {
            url,
            outcome,
            mut visit,
            ..
        } = record;
        let Some(url) = Url::parse(&url)
            .ok()
            .filter(|_| !matches!(outcome, Outcome::Failed(_)))
        else {
            return;
        };
        if let Some(body) = visit.body.clone().filter(|_| self.judges) {
            visit = self.reader.read(
                &Request::get(url.clone()),
                Response::new(visit.status, visit.headers, body),
            );
        }
        self.add(url, visit);
    }

    fn add(&mut self, url: Url, visit: Visit) {
        if !self.places.contains_key(&url) {
            self.places.insert(url.clone(), self.pages.len());
            self.pages.push(Recorded::new(url, visit));
        }
    }

    /// Links the pages up. Links to pages that were not added cost their bytes, but lead nowhere.
    ///
    /// # Errors
    ///
    /// If there are no pages, or a seed is not among them.
    pub fn build(self) -> Result<Replay, Error> {
        if self.pages.is_empty() {
            return Err(Error::setting("replay", "there are no pages in it"));
        }
        let place_of = |seed: &Url| {
            let unknown = || {
                Error::setting(
                    "seed",
                    format_args!("{seed} is not among the replayed pages"),
                )
            };
            self.places.get(seed).copied().ok_or_else(unknown)
        };
        let mut starts: Vec<usize> = self.seeds.iter().map(place_of).collect::<Result<_, _>>()?;
        if starts.is_empty() {
            starts.extend(0..self.pages.len());
        }
        let (order, seeds) = self.breadth_first(starts);

        let mut numbers = vec![0; self.pages.len()];
        order
            .iter()
            .enumerate()
            .for_each(|(number, &place)| numbers[place] = number);
        let links_of = |&place: &usize| {
            self.links(place)
                .map(|(target, link)| (numbers[target], link.clone()))
                .collect()
        };
        let pages: Vec<&Recorded> = order.iter().map(|&place| &self.pages[place]).collect();
        let mut hosts = HashMap::new();
        let sites: Vec<usize> = pages
            .iter()
            .map(|page| {
                let next = hosts.len();
                *hosts
                    .entry(&page.url[Position::BeforeHost..Position::AfterPort])
                    .or_insert(next)
            })
            .collect();
        let costs = weigh::in_batches(&pages, &sites)
            .into_iter()
            .map(|page| page.with_processing(self.processing));
        Ok(Replay {
            sites: hosts.len(),
            seeds,
            pages: pages
                .iter()
                .map(|page| page.url.clone())
                .zip(costs)
                .collect(),
            links: order.iter().map(links_of).collect(),
        })
    }

    /// The pages that can be reached, and the places among them of the starts that count as seeds.
    fn breadth_first(&self, starts: Vec<usize>) -> (Vec<usize>, Vec<usize>) {
        let (mut order, mut seeds, mut is_seen) =
            (Vec::new(), Vec::new(), vec![false; self.pages.len()]);
        let mut is_new = |place: usize| !std::mem::replace(&mut is_seen[place], true);
        for start in starts {
            let mut queue: VecDeque<usize> = is_new(start).then_some(start).into_iter().collect();
            seeds.extend(queue.front().map(|_| order.len()));
            while let Some(place) = queue.pop_front() {
                order.push(place);
                queue.extend(
                    self.links(place)
                        .map(|(target, _)| target)
                        .filter(|&target| is_new(target)),
                );
            }
        }
        (order, seeds)
    }

    fn links(&self, place: usize) -> impl Iterator<Item = (usize, &Link)> {
        self.pages[place]
            .links()
            .filter_map(|link| Some((*self.places.get(&link.url)?, link)))
    }
}

impl fmt::Debug for ReplayBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ReplayBuilder")
            .field("pages", &self.pages.len())
            .finish_non_exhaustive()
    }
}
