//! A URL is known by its key, and requested as it was written.

use focused_crawler::store::Skip;

use crate::server::{Reply, Server};
use crate::support::{crawl, quick, resume};

fn linking(robots: &'static str, links: &'static [&'static str]) -> Server {
    Server::start(move |asked| match asked.path.as_str() {
        "/robots.txt" => Reply::text(robots),
        "/" => Reply::page("/", links),
        "/later" => Reply::page("/later", ["/a", "/c?x=1&y=2"]),
        "/go" => Reply::redirect("/signed?to=b&expires=9&mac=%7e"),
        path => Reply::leaf(path),
    })
}

#[test]
fn links_redirects_and_seeds_are_requested_as_written_even_after_a_resume() {
    let server = linking("", &["/list?z=1&a=2&utm_source=x", "/go"]);
    let builder = || quick([server.url("/"), server.url("/seed?b=&a=1")]);
    let first = crawl(builder().max_pages(2));
    let crawled = resume(builder(), &first.store);
    let asked = [
        "/",
        "/go",
        "/list?z=1&a=2&utm_source=x",
        "/seed?b=&a=1",
        "/signed?to=b&expires=9&mac=%7e",
    ];
    assert_eq!(server.paths(), asked);
    assert!(crawled.pages().contains(&"/list?a=2&z=1".to_owned()));
    resume(builder().refresh(true), &first.store);
    assert_eq!(server.paths(), asked.map(|path| [path; 2]).concat());
}

#[test]
fn robots_txt_is_held_against_the_written_url() {
    let robots = "User-agent: *\nDisallow: /w?title=Special\nDisallow: /s?a=";
    let server = linking(robots, &["/w?title=Special:Log&limit=5", "/s?b=1&a=2"]);
    let crawled = crawl(quick([server.url("/")]));
    assert_eq!(server.paths(), ["/", "/s?b=1&a=2"]);
    assert_eq!(
        crawled.skip(&server.url("/w?title=Special:Log&limit=5")),
        Some(Skip::Robots)
    );
}

#[test]
fn a_forbidden_spelling_does_not_hide_an_allowed_one() {
    let robots = "User-agent: *\nDisallow: /*utm_\nDisallow: /c?y=";
    for links in [
        &[
            "/later",
            "/a?utm_source=x",
            "/c?y=2&x=1",
            "/b?utm_source=x",
            "/b",
        ],
        &[
            "/a?utm_source=x",
            "/c?y=2&x=1",
            "/later",
            "/b",
            "/b?utm_source=x",
        ],
    ] {
        let server = linking(robots, links);
        crawl(quick([server.url("/")]).connections(1));
        assert_eq!(server.paths(), ["/", "/a", "/b", "/c?x=1&y=2", "/later"]);
    }
}

#[test]
fn a_group_may_name_the_crawler_with_a_version() {
    for robots in [
        "User-agent: evoforage/0.1.0\nDisallow: /0",
        "User-agent: *\nDisallow: /\n\nuser-agent:EvoForage/2 # it\r\nDisallow: /0",
        "User-agent: Mozilla/5.0 (compatible; evoforage/1.0)\nDisallow: /0",
        "User-agent: evoforage-images/1\nDisallow: /\nUser-agent: evoforage 1.0\nDisallow: /0",
    ] {
        let server = Server::with_pages(2, robots);
        crawl(quick([server.url("/")]));
        assert_eq!(server.paths(), ["/", "/1"], "{robots}");
    }
}

#[test]
fn a_parameter_that_names_its_page_is_no_session_id() {
    let server = linking(
        "",
        &[
            "/talk?session_id=1",
            "/talk?session_id=2",
            "/room?sid=9f2c41d07be3a8560c1d",
            "/room?sid=07be3a8560c1d9f2c41d",
        ],
    );
    let crawled = crawl(quick([server.url("/")]));
    assert_eq!(crawled.pages().len(), 5);
    assert_eq!(
        crawled.skip(&server.url("/room?sid=9f2c41d07be3a8560c1d")),
        None
    );
}

#[test]
fn a_redirect_to_another_spelling_is_followed_but_not_for_ever() {
    const HOME: &str = "/?sid=9f2c41d07be3a8560c1d";
    let server = Server::start(|asked| match asked.path.as_str() {
        "/" => Reply::redirect(HOME),
        HOME => Reply::page("/", ["/a?y=1&x=2", "/via", "/loop"]),
        "/a?y=1&x=2" => Reply::redirect("/a?x=2&y=1"),
        "/via" => Reply::redirect("/start"),
        "/start" => Reply::redirect("/via?PHPSESSID=9f2c41d07be3"),
        path if path.starts_with("/loop") => {
            Reply::redirect(format!("/loop?utm_id={}", path.len()))
        }
        path => Reply::leaf(path),
    });
    let crawled = crawl(quick([server.url("/")]));
    assert_eq!(crawled.pages(), ["/", "/a?x=2&y=1", "/via"]);
    assert!(server.paths().len() <= 11, "{:?}", server.paths());
    let again = resume(quick([server.url("/")]).refresh(true), &crawled.store);
    assert_eq!((again.pages(), again.warnings()), (crawled.pages(), vec![]));
}

#[test]
fn a_refresh_header_is_followed_from_a_page_and_from_no_page() {
    let server = Server::start(|asked| match asked.path.as_str() {
        "/" => Reply::leaf("/").header("Refresh", "0; url=/wait"),
        "/wait" => Reply::status(204).header("Refresh", "5;URL='next'"),
        path => Reply::leaf(path).header("Refresh", "30"),
    });
    assert_eq!(crawl(quick([server.url("/")])).pages(), ["/", "/next"]);
}
