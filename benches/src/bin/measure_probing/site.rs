//! A site that shows its pages only through a keyword search, ranked by BM25.

use std::collections::{BTreeSet, HashMap};
use std::fmt::Write;
use std::sync::{Arc, Mutex};

use anyhow::Result;
use axum::Router;
use axum::http::{StatusCode, Uri};
use axum::response::{Html, IntoResponse, Response};
use page_features::{Page, Url};

const PER_PAGE: usize = 10;
const PER_QUERY: usize = 20;
const K1: f32 = 1.2;
const B: f32 = 0.75;
const FORM: &str = "<form action=/search><input name=q><button>Search</button></form>";

pub fn words(text: &str) -> impl Iterator<Item = String> {
    let words = text.split(|c: char| !c.is_alphanumeric());
    words.filter(|word| !word.is_empty()).map(str::to_lowercase)
}

/// What the server has handed out.
#[derive(Default)]
pub struct Tally {
    pub queries: usize,
    pub listed: BTreeSet<usize>,
}

pub struct Site {
    pages: Vec<Page>,
    /// Each word's pages, with its BM25 score in them.
    index: HashMap<String, Vec<(usize, f32)>>,
    pub tally: Mutex<Tally>,
}

impl Site {
    pub fn new(pages: Vec<Page>) -> Self {
        let mut index: HashMap<String, Vec<(usize, f32)>> = HashMap::new();
        let mut lengths = vec![0.0; pages.len()];
        for (number, page) in pages.iter().enumerate() {
            for word in words(page.title()).chain(words(page.text())) {
                lengths[number] += 1.0;
                let postings = index.entry(word).or_default();
                match postings.last_mut() {
                    Some((last, count)) if *last == number => *count += 1.0,
                    _ => postings.push((number, 1.0)),
                }
            }
        }
        let (total, mean) = (
            pages.len() as f32,
            lengths.iter().sum::<f32>() / pages.len() as f32,
        );
        for postings in index.values_mut() {
            let holders = postings.len() as f32;
            let rarity = (1.0 + (total - holders + 0.5) / (holders + 0.5)).ln();
            for (number, count) in postings {
                *count = rarity * *count * (K1 + 1.0)
                    / (*count + K1 * (1.0 - B + B * lengths[*number] / mean));
            }
        }
        Self {
            pages,
            index,
            tally: Mutex::default(),
        }
    }

    /// Serves the site on loopback for as long as the runtime lives, and gives its home page.
    pub fn serve(self: Arc<Self>, runtime: &tokio::runtime::Runtime) -> Result<Url> {
        let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0"))?;
        let home: Url = format!("http://{}/", listener.local_addr()?).parse()?;
        let base = home.clone();
        let answer = move |uri: Uri| {
            let response = base
                .join(&uri.to_string())
                .ok()
                .and_then(|url| self.answer(&url));
            std::future::ready(response.ok_or(StatusCode::NOT_FOUND))
        };
        runtime.spawn(axum::serve(listener, Router::new().fallback(answer)).into_future());
        Ok(home)
    }

    fn answer(&self, url: &Url) -> Option<Response> {
        let html = match url.path() {
            "/" => FORM.to_owned(),
            "/search" => self.results(url)?,
            path => {
                let page = self
                    .pages
                    .get(path.strip_prefix("/page/")?.parse::<usize>().ok()?)?;
                // No link or form of the page itself may lead anywhere.
                let headers = [("x-robots-tag", "nofollow")];
                return Some((headers, Html(page.source().to_owned())).into_response());
            }
        };
        Some(Html(html).into_response())
    }

    fn results(&self, url: &Url) -> Option<String> {
        let fields: HashMap<_, _> = url.query_pairs().collect();
        let start: usize = fields
            .get("start")
            .map_or(Some(0), |start| start.parse().ok())?;
        let mut scores: HashMap<usize, f32> = HashMap::new();
        for word in words(fields.get("q")?) {
            for &(number, score) in self.index.get(&word).into_iter().flatten() {
                *scores.entry(number).or_default() += score;
            }
        }
        let mut ranked = Vec::from_iter(scores);
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        ranked.truncate(PER_QUERY);

        let mut tally = self.tally.lock().ok()?;
        tally.queries += usize::from(start == 0);
        let mut html = String::from(FORM);
        for &(number, _) in ranked.iter().skip(start).take(PER_PAGE) {
            tally.listed.insert(number);
            write!(html, "<li><a href=/page/{number}>Document {number}</a>").ok()?;
        }
        if ranked.is_empty() {
            html += "<p>No results";
        } else if ranked.len() > start + PER_PAGE {
            let mut next = url.clone();
            let next_start = (start + PER_PAGE).to_string();
            next.query_pairs_mut()
                .clear()
                .append_pair("q", &fields["q"])
                .append_pair("start", &next_start);
            write!(html, "<p><a href=\"{next}\">Next</a>").ok()?;
        }
        Some(html)
    }
}
