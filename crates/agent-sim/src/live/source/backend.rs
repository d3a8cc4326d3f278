//! A site that is read from a server behind it.

use focused_crawler::fetch::{FetchError, Request, Response};
use focused_crawler::{BoxFuture, Fetcher, HttpFetcher, Url};
use url::Position;

use crate::live::names::host_of;

pub struct Backend {
    pub address: Url,
    pub fetcher: HttpFetcher,
}

impl Fetcher for Backend {
    fn fetch<'a>(&'a self, request: &'a Request) -> BoxFuture<'a, Result<Response, FetchError>> {
        Box::pin(async move {
            let inner = moved(request.url(), &self.address);
            let mut outgoing = Request::get(inner.clone())
                .with_purpose(request.purpose())
                .with_reach(request.reach());
            for (name, value) in request
                .headers()
                .iter()
                .chain([("host", host_of(request.url()))])
            {
                outgoing = outgoing.with_header(name, value);
            }
            let mut response = self.fetcher.fetch(&outgoing).await?;
            let target = response
                .headers
                .get("location")
                .and_then(|location| inner.join(location).ok());
            if let Some(target) = target.filter(|target| target.origin() == inner.origin()) {
                response.headers.remove("location");
                response
                    .headers
                    .push("location", moved(&target, request.url()));
            }
            Ok(response)
        })
    }
}

/// A URL's path and query, on another origin.
fn moved(url: &Url, origin: &Url) -> Url {
    let mut moved = origin.clone();
    moved.set_path(&url[Position::BeforePath..Position::AfterPath]);
    moved.set_query(url.query());
    moved
}
