//! Our one-pass reading of a page, against the tree that the HTML standard builds of it.
//!
//! Left out are the differences that docs/pages.md lists: `<noscript>`, `<noframes>`, self-closing
//! tags, and the place of content that a browser moves.

use std::collections::BTreeSet;

use page_features::{FieldKind, Page};
use proptest::prelude::*;
use scraper::{ElementRef, Html, Node};

use crate::{page, seeded, url};

const BLOCKS: &str = "div p ul ol li dl dt dd table caption tbody tr td th h1 h2 pre section \
    blockquote form fieldset select optgroup option hr br";
const SPACED: &str = "button img input textarea iframe svg object";
const HIDDEN: &str = "script style title template textarea iframe datalist noembed";

fn is_in(names: &str, name: &str) -> bool {
    names.split_whitespace().any(|each| each == name)
}

/// What a browser shows of a page, and what it can follow and submit.
#[derive(Debug, Default, PartialEq)]
struct Reading {
    lines: Vec<String>,
    links: BTreeSet<String>,
    /// Each form's action.
    forms: Vec<String>,
    /// Each field inside a form, as `action name=value`.
    fields: BTreeSet<String>,
}

fn lines(text: &str) -> Vec<String> {
    let lines = text
        .lines()
        .map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
    lines.filter(|line| !line.is_empty()).collect()
}

impl Reading {
    fn of_page(page: &Page) -> Self {
        let mut reading = Self {
            lines: lines(page.text()),
            links: page.links().map(|link| link.url().to_string()).collect(),
            ..Self::default()
        };
        for form in page.forms() {
            for field in form.fields() {
                let chosen = field.choices().iter().find(|choice| choice.is_selected());
                let value = match field.kind() {
                    FieldKind::Select => chosen.map_or("", |choice| choice.value()),
                    _ => field.value(),
                };
                reading.fields.insert(format!(
                    "{} {}={value}",
                    form.written_action(),
                    field.name()
                ));
            }
            reading.forms.push(form.written_action().to_owned());
        }
        reading
    }

    fn of_tree(html: &str) -> Self {
        let (mut reading, mut text) = (Self::default(), String::new());
        let tree = Html::parse_document(html);
        reading.visit(tree.root_element(), Some(&mut text), None, false);
        reading.lines = lines(&text);
        reading
    }

    fn visit(
        &mut self,
        element: ElementRef<'_>,
        text: Option<&mut String>,
        form: Option<&str>,
        in_pre: bool,
    ) {
        let name = element.value().name();
        let attribute = |name| element.attr(name).unwrap_or_default();
        let target = match name {
            "a" => element.attr("href"),
            "iframe" => element.attr("src"),
            _ => None,
        };
        self.links
            .extend(target.map(|href| url().join(href).unwrap().to_string()));
        let form = match name {
            "form" => {
                self.forms.push(attribute("action").to_owned());
                Some(attribute("action"))
            }
            "datalist" => None,
            _ => form,
        };
        if let (Some(form), Some(value)) = (form, value_of(element)) {
            self.fields
                .insert(format!("{form} {}={value}", attribute("name")));
        }

        let separator = match name {
            _ if is_in(BLOCKS, name) => "\n",
            _ if is_in(SPACED, name) => " ",
            _ => "",
        };
        let mut text = text;
        text.iter_mut().for_each(|text| text.push_str(separator));
        let in_pre = in_pre || name == "pre";
        for child in element.children().filter(|_| name != "template") {
            let shown = text.as_deref_mut().filter(|_| !is_in(HIDDEN, name));
            match (child.value(), ElementRef::wrap(child), shown) {
                (_, Some(child), shown) => self.visit(child, shown, form, in_pre),
                (Node::Text(own), _, Some(shown)) if in_pre => shown.push_str(own),
                (Node::Text(own), _, Some(shown)) => shown.push_str(&own.replace('\n', " ")),
                _ => {}
            }
        }
        text.iter_mut().for_each(|text| text.push_str(separator));
    }
}

/// The value of a field. The test's options all have a `value`, and none is selected.
fn value_of(element: ElementRef<'_>) -> Option<String> {
    let value = |element: ElementRef<'_>| element.attr("value").unwrap_or_default().to_owned();
    let is_option = |inner: &ElementRef<'_>| inner.value().name() == "option";
    match element.value().name() {
        "input" | "button" => Some(value(element)),
        "textarea" => Some(element.text().collect()),
        "select" => Some(
            element
                .descendent_elements()
                .find(is_option)
                .map(value)
                .unwrap_or_default(),
        ),
        _ => None,
    }
}

/// A start tag, in which `#` stands for a number that no other place has.
fn start_tag(name: &str) -> String {
    let attributes = match name {
        "a" => " href='p#?a=1&copy=2&amp;b'",
        "iframe" => " src=f#",
        "form" => " action=s#",
        "input" | "button" | "select" | "textarea" | "option" => " name=n# value='v#&lt;'",
        _ => "",
    };
    format!("<{name}{attributes}>")
}

fn numbered(html: &str) -> String {
    let parts = html.split('#').enumerate();
    let body: String = parts
        .map(|(number, part)| format!("{number}{part}"))
        .collect();
    format!("<!DOCTYPE html>{}", &body[1..])
}

fn one_of(names: &'static str) -> impl Strategy<Value = &'static str> + Clone {
    prop::sample::select(names.split_whitespace().collect::<Vec<_>>())
}

fn text() -> impl Strategy<Value = String> + Clone {
    let texts = [
        "w#.",
        "w#.",
        " ",
        "\n",
        "\r\n",
        "é&amp;",
        "&nbsp;",
        "&notit;",
        "1 < 2",
        "<!-- w#. -->",
    ];
    prop::sample::select(texts.to_vec()).prop_map(str::to_owned)
}

fn several(part: impl Strategy<Value = String> + 'static) -> BoxedStrategy<String> {
    prop::collection::vec(part, 0..4)
        .prop_map(|parts| parts.concat())
        .boxed()
}

/// An element, whose end tag may be left out if `may_omit_end`.
fn element(
    names: &'static str,
    content: BoxedStrategy<String>,
    may_omit_end: bool,
) -> BoxedStrategy<String> {
    let write = move |(name, content, omits): (&str, String, bool)| {
        let end = if omits && may_omit_end {
            String::new()
        } else {
            format!("</{name}>")
        };
        start_tag(name) + &content + &end
    };
    (one_of(names), content, any::<bool>())
        .prop_map(write)
        .boxed()
}

/// Pages that nest as the standard asks, with the end tags that it lets authors leave out.
fn valid_page() -> impl Strategy<Value = String> {
    let options = several(element("option", several(text()), true));
    let leaf = prop_oneof![
        6 => text(),
        2 => one_of("br img input").prop_map(start_tag),
        1 => element("select", options, false),
        1 => element("a button label", several(text()), false),
        1 => element("script style textarea iframe template", several(text()), false),
    ];
    let inline = several(leaf.prop_recursive(2, 8, 3, |inner| {
        element("b i span x-y", several(inner), false)
    }));
    let lines = prop_oneof![
        inline.clone(),
        element("h1 h2 pre", inline.clone(), false),
        element("p", inline, true)
    ];
    let flow = several(lines.prop_recursive(3, 24, 3, |inner| {
        let flow = several(inner);
        let row = element("tr", several(element("td th", flow.clone(), true)), true);
        prop_oneof![
            element("div section blockquote fieldset", flow.clone(), false),
            element("ul ol", several(element("li", flow.clone(), true)), false),
            element("dl", several(element("dt dd", flow, true)), false),
            element("table", several(row), false),
        ]
    }));
    several(prop_oneof![flow.clone(), element("form", flow, false)])
        .prop_map(|html| numbered(&html))
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn a_valid_page_reads_as_its_tree_does(html in valid_page()) {
        prop_assert_eq!(Reading::of_page(&page(&html)), Reading::of_tree(&html));
    }
}
