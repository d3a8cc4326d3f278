use focused_crawler::Scope;
use focused_crawler::store::Outcome;

use crate::server::{Reply, Server};
use crate::support::{crawl, gzip, mock, quick, url};

#[test]
fn spellings_of_one_url_are_fetched_once() {
    let links = [
        "/~a?x=1&y=2",
        "/%7Ea?y=2&x=1#top",
        "/b/../~a;jsessionid=F00?x=1&y=2",
        "/~a?x=1&PHPSESSID=9&y=2&utm_source=z",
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
            _ => naming(&path[..2], if same_bytes { "" } else { path }),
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
        ["/", "/to-home", "/to-missing", "/to-outside", "/y"]
    );
}

#[test]
fn sitemaps_are_read_through_indexes_and_gzip_within_scope_and_robots_txt() {
    let server = Server::start(|asked| {
        let origin = format!("http://{}", asked.header("host").unwrap());
        let list = |tag: &str, paths: &[&str]| -> String {
            paths
                .iter()
                .map(|path| format!("<{tag}><loc>{origin}{path}</loc></{tag}>"))
                .collect()
        };
        match asked.path.as_str() {
            "/robots.txt" => Reply::text(format!(
                "Sitemap: {origin}/index.xml\nUser-agent: *\nDisallow: /docs/private"
            )),
            "/index.xml" => Reply::of(
                "text/xml",
                format!(
                    "<sitemapindex>{}</sitemapindex>",
                    list("sitemap", &["/index.xml", "/old"])
                ),
            ),
            "/old" => Reply::redirect("/map.xml.gz"),
            "/map.xml.gz" => {
                let map = format!(
                    "<urlset>{}</urlset>",
                    list("url", &["/docs/orphan", "/docs/private", "/shop"])
                );
                Reply::of("application/gzip", gzip(map.as_bytes()))
            }
            path => Reply::leaf(path),
        }
    });
    let builder = || quick([server.url("/docs/")]).scope(Scope::prefix());
    assert_eq!(crawl(builder()).pages(), ["/docs/", "/docs/orphan"]);
    assert_eq!(crawl(builder().sitemaps(false)).pages(), ["/docs/"]);
}
