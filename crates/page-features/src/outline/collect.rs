//! Gathers an [`Outline`] from tags.

use std::borrow::Cow;
use std::ops::Range;

use encoding_rs::{Encoding, UTF_8};
use url::Url;

use super::{Directives, LinkKind, LinkTarget, Outline};
use crate::html::{Decoding, Name, Sink, Tag, collapse};
use crate::{Error, Page};

/// Links wait unresolved, because `<base>` also governs those that come before it.
#[derive(Default)]
pub(crate) struct Collector {
    title: Option<String>,
    in_title: bool,
    base: Option<String>,
    canonical: Option<String>,
    directives: Directives,
    hrefs: String,
    links: Vec<(Range<usize>, LinkKind, bool)>,
    templates: usize,
    drawings: usize,
}

impl Collector {
    pub(crate) fn link_count(&self) -> usize {
        self.links.len()
    }

    /// Resolves the links, and tells `kept` for each in turn whether it was valid.
    pub(crate) fn finish(
        self,
        url: &Url,
        Decoding {
            encoding,
            has_errors,
        }: Decoding,
        mut kept: impl FnMut(bool),
    ) -> Result<Outline, Error> {
        let base = (self.base.and_then(|href| resolve(url, &href, encoding)))
            .filter(|base| !base.cannot_be_a_base())
            .unwrap_or_else(|| url.clone());
        // A long base under many short links would otherwise cost their product.
        if base.as_str().len().saturating_mul(self.links.len()) > Page::MAX_LINK_BYTES {
            return Err(Error::TooManyLinks);
        }
        let mut targets = Vec::with_capacity(self.links.len());
        for (href, kind, nofollow) in self.links {
            let url = resolve(&base, &self.hrefs[href], encoding);
            kept(url.is_some());
            targets.extend(url.map(|url| LinkTarget {
                url,
                kind,
                nofollow,
            }));
        }
        Ok(Outline {
            title: self.title.unwrap_or_default(),
            canonical: (self.canonical).and_then(|href| resolve(&base, &href, encoding)),
            base,
            directives: self.directives,
            targets,
            has_undecodable_bytes: has_errors,
        })
    }

    fn link(&mut self, tag: &Tag, href: Option<&str>, kind: LinkKind) {
        if let Some(href) = href {
            let start = self.hrefs.len();
            self.hrefs.push_str(href);
            let nofollow = tag.lists("rel", "nofollow");
            self.links.push((start..self.hrefs.len(), kind, nofollow));
        }
    }

    fn meta(&mut self, tag: &Tag) {
        let content = tag.get("content").unwrap_or_default();
        if tag.lists("name", "robots") {
            self.directives = self.directives.union(Directives::parse(content));
        } else if tag.lists("http-equiv", "refresh") {
            self.link(tag, refresh_target(content), LinkKind::Refresh);
        }
    }
}

impl Sink for Collector {
    fn start(&mut self, tag: &Tag) {
        match tag.name {
            Name::Template if !tag.self_closing => self.templates += 1,
            _ if self.templates > 0 => {}
            Name::A => self.link(tag, tag.get("href"), LinkKind::Anchor),
            Name::Area => self.link(tag, tag.get("href"), LinkKind::Area),
            Name::Frame | Name::Iframe => {
                let src = tag.get("src").filter(|src| !src.is_empty());
                self.link(tag, src, LinkKind::Frame);
            }
            Name::Link if tag.lists("rel", "next") => {
                self.link(tag, tag.get("href"), LinkKind::Next);
            }
            Name::Link if self.canonical.is_none() && tag.lists("rel", "canonical") => {
                self.canonical = tag.get("href").map(str::to_owned);
            }
            Name::Base if self.base.is_none() => self.base = tag.get("href").map(str::to_owned),
            Name::Meta => self.meta(tag),
            Name::Svg if !tag.self_closing => self.drawings += 1,
            Name::Title if !tag.self_closing => {
                self.in_title = self.title.is_none() && self.drawings == 0;
            }
            _ => {}
        }
    }

    fn end(&mut self, tag: &Tag) {
        match tag.name {
            Name::Title => self.in_title = false,
            Name::Template => self.templates = self.templates.saturating_sub(1),
            Name::Svg => self.drawings = self.drawings.saturating_sub(1),
            _ => {}
        }
    }

    fn text(&mut self, text: &str, _: Range<usize>) {
        if self.in_title {
            self.title = Some(collapse(text));
        }
    }

    fn wants_text(&self) -> bool {
        self.in_title
    }
}

/// Resolves as a browser does, with the query in the page's charset.
pub(crate) fn resolve(base: &Url, href: &str, encoding: &'static Encoding) -> Option<Url> {
    let encode: &dyn Fn(&str) -> Cow<'_, [u8]> = &|text| encoding.encode(text).0;
    Url::options()
        .base_url(Some(base))
        .encoding_override((encoding != UTF_8).then_some(encode))
        .parse(href)
        .ok()
}

/// The address in a `Refresh` header, or in the `content` of a `<meta http-equiv="refresh">`.
///
/// ```
/// assert_eq!(page_features::refresh_target("5; url='next.html'"), Some("next.html"));
/// assert_eq!(page_features::refresh_target("0, /home"), Some("/home"));
/// assert_eq!(page_features::refresh_target("30"), None);
/// ```
pub fn refresh_target(content: &str) -> Option<&str> {
    let content = content.trim();
    let after_delay = content.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
    if after_delay.len() == content.len() {
        return None;
    }
    let rest = after_delay.trim_start_matches([';', ',', ' ', '\t', '\n']);
    let target = match rest.split_once('=') {
        Some((key, target)) if key.trim_end().eq_ignore_ascii_case("url") => target.trim_start(),
        _ => rest,
    };
    Some(target.trim_matches(['"', '\''])).filter(|target| !target.is_empty())
}
