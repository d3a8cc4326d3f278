//! What a search is asked to find.

use crate::{Element, Error, Tree};

/// The elements that a selector should match, and those that it must not.
///
/// Whatever is not marked is unknown. The default fitness expects the elements that
/// [stand like](Element::distance) a wanted one to be wanted too.
///
/// ```
/// use selector_evolve::{Learner, Marks, Tree};
///
/// let page = Tree::parse(
///     "<ul><li class=job>Baker<li class='job ad'>Buy now<li class=job>Smith</ul><ol><li>Home</ol>",
/// );
/// let item = |text| page.elements().rfind(|item| item.text() == text).unwrap();
/// let marks = Marks::new(&page).want(item("Baker")).refuse(item("Buy now"));
///
/// let jobs = Learner::new().learn(&marks)?.selector().select(&page);
/// assert!(jobs.iter().map(|job| job.text()).eq(["Baker", "Smith"]));
/// # Ok::<(), selector_evolve::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Marks<'t> {
    pub(crate) tree: &'t Tree,
    /// Of each group, one element is enough.
    pub(crate) wanted: Vec<Vec<Element<'t>>>,
    pub(crate) refused: Vec<Element<'t>>,
    pub(crate) is_one_per_root: bool,
    pub(crate) hints: Vec<String>,
    pub(crate) values: Vec<String>,
}

impl<'t> Marks<'t> {
    /// No marks yet, on this tree.
    pub fn new(tree: &'t Tree) -> Self {
        Self {
            tree,
            wanted: Vec::new(),
            refused: Vec::new(),
            is_one_per_root: false,
            hints: Vec::new(),
            values: Vec::new(),
        }
    }

    /// Asks for this element.
    #[must_use]
    pub fn want(self, element: Element<'t>) -> Self {
        self.want_any([element])
    }

    /// Asks for any one of these, such as the places where a page repeats its title. The search
    /// looks at the earlier ones first.
    #[must_use]
    pub fn want_any(mut self, elements: impl IntoIterator<Item = Element<'t>>) -> Self {
        let group: Vec<_> = elements.into_iter().collect();
        self.wanted.extend((!group.is_empty()).then_some(group));
        self
    }

    /// Asks that this element is not matched.
    #[must_use]
    pub fn refuse(mut self, element: Element<'t>) -> Self {
        self.refused.push(element);
        self
    }

    /// Says that each root holds one wanted element, as each product's page holds one price.
    #[must_use]
    pub fn one_per_root(mut self) -> Self {
        self.is_one_per_root = true;
        self
    }

    /// Names what is wanted, such as "price". Classes and labels with one of its words are preferred.
    #[must_use]
    pub fn name(mut self, name: &str) -> Self {
        let words = name.split(|c: char| !c.is_alphabetic());
        self.hints = (words.filter(|word| word.len() > 2))
            .map(str::to_lowercase)
            .collect();
        self
    }

    /// Says that a text is data, which differs from page to page. No test is made of it.
    #[must_use]
    pub fn value(mut self, text: impl Into<String>) -> Self {
        self.values.push(text.into());
        self
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let mut marked = self.wanted.iter().flatten().chain(&self.refused);
        if self.wanted.is_empty() {
            Err(Error::NoMarks)
        } else if marked.any(|element| !std::ptr::eq(element.tree, self.tree)) {
            Err(Error::OtherTree)
        } else {
            Ok(())
        }
    }
}
