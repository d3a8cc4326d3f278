//! Stands before the tree builder, and adds the end tags that bound the depth.

use std::cell::Cell;

use html5ever::LocalName;
use html5ever::tendril::StrTendril;
use html5ever::tokenizer::{Tag, TagKind, Token, TokenSink, TokenSinkResult};
use html5ever::tree_builder::{TreeBuilder, TreeBuilderOpts};

use super::nodes::{Content, Node, Nodes};
use crate::Tree;

/// From this depth, an element closes a near ancestor that is like it.
const MENDED_DEPTH: usize = 256;
/// From this depth, an element closes its parent.
const MAX_DEPTH: usize = 512;
/// How many end tags a card may lack and still be mended.
const UNCLOSED_LEVELS: usize = 4;
/// The depth is measured once in this many start tags.
const CHECK_EVERY: usize = 32;

pub(super) struct Bounded {
    pub(super) builder: TreeBuilder<usize, Nodes>,
    /// The builder copies unclosed formatting tags into each later paragraph, without limit.
    max_nodes: usize,
    starts: Cell<usize>,
    is_deep: Cell<bool>,
}

/// The ancestors of the newest node.
fn around_newest(all: &[Node]) -> impl Iterator<Item = &Node> + Clone {
    std::iter::successors(all.last(), |node| Some(&all[node.parent?])).skip(1)
}

impl Bounded {
    pub(super) fn new(bytes: usize, nodes: Nodes) -> Self {
        // No script runs, so what `<noscript>` holds is markup, as it is for other scrapers.
        let options = TreeBuilderOpts {
            scripting_enabled: false,
            ..Default::default()
        };
        Self {
            builder: TreeBuilder::new(nodes, options),
            max_nodes: bytes / 2 + 1024,
            starts: Cell::new(0),
            is_deep: Cell::new(false),
        }
    }

    pub(super) fn finish(self) -> (Vec<Node>, Tree) {
        let nodes = self.builder.sink;
        (nodes.all.into_inner(), nodes.tree.into_inner())
    }

    fn newest_depth(&self) -> usize {
        around_newest(&self.builder.sink.all.borrow()).count()
    }

    fn close_before(&self, start: &Tag) {
        // The builder keeps its open elements to itself, but puts a comment inside the innermost.
        let _ = self
            .builder
            .process_token(Token::CommentToken(StrTendril::new()), 1);
        let depth = self.newest_depth();
        self.is_deep.set(depth >= MENDED_DEPTH);
        if depth < MENDED_DEPTH {
            return;
        }
        for name in self.to_close(start, depth) {
            let end = Tag {
                kind: TagKind::EndTag,
                name,
                self_closing: false,
                attrs: Vec::new(),
                had_duplicate_attributes: false,
            };
            let _ = self.builder.process_token(Token::TagToken(end), 1);
        }
    }

    fn to_close(&self, start: &Tag, depth: usize) -> Vec<LocalName> {
        let (nodes, all) = (&self.builder.sink, self.builder.sink.all.borrow());
        let open = around_newest(&all).filter_map(|node| match &node.content {
            Content::Element(name, set) => Some((&name.local, set)),
            _ => None,
        });
        let class = nodes.attribute(nodes.set_of(&start.attrs), "class");
        let like = (open.clone().take(UNCLOSED_LEVELS)).position(|(name, set)| {
            *name == start.name
                && nodes.attribute(set.clone(), "class").as_deref() == class.as_deref()
        });
        let count = like.map_or(0, |position| position + 1);
        open.take(count.max((depth + 1).saturating_sub(MAX_DEPTH)))
            .map(|(name, _)| name.to_ascii_lowercase())
            .collect()
    }

    pub(super) fn take(&self, token: Token) -> TokenSinkResult<usize> {
        if self.builder.sink.all.borrow().len() > self.max_nodes {
            return TokenSinkResult::Continue;
        }
        let Token::TagToken(tag) = &token else {
            return self.builder.process_token(token, 1);
        };
        let is_start = tag.kind == TagKind::StartTag;
        if self.is_deep.get() && is_start {
            self.close_before(tag);
        } else if self.is_deep.get() && matches!(&*tag.name, "body" | "html") {
            // These close nothing, but would send the next comment elsewhere.
            return TokenSinkResult::Continue;
        }
        let result = self.builder.process_token(token, 1);
        self.starts.set(self.starts.get() + usize::from(is_start));
        if is_start && self.starts.get().is_multiple_of(CHECK_EVERY) {
            self.is_deep.set(self.newest_depth() >= MENDED_DEPTH);
        }
        result
    }
}
