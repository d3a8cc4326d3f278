//! Has `scraper` build the standard tree, within bounds, and numbers its elements.

use std::cell::Cell;

use html5ever::tendril::StrTendril;
use html5ever::tokenizer::{
    BufferQueue, Tag, TagKind, Token, TokenSink, TokenSinkResult, Tokenizer,
};
use html5ever::tree_builder::{TreeBuilder, TreeBuilderOpts, TreeSink};
use html5ever::{LocalName, QualName, TokenizerResult, local_name};
use scraper::{ElementRef, Html, HtmlTreeSink, Node};

use super::Tree;

/// From this depth, an element closes a near ancestor that is like it.
const MENDED_DEPTH: usize = 256;
/// From this depth, an element closes its parent.
const MAX_DEPTH: usize = 512;
/// How many end tags a card may lack and still be mended.
const UNCLOSED_LEVELS: usize = 4;
/// The depth is measured once in this many start tags.
const CHECK_EVERY: usize = 32;

type Handle = <HtmlTreeSink as TreeSink>::Handle;

pub(super) fn append(tree: &mut Tree, html: &str) {
    let sink = HtmlTreeSink::new(Html::new_document());
    // No script runs, so what `<noscript>` holds is markup, as it is for other scrapers.
    let options = TreeBuilderOpts {
        scripting_enabled: false,
        ..Default::default()
    };
    let bounded = Bounded {
        builder: TreeBuilder::new(sink, options),
        max_nodes: html.len() / 2 + 1024,
        starts: Cell::new(0),
        is_deep: Cell::new(false),
    };
    let tokenizer = Tokenizer::new(bounded, Default::default());
    let input = BufferQueue::default();
    // The tokenizer's buffers count their bytes in 32 bits.
    let html = &html[..html.floor_char_boundary(i32::MAX as usize)];
    input.push_back(StrTendril::from_slice(html));
    while !matches!(tokenizer.feed(&input), TokenizerResult::Done) {}
    tokenizer.end();
    let page = tokenizer.sink.builder.sink.finish();
    if let Some(root) = page.tree.root().children().find_map(ElementRef::wrap) {
        number(tree, root, None);
    }
}

fn number(tree: &mut Tree, element: ElementRef<'_>, parent: Option<usize>) {
    let id = tree.open(spelling(&element.value().name), parent, None);
    for (name, value) in &element.value().attrs {
        tree.set(spelling(name), value);
    }
    for child in element.children() {
        if let Node::Text(text) = child.value() {
            tree.text.push_str(text);
        } else if let Some(child) = ElementRef::wrap(child) {
            number(tree, child, Some(id));
        }
    }
    tree.close(id);
}

/// A name as the source spells it, in lower case. The parser changes those of SVG.
fn spelling(name: &QualName) -> LocalName {
    match &name.prefix {
        Some(prefix) if !prefix.is_empty() => format!("{prefix}:{}", name.local).into(),
        _ => name.local.to_ascii_lowercase(),
    }
}

/// Stands between the tokenizer and the tree builder, and adds the end tags that bound the depth.
struct Bounded {
    builder: TreeBuilder<Handle, HtmlTreeSink>,
    /// The builder copies unclosed formatting tags into each later paragraph, without limit.
    max_nodes: usize,
    starts: Cell<usize>,
    is_deep: Cell<bool>,
}

impl Bounded {
    fn newest_depth(&self) -> usize {
        let page = self.builder.sink.0.borrow();
        let newest = page.tree.nodes().next_back();
        newest.map_or(0, |node| node.ancestors().count())
    }

    fn close_before(&self, start: &Tag, line: u64) {
        // The builder keeps its open elements to itself, but puts a comment inside the innermost.
        let _ = (self.builder).process_token(Token::CommentToken(StrTendril::new()), line);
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
            let _ = self.builder.process_token(Token::TagToken(end), line);
        }
    }

    fn to_close(&self, start: &Tag, depth: usize) -> Vec<LocalName> {
        let page = self.builder.sink.0.borrow();
        let comment = page.tree.nodes().next_back();
        let ancestors = comment.into_iter().flat_map(|node| node.ancestors());
        let open = ancestors.filter_map(|node| node.value().as_element());
        let class = (start.attrs.iter())
            .find(|attribute| attribute.name.local == local_name!("class"))
            .map(|attribute| &*attribute.value);
        let like = (open.clone().take(UNCLOSED_LEVELS))
            .position(|open| open.name.local == start.name && open.attr("class") == class);
        let count = like.map_or(0, |position| position + 1);
        open.take(count.max((depth + 1).saturating_sub(MAX_DEPTH)))
            .map(|open| open.name.local.to_ascii_lowercase())
            .collect()
    }
}

impl TokenSink for Bounded {
    type Handle = Handle;

    fn process_token(&self, token: Token, line: u64) -> TokenSinkResult<Handle> {
        if self.builder.sink.0.borrow().tree.nodes().len() > self.max_nodes {
            return TokenSinkResult::Continue;
        }
        let Token::TagToken(tag) = &token else {
            return self.builder.process_token(token, line);
        };
        let is_start = tag.kind == TagKind::StartTag;
        if self.is_deep.get() && is_start {
            self.close_before(tag, line);
        } else if self.is_deep.get() && matches!(&*tag.name, "body" | "html") {
            // These close nothing, but would send the next comment elsewhere.
            return TokenSinkResult::Continue;
        }
        let result = self.builder.process_token(token, line);
        self.starts.set(self.starts.get() + usize::from(is_start));
        if is_start && self.starts.get().is_multiple_of(CHECK_EVERY) {
            self.is_deep.set(self.newest_depth() >= MENDED_DEPTH);
        }
        result
    }

    fn end(&self) {
        self.builder.end();
    }

    fn adjusted_current_node_present_but_not_in_html_namespace(&self) -> bool {
        (self.builder).adjusted_current_node_present_but_not_in_html_namespace()
    }
}
