//! Sites that start to refuse the crawl.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use focused_crawler::{Ending, WarningKind};

use crate::server::{Reply, Server};
use crate::support::{crawl, mock, quick, resume};

fn wide(path: &str) -> Reply {
    Reply::page(
        path,
        (0..if path == "/" { 200 } else { 0 }).map(|number| format!("/{number}")),
    )
}

/// Refuses the requests whose numbers lie from 50 to the returned end.
fn blocking(refusal: Reply) -> (Server, Arc<AtomicUsize>) {
    let (count, end) = (AtomicUsize::new(0), Arc::new(AtomicUsize::new(usize::MAX)));
    let until = Arc::clone(&end);
    let server = Server::start(move |asked| match count.fetch_add(1, Ordering::SeqCst) {
        number if (50..until.load(Ordering::SeqCst)).contains(&number) => refusal.clone(),
        _ => wide(&asked.path),
    });
    (server, end)
}

#[test]
fn a_block_leaves_the_queue_to_the_next_run_which_loses_nothing() {
    for refusal in [
        Reply::status(403),
        Reply::status(401),
        Reply::status(403).header("Retry-After", "0"),
    ] {
        let (server, end) = blocking(refusal);
        let first = crawl(quick([server.url("/")]));
        assert!(server.log().len() < 50 + 15, "{}", server.log().len());
        assert_eq!(first.summary.ending(), Ending::HostsUnavailable);
        assert_eq!(first.warnings(), [(WarningKind::Blocked, 1, true)]);
        end.store(0, Ordering::SeqCst);
        let second = resume(quick([server.url("/")]), &first.store);
        assert_eq!(
            (second.pages().len(), second.summary.progress().failed),
            (201, 0)
        );
    }
}

#[test]
fn a_long_retry_after_ends_the_run_and_holds_for_the_next() {
    let (server, _) = blocking(Reply::status(403).header("Retry-After", "7200"));
    let first = crawl(quick([server.url("/")]).connections(1));
    let second = resume(quick([server.url("/")]), &first.store);
    assert_eq!(
        (server.log().len(), second.summary.ending()),
        (51, Ending::HostsUnavailable)
    );
    assert_eq!(second.summary.progress().failed, 1);
}

#[test]
fn a_block_that_is_lifted_within_the_run_costs_no_page() {
    let (server, end) = blocking(Reply::status(403));
    end.store(56, Ordering::SeqCst);
    let crawled = crawl(quick([server.url("/")]).connections(1));
    assert_eq!((crawled.pages().len(), crawled.warnings()), (201, vec![]));
    assert_eq!(
        (
            crawled.summary.progress().failed,
            crawled.summary.progress().errors
        ),
        (0, 0)
    );
}

#[test]
fn a_forbidden_section_is_no_block_and_its_failures_are_counted_until_they_are_retried() {
    let guarded = |path: &str| match path[1..].parse() {
        Ok(20..80) => Reply::status(403),
        Ok(100) => Reply::status(404),
        _ => wide(path),
    };
    let first = crawl(mock(guarded));
    assert_eq!((first.pages().len(), first.warnings()), (140, vec![]));
    let idle = resume(mock(wide), &first.store).summary.progress();
    assert_eq!((idle.requests, idle.errors, idle.failed), (0, 0, 61));
    let last = resume(mock(wide).retry_failed(true), &first.store)
        .summary
        .progress();
    assert_eq!((last.requests, last.pages, last.failed), (1 + 61, 201, 0));
}
