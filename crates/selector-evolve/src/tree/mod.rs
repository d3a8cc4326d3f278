//! Elements numbered in document order, so that a subtree is a range of numbers.

mod element;
mod likeness;
mod parse;

use std::ops::Range;

use html5ever::LocalName;

pub use element::{Child, Element};

/// The elements of one or more pages, or of records that were cut out of pages.
///
/// Each page or record is a *root*. No selector reaches from one root into another, so one pass
/// serves them all. Comments and the contents of `<template>` are left out.
///
/// ```
/// use selector_evolve::{Selector, Tree};
///
/// let page = Tree::parse("<ul><li><b>Ada</b> 0101<li><b>Bo</b> 0172</ul>");
/// let mut records = Tree::new();
/// for item in Selector::parse("li")?.select(&page).iter() {
///     records.push(item, |_| true);
/// }
/// let names = Selector::parse(":scope > b")?.select(&records);
/// assert!(names.iter().map(|name| (name.root(), name.text())).eq([(0, "Ada"), (1, "Bo")]));
/// # Ok::<(), selector_evolve::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Tree {
    pub(crate) nodes: Vec<Node>,
    attributes: Vec<(LocalName, Range<usize>)>,
    /// The attributes' values, end to end.
    values: String,
    /// All text in document order, so that an element's text is one slice.
    pub(crate) text: String,
    roots: Vec<usize>,
}

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub(crate) name: LocalName,
    /// A root is its own parent.
    pub(crate) parent: usize,
    /// One past its last descendant.
    pub(crate) end: usize,
    pub(crate) text: Range<usize>,
    attributes: Range<usize>,
    /// The element before it among its siblings, or itself.
    previous: usize,
    root: usize,
    origin: usize,
}

impl Tree {
    /// A tree with no root yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// The standard HTML tree of a page, as a browser builds it.
    ///
    /// That takes time quadratic in nesting, so nesting is bounded. From a depth of 256, an element
    /// closes an open one with the same tag and class, which mends cards that lack their end tags.
    /// From 512 it closes its parent. A page that makes more nodes than half its bytes is cut there.
    pub fn parse(html: &str) -> Self {
        Self::parse_all([html])
    }

    /// A root for each page, parsed as by [`parse`](Self::parse).
    pub fn parse_all(pages: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut tree = Self::new();
        for html in pages {
            parse::append(&mut tree, html.as_ref());
        }
        tree
    }

    /// Copies an element of another tree as a new root, without the descendants that `keep` refuses.
    pub fn push(&mut self, element: Element<'_>, keep: impl Fn(Element<'_>) -> bool) {
        self.copy(element, None, &keep);
    }

    /// Copies a run of siblings into a new root, a `<div>` whose [origin](Element::origin) is `parent`.
    pub fn push_run<'t>(
        &mut self,
        parent: Element<'t>,
        children: impl IntoIterator<Item = Child<'t>>,
        keep: impl Fn(Element<'_>) -> bool,
    ) {
        let root = self.open(html5ever::local_name!("div"), None, Some(parent.id()));
        self.copy_children(children, root, &keep);
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    /// Whether the tree has no root.
    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    /// The element with this [number](Element::id).
    pub fn get(&self, id: usize) -> Option<Element<'_>> {
        (id < self.len()).then(|| self.at(id))
    }

    /// Every element, in document order.
    pub fn elements(&self) -> impl DoubleEndedIterator<Item = Element<'_>> + ExactSizeIterator {
        (0..self.len()).map(|id| self.at(id))
    }

    /// The roots, in the order in which they were added.
    pub fn roots(&self) -> impl DoubleEndedIterator<Item = Element<'_>> + ExactSizeIterator {
        self.roots.iter().map(|&id| self.at(id))
    }

    /// The root with this [index](Element::root).
    pub fn root(&self, index: usize) -> Option<Element<'_>> {
        self.roots.get(index).map(|&id| self.at(id))
    }

    pub(crate) fn at(&self, id: usize) -> Element<'_> {
        Element { tree: self, id }
    }

    fn copy(
        &mut self,
        element: Element<'_>,
        parent: Option<usize>,
        keep: &impl Fn(Element<'_>) -> bool,
    ) {
        let node = element.node();
        let id = self.open(node.name.clone(), parent, Some(element.id));
        for (name, value) in &element.tree.attributes[node.attributes.clone()] {
            self.set(name.clone(), &element.tree.values[value.clone()]);
        }
        self.copy_children(element.nodes(), id, keep);
    }

    fn copy_children<'t>(
        &mut self,
        children: impl IntoIterator<Item = Child<'t>>,
        parent: usize,
        keep: &impl Fn(Element<'_>) -> bool,
    ) {
        for child in children {
            match child {
                Child::Text(text) => self.text.push_str(text),
                Child::Element(child) if keep(child) => self.copy(child, Some(parent), keep),
                Child::Element(_) => {}
            }
        }
        self.close(parent);
    }

    fn open(&mut self, name: LocalName, parent: Option<usize>, origin: Option<usize>) -> usize {
        let id = self.len();
        let mut previous = id;
        match parent {
            None => self.roots.push(id),
            Some(parent) if parent + 1 < id => {
                previous = id - 1;
                while self.nodes[previous].parent != parent {
                    previous = self.nodes[previous].parent;
                }
            }
            Some(_) => {}
        }
        self.nodes.push(Node {
            name,
            parent: parent.unwrap_or(id),
            end: id + 1,
            text: self.text.len()..self.text.len(),
            attributes: self.attributes.len()..self.attributes.len(),
            previous,
            root: self.roots.len() - 1,
            origin: origin.unwrap_or(id),
        });
        id
    }

    /// Gives the element that was opened last an attribute.
    fn set(&mut self, name: LocalName, value: &str) {
        let start = self.values.len();
        self.values.push_str(value);
        self.attributes.push((name, start..self.values.len()));
        if let Some(node) = self.nodes.last_mut() {
            node.attributes.end += 1;
        }
    }

    fn close(&mut self, id: usize) {
        self.nodes[id].end = self.nodes.len();
        self.nodes[id].text.end = self.text.len();
    }
}
