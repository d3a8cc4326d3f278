//! What each element holds, counted in one pass.

use selector_evolve::{Child, Element, Tree};

/// The content of an element and of its descendants.
#[derive(Debug, Clone, Copy, Default)]
pub struct Size {
    /// Characters other than white space.
    pub text: usize,
    /// Those of them that stand in links.
    pub linked: usize,
    pub has_code: bool,
    /// Whether it holds a table with a header cell.
    pub has_table: bool,
    /// The heading that the text starts with.
    pub heading: Option<usize>,
}

impl Size {
    /// The characters outside links.
    pub fn prose(self) -> usize {
        self.text - self.linked
    }

    pub fn has_code_or_table(self) -> bool {
        self.has_code || self.has_table
    }
}

/// The size of each element, by its number. One that is left out has none, and adds none.
pub fn measure(tree: &Tree, is_left_out: impl Fn(Element<'_>) -> bool) -> Vec<Size> {
    let mut sizes = vec![Size::default(); tree.len()];
    for element in tree.elements().rev() {
        if is_left_out(element) {
            continue;
        }
        let mut size = Size::default();
        for child in element.nodes() {
            let part = match child {
                Child::Element(child) => sizes[child.id()],
                Child::Text(text) => Size {
                    text: text.chars().filter(|c| !c.is_whitespace()).count(),
                    ..Size::default()
                },
            };
            if size.text == 0 {
                size.heading = part.heading;
            }
            size.text += part.text;
            size.linked += part.linked;
            size.has_code |= part.has_code;
            size.has_table |= part.has_table;
        }
        match element.name() {
            "a" if element.attribute("href").is_some() => size.linked = size.text,
            "pre" => size.has_code = true,
            "th" => size.has_table = true,
            _ if size.text > 0 && rank(element).is_some() => size.heading = Some(element.id()),
            _ => {}
        }
        sizes[element.id()] = size;
    }
    sizes
}

/// 1 for `<h1>`, down to 6.
pub fn rank(element: Element<'_>) -> Option<usize> {
    match element.name().as_bytes() {
        [b'h', digit @ b'1'..=b'6'] => Some(usize::from(digit - b'0')),
        _ => None,
    }
}

/// Whether a browser starts a new line for the element.
pub fn is_block(element: Element<'_>) -> bool {
    #[rustfmt::skip]
    let is_listed = matches!(
        element.name(),
        "address" | "article" | "aside" | "blockquote" | "body" | "caption" | "center" | "dd"
            | "details" | "dialog" | "dir" | "div" | "dl" | "dt" | "fieldset" | "figcaption"
            | "figure" | "footer" | "form" | "header" | "hgroup" | "hr" | "legend" | "li" | "main"
            | "menu" | "nav" | "ol" | "p" | "pre" | "section" | "summary" | "table" | "tbody"
            | "td" | "tfoot" | "th" | "thead" | "tr" | "ul" | "xmp"
    );
    is_listed || rank(element).is_some()
}
