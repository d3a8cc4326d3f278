use std::time::Duration;

use focused_crawler::fetch::FetchError;
use focused_crawler::store::{Outcome, Skip};
use focused_crawler::{HttpFetcher, Scope};

use crate::server::{Reply, Server};
use crate::support::{crawl, gzip, quick, records};

#[test]
fn bodies_are_cut_off_at_their_limits_and_files_are_not_downloaded() {
    let server = Server::start(|asked| match asked.path.as_str() {
        "/" => Reply::page(
            "/",
            [
                "/long",
                "/endless",
                "/bomb",
                "/packed",
                "/film",
                "/paper.PDF",
            ],
        ),
        "/long" => Reply::html(vec![b'a'; 20_001]),
        "/endless" => Reply::html(vec![b'a'; 8192]).endless(),
        "/bomb" => Reply::html(gzip(&vec![b'a'; 500_000])).header("Content-Encoding", "gzip"),
        "/packed" => Reply::html(gzip(&vec![b'a'; 50_000])).header("Content-Encoding", "gzip"),
        "/film" => Reply::of("video/mp4", vec![0; 8192]).endless(),
        _ => Reply::status(404),
    });
    let fetcher = HttpFetcher::builder()
        .max_body_bytes(20_000)
        .max_decompressed_bytes(50_000)
        .build()
        .unwrap();
    let crawled = crawl(quick([server.url("/")]).fetcher(fetcher));
    let outcome = |path| crawled.record(&server.url(path)).outcome;
    assert_eq!(
        outcome("/long"),
        Outcome::Failed(FetchError::TooLarge(20_000))
    );
    assert_eq!(
        outcome("/endless"),
        Outcome::Failed(FetchError::TooLarge(20_000))
    );
    assert_eq!(
        outcome("/bomb"),
        Outcome::Failed(FetchError::TooLarge(50_000))
    );
    assert_eq!(outcome("/film"), Outcome::NotAPage);
    assert_eq!(
        crawled
            .record(&server.url("/packed"))
            .visit
            .body
            .unwrap()
            .len(),
        50_000
    );
    assert_eq!(
        crawled.skip(&server.url("/paper.PDF")),
        Some(Skip::FileType)
    );
}

#[test]
fn a_response_that_drips_is_timed_as_a_whole() {
    let server = Server::start(|_| Reply::html("a").endless());
    let fetcher = HttpFetcher::builder()
        .timeout(Duration::from_millis(100))
        .build()
        .unwrap();
    let crawled = crawl(quick([server.url("/")]).fetcher(fetcher));
    let failure = &crawled.summary.failed_seeds()[0];
    assert_eq!(
        (failure.answered, failure.reason.clone()),
        (false, FetchError::Timeout.to_string())
    );
}

#[test]
fn credentials_go_to_their_own_origin_and_are_not_stored() {
    let other = Server::with_pages(0, "");
    let away = other.url("/");
    let server = Server::start(move |asked| match asked.path.as_str() {
        "/" => Reply::page("/", ["/away"]).header("Set-Cookie", "visit=secret3"),
        "/away" => Reply::redirect(&away),
        _ => Reply::status(404),
    });
    let seed = format!("http://kim:secret1@{}/", server.address)
        .parse()
        .unwrap();
    let fetcher = HttpFetcher::builder()
        .login(&seed)
        .header_for(&seed, "Cookie", "key=secret2")
        .header("From", "kim@a.test");
    let mut crawled = crawl(
        quick([seed])
            .scope(Scope::any())
            .fetcher(fetcher.build().unwrap()),
    );

    let last = server.log().pop().unwrap();
    assert_eq!(last.header("authorization"), Some("Basic a2ltOnNlY3JldDE="));
    assert_eq!(last.header("cookie"), Some("key=secret2; visit=secret3"));
    assert_eq!(other.log().len(), 2);
    for asked in other.log() {
        assert_eq!(
            (
                asked.header("authorization"),
                asked.header("cookie"),
                asked.header("from")
            ),
            (None, None, Some("kim@a.test"))
        );
    }
    assert_eq!(records(&mut crawled.store).len(), 3);
    assert!(!format!("{:?}", crawled.store).contains("secret"));
}

#[test]
fn a_redirect_that_sets_a_cookie_may_come_back_once() {
    let server = Server::start(
        |asked| match (asked.path.as_str(), asked.header("cookie")) {
            ("/", None) => Reply::redirect("/consent"),
            ("/consent", _) => Reply::redirect("/").header("Set-Cookie", "seen=1"),
            (path, _) => Reply::leaf(path),
        },
    );
    assert_eq!(crawl(quick([server.url("/")])).pages(), ["/"]);
}

#[test]
fn a_wide_crawl_does_not_keep_a_connection_to_every_host() {
    use std::net::SocketAddr;

    struct Everywhere(SocketAddr);
    impl focused_crawler::fetch::Resolver for Everywhere {
        fn resolve<'a>(
            &'a self,
            _: &'a str,
        ) -> focused_crawler::BoxFuture<'a, std::io::Result<Vec<SocketAddr>>> {
            Box::pin(async { Ok(vec![self.0]) })
        }
    }
    let server = Server::start(|asked| Reply::leaf(asked.header("host").unwrap()));
    let fetcher = HttpFetcher::builder()
        .resolver(Everywhere(server.address))
        .build()
        .unwrap();
    let seeds = (0..400).map(|number| format!("http://h{number}.test/").parse().unwrap());
    let mut running = quick(seeds)
        .fetcher(fetcher)
        .build()
        .unwrap()
        .start()
        .unwrap();
    assert_eq!(running.blocking_iter().take(380).count(), 380);
    assert!(server.connections() < 300, "{}", server.connections());
}
