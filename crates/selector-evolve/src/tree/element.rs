//! A handle on one element, and the ways from it to others.

use std::fmt;
use std::iter::{from_fn, successors};
use std::ops::Range;

use html5ever::LocalName;

use super::{Node, Tree};

/// One element of a [`Tree`]. It is cheap to copy.
///
/// ```
/// use selector_evolve::Tree;
///
/// let tree = Tree::parse("<p class='by line'>By <a href=/ada>Ada</a></p>");
/// let link = tree.elements().find(|element| element.name() == "a").unwrap();
/// assert_eq!(link.attribute("href"), Some("/ada"));
/// assert_eq!(link.parent().map(|line| line.text()), Some("By Ada"));
/// ```
#[derive(Clone, Copy)]
pub struct Element<'t> {
    pub(crate) tree: &'t Tree,
    pub(crate) id: usize,
}

/// What stands directly inside an element.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Child<'t> {
    /// An element.
    Element(Element<'t>),
    /// All the text between two tags, as it is in the page. It is never empty.
    Text(&'t str),
}

impl<'t> Element<'t> {
    pub(crate) fn node(self) -> &'t Node {
        &self.tree.nodes[self.id]
    }

    /// Its number in document order, counted through all the roots of its tree.
    pub fn id(self) -> usize {
        self.id
    }

    /// The index of the root that holds it.
    pub fn root(self) -> usize {
        self.node().root
    }

    /// The number of the element that it was copied from; in a parsed page, its own.
    pub fn origin(self) -> usize {
        self.node().origin
    }

    /// Its tag's name, in lower case.
    pub fn name(self) -> &'t str {
        &self.node().name
    }

    /// The value of an attribute, whose name is in lower case.
    pub fn attribute(self, name: &str) -> Option<&'t str> {
        self.attributes()
            .find(|(own, _)| *own == name)
            .map(|(_, value)| value)
    }

    /// As `attribute`, comparing one word in place of two strings.
    pub(crate) fn interned_attribute(self, name: &LocalName) -> Option<&'t str> {
        let attributes = &self.tree.attributes[self.node().attributes.clone()];
        let (_, value) = attributes.iter().find(|(own, _)| own == name)?;
        Some(&self.tree.values[value.clone()])
    }

    /// Its attributes' names and values.
    pub fn attributes(self) -> impl Iterator<Item = (&'t str, &'t str)> {
        self.tree.attributes[self.node().attributes.clone()]
            .iter()
            .map(move |(name, value)| (&**name, &self.tree.values[value.clone()]))
    }

    /// The words of its `class` attribute.
    pub fn classes(self) -> impl Iterator<Item = &'t str> + Clone {
        self.interned_attribute(&html5ever::local_name!("class"))
            .unwrap_or_default()
            .split_ascii_whitespace()
    }

    /// All the text inside it, scripts too, with its white space as it is. `:contains()` reads this.
    pub fn text(self) -> &'t str {
        &self.tree.text[self.text_range()]
    }

    /// Where its text stands among all the text of its tree, in bytes.
    pub fn text_range(self) -> Range<usize> {
        self.node().text.clone()
    }

    /// The element around it, unless it is a root.
    pub fn parent(self) -> Option<Self> {
        self.other(self.node().parent)
    }

    /// Itself, its parent, and so on up to its root.
    pub fn path(self) -> impl Iterator<Item = Self> + Clone {
        successors(Some(self), |element| element.parent())
    }

    /// The sibling element just before it.
    pub fn previous(self) -> Option<Self> {
        self.other(self.node().previous)
    }

    /// The sibling element just after it.
    pub fn next(self) -> Option<Self> {
        let Node { parent, end, .. } = *self.node();
        (end < self.tree.nodes[parent].end).then(|| self.tree.at(end))
    }

    /// Its siblings before it, the nearest first.
    pub fn earlier(self) -> impl Iterator<Item = Self> + Clone {
        successors(self.previous(), |element| element.previous())
    }

    /// Its siblings after it, the nearest first.
    pub fn later(self) -> impl Iterator<Item = Self> + Clone {
        successors(self.next(), |element| element.next())
    }

    /// The elements directly inside it.
    pub fn children(self) -> impl Iterator<Item = Self> + Clone {
        successors(self.descendants().next(), |element| element.next())
    }

    /// The elements and the text directly inside it, in order.
    pub fn nodes(self) -> impl Iterator<Item = Child<'t>> + Clone {
        let Range { mut start, end } = self.text_range();
        let mut next = self.descendants().next();
        from_fn(move || {
            let stop = next.map_or(end, |child| child.node().text.start);
            if start < stop {
                let text = &self.tree.text[start..stop];
                start = stop;
                return Some(Child::Text(text));
            }
            let child = next?;
            (start, next) = (child.node().text.end, child.next());
            Some(Child::Element(child))
        })
    }

    /// Every element inside it, in document order.
    pub fn descendants(self) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator + Clone {
        (self.id + 1..self.node().end).map(move |id| self.tree.at(id))
    }

    /// Whether `other` is this element or stands inside it.
    pub fn contains(self, other: Self) -> bool {
        std::ptr::eq(self.tree, other.tree) && (self.id..self.node().end).contains(&other.id)
    }

    fn other(self, id: usize) -> Option<Self> {
        (id != self.id).then(|| self.tree.at(id))
    }
}

impl PartialEq for Element<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.tree, other.tree) && self.id == other.id
    }
}

impl Eq for Element<'_> {}

impl fmt::Debug for Element<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "<{}> {}", self.name(), self.id)
    }
}
