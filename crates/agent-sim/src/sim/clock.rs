//! The event loop, and the machines and the links that jobs wait for.

use std::cmp::{Ordering, Reverse};
use std::collections::{BTreeMap, BinaryHeap, HashMap};

use super::site_links::SiteLinks;
use crate::Place;

/// What a step is part of. When stages may not overlap, the earliest that has work goes first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    Sending,
    Transfer,
    Stopover,
    Processing,
    Bookkeeping,
    Receiving,
    Waiting,
}

impl Stage {
    fn is_transmission(self) -> bool {
        matches!(
            self,
            Self::Sending | Self::Transfer | Self::Stopover | Self::Receiving
        )
    }
}

/// What a step waits for. Times are in seconds.
#[derive(Debug, Clone, Copy)]
pub enum Work {
    /// Only time.
    Pause(f64),
    /// One of the origin's cores, first come, first served.
    AtOrigin(f64),
    /// A site's machine, first come, first served.
    AtSite(usize, f64),
    /// An equal share of the link at each end that has one, and no less time than `at_least`.
    Link {
        bytes: f64,
        at_least: f64,
        ends: [Place; 2],
    },
}

pub type Step = (Stage, Work);

#[derive(Debug)]
struct Job<E> {
    /// The current step is the last.
    steps: Vec<Step>,
    event: E,
    not_before: f64,
    /// The ticket of its latest transfer.
    transfer: Option<u64>,
}

/// An entry of a heap that gives the earliest first, and of equals the oldest.
#[derive(Debug)]
struct Due<E> {
    at: f64,
    ticket: u64,
    job: Box<Job<E>>,
}

impl<E> Ord for Due<E> {
    fn cmp(&self, other: &Self) -> Ordering {
        other
            .at
            .total_cmp(&self.at)
            .then(other.ticket.cmp(&self.ticket))
    }
}

impl<E> PartialOrd for Due<E> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<E> PartialEq for Due<E> {
    fn eq(&self, other: &Self) -> bool {
        self.ticket == other.ticket
    }
}

impl<E> Eq for Due<E> {}

/// Runs jobs, each a row of steps, and hands back a job's event when it ends.
#[derive(Debug)]
pub struct Clock<E> {
    now: f64,
    tickets: u64,
    timers: BinaryHeap<Due<E>>,
    /// Transfers, by the value of `served` at which each is through.
    transfers: BinaryHeap<Due<E>>,
    /// The bytes that a transfer would have moved, had it been on the link from the start.
    served: f64,
    rate: f64,
    /// When each core is free. The bits of floats that are not negative sort as the floats do.
    cores: BinaryHeap<Reverse<u64>>,
    sites_free_at: Vec<f64>,
    site_links: SiteLinks,
    /// Jobs whose transfer waits for nothing but a site's link, by its ticket.
    on_site_links: HashMap<u64, Box<Job<E>>>,
    overlaps: bool,
    held: BTreeMap<Stage, Vec<Job<E>>>,
    transmitting: usize,
    transmission: f64,
}

impl<E> Clock<E> {
    pub fn new(rate: f64, cores: usize, sites: usize, overlaps: bool) -> Self {
        Self {
            now: 0.0,
            tickets: 0,
            timers: BinaryHeap::new(),
            transfers: BinaryHeap::new(),
            served: 0.0,
            rate,
            cores: vec![Reverse(0); cores].into(),
            sites_free_at: vec![0.0; sites],
            site_links: SiteLinks::default(),
            on_site_links: HashMap::new(),
            overlaps,
            held: BTreeMap::new(),
            transmitting: 0,
            transmission: 0.0,
        }
    }

    pub fn with_site_links(self, site_links: SiteLinks) -> Self {
        Self { site_links, ..self }
    }

    pub fn now(&self) -> f64 {
        self.now
    }

    /// For how long at least one step of transmission has been under way.
    pub fn transmission(&self) -> f64 {
        self.transmission
    }

    /// Starts a job of one step or more.
    pub fn start(&mut self, mut steps: Vec<Step>, event: E) {
        steps.reverse();
        self.admit(Box::new(Job {
            steps,
            event,
            not_before: 0.0,
            transfer: None,
        }));
    }

    /// Runs until a job ends; `None` once there are none.
    pub fn next_event(&mut self) -> Option<E> {
        loop {
            let through = |due: &Due<E>| {
                self.now + (due.at - self.served).max(0.0) * self.transfers.len() as f64 / self.rate
            };
            let timer_at = self.timers.peek().map(|due| due.at);
            let transfer_at = self.transfers.peek().map(through);
            let is_first = |&at: &f64| {
                timer_at
                    .into_iter()
                    .chain(transfer_at)
                    .all(|other| at <= other)
            };
            if let Some(at) = self.site_links.next_end().filter(is_first) {
                self.advance(at);
                let ticket = self.site_links.end_next();
                if let Some(job) = ticket.and_then(|ticket| self.on_site_links.remove(&ticket)) {
                    self.wake_at(at, job);
                }
            } else if let Some(at) =
                transfer_at.filter(|&at| timer_at.is_none_or(|timer| at < timer))
            {
                self.advance(at);
                let job = self.transfers.pop()?.job;
                self.wake_at(job.not_before.max(at), job);
            } else if let Some(Due { at, mut job, .. }) = self.timers.pop() {
                self.advance(at);
                if let Some(ticket) = job
                    .transfer
                    .take()
                    .filter(|&ticket| self.site_links.carries(ticket))
                {
                    self.on_site_links.insert(ticket, job);
                    continue;
                }
                let ended = job.steps.pop();
                self.transmitting -=
                    usize::from(ended.is_some_and(|(stage, _)| stage.is_transmission()));
                if job.steps.is_empty() {
                    return Some(job.event);
                }
                self.admit(job);
            } else {
                let (_, jobs) = self.held.pop_first()?;
                jobs.into_iter().for_each(|job| self.begin(Box::new(job)));
            }
        }
    }

    fn advance(&mut self, to: f64) {
        let passed = to - self.now;
        if !self.transfers.is_empty() {
            self.served += passed * self.rate / self.transfers.len() as f64;
        }
        if self.transmitting > 0 {
            self.transmission += passed;
        }
        self.now = to;
    }

    fn admit(&mut self, job: Box<Job<E>>) {
        match job.steps.last() {
            Some(&(stage, _)) if !self.overlaps => self.held.entry(stage).or_default().push(*job),
            _ => self.begin(job),
        }
    }

    fn begin(&mut self, mut job: Box<Job<E>>) {
        let (stage, work) = job
            .steps
            .last()
            .copied()
            .unwrap_or((Stage::Waiting, Work::Pause(0.0)));
        self.transmitting += usize::from(stage.is_transmission());
        let end = match work {
            Work::Pause(seconds) => self.now + seconds,
            Work::AtOrigin(seconds) => {
                let free_at = self
                    .cores
                    .pop()
                    .map_or(0.0, |Reverse(bits)| f64::from_bits(bits));
                let end = free_at.max(self.now) + seconds;
                self.cores.push(Reverse(end.to_bits()));
                end
            }
            Work::AtSite(site, seconds) => {
                self.sites_free_at[site] = self.sites_free_at[site].max(self.now) + seconds;
                self.sites_free_at[site]
            }
            Work::Link {
                bytes,
                at_least,
                ends,
            } => {
                job.not_before = self.now + at_least;
                self.tickets += 1;
                job.transfer = Some(self.tickets);
                for end in ends {
                    if let Place::Site(site) = end {
                        self.site_links.start(self.now, site, bytes, self.tickets);
                    }
                }
                if !ends.contains(&Place::Origin) {
                    return self.wake_at(job.not_before, job);
                }
                return self.transfers.push(Due {
                    at: self.served + bytes,
                    ticket: self.tickets,
                    job,
                });
            }
        };
        self.wake_at(end, job);
    }

    fn wake_at(&mut self, at: f64, job: Box<Job<E>>) {
        self.tickets += 1;
        self.timers.push(Due {
            at,
            ticket: self.tickets,
            job,
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ends(mut clock: Clock<char>) -> Vec<(char, f64)> {
        std::iter::from_fn(|| clock.next_event().map(|event| (event, clock.now()))).collect()
    }

    fn transfer(bytes: f64) -> Step {
        between([Place::Site(0), Place::Origin], bytes)
    }

    fn between(ends: [Place; 2], bytes: f64) -> Step {
        (
            Stage::Transfer,
            Work::Link {
                bytes,
                at_least: 0.0,
                ends,
            },
        )
    }

    #[test]
    fn transfers_share_the_link_while_they_overlap() {
        let mut clock = Clock::new(100.0, 1, 0, true);
        clock.start(vec![transfer(300.0)], 'a');
        clock.start(
            vec![(Stage::Waiting, Work::Pause(1.0)), transfer(50.0)],
            'b',
        );
        assert_eq!(ends(clock), [('b', 2.0), ('a', 3.5)]);
    }

    #[test]
    fn transfers_of_one_site_share_its_link() {
        let links = SiteLinks::new(vec![Some(100.0), Some(10.0), None]);
        let mut clock = Clock::new(1e6, 1, 3, true).with_site_links(links);
        clock.start(vec![transfer(300.0)], 'a');
        let to_slow_site = between([Place::Site(0), Place::Site(1)], 50.0);
        clock.start(vec![(Stage::Waiting, Work::Pause(1.0)), to_slow_site], 'b');
        clock.start(vec![between([Place::Site(2), Place::Site(1)], 5.0)], 'c');
        assert_eq!(ends(clock), [('c', 0.5), ('a', 3.5), ('b', 6.0)]);
    }

    #[test]
    fn a_slow_far_end_holds_a_transfer_back() {
        let mut clock = Clock::new(100.0, 1, 0, true);
        clock.start(
            vec![(
                Stage::Transfer,
                Work::Link {
                    bytes: 100.0,
                    at_least: 4.0,
                    ends: [Place::Site(0), Place::Origin],
                },
            )],
            'a',
        );
        assert_eq!(ends(clock), [('a', 4.0)]);
    }

    #[test]
    fn jobs_queue_for_cores_and_for_sites() {
        let mut clock = Clock::new(1.0, 2, 1, true);
        for name in ['a', 'b', 'c'] {
            clock.start(vec![(Stage::Processing, Work::AtOrigin(2.0))], name);
        }
        for name in ['x', 'y'] {
            clock.start(vec![(Stage::Processing, Work::AtSite(0, 3.0))], name);
        }
        assert_eq!(
            ends(clock),
            [('a', 2.0), ('b', 2.0), ('x', 3.0), ('c', 4.0), ('y', 6.0)]
        );
    }

    #[test]
    fn without_overlap_a_stage_waits_for_the_earlier_ones() {
        let mut clock = Clock::new(100.0, 1, 1, false);
        clock.start(vec![(Stage::Processing, Work::AtSite(0, 1.0))], 'p');
        clock.start(vec![transfer(200.0)], 't');
        assert_eq!(ends(clock), [('t', 2.0), ('p', 3.0)]);
    }
}
