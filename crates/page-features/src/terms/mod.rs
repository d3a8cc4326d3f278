//! Term lists, and finding their terms in text.

mod matcher;

pub(crate) use matcher::{Matcher, Scan};
use serde::{Deserialize, Serialize};

/// A named list of terms, such as job titles or cities. A term may have several words.
///
/// Terms are compared after stemming and the removal of stop words, so `Professors of Physics`
/// in a page matches the term `professor in physics`. A term does not match across blocks.
///
/// ```
/// let titles = page_features::TermList::new("titles", [" lecturer", "", "professor"]);
/// assert_eq!(titles.terms(), ["lecturer", "professor"]);
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TermList {
    name: String,
    terms: Vec<String>,
}

impl TermList {
    /// A list of these terms, trimmed. Empty ones are left out.
    pub fn new(name: impl Into<String>, terms: impl IntoIterator<Item: AsRef<str>>) -> Self {
        let trimmed = terms
            .into_iter()
            .map(|term| term.as_ref().trim().to_owned());
        Self {
            name: name.into(),
            terms: trimmed.filter(|term| !term.is_empty()).collect(),
        }
    }

    /// Three short, generic English lists for academic sites: `designation` (job titles),
    /// `department` and `institute` (kinds of institution).
    pub fn academic() -> Vec<Self> {
        vec![
            Self::new("designation", include_str!("designation.txt").lines()),
            Self::new("department", include_str!("department.txt").lines()),
            Self::new("institute", include_str!("institute.txt").lines()),
        ]
    }

    /// The list's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its terms, in their given order.
    pub fn terms(&self) -> &[String] {
        &self.terms
    }
}
