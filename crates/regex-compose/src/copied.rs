//! A value that a user copied off a page.

use crate::{Error, View, fold};

/// One value of a field, copied off a page, for
/// [`learn_from_pages`](crate::WrapperLearner::learn_from_pages).
///
/// ```
/// use regex_compose::{CopiedValue, Document, WrapperLearner};
///
/// let pages = [Document::from_text("Ada, tel. 555-0101\nBo, tel. 555-0172\nCy, tel. 555-0199")];
/// let copied = ["555-0101", "555-0172"].map(|phone| CopiedValue::new(0, "phone", phone));
/// let wrapper = WrapperLearner::new().learn_from_pages(&pages, &copied)?;
/// assert_eq!(wrapper.extract(&pages[0]).records().len(), 3);
/// # Ok::<(), regex_compose::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CopiedValue {
    pub(crate) page: usize,
    pub(crate) field: String,
    pub(crate) text: String,
    pub(crate) line: Option<usize>,
}

impl CopiedValue {
    /// A value of `field`, on the page with this index.
    pub fn new(page: usize, field: impl Into<String>, value: impl Into<String>) -> Self {
        Self {
            page,
            field: field.into(),
            text: value.into(),
            line: None,
        }
    }

    /// Sets the line of the table that it came from, for messages.
    #[must_use]
    pub fn line(mut self, line: usize) -> Self {
        self.line = Some(line);
        self
    }

    pub(crate) fn not_on_page(&self, view: Option<View>) -> Error {
        self.error(view, None)
    }

    /// The error for a value that no view has, with what is most like it in these texts.
    pub(crate) fn nowhere_in(&self, texts: [&str; 2]) -> Error {
        let nearest = texts
            .iter()
            .find_map(|text| fold::nearest(text, &self.text));
        self.error(None, nearest.map(str::to_owned))
    }

    fn error(&self, view: Option<View>, nearest: Option<String>) -> Error {
        let error = Error::NotOnPage {
            value: self.text.chars().take(200).collect(),
            view,
            nearest,
        };
        match self.line {
            Some(line) => Error::at(line, error),
            None => error,
        }
    }
}
