//! Finds lists whose items lie one inside the other, and sets the items side by side.
//!
//! Cards that lack their closing tags nest like this, and so do the replies in a thread. They show
//! in the values: the next name stands in an inner block just as the last one does in an outer one.

use std::cmp::Reverse;
use std::collections::HashSet;

use crate::tree::{Placed, Tree};
use crate::{Block, Document, Value};

/// How far above a repeated block the item that it is a part of is looked for.
const MAX_PART_DEPTH: usize = 8;

/// A block that holds a value of a field as a block around it does.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Repeat {
    inner: usize,
    /// The nearest one sorts first.
    outer: Reverse<usize>,
}

/// The document's tree, in which each nested item ends where the next one starts.
pub(crate) fn flattened(document: &Document<'_>, values: &[Value]) -> Tree {
    let tree = Tree::at_any_depth(document, &document.blocks);
    let repeats = confirmed(repeats(&tree, &tree.locate_all(values)));
    if repeats.is_empty() {
        return tree;
    }
    let nodes = &tree.nodes;
    let mut blocks: Vec<Block> = nodes.iter().map(|node| node.block.clone()).collect();
    let (mut is_item, mut is_ended) = (vec![false; nodes.len()], vec![false; nodes.len()]);
    for Repeat { inner, outer } in repeats {
        let Reverse(outer) = outer;
        // A part of an item, left open as well, is repeated too.
        if is_ended[outer] && !is_item[outer] {
            continue;
        }
        // Where an item lacks its first value, only such a part shows that it starts.
        let parents = |&(outer, inner): &(usize, usize)| {
            let (above_outer, above_inner) = (nodes[outer].parent, nodes[inner].parent);
            let is_alike = nodes[above_outer].block.kind == nodes[above_inner].block.kind;
            (above_outer > 0 && is_alike && !is_ended[above_outer])
                .then_some((above_outer, above_inner))
        };
        let (outer, inner) = std::iter::successors(Some((outer, inner)), parents)
            .take(MAX_PART_DEPTH)
            .find(|&(outer, _)| is_item[outer])
            .unwrap_or((outer, inner));
        (is_item[inner], is_item[outer]) = (true, true);
        let (mut node, mut next) = (inner, inner);
        while node != outer {
            node = nodes[node].parent;
            if !std::mem::replace(&mut is_ended[node], true) {
                blocks[node].end_before(&nodes[next].block);
            }
            if is_item[node] {
                next = node;
            }
        }
    }
    Tree::at_any_depth(document, &blocks[1..])
}

/// One for each two neighbours among a field's values that show it. `placed` goes field by field.
fn repeats(tree: &Tree, placed: &[Placed<'_>]) -> Vec<Repeat> {
    let named = |mut node: usize| {
        while tree.nodes[node].block.anonymous {
            node = tree.nodes[node].parent;
        }
        node
    };
    let repeat = |field: &[Placed<'_>], index: usize| {
        let (mut outer, mut inner) = (named(field[index].node), named(field[index + 1].node));
        if tree.nodes[inner].depth <= tree.nodes[outer].depth {
            return None;
        }
        let common = named(tree.common(outer, inner));
        loop {
            if outer == 0 || tree.nodes[outer].block.kind != tree.nodes[inner].block.kind {
                return None;
            }
            if outer == common {
                break;
            }
            [outer, inner] = [outer, inner].map(|node| named(tree.nodes[node].parent));
        }
        // A block with several values of the field before the inner one is a list, not an item.
        let is_list = index > 0 && field[index - 1].node >= outer;
        (inner > outer && !is_list).then_some(Repeat {
            inner,
            outer: Reverse(outer),
        })
    };
    let fields = placed.chunk_by(|a, b| a.value.field == b.value.field);
    fields
        .flat_map(|field| (0..field.len() - 1).filter_map(move |index| repeat(field, index)))
        .collect()
}

/// Those that two fields agree on, or that form a chain. One alone may be a fax under a phone.
fn confirmed(mut repeats: Vec<Repeat>) -> Vec<Repeat> {
    repeats.sort_unstable();
    let inners: HashSet<usize> = repeats.iter().map(|repeat| repeat.inner).collect();
    let outers: HashSet<usize> = repeats.iter().map(|repeat| repeat.outer.0).collect();
    let is_chained =
        |repeat: &Repeat| inners.contains(&repeat.outer.0) || outers.contains(&repeat.inner);
    // Two fields also agree if one stands in the items, and the other in a part of them left open.
    let interleaved: HashSet<usize> = repeats
        .windows(2)
        .filter(|pair| (pair[0].outer.0 + 1..pair[0].inner).contains(&pair[1].outer.0))
        .filter(|pair| pair[0].inner < pair[1].inner)
        .flat_map(|pair| [pair[0].inner, pair[1].inner])
        .collect();
    repeats
        .chunk_by(PartialEq::eq)
        .filter(|same| {
            same.len() > 1 || is_chained(&same[0]) || interleaved.contains(&same[0].inner)
        })
        .map(|same| same[0])
        .collect()
}
