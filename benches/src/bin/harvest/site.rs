//! One university's archive as a site on one host, served from memory.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use focused_crawler::fetch::{FetchError, Headers, Request, Response};
use focused_crawler::policy::Replay;
use focused_crawler::{BoxFuture, Crawler, CrawlerBuilder, Fetcher, Url, normalize};
use regex::bytes::{Captures, Regex};

use crate::data::Archive;

const ORIGIN: &str = "http://site.test";
/// Where the links to pages that the archive lacks lead: out of the crawl's scope.
const ELSEWHERE: &str = "http://elsewhere.test/elsewhere";
const LINK: &str =
    r#"(?i-u)(\b(?:href|src|action|background)\s*=\s*)(?:"([^">]*)"?|'([^'>]*)'?|([^\s>]+))"#;
/// The crawler's default for a host with no delay.
const CONNECTIONS: usize = 4;

pub struct Site {
    home: Url,
    /// Each page's body and label.
    pages: HashMap<String, (Vec<u8>, String)>,
}

impl Site {
    /// `None` unless the archive has exactly one page labelled `department`, which is the home page.
    /// The pages of its lesser hosts go into folders named after those.
    pub fn new(archive: &Archive) -> Result<Option<Arc<Self>>> {
        let homes: Vec<_> = archive
            .pages
            .iter()
            .filter(|(_, label)| label == "department")
            .collect();
        let [(home, _)] = homes[..] else {
            return Ok(None);
        };
        let main_host = key(home.url()).0;
        let mut kept = BTreeMap::new();
        let (others, topical): (Vec<_>, Vec<_>) = archive
            .pages
            .iter()
            .partition(|(_, label)| label == "other");
        for (page, label) in topical.into_iter().chain(others) {
            let (host, path) = key(page.url());
            let folder = if host == main_host {
                String::new()
            } else {
                format!("/{host}")
            };
            let query = page
                .url()
                .query()
                .map(|query| format!("?{query}"))
                .unwrap_or_default();
            let url = normalize(format!("{ORIGIN}{folder}{}{query}", page.url().path()).parse()?);
            kept.entry((host, path)).or_insert((url, page, label));
        }

        let link = Regex::new(LINK)?;
        let mut pages = HashMap::new();
        for (url, page, label) in kept.values() {
            let body = link.replace_all(page.body(), |found: &Captures<'_>| {
                let target = found
                    .iter()
                    .skip(2)
                    .flatten()
                    .next()
                    .map_or(&[][..], |target| target.as_bytes());
                let target = String::from_utf8_lossy(target.trim_ascii());
                if target.starts_with('#') || target.to_lowercase().starts_with("mailto:") {
                    return found[0].to_vec();
                }
                let known = page
                    .url()
                    .join(&target)
                    .ok()
                    .and_then(|target| kept.get(&key(&target)));
                let target = known.map_or(ELSEWHERE, |(url, ..)| url.as_str());
                [&found[1], b"\"", target.as_bytes(), b"\""].concat()
            });
            pages.insert(url.to_string(), (body.into_owned(), (*label).clone()));
        }
        Ok(Some(Arc::new(Self {
            home: kept[&key(home.url())].0.clone(),
            pages,
        })))
    }

    pub fn has_label(&self, url: &str, label: &str) -> bool {
        self.pages.get(url).is_some_and(|(_, own)| own == label)
    }

    /// Crawls the whole site once, so that any policy can be replayed on it.
    pub fn record(
        self: &Arc<Self>,
        set_up: impl FnOnce(CrawlerBuilder) -> CrawlerBuilder,
    ) -> Result<Replay> {
        let crawler = Crawler::builder()
            .seeds([self.home.clone()])
            .fetcher(self.clone());
        let mut crawl = set_up(
            crawler
                .delay(Duration::ZERO)
                .connections(1)
                .keep_bodies(false),
        )
        .build()?
        .start()?;
        let replay = Replay::new(crawl.blocking_iter()).connections(CONNECTIONS);
        crawl.wait()?;
        Ok(replay)
    }
}

impl Fetcher for Site {
    fn fetch<'a>(&'a self, request: &'a Request) -> BoxFuture<'a, Result<Response, FetchError>> {
        let (status, body) = self
            .pages
            .get(request.url().as_str())
            .map_or((404, Vec::new()), |(body, _)| (200, body.clone()));
        let headers = Headers::from_iter([("content-type", "text/html")]);
        Box::pin(std::future::ready(Ok(Response::new(status, headers, body))))
    }
}

/// What the spellings of one page's address share: they may differ in the index file and last slash.
fn key(url: &Url) -> (String, String) {
    let port = url
        .port()
        .map(|port| format!(":{port}"))
        .unwrap_or_default();
    let path = url.path().replace("%7E", "~").replace("%7e", "~");
    let folder = ["/index.html", "/index.htm", "/"]
        .iter()
        .find_map(|end| path.strip_suffix(end));
    let query = url
        .query()
        .map(|query| format!("?{query}"))
        .unwrap_or_default();
    (
        format!("{}{port}", url.host_str().unwrap_or_default()),
        format!("{}{query}", folder.unwrap_or(&path)),
    )
}
