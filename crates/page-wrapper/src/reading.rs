//! From an element to its pieces of text.

use selector_evolve::{Child, Element, Part};

/// The tags that start a new line.
pub(crate) const BLOCKS: [&str; 41] = [
    "address",
    "article",
    "aside",
    "blockquote",
    "body",
    "br",
    "caption",
    "center",
    "dd",
    "details",
    "div",
    "dl",
    "dt",
    "fieldset",
    "figcaption",
    "figure",
    "footer",
    "form",
    "h1",
    "h2",
    "h3",
    "h4",
    "h5",
    "h6",
    "header",
    "hr",
    "legend",
    "li",
    "main",
    "nav",
    "ol",
    "option",
    "p",
    "pre",
    "section",
    "summary",
    "table",
    "td",
    "th",
    "tr",
    "ul",
];

/// Which of an element's pieces are taken.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Pick {
    #[default]
    Each,
    /// Counted from 1, or from -1 at the end.
    Nth(i32),
    Joined,
}

/// How an element is read.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Reading {
    pub(crate) part: Part,
    pub(crate) by_lines: bool,
    pub(crate) pick: Pick,
}

impl Reading {
    pub(crate) fn of(part: Part) -> Self {
        Self {
            part,
            ..Self::default()
        }
    }

    /// The pieces, of which none is blank.
    pub(crate) fn pieces(&self, element: Element<'_>) -> Vec<String> {
        let mut pieces = Vec::new();
        match &self.part {
            Part::Attribute(name) => {
                pieces.extend(element.attribute(name).map(|value| value.trim().to_owned()))
            }
            Part::OwnText => text_nodes(element, false, &mut pieces),
            Part::AllText => text_nodes(element, true, &mut pieces),
            _ if self.by_lines => pieces.extend(lines(element).lines().map(str::to_owned)),
            _ => pieces.push(text(element)),
        }
        pieces.retain(|piece| !piece.is_empty());
        match self.pick {
            Pick::Joined if pieces.len() > 1 => vec![pieces.join(" ")],
            Pick::Each | Pick::Joined => pieces,
            Pick::Nth(n) => {
                let skipped = (n.unsigned_abs() as usize).saturating_sub(1);
                let mut pieces = pieces.into_iter();
                Vec::from_iter(if n < 0 {
                    pieces.nth_back(skipped)
                } else {
                    pieces.nth(skipped)
                })
            }
        }
    }
}

/// Whether an element's text is a program, which the elements around it do not show.
pub(crate) fn is_code(element: Element<'_>) -> bool {
    matches!(element.name(), "script" | "style")
}

fn text_nodes(element: Element<'_>, is_deep: bool, pieces: &mut Vec<String>) {
    for child in element.nodes() {
        match child {
            Child::Text(text) => pieces.push(collapse(text)),
            Child::Element(inner) if is_deep && !is_code(inner) => text_nodes(inner, true, pieces),
            Child::Element(_) => {}
        }
    }
}

/// The text with single spaces between its words.
pub(crate) fn collapse(text: &str) -> String {
    let mut writer = Writer::new(' ');
    writer.words(text);
    writer.out
}

/// An element's text as a reader sees it, on one line.
pub(crate) fn text(element: Element<'_>) -> String {
    let mut writer = Writer::new(' ');
    writer.contents(element);
    writer.out
}

/// The same, with a line for each block.
pub(crate) fn lines(element: Element<'_>) -> String {
    let mut writer = Writer::new('\n');
    writer.contents(element);
    writer.out
}

struct Writer {
    out: String,
    line_break: char,
    /// What goes before the next word.
    gap: Option<char>,
}

impl Writer {
    fn new(line_break: char) -> Self {
        Self {
            out: String::new(),
            line_break,
            gap: None,
        }
    }

    fn words(&mut self, text: &str) {
        for (index, word) in text.split(char::is_whitespace).enumerate() {
            if index > 0 {
                self.gap.get_or_insert(' ');
            }
            if !word.is_empty() {
                self.out
                    .extend(self.gap.take().filter(|_| !self.out.is_empty()));
                self.out.push_str(word);
            }
        }
    }

    fn contents(&mut self, element: Element<'_>) {
        for child in element.nodes() {
            match child {
                Child::Text(text) => self.words(text),
                Child::Element(inner) if is_code(inner) => {}
                Child::Element(inner) if BLOCKS.binary_search(&inner.name()).is_ok() => {
                    self.gap = Some(self.line_break);
                    self.contents(inner);
                    self.gap = Some(self.line_break);
                }
                Child::Element(inner) => self.contents(inner),
            }
        }
    }
}
