//! A document's blocks as a tree, and the places of values in it.

use std::ops::Range;

use crate::{Block, Document, Value, View, document::hash};

/// How far past the previous value a text value is looked for in the source.
const SEARCH_WINDOW: usize = 4096;
/// Deeper blocks count as part of the one above, for callers that walk from the root for each value.
const MAX_DEPTH: usize = 256;

pub(crate) struct Node {
    pub block: Block,
    pub parent: usize,
    pub children: Vec<usize>,
    /// How many earlier siblings it has.
    pub position: usize,
    pub depth: usize,
    /// The kinds from the root down to here, hashed.
    pub path: u64,
    /// The same without anonymous blocks, which come and go with missing values.
    pub slot: u64,
}

/// Nodes in document order. Node 0 is the whole document, and its own parent.
pub(crate) struct Tree {
    pub nodes: Vec<Node>,
}

/// A value in the smallest block that holds it.
#[derive(Clone, Copy)]
pub(crate) struct Placed<'v> {
    pub value: &'v Value,
    pub node: usize,
    /// How many of that block's children come before it.
    pub gap: usize,
}

impl Tree {
    pub fn new(document: &Document<'_>) -> Self {
        Self::build(document, &document.blocks, MAX_DEPTH)
    }

    pub fn at_any_depth(document: &Document<'_>, blocks: &[Block]) -> Self {
        Self::build(document, blocks, usize::MAX)
    }

    fn build(document: &Document<'_>, blocks: &[Block], max_depth: usize) -> Self {
        let block = Block::new(
            0..document.text.len(),
            0..document.source.map_or(0, str::len),
        );
        let root = Node {
            block,
            parent: 0,
            children: vec![],
            position: 0,
            depth: 0,
            path: 0,
            slot: 0,
        };
        let mut nodes = vec![root];
        for block in blocks {
            let index = nodes.len();
            let holds = |node: &Node, view| contains(&node.block.range(view), &block.range(view));
            let mut parent = index - 1;
            while parent != 0
                && !(holds(&nodes[parent], View::Text) && holds(&nodes[parent], View::Html))
            {
                parent = nodes[parent].parent;
            }
            let above = &mut nodes[parent];
            if above.depth == max_depth {
                continue;
            }
            let node = Node {
                block: block.clone(),
                parent,
                children: vec![],
                position: above.children.len(),
                depth: above.depth + 1,
                path: hash((above.path, block.kind)),
                slot: if block.anonymous {
                    above.slot
                } else {
                    hash((above.slot, block.kind))
                },
            };
            above.children.push(index);
            nodes.push(node);
        }
        Self { nodes }
    }

    /// The smallest block that holds `span`, and how many of its children start before it.
    pub fn locate(&self, view: View, span: &Range<usize>) -> (usize, usize) {
        self.locate_from(0, view, span)
    }

    /// The values in their own order. Each search starts where the last one ended, so that depth
    /// costs no time.
    pub fn locate_all<'v>(&self, values: &'v [Value]) -> Vec<Placed<'v>> {
        let mut last = 0;
        let locate = |value: &'v Value| {
            let (node, gap) = self.locate_from(last, value.view, &value.span);
            last = node;
            Placed { value, node, gap }
        };
        values.iter().map(locate).collect()
    }

    fn locate_from(&self, mut node: usize, view: View, span: &Range<usize>) -> (usize, usize) {
        let range = |node: usize| self.nodes[node].block.range(view);
        while node != 0 && !contains(&range(node), span) {
            node = self.nodes[node].parent;
        }
        loop {
            let children = &self.nodes[node].children;
            let gap = children.partition_point(|&child| range(child).start <= span.start);
            match gap.checked_sub(1).map(|last| children[last]) {
                Some(child) if contains(&range(child), span) => node = child,
                _ => return (node, gap),
            }
        }
    }

    /// The kind of the smallest block around `node` that is not anonymous.
    pub fn kind(&self, mut node: usize) -> u64 {
        while self.nodes[node].block.anonymous {
            node = self.nodes[node].parent;
        }
        self.nodes[node].block.kind
    }

    /// The smallest block that holds both.
    pub fn common(&self, mut a: usize, mut b: usize) -> usize {
        while a != b {
            // A parent has a lower index than all below it.
            let later = if a > b { &mut a } else { &mut b };
            *later = self.nodes[*later].parent;
        }
        a
    }

    /// Where the stretch between two children of `node` starts.
    pub fn gap_start(&self, node: usize, gap: usize, view: View) -> usize {
        let node = &self.nodes[node];
        match gap.checked_sub(1) {
            Some(last) => self.nodes[node.children[last]].block.range(view).end,
            None => node.block.range(view).start,
        }
    }

    /// The values in document order, whichever view each came from.
    pub fn place<'v>(&self, document: &Document<'_>, values: &'v [Value]) -> Vec<Placed<'v>> {
        let mixed = values.windows(2).any(|pair| pair[0].view != pair[1].view);
        let located = self.locate_all(values).into_iter();
        let mut placed: Vec<_> = located.map(|at| (at.value.span.start, at)).collect();
        placed.sort_by_key(|(start, _)| *start);
        if let (true, Some(source)) = (mixed, document.source) {
            let mut cursor = 0;
            for (start, at) in placed
                .iter_mut()
                .filter(|(_, at)| at.value.view == View::Text)
            {
                cursor = cursor.max(self.gap_start(at.node, at.gap, View::Html));
                let end = self.nodes[at.node].block.range(View::Html).end;
                let window = cursor
                    ..source.floor_char_boundary(end.min(cursor.saturating_add(SEARCH_WINDOW)));
                cursor += source
                    .get(window)
                    .and_then(|rest| rest.find(&at.value.text))
                    .unwrap_or(0);
                *start = cursor;
            }
            placed.sort_by_key(|(start, _)| *start);
        }
        placed.into_iter().map(|(_, at)| at).collect()
    }
}

pub(crate) fn contains(outer: &Range<usize>, inner: &Range<usize>) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}
