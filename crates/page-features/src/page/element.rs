//! A page's elements, for what the zones do not cover.

use std::fmt;
use std::ops::Range;

use super::{Page, Span};
use crate::html::{self, Name, Tag};

/// Attributes are not kept: the start tag is read again for the few that are asked for.
#[derive(Clone, Copy)]
pub(super) struct Node {
    pub(super) name: Name,
    pub(super) parent: Option<u32>,
    pub(super) source: Span,
    pub(super) tag_end: u32,
    pub(super) text: Span,
}

/// An element of a [`Page`].
#[derive(Clone, Copy)]
pub struct Element<'a> {
    page: &'a Page,
    pub(super) node: &'a Node,
}

impl Page {
    /// Every element but `html`, `head`, `body` and `frameset`, in page order.
    ///
    /// This is the way to a zone of your own:
    ///
    /// ```
    /// # use page_features::{Page, Url};
    /// let html = "<p>By <span class='byline'>Ada Quill</span></p>";
    /// let page = Page::from_html(Url::parse("https://example.org/")?, html)?;
    /// let byline = page.elements().find(|e| e.attribute("class").as_deref() == Some("byline"));
    /// assert_eq!(byline.unwrap().text(), "Ada Quill");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn elements(&self) -> impl ExactSizeIterator<Item = Element<'_>> {
        (0..self.content.nodes.len()).map(|index| self.element(index))
    }

    pub(super) fn element(&self, index: usize) -> Element<'_> {
        Element {
            page: self,
            node: &self.content.nodes[index],
        }
    }
}

impl<'a> Element<'a> {
    /// The tag's name: in lower case for the common elements of HTML, and else as written.
    pub fn name(&self) -> &'a str {
        if self.node.name != Name::Other {
            return self.node.name.as_str();
        }
        let tag = self.start_tag().trim_start_matches('<');
        let mut parts = tag.split(|c: char| c.is_ascii_whitespace() || c == '/' || c == '>');
        parts.next().unwrap_or_default()
    }

    /// The visible text inside the element.
    pub fn text(&self) -> &'a str {
        &self.page.text()[self.text_range()]
    }

    /// The element's HTML, from its start tag to its end.
    pub fn source(&self) -> &'a str {
        &self.page.source[self.node.source.range()]
    }

    /// The value of the attribute with this lower-case name, with entities decoded.
    pub fn attribute(&self, name: &str) -> Option<String> {
        self.tag().get(name).map(str::to_owned)
    }

    /// The element that this one starts in.
    pub fn parent(&self) -> Option<Self> {
        Some(self.page.element(self.node.parent? as usize))
    }

    pub(super) fn text_range(&self) -> Range<usize> {
        self.page.content.text.trim(self.node.text.range())
    }

    pub(super) fn tag(&self) -> Tag {
        html::read_tag(self.start_tag())
    }

    /// What follows the start tag, without the end tag.
    pub(super) fn inner_source(&self) -> &'a str {
        let rest = &self.source()[self.start_tag().len()..];
        rest.rsplit_once("</").map_or(rest, |(inner, _)| inner)
    }

    fn start_tag(&self) -> &'a str {
        &self.page.source[self.node.source.start as usize..self.node.tag_end as usize]
    }
}

impl fmt::Debug for Element<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Element").field(&self.start_tag()).finish()
    }
}
