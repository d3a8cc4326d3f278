//! A place on a page that may hold a value, described by what surrounds it.

use std::ops::Range;

use super::{
    mapped_text::MappedText,
    markup::{self, Markup},
};
use crate::{Document, View, document::hash, tree::Tree};

/// A page, read once for all fields.
pub(super) struct Layout<'a> {
    pub markup: Markup<'a>,
    pub tree: Tree,
    visible: MappedText,
    source: MappedText,
}

/// The ways in which the surroundings of two locations are compared.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Clue {
    /// The kinds of the blocks around it.
    Slot,
    /// Its block's place among its siblings, such as a column.
    Position,
    /// The tag just before it, that tag's attributes, and the tag before that.
    Tag,
    Attributes,
    OuterTag,
    /// The word before it, such as `Tel`.
    Label,
    /// The sort of text on the lines above and below.
    Above,
    Below,
}

impl Clue {
    pub const ALL: [Self; 8] = [
        Self::Slot,
        Self::Position,
        Self::Tag,
        Self::Attributes,
        Self::OuterTag,
        Self::Label,
        Self::Above,
        Self::Below,
    ];
}

#[derive(Clone)]
pub(super) struct Location {
    /// Its bytes in its text, and those of its line.
    pub span: Range<usize>,
    pub line: Range<usize>,
    pub source: Range<usize>,
    pub node: usize,
    pub in_tag: bool,
    pub follows_tag: bool,
    /// Whether a colon marks the word before it as a label.
    pub is_labelled: bool,
    clues: [u64; Clue::ALL.len()],
}

impl Location {
    pub fn clue(&self, clue: Clue) -> u64 {
        self.clues[clue as usize]
    }

    /// The mark and the spaces that part it from the rest of its line, or nothing at the line's start.
    pub fn opening<'s>(&self, mapped: &'s MappedText) -> &'s str {
        let before = &mapped.text[self.line.start..self.span.start];
        let trimmed = before.trim_end();
        let mark = trimmed
            .strip_suffix(|c: char| !c.is_alphanumeric())
            .unwrap_or(trimmed);
        &before[mark.len()..]
    }

    /// The same on its other side.
    pub fn closing<'s>(&self, mapped: &'s MappedText) -> &'s str {
        let after = &mapped.text[self.span.end..self.line.end];
        let trimmed = after.trim_start();
        let mark = trimmed
            .strip_prefix(|c: char| !c.is_alphanumeric())
            .unwrap_or(trimmed);
        &after[..after.len() - mark.len()]
    }
}

impl<'a> Layout<'a> {
    pub fn new(document: &Document<'a>) -> Self {
        let markup = Markup::new(document.source.unwrap_or_default());
        Self {
            tree: Tree::new(document),
            visible: MappedText::visible(document, &markup),
            source: MappedText::source(&markup),
            markup,
        }
    }

    pub fn mapped(&self, view: View) -> &MappedText {
        match view {
            View::Text => &self.visible,
            View::Html => &self.source,
        }
    }

    pub fn node(&self, mapped: &MappedText, span: &Range<usize>) -> usize {
        match mapped.view {
            View::Text => self.tree.locate(View::Text, span).0,
            View::Html => self.tree.locate(View::Html, &mapped.origin(span)).0,
        }
    }

    pub fn location(&self, mapped: &MappedText, span: Range<usize>) -> Location {
        let (line, source, node) = (
            mapped.line(&span),
            mapped.origin(&span),
            self.node(mapped, &span),
        );
        let own_tag = self.markup.tag_at(source.start);
        let gap = match mapped.view {
            View::Text => mapped.source_before(span.start),
            View::Html if span.start == line.start => 0..source.start,
            View::Html => 0..0,
        };
        let mut tags = own_tag.into_iter().chain(self.markup.tags_back(gap));
        let (tag, outer_tag) = (tags.next(), tags.next());

        let near = |offset: usize| mapped.text.ceil_char_boundary(offset.saturating_sub(200));
        let before = &mapped.text[near(span.start)..span.start];
        let up_to_word = before.trim_end_matches(|c: char| !c.is_alphanumeric());
        let word = &up_to_word[up_to_word.trim_end_matches(char::is_alphabetic).len()..];
        let above = mapped.text[near(line.start)..line.start]
            .rsplit('\n')
            .nth(1);
        let below = mapped.text[line.end..mapped.text.floor_char_boundary(line.end + 200)]
            .split('\n')
            .nth(1);
        let sort = |line: &str| {
            (
                line.is_empty(),
                line.contains('@'),
                !line.contains('@') && line.contains(char::is_numeric),
            )
        };

        let block = &self.tree.nodes[node];
        let clues = Clue::ALL.map(|clue| match clue {
            Clue::Slot => block.slot,
            Clue::Position => block.position as u64,
            Clue::Tag => hash(tag.map(markup::name)),
            Clue::Attributes => hash(tag.map(markup::attributes)),
            Clue::OuterTag => hash(outer_tag.map(markup::name)),
            Clue::Label => hash(word),
            Clue::Above => hash(above.map(sort)),
            Clue::Below => hash(below.map(sort)),
        });
        let is_labelled = !word.is_empty() && before[up_to_word.len()..].contains(':');
        Location {
            span,
            line,
            source,
            node,
            in_tag: own_tag.is_some(),
            follows_tag: tag.is_some(),
            is_labelled,
            clues,
        }
    }
}
