//! A finished crawl, gone through again in another policy's order.

use std::collections::VecDeque;

use foldhash::HashMap;

use super::{Candidate, LinkPolicy, LinkQueue, Observation, UrlId};
use crate::store::{Outcome, Record};

/// The records of a crawl, on which policies can be tried without fetching anything.
///
/// A replay starts at the records of depth 0 and sees only what the crawl saw: links to URLs without
/// a record are left out. It has one queue, and knows nothing of hosts and delays.
///
/// ```
/// use focused_crawler::Record;
/// use focused_crawler::policy::{BreadthFirst, Replay};
/// use focused_crawler::store::Outcome;
/// use focused_crawler::visit::{Link, Visit};
///
/// let mut home = Record::new("https://example.edu/", Outcome::Page, Visit::default());
/// home.visit.links.push(Link::new("https://example.edu/kim".parse()?));
/// let mut kim = Record::new("https://example.edu/kim", Outcome::Page, Visit::default());
/// kim.depth = 1;
/// let replay = Replay::new([kim, home]);
/// let depths: Vec<u32> = replay.run(BreadthFirst).map(|record| record.depth).collect();
/// assert_eq!(depths, [0, 1]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone)]
pub struct Replay {
    records: Vec<Record>,
    /// For each record, the record that each of its links leads to, with the link's index.
    targets: Vec<Vec<(usize, usize)>>,
    redirects: Vec<Option<usize>>,
    connections: usize,
}

impl Replay {
    /// A replay of these records, from a [`Crawl`](crate::Crawl) or from a [`Store`](crate::Store)
    /// with their links.
    pub fn new(records: impl IntoIterator<Item = Record>) -> Self {
        let lighten = |mut record: Record| {
            (record.visit.body, record.visit.page) = (None, None);
            record
        };
        let records: Vec<Record> = records.into_iter().map(lighten).collect();
        let places: HashMap<&str, usize> = records
            .iter()
            .map(|record| record.url.as_str())
            .zip(0..)
            .collect();
        let targets = |record: &Record| {
            let links = record.visit.links.iter().enumerate();
            links
                .filter_map(|(index, link)| Some((*places.get(link.url.as_str())?, index)))
                .collect()
        };
        let redirect = |record: &Record| match &record.outcome {
            Outcome::Redirect(target) => places.get(target.as_str()).copied(),
            _ => None,
        };
        let (targets, redirects) = (
            records.iter().map(targets).collect(),
            records.iter().map(redirect).collect(),
        );
        Self {
            records,
            targets,
            redirects,
            connections: 1,
        }
    }

    /// How many links are taken from the queue before the first of them is answered. The default is 1.
    #[must_use]
    pub fn connections(self, connections: usize) -> Self {
        Self {
            connections: connections.max(1),
            ..self
        }
    }

    /// The records in the order in which `policy` would fetch them, worked out as they are asked for.
    pub fn run(&self, policy: impl LinkPolicy + 'static) -> impl Iterator<Item = &Record> {
        let mut run = Run {
            replay: self,
            queue: LinkQueue::new(policy),
            ids: vec![None; self.records.len()],
            found: Vec::new(),
            open: VecDeque::new(),
        };
        for place in (0..self.records.len()).filter(|&place| self.records[place].depth == 0) {
            let seed = run.find(place, 0);
            run.queue.pin(0, seed, f32::INFINITY);
        }
        std::iter::from_fn(move || run.step())
    }
}

struct Run<'a> {
    replay: &'a Replay,
    queue: LinkQueue,
    /// By record. Ids count up as URLs are found, as in a crawl, since they break ties.
    ids: Vec<Option<UrlId>>,
    /// By id.
    found: Vec<Found>,
    open: VecDeque<UrlId>,
}

#[derive(Clone, Copy)]
struct Found {
    place: usize,
    depth: u32,
    is_taken: bool,
}

impl<'a> Run<'a> {
    fn find(&mut self, place: usize, depth: u32) -> Candidate {
        let id = *self.ids[place].get_or_insert_with(|| {
            self.found.push(Found {
                place,
                depth,
                is_taken: false,
            });
            UrlId::new(self.found.len() as u32 - 1)
        });
        let found = &mut self.found[id.index()];
        found.depth = found.depth.min(depth);
        let link = Candidate::new(id, found.depth);
        if !found.is_taken {
            self.queue.see_url(link, &self.replay.records[place].url);
        }
        link
    }

    fn step(&mut self) -> Option<&'a Record> {
        while self.open.len() < self.replay.connections
            && let Some((id, _)) = self.queue.pop(0)
        {
            self.found[id.index()].is_taken = true;
            self.open.push_back(id);
        }
        let id = self.open.pop_front()?;
        let Found { place, depth, .. } = self.found[id.index()];
        let replay = self.replay;
        let record = &replay.records[place];
        let link = |&(target, index): &(usize, usize)| {
            (self.find(target, depth + 1).id, &record.visit.links[index])
        };
        let links: Vec<_> = replay.targets[place].iter().map(link).collect();
        let redirect = replay.redirects[place].map(|target| self.find(target, depth));

        let mut page = Observation::new(
            Candidate::new(id, depth),
            &record.url,
            record.own_verdict(),
            &links,
        );
        page.redirect = redirect.map(|target| target.id);
        self.queue.observe(&page);
        for &(id, _) in links
            .iter()
            .filter(|(id, _)| !self.found[id.index()].is_taken)
        {
            self.queue
                .push(0, Candidate::new(id, self.found[id.index()].depth));
        }
        if let Some(target) = redirect.filter(|target| !self.found[target.id.index()].is_taken) {
            self.queue.pin(0, target, f32::INFINITY);
        }
        Some(record)
    }
}
