//! What a wrapper reads.

use std::borrow::Cow;

use page_features::{Page, Url};
use selector_evolve::Element;

use crate::Error;

/// A page's HTML, with its URL if that is known. A `&str` and a parsed [`Page`] convert to it.
///
/// ```
/// use page_wrapper::{Field, Html, Place, Wrapper};
///
/// let wrapper = Wrapper::new([Field::new("link", Place::select("a::attr(href)")?).resolved()])?;
/// let url = "https://shop.example/books/".parse()?;
/// let found = wrapper.extract(Html::new("<a href='7.html'>Moss</a>").url(&url))?;
/// assert_eq!(found.records()[0].text("link"), Some("https://shop.example/books/7.html"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Html<'a> {
    pub(crate) source: &'a str,
    pub(crate) url: Option<&'a Url>,
    parsed: Option<&'a Page>,
}

impl<'a> Html<'a> {
    /// HTML from nowhere in particular.
    pub fn new(source: &'a str) -> Self {
        Self {
            source,
            url: None,
            parsed: None,
        }
    }

    /// Says where the page is, so that its links can be resolved.
    #[must_use]
    pub fn url(self, url: &'a Url) -> Self {
        Self {
            url: Some(url),
            parsed: None,
            ..self
        }
    }

    /// The page as regexes read it, which is parsed only if it did not come so.
    pub(crate) fn page(&self) -> Result<Cow<'a, Page>, Error> {
        if let Some(page) = self.parsed {
            return Ok(Cow::Borrowed(page));
        }
        let nowhere = || Url::parse("about:blank").expect("a valid URL");
        let url = self.url.cloned().unwrap_or_else(nowhere);
        Ok(Cow::Owned(Page::from_html(url, self.source)?))
    }

    pub(crate) fn check_size(&self) -> Result<(), Error> {
        if self.source.len() > Page::MAX_BYTES {
            self.page()?;
        }
        Ok(())
    }

    /// What the links of the page at `root` are resolved against.
    pub(crate) fn base(&self, root: Element<'_>) -> Option<Url> {
        let mut bases = root
            .descendants()
            .filter(|element| element.name() == "base");
        let written = bases.find_map(|base| base.attribute("href"));
        let written = written.and_then(|href| Url::options().base_url(self.url).parse(href).ok());
        written.or_else(|| self.url.cloned())
    }
}

impl<'a> From<&'a str> for Html<'a> {
    fn from(source: &'a str) -> Self {
        Self::new(source)
    }
}

impl<'a> From<&'a String> for Html<'a> {
    fn from(source: &'a String) -> Self {
        Self::new(source)
    }
}

impl<'a> From<&'a Page> for Html<'a> {
    fn from(page: &'a Page) -> Self {
        Self {
            source: page.source(),
            url: Some(page.url()),
            parsed: Some(page),
        }
    }
}
