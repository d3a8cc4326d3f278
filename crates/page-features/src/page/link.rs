//! Links in their context.

use std::fmt;

use foldhash::HashMap;
use url::Url;

use super::stack::Open;
use super::{Element, Page};
use crate::html::{self, Layout, Name, Tag};
use crate::{LinkKind, LinkTarget, ZoneSet};

/// Bytes of text on each side of a link that count as its surroundings.
const SURROUNDINGS: usize = 100;
/// Bytes of an anchor or heading that are given. One that was never closed may hold the whole page.
const LONGEST_LABEL: usize = 300;

/// Where on its page a link stands.
#[derive(Clone)]
pub(super) struct Placement {
    node: u32,
    heading: Option<u32>,
    group: u64,
    zones: ZoneSet,
    description: String,
    has_image: bool,
}

impl Placement {
    pub(super) fn new(
        tag: &Tag,
        node: u32,
        path: u64,
        zones: ZoneSet,
        heading: Option<u32>,
    ) -> Self {
        Self {
            node,
            heading,
            group: path,
            zones,
            description: description(tag).unwrap_or_default(),
            has_image: false,
        }
    }

    /// Takes the words of the first image in the link.
    pub(super) fn describe(&mut self, words: &str) {
        if !std::mem::replace(&mut self.has_image, true) {
            words.clone_into(&mut self.description);
        }
    }
}

/// The words that stand in for an element that has no text.
pub(super) fn description(tag: &Tag) -> Option<String> {
    let values = ["alt", "aria-label", "title"].into_iter();
    let mut values = values.filter_map(|name| tag.get(name));
    values.find(|v| !v.trim().is_empty()).map(html::collapse)
}

/// Hashes the way to an element from the list or table that holds it, or else from the page.
pub(super) fn path(tag: &Tag, node: u32, parent: Option<&mut Open>) -> u64 {
    let mix = |hash: u64, value: u64| (hash.rotate_left(23) ^ value).wrapping_mul(0x100_0000_01b3);
    let above = parent.as_ref().map_or(0, |parent| parent.path);
    let step = mix(above, tag.name as u64 + 1);
    match tag.name {
        Name::Ul | Name::Ol | Name::Dl | Name::Dir | Name::Menu | Name::Table | Name::Nav => {
            mix(u64::MAX, node.into())
        }
        Name::Td | Name::Th => parent.map_or(step, |row| {
            row.cells += 1;
            mix(step, row.cells.into())
        }),
        Name::Div | Name::Section => {
            // Later classes and digits tend to tell one card from the next.
            let class = tag.get("class").unwrap_or_default().trim_start().bytes();
            let first = class.take_while(|byte| !byte.is_ascii_whitespace());
            (first.filter(u8::is_ascii_alphabetic)).fold(step, |hash, byte| mix(hash, byte.into()))
        }
        name if name.layout() == Layout::Inline => above,
        _ => step,
    }
}

/// Replaces the paths by small numbers, in order of first appearance.
pub(super) fn number_groups(placements: &mut [Placement]) {
    let mut numbers = HashMap::default();
    for placement in placements {
        let next = numbers.len() as u64;
        placement.group = *numbers.entry(placement.group).or_insert(next);
    }
}

impl Page {
    /// The links in page order, repeats included. Invalid URLs are left out.
    pub fn links(&self) -> impl ExactSizeIterator<Item = Link<'_>> + Clone {
        let pairs = self.outline.targets().iter().zip(&self.content.placements);
        pairs.map(|(target, placement)| Link {
            page: self,
            target,
            placement,
        })
    }
}

/// A link of a [`Page`], with what the page says about it.
#[derive(Clone, Copy)]
pub struct Link<'a> {
    page: &'a Page,
    target: &'a LinkTarget,
    placement: &'a Placement,
}

impl<'a> Link<'a> {
    /// The absolute URL, of any scheme, with its fragment.
    pub fn url(&self) -> &'a Url {
        self.target.url()
    }

    /// The markup that makes the link.
    pub fn kind(&self) -> LinkKind {
        self.target.kind()
    }

    /// Whether the link itself says `rel="nofollow"`. [`Page::directives`] speaks for the whole page.
    pub fn nofollow(&self) -> bool {
        self.target.nofollow()
    }

    /// The link's text, else its image's `alt`, else its `title`; 300 bytes at most.
    pub fn anchor(&self) -> &'a str {
        match self.element().text() {
            "" => first_words(&self.placement.description, LONGEST_LABEL),
            text => first_words(text, LONGEST_LABEL),
        }
    }

    /// The whole words within 100 bytes before the link. They may span lines.
    pub fn before(&self) -> &'a str {
        let start = self.element().text_range().start;
        last_words(&self.page.text()[..start], SURROUNDINGS)
    }

    /// The whole words within 100 bytes after the link. They may span lines.
    pub fn after(&self) -> &'a str {
        let end = self.element().text_range().end;
        first_words(&self.page.text()[end..], SURROUNDINGS)
    }

    /// The last heading that starts before the link; empty if there is none.
    pub fn heading(&self) -> &'a str {
        let heading = self.placement.heading;
        let text = heading.map_or("", |node| self.page.element(node as usize).text());
        first_words(text, LONGEST_LABEL)
    }

    /// A number that the link shares with its siblings: the links of one list, one column of a
    /// table, or the same place in a row of cards. Groups count from 0 in page order.
    pub fn group(&self) -> usize {
        self.placement.group as usize
    }

    /// The zones that the link stands in.
    pub fn zones(&self) -> ZoneSet {
        self.placement.zones
    }

    /// The element that makes the link.
    pub fn element(&self) -> Element<'a> {
        self.page.element(self.placement.node as usize)
    }
}

impl fmt::Debug for Link<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Link")
            .field("url", &self.url().as_str())
            .field("anchor", &self.anchor())
            .finish_non_exhaustive()
    }
}

/// The start of `text`, cut between words where it has any.
pub(super) fn first_words(text: &str, bytes: usize) -> &str {
    if text.len() <= bytes {
        return text.trim_ascii();
    }
    let head = &text[..text.floor_char_boundary(bytes)].trim_ascii_start();
    head.rsplit_once([' ', '\n'])
        .map_or(*head, |(words, _)| words)
        .trim_ascii()
}

/// The end of `text`, cut between words where it has any.
pub(super) fn last_words(text: &str, bytes: usize) -> &str {
    if text.len() <= bytes {
        return text.trim_ascii();
    }
    let tail = &text[text.ceil_char_boundary(text.len() - bytes)..].trim_ascii_end();
    tail.split_once([' ', '\n'])
        .map_or(*tail, |(_, words)| words)
        .trim_ascii()
}
