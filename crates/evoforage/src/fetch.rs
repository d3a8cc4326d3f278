//! Fetches a few pages by their URLs, as politely as a crawl.

use std::path::PathBuf;
use std::time::Duration;

use focused_crawler::store::{Detail, Outcome};
use focused_crawler::{HttpFetcher, Store, Summary, normalize};
use page_features::{Page, RawPage, Url};

use crate::context::Context;
use crate::crawl::{self, Extent, RenderOptions};
use crate::error::{Error, Result};
use crate::options::options;
use crate::pages::{self, Input};
use crate::{paths, stored};

const MAX_REDIRECTS: usize = 20;

options! {
    /// How pages that are given by their URLs are fetched.
    #[command(next_help_heading = "Fetching", about = None, long_about = None)]
    pub struct FetchOptions {
        /// The wait between requests to a host, unless its robots.txt asks for more [default: 1]
        #[arg(long, value_name = "SECONDS", value_parser = crate::options::seconds)]
        delay: Option<Duration>,

        /// How to name yourself; the first word selects the rules in robots.txt
        #[arg(long, value_name = "TEXT")]
        user_agent: String = focused_crawler::USER_AGENT,

        /// A header for the pages' origins
        #[arg(long, value_name = "'NAME: VALUE'")]
        header: Vec<String>,

        /// A cookie for the pages' origins
        #[arg(long, value_name = "NAME=VALUE")]
        cookie: Vec<String>,

        /// An HTTP or HTTPS proxy for every request
        #[arg(long, value_name = "URL")]
        proxy: Option<String>,

        /// Whether pages' scripts run in a browser.
        #[command(flatten)]
        rendering: RenderOptions,
    }
}

impl FetchOptions {
    /// Each URL's page, or why it gave none.
    pub(crate) fn fetch(&self, urls: &[Url], context: &Context) -> Result<Vec<Result<Page>>> {
        fetch_as(&self.as_crawl(), urls, context)
    }

    /// A fetcher that sends the headers and cookies to the origins of `urls`.
    pub(crate) fn fetcher(&self, urls: &[Url], context: &Context) -> Result<HttpFetcher> {
        self.as_crawl().requests.fetcher_for(urls, context)
    }

    fn as_crawl(&self) -> crawl::Options {
        let mut crawl = crawl::Options {
            rendering: self.rendering.clone(),
            ..crawl::Options::default()
        };
        let requests = &mut crawl.requests;
        (requests.delay, requests.proxy, requests.user_agent) =
            (self.delay, self.proxy.clone(), self.user_agent.clone());
        (requests.header, requests.cookie) = (self.header.clone(), self.cookie.clone());
        crawl
    }
}

/// Fetches the URLs alone, with the requests and the rendering of `like`, whose seeds are folders to serve.
pub fn fetch_as(
    like: &crawl::Options,
    urls: &[Url],
    context: &Context,
) -> Result<Vec<Result<Page>>> {
    if urls.is_empty() {
        return Ok(Vec::new());
    }
    let folder = tempfile::tempdir()?;
    let mut crawl = crawl::Options {
        urls: like
            .urls
            .iter()
            .cloned()
            .chain(urls.iter().map(Url::to_string))
            .collect(),
        out: Some(folder.path().to_owned()),
        requests: like.requests.clone(),
        rendering: like.rendering.clone(),
        ..crawl::Options::default()
    };
    (
        crawl.rules.max_depth,
        crawl.rules.no_sitemaps,
        crawl.rules.scope,
    ) = (Some(0), true, Some(Extent::Any));
    let summary = crawl.crawl_and(None, context, |_| Ok(()))?;
    context.check_cancelled()?;
    let mut store = stored::read(folder.path())?;
    urls.iter()
        .map(|url| Ok(stored_page(&mut store, url)?.ok_or_else(|| failure(url, &summary))))
        .collect()
}

/// The page that a crawl got for a URL, after any redirects.
pub fn stored_page(store: &mut dyn Store, url: &Url) -> Result<Option<Page>> {
    let mut url = String::from(normalize(without_login(url)));
    for _ in 0..MAX_REDIRECTS {
        match store.record(&url, Detail::Full)? {
            Some(record) => match record.outcome {
                Outcome::Redirect(next) | Outcome::Duplicate(next) => url = next,
                _ => return Ok(record.parse()),
            },
            None => break,
        }
    }
    Ok(None)
}

pub fn without_login(url: &Url) -> Url {
    let mut url = url.clone();
    let _ = (url.set_username(""), url.set_password(None));
    url
}

pub fn failure(url: &Url, summary: &Summary) -> Error {
    let url = normalize(without_login(url));
    match summary
        .failed_seeds()
        .iter()
        .find(|failure| failure.url == url.as_str())
    {
        Some(failure) => Error::crawl(failure),
        None => Error::crawl(format!("{url} gave no page that may be kept")),
    }
}

/// As [`pages::for_each_unless`], for paths of which some may be URLs.
pub fn for_each_page<T: Send>(
    sources: &[PathBuf],
    fetching: &FetchOptions,
    context: &Context,
    shortcut: impl Fn(&RawPage) -> Option<T> + Sync,
    work: impl Fn(Input) -> T + Sync,
    mut take: impl FnMut(T) -> Result<()>,
) -> Result<()> {
    let mut failed = None;
    for run in sources.chunk_by(|a, b| paths::as_url(a).is_some() == paths::as_url(b).is_some()) {
        let urls: Vec<Url> = run.iter().filter_map(|path| paths::as_url(path)).collect();
        if urls.is_empty() {
            pages::for_each_unless(0, run, context, &shortcut, &work, &mut take)?;
        }
        for page in fetching.fetch(&urls, context)? {
            match page {
                Ok(page) => take(work(Input { page, label: None }))?,
                Err(error) => failed
                    .replace(error)
                    .into_iter()
                    .for_each(|earlier| context.warn(earlier)),
            }
        }
    }
    failed.map_or(Ok(()), Err)
}
