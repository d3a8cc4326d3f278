//! Finds a link that was copied as the browser resolves it.

use page_features::Url;
use selector_evolve::Element;

use super::locate::{Hit, Holder};
use crate::field::{Links, is_on_the_web};

pub(super) fn is_link(attribute: &str) -> bool {
    matches!(attribute, "href" | "action" | "poster" | "content")
        || attribute.ends_with("src")
        || attribute.ends_with("url")
}

/// The attributes that resolve to `value`.
pub(super) fn resolving_to<'t>(
    value: &str,
    elements: impl Iterator<Item = Element<'t>>,
    base: Option<&Url>,
) -> Vec<Hit<'t>> {
    let Some(wanted) = Url::parse(value).ok().filter(|url| !url.cannot_be_a_base()) else {
        return Vec::new();
    };
    let is_saved = is_on_the_web(&wanted) && !base.is_some_and(is_on_the_web);
    let mut hits = Vec::new();
    for element in elements {
        for (name, written) in element.attributes().filter(|(name, _)| is_link(name)) {
            let links = match Url::options().base_url(base).parse(written) {
                Ok(url) if url == wanted => Some(Links::Resolved),
                _ if is_saved => address_of_page(written.trim(), &wanted).map(Links::ResolvedAt),
                _ => None,
            };
            hits.extend(links.map(|links| Hit {
                element,
                holder: Holder::Attribute(name, links),
                is_whole: true,
            }));
        }
    }
    hits
}

/// An address at which a saved page would resolve `written` to `wanted`.
fn address_of_page(written: &str, wanted: &Url) -> Option<Url> {
    if written.is_empty() || written.starts_with('#') {
        return None;
    }
    let path = written.split(['?', '#']).next()?;
    let base = if path.starts_with('/') {
        wanted.join("/").ok()?
    } else if path.is_empty() {
        wanted.join(wanted.path()).ok()?
    } else {
        let folders = || path.split('/').rev().skip(1);
        let down = folders()
            .filter(|folder| !matches!(*folder, "." | ".."))
            .count();
        let up = folders().filter(|folder| *folder == "..").count();
        // Which folders `..` leaves cannot be known, and makes no difference.
        wanted
            .join(&format!("./{}{}", "../".repeat(down), "_/".repeat(up)))
            .ok()?
    };
    (base.join(written).ok()? == *wanted).then_some(base)
}
