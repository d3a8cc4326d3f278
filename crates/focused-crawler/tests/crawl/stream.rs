use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use focused_crawler::fetch::{FetchError, Request, Response};
use focused_crawler::store::{MemoryStore, Outcome};
use focused_crawler::visit::Visit;
use focused_crawler::{BoxFuture, Ending, Fetcher, LocalVisitor, Visitor};
use futures_util::StreamExt;

use crate::server::Reply;
use crate::support::{Mock, crawl, mock, quick, resume, url};

fn wide(path: &str) -> Reply {
    Reply::page(
        path,
        (0..if path == "/" { 500 } else { 0 }).map(|number| format!("/{number}")),
    )
}

#[tokio::test]
async fn the_stream_yields_every_page_once() {
    let mut running = mock(wide).build().unwrap().start().unwrap();
    let urls: Vec<String> = running.by_ref().map(|record| record.url).collect().await;
    assert_eq!(
        (
            urls.len(),
            urls.iter().collect::<std::collections::HashSet<_>>().len()
        ),
        (501, 501)
    );
    assert_eq!(running.finish().await.unwrap().ending(), Ending::Exhausted);
}

#[test]
fn an_unread_stream_pauses_the_crawl_and_a_cancelled_one_resumes() {
    let (fetched, store) = (Arc::new(AtomicUsize::new(0)), MemoryStore::new());
    let counter = Arc::clone(&fetched);
    let site = move |path: &str| {
        counter.fetch_add(1, Ordering::SeqCst);
        wide(path)
    };
    let mut running = mock(site)
        .store(store.clone())
        .build()
        .unwrap()
        .start()
        .unwrap();
    running.blocking_iter().next().unwrap();
    std::thread::sleep(Duration::from_millis(300));
    assert!(fetched.load(Ordering::SeqCst) <= 65);
    running.monitor().cancel();
    let summary = running.wait().unwrap();
    assert!(summary.ending() == Ending::Cancelled && summary.progress().pages < 501);
    assert_eq!(resume(mock(wide), &store).pages().len(), 501);
}

#[test]
fn a_relevance_that_panics_costs_one_page() {
    let judge = |page: &page_features::Page| {
        assert_ne!(page.title(), "/7");
        focused_crawler::Verdict::new(true, 1.0)
    };
    let crawled = crawl(mock(wide).relevance(judge));
    assert_eq!(crawled.pages().len(), 500);
    let record = crawled.record(&url("http://mock.test/7"));
    assert!(matches!(record.outcome, Outcome::Failed(_)));
    assert!(record.describe().contains("left != right"), "{record:?}");
}

/// Takes three batches, drops half of the last, and then leaves the crawl to fetch one by one.
struct Tiring(LocalVisitor, Arc<AtomicUsize>);

impl Visitor for Tiring {
    fn visit<'a>(&'a self, request: &'a Request) -> BoxFuture<'a, Result<Visit, FetchError>> {
        self.0.visit(request)
    }

    fn batch_size(&self, _: &str) -> Option<usize> {
        (self.1.load(Ordering::SeqCst) < 1 + 20 + 10).then_some(20)
    }

    fn visit_batch<'a>(
        &'a self,
        requests: &'a [Request],
    ) -> BoxFuture<'a, Vec<Result<Visit, FetchError>>> {
        let taken = &requests[..if self.1.load(Ordering::SeqCst) > 1 {
            10
        } else {
            requests.len()
        }];
        self.1.fetch_add(taken.len(), Ordering::SeqCst);
        self.0.visit_batch(taken)
    }
}

#[test]
fn a_visitor_may_take_batches_and_hand_them_back() {
    let in_batches = Arc::new(AtomicUsize::new(0));
    let visitor = Tiring(LocalVisitor::new(Mock(wide)), Arc::clone(&in_batches));
    assert_eq!(
        crawl(quick([url("http://mock.test/")]).visitor(visitor))
            .pages()
            .len(),
        501
    );
    assert_eq!(in_batches.load(Ordering::SeqCst), 31);
}

/// Answers the first page, and says when it is asked for another, which it answers a moment after `cancelled`.
struct Stalling(
    std::sync::mpsc::Sender<()>,
    Arc<std::sync::atomic::AtomicBool>,
);

impl Fetcher for Stalling {
    fn fetch<'a>(&'a self, request: &'a Request) -> BoxFuture<'a, Result<Response, FetchError>> {
        Box::pin(async move {
            if request.url().path() == "/0" {
                self.0.send(()).unwrap();
                while !self.1.load(Ordering::SeqCst) {
                    tokio::time::sleep(Duration::from_millis(5)).await;
                }
                tokio::time::sleep(Duration::from_millis(400)).await;
            }
            Mock(wide).fetch(request).await
        })
    }
}

#[test]
fn dropping_a_crawl_commits_and_waits_for_no_request() {
    let ((sender, asked), flag, store) = (
        std::sync::mpsc::channel(),
        Arc::default(),
        MemoryStore::new(),
    );
    let fetcher: Arc<dyn Fetcher> = Arc::new(Stalling(sender, Arc::clone(&flag)));
    let builder = quick([url("http://mock.test/")])
        .fetcher(fetcher)
        .cancel_flag(flag);
    let running = builder
        .connections(1)
        .store(store.clone())
        .build()
        .unwrap()
        .start()
        .unwrap();
    asked.recv().unwrap();
    drop(running);
    assert_eq!(crate::support::records(&mut store.clone()).len(), 1);
}
