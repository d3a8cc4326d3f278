//! A polite, resumable web crawler that reaches the pages you want in few fetches.
//!
//! Give it seeds and, if you like, a [`Relevance`] that says which pages matter. It decides what to
//! fetch next, obeys robots.txt, waits between requests, stays in scope, leaves traps, and keeps
//! everything in a [`Store`], from which a stopped or killed crawl carries on.
//!
//! Choose something else to fetch a known list of URLs (`reqwest` alone will do), or to mirror a
//! site with its images and styles (`wget`): this crate downloads only pages.
//!
//! # Example
//!
//! ```
//! use std::time::Duration;
//! use focused_crawler::Crawler;
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let listener = std::net::TcpListener::bind("127.0.0.1:0")?;
//! # let seed = format!("http://{}/", listener.local_addr()?).parse()?;
//! # std::thread::spawn(move || for mut stream in listener.incoming().flatten() {
//! #     use std::io::{BufRead, Write};
//! #     let lines = std::io::BufReader::new(&stream).lines().map_while(Result::ok);
//! #     lines.take_while(|line| !line.is_empty()).for_each(drop);
//! #     let _ = write!(stream, "HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n<title>Home</title>");
//! # });
//! let mut crawl = Crawler::builder()
//!     .seeds([seed])
//!     .max_pages(100)
//!     .delay(Duration::from_millis(100))
//!     .build()?
//!     .start()?;
//! for record in crawl.blocking_iter().filter(|record| record.is_relevant()) {
//!     println!("{} {}", record.url, record.visit.title);
//! }
//! let summary = crawl.wait()?;
//! assert_eq!(summary.progress().pages, 1);
//! # Ok(())
//! # }
//! ```
//!
//! A [`Crawl`] is also a `Stream`. It runs on threads of its own, so it works under any async
//! runtime, or none.
//!
//! # What you can replace
//!
//! | trait | decides | supplied |
//! |---|---|---|
//! | [`Relevance`] | which pages matter | [`Keywords`]; `ModelTopic` and `Like`, with the feature `classifier` |
//! | [`Extractor`] | what to take from a page | `page_wrapper::Wrapper`, with the feature `page-wrapper`; `regex_compose::Wrapper`, with `wrapper` |
//! | [`LinkPolicy`] | which link is fetched next | see [`policy`] |
//! | [`UrlFilter`] | which URLs are followed and classified | [`WordFilter`] |
//! | [`Fetcher`] | how one request is answered | [`HttpFetcher`]; `render::ChromiumFetcher`, with the feature `chromium` |
//! | [`Visitor`] | where a page is fetched and judged | [`LocalVisitor`] |
//! | [`Store`] | where the crawl is kept | see [`store`] |

#![cfg_attr(docsrs, feature(doc_cfg))]

mod builder;
mod crawl;
mod engine;
mod error;
pub mod fetch;
mod monitor;
mod normalize;
mod pointers;
pub mod policy;
pub mod probe;
#[cfg(feature = "chromium")]
pub mod render;
mod robots;
mod saved;
mod scope;
mod settings;
mod sign_in;
mod sitemap;
pub mod status;
pub mod store;
mod summary;
mod target;
mod tls;
mod topic;
mod traps;
pub mod visit;
mod warning;
mod word_filter;

pub use builder::{Crawler, CrawlerBuilder};
pub use bytes::Bytes;
pub use crawl::Crawl;
pub use error::Error;
pub use fetch::{Fetcher, HttpFetcher};
pub use futures_util::Stream;
pub use indexmap::IndexMap;
pub use monitor::Monitor;
pub use normalize::normalize;
pub use page_features::{self, Page};
pub use policy::LinkPolicy;
pub use probe::Probing;
pub use robots::Robots;
pub use scope::{Scope, UrlFilter};
pub use serde_json::Value as JsonValue;
pub use store::{Record, Store};
pub use summary::{Ending, Progress, SeedFailure, Summary};
pub use target::Target;
pub use topic::Keywords;
#[cfg(feature = "classifier")]
pub use topic::{Like, ModelTopic};
pub use url::Url;
pub use visit::{Extractor, LocalVisitor, Relevance, Verdict, Visitor};
pub use warning::{Warning, WarningKind};
pub use word_filter::{FilterStage, WordFilter};

/// What the asynchronous methods of [`Fetcher`] and [`Visitor`] return: `Box::pin(async { … })`.
pub type BoxFuture<'a, T> = std::pin::Pin<Box<dyn Future<Output = T> + Send + 'a>>;

/// How the crawler names itself unless told otherwise.
pub const USER_AGENT: &str = concat!(
    "evoforage/",
    env!("CARGO_PKG_VERSION"),
    " (focused crawler)"
);

#[cfg(all(doctest, feature = "sqlite"))]
#[doc = include_str!("../README.md")]
struct Readme;
