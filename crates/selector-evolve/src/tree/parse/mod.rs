//! Builds the standard HTML tree, within bounds, and numbers its elements.
//!
//! `html5gum` reads the tokens and `html5ever` builds the tree, as it does for `scraper`. Attributes go
//! straight into the [`Tree`], and the builder only carries a number that stands for them.

mod bounded;
mod nodes;
mod tokens;

use html5gum::Tokenizer;

use super::Tree;
use bounded::Bounded;
use nodes::{Content, DOCUMENT, Nodes};
use tokens::Tokens;

pub(super) fn append(tree: &mut Tree, html: &str) {
    // The builder's buffers count their bytes in 32 bits.
    let html = &html[..html.floor_char_boundary(i32::MAX as usize)];
    let html = html.strip_prefix('\u{feff}').unwrap_or(html);
    // Real pages stay under these, so that little is moved as they grow.
    tree.text.reserve(html.len() / 2);
    tree.values.reserve(html.len() / 2);
    tree.attributes.reserve(html.len() / 48);
    let builder = Bounded::new(
        html.len(),
        Nodes::new(std::mem::take(tree), html.len() / 24),
    );
    let Ok(()) = Tokenizer::new_with_emitter(html, Tokens::new(&builder)).finish();
    let (nodes, own) = builder.finish();
    *tree = own;
    tree.nodes.reserve(nodes.len() / 2);

    let is_element = |node: &usize| matches!(nodes[*node].content, Content::Element(..));
    let mut siblings = std::iter::successors(nodes[DOCUMENT].first, |&node| nodes[node].next);
    // Each open element's number, and the node that follows it.
    let (mut next, mut open): (_, Vec<(usize, Option<usize>)>) =
        (siblings.find(is_element), Vec::new());
    loop {
        match next.map(|node| &nodes[node]) {
            Some(node) => match &node.content {
                Content::Element(name, attributes) => {
                    // The parser changes the case of SVG's names.
                    let id = tree.open(
                        name.local.to_ascii_lowercase(),
                        open.last().map(|parent| parent.0),
                        None,
                    );
                    tree.nodes[id].attributes = attributes.clone();
                    open.push((id, node.next.filter(|_| !open.is_empty())));
                    next = node.first;
                }
                Content::Text(text) => {
                    tree.text.push_str(text);
                    next = node.next;
                }
                Content::Other => next = node.next,
            },
            None => {
                let Some((id, following)) = open.pop() else {
                    return;
                };
                tree.close(id);
                next = following;
            }
        }
    }
}
