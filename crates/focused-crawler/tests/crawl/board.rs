//! The plainest store that keeps the contract of `Leases`, so that workers are tested with no server.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use focused_crawler::store::{Batch, Detail, Discovery, Handover, Leases, MemoryStore, Report};
use focused_crawler::{Error, Record, Store};

use crate::support::records;

const LEASE: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Board {
    members: usize,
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

pub struct Member {
    board: Arc<Mutex<Board>>,
    store: MemoryStore,
    id: usize,
}

impl Member {
    pub fn join(board: &Arc<Mutex<Board>>) -> Self {
        let Board { members, store, .. } = &mut *board.lock().unwrap();
        *members += 1;
        Self {
            board: Arc::clone(board),
            store: store.clone(),
            id: *members,
        }
    }
}

impl Seat {
    fn is_live(&self) -> bool {
        !self.report.is_leaving && self.seen.is_some_and(|seen| seen.elapsed() < LEASE)
    }
}

impl Store for Member {
    fn commit(&mut self, mut batch: Batch) -> Result<(), Error> {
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
        if !workers.contains_key(&self.id) {
            resting.clear();
        }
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
        handover.relevant = all_records
            .iter()
            .filter(|record| record.is_relevant())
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
            && handover.pages_allowed == 0
            && others().all(|seat| seat.report.is_idle && seat.mail.is_empty());
        let seat = workers.get_mut(&self.id).unwrap();
        seat.allowed = handover.pages_allowed;
        seat.report.is_idle &=
            handover.gained.is_empty() && seat.mail.is_empty() && seat.allowed == 0;
        handover.discoveries.append(&mut seat.mail);
        handover.lost = std::mem::take(&mut seat.lost);
        Ok(handover)
    }
}
