//! What an agent tells of a page. The live agent sends these, and a replay weighs them.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use focused_crawler::fetch::{FetchError, Network};
use focused_crawler::visit::Visit;
use serde::{Deserialize, Serialize};

use crate::LinksOf;

/// All that a crawl needs of the headers of a page that stays where it is.
const STEERING_HEADERS: [&str; 3] = ["content-type", "location", "retry-after"];

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Report {
    #[serde(flatten)]
    pub visit: Visit,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<FetchError>,
    /// The length of the body, if it comes too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub length: Option<usize>,
}

impl Report {
    /// Drops what stays at the site: the body of an irrelevant page, and most of its headers.
    pub fn of_page(mut visit: Visit, links_of: LinksOf) -> Self {
        let is_relevant = visit.verdict.is_some_and(|verdict| verdict.relevant);
        if !is_relevant || visit.noindex {
            visit.body = None;
            visit.headers = visit
                .headers
                .iter()
                .filter(|(name, _)| STEERING_HEADERS.contains(name))
                .collect();
        }
        keep_links(&mut visit, links_of);
        for link in &mut visit.links {
            (link.weight, link.hub_weight) = (rounded(link.weight), rounded(link.hub_weight));
        }
        Self::of_file(visit)
    }

    pub fn of_file(mut visit: Visit) -> Self {
        (visit.network, visit.wire_bytes, visit.page) = (Network::default(), 0, None);
        Self {
            length: visit.body.as_ref().map(|body| body.len()),
            visit,
            error: None,
        }
    }
}

pub fn keep_links(visit: &mut Visit, links_of: LinksOf) {
    if !links_of.includes(visit.verdict.is_some_and(|verdict| verdict.relevant)) {
        visit.links.clear();
        visit.nofollow.clear();
    }
}

/// Further digits would not change the order of a queue, and do not compress.
fn rounded(weight: f32) -> f32 {
    format!("{weight:.2e}").parse().unwrap_or(weight)
}

pub fn gzip<'a>(parts: impl IntoIterator<Item = &'a [u8]>) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    // Writing to memory cannot fail.
    let _ = parts
        .into_iter()
        .try_for_each(|part| encoder.write_all(part));
    encoder.finish().unwrap_or_default()
}

/// Our messages are plain structs, which always serialise.
pub fn json(message: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(message).unwrap_or_default()
}
