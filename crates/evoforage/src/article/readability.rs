//! Asks `dom_smoothie`, a port of Mozilla's Readability, which text is the article's.
//!
//! Readability rewrites the page that it reads, and parses it with no bound on nesting. So it gets
//! a bounded copy in which each run of text names its element, and only those names are read back.

use std::fmt::Write;

use dom_smoothie::{Config, Readability};
use selector_evolve::{Child, Element};

use super::sizes::Size;

/// Its time grows with the square of the nesting, so deeper elements are copied as siblings.
pub const MAX_DEPTH: usize = 48;
/// A page with more elements than this is not copied at all.
const MAX_ELEMENTS: usize = 100_000;
/// With less text than this, it tries again and takes more of the page.
pub const ENOUGH_TEXT: usize = 250;

/// The numbers of the elements whose own text is in the article. Empty if it finds no article.
pub fn article_text(root: Element<'_>, sizes: &[Size], title: &str) -> Vec<usize> {
    let mut copy = Copy {
        html: String::from("<!doctype html><title>"),
        sizes,
        elements: 0,
    };
    copy.escaped(start_of(title));
    copy.html.push_str("</title>");
    copy.children(root, 0);
    if copy.elements > MAX_ELEMENTS {
        return Vec::new();
    }
    let config = Config {
        disable_json_ld: true,
        char_threshold: ENOUGH_TEXT,
        ..Config::default()
    };
    let Ok(mut reader) = Readability::new(copy.html, None, Some(config)) else {
        return Vec::new();
    };
    if reader.parse().is_err() {
        return Vec::new();
    }
    let article = reader.doc.select_single("#readability-page-1");
    let runs = article.select("span[data-of]");
    let owners = runs.nodes().iter();
    owners
        .filter_map(|run| run.attr("data-of")?.parse().ok())
        .collect()
}

/// A title or a class is compared with many others, so only this much of it is copied.
fn start_of(name: &str) -> &str {
    &name[..name.floor_char_boundary(300)]
}

struct Copy<'a> {
    html: String,
    sizes: &'a [Size],
    elements: usize,
}

impl Copy<'_> {
    fn children(&mut self, parent: Element<'_>, depth: usize) {
        for child in parent.nodes() {
            match child {
                _ if self.elements > MAX_ELEMENTS => return,
                Child::Element(child) => self.element(child, depth),
                Child::Text(text) if text.trim().is_empty() => self.html.push(' '),
                Child::Text(text) => self.run(parent, text),
            }
        }
    }

    fn run(&mut self, owner: Element<'_>, text: &str) {
        let _ = write!(self.html, "<span data-of={}>", owner.id());
        self.escaped(text);
        self.html.push_str("</span>");
    }

    fn element(&mut self, element: Element<'_>, depth: usize) {
        let name = match element.name() {
            // The parser would not read their escaped text back.
            "xmp" | "plaintext" => "pre",
            name => name,
        };
        let is_void = matches!(name, "br" | "img");
        if self.sizes[element.id()].text == 0 && !is_void {
            return;
        }
        if depth >= MAX_DEPTH && !matches!(name, "p" | "br") {
            return self.children(element, depth);
        }
        self.elements += 1;
        let _ = write!(self.html, "<{name}");
        for (name, value) in element.attributes() {
            match name {
                "href" if !value.starts_with('#') => self.html.push_str(" href=/"),
                "src" => self.html.push_str(" src=/"),
                "class" | "href" | "id" | "itemprop" | "rel" | "role" => {
                    let _ = write!(self.html, " {name}=\"");
                    self.escaped(start_of(value));
                    self.html.push('"');
                }
                _ => {}
            }
        }
        self.html.push('>');
        if name == "pre" {
            // A highlighter's spans are many, and say nothing of the page.
            self.run(element, element.text());
        } else {
            self.children(element, depth + 1);
        }
        if !is_void {
            let _ = write!(self.html, "</{name}>");
        }
    }

    fn escaped(&mut self, text: &str) {
        for letter in text.chars() {
            match letter {
                '<' => self.html.push_str("&lt;"),
                '&' => self.html.push_str("&amp;"),
                '"' => self.html.push_str("&quot;"),
                _ => self.html.push(letter),
            }
        }
    }
}
