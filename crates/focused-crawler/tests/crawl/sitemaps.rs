use focused_crawler::Scope;

use crate::server::{Reply, Server};
use crate::support::{crawl, gzip, quick, resume};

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

const LIST: &str =
    "<?xml version='1.0'?><urlset><url><loc>/a</loc></url><url><loc>/b</loc></url></urlset>";

fn site() -> Server {
    Server::start(|asked| match asked.path.as_str() {
        "/robots.txt" => Reply::status(404),
        "/map.xml" => Reply::of("application/xml", LIST),
        "/map.xml.gz" => Reply::of("application/x-gzip", gzip(LIST.as_bytes())),
        "/mislabelled" => Reply::html(LIST),
        "/moved" => Reply::redirect("/map.xml"),
        "/index" => Reply::of(
            "text/xml",
            "<sitemapindex><sitemap><loc>map.xml</loc></sitemap></sitemapindex>",
        ),
        "/urls.txt" => Reply::text(format!(
            "http://{0}/a\nhttp://{0}/b\n",
            asked.header("host").unwrap()
        )),
        "/rss" => Reply::of(
            "application/rss+xml",
            "<rss><channel><item><link>/a</link></item><item><link>/b</link></item></channel></rss>",
        ),
        "/atom" => Reply::of(
            "application/atom+xml",
            "<feed><entry><link href='/a'/></entry><entry><link href='b'/></entry></feed>",
        ),
        "/data.xml" => Reply::of("text/xml", "<data/>"),
        "/empty.xml" => Reply::of("text/xml", "<urlset/>"),
        "/foreign.xml" => Reply::of(
            "text/xml",
            "<urlset><url><loc>http://other.test/</loc></url></urlset>",
        ),
        path => Reply::leaf(path),
    })
}

#[test]
fn a_seed_may_be_a_sitemap_or_a_feed() {
    for seed in [
        "/map.xml",
        "/map.xml.gz",
        "/mislabelled",
        "/moved",
        "/index",
        "/urls.txt",
        "/rss",
        "/atom",
    ] {
        let server = site();
        let builder = || quick([server.url(seed)]).sitemaps(false);
        let crawled = crawl(builder());
        assert_eq!(crawled.pages(), ["/a", "/b"], "{seed}");
        assert_eq!(crawled.summary.failed_seeds(), [], "{seed}");
        assert_eq!(
            resume(builder(), &crawled.store)
                .summary
                .progress()
                .requests,
            0,
            "{seed}"
        );
    }
}

#[test]
fn a_seed_that_lists_no_page_in_scope_is_named() {
    let server = site();
    for (seed, reason) in [
        ("/data.xml", "not a page"),
        ("/empty.xml", "lists no page"),
        ("/foreign.xml", "out of scope"),
    ] {
        let summary = crawl(quick([server.url(seed)])).summary;
        assert!(
            summary.failed_seeds()[0].reason.contains(reason),
            "{summary:?}"
        );
    }
}

#[test]
fn robots_txt_may_name_a_sitemap_by_a_relative_address() {
    let server = Server::start(|asked| match asked.path.as_str() {
        "/robots.txt" => Reply::text("SITEMAP: /map.xml # ours\r\n# Sitemap: /old.xml"),
        "/map.xml" => Reply::of("text/xml", LIST),
        path => Reply::leaf(path),
    });
    crawl(quick([server.url("/")]));
    assert_eq!(server.paths(), ["/", "/a", "/b", "/map.xml"]);
}
