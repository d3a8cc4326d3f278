//! Whatever a server sends, a user types or a store holds, the crawl ends and nothing panics.

use std::time::Duration;

use focused_crawler::fetch::{FetchError, Purpose, Request, Response};
use focused_crawler::status::Status;
use focused_crawler::store::{Batch, MemoryStore, Outcome};
use focused_crawler::{
    BoxFuture, Ending, Fetcher, Keywords, Page, Probing, Relevance, Store, UrlFilter, WordFilter,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::server;
use crate::support::{crawl, mock, quick, records, resume, url};

const ROBOTS: &str = "(User-agent: ?\\*\n|Disallow: ?/?[a*$%é]{0,3}\n|Crawl-delay: ?(-1|0|nan|inf|1e300|é)\n|Sitemap: ?(http://mock.test/map|x:|é)\n|[\r\0:#]){0,8}";
const VALUE: &str = "(noindex|evoforage|text/html|charset=|http://|mock.test|99999999999999999999|[-:;,/ é0%\\[]){0,6}";
const LINK: &str = "([/?&=;%#é.]|\\.\\.|a|2999|1900|12|1|month|year|sid=|http://|:0|@){0,10}";
const WORDS: &str = "(moss|es|[- ,.%'İßǅ苔é\u{301}\0]|%e9|%C3|xn--|7){0,8}";
const RESULTS: &str = "(<a href='(\\?page=|/item/|/search/page/)(0|2|4294967295|é)'( rel=next)?>|Next|page |4294967295|2|No results|»|</a>|<li>|<form>|<input name=q>|<button>|İ苔| ){0,20}";
const FORM: &str =
    "<form action=/search role=search><input type=search name=q><button>Search</button></form>";

/// A status, headers and links.
type Reply = (u16, Vec<(&'static str, String)>, Vec<String>);

#[derive(Debug)]
struct Junk {
    robots: String,
    replies: Vec<Reply>,
}

impl Fetcher for Junk {
    fn fetch<'a>(&'a self, request: &'a Request) -> BoxFuture<'a, Result<Response, FetchError>> {
        let (status, headers, links) =
            &self.replies[request.url().as_str().len() % self.replies.len()];
        let page = links
            .iter()
            .map(|link| format!("<link rel=canonical href='{link}'><a href='{link}'>"))
            .collect::<String>();
        let response = match request.purpose() {
            Purpose::Robots => Response::new(200, Default::default(), self.robots.clone()),
            _ => Response::new(*status, headers.iter().cloned().collect(), page),
        };
        Box::pin(async { Ok(response) })
    }
}

fn junk() -> impl Strategy<Value = Junk> {
    let status = prop::sample::select(vec![
        200, 200, 200, 200, 0, 204, 301, 304, 404, 429, 500, 999,
    ]);
    let name = prop::sample::select(vec![
        "location",
        "retry-after",
        "x-robots-tag",
        "content-type",
        "set-cookie",
        "etag",
    ]);
    let reply = (
        status,
        prop::collection::vec((name, VALUE), 0..3),
        prop::collection::vec(LINK, 0..6),
    );
    (ROBOTS, prop::collection::vec(reply, 1..6))
        .prop_map(|(robots, replies)| Junk { robots, replies })
}

fn small_site(path: &str) -> server::Reply {
    match path {
        "/moved" => server::Reply::redirect("/a"),
        "/" => server::Reply::html(format!(
            "{FORM}<a href=/a>a</a><a href=/moved>b</a><a href=/b>c</a>"
        )),
        _ => server::Reply::page(path, ["/c", "/d?x=1", "http://other.test/"]),
    }
}

/// Puts `noise` in place of one of the text's numbers and strings, so that it often stays JSON.
fn damage(text: &str, at: prop::sample::Index, noise: &str) -> String {
    let parts = regex::Regex::new(r#"[0-9]+|"[^"]*""#).unwrap();
    let parts = Vec::from_iter(parts.find_iter(text));
    let mut damaged = text.to_owned();
    if !parts.is_empty() {
        damaged.replace_range(at.get(&parts).range(), noise);
    }
    damaged
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 150, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn damaged_rules_headers_and_links_are_survived(junk in junk()) {
        let builder = quick([url("http://mock.test/")]).fetcher(junk).back_off(Duration::ZERO).max_wait(Duration::ZERO);
        let mut crawled = crawl(builder.max_pages(40).time_limit(Duration::from_secs(120)));
        prop_assert_ne!(crawled.summary.ending(), Ending::TimeLimit);
        for record in records(&mut crawled.store) {
            prop_assert!(!matches!(record.outcome, Outcome::Failed(_)), "{record:?}");
        }
    }

    #[test]
    fn damaged_pages_of_results_are_survived(pages in prop::collection::vec(RESULTS, 1..4)) {
        let site = move |path: &str| match path {
            "/" => server::Reply::html(FORM),
            _ => server::Reply::html(pages[path.len() % pages.len()].clone()),
        };
        let builder = mock(site).probing(Probing::new().terms(["moss", "fern"]).max_queries(4));
        let mut crawled = crawl(builder.max_pages(30).time_limit(Duration::from_secs(120)));
        prop_assert_ne!(crawled.summary.ending(), Ending::TimeLimit);
        prop_assert!(!Status::read(&mut crawled.store).unwrap().forms.is_empty());
    }

    #[test]
    fn any_words_make_a_topic_and_a_filter_or_are_refused(words in prop::collection::vec(WORDS, 0..4), text in WORDS) {
        let address = url(&format!("http://mock.test/{text}?{text}"));
        let filter = WordFilter::new().unwanted(&words).terms(&words);
        prop_assert!(filter.follows(&address) || filter.classifies(&address));
        if let Ok(topic) = Keywords::new(&words) {
            let page = Page::from_html(address, format!("<title>{text}</title><p>{text}")).unwrap();
            prop_assert!((0.0..=1.0).contains(&topic.judge(&page).score));
        }
    }

    #[test]
    fn a_crawl_with_damaged_rows_resumes(
        at in any::<[prop::sample::Index; 3]>(),
        noise in r#"0|255|4294967295|18446744073709551615|1e38|null|""|"é"|"x:y"|"http://"|"search"|"seed""#,
    ) {
        let builder = || mock(small_site).probing(Probing::new().max_queries(2)).max_wait(Duration::ZERO);
        let mut sound = crawl(builder().max_pages(5)).store;
        let mut batch = Batch::default();
        sound.discoveries(&mut |found| {
            let json = damage(&serde_json::to_string(&found).unwrap(), at[0], &noise);
            batch.discoveries.push(serde_json::from_str(&json).unwrap_or(found));
            std::ops::ControlFlow::Continue(())
        }).unwrap();
        for record in records(&mut sound) {
            let json = damage(&serde_json::to_string(&record).unwrap(), at[1], &noise);
            batch.records.push(serde_json::from_str(&json).unwrap_or(record));
        }
        for (key, note) in sound.notes("").unwrap().into_iter().filter(|(key, _)| key != "relevance") {
            batch.notes.insert(key, damage(&note, at[2], &noise));
        }
        let mut store = MemoryStore::new();
        store.commit(batch).unwrap();
        let crawled = resume(builder().max_pages(12).time_limit(Duration::from_secs(120)), &store);
        prop_assert_ne!(crawled.summary.ending(), Ending::TimeLimit);
        prop_assert_eq!(Status::read(&mut store).unwrap().ending, Some(crawled.summary.ending()));
    }
}
