//! Web pages as documents.

use page_features::{Page, Url};

use crate::{Block, Document, Error, Extraction, Wrapper};

impl<'a> Document<'a> {
    /// A parsed web page, with its visible text, its source, its host and its blocks.
    ///
    /// ```
    /// use regex_compose::page_features::Page;
    /// use regex_compose::{Document, Field, Matcher, View, Wrapper};
    ///
    /// let page = Page::from_html("https://example.org/".parse()?, "<p>Room <b>12</b>")?;
    /// let wrapper = Wrapper::new([Field::new("room", Matcher::new(r"Room (\d+)", View::Text)?)])?;
    /// let found = wrapper.extract(&Document::from_page(&page));
    /// assert_eq!(found.records()[0].get("room"), Some("12"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn from_page(page: &'a Page) -> Self {
        let blocks = page.blocks_at_any_depth().into_iter();
        Self::from_text(page.text())
            .source(page.source())
            .host(page.url().host_str())
            .blocks(blocks.map(|block| Block::new(block.text(), block.source()).kind(block.tag())))
    }
}

impl<'a> From<&'a Page> for Document<'a> {
    fn from(page: &'a Page) -> Self {
        Self::from_page(page)
    }
}

impl Wrapper {
    /// Parses HTML and extracts from it, with the patterns that hold for every host. For a host's
    /// own patterns, or for bytes in another charset, use [`Document::from_page`].
    ///
    /// ```
    /// use regex_compose::{Field, Matcher, View, Wrapper};
    ///
    /// let wrapper = Wrapper::new([
    ///     Field::new("room", Matcher::new(r"Room (\d+)", View::Text)?),
    ///     Field::new("email", Matcher::new(r#"mailto:([^"]+)"#, View::Html)?),
    /// ])?;
    /// let found = wrapper.extract_html(r#"Room <b>12</b> <a href="mailto:ada@example.org">Ada</a>"#)?;
    /// assert_eq!(found.records()[0].get("room"), Some("12"));
    /// assert_eq!(found.records()[0].get("email"), Some("ada@example.org"));
    /// # Ok::<(), regex_compose::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Page`] if the HTML is over [`Page::MAX_BYTES`] or another of the parser's limits.
    pub fn extract_html(&self, html: &str) -> Result<Extraction, Error> {
        let nowhere = Url::parse("about:blank").expect("a valid URL");
        let page = Page::from_html(nowhere, html)?;
        Ok(self.extract(&Document::from_page(&page)))
    }
}
