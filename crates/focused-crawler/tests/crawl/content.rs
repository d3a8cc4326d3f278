use focused_crawler::store::Outcome;

use crate::server::{Reply, Server};
use crate::support::{crawl, mock, quick, url};

#[test]
fn spellings_of_one_url_are_fetched_once() {
    let links = [
        "/~a?x=1&y=2",
        "/%7Ea?y=2&x=1#top",
        "/b/../~a;jsessionid=F00BA4?x=1&y=2",
        "/~a?x=1&PHPSESSID=9c1d7e&y=2&utm_source=z",
    ];
    let server = Server::start(move |asked| Reply::page(&asked.path, links));
    crawl(quick([server.url("/")]));
    assert_eq!(server.paths(), ["/", "/~a?x=1&y=2"]);
}

#[test]
fn a_copy_is_kept_once_and_its_relative_links_are_followed() {
    let site = |path: &str| match path {
        "/" => Reply::page(path, ["/a/", "/b/"]),
        "/a/" | "/b/" => Reply::page("the same", ["more"]),
        _ => Reply::leaf(path),
    };
    let crawled = crawl(mock(site).connections(1));
    assert_eq!(crawled.pages(), ["/", "/a/", "/a/more", "/b/more"]);
    assert_eq!(
        crawled.record(&url("http://mock.test/b/")).outcome,
        Outcome::Duplicate("http://mock.test/a/".into())
    );
}

fn naming(canonical: &str, text: &str) -> Reply {
    Reply::html(format!("<link rel=canonical href={canonical}>{text}"))
}

#[test]
fn a_page_is_kept_under_its_canonical_url_whichever_comes_first() {
    for same_bytes in [false, true] {
        let site = move |path: &str| match path {
            "/" => Reply::page(path, ["/a?ref=1", "/b", "/b?ref=1"]),
            _ if same_bytes => naming(&path[..2], ""),
            _ => naming(
                &path[..2],
                &format!("<p data-from='{path}'>All about {}", &path[..2]),
            ),
        };
        let crawled = crawl(mock(site).connections(1));
        assert_eq!(crawled.pages(), ["/", "/a", "/b"]);
        assert_eq!(crawled.summary.progress().relevant, 3);
    }
}

#[test]
fn a_wrong_canonical_link_loses_no_page() {
    let site = |path: &str| match path {
        "/" => Reply::page(path, ["/to-missing", "/to-home", "/to-outside", "/x", "/y"]),
        "/to-missing" => naming("/missing", path),
        "/to-home" => naming("/", path),
        "/to-outside" => naming("http://other.test/a", path),
        "/x" => naming("/y", path),
        "/y" => naming("/x", path),
        _ => Reply::status(404),
    };
    assert_eq!(
        crawl(mock(site).connections(1)).pages(),
        ["/", "/to-home", "/to-missing", "/to-outside", "/x", "/y"]
    );
}

#[test]
fn a_paged_list_whose_canonical_is_its_first_page_keeps_every_page() {
    for first in ["/staff", "/staff?page=3"] {
        let site = move |path: &str| match path {
            "/" => Reply::page(
                path,
                [
                    first,
                    "/staff?page=2",
                    "/staff",
                    "/staff?page=3",
                    "/staff?print=1",
                ],
            ),
            "/staff?print=1" => naming("/staff", "<p>Room 1"),
            "/staff" => naming("/staff", "<p>Menu<p>Room 1"),
            _ => naming("/staff", &format!("<p>Menu<p>Room {}", &path[12..])),
        };
        let crawled = crawl(mock(site).connections(1));
        assert_eq!(
            crawled.pages(),
            ["/", "/staff", "/staff?page=2", "/staff?page=3"]
        );
    }
}

#[test]
fn one_page_for_most_urls_gets_a_warning() {
    let site = |path: &str| match path {
        "/" => Reply::page(path, (0..30).map(|number| format!("/{number}"))),
        _ => Reply::html("Back soon"),
    };
    assert_eq!(
        crawl(mock(site)).warnings(),
        [(focused_crawler::WarningKind::ManyCopies, 29, false)]
    );
}
