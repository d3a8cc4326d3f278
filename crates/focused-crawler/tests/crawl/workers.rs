//! Several workers on one crawl: one suite for every shared store.

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use focused_crawler::status::Status;
use focused_crawler::store::{Batch, Detail, Discovery, Leases};
use focused_crawler::{CrawlerBuilder, Ending, Error, Record, Store, Summary, Target};

use crate::board::Member;
use crate::server::{Reply, Server};
use crate::support::{quick, records};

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

/// Gives another way into one and the same crawl each time.
type Open<'a> = &'a dyn Fn() -> Box<dyn Store>;

/// A store that fails after so many records, so that its worker leaves without a word.
struct Mortal {
    store: Box<dyn Store>,
    life: usize,
}

impl Store for Mortal {
    fn commit(&mut self, batch: Batch) -> Result<(), Error> {
        let left = self.life.checked_sub(batch.records.len());
        self.life = left.ok_or_else(|| Error::store("a test", "died"))?;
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
        self.store.leases()
    }
}

const IMMORTAL: [usize; 3] = [usize::MAX; 3];

fn work(
    open: Open<'_>,
    servers: &[Server],
    lives: [usize; 3],
    tune: impl Fn(CrawlerBuilder) -> CrawlerBuilder,
) -> (usize, [Result<Summary, Error>; 3]) {
    let crawlers = lives.map(|life| {
        let builder = quick(servers.iter().map(|server| server.url("/")));
        let store = Mortal {
            store: open(),
            life,
        };
        tune(builder.delay(DELAY).connections(2))
            .store(store)
            .build()
            .unwrap()
    });
    let summaries = std::thread::scope(|scope| {
        crawlers
            .map(|crawler| scope.spawn(|| crawler.run()))
            .map(|worker| worker.join().unwrap())
    });
    (records(&mut open()).len(), summaries)
}

fn assert_polite_and_complete(servers: &[Server]) {
    for server in servers {
        assert_eq!(server.paths().len(), PAGES);
        assert!(
            server
                .log()
                .windows(2)
                .all(|pair| pair[1].at - pair[0].at >= DELAY)
        );
    }
}

fn workers_share_the_hosts_and_fetch_each_page_once_within_the_delay(open: Open<'_>) {
    let servers = ring();
    let (pages, summaries) = work(open, &servers, IMMORTAL, |builder| builder);
    assert_eq!(pages, HOSTS * PAGES);
    let counts = summaries.map(|summary| summary.unwrap().progress());
    assert!(counts.iter().filter(|counts| counts.requests > 0).count() > 1);
    assert!(counts.iter().any(|counts| counts.pages == pages as u64));
    assert_polite_and_complete(&servers);
}

fn a_dead_workers_hosts_go_to_the_others(open: Open<'_>) {
    let (pages, summaries) = work(open, &ring(), [3, 3, usize::MAX], |builder| builder);
    assert!(summaries.iter().any(Result::is_err));
    assert_eq!(pages, HOSTS * PAGES);
}

fn the_page_limit_holds_for_all_workers_and_may_be_raised(open: Open<'_>) {
    let servers = ring();
    let (pages, summaries) = work(open, &servers, IMMORTAL, |builder| builder.max_pages(20));
    assert_eq!(pages, 20);
    assert!(
        summaries
            .map(|summary| summary.unwrap().ending())
            .contains(&Ending::PageLimit)
    );
    assert_eq!(
        work(open, &servers, IMMORTAL, |builder| builder).0,
        HOSTS * PAGES
    );
    assert_polite_and_complete(&servers);
}

fn pages_that_a_full_site_cannot_use_go_to_other_workers(open: Open<'_>) {
    let limits = |builder: CrawlerBuilder| builder.max_pages(23).max_pages_per_site(4);
    assert_eq!(work(open, &ring(), IMMORTAL, limits).0, 23);
}

fn a_target_counts_the_pages_of_all_workers(open: Open<'_>) {
    let slowly = |builder: CrawlerBuilder| builder.delay(15 * DELAY).target(Target::Pages(18));
    let (pages, _) = work(open, &ring(), IMMORTAL, slowly);
    assert!((18..HOSTS * PAGES).contains(&pages), "{pages}");
    assert_eq!(
        Status::read(&mut open()).unwrap().ending,
        Some(Ending::TargetMet)
    );
}

macro_rules! suite {
    ($($case:ident),*) => {
        mod on_a_board {
            $(#[test]
            fn $case() {
                let board = Default::default();
                super::$case(&|| Box::new(super::Member::join(&board)));
            })*
        }

        #[cfg(feature = "postgres")]
        mod in_postgres {
            $(#[test]
            fn $case() {
                if let Some(schema) = crate::postgres::Schema::new() {
                    super::$case(&|| Box::new(schema.open()));
                }
            })*
        }
    };
}

suite!(
    workers_share_the_hosts_and_fetch_each_page_once_within_the_delay,
    a_dead_workers_hosts_go_to_the_others,
    the_page_limit_holds_for_all_workers_and_may_be_raised,
    pages_that_a_full_site_cannot_use_go_to_other_workers,
    a_target_counts_the_pages_of_all_workers
);
