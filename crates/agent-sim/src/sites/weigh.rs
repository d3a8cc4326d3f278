//! What real pages would weigh on the wire.

use std::io::Read;

use flate2::read::GzDecoder;
use focused_crawler::visit::{Link, Visit};
use focused_crawler::{Url, Verdict};

use super::SitePage;
use crate::report::{Report, gzip, json};
use crate::sim::BATCH;
use crate::{Bytes, LinksOf};

const STATUS_LINE: &str = "HTTP/1.1 200 OK\r\n\r\n";

/// A response, less what a simulation has no use for.
pub struct Recorded {
    pub url: Url,
    size: Bytes,
    gzipped: Bytes,
    /// The gzipped body, if an agent would send it home.
    returned: Option<Vec<u8>>,
    report: Report,
    redirect: Option<Link>,
}

impl Recorded {
    pub fn new(url: Url, visit: Visit) -> Self {
        let lines = visit
            .headers
            .iter()
            .map(|(name, value)| name.len() + ": \r\n".len() + value.len());
        let head = Bytes::new((STATUS_LINE.len() + lines.sum::<usize>()) as u64);
        let packed = visit.body.as_deref().map(|body| gzip([body]));
        // Of a body that was not kept, such as a duplicate's, only the bytes that came are known.
        let size_with = |body: Option<&[u8]>| {
            body.map_or(Bytes::new(visit.wire_bytes).max(head), |body| {
                head + Bytes::of(body)
            })
        };
        let (size, gzipped) = (
            size_with(visit.body.as_deref()),
            size_with(packed.as_deref()),
        );
        let redirect = visit.redirect(&url).map(Link::new);
        let mut report = Report::of_page(visit, LinksOf::AllPages);
        let returned = report.visit.body.take().and(packed);
        Self {
            url,
            size,
            gzipped,
            returned,
            report,
            redirect,
        }
    }

    pub fn links(&self) -> impl Iterator<Item = &Link> {
        self.report.visit.links.iter().chain(&self.redirect)
    }

    fn returned_body(&self) -> Vec<u8> {
        let mut body = Vec::new();
        // It was compressed here, so it is sound.
        let _ = self
            .returned
            .as_deref()
            .map(|packed| GzDecoder::new(packed).read_to_end(&mut body));
        body
    }
}

/// Neighbours share most of their links and markup, so a page costs much less in a batch than
/// alone. Each site's pages are packed in full batches, in the order given, and each page is
/// charged its part. `sites` runs parallel to `pages`.
pub fn in_batches(pages: &[&Recorded], sites: &[usize]) -> Vec<SitePage> {
    let describe = |(page, &site): (&&Recorded, &usize)| {
        let verdict = page
            .report
            .visit
            .verdict
            .unwrap_or(Verdict::new(false, 0.0));
        SitePage::new(site, verdict, page.size).with_compressed(page.gzipped)
    };
    let mut costs: Vec<SitePage> = pages.iter().zip(sites).map(describe).collect();
    let mut by_site: Vec<usize> = (0..pages.len()).collect();
    by_site.sort_by_key(|&page| sites[page]);
    for batch in by_site
        .chunk_by(|&a, &b| sites[a] == sites[b])
        .flat_map(|site| site.chunks(BATCH))
    {
        let parts = |part: fn(&Recorded) -> Vec<u8>| {
            parts_of_whole(batch.iter().map(|&page| part(pages[page])).collect())
        };
        let reports = parts(|page| json(&page.report));
        let bodies = parts(Recorded::returned_body);
        let addresses = parts(|page| json(&page.url));
        for (index, &page) in batch.iter().enumerate() {
            let cost = &mut costs[page];
            (cost.report, cost.packed, cost.address) =
                (reports[index], bodies[index], addresses[index]);
        }
    }
    costs
}

/// The size of all parts compressed together, divided in proportion to their lengths.
fn parts_of_whole(parts: Vec<Vec<u8>>) -> Vec<Bytes> {
    let whole = Bytes::of(&gzip(parts.iter().map(Vec::as_slice)));
    let length = parts.iter().map(Vec::len).sum::<usize>().max(1);
    parts
        .iter()
        .map(|part| whole.scaled(part.len() as f64 / length as f64))
        .collect()
}
