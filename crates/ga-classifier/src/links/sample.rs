//! What training keeps of a page's links, so that the page itself can be dropped.

use page_features::{FeatureExtractor, Features, Link, Page};

use super::words::{SEED, Wording, folder_words, hash};
use crate::address::{Address, site};

/// How many of a page's links are described. More would only repeat the lessons of its long lists.
const MAX_DESCRIBED: usize = 64;
/// How many of a page's links count towards its being a hub.
const MAX_TARGETS: usize = 2000;

/// A link as the model sees it.
#[derive(Debug, Clone, Default)]
pub(super) struct Description {
    /// Hashed features with their values. Each group of features has length 1.
    pub features: Vec<(u32, f32)>,
    pub wording: Wording,
}

impl Description {
    pub fn of(
        page: &Page,
        link: &Link<'_>,
        extractor: &dyn FeatureExtractor,
        scratch: &mut Features,
    ) -> Self {
        scratch.clear();
        extractor.link_features(page, link, scratch);
        let mut groups: Vec<(&str, u32, f32)> = Vec::new();
        let mut members = Vec::with_capacity(scratch.len());
        for feature in scratch.iter() {
            let found = groups
                .iter()
                .rposition(|(name, ..)| *name == feature.group().name());
            let group = found.unwrap_or_else(|| {
                groups.push((
                    feature.group().name(),
                    hash(SEED, feature.group().name().bytes()),
                    0.0,
                ));
                groups.len() - 1
            });
            groups[group].2 += 1.0;
            members.push((hash(groups[group].1, feature.name().bytes()), group));
        }
        let valued = |(key, group): (u32, usize)| (key, groups[group].2.sqrt().recip());
        Self {
            features: members.into_iter().map(valued).collect(),
            wording: Wording::of(link),
        }
    }
}

/// A training page's place among the others.
#[derive(Debug, Clone)]
pub(crate) struct LinkSample {
    pub(super) address: Address,
    pub(super) site: u32,
    /// The words in the names of the folders above the page.
    pub(super) folders: Vec<u32>,
    /// An imagined link to the page, with its title as the text.
    pub(super) by_title: Option<Description>,
    /// The pages of its own site that it links to.
    pub(super) targets: Vec<Address>,
    pub(super) described: Vec<(Address, Description)>,
}

impl LinkSample {
    pub(crate) fn of(page: &Page, extractor: &dyn FeatureExtractor) -> Self {
        let (address, own_site) = (Address::of(page.url()), site(page.url()));
        let inside = page
            .links()
            .filter(|link| link.url().has_authority() && site(link.url()) == own_site);
        let mut links: Vec<_> = inside.map(|link| (Address::of(link.url()), link)).collect();
        links.retain(|(target, _)| *target != address);
        // An order that is as good as random, and differs from page to page.
        links.sort_by_key(|(target, link)| {
            (
                (target.0 ^ address.0).wrapping_mul(0x9E37_79B9_7F4A_7C15),
                link.anchor().is_empty(),
            )
        });
        links.dedup_by_key(|(target, _)| *target);
        links.truncate(MAX_TARGETS);

        let scratch = &mut Features::new();
        Self {
            address,
            site: hash(SEED, own_site.bytes()),
            folders: folder_words(page.url()),
            by_title: link_by_title(page, extractor, scratch),
            targets: links.iter().map(|(target, _)| *target).collect(),
            described: (links.iter().take(MAX_DESCRIBED))
                .map(|(target, link)| (*target, Description::of(page, link, extractor, scratch)))
                .collect(),
        }
    }
}

/// Links tend to call a page what it calls itself, so a page that nothing links to still teaches.
fn link_by_title(
    page: &Page,
    extractor: &dyn FeatureExtractor,
    scratch: &mut Features,
) -> Option<Description> {
    let first_line = || page.text().lines().next().unwrap_or_default();
    let title = Some(page.title())
        .filter(|title| !title.is_empty())
        .unwrap_or_else(first_line);
    let text = title[..title.floor_char_boundary(200)]
        .replace('&', "&amp;")
        .replace('<', "&lt;");
    let stand_in =
        Page::from_html(page.url().clone(), format!("<a href=\"#top\">{text}</a>")).ok()?;
    let link = stand_in.links().next()?;
    Some(Description::of(&stand_in, &link, extractor, scratch))
}
