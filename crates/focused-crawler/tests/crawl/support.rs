use std::collections::HashMap;
use std::io::Write;
use std::net::{IpAddr, SocketAddr};
use std::ops::ControlFlow;
use std::time::Duration;

use focused_crawler::fetch::{FetchError, Network, Request, Resolver, Response};
use focused_crawler::status::Explanation;
use focused_crawler::store::{Detail, MemoryStore, Skip};
use focused_crawler::{
    BoxFuture, Crawler, CrawlerBuilder, Fetcher, HttpFetcher, Record, Store, Summary, Url,
    WarningKind,
};

use crate::server::Reply;

/// A crawl with no delay and short back-offs.
pub fn quick(seeds: impl IntoIterator<Item = Url>) -> CrawlerBuilder {
    Crawler::builder()
        .seeds(seeds)
        .delay(Duration::ZERO)
        .back_off(Duration::from_millis(2))
        .threads(2)
}

pub struct Crawled {
    pub store: MemoryStore,
    pub summary: Summary,
}

pub fn crawl(builder: CrawlerBuilder) -> Crawled {
    resume(builder, &MemoryStore::new())
}

pub fn resume(builder: CrawlerBuilder, store: &MemoryStore) -> Crawled {
    let summary = builder.store(store.clone()).build().unwrap().run().unwrap();
    Crawled {
        store: store.clone(),
        summary,
    }
}

impl Crawled {
    /// The paths of the kept pages, sorted.
    pub fn pages(&self) -> Vec<String> {
        let records = records(&mut self.store.clone())
            .into_iter()
            .filter(Record::is_page);
        let mut paths: Vec<_> = records
            .map(|record| path_of(&record.url.parse().unwrap()))
            .collect();
        paths.sort();
        paths
    }

    /// The kinds of its warnings, each with its count and whether it fails the run.
    pub fn warnings(&self) -> Vec<(WarningKind, u64, bool)> {
        let warnings = self.summary.warnings().iter();
        warnings
            .map(|warning| (warning.kind, warning.count, warning.is_failure))
            .collect()
    }

    pub fn record(&self, url: &Url) -> Record {
        self.store
            .clone()
            .record(url.as_str(), Detail::Full)
            .unwrap()
            .unwrap()
    }

    pub fn skip(&self, url: &Url) -> Option<Skip> {
        Explanation::read(&mut self.store.clone(), url)
            .unwrap()
            .unwrap()
            .discovery
            .skip
    }
}

pub fn records(store: &mut dyn Store) -> Vec<Record> {
    let mut records = Vec::new();
    let mut keep = |record| {
        records.push(record);
        ControlFlow::Continue(())
    };
    store.records(Detail::Full, &mut keep).unwrap();
    records
}

pub fn url(text: &str) -> Url {
    text.parse().unwrap()
}

fn path_of(url: &Url) -> String {
    url[url::Position::BeforePath..].to_owned()
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// A site with no server: a closure from path and query to reply.
pub struct Mock<F>(pub F);

impl<F: Fn(&str) -> Reply + Send + Sync> Fetcher for Mock<F> {
    fn fetch<'a>(&'a self, request: &'a Request) -> BoxFuture<'a, Result<Response, FetchError>> {
        let path = path_of(request.url());
        let reply = if path == "/robots.txt" {
            Reply::status(404)
        } else {
            self.0(&path)
        };
        Box::pin(async move {
            Ok(Response::new(
                reply.status,
                reply.headers.into_iter().collect(),
                reply.body,
            ))
        })
    }
}

pub fn mock(site: impl Fn(&str) -> Reply + Send + Sync + 'static) -> CrawlerBuilder {
    quick([url("http://mock.test/")]).fetcher(Mock(site))
}

/// Knows only the names that it is given, each of which leads to one of the test's own servers.
#[derive(Default)]
pub struct Names {
    pub addresses: HashMap<&'static str, SocketAddr>,
    /// A loopback address that plays a public one.
    pub public: Option<IpAddr>,
}

impl Resolver for Names {
    fn resolve<'a>(&'a self, host: &'a str) -> BoxFuture<'a, std::io::Result<Vec<SocketAddr>>> {
        let address = self
            .addresses
            .get(host)
            .ok_or_else(|| std::io::Error::other("no such name"));
        Box::pin(async move { Ok(vec![*address?]) })
    }

    fn network(&self, address: IpAddr) -> Network {
        if Some(address) == self.public {
            Network::Public
        } else {
            Network::of(address)
        }
    }
}

pub fn resolving<const N: usize>(names: [(&'static str, SocketAddr); N]) -> HttpFetcher {
    HttpFetcher::builder()
        .resolver(Names {
            addresses: names.into(),
            public: None,
        })
        .build()
        .unwrap()
}
