//! Judges a scrape's pages by whether a wrapper fits them, and weighs their links.

use std::collections::HashSet;
use std::sync::Arc;

use focused_crawler::fetch::{FetchError, Request};
use focused_crawler::visit::Visit;
use focused_crawler::{BoxFuture, LocalVisitor, Verdict, Visitor, normalize};
use page_features::{Page, Url};
use page_wrapper::Record;

use super::site::Site;
use super::urls;

pub struct SiteVisitor {
    inner: LocalVisitor,
    sites: Arc<[Site]>,
}

impl SiteVisitor {
    pub fn new(inner: LocalVisitor, sites: Arc<[Site]>) -> Self {
        Self {
            inner: inner.always_parse(true),
            sites,
        }
    }
}

impl Visitor for SiteVisitor {
    fn visit<'a>(&'a self, request: &'a Request) -> BoxFuture<'a, Result<Visit, FetchError>> {
        Box::pin(async move {
            let mut visit = self.inner.visit(request).await?;
            if let Some(page) = visit.page.clone()
                && let Some((site, records)) = judge(&self.sites, &page, &mut visit)
            {
                weigh_links(site, &page, &records, &mut visit);
            }
            Ok(visit)
        })
    }

    /// It stays when a wrapper changes, since the stored pages are then judged anew.
    fn fingerprint(&self) -> Option<String> {
        Some("whether a wrapper of `evoforage scrape` fits them".into())
    }

    fn runs_scripts(&self) -> bool {
        self.inner.runs_scripts()
    }

    fn is_signed_in(&self, url: &Url) -> bool {
        self.inner.is_signed_in(url)
    }

    fn seed_moved(&self, seed: &Url, twin: &Url) {
        self.inner.seed_moved(seed, twin);
    }

    fn search_terms(&self) -> Vec<String> {
        self.inner.search_terms()
    }
}

/// Sets a visit's verdict and extraction. Returns the page's site and its records.
pub fn judge<'s>(
    sites: &'s [Site],
    page: &Page,
    visit: &mut Visit,
) -> Option<(&'s Site, Vec<Record>)> {
    let site = sites.iter().find(|site| site.takes(page.url()));
    let records = site.map(|site| site.records(page)).unwrap_or_default();
    visit.verdict = Some(Verdict::new(
        !records.is_empty(),
        f32::from(!records.is_empty()),
    ));
    visit.extraction = records.as_slice().into();
    Some((site?, records))
}

fn weigh_links(site: &Site, page: &Page, records: &[Record], visit: &mut Visit) {
    let joined = |record: &Record| {
        Some(normalize(
            page.base().join(record.text(site.link.as_ref()?)?).ok()?,
        ))
    };
    let joined: HashSet<Url> = records.iter().filter_map(joined).collect();
    let has_lists = site
        .parts
        .iter()
        .any(|part| part.wrapper.container().is_some());
    for link in &mut visit.links {
        let turns_page = urls::turns_page(&link.text, &link.url);
        let weight = match () {
            () if joined.contains(&link.url) => 0.95,
            () if turns_page && has_lists && !records.is_empty() => 0.9,
            () => urls::likeness(&link.url, &site.examples),
        };
        let is_hub = turns_page || urls::is_above(&link.url, &site.examples);
        link.weight = link.weight.max(weight);
        link.hub_weight = link.hub_weight.max(if is_hub { 0.7 } else { 0.1 });
    }
}
