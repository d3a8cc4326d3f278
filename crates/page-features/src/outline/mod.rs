//! What a crawler needs of a page to move on from it.

mod collect;

use url::Url;

use crate::{Error, html};
pub use collect::refresh_target;
pub(crate) use collect::{Collector, resolve};

/// A page's title, links and directives, without its text.
///
/// ```
/// use page_features::{Outline, Url};
///
/// let url = Url::parse("https://example.org/a/b.html")?;
/// let outline = Outline::scan(&url, b"<base href='../c/'><a href='d'>next</a>", None)?;
/// assert_eq!(outline.targets()[0].url().as_str(), "https://example.org/c/d");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outline {
    title: String,
    base: Url,
    canonical: Option<Url>,
    directives: Directives,
    targets: Vec<LinkTarget>,
    has_undecodable_bytes: bool,
}

impl Outline {
    /// Streams over a body's tags, and builds neither text nor elements.
    ///
    /// The result equals [`Page::outline`](crate::Page::outline) for the same arguments.
    ///
    /// # Errors
    ///
    /// As for [`Page::parse`](crate::Page::parse).
    pub fn scan(url: &Url, bytes: &[u8], content_type: Option<&str>) -> Result<Self, Error> {
        let (source, decoding) = html::decode(bytes, content_type)?;
        let mut collector = Collector::default();
        if !html::is_plain_text(content_type) {
            html::tokenize(&source, &mut collector);
        }
        collector.finish(url, decoding, |_| ())
    }

    /// The first `<title>`, on one line; empty if there is none.
    pub fn title(&self) -> &str {
        &self.title
    }

    /// What relative links resolve against: the first `<base href>`, else the page's URL.
    pub fn base(&self) -> &Url {
        &self.base
    }

    /// The target of `<link rel="canonical">`.
    pub fn canonical(&self) -> Option<&Url> {
        self.canonical.as_ref()
    }

    /// Where `<meta http-equiv="refresh">` leads. It is among the [`targets`](Self::targets) too.
    pub fn refresh(&self) -> Option<&Url> {
        let refresh = self.targets.iter().find(|t| t.kind == LinkKind::Refresh);
        refresh.map(LinkTarget::url)
    }

    /// The directives of `<meta name="robots">`.
    pub fn directives(&self) -> Directives {
        self.directives
    }

    /// Whether the page holds bytes that its charset lacks. They stand in its text as U+FFFD, most
    /// often because it declares no charset, or a wrong one.
    pub fn has_undecodable_bytes(&self) -> bool {
        self.has_undecodable_bytes
    }

    /// Where the links lead, in page order, repeats included. Invalid URLs are left out.
    pub fn targets(&self) -> &[LinkTarget] {
        &self.targets
    }

    /// The [`targets`](Self::targets), without copying them.
    pub fn into_targets(self) -> Vec<LinkTarget> {
        self.targets
    }
}

/// Where a link leads.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LinkTarget {
    url: Url,
    kind: LinkKind,
    nofollow: bool,
}

impl LinkTarget {
    /// The absolute URL, of any scheme, with its fragment.
    pub fn url(&self) -> &Url {
        &self.url
    }

    /// The [`url`](Self::url), without copying it.
    pub fn into_url(self) -> Url {
        self.url
    }

    /// The markup that makes the link.
    pub fn kind(&self) -> LinkKind {
        self.kind
    }

    /// Whether the link itself says `rel="nofollow"`. [`Directives`] speaks for the whole page.
    pub fn nofollow(&self) -> bool {
        self.nofollow
    }
}

/// The markup that makes a link.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum LinkKind {
    /// `<a href>`.
    Anchor,
    /// `<area href>` in an image map.
    Area,
    /// `<frame src>` or `<iframe src>`.
    Frame,
    /// `<meta http-equiv="refresh">`.
    Refresh,
    /// `<link rel="next">`.
    Next,
}

/// What a page asks of robots.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Directives {
    noindex: bool,
    nofollow: bool,
}

impl Directives {
    /// Reads a list such as `noindex, nofollow`, from `<meta>` or an `X-Robots-Tag` header.
    pub fn parse(directives: &str) -> Self {
        // In `max-image-preview: none`, the last word is a value and no directive.
        let plain = directives.split([',', ';']).filter(|d| !d.contains(':'));
        let says = |wanted: &str| {
            let mut words = plain.clone().flat_map(str::split_whitespace);
            words.any(|w| w.eq_ignore_ascii_case(wanted) || w.eq_ignore_ascii_case("none"))
        };
        Self {
            noindex: says("noindex"),
            nofollow: says("nofollow"),
        }
    }

    /// Whether the page asks not to be indexed.
    pub fn noindex(self) -> bool {
        self.noindex
    }

    /// Whether the page asks that none of its links be followed.
    pub fn nofollow(self) -> bool {
        self.nofollow
    }

    /// The restrictions of both.
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self {
            noindex: self.noindex || other.noindex,
            nofollow: self.nofollow || other.nofollow,
        }
    }
}
