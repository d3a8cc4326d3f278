//! What is kept of a page to find its neighbours, so that the page itself can be dropped.

use page_features::{Page, Url};

use crate::address::{Address, hash, site};

/// A page's links past these are left out.
const MAX_LINKS: usize = 10_000;
const MAX_ANCHOR_WORDS: usize = 8;
const MAX_SEGMENTS: usize = 32;
/// What servers and authors call the page that stands for its folder.
const INDEX_NAMES: [&str; 6] = ["index", "home", "homepage", "welcome", "default", "main"];

#[derive(Clone, Debug)]
pub(crate) struct Position {
    pub(super) address: Address,
    /// A hash for each folder from the host down, and last for the page. `/a/`, `/a.html` and
    /// `/a/index.html` end alike. It is empty for a local file, whose folder may be its label.
    pub(super) path: Vec<u64>,
    /// Whether the page stands for a folder, and is not one file among others.
    pub(super) is_index: bool,
    /// The links within its site: the number of the list that each stands in, and its target.
    pub(super) links: Vec<(usize, Address)>,
    /// The words of those links, each with its target. A word's hash includes the site.
    pub(super) anchor_words: Vec<(u64, Address)>,
}

impl Position {
    pub fn of(page: &Page) -> Self {
        let (address, own_site) = (Address::of(page.url()), site(page.url()));
        let site_hash = hash(0, own_site);
        let (mut links, mut anchor_words) = (Vec::new(), Vec::new());
        let inside = page
            .links()
            .filter(|link| link.url().has_authority() && site(link.url()) == own_site);
        for link in inside.take(MAX_LINKS) {
            let target = Address::of(link.url());
            if target != address {
                links.push((link.group(), target));
                // `CS101` and `CS240` are one word.
                let anchor = link.anchor().to_lowercase().replace(char::is_numeric, "0");
                let words = anchor
                    .split(|sign: char| !sign.is_alphanumeric())
                    .filter(|word| !word.is_empty());
                anchor_words.extend(
                    words
                        .take(MAX_ANCHOR_WORDS)
                        .map(|word| (hash(site_hash, word), target)),
                );
            }
        }
        links.sort_unstable();
        links.dedup();
        anchor_words.sort_unstable();
        anchor_words.dedup();
        let (path, is_index) = path_of(page.url());
        Self {
            address,
            path,
            is_index,
            links,
            anchor_words,
        }
    }
}

fn path_of(url: &Url) -> (Vec<u64>, bool) {
    let Some(host) = url.host_str().filter(|_| url.scheme() != "file") else {
        return (Vec::new(), false);
    };
    let path = url.path().to_lowercase().replace("%7e", "~");
    let (folders, file) = path.rsplit_once('/').unwrap_or_default();
    let mut segments: Vec<&str> = folders
        .split('/')
        .filter(|name| !name.is_empty())
        .take(MAX_SEGMENTS)
        .collect();
    let stem = file.rsplit_once('.').map_or(file, |(stem, _)| stem);
    let folder = segments.last().map(|name| name.trim_start_matches('~'));
    let names_folder = stem.is_empty() || INDEX_NAMES.contains(&stem) || folder == Some(stem);
    segments.extend(Some(stem).filter(|_| !names_folder));
    segments.extend(url.query());
    let names = std::iter::once(host.trim_start_matches("www.")).chain(segments);
    let hashes = names.scan(0, |above, name| {
        *above = hash(*above, name);
        Some(*above)
    });
    (
        hashes.collect(),
        url.query().is_none() && (names_folder || stem == file),
    )
}
