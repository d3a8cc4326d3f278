//! The nested blocks by which values group into records.

use std::ops::Range;

use super::Page;
use super::text::Break;
use crate::html::{Layout, Name};

/// A block-level element of a [`Page`], a line in one, or a group of such lines.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Block {
    tag: &'static str,
    text: Range<usize>,
    source: Range<usize>,
    parent: Option<usize>,
}

impl Block {
    /// The element's name, such as `tr` or `li`, or one of these:
    ///
    /// - `#page`, the whole page;
    /// - `#line`, a line that `<br>`, `<hr>` or a newline in `<pre>` starts or ends;
    /// - `#lines`, two or more such lines, parted from others by a blank line or an `<hr>`.
    pub fn tag(&self) -> &'static str {
        self.tag
    }

    /// The block's bytes in [`Page::text`]. The range is empty if the block shows no text.
    pub fn text(&self) -> Range<usize> {
        self.text.clone()
    }

    /// The block's bytes in [`Page::source`], its own tags included.
    pub fn source(&self) -> Range<usize> {
        self.source.clone()
    }

    /// The index of the block that holds this one; `None` for the whole page.
    pub fn parent(&self) -> Option<usize> {
        self.parent
    }
}

impl Page {
    /// Works out the blocks. The whole page is first, each block comes before those inside it,
    /// and two blocks either nest or do not overlap, both in the text and in the source.
    pub fn blocks(&self) -> Vec<Block> {
        self.blocks_to_depth(Self::MAX_DEPTH)
    }

    /// As [`blocks`](Self::blocks), without the limit of [`MAX_DEPTH`](Self::MAX_DEPTH). A list of
    /// cards that lack their closing tags is as deep as it is long, so do not recurse over these.
    pub fn blocks_at_any_depth(&self) -> Vec<Block> {
        self.blocks_to_depth(usize::MAX)
    }

    fn blocks_to_depth(&self, max_depth: usize) -> Vec<Block> {
        let elements = self.elements();
        let elements =
            (elements.filter(|e| e.node.name.layout() == Layout::Block)).map(|element| Piece {
                name: element.node.name,
                outer: Extent {
                    text: element.node.text.range(),
                    source: element.node.source.range(),
                },
                content_start: element.node.tag_end as usize,
            });
        let whole = Piece {
            name: Name::Body,
            outer: Extent {
                text: 0..self.text().len(),
                source: 0..self.source.len(),
            },
            content_start: 0,
        };
        let mut walk = Walk {
            page: self,
            breaks: &self.content.text.breaks,
            blocks: Vec::new(),
            open: Vec::new(),
        };
        walk.enter(&whole);
        for piece in elements {
            let start = piece.outer.source.start;
            while matches!(&walk.open[..], [_, .., last] if last.end.1 <= start) {
                walk.leave();
            }
            if walk.open.len() < max_depth {
                walk.enter(&piece);
            }
        }
        while !walk.open.is_empty() {
            walk.leave();
        }
        walk.blocks[0].tag = "#page";
        walk.blocks
    }
}

#[derive(Clone)]
struct Extent {
    text: Range<usize>,
    source: Range<usize>,
}

struct Piece {
    name: Name,
    outer: Extent,
    content_start: usize,
}

struct Walk<'a> {
    page: &'a Page,
    /// The breaks that the walk has yet to pass.
    breaks: &'a [Break],
    blocks: Vec<Block>,
    open: Vec<OpenBlock>,
}

/// A block that the walk is in. Places are in the text and the source.
struct OpenBlock {
    index: usize,
    /// Where the part after its last child starts.
    rest: (usize, usize),
    end: (usize, usize),
}

impl Walk<'_> {
    fn enter(&mut self, piece: &Piece) {
        let Extent { text, source } = &piece.outer;
        let end = (text.end, source.end);
        let parent = self
            .open
            .last_mut()
            .map(|parent| (parent.index, std::mem::replace(&mut parent.rest, end)));
        if let Some((index, rest)) = parent {
            self.add_lines(rest, (text.start, source.start), index);
        }
        let parent = parent.map(|(index, _)| index);
        let index = self.add(piece.name.as_str(), piece.outer.clone(), parent);
        let rest = (text.start, piece.content_start);
        self.open.push(OpenBlock { index, rest, end });
    }

    fn leave(&mut self) {
        if let Some(block) = self.open.pop() {
            self.add_lines(block.rest, block.end, block.index);
        }
    }

    /// Splits what lies between two blocks at its breaks. Places are in the text and the source.
    fn add_lines(&mut self, mut from: (usize, usize), to: (usize, usize), parent: usize) {
        let count = (self.breaks).partition_point(|each| (each.source.start as usize) < to.1);
        if count == 0 {
            return;
        }
        let (breaks, later) = self.breaks.split_at(count);
        self.breaks = later;
        let mut groups: Vec<Vec<Extent>> = vec![Vec::new()];
        let ends = breaks
            .iter()
            .map(|b| (b.text as usize, b.source.range(), b.blank));
        for (text_end, source, blank) in ends.chain([(to.0, to.1..to.1, false)]) {
            let line = Extent {
                text: self.page.content.text.trim(from.0..text_end),
                source: from.1.min(source.start)..source.start,
            };
            from = (text_end, source.end);
            if let Some(group) = groups.last_mut().filter(|_| !line.text.is_empty()) {
                group.push(line);
            }
            if blank {
                groups.push(Vec::new());
            }
        }
        groups.retain(|group| !group.is_empty());
        for group in &groups {
            let parent = match group.as_slice() {
                [first, .., last] if groups.len() > 1 => {
                    let text = first.text.start..last.text.end;
                    let source = first.source.start..last.source.end;
                    self.add("#lines", Extent { text, source }, Some(parent))
                }
                _ => parent,
            };
            for line in group {
                self.add("#line", line.clone(), Some(parent));
            }
        }
    }

    fn add(&mut self, tag: &'static str, extent: Extent, parent: Option<usize>) -> usize {
        let mut text = self.page.content.text.trim(extent.text);
        if let Some(parent) = parent {
            // An empty block may lie in the white space that its parent's range leaves out.
            let outer = &self.blocks[parent].text;
            text = text.start.clamp(outer.start, outer.end)..text.end.clamp(outer.start, outer.end);
        }
        self.blocks.push(Block {
            tag,
            text,
            source: extent.source,
            parent,
        });
        self.blocks.len() - 1
    }
}
