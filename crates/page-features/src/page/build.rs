//! Builds a [`Page`] in one pass over its tokens.

use std::ops::Range;

use url::Url;

use super::link::{self, Placement};
use super::stack::{Level, Open, Stack};
use super::{Content, FormExtent, Node, Page, Span};
use crate::html::{self, Decoding, Layout, Name, Sink, Tag};
use crate::outline::Collector;
use crate::{Error, Zone};

pub(super) fn page(
    url: Url,
    source: String,
    decoding: Decoding,
    plain_text: bool,
) -> Result<Page, Error> {
    let mut builder = Builder {
        source: &source,
        collector: Collector::default(),
        content: Content::default(),
        stack: Stack::new(),
        hidden: 0,
        preformatted: 0,
        heading: None,
        form: None,
    };
    if plain_text {
        builder.push_lines(&source, 0..source.len());
    } else {
        html::tokenize(&source, &mut builder);
    }
    builder.end_form();
    builder.pop_to(1, source.len()..source.len());

    let mut content = builder.content;
    content.text.finish();
    let mut all = std::mem::take(&mut content.placements).into_iter();
    let outline = builder.collector.finish(&url, decoding, |kept| {
        content.placements.extend(all.next().filter(|_| kept));
    })?;
    link::number_groups(&mut content.placements);
    Ok(Page {
        url,
        source,
        encoding: decoding.encoding,
        outline,
        content,
    })
}

/// The ARIA roles of `<nav>`, `<aside>` and `<footer>`, which many sites put on a `<div>`.
fn has_navigation_role(tag: &Tag) -> bool {
    matches!(
        tag.get("role"),
        Some("navigation" | "complementary" | "contentinfo")
    )
}

struct Builder<'a> {
    source: &'a str,
    collector: Collector,
    content: Content,
    stack: Stack,
    /// How many open elements hide their text.
    hidden: u32,
    /// How many open elements keep their line ends.
    preformatted: u32,
    heading: Option<u32>,
    /// The form that fields belong to. It lasts until `</form>`, however the tags nest.
    form: Option<u32>,
}

impl Builder<'_> {
    fn add_node(&mut self, tag: &Tag) -> u32 {
        let at = self.content.text.len();
        self.content.nodes.push(Node {
            name: tag.name,
            parent: self.stack.top().map(|parent| parent.node),
            source: Span::new(tag.source.clone()),
            tag_end: tag.source.end as u32,
            text: Span::new(at..at),
        });
        self.content.nodes.len() as u32 - 1
    }

    /// Ends the element at `level` by the tag at `end`, and all above it just before that tag.
    fn close(&mut self, level: Level, end: Range<usize>) {
        let name = self.stack.get(level).map(|open| open.name);
        if name.is_some_and(|name| name.layout() == Layout::Inline)
            && self.stack.has_block_above(level)
        {
            // `<b><p>one</b> two</p>`: the paragraph goes on.
            let open = self.stack.end(level);
            self.leave(open, end.end);
        } else {
            self.pop_to(level, end);
        }
    }

    fn pop_to(&mut self, level: Level, end: Range<usize>) {
        while self.stack.len() >= level {
            let is_last = self.stack.len() == level;
            let open = self.stack.pop();
            self.leave(open, if is_last { end.end } else { end.start });
        }
    }

    fn leave(&mut self, open: Option<Open>, source_end: usize) {
        let Some(open) = open else { return };
        let node = &mut self.content.nodes[open.node as usize];
        node.text.end = self.content.text.len() as u32;
        node.source.end = source_end as u32;
        if let Some(zone) = open.zone {
            self.content.text.leave(zone);
        }
        self.hidden -= u32::from(open.name.layout() == Layout::Hidden);
        self.preformatted -= u32::from(open.name.keeps_lines());
        self.separate(open.name);
    }

    fn separate(&mut self, name: Name) {
        match name.layout() {
            _ if self.hidden > 0 => {}
            Layout::Block => self.content.text.end_line(),
            Layout::Spaced => self.content.text.end_word(),
            _ if matches!(
                name,
                Name::Img | Name::Input | Name::Textarea | Name::Iframe
            ) =>
            {
                self.content.text.end_word();
            }
            _ => {}
        }
    }

    fn end_form(&mut self) {
        if let Some(form) = self.form.take() {
            self.content.forms.push(FormExtent {
                nodes: form as usize..self.content.nodes.len(),
                text_end: self.content.text.len(),
            });
        }
    }

    /// Notes what an element without content says.
    fn read_void(&mut self, tag: &Tag) {
        let content = &mut self.content;
        match tag.name {
            _ if self.hidden > 0 => {}
            Name::Br => content.text.break_line(tag.source.clone()),
            Name::Hr => {
                content.text.end_line();
                content.text.break_line(tag.source.clone());
            }
            Name::Meta => {
                let name = tag.get("name").or_else(|| tag.get("property"));
                if let (Some(name), Some(value)) = (name, tag.get("content")) {
                    let name = name.trim().to_ascii_lowercase();
                    content.meta.push((name, html::collapse(value)));
                }
            }
            Name::Img => {
                let Some(words) = link::description(tag) else {
                    return;
                };
                let anchor = self.stack.get(self.stack.highest(&[Name::A]));
                if let Some(link) = anchor.and_then(|anchor| anchor.link) {
                    content.placements[link as usize].describe(&words);
                }
                content.images.push(words);
            }
            _ => {}
        }
    }

    /// Adds text whose line ends count.
    fn push_lines(&mut self, text: &str, source: Range<usize>) {
        let written = self.source.get(source.clone()).unwrap_or_default();
        let mut ends = written.match_indices('\n').map(|(at, _)| source.start + at);
        for (index, line) in text.split('\n').enumerate() {
            if index > 0 {
                let end = ends.next().map_or(source.end..source.end, |at| at..at + 1);
                self.content.text.break_line(end);
            }
            self.content.text.push(line);
        }
    }
}

impl Sink for Builder<'_> {
    fn start(&mut self, tag: &Tag) {
        let (name, layout) = (tag.name, tag.name.layout());
        let known_links = self.collector.link_count();
        self.collector.start(tag);
        if name == Name::Html && self.content.language.is_none() {
            self.content.language = tag.get("lang").map(|lang| lang.trim().to_owned());
        }
        if layout == Layout::Frame || (name == Name::Form && self.form.is_some()) {
            return;
        }
        while let Some(level) = self.stack.implied_end(name) {
            self.close(level, tag.source.start..tag.source.start);
        }
        self.separate(name);

        let node = self.add_node(tag);
        let path = link::path(tag, node, self.stack.top());
        let link = (self.collector.link_count() > known_links).then_some(known_links as u32);
        if link.is_some() {
            let zones = self.content.text.zones();
            let placement = Placement::new(tag, node, path, zones, self.heading);
            self.content.placements.push(placement);
        }
        if layout == Layout::Void {
            return self.read_void(tag);
        }
        let may_close_itself = layout == Layout::Hidden
            || matches!(name, Name::A | Name::Svg | Name::Math | Name::Other);
        if tag.self_closing && may_close_itself && (name != Name::A || link.is_none()) {
            return;
        }

        if name.is_heading() {
            self.heading = Some(node);
        } else if name == Name::Form && self.hidden == 0 {
            self.form = Some(node);
        }
        let is_anchor = name == Name::A && link.is_some();
        let zone = if is_anchor {
            Some(Zone::Anchor)
        } else if layout == Layout::Block && has_navigation_role(tag) {
            Some(Zone::Navigation)
        } else {
            name.zone()
        };
        if let Some(zone) = zone {
            self.content.text.enter(zone);
        }
        self.hidden += u32::from(layout == Layout::Hidden);
        self.preformatted += u32::from(name.keeps_lines());
        let open = Open {
            name,
            node,
            zone,
            path,
            cells: 0,
            link,
        };
        self.stack.push(tag, open);
    }

    fn end(&mut self, tag: &Tag) {
        self.collector.end(tag);
        if tag.name == Name::Form {
            self.end_form();
        }
        match self.stack.ended_by(tag) {
            Some(level) => self.close(level, tag.source.clone()),
            None if tag.name == Name::Br => self.read_void(tag),
            // A browser makes an empty paragraph of a lone `</p>`.
            None if tag.name == Name::P && self.hidden == 0 => self.content.text.end_line(),
            None => {}
        }
    }

    fn text(&mut self, text: &str, source: Range<usize>) {
        self.collector.text(text, source.clone());
        match (self.hidden, self.preformatted) {
            (0, 0) => self.content.text.push(text),
            (0, _) => self.push_lines(text, source),
            _ => {}
        }
    }

    fn wants_text(&self) -> bool {
        self.hidden == 0 || self.collector.wants_text()
    }
}
