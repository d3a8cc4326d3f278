//! Whatever a server sends, the crawl ends and nothing panics.

use std::time::Duration;

use focused_crawler::fetch::{FetchError, Purpose, Request, Response};
use focused_crawler::store::Outcome;
use focused_crawler::{BoxFuture, Ending, Fetcher};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::{crawl, quick, records, url};

const ROBOTS: &str = "(User-agent: ?\\*\n|Disallow: ?/?[a*$%é]{0,3}\n|Crawl-delay: ?(-1|0|nan|inf|1e300|é)\n|Sitemap: ?(http://mock.test/map|x:|é)\n|[\r\0:#]){0,8}";
const VALUE: &str = "(noindex|evoforage|text/html|charset=|http://|mock.test|99999999999999999999|[-:;,/ é0%\\[]){0,6}";
const LINK: &str = "([/?&=;%#é.]|\\.\\.|a|2999|1900|12|1|month|year|sid=|http://|:0|@){0,10}";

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
}
