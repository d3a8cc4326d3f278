use std::time::Duration;

use focused_crawler::store::Skip;
use focused_crawler::{Ending, Scope, Url};

use crate::server::{Reply, Server};
use crate::support::{crawl, mock, quick, resolving, resume, url};

#[test]
fn scope_and_robots_txt_hold_on_every_redirect_hop() {
    let outside = Server::with_pages(0, "");
    let away = outside.url("/");
    let server = Server::start(move |asked| match asked.path.as_str() {
        "/robots.txt" => Reply::text("User-agent: *\nDisallow: /private"),
        "/" => Reply::page("/", ["/a", "/b", "/c", "/end", away.as_str()]),
        "/a" => Reply::redirect("/a2"),
        "/a2" => Reply::redirect(away.join("/moved").unwrap()),
        "/b" => Reply::redirect("/private"),
        "/c" => Reply::redirect("/end"),
        path => Reply::leaf(path),
    });
    let crawled = crawl(quick([server.url("/")]));
    assert_eq!(server.paths(), ["/", "/a", "/a2", "/b", "/c", "/end"]);
    assert!(outside.log().is_empty());
    assert_eq!(crawled.skip(&outside.url("/moved")), Some(Skip::OutOfScope));
}

#[test]
fn a_seed_carries_the_scope_to_its_www_twin_and_nowhere_else() {
    let www = Server::with_pages(3, "");
    let bare = Server::start(|asked| Reply::redirect(format!("http://www.a.test{}", asked.path)));
    let builder = |seed| {
        quick([url(seed)]).fetcher(resolving([
            ("a.test", bare.address),
            ("b.test", bare.address),
            ("www.a.test", www.address),
        ]))
    };
    let begun = crawl(builder("http://a.test/").max_pages(2));
    assert_eq!(
        resume(builder("http://a.test/"), &begun.store).pages(),
        ["/", "/0", "/1", "/2"]
    );

    let elsewhere = crawl(builder("http://b.test/"));
    let message = elsewhere.summary.failed_seeds()[0].to_string();
    assert_eq!(
        message,
        "the seed http://b.test/ gives no page: it redirects to http://www.a.test/: out of scope"
    );
}

#[test]
fn the_domain_scope_takes_in_subdomains() {
    let server = Server::start(|asked| {
        Reply::page(
            asked.header("host").unwrap(),
            ["http://cs.a.test/cs", "http://b.test/b"],
        )
    });
    let fetcher =
        resolving(["www.a.test", "cs.a.test", "b.test"].map(|name| (name, server.address)));
    assert_eq!(
        crawl(
            quick([url("http://www.a.test/")])
                .scope(Scope::domain())
                .fetcher(fetcher)
        )
        .pages(),
        ["/", "/cs"]
    );
}

#[test]
fn a_shorter_way_found_late_brings_links_within_the_depth_limit() {
    struct DeepestFirst;
    impl focused_crawler::LinkPolicy for DeepestFirst {
        fn priority(&self, link: focused_crawler::policy::Candidate) -> f32 {
            link.depth as f32
        }
    }
    let site = |path: &str| match path {
        "/" => Reply::page(path, ["/a", "/short"]),
        "/a" => Reply::page(path, ["/b"]),
        "/b" | "/short" => Reply::page(path, ["/c"]),
        _ => Reply::page(path, [format!("{path}c")]),
    };
    let crawled = crawl(mock(site).policy(DeepestFirst).connections(1).max_depth(3));
    assert_eq!(crawled.pages(), ["/", "/a", "/b", "/c", "/cc", "/short"]);
    assert_eq!(
        crawled.skip(&url("http://mock.test/ccc")),
        Some(Skip::TooDeep)
    );
    assert_eq!(
        resume(mock(site).max_depth(4), &crawled.store)
            .pages()
            .len(),
        7
    );
}

#[test]
fn a_url_filter_refuses_links() {
    let crawled = crawl(
        mock(|path| Reply::page(path, ["/people", "/events"]))
            .url_filter(|url: &Url| url.path() != "/events"),
    );
    assert_eq!(crawled.pages(), ["/", "/people"]);
    assert_eq!(
        crawled.skip(&url("http://mock.test/events")),
        Some(Skip::Filtered)
    );
}

#[test]
fn sites_share_the_page_budget_whatever_their_speed_and_size() {
    let (fast, small) = (Server::with_pages(200, ""), Server::with_pages(1, ""));
    let slow = Server::with_pages(200, "User-agent: *\nCrawl-delay: 0.01");
    let crawled = crawl(quick([&fast, &small, &slow].map(|server| server.url("/"))).max_pages(32));
    assert_eq!(
        [&fast, &small, &slow].map(|server| server.paths().len()),
        [15, 2, 15]
    );
    assert_eq!(crawled.summary.ending(), Ending::PageLimit);
}

#[test]
fn a_budget_smaller_than_the_seeds_is_spent_and_a_site_limit_holds() {
    let servers = [(); 3].map(|()| Server::with_pages(9, ""));
    let builder = || quick(servers.iter().map(|server| server.url("/")));
    let first = crawl(builder().max_pages(2));
    assert_eq!(first.summary.progress().pages, 2);
    let second = resume(builder().max_pages_per_site(4), &first.store);
    assert_eq!(
        servers.each_ref().map(|server| server.paths().len()),
        [4; 3]
    );
    assert_eq!(second.summary.ending(), Ending::SiteLimit);
}

#[test]
fn errors_do_not_use_up_the_page_budget() {
    let site = |path: &str| match path {
        "/" => Reply::page(path, ["/gone1", "/gone2", "/a", "/b", "/c"]),
        _ if path.starts_with("/gone") => Reply::status(404),
        _ => Reply::leaf(path),
    };
    assert_eq!(crawl(mock(site).max_pages(3)).pages(), ["/", "/a", "/b"]);
}

#[test]
fn a_time_limit_ends_the_run() {
    let crawled = crawl(
        mock(Reply::leaf)
            .delay(Duration::from_secs(600))
            .time_limit(Duration::from_millis(20)),
    );
    assert_eq!(crawled.summary.ending(), Ending::TimeLimit);
}

#[test]
fn a_seeds_redirect_does_not_widen_its_prefix() {
    let site = |path: &str| {
        if path == "/docs/" {
            Reply::redirect("/")
        } else {
            Reply::leaf(path)
        }
    };
    let crawled = crawl(
        quick([url("http://mock.test/docs/")])
            .fetcher(crate::support::Mock(site))
            .scope(Scope::prefix()),
    );
    assert_eq!(
        crawled.skip(&url("http://mock.test/")),
        Some(Skip::OutOfScope)
    );
}
