//! Takes from an agent's report only what an agent has a say in.

use focused_crawler::fetch::{FetchError, Network, Purpose, Request, Response};
use focused_crawler::visit::{Link, Visit};
use focused_crawler::{LocalVisitor, Url, Verdict, normalize};

use super::client::Client;
use crate::live::names::is_plain_web_url;
use crate::report::Report;

const MAX_TITLE_BYTES: usize = 1024;
const MAX_LINK_TEXT_BYTES: usize = 120;

/// The visit that a report stands for. The crawl then checks its links against its scope and
/// robots.txt, as it does any other's.
pub fn visit(
    report: Report,
    request: &Request,
    local: &LocalVisitor,
    client: &Client,
) -> Result<Visit, FetchError> {
    match report.error {
        None => {}
        Some(FetchError::Connection(cause)) => {
            return Err(FetchError::Connection(client.quote(&cause)));
        }
        Some(error @ (FetchError::Timeout | FetchError::TooLarge(_) | FetchError::Disallowed)) => {
            return Err(error);
        }
        Some(error) => return Err(FetchError::Other(client.quote(&error.to_string()))),
    }
    let mut told = report.visit;
    let is_judged = told.is_page && request.purpose() == Purpose::Page;
    let mut response = Response::default();
    (response.status, response.headers, response.body) = (told.status, told.headers, told.body);
    // A page that came home is read here too, for the extractor, which no agent has.
    let mut visit = local.read(request, response);
    visit.set_cookie |= told.set_cookie;
    if is_judged && !visit.is_page {
        visit.is_page = true;
        (visit.noindex, visit.digests) = (told.noindex, told.digests);
        visit.title = cut(told.title, MAX_TITLE_BYTES);
        visit.verdict = told
            .verdict
            .map(|verdict| Verdict::new(verdict.relevant, verdict.score));
        visit.canonical = told.canonical.and_then(web_url);
        visit.nofollow = told.nofollow.into_iter().filter_map(web_url).collect();
        let mut seen = std::collections::HashSet::from([request.url().clone()]);
        visit.links = told
            .links
            .drain(..)
            .filter_map(link)
            .filter(|link| seen.insert(link.url.clone()))
            .collect();
    }
    Ok(visit)
}

/// Where a site is, as the crawl finds for itself: an agent could claim to be on the crawl's own
/// network, and so send it there.
pub async fn network_of(url: &Url) -> Network {
    let address = format!("{}:0", url.host_str().unwrap_or_default());
    let addresses = tokio::net::lookup_host(address).await.into_iter().flatten();
    let networks: Vec<Network> = addresses.map(|address| Network::of(address.ip())).collect();
    networks
        .first()
        .copied()
        .filter(|first| networks.iter().all(|network| network == first))
        .unwrap_or_default()
}

fn link(mut link: Link) -> Option<Link> {
    link.url = web_url(link.url)?;
    link.text = cut(link.text, MAX_LINK_TEXT_BYTES);
    (link.weight, link.hub_weight) = (link.weight.clamp(0.0, 1.0), link.hub_weight.clamp(0.0, 1.0));
    Some(link)
}

fn web_url(url: Url) -> Option<Url> {
    Some(normalize(url)).filter(is_plain_web_url)
}

fn cut(mut text: String, bytes: usize) -> String {
    text.truncate(text.floor_char_boundary(bytes));
    text
}
