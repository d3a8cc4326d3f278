//! Finds every occurrence of a copied value in a page or a record.

use std::cell::OnceCell;
use std::ops::Range;

use memchr::memmem::Finder;
use page_features::Url;
use selector_evolve::{Child, Element, Part};

use super::links;
use crate::field::Links;
use crate::json::{Json, Step};
use crate::place::json_in;
use crate::reading::{Reading, collapse, is_code, lines};
use regex_compose::fold::{find, fold, fold_into};

/// A short value is part of countless texts. Those after this many are not looked at.
const MAX_PARTIAL_HITS: usize = 4096;

/// An occurrence of a value.
#[derive(Clone, Debug)]
pub(super) struct Hit<'t> {
    /// The smallest element that holds all of it.
    pub(super) element: Element<'t>,
    pub(super) holder: Holder<'t>,
    /// Whether its text nodes, attribute or string hold nothing else.
    pub(super) is_whole: bool,
}

#[derive(Clone, Debug)]
pub(super) enum Holder<'t> {
    /// Text that starts at this offset in its tree's text.
    Text(usize),
    /// An attribute, perhaps once it is resolved as a link.
    Attribute(&'t str, Links),
    /// A string of the JSON in this part of the element.
    Json(Part, Vec<Turn>),
}

/// A step towards a string of JSON, and the short strings of the object that it starts from.
#[derive(Clone, Debug)]
pub(super) struct Turn {
    pub(super) step: Step,
    pub(super) beside: Vec<(String, String)>,
}

/// Folded texts end to end, so that one pass finds a value in all of them.
#[derive(Debug)]
struct Haystack<T> {
    folded: String,
    /// Where each text ends in `folded`, and what it is.
    parts: Vec<(usize, T)>,
}

impl<T> Haystack<T> {
    fn new() -> Self {
        Self {
            folded: String::new(),
            parts: Vec::new(),
        }
    }

    fn push(&mut self, text: &str, part: T) {
        let before = self.folded.len();
        fold_into(text, &mut self.folded);
        if self.folded.len() > before {
            self.parts.push((self.folded.len(), part));
        }
    }

    /// The first and last part of each occurrence, and whether it fills them. Each pair comes once.
    fn find(&self, key: &str) -> Vec<(&T, &T, bool)> {
        let (finder, mut from) = (Finder::new(key), 0);
        let (mut found, mut partial, mut last_pair) = (Vec::new(), 0, None);
        while let Some(start) = self
            .folded
            .as_bytes()
            .get(from..)
            .and_then(|rest| finder.find(rest))
            .map(|offset| from + offset)
        {
            let end = start + key.len();
            let first = self.parts.partition_point(|part| part.0 <= start);
            let last = self.parts.partition_point(|part| part.0 < end);
            let first_start = first
                .checked_sub(1)
                .map_or(0, |before| self.parts[before].0);
            let is_whole = start == first_start && end == self.parts[last].0;
            if last_pair.replace((first, last)) != Some((first, last)) {
                partial += usize::from(!is_whole);
                if is_whole || partial <= MAX_PARTIAL_HITS {
                    found.push((&self.parts[first].1, &self.parts[last].1, is_whole));
                }
            }
            // The next occurrence that matters leaves this part, or starts in a later one.
            from = (self.parts[first].0 + 1)
                .saturating_sub(key.len())
                .max(start + 1);
        }
        found
    }
}

type Script<'t> = (Element<'t>, Part, Json, Haystack<()>);

/// The texts of a page or a record, ready to be searched.
#[derive(Debug)]
pub(super) struct Index<'t> {
    root: Element<'t>,
    base: Option<Url>,
    /// Each text node's element, and its range in the tree's text.
    text: Haystack<(Element<'t>, Range<usize>)>,
    attributes: Haystack<(Element<'t>, &'t str)>,
    /// Each script or attribute that holds JSON, with its strings.
    json: OnceCell<Vec<Script<'t>>>,
}

/// Where one of an element's own text nodes starts in its tree's text.
pub(super) fn offset_of(text: &str, parent: Element<'_>) -> usize {
    parent.text_range().start + (text.as_ptr().addr() - parent.text().as_ptr().addr())
}

impl<'t> Index<'t> {
    pub(super) fn new(root: Element<'t>, base: Option<Url>) -> Self {
        let mut index = Self {
            root,
            base,
            text: Haystack::new(),
            attributes: Haystack::new(),
            json: OnceCell::new(),
        };
        index.add(root);
        index
    }

    fn add(&mut self, element: Element<'t>) {
        for (name, value) in element
            .attributes()
            .filter(|(_, value)| !value.starts_with("data:"))
        {
            self.attributes.push(value, (element, name));
        }
        for child in element.nodes().filter(|_| !is_code(element)) {
            match child {
                Child::Element(inner) => self.add(inner),
                Child::Text(text) => {
                    let start = offset_of(text, element);
                    self.text.push(text, (element, start..start + text.len()));
                }
            }
        }
    }

    fn elements(&self) -> impl Iterator<Item = Element<'t>> + use<'t> {
        std::iter::once(self.root).chain(self.root.descendants())
    }

    /// All occurrences of a value, those that fill their place first.
    pub(super) fn hits(&self, value: &str) -> Vec<Hit<'t>> {
        let key = fold(value);
        if key.is_empty() {
            return Vec::new();
        }
        let mut hits: Vec<Hit<'t>> = self.in_text(&key).chain(self.in_attributes(&key)).collect();
        hits.extend(self.in_json(&key));
        if !hits.iter().any(|hit| hit.is_whole) {
            hits.extend(links::resolving_to(
                value,
                self.elements(),
                self.base.as_ref(),
            ));
        }
        if hits.is_empty() {
            hits.extend(self.around_remarks(&key));
        }
        if hits.is_empty() {
            hits.extend(self.in_scripts(&key));
        }
        hits.sort_by_key(|hit| !hit.is_whole);
        hits
    }

    fn in_text(&self, key: &str) -> impl Iterator<Item = Hit<'t>> {
        let start = self.root.text_range().start;
        self.text
            .find(key)
            .into_iter()
            .filter_map(move |(first, last, is_whole)| {
                let text = &self.root.text()[first.1.start - start..last.1.end - start];
                let element = first.0.path().find(|around| around.contains(last.0))?;
                let is_held = is_whole || !find(text, key).is_empty();
                is_held.then_some(Hit {
                    element,
                    holder: Holder::Text(first.1.start),
                    is_whole,
                })
            })
    }

    fn in_attributes(&self, key: &str) -> impl Iterator<Item = Hit<'t>> {
        self.attributes.find(key).into_iter().filter_map(
            move |(&(element, name), last, is_whole)| {
                let is_held = (element, name) == *last
                    && (is_whole || !find(element.attribute(name)?, key).is_empty());
                is_held.then_some(Hit {
                    element,
                    holder: Holder::Attribute(name, Links::AsWritten),
                    is_whole,
                })
            },
        )
    }

    fn in_json(&self, key: &str) -> Vec<Hit<'t>> {
        let documents = self.json.get_or_init(|| {
            let mut documents = Vec::new();
            for (element, part) in self
                .elements()
                .flat_map(|element| json_parts(element).map(move |part| (element, part)))
            {
                for json in json_in(element, &part) {
                    let mut strings = Haystack::new();
                    each_string(&json, &mut Vec::new(), &mut |text, _| {
                        strings.push(text, ())
                    });
                    documents.push((element, part.clone(), json, strings));
                }
            }
            documents
        });
        let mut hits = Vec::new();
        for (element, part, json, _) in documents
            .iter()
            .filter(|(.., strings)| strings.folded.contains(key))
        {
            each_string(json, &mut Vec::new(), &mut |text, way| {
                let folded = fold(text);
                let is_whole = folded == key;
                if is_whole
                    || (hits.len() < 64 && folded.contains(key) && !find(text, key).is_empty())
                {
                    hits.push(Hit {
                        element: *element,
                        holder: Holder::Json(part.clone(), way.iter().map(turn).collect()),
                        is_whole,
                    });
                }
            });
        }
        hits
    }

    /// The elements whose own text is the value, once the elements inside them are left out.
    fn around_remarks(&self, key: &str) -> impl Iterator<Item = Hit<'t>> {
        let own = Reading::of(Part::OwnText);
        let is_value = move |element: &Element<'t>| {
            element.children().next().is_some() && fold(&own.pieces(*element).concat()) == key
        };
        self.elements().filter(is_value).map(|element| Hit {
            element,
            holder: Holder::Text(element.text_range().start),
            is_whole: true,
        })
    }

    /// A script that is no JSON can still be trimmed.
    fn in_scripts(&self, key: &str) -> impl Iterator<Item = Hit<'t>> {
        let scripts = self.elements().filter(move |element| {
            element.name() == "script" && !find(element.text(), key).is_empty()
        });
        scripts.map(|element| Hit {
            element,
            holder: Holder::Text(element.text_range().start),
            is_whole: false,
        })
    }

    /// The line or attribute that is most like a value, if any is like it.
    pub(super) fn nearest(&self, value: &str) -> Option<String> {
        let value: String = fold(value).chars().take(300).collect();
        let start = self.root.text_range().start;
        let nodes = self
            .text
            .parts
            .iter()
            .map(|(_, (_, range))| &self.root.text()[range.start - start..range.end - start]);
        let attributes = self
            .attributes
            .parts
            .iter()
            .filter_map(|(_, (element, name))| element.attribute(name));
        let lines = lines(self.root);
        let texts = lines
            .lines()
            .chain(nodes)
            .chain(attributes)
            .filter(|text| text.len() < 4 * value.len() + 200);
        let scored = texts.map(|text| (strsim::sorensen_dice(&value, &fold(text)), text));
        let best = scored
            .filter(|(likeness, _)| *likeness >= 0.5)
            .reduce(|a, b| if b.0 > a.0 { b } else { a });
        best.map(|(_, text)| collapse(text))
    }
}

/// The parts of an element that may hold JSON.
pub(super) fn json_parts(element: Element<'_>) -> impl Iterator<Item = Part> {
    let is_json = |value: &str| {
        value.starts_with("{\"") || value.starts_with("[{") || value.starts_with("[\"")
    };
    let attributes = element
        .attributes()
        .filter(move |(_, value)| is_json(value));
    let attributes = attributes.map(|(name, _)| Part::Attribute(name.to_owned()));
    (element.name() == "script")
        .then_some(Part::Element)
        .into_iter()
        .chain(attributes)
}

/// Calls `visit` with each string, and with the containers and positions that lead to it.
fn each_string<'j>(
    json: &'j Json,
    way: &mut Vec<(&'j Json, usize)>,
    visit: &mut impl FnMut(&str, &[(&'j Json, usize)]),
) {
    if let Some(text) = json.text() {
        visit(&text, way);
    }
    for (position, child) in json.children().enumerate() {
        way.push((json, position));
        each_string(child, way, visit);
        way.pop();
    }
}

fn turn(&(container, position): &(&Json, usize)) -> Turn {
    let Json::Object(members) = container else {
        return Turn {
            step: Step::Index(i32::try_from(position).unwrap_or(i32::MAX)),
            beside: Vec::new(),
        };
    };
    let short = |(key, value): &(String, Json)| match value.items().first() {
        Some(Json::Text(text)) if (1..=32).contains(&text.len()) => {
            Some((key.clone(), text.clone()))
        }
        _ => None,
    };
    let others = members
        .iter()
        .filter(|(key, _)| *key != members[position].0);
    let is_small = members.len() <= 5;
    let beside = others
        .filter(|(key, _)| is_small || key == "@type" || key == "__typename")
        .filter_map(short);
    Turn {
        step: Step::Key(members[position].0.clone()),
        beside: beside.collect(),
    }
}
