//! The visitor that fetches a page and judges it here.

use std::fmt;
use std::sync::Arc;

use page_features::{Directives, Outline, Page};
use url::Url;

use super::{Digests, Extractor, Link, Relevance, Verdict, Visit, Visitor};
use crate::BoxFuture;
use crate::fetch::{FetchError, Fetcher, Purpose, Request, Response, may_be_page};
use crate::normalize::{is_web, normalize_keeping_sessions, sessions};

const MAX_LINK_TEXT_BYTES: usize = 120;
const MAX_TITLE_BYTES: usize = 1024;
/// Directives of `X-Robots-Tag` whose colon does not follow a crawler's name.
const VALUED_DIRECTIVES: [&str; 2] = ["unavailable_after", "max-"];

/// A [`Fetcher`] with a [`Relevance`] and an [`Extractor`].
///
/// With neither, every page is relevant, and pages are only scanned for their links.
///
/// ```
/// use focused_crawler::fetch::{Headers, Request, Response};
/// use focused_crawler::{HttpFetcher, Keywords, LocalVisitor};
///
/// let visitor = LocalVisitor::new(HttpFetcher::builder().build()?).relevance(Keywords::new(["moss"])?);
/// let response = Response::new(200, Headers::default(), "<title>Mosses</title><a href=peat>Peat</a>");
/// let visit = visitor.read(&Request::get("https://example.edu/".parse()?), response);
/// assert_eq!(visit.links[0].url.as_str(), "https://example.edu/peat");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct LocalVisitor {
    pub(crate) fetcher: Arc<dyn Fetcher>,
    pub(crate) relevance: Option<Arc<dyn Relevance>>,
    pub(crate) extractor: Option<Arc<dyn Extractor>>,
    pub(crate) always_parses: bool,
}

impl LocalVisitor {
    /// A visitor that only follows links.
    pub fn new(fetcher: impl Fetcher + 'static) -> Self {
        Self {
            fetcher: Arc::new(fetcher),
            relevance: None,
            extractor: None,
            always_parses: false,
        }
    }

    /// Judges each page and weighs its links.
    #[must_use]
    pub fn relevance(self, relevance: impl Relevance + 'static) -> Self {
        Self {
            relevance: Some(Arc::new(relevance)),
            ..self
        }
    }

    /// Takes data out of each page.
    #[must_use]
    pub fn extractor(self, extractor: impl Extractor + 'static) -> Self {
        Self {
            extractor: Some(Arc::new(extractor)),
            ..self
        }
    }

    /// Sets [`Visit::page`] even when nothing here needs it.
    #[must_use]
    pub fn always_parse(self, always_parses: bool) -> Self {
        Self {
            always_parses,
            ..self
        }
    }

    /// The visit that a response makes, however it was come by.
    pub fn read(&self, request: &Request, mut response: Response) -> Visit {
        let mut visit = Visit {
            status: response.status,
            set_cookie: response.headers.remove("set-cookie"),
            headers: response.headers,
            network: response.network,
            wire_bytes: response.wire_bytes,
            body: response.body,
            is_cut_off: response.is_cut_off,
            ..Visit::default()
        };
        if request.purpose() == Purpose::Page && self.read_page(request, &mut visit).is_none() {
            visit.body = None;
        }
        visit
    }

    fn read_page(&self, request: &Request, visit: &mut Visit) -> Option<()> {
        let (url, content_type) = (request.url(), visit.headers.get("content-type"));
        let has_page =
            matches!(visit.status, 200..=203) && may_be_page(content_type.unwrap_or_default());
        let body = visit.body.as_ref().filter(|_| has_page)?;
        let keeps_routes = self.fetcher.runs_scripts();
        let own = Link::with_route_if(url.clone(), keeps_routes).url;
        visit.digests = Some(Digests::of(&own, body));
        let asked = header_directives(request, visit);

        let (robots, mut links): (Directives, Vec<(Link, bool)>);
        // A sign-out link may be known only by its text.
        let needs_texts = self.always_parses || self.fetcher.is_signed_in(url);
        if needs_texts || self.relevance.is_some() || self.extractor.is_some() {
            let page = Page::parse(url.clone(), body, content_type).ok()?;
            (robots, links) = (page.directives(), self.weighed_links(&page, keeps_routes));
            visit.has_undecodable_bytes = page.has_undecodable_bytes();
            visit.title = start_of(page.title(), MAX_TITLE_BYTES);
            visit.canonical = page.canonical().cloned();
            visit.verdict = self
                .relevance
                .as_ref()
                .map(|relevance| relevance.judge(&page));
            visit.extraction = self
                .extractor
                .as_ref()
                .map(|extractor| extractor.extract(&page))
                .unwrap_or_default();
            visit.page = Some(Arc::new(page));
        } else {
            let outline = Outline::scan(url, body, content_type).ok()?;
            visit.title = start_of(outline.title(), MAX_TITLE_BYTES);
            visit.canonical = outline.canonical().cloned();
            robots = outline.directives();
            visit.has_undecodable_bytes = outline.has_undecodable_bytes();
            let targets = outline
                .into_targets()
                .into_iter()
                .map(|target| (target.nofollow(), target.into_url()));
            links = targets
                .map(|(nofollow, url)| (Link::with_route_if(url, keeps_routes), nofollow))
                .collect();
        }
        visit.is_page = true;
        visit.verdict.get_or_insert(Verdict::new(true, 1.0));
        if let Some(canonical) = visit.canonical.take().map(Link::new) {
            (visit.canonical, visit.written_canonical) = (Some(canonical.url), canonical.written);
        }
        links.extend(
            visit
                .refresh(url)
                .map(|url| (Link::with_route_if(url, keeps_routes), false)),
        );
        keep_naming_sessions(&mut links);
        visit.noindex = robots.noindex() || asked.noindex();
        (visit.links, visit.nofollow) =
            distinct(&own, links, robots.nofollow() || asked.nofollow());
        Some(())
    }

    fn weighed_links(&self, page: &Page, keeps_routes: bool) -> Vec<(Link, bool)> {
        let describe = |link: page_features::Link<'_>| Link {
            text: start_of(link.anchor(), MAX_LINK_TEXT_BYTES),
            group: u32::try_from(link.group()).unwrap_or(u32::MAX),
            ..Link::with_route_if(link.url().clone(), keeps_routes)
        };
        let mut links: Vec<Link> = page.links().map(describe).collect();
        if let Some(relevance) = &self.relevance {
            relevance.weigh_links(page, &mut links);
        }
        links
            .into_iter()
            .zip(page.links().map(|link| link.nofollow()))
            .collect()
    }
}

impl Visitor for LocalVisitor {
    fn visit<'a>(&'a self, request: &'a Request) -> BoxFuture<'a, Result<Visit, FetchError>> {
        Box::pin(async move { Ok(self.read(request, self.fetcher.fetch(request).await?)) })
    }

    fn page_extractor(&self) -> Option<&dyn Extractor> {
        self.extractor.as_deref()
    }

    fn runs_scripts(&self) -> bool {
        self.fetcher.runs_scripts()
    }

    fn is_signed_in(&self, url: &Url) -> bool {
        self.fetcher.is_signed_in(url)
    }

    fn seed_moved(&self, seed: &Url, twin: &Url) {
        self.fetcher.seed_moved(seed, twin);
    }

    fn search_terms(&self) -> Vec<String> {
        let relevance = self.relevance.as_ref();
        relevance.map_or_else(Vec::new, |relevance| relevance.search_terms())
    }

    fn fingerprint(&self) -> Option<String> {
        self.relevance
            .as_ref()
            .map(|relevance| relevance.fingerprint())
    }
}

/// The `X-Robots-Tag` headers that address every crawler, or this one.
fn header_directives(request: &Request, visit: &Visit) -> Directives {
    let own_name = crate::robots::product(
        request
            .headers()
            .get("user-agent")
            .unwrap_or(crate::USER_AGENT),
    );
    let values = visit
        .headers
        .iter()
        .filter(|(name, _)| *name == "x-robots-tag");
    let ours = values.filter_map(|(_, value)| match value.split_once(':') {
        Some((name, rest))
            if !name.contains(',')
                && !VALUED_DIRECTIVES
                    .iter()
                    .any(|known| name.starts_with(known)) =>
        {
            name.trim().eq_ignore_ascii_case(own_name).then_some(rest)
        }
        _ => Some(value),
    });
    Directives::parse(&ours.collect::<Vec<_>>().join(","))
}

/// A page has one session. So if its links to one key differ in a seeming session id, that names
/// their pages, and goes back into their keys.
fn keep_naming_sessions(links: &mut [(Link, bool)]) {
    let (mut first, mut named) = (foldhash::HashMap::default(), foldhash::HashSet::default());
    for (link, _) in &*links {
        for pair in link.written.iter().flat_map(|written| sessions(written)) {
            if *first
                .entry((&link.url, pair.split('=').next()))
                .or_insert(pair)
                != pair
            {
                named.insert(link.url.clone());
            }
        }
    }
    for (link, _) in links
        .iter_mut()
        .filter(|(link, _)| named.contains(&link.url))
    {
        if let Some(written) = link
            .written
            .as_ref()
            .and_then(|written| written.parse().ok())
        {
            link.url = normalize_keeping_sessions(written);
        }
    }
}

/// The links to follow and those not to, each once. Of several links to one URL the heaviest stays,
/// in the place of the first. It is spelled as its key if any of them is, which robots.txt forbids least often.
fn distinct(own: &Url, mut links: Vec<(Link, bool)>, follows_none: bool) -> (Vec<Link>, Vec<Url>) {
    let mut places = foldhash::HashMap::<&str, usize>::default();
    places.reserve(links.len());
    let mut plain = Vec::with_capacity(links.len());
    let mut chosen: Vec<usize> = Vec::with_capacity(links.len());
    let merit = |index: usize| {
        (
            !links[index].1,
            links[index].0.weight,
            !links[index].0.text.is_empty(),
        )
    };
    for (index, (link, _)) in links.iter().enumerate() {
        if is_web(&link.url) && link.url != *own {
            let place = *places.entry(link.url.as_str()).or_insert(chosen.len());
            plain.extend(link.written.is_none().then_some(place));
            match chosen.get_mut(place) {
                Some(best) if merit(index) > merit(*best) => *best = index,
                Some(_) => {}
                None => chosen.push(index),
            }
        }
    }
    plain
        .into_iter()
        .for_each(|place| links[chosen[place]].0.written = None);
    let mut links: Vec<_> = links.into_iter().map(Some).collect();
    let (mut follow, mut nofollow) = (Vec::with_capacity(chosen.len()), Vec::new());
    for (link, is_marked) in chosen.into_iter().filter_map(|index| links[index].take()) {
        if is_marked || follows_none {
            nofollow.push(link.url);
        } else {
            follow.push(link);
        }
    }
    (follow, nofollow)
}

fn start_of(text: &str, bytes: usize) -> String {
    text[..text.floor_char_boundary(bytes)].to_owned()
}

impl fmt::Debug for LocalVisitor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LocalVisitor")
            .field("relevance", &self.fingerprint())
            .finish_non_exhaustive()
    }
}
