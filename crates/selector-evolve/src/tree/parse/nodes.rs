//! The linked nodes that the tree builder moves about.

use std::borrow::Cow;
use std::cell::{Ref, RefCell};
use std::ops::Range;

use html5ever::tendril::StrTendril;
use html5ever::tree_builder::{ElementFlags, NodeOrText, QuirksMode, TreeSink};
use html5ever::{Attribute, QualName, local_name, ns};

use crate::Tree;

pub(super) const DOCUMENT: usize = 0;
/// A repeated `<body>` or `<html>` tag adds its attributes up to this many.
const MAX_MERGED: usize = 64;
static NO_NAME: QualName = QualName {
    prefix: None,
    ns: ns!(),
    local: local_name!(""),
};

pub(super) enum Content {
    /// With its attributes' place in the tree.
    Element(QualName, Range<usize>),
    Text(StrTendril),
    Other,
}

pub(super) struct Node {
    pub(super) content: Content,
    pub(super) parent: Option<usize>,
    pub(super) first: Option<usize>,
    pub(super) next: Option<usize>,
    last: Option<usize>,
    previous: Option<usize>,
}

pub(super) struct Nodes {
    pub(super) all: RefCell<Vec<Node>>,
    /// It takes the attributes as they are read.
    pub(super) tree: RefCell<Tree>,
    /// The attributes of each tag that has any.
    pub(super) sets: RefCell<Vec<Range<usize>>>,
    /// The `annotation-xml` elements that hold HTML.
    annotations: RefCell<foldhash::HashSet<usize>>,
}

/// What the builder is given in place of a set of attributes.
pub(super) fn stand_in(set: usize) -> Attribute {
    let digits = [0, 6, 12, 18, 24, 30].map(|shift| b'0' + ((set >> shift) & 63) as u8);
    Attribute {
        name: NO_NAME.clone(),
        value: str::from_utf8(&digits).unwrap_or_default().into(),
    }
}

impl Nodes {
    pub(super) fn new(tree: Tree, capacity: usize) -> Self {
        let nodes = Self {
            all: RefCell::new(Vec::with_capacity(capacity)),
            tree: RefCell::new(tree),
            sets: RefCell::default(),
            annotations: RefCell::default(),
        };
        nodes.add(Content::Other);
        nodes
    }

    fn add(&self, content: Content) -> usize {
        let mut all = self.all.borrow_mut();
        all.push(Node {
            content,
            parent: None,
            first: None,
            next: None,
            last: None,
            previous: None,
        });
        all.len() - 1
    }

    /// The attributes that a tag's [`stand_in`] stands for.
    pub(super) fn set_of(&self, attributes: &[Attribute]) -> Range<usize> {
        let number = |own: &Attribute| {
            own.value
                .bytes()
                .rev()
                .fold(0, |number, digit| number << 6 | usize::from(digit - b'0'))
        };
        attributes
            .first()
            .map_or(0..0, |own| self.sets.borrow()[number(own)].clone())
    }

    pub(super) fn attribute(&self, set: Range<usize>, name: &str) -> Option<Ref<'_, str>> {
        let value = |tree: &Tree| {
            tree.attributes[set]
                .iter()
                .find(|(own, _)| &**own == name)
                .map(|(_, value)| value.clone())
        };
        Ref::filter_map(self.tree.borrow(), |tree| Some(&tree.values[value(tree)?])).ok()
    }

    fn insert(&self, parent: usize, before: Option<usize>, child: NodeOrText<usize>) {
        let child = match child {
            NodeOrText::AppendText(text) => self.add(Content::Text(text)),
            NodeOrText::AppendNode(node) => {
                self.remove_from_parent(&node);
                node
            }
        };
        let all = &mut *self.all.borrow_mut();
        let previous = match before {
            Some(next) => all[next].previous.replace(child),
            None => all[parent].last.replace(child),
        };
        match previous {
            Some(previous) => all[previous].next = Some(child),
            None => all[parent].first = Some(child),
        }
        (all[child].parent, all[child].previous, all[child].next) =
            (Some(parent), previous, before);
    }
}

impl TreeSink for Nodes {
    type Handle = usize;
    type Output = Self;
    type ElemName<'a> = Ref<'a, QualName>;

    fn elem_name<'a>(&'a self, target: &usize) -> Ref<'a, QualName> {
        Ref::map(self.all.borrow(), |all| match &all[*target].content {
            Content::Element(name, _) => name,
            _ => &NO_NAME,
        })
    }

    fn create_element(
        &self,
        name: QualName,
        attributes: Vec<Attribute>,
        flags: ElementFlags,
    ) -> usize {
        let element = self.add(Content::Element(name, self.set_of(&attributes)));
        if flags.template {
            // Its contents are the next node, which is not among its children.
            let contents = self.add(Content::Other);
            self.all.borrow_mut()[contents].parent = Some(element);
        }
        self.annotations.borrow_mut().extend(
            flags
                .mathml_annotation_xml_integration_point
                .then_some(element),
        );
        element
    }

    /// A browser shows a declarative shadow root.
    fn get_template_contents(&self, target: &usize) -> usize {
        let is_shown = matches!(&self.all.borrow()[*target].content, Content::Element(_, set) if self.attribute(set.clone(), "shadowrootmode").is_some());
        target + usize::from(!is_shown)
    }

    fn append(&self, parent: &usize, child: NodeOrText<usize>) {
        self.insert(*parent, None, child);
    }

    fn append_before_sibling(&self, sibling: &usize, child: NodeOrText<usize>) {
        let parent = self.all.borrow()[*sibling].parent;
        if let Some(parent) = parent {
            self.insert(parent, Some(*sibling), child);
        }
    }

    fn append_based_on_parent_node(
        &self,
        element: &usize,
        previous: &usize,
        child: NodeOrText<usize>,
    ) {
        let has_parent = self.all.borrow()[*element].parent.is_some();
        if has_parent {
            self.append_before_sibling(element, child)
        } else {
            self.append(previous, child)
        }
    }

    fn remove_from_parent(&self, target: &usize) {
        let all = &mut *self.all.borrow_mut();
        let Some(parent) = all[*target].parent.take() else {
            return;
        };
        let (previous, next) = (all[*target].previous.take(), all[*target].next.take());
        match previous {
            Some(previous) => all[previous].next = next,
            None => all[parent].first = next,
        }
        match next {
            Some(next) => all[next].previous = previous,
            None => all[parent].last = previous,
        }
    }

    fn reparent_children(&self, node: &usize, parent: &usize) {
        let first = || self.all.borrow()[*node].first;
        while let Some(child) = first() {
            self.append(parent, NodeOrText::AppendNode(child));
        }
    }

    fn add_attrs_if_missing(&self, target: &usize, attributes: Vec<Attribute>) {
        let (more, known) = (
            self.set_of(&attributes),
            &mut self.tree.borrow_mut().attributes,
        );
        if let Content::Element(_, own) = &mut self.all.borrow_mut()[*target].content {
            let is_new =
                |(name, _): &&(_, _)| known[own.clone()].iter().all(|(other, _)| other != name);
            let new: Vec<_> = known[more]
                .iter()
                .take(MAX_MERGED.saturating_sub(own.len()))
                .filter(is_new)
                .cloned()
                .collect();
            if !new.is_empty() {
                let start = known.len();
                known.extend_from_within(own.clone());
                known.extend(new);
                *own = start..known.len();
            }
        }
    }

    fn is_mathml_annotation_xml_integration_point(&self, handle: &usize) -> bool {
        self.annotations.borrow().contains(handle)
    }

    fn create_comment(&self, _: StrTendril) -> usize {
        self.add(Content::Other)
    }

    fn create_pi(&self, _: StrTendril, _: StrTendril) -> usize {
        self.add(Content::Other)
    }

    fn get_document(&self) -> usize {
        DOCUMENT
    }

    fn same_node(&self, a: &usize, b: &usize) -> bool {
        a == b
    }

    fn finish(self) -> Self {
        self
    }

    fn append_doctype_to_document(&self, _: StrTendril, _: StrTendril, _: StrTendril) {}
    fn set_quirks_mode(&self, _: QuirksMode) {}
    fn parse_error(&self, _: Cow<'static, str>) {}
}
