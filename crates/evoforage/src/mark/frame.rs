//! Writes a user's page so that it runs nothing and leads nowhere, with each element's number on it.
//!
//! The frame's sandbox and the content security policy forbid the same things again.

use std::fmt::Write;

use maud::Escaper;
use page_features::Page;
use page_wrapper::selector_evolve::{Child, Element, Tree};

use super::assets::{Assets, Source};

/// The attribute that holds an element's number. The page's script sets others that start so.
const NUMBER: &str = "data-ef";

/// A grey picture, for an image that is not to be had.
const NO_IMAGE: &str = "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' width='48' height='48' \
    viewBox='0 0 1 1' preserveAspectRatio='none'%3E%3Cpath d='M0 0h1v1H0z' fill='%238883'/%3E%3C/svg%3E";

/// Left out, with all that they hold.
const DROPPED: &[&str] = &[
    "animate",
    "animatemotion",
    "animatetransform",
    "applet",
    "area",
    "audio",
    "base",
    "embed",
    "fencedframe",
    "frame",
    "iframe",
    "meta",
    "noembed",
    "noframes",
    "param",
    "script",
    "set",
    "source",
    "template",
    "track",
];
const VOID: &[&str] = &[
    "basefont", "bgsound", "br", "col", "hr", "img", "input", "keygen", "link", "wbr",
];

/// They load something, lead somewhere, or take the clicks and keys that are meant for marking. A
/// `name` can also hide a property of the document from the page's script.
const DROPPED_ATTRIBUTES: &[&str] = &[
    "accesskey",
    "action",
    "attributionsrc",
    "autofocus",
    "commandfor",
    "contenteditable",
    "crossorigin",
    "disabled",
    "download",
    "draggable",
    "for",
    "form",
    "formaction",
    "imagesrcset",
    "inert",
    "integrity",
    "is",
    "manifest",
    "name",
    "ping",
    "popovertarget",
    "poster",
    "srcdoc",
    "srcset",
    "tabindex",
    "target",
    "usemap",
    "xml:base",
];

/// The page with its own styles, or with none.
pub fn inert(page: &Page, assets: &Assets, is_styled: bool) -> String {
    let tree = Tree::parse(page.source());
    let mut source = assets.of_page(page.url());
    let mut bases = tree.elements().filter(|element| element.name() == "base");
    if let Some(Ok(base)) = bases
        .find_map(|base| base.attribute("href"))
        .map(|href| source.url.join(href))
    {
        source.url = base;
    }
    let mut writer = Writer {
        out: doctype(page.source()).to_owned(),
        assets,
        source,
        is_styled,
    };
    tree.roots().for_each(|root| writer.element(root));
    writer.out
}

/// The doctype decides between the layouts of old and new browsers.
fn doctype(html: &str) -> &str {
    let head = &html[..html.floor_char_boundary(4096)];
    let start = head.to_ascii_lowercase().find("<!doctype");
    let found = start.and_then(|start| head[start..].split_inclusive('>').next());
    found
        .filter(|doctype| doctype.ends_with('>'))
        .unwrap_or_default()
}

fn is_plain_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-_:".contains(c))
}

struct Writer<'a> {
    out: String,
    assets: &'a Assets,
    source: Source,
    is_styled: bool,
}

impl Writer<'_> {
    fn element(&mut self, element: Element<'_>) {
        let name = match element.name() {
            "link" => return self.link(element),
            "style" if !self.is_styled => return,
            name if DROPPED.contains(&name) => return,
            "form" | "object" | "frameset" | "marquee" => "div",
            "xmp" | "plaintext" | "listing" => "pre",
            name if is_plain_name(name) => name,
            _ => "span",
        };
        let _ = write!(self.out, "<{name} {NUMBER}={}", element.id());
        self.attributes(element);
        self.out.push('>');
        for child in element.nodes() {
            match child {
                Child::Text(css) if name == "style" => self.style(css),
                Child::Text(text) => self.text(text),
                Child::Element(_) if name == "style" => {}
                Child::Element(inner) => self.element(inner),
            }
        }
        if name == "head" {
            self.out.push_str("<link rel=stylesheet href=../marks.css>");
        }
        if !VOID.contains(&name) {
            let _ = write!(self.out, "</{name}>");
        }
    }

    fn link(&mut self, link: Element<'_>) {
        let relations = link
            .attribute("rel")
            .unwrap_or_default()
            .to_ascii_lowercase();
        let has = |relation: &str| {
            relations
                .split_ascii_whitespace()
                .any(|own| own == relation)
        };
        if self.is_styled
            && has("stylesheet")
            && !has("alternate")
            && let Some(address) = link
                .attribute("href")
                .and_then(|href| self.assets.link(&self.source, href))
        {
            self.out.push_str("<link rel=stylesheet");
            self.attribute("href", &address);
            self.attribute("media", link.attribute("media").unwrap_or("all"));
            self.out.push('>');
        }
    }

    fn attributes(&mut self, element: Element<'_>) {
        match element.name() {
            "img" => self.image(element),
            // No click opens it here.
            "details" => self.attribute("open", ""),
            "a" | "button" | "select" | "summary" => self.attribute("tabindex", "-1"),
            "input" if element.attribute("type") == Some("image") => self.image(element),
            "input" | "textarea" => self.out.push_str(" readonly tabindex=-1"),
            _ => {}
        }
        for (name, value) in element.attributes() {
            match name {
                "style" if self.is_styled => {
                    self.attribute(name, &self.assets.relink(&self.source, value))
                }
                "background" => {
                    if let Some(address) = self.assets.link(&self.source, value) {
                        self.attribute(name, &address);
                    }
                }
                // It keeps the look of a link.
                "href" if element.name() == "a" => self.attribute(name, "#"),
                "href" | "xlink:href" if element.name() == "use" && value.starts_with('#') => {
                    self.attribute(name, value)
                }
                "hidden" if self.is_styled => self.attribute(name, value),
                "href" | "xlink:href" | "src" | "style" | "hidden" => {}
                _ if name.starts_with("on") || name.starts_with(NUMBER) => {}
                _ if is_plain_name(name) && !DROPPED_ATTRIBUTES.contains(&name) => {
                    self.attribute(name, value)
                }
                _ => {}
            }
        }
    }

    fn image(&mut self, image: Element<'_>) {
        // No script moves a lazy image's address into `src`.
        let written = ["data-src", "data-original", "src"]
            .into_iter()
            .filter_map(|name| image.attribute(name));
        let address = |written: &str| match written.starts_with("data:image/") {
            true => Some(written.to_owned()),
            false => self.assets.link(&self.source, written),
        };
        let address = { written }.find_map(address);
        self.attribute("src", address.as_deref().unwrap_or(NO_IMAGE));
        self.attribute("loading", "lazy");
    }

    fn attribute(&mut self, name: &str, value: &str) {
        let _ = write!(self.out, " {name}=\"");
        self.text(value);
        self.out.push('"');
    }

    fn text(&mut self, text: &str) {
        let _ = Escaper::new(&mut self.out).write_str(text);
    }

    /// Inside SVG a style's text is read as markup, so nothing in it may look like a tag.
    fn style(&mut self, css: &str) {
        let css = self.assets.relink(&self.source, &css.replace("<!--", " "));
        let mut pieces = css.split('<');
        self.out.extend(pieces.next());
        for piece in pieces {
            let is_tag = piece.is_empty()
                || piece.starts_with(|c: char| c.is_ascii_alphabetic() || "/!?".contains(c));
            self.out.extend([if is_tag { r"\3c " } else { "<" }, piece]);
        }
    }
}
