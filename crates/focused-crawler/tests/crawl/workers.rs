//! Several workers on one crawl, through the plainest store that keeps the contract of `Leases`.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use focused_crawler::store::{Batch, Detail, Discovery, Handover, Leases, MemoryStore, Report};
use focused_crawler::{CrawlerBuilder, Ending, Error, Record, Store, Summary};

use crate::server::{Reply, Server};
use crate::support::{quick, records};

const LEASE: Duration = Duration::from_secs(2);

#[derive(Default)]
struct Board {
    store: MemoryStore,
    latest: BTreeMap<String, Discovery>,
    holders: BTreeMap<String, usize>,
    /// Hosts that an idle worker left.
    resting: BTreeSet<String>,
    workers: BTreeMap<usize, Seat>,
}

#[derive(Default)]
struct Seat {
    report: Report,
    seen: Option<Instant>,
    allowed: u64,
    mail: Vec<Discovery>,
    lost: Vec<String>,
}

struct Member {
    board: Arc<Mutex<Board>>,
    store: MemoryStore,
    id: usize,
    /// After this many records it fails, and leaves without a word.
    life: usize,
}

impl Seat {
    fn is_live(&self) -> bool {
        !self.report.is_leaving && self.seen.is_some_and(|seen| seen.elapsed() < LEASE)
    }
}

impl Store for Member {
    fn commit(&mut self, mut batch: Batch) -> Result<(), Error> {
        self.life = self
            .life
            .checked_sub(batch.records.len())
            .ok_or_else(|| Error::store("board", "died"))?;
        let board = &mut *self.board.lock().unwrap();
        batch.discoveries.retain(|found| {
            let holder = board.holders.get(found.host());
            let counts = holder == Some(&self.id)
                || board
                    .latest
                    .get(&found.url)
                    .is_none_or(|earlier| found.improves_on(earlier));
            if counts {
                board.latest.insert(found.url.clone(), found.clone());
                board.resting.remove(found.host());
                if let Some(holder) = holder.filter(|&&holder| holder != self.id) {
                    board
                        .workers
                        .get_mut(holder)
                        .unwrap()
                        .mail
                        .push(found.clone());
                }
            }
            counts
        });
        self.store.commit(batch)
    }

    fn notes(&mut self, prefix: &str) -> Result<Vec<(String, String)>, Error> {
        self.store.notes(prefix)
    }

    fn discoveries(
        &mut self,
        each: &mut dyn FnMut(Discovery) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        self.store.discoveries(each)
    }

    fn records(
        &mut self,
        detail: Detail,
        each: &mut dyn FnMut(Record) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        self.store.records(detail, each)
    }

    fn record(&mut self, url: &str, detail: Detail) -> Result<Option<Record>, Error> {
        self.store.record(url, detail)
    }

    fn leases(&mut self) -> Option<&mut dyn Leases> {
        Some(self)
    }
}

impl Leases for Member {
    fn exchange(&mut self, report: &Report) -> Result<Handover, Error> {
        let Board {
            latest,
            holders,
            resting,
            workers,
            ..
        } = &mut *self.board.lock().unwrap();
        let seat = workers.entry(self.id).or_default();
        (seat.report, seat.seen) = (report.clone(), Some(Instant::now()));
        holders.retain(|host, holder| {
            let seat = workers.get_mut(holder).unwrap();
            if !seat.is_live() {
                seat.lost.push(host.clone());
                resting
                    .extend((seat.report.is_leaving && seat.report.is_idle).then(|| host.clone()));
            }
            seat.is_live() && !(*holder == self.id && report.released.contains(host))
        });

        let mut handover = Handover::default();
        let hosts = latest
            .values()
            .filter(|found| found.skip.is_none())
            .map(Discovery::host);
        let free: BTreeSet<&str> = hosts
            .filter(|host| !holders.contains_key(*host) && !resting.contains(*host))
            .collect();
        handover.gained = free
            .iter()
            .take(report.hosts_wanted)
            .map(|&host| host.to_owned())
            .collect();
        holders.extend(handover.gained.iter().map(|host| (host.clone(), self.id)));
        let is_gained = |host: &str| handover.gained.iter().any(|gained| gained == host);
        let all_records = records(&mut self.store);
        handover.pages = all_records
            .iter()
            .filter(|record| record.outcome.counts_as_page())
            .count() as u64;
        handover.records = all_records
            .into_iter()
            .filter(|record| is_gained(record.host()))
            .collect();
        handover.discoveries = latest
            .values()
            .filter(|found| is_gained(found.host()))
            .cloned()
            .collect();

        let others = || {
            workers
                .iter()
                .filter(|(id, seat)| **id != self.id && seat.is_live())
                .map(|(_, seat)| seat)
        };
        let taken = handover.pages + others().map(|seat| seat.allowed).sum::<u64>();
        handover.pages_allowed = report
            .pages_wanted
            .min(report.max_pages.unwrap_or(0).saturating_sub(taken));
        handover.others_want_hosts = others().any(|seat| seat.report.hosts_wanted > 0);
        handover.is_over = free.is_empty()
            && report.is_idle
            && others().all(|seat| seat.report.is_idle && seat.mail.is_empty());
        let seat = workers.get_mut(&self.id).unwrap();
        seat.allowed = handover.pages_allowed;
        seat.report.is_idle &= handover.gained.is_empty() && seat.mail.is_empty();
        handover.discoveries.append(&mut seat.mail);
        handover.lost = std::mem::take(&mut seat.lost);
        Ok(handover)
    }
}

const HOSTS: usize = 6;
const PAGES: usize = 8;
const DELAY: Duration = Duration::from_millis(20);

/// Each host's pages but its home page are linked only from the host before it.
fn ring() -> Vec<Server> {
    let homes = Arc::new(Mutex::new(Vec::<String>::new()));
    let servers: Vec<_> = (0..HOSTS)
        .map(|host| {
            let homes = Arc::clone(&homes);
            Server::start(move |asked| {
                std::thread::sleep(Duration::from_millis(30));
                let next = homes.lock().unwrap()[(host + 1) % HOSTS].clone();
                Reply::page(
                    &format!("{host}{}", asked.path),
                    (1..PAGES).map(|page| format!("{next}{page}")),
                )
            })
        })
        .collect();
    homes
        .lock()
        .unwrap()
        .extend(servers.iter().map(|server| server.url("/").to_string()));
    servers
}

fn work(
    servers: &[Server],
    lives: [usize; 3],
    tune: fn(CrawlerBuilder) -> CrawlerBuilder,
) -> (usize, Vec<Result<Summary, Error>>) {
    let board = Arc::new(Mutex::new(Board::default()));
    let mut store = board.lock().unwrap().store.clone();
    let start = |(id, life)| {
        let member = Member {
            board: Arc::clone(&board),
            store: store.clone(),
            id,
            life,
        };
        let builder = quick(servers.iter().map(|server| server.url("/")))
            .delay(DELAY)
            .connections(2);
        tune(builder)
            .store(member)
            .build()
            .unwrap()
            .start()
            .unwrap()
    };
    let crawls: Vec<_> = lives.into_iter().enumerate().map(start).collect();
    let summaries = std::thread::scope(|scope| {
        let waits: Vec<_> = crawls
            .into_iter()
            .map(|crawl| scope.spawn(|| crawl.wait()))
            .collect();
        waits.into_iter().map(|wait| wait.join().unwrap()).collect()
    });
    (records(&mut store).len(), summaries)
}

#[test]
fn workers_share_the_hosts_and_fetch_each_page_once_within_the_delay() {
    let servers = ring();
    let (pages, summaries) = work(&servers, [usize::MAX; 3], |builder| builder);
    assert_eq!(pages, HOSTS * PAGES);
    assert!(
        summaries
            .iter()
            .filter(|summary| summary.as_ref().unwrap().progress().requests > 0)
            .count()
            > 1
    );
    for server in &servers {
        assert_eq!(server.paths().len(), PAGES);
        assert!(
            server
                .log()
                .windows(2)
                .all(|pair| pair[1].at - pair[0].at >= DELAY)
        );
    }
}

#[test]
fn a_dead_workers_hosts_go_to_the_others() {
    assert_eq!(
        work(&ring(), [3, usize::MAX, usize::MAX], |builder| builder).0,
        HOSTS * PAGES
    );
}

#[test]
fn the_page_limit_holds_for_all_workers_together() {
    let (pages, summaries) = work(&ring(), [usize::MAX; 3], |builder| builder.max_pages(20));
    assert_eq!(pages, 20);
    assert!(
        summaries
            .into_iter()
            .any(|summary| summary.unwrap().ending() == Ending::PageLimit)
    );
}
