//! The link policies and the word filter, in real crawls of sites that are served from memory.

use std::time::Duration;

use focused_crawler::fetch::{FetchError, Headers, Request, Response};
use focused_crawler::policy::{Adaptive, BestFirst, BreadthFirst, Replay};
use focused_crawler::store::MemoryStore;
use focused_crawler::{
    BoxFuture, Crawler, CrawlerBuilder, Fetcher, Keywords, Record, Scope, Verdict, WordFilter,
};
use page_features::Page;

/// Gives a path's HTML. An answer that starts with a slash is a redirect.
#[derive(Clone, Copy)]
struct Site(fn(&str) -> String);

impl Fetcher for Site {
    fn fetch<'a>(&'a self, request: &'a Request) -> BoxFuture<'a, Result<Response, FetchError>> {
        let path = request.url().path();
        let response = match self.0(path) {
            target if target.starts_with('/') => {
                Response::new(302, Headers::from_iter([("location", target)]), "")
            }
            html => Response::new(
                200,
                Headers::from_iter([("content-type", "text/html")]),
                format!("<p>{path}</p>{html}"),
            ),
        };
        Box::pin(async { Ok(response) })
    }
}

fn list(paths: impl Iterator<Item = String>) -> String {
    format!(
        "<ul>{}</ul>",
        paths
            .map(|path| format!("<li><a href='{path}'>more</a>"))
            .collect::<String>()
    )
}

fn number(path: &str) -> Option<usize> {
    path.trim_matches(|sign: char| !sign.is_ascii_digit())
        .parse()
        .ok()
}

fn leaf(is_relevant: bool) -> String {
    if is_relevant { "moss" } else { "gravel" }.to_owned()
}

/// Its relevance weighs no links, so a policy has only what it learns.
fn crawler(site: Site) -> CrawlerBuilder {
    let judge = |page: &Page| {
        let is_relevant = page.text().ends_with("moss");
        Verdict::new(is_relevant, f32::from(is_relevant))
    };
    let crawler = Crawler::builder()
        .seeds(["http://a.test/".parse().unwrap()])
        .fetcher(site);
    crawler
        .relevance(judge)
        .delay(Duration::ZERO)
        .connections(1)
}

fn records(crawler: CrawlerBuilder) -> Vec<Record> {
    let mut crawl = crawler.build().unwrap().start().unwrap();
    let records = crawl.blocking_iter().collect();
    crawl.wait().unwrap();
    records
}

fn harvest(crawler: CrawlerBuilder, budget: u64) -> usize {
    records(crawler.max_pages(budget))
        .iter()
        .filter(|record| record.is_relevant())
        .count()
}

fn urls<'a>(records: impl IntoIterator<Item = &'a Record>) -> Vec<&'a str> {
    records
        .into_iter()
        .map(|record| record.url.as_str())
        .collect()
}

/// Four lists of like URLs, of which only the third is relevant.
const LISTS: Site = Site(|path| match number(path) {
    None => (0..4)
        .map(|part| list((50 * part..50 * part + 50).map(|n| format!("/page{n}"))))
        .collect(),
    Some(n) => leaf(n / 50 == 2),
});

#[test]
fn the_default_finds_the_good_list_by_its_siblings() {
    assert!(harvest(crawler(LISTS), 70) >= 48);
    assert_eq!(harvest(crawler(LISTS).policy(BreadthFirst), 70), 0);
}

#[test]
fn the_default_finds_the_good_urls_of_one_list_by_their_shape() {
    let site = Site(|path| match path {
        "/" => list((0..200).map(|n| format!("/{}/{n}", ["a", "b", "c", "d"][n % 4]))),
        _ => leaf(path.starts_with("/c/")),
    });
    assert!(harvest(crawler(site), 70) >= 48);
}

#[test]
fn a_redirect_passes_its_pages_verdict_to_the_links_siblings() {
    let site = Site(|path| match (number(path), path.ends_with('/')) {
        (Some(_), false) => format!("{path}/"),
        _ => LISTS.0(path),
    });
    assert!(harvest(crawler(site), 70) >= 48);
}

#[test]
fn the_default_learns_which_kind_of_irrelevant_page_leads_on() {
    let site = Site(|path| match number(path) {
        None => list((0..240).map(|n| format!("/{}/{n}", ["a", "b", "c", "d"][n % 4]))),
        Some(n) if path.starts_with("/c/") => {
            list((0..2).map(|part| format!("/plants/{}", 2 * n + part)))
        }
        Some(_) => leaf(path.starts_with("/plants/")),
    });
    assert!(harvest(crawler(site), 150) >= 75);
}

#[test]
fn keywords_tunnel_through_hubs_where_best_first_does_not() {
    let site = Site(|path| match path {
        "/" => list((0..80).map(|n| format!("/news{n}"))) + "<a href=/one>Our mosses</a>",
        "/one" => "<a href=/two>Mosses by name</a>".to_owned(),
        "/two" => list((0..40).map(|n| format!("/plant{n}"))),
        _ => leaf(path.starts_with("/plant")),
    });
    let crawler = || crawler(site).relevance(Keywords::new(["moss"]).unwrap());
    assert!(harvest(crawler(), 55) >= 38);
    assert_eq!(harvest(crawler().policy(BestFirst::new()), 55), 0);
}

#[test]
fn best_first_takes_the_links_of_the_relevant_page_first() {
    let site = Site(|path| match path {
        "/" => list(["/dull", "/good", "/last"].map(String::from).into_iter()),
        "/dull" | "/good" => format!("<a href={path}/child>more</a><p>{}", leaf(path == "/good")),
        _ => leaf(false),
    });
    let fetched = records(crawler(site).policy(BestFirst::new()));
    let paths: Vec<_> = urls(&fetched)
        .iter()
        .map(|url| url.trim_start_matches("http://a.test"))
        .collect();
    assert_eq!(
        paths,
        ["/", "/dull", "/good", "/good/child", "/last", "/dull/child"]
    );
}

#[test]
fn a_resumed_crawl_goes_on_with_what_it_learned() {
    let store = MemoryStore::new();
    let mut resumed = records(crawler(LISTS).store(store.clone()).max_pages(25));
    resumed.extend(records(crawler(LISTS).store(store).max_pages(50)));
    assert!(resumed[25..].iter().all(Record::is_relevant));
    assert_eq!(urls(&resumed), urls(&records(crawler(LISTS).max_pages(50))));
}

#[test]
fn a_replay_takes_the_order_of_a_real_crawl() {
    let replay = Replay::new(records(crawler(LISTS).policy(BreadthFirst)));
    assert_eq!(
        urls(replay.run(Adaptive::new())),
        urls(&records(crawler(LISTS)))
    );
}

#[test]
fn the_classic_filter_counts_what_each_stage_leaves() {
    let site = Site(|path| match path {
        "/" => {
            let links = [
                "#top",
                "mailto:kim@a.test",
                "file:///cv",
                "/about",
                "/about#more",
                "http://b.test/",
                "/cv.pdf",
                "/events/",
                "/deep/0",
                "/people/kim",
                "http://www.a.test/staff/lee",
            ];
            list(links.map(String::from).into_iter())
        }
        _ => match number(path) {
            Some(n) => format!("<a href=/deep/{}>on</a>", n + 1),
            None => leaf(path != "/staff/lee"),
        },
    });
    let (store, filter) = (MemoryStore::new(), WordFilter::classic());
    let classic = crawler(site)
        .scope(Scope::domain())
        .max_depth(WordFilter::CLASSIC_DEPTH);
    let fetched = records(classic.url_filter(filter.clone()).store(store.clone()));
    assert_eq!(
        urls(fetched.iter().filter(|record| record.is_relevant())),
        ["http://a.test/people/kim"]
    );
    let left: Vec<u64> = filter
        .stages(&mut store.clone())
        .unwrap()
        .iter()
        .map(|stage| stage.left())
        .collect();
    assert_eq!(left, [17, 14, 13, 12, 11, 10, 9, 2, 2, 1]);
}
