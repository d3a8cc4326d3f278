use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Barrier, Mutex, mpsc};
use std::time::{Duration, Instant, SystemTime};

use focused_crawler::Ending;
use focused_crawler::store::{Outcome, Skip};

use crate::server::{Reply, Server};
use crate::support::{crawl, quick, resume};

fn gaps(server: &Server) -> Vec<Duration> {
    server
        .log()
        .windows(2)
        .map(|pair| pair[1].at - pair[0].at)
        .collect()
}

#[test]
fn robots_txt_is_read_first_and_for_the_users_own_agent() {
    let server = Server::with_pages(
        3,
        "User-agent: *\nDisallow: /0\n\nUser-agent: kimbot\nDisallow: /1\n",
    );
    let crawled = crawl(quick([server.url("/")]).user_agent("KimBot/2 (research)"));
    assert_eq!(server.log()[0].path, "/robots.txt");
    assert_eq!(server.paths(), ["/", "/0", "/2"]);
    assert!(
        server
            .log()
            .iter()
            .all(|asked| asked.header("user-agent") == Some("KimBot/2 (research)"))
    );
    assert_eq!(crawled.skip(&server.url("/1")), Some(Skip::Robots));
}

#[test]
fn a_missing_robots_txt_allows_all_and_a_failing_one_nothing() {
    for (status, pages) in [(404, 1), (403, 1), (429, 0), (500, 0), (503, 0)] {
        let server = Server::start(move |asked| {
            if asked.path == "/" {
                Reply::leaf("/")
            } else {
                Reply::status(status)
            }
        });
        let crawled = crawl(quick([server.url("/")]));
        assert_eq!(server.paths().len(), pages, "{status}");
        assert_eq!(crawled.summary.failed_seeds().len(), 1 - pages, "{status}");
    }
}

#[test]
fn a_host_whose_robots_txt_recovers_is_crawled_by_the_next_run() {
    let server = Server::start(|asked| match asked.path.as_str() {
        "/robots.txt" => Reply::status(if asked.repeat < 4 { 503 } else { 404 }),
        path => Reply::leaf(path),
    });
    let first = crawl(quick([server.url("/")]));
    assert_eq!(first.summary.ending(), Ending::HostsUnavailable);
    assert_eq!(
        resume(quick([server.url("/")]), &first.store).pages(),
        ["/"]
    );
}

#[test]
fn robots_txt_is_followed_through_five_redirects_to_another_host() {
    let rules = Server::start(|asked| match asked.path[1..].parse::<u8>().unwrap() {
        5 => Reply::text("User-agent: *\nDisallow: /private"),
        hop => Reply::redirect(format!("/{}", hop + 1)),
    });
    let first_hop = rules.url("/1");
    let server = Server::start(move |asked| match asked.path.as_str() {
        "/robots.txt" => Reply::redirect(&first_hop),
        path => Reply::page(path, ["/private", "/open"]),
    });
    crawl(quick([server.url("/")]));
    assert_eq!(server.paths(), ["/", "/open"]);
}

#[test]
fn the_longer_of_the_delay_and_the_crawl_delay_holds() {
    for (delay, robots) in [
        (60, "User-agent: *\nCrawl-delay: 0.01"),
        (0, "User-agent: *\nCrawl-delay: 0.06"),
    ] {
        let server = Server::with_pages(3, robots);
        crawl(quick([server.url("/")]).delay(Duration::from_millis(delay)));
        assert_eq!(gaps(&server).len(), 4);
        assert!(
            gaps(&server).iter().all(|gap| gap.as_millis() >= 60),
            "{:?}",
            gaps(&server)
        );
    }
}

#[test]
fn with_no_delay_a_host_gets_several_connections_and_no_more() {
    let (open, most) = (AtomicUsize::new(0), Arc::new(AtomicUsize::new(0)));
    let (seen, three) = (Arc::clone(&most), Barrier::new(3));
    let server = Server::start(move |asked| match asked.path.as_str() {
        "/robots.txt" => Reply::status(404),
        "/" => Reply::page("/", (0..12).map(|number| format!("/{number}"))),
        path => {
            seen.fetch_max(open.fetch_add(1, Ordering::SeqCst) + 1, Ordering::SeqCst);
            three.wait();
            open.fetch_sub(1, Ordering::SeqCst);
            Reply::leaf(path)
        }
    });
    assert_eq!(
        crawl(quick([server.url("/")]).connections_per_host(3))
            .pages()
            .len(),
        13
    );
    assert_eq!(most.load(Ordering::SeqCst), 3);
}

#[test]
fn a_slow_host_does_not_hold_up_the_others() {
    let (release, released) = mpsc::channel::<()>();
    let released = Mutex::new(released);
    let slow = Server::start(move |asked| {
        let _ = released.lock().unwrap().recv();
        Reply::leaf(&asked.path)
    });
    let fast = Server::with_pages(20, "");
    let mut running = quick([slow.url("/slow"), fast.url("/")])
        .build()
        .unwrap()
        .start()
        .unwrap();
    assert_eq!(
        running
            .blocking_iter()
            .take(21)
            .filter(|record| record.host() == fast.address.to_string())
            .count(),
        21
    );
    drop(release);
    assert_eq!(running.wait().unwrap().progress().pages, 22);
}

#[test]
fn failures_are_tried_again_after_waits_that_grow() {
    let server = Server::start(|asked| match asked.path.as_str() {
        "/" if asked.repeat < 3 => Reply::status([429, 503, 502][asked.repeat]),
        "/" => Reply::page("/", ["/broken"]),
        "/broken" => Reply::status(500),
        _ => Reply::status(404),
    });
    let crawled = crawl(quick([server.url("/")]).back_off(Duration::from_millis(20)));
    let gaps = gaps(&server);
    assert!(
        gaps[1].as_millis() >= 20 && gaps[2].as_millis() >= 40 && gaps[3].as_millis() >= 80,
        "{gaps:?}"
    );
    assert_eq!(crawled.pages(), ["/"]);
    assert_eq!(
        crawled.record(&server.url("/broken")).outcome,
        Outcome::HttpError
    );
    assert_eq!(
        server
            .paths()
            .iter()
            .filter(|path| *path == "/broken")
            .count(),
        3
    );
}

#[test]
fn retry_after_outlasts_a_restart() {
    for is_date in [false, true] {
        let server = Server::start(move |asked| match asked.path.as_str() {
            "/" if asked.repeat == 0 => {
                let date = httpdate::fmt_http_date(SystemTime::now() + Duration::from_secs(2));
                Reply::status(429).header("Retry-After", if is_date { &date } else { "1" })
            }
            path => Reply::leaf(path),
        });
        let began = Instant::now();
        let first = crawl(quick([server.url("/")]).max_wait(Duration::ZERO));
        assert_eq!(
            resume(quick([server.url("/")]), &first.store).pages(),
            ["/"]
        );
        assert!(server.log()[2].at - began >= Duration::from_secs(1));
    }
}

#[test]
fn a_host_that_keeps_failing_is_left_with_its_links_queued() {
    let is_down = Arc::new(std::sync::atomic::AtomicBool::new(true));
    let down = Arc::clone(&is_down);
    let server = Server::start(move |asked| match asked.path.as_str() {
        "/robots.txt" => Reply::status(404),
        "/" => Reply::page("/", (0..100).map(|number| format!("/{number}"))),
        _ if down.load(Ordering::SeqCst) => Reply::status(503),
        path => Reply::leaf(path),
    });
    let builder = || quick([server.url("/")]).back_off(Duration::from_micros(50));
    let first = crawl(builder());
    assert_eq!(first.summary.ending(), Ending::HostsUnavailable);
    assert!(server.paths().len() < 40);
    is_down.store(false, Ordering::SeqCst);
    assert_eq!(resume(builder(), &first.store).pages().len(), 101);
}

#[test]
fn nofollow_and_noindex_hold_in_links_tags_and_headers() {
    let server = Server::start(|asked| match asked.path.as_str() {
        "/" => Reply::html(
            "<a rel=nofollow href=/no1>x</a><a href=/a>x</a><a href=/b>x</a><a href=/c>x</a><a href=/d>x</a>",
        ),
        "/a" => Reply::html("<meta name=robots content=nofollow><a href=/no2>x</a>"),
        "/b" => {
            Reply::html("<meta name=ROBOTS content=NOINDEX><title>secret</title><a href=/e>x</a>")
        }
        "/c" => Reply::page("/c", ["/no3"]).header("X-Robots-Tag", "evoforage: noindex, nofollow"),
        "/d" => Reply::leaf("/d").header("X-Robots-Tag", "otherbot: noindex"),
        path => Reply::leaf(path),
    });
    let crawled = crawl(quick([server.url("/")]));
    assert_eq!(server.paths(), ["/", "/a", "/b", "/c", "/d", "/e"]);
    assert_eq!(crawled.pages(), ["/", "/a", "/d", "/e"]);
    assert_eq!(crawled.skip(&server.url("/no1")), Some(Skip::NoFollow));
    let hidden = crawled.record(&server.url("/b"));
    assert_eq!(
        (
            hidden.outcome,
            hidden.visit.body,
            hidden.visit.title.as_str()
        ),
        (Outcome::NoIndex, None, "")
    );
}
