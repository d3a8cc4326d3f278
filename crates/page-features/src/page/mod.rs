//! The parsed page.

mod block;
mod build;
mod element;
mod forms;
mod link;
mod scripts;
mod stack;
mod text;

use std::fmt;
use std::ops::Range;

use encoding_rs::{Encoding, UTF_8};
use url::Url;

use crate::{Directives, Error, Outline, Zone, ZoneSet, html};
pub use block::Block;
pub use element::Element;
use element::Node;
pub use link::Link;
use link::Placement;
use text::Text;

/// A web page, parsed once.
///
/// Tags are read as the HTML standard says, and so are the common implied end tags. Unlike a
/// browser, the parser never moves content, so text and elements stay in source order.
///
/// Time and memory grow in line with the page's size, however deeply it nests.
///
/// ```
/// use page_features::Page;
///
/// let body = b"<title>Rooms</title><p>Zo\xeb<br>Room 12";
/// let page = Page::parse("https://example.org/".parse()?, body, Some("text/html; charset=latin1"))?;
/// assert_eq!((page.title(), page.text()), ("Rooms", "Zoë\nRoom 12"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Page {
    url: Url,
    source: String,
    encoding: &'static Encoding,
    outline: Outline,
    content: Content,
}

/// All that the parse finds besides the outline.
#[derive(Clone, Default)]
struct Content {
    text: Text,
    nodes: Vec<Node>,
    /// One for each target of the outline.
    placements: Vec<Placement>,
    forms: Vec<FormExtent>,
    meta: Vec<(String, String)>,
    images: Vec<String>,
    language: Option<String>,
}

/// How far a form reaches: to its end tag, which may lie beyond its element.
#[derive(Clone)]
struct FormExtent {
    /// The form's own element comes first.
    nodes: Range<usize>,
    text_end: usize,
}

impl Page {
    /// The largest page that is parsed: 16 MiB.
    pub const MAX_BYTES: usize = 16 << 20;

    /// The most that a page's number of links, times the length of its base URL, may be: 64 MiB.
    pub const MAX_LINK_BYTES: usize = 64 << 20;

    /// How deeply [`blocks`](Self::blocks) nest. The text, links and forms below that depth are
    /// kept, as part of the deepest block.
    pub const MAX_DEPTH: usize = 256;

    /// Parses a body that came from `url` with the given `Content-Type` header.
    ///
    /// The charset is that of the byte-order mark, else of the header, else of a `<meta>`, else
    /// UTF-8. A `<meta>` past the first 1,024 bytes counts only if the page is not valid UTF-8.
    /// A `text/plain` body is read as text, any other as HTML.
    ///
    /// # Errors
    ///
    /// [`Error::TooLarge`] and [`Error::TooManyLinks`] past the limits, and [`Error::NotText`] for
    /// binary data. Broken markup is never an error.
    pub fn parse(url: Url, bytes: &[u8], content_type: Option<&str>) -> Result<Self, Error> {
        let (source, decoding) = html::decode(bytes, content_type)?;
        let plain = html::is_plain_text(content_type);
        build::page(url, source.into_owned(), decoding, plain)
    }

    /// Parses HTML that is already text.
    ///
    /// # Errors
    ///
    /// [`Error::TooLarge`] and [`Error::TooManyLinks`] past the limits.
    pub fn from_html(url: Url, html: impl Into<String>) -> Result<Self, Error> {
        let source = html.into();
        if source.len() > Self::MAX_BYTES {
            return Err(Error::TooLarge);
        }
        let decoding = html::Decoding {
            encoding: UTF_8,
            has_errors: false,
        };
        build::page(url, source, decoding, false)
    }

    /// Where the page came from.
    pub fn url(&self) -> &Url {
        &self.url
    }

    /// The HTML as it was served, decoded from its charset.
    pub fn source(&self) -> &str {
        &self.source
    }

    /// The standard name of the charset that the page was decoded from.
    pub fn charset(&self) -> &'static str {
        self.encoding.name()
    }

    /// Whether the page holds bytes that its [`charset`](Self::charset) lacks. They stand in its
    /// text as U+FFFD, most often because it declares no charset, or a wrong one.
    pub fn has_undecodable_bytes(&self) -> bool {
        self.outline.has_undecodable_bytes()
    }

    /// The value of `<html lang>`.
    pub fn language(&self) -> Option<&str> {
        self.content.language.as_deref()
    }

    /// The first `<title>`, on one line; empty if there is none.
    pub fn title(&self) -> &str {
        self.outline.title()
    }

    /// The visible text, without the title, scripts, styles, templates and comments. A
    /// declarative shadow root (`<template shadowrootmode>`) is visible.
    ///
    /// Each block, table cell and `<br>` ends a line, and so does a line end in `<pre>`. Two
    /// breaks in a row, or an `<hr>`, leave one blank line. Other white space becomes one space,
    /// and lines are trimmed. Style sheets are not applied, so folded panels count as visible.
    pub fn text(&self) -> &str {
        self.content.text.as_str()
    }

    /// The stretches of text in a zone, in page order.
    pub fn zone_text(&self, zone: Zone) -> impl Iterator<Item = &str> {
        let stretches: Vec<&str> = match zone {
            Zone::Title => vec![self.title()],
            Zone::Img => self.content.images.iter().map(String::as_str).collect(),
            Zone::Meta => (self.meta().filter(|(name, _)| is_about_content(name)))
                .map(|(_, content)| content)
                .collect(),
            _ => self.content.text.in_zone(zone),
        };
        stretches.into_iter().filter(|text| !text.is_empty())
    }

    /// Cuts the whole of [`text`](Self::text) into ranges that are each in one set of zones.
    ///
    /// A cut may fall inside a word, as in `<b>W</b>ord`.
    pub fn zone_runs(&self) -> impl Iterator<Item = (Range<usize>, ZoneSet)> {
        self.content.text.runs()
    }

    /// Each `<meta>`'s `name` or `property`, in lower case, with its `content`.
    pub fn meta(&self) -> impl Iterator<Item = (&str, &str)> {
        let pairs = self.content.meta.iter();
        pairs.map(|(name, content)| (name.as_str(), content.as_str()))
    }

    /// The title, link targets and directives, as [`Outline::scan`] gives them.
    pub fn outline(&self) -> &Outline {
        &self.outline
    }

    /// What relative links resolve against: the first `<base href>`, else the page's URL.
    pub fn base(&self) -> &Url {
        self.outline.base()
    }

    /// The target of `<link rel="canonical">`.
    pub fn canonical(&self) -> Option<&Url> {
        self.outline.canonical()
    }

    /// Where `<meta http-equiv="refresh">` leads. It is among the [`links`](Self::links) too.
    pub fn refresh(&self) -> Option<&Url> {
        self.outline.refresh()
    }

    /// The directives of `<meta name="robots">`.
    pub fn directives(&self) -> Directives {
        self.outline.directives()
    }
}

/// Whether a `<meta>` of this name holds words about the page, and not settings.
fn is_about_content(name: &str) -> bool {
    let last = name.rsplit([':', '.']).next().unwrap_or(name);
    matches!(
        last,
        "abstract" | "author" | "creator" | "description" | "keywords" | "news_keywords"
    ) || matches!(last, "section" | "subject" | "tag" | "title")
}

impl fmt::Debug for Page {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Page")
            .field("url", &self.url.as_str())
            .field("title", &self.title())
            .field("bytes", &self.source.len())
            .finish_non_exhaustive()
    }
}

/// A byte range in half the space: a decoded page is far below 4 GiB.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Span {
    start: u32,
    end: u32,
}

impl Span {
    fn new(range: Range<usize>) -> Self {
        Self {
            start: range.start as u32,
            end: range.end as u32,
        }
    }

    fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}
