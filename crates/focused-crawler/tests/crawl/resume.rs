use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use focused_crawler::policy::{Candidate, Observation, Rescore};
use focused_crawler::store::{Batch, Detail, Discovery, MemoryStore};
use focused_crawler::{Ending, Error, LinkPolicy, Record, Store, Verdict};

use crate::server::{Reply, Server};
use crate::support::{crawl, mock, quick, records, resume};

fn tree(path: &str) -> Reply {
    let number: usize = path[1..].parse().unwrap_or(0);
    Reply::page(
        path,
        (1..=3)
            .map(|step| number * 3 + step)
            .filter(|&child| child < 400)
            .map(|child| format!("/{child}")),
    )
}

#[test]
fn the_page_limit_counts_over_all_runs_and_a_finished_crawl_fetches_nothing() {
    let server = Server::with_pages(9, "");
    let first = crawl(quick([server.url("/")]).max_pages(4));
    resume(quick([server.url("/")]).max_pages(4), &first.store);
    assert_eq!(server.log().len(), 1 + 4);
    resume(quick([server.url("/")]), &first.store);
    let last = resume(quick([server.url("/")]), &first.store);
    assert_eq!(
        (
            server.log().len(),
            last.summary.progress().pages,
            last.summary.ending()
        ),
        (2 + 10, 10, Ending::Exhausted)
    );
}

/// Its order hangs on everything that it has seen.
#[derive(Default)]
struct Moody(usize);

impl LinkPolicy for Moody {
    fn observe(&mut self, page: &Observation<'_>, rescore: &mut Rescore) {
        self.0 = (self.0 * 31
            + page.url.len()
            + page.links.len()
            + usize::from(page.verdict.unwrap().relevant))
            % 1009;
        rescore.all();
    }

    fn priority(&self, link: Candidate) -> f32 {
        (link.id.index() * (self.0 + 1) % 97) as f32
    }
}

#[test]
fn a_resumed_policy_goes_on_as_if_never_stopped() {
    let judge = |page: &page_features::Page| Verdict::new(page.title().ends_with('1'), 0.5);
    let builder = |pages| {
        mock(tree)
            .relevance(judge)
            .policy(Moody::default())
            .connections(1)
            .max_pages(pages)
    };
    let order = |store: &mut MemoryStore| {
        records(store)
            .into_iter()
            .map(|record| record.url)
            .collect::<Vec<_>>()
    };
    let mut store = MemoryStore::new();
    for pages in [7, 30, 120] {
        resume(builder(pages), &store);
    }
    assert_eq!(order(&mut store), order(&mut crawl(builder(120)).store));
    assert_ne!(
        order(&mut store),
        order(&mut crawl(mock(tree).connections(1).max_pages(120)).store)
    );
}

#[test]
fn another_relevance_is_refused() {
    let first = crawl(mock(tree).max_pages(2));
    let judge = |_: &page_features::Page| Verdict::new(false, 0.0);
    let error = mock(tree)
        .relevance(judge)
        .store(first.store)
        .build()
        .unwrap()
        .start()
        .unwrap_err();
    assert!(matches!(error, Error::DifferentRelevance { .. }));
}

/// Takes so many records, and then no more.
struct SmallDisk(MemoryStore, usize);

impl Store for SmallDisk {
    fn commit(&mut self, batch: Batch) -> Result<(), Error> {
        self.1 = self
            .1
            .checked_sub(batch.records.len())
            .ok_or_else(|| Error::store("here", "the disk is full"))?;
        self.0.commit(batch)
    }

    fn notes(&mut self, prefix: &str) -> Result<Vec<(String, String)>, Error> {
        self.0.notes(prefix)
    }

    fn discoveries(
        &mut self,
        each: &mut dyn FnMut(Discovery) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        self.0.discoveries(each)
    }

    fn records(
        &mut self,
        detail: Detail,
        each: &mut dyn FnMut(Record) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        self.0.records(detail, each)
    }

    fn record(&mut self, url: &str, detail: Detail) -> Result<Option<Record>, Error> {
        self.0.record(url, detail)
    }
}

#[test]
fn a_full_disk_costs_at_most_fifty_pages() {
    let (fetched, store) = (Arc::new(AtomicUsize::new(0)), MemoryStore::new());
    let builder = || {
        let fetched = Arc::clone(&fetched);
        let counted = move |path: &str| {
            fetched.fetch_add(1, Ordering::SeqCst);
            tree(path)
        };
        mock(counted).connections_per_host(32)
    };
    let error = builder()
        .store(SmallDisk(store.clone(), 150))
        .build()
        .unwrap()
        .run()
        .unwrap_err();
    assert!(matches!(error, Error::Store { .. }));
    assert_eq!(resume(builder(), &store).pages().len(), 400);
    assert!((401..=450).contains(&fetched.load(Ordering::SeqCst)));
}

#[test]
fn a_refresh_asks_conditionally_and_takes_in_what_changed() {
    let edition = Arc::new(Mutex::new(1));
    let current = Arc::clone(&edition);
    let server =
        Server::start(
            move |asked| match (asked.path.as_str(), *current.lock().unwrap()) {
                ("/", _) if asked.header("if-none-match") == Some("\"home\"") => Reply::status(304),
                ("/", _) => Reply::page("/", ["/dated", "/changes", "/goes", "/ails"])
                    .header("ETag", "\"home\""),
                ("/dated", _) if asked.header("if-modified-since").is_some() => Reply::status(304),
                ("/dated", _) => {
                    Reply::leaf("/dated").header("Last-Modified", "Mon, 01 Jan 2024 00:00:00 GMT")
                }
                ("/changes", 2) => Reply::page("changed", ["/new"]),
                ("/goes", 2) => Reply::status(410),
                ("/ails", 2) => Reply::status(500),
                (path, _) => Reply::leaf(path),
            },
        );
    let first = crawl(quick([server.url("/")]));
    *edition.lock().unwrap() = 2;
    for _ in 0..2 {
        let again = resume(quick([server.url("/")]).refresh(true), &first.store);
        assert_eq!(again.pages(), ["/", "/ails", "/changes", "/dated", "/new"]);
        assert_eq!(again.summary.progress().unchanged, 2);
        assert_eq!(again.record(&server.url("/changes")).visit.title, "changed");
        assert!(again.record(&server.url("/dated")).visit.body.is_some());
    }
}

#[test]
fn a_page_that_changes_in_the_second_of_its_fetch_is_not_taken_for_unchanged() {
    const NOW: &str = "Mon, 01 Jan 2024 00:00:00 GMT";
    let edition = Arc::new(Mutex::new("first"));
    let current = Arc::clone(&edition);
    let server = Server::start(move |asked| match asked.header("if-modified-since") {
        Some(NOW) => Reply::status(304),
        _ => Reply::leaf(*current.lock().unwrap())
            .header("Last-Modified", NOW)
            .header("Date", NOW),
    });
    let first = crawl(quick([server.url("/")]));
    *edition.lock().unwrap() = "second";
    let again = resume(quick([server.url("/")]).refresh(true), &first.store);
    assert_eq!(again.record(&server.url("/")).visit.title, "second");
    assert_eq!(again.summary.progress().unchanged, 0);

    let third = resume(quick([server.url("/")]).refresh(true), &first.store);
    assert_eq!(third.summary.progress().unchanged, 1);
}

#[test]
fn a_refresh_is_not_stopped_by_a_spent_budget() {
    let first = crawl(mock(tree).max_pages(5));
    let again = resume(mock(tree).max_pages(5).refresh(true), &first.store);
    assert_eq!(
        (again.summary.progress().requests, again.pages().len()),
        (1 + 5, 5)
    );
}
