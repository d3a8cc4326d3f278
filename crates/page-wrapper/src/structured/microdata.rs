//! Reads microdata as the HTML standard says, within bounds.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;
use page_features::Url;
use selector_evolve::{Element, Tree};
use serde::Serialize;

use crate::reading;

/// Items nest no deeper, so that common JSON parsers can read them back.
const MAX_DEPTH: usize = 32;
/// `itemref` and nested properties repeat parts of a page, but only to this many times its size.
const MAX_GROWTH: usize = 16;
/// What is allowed beyond that, for a small page.
const SPARE_BYTES: usize = 1 << 20;
/// What a value or an item counts for, beside its text.
const VALUE_BYTES: usize = 64;

/// One `itemscope` of a page. It serializes as the HTML standard's `{"type", "id", "properties"}`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Item {
    #[serde(rename = "type", skip_serializing_if = "Vec::is_empty")]
    types: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<String>,
    properties: BTreeMap<String, Vec<Property>>,
}

/// One value of an [`Item`]'s property.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Property {
    /// Text, or an absolute URL.
    Text(String),
    /// An item of its own, such as a product's offer.
    Item(Item),
}

impl Item {
    /// Its `itemtype`s, such as `https://schema.org/Product`.
    pub fn types(&self) -> &[String] {
        &self.types
    }

    /// Its `itemid`.
    pub fn id(&self) -> Option<&str> {
        self.id.as_deref()
    }

    /// The values of each property, in the page's order.
    pub fn properties(&self) -> &BTreeMap<String, Vec<Property>> {
        &self.properties
    }

    /// A property's first value that is text.
    pub fn text(&self, name: &str) -> Option<&str> {
        self.properties
            .get(name)?
            .iter()
            .find_map(|value| match value {
                Property::Text(text) => Some(text.as_str()),
                Property::Item(_) => None,
            })
    }
}

/// The page's items, and whether they are whole.
pub(super) fn read(tree: &Tree, base: Option<Url>, page_bytes: usize) -> (Vec<Item>, bool) {
    let mut reader = Reader {
        tree,
        base,
        by_id: (tree.elements().rev())
            .filter_map(|element| Some((element.attribute("id")?, element)))
            .collect(),
        open: Vec::new(),
        is_read: vec![false; tree.len()],
        budget: page_bytes * MAX_GROWTH + SPARE_BYTES,
        is_whole: true,
    };
    // The standard drops an item that is the property of no other, but sites mean it to count.
    let scopes = tree.elements().filter(|&element| is_item(element));
    let (plain, named): (Vec<_>, Vec<_>) = scopes.partition(|&scope| names(scope).next().is_none());
    let mut items = BTreeMap::new();
    for scope in plain.into_iter().chain(named) {
        if !reader.is_read[scope.id()] {
            items.extend(reader.item(scope).map(|item| (scope.id(), item)));
        }
    }
    (items.into_values().collect(), reader.is_whole)
}

fn is_item(element: Element<'_>) -> bool {
    element.attribute("itemscope").is_some()
}

fn names(element: Element<'_>) -> impl Iterator<Item = &str> {
    words(element, "itemprop")
}

fn words<'t>(element: Element<'t>, attribute: &str) -> std::str::SplitAsciiWhitespace<'t> {
    element
        .attribute(attribute)
        .unwrap_or_default()
        .split_ascii_whitespace()
}

struct Reader<'t> {
    tree: &'t Tree,
    base: Option<Url>,
    by_id: HashMap<&'t str, Element<'t>>,
    /// The items that are being read, outermost first.
    open: Vec<Element<'t>>,
    is_read: Vec<bool>,
    /// In bytes read or written.
    budget: usize,
    is_whole: bool,
}

impl<'t> Reader<'t> {
    fn spend(&mut self, bytes: usize) -> Option<()> {
        let rest = self.budget.checked_sub(bytes);
        self.budget = rest.unwrap_or(0);
        self.is_whole &= rest.is_some();
        rest.map(drop)
    }

    fn item(&mut self, scope: Element<'t>) -> Option<Item> {
        // `itemref` can make an item its own property.
        if self.open.contains(&scope) {
            return None;
        }
        if self.open.len() == MAX_DEPTH {
            self.is_whole = false;
            return None;
        }
        self.spend(VALUE_BYTES + markup_bytes(scope))?;
        self.is_read[scope.id()] = true;
        let mut item = Item {
            types: words(scope, "itemtype").map(str::to_owned).collect(),
            id: scope.attribute("itemid").and_then(|id| self.resolve(id)),
            properties: BTreeMap::new(),
        };
        self.open.push(scope);
        for element in self.properties(scope) {
            for name in names(element).collect::<BTreeSet<_>>() {
                let value = if is_item(element) {
                    self.item(element).map(Property::Item)
                } else {
                    self.text(element).map(Property::Text)
                };
                let Some(value) = value else { break };
                item.properties
                    .entry(name.to_owned())
                    .or_default()
                    .push(value);
            }
        }
        self.open.pop();
        Some(item)
    }

    /// The elements that give an item its properties, in the page's order.
    fn properties(&mut self, scope: Element<'t>) -> Vec<Element<'t>> {
        let referred = words(scope, "itemref").filter_map(|id| self.by_id.get(id).copied());
        let mut pending: Vec<_> = scope.children().chain(referred).collect();
        let mut found = BTreeSet::new();
        while let Some(element) = pending.pop() {
            // Even with no budget left, the item keeps its type.
            if self.spend(1 + markup_bytes(element)).is_none() {
                break;
            }
            if names(element).next().is_some() {
                found.insert(element.id());
            }
            if !is_item(element) {
                pending.extend(element.children());
            }
        }
        found
            .into_iter()
            .filter_map(|id| self.tree.get(id))
            .collect()
    }

    fn text(&mut self, element: Element<'t>) -> Option<String> {
        let attribute = match element.name() {
            "a" | "area" | "link" => "href",
            "audio" | "embed" | "iframe" | "img" | "source" | "track" | "video" => "src",
            "object" => "data",
            "data" | "meter" => "value",
            "time" => "datetime",
            _ => "content",
        };
        self.spend(VALUE_BYTES + markup_bytes(element))?;
        // The standard reads `content` only on `<meta>`, but schema.org's examples put it anywhere.
        Some(
            match (element.attribute(attribute), element.attribute("content")) {
                (Some(url), _) if matches!(attribute, "href" | "src" | "data") => {
                    self.resolve(url)?
                }
                (Some(value), _) | (None, Some(value)) => value.trim().to_owned(),
                (None, None) => {
                    self.spend(element.text().len() + element.descendants().len())?;
                    reading::lines(element)
                }
            },
        )
    }

    fn resolve(&mut self, written: &str) -> Option<String> {
        self.spend(self.base.as_ref().map_or(0, |base| base.as_str().len()))?;
        let url = Url::options().base_url(self.base.as_ref()).parse(written);
        Some(url.map_or_else(|_| written.trim().to_owned(), String::from))
    }
}

fn markup_bytes(element: Element<'_>) -> usize {
    element
        .attributes()
        .map(|(name, value)| name.len() + value.len())
        .sum()
}
