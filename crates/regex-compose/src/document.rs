//! What a wrapper reads: text, source and nested blocks, with no knowledge of how they were parsed.

use std::{
    fmt,
    hash::{DefaultHasher, Hash, Hasher},
    ops::Range,
};

use serde::{Deserialize, Serialize};

/// The form of a page that a pattern reads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum View {
    /// The visible text.
    #[default]
    Text,
    /// The HTML source. Values have their entities decoded and their white space collapsed.
    Html,
}

impl fmt::Display for View {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Text => "text",
            Self::Html => "html",
        })
    }
}

/// A part of a page, such as a table row or a card, as byte ranges of its text and its source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Block {
    text: Range<usize>,
    source: Range<usize>,
    pub(crate) kind: u64,
    pub(crate) anonymous: bool,
}

impl Block {
    /// A block that covers these ranges. In a document without source, pass `0..0` for `source`.
    pub fn new(text: Range<usize>, source: Range<usize>) -> Self {
        Self {
            text,
            source,
            kind: 0,
            anonymous: false,
        }
    }

    /// Names the block's kind, such as its tag, which helps to tell a list's items from what
    /// surrounds them. Kinds are only compared. One that starts with `#` marks a block that the
    /// parser made up, such as a line, and that may be absent where it would be the only one.
    #[must_use]
    pub fn kind(mut self, kind: &str) -> Self {
        self.kind = hash(kind);
        self.anonymous = kind.starts_with('#');
        self
    }

    /// Ends the block where one inside it starts.
    pub(crate) fn end_before(&mut self, inner: &Self) {
        self.text.end = inner.text.start;
        self.source.end = inner.source.start;
    }

    pub(crate) fn range(&self, view: View) -> Range<usize> {
        match view {
            View::Text => self.text.clone(),
            View::Html => self.source.clone(),
        }
    }
}

/// A page or a plain text, ready for a [`Wrapper`](crate::Wrapper).
///
/// | you have | call |
/// |---|---|
/// | plain text, such as a log line | [`Document::from_text`] |
/// | HTML in a string | `Wrapper::extract_html` |
/// | a parsed `page_features::Page` | `Document::from_page` |
/// | another parser's output | `from_text`, then [`source`](Self::source) and [`blocks`](Self::blocks) |
///
/// ```
/// use regex_compose::{Document, Field, Matcher, View, Wrapper};
///
/// let wrapper = Wrapper::new([Field::new("code", Matcher::new(r"status=(\d+)", View::Text)?)])?;
/// let found = wrapper.extract(&Document::from_text("GET / status=404"));
/// assert_eq!(found.values()[0].text(), "404");
/// # Ok::<(), regex_compose::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Document<'a> {
    pub(crate) text: &'a str,
    pub(crate) source: Option<&'a str>,
    pub(crate) host: Option<&'a str>,
    pub(crate) blocks: Vec<Block>,
}

impl<'a> Document<'a> {
    /// The same as [`from_text`](Self::from_text).
    #[deprecated = "this reads HTML as plain text, tags and all; use `Document::from_text` for text, and `Wrapper::extract_html` or `Document::from_page` for HTML"]
    pub fn new(text: &'a str) -> Self {
        Self::from_text(text)
    }

    /// Plain text, which is not parsed as HTML. Until it has a source, every field reads the text.
    pub fn from_text(text: &'a str) -> Self {
        Self {
            text,
            source: None,
            host: None,
            blocks: Vec::new(),
        }
    }

    /// Sets the HTML that the text came from, which the fields of [`View::Html`] read.
    #[must_use]
    pub fn source(mut self, source: &'a str) -> Self {
        self.source = Some(source);
        self
    }

    /// Sets the host, which chooses among a field's patterns.
    #[must_use]
    pub fn host(mut self, host: impl Into<Option<&'a str>>) -> Self {
        self.host = host.into();
        self
    }

    /// Sets the blocks, in document order with each before those inside it. Without blocks, values
    /// are grouped into records by their order alone.
    #[must_use]
    pub fn blocks(mut self, blocks: impl IntoIterator<Item = Block>) -> Self {
        self.blocks = blocks.into_iter().collect();
        self
    }

    /// What a pattern that asks for `view` gets to read here, and which view that is.
    pub(crate) fn read(&self, view: View) -> (View, &'a str) {
        match (view, self.source) {
            (View::Html, Some(source)) => (View::Html, source),
            _ => (View::Text, self.text),
        }
    }
}

pub(crate) fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// A piece of HTML source as its reader sees it.
pub(crate) fn decode(source: &str) -> String {
    // The rules for attributes leave the `&copy=1` of a URL alone.
    let decoded = htmlize::unescape_attribute(source);
    decoded.split_whitespace().collect::<Vec<_>>().join(" ")
}
