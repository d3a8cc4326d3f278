//! What a click means: the values of its element, the row that it belongs to, and a list's other items.

use std::cmp::Reverse;

use page_wrapper::selector_evolve::{Element, Tree};
use page_wrapper::{Extent, Place};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Records, Row};
use crate::error::{Error, Result};
use crate::mark::session::item;

/// A longer text is a part of the page, and no value.
const MAX_VALUE_BYTES: usize = 100_000;
/// How many elements may stand between a list and the values of its items.
const ITEM_DEPTH: usize = 3;

#[derive(Clone, Copy, Deserialize)]
pub struct Point {
    pub page: usize,
    pub element: usize,
    /// For a selection, the last element that starts before it. That tells one line from another.
    after: Option<usize>,
}

/// One way to read an element.
#[derive(Serialize)]
struct Choice {
    /// `text`, `own text`, or an attribute's name.
    part: String,
    value: String,
}

pub fn element_at(tree: &Tree, number: usize) -> Result<Element<'_>> {
    tree.get(number)
        .ok_or_else(|| Error::usage(format_args!("there is no element {number}")))
}

fn choices(element: Element<'_>) -> Vec<Choice> {
    let read = |css: &str| {
        Place::select(css)
            .map(|place| place.values_of(element).join(" "))
            .unwrap_or_default()
    };
    let (text, own) = (read("*"), read("*::text"));
    let own = (own != text).then_some(("own text", own));
    let is_value = |name: &str| {
        !matches!(name, "style" | "target" | "rel" | "width" | "height") && !name.starts_with("on")
    };
    let mut attributes: Vec<_> = element
        .attributes()
        .filter(|(name, _)| is_value(name))
        .collect();
    attributes.sort_by_key(|(name, _)| {
        (
            !matches!(*name, "href" | "src"),
            matches!(*name, "class" | "id"),
        )
    });
    let attributes = attributes
        .into_iter()
        .map(|(name, value)| (name, value.trim().to_owned()));
    let all = [("text", text)].into_iter().chain(own).chain(attributes);
    all.filter(|(_, value)| {
        (1..=MAX_VALUE_BYTES).contains(&value.len()) && !value.starts_with("data:")
    })
    .map(|(part, value)| Choice {
        part: part.to_owned(),
        value,
    })
    .collect()
}

/// The element's values; the row that it would join; and for each field, and then for a new one, whether
/// it would rather begin a row.
pub fn inspect(records: &Records, point: &Point) -> Result<Value> {
    let tree = Tree::parse(item(&records.site.pages, point.page, "page")?.source());
    let element = element_at(&tree, point.element)?;
    // A click on the image or the bold word in a link may mean the link.
    let link = element
        .path()
        .skip(1)
        .take(3)
        .find(|around| around.name() == "a");
    let href = link
        .into_iter()
        .flat_map(choices)
        .find(|choice| choice.part == "href");
    let mut offered: Vec<Value> = choices(element)
        .iter()
        .map(|choice| json!(choice))
        .collect();
    offered
        .extend(link.zip(href).map(
            |(link, href)| json!({"part": "link", "value": href.value, "element": link.id()}),
        ));
    let near = Near::find(records, &tree, element, point);
    let fields = records
        .marks
        .fields
        .keys()
        .map(|field| Some(field.as_str()))
        .chain([None]);
    let begins_row: Vec<bool> = fields
        .map(|field| !near.as_ref().is_some_and(|near| near.takes(field)))
        .collect();
    Ok(json!({"choices": offered, "row": near.map(|near| near.index), "beginsRow": begins_row}))
}

/// The row whose values are nearest to an element.
struct Near<'a> {
    records: &'a Records,
    tree: &'a Tree,
    element: Element<'a>,
    index: usize,
    /// Whether no other row is as near.
    is_alone: bool,
}

/// How deep the innermost element around both stands.
fn shared_depth(a: Element<'_>, b: Element<'_>) -> usize {
    a.path().skip_while(|around| !around.contains(b)).count()
}

/// Whether two elements stand alike in two siblings, as the titles of two cards do.
fn are_twins(a: Element<'_>, b: Element<'_>) -> bool {
    let names = |own: Element<'_>, other: Element<'_>| -> Vec<String> {
        own.path()
            .take_while(|around| !around.contains(other))
            .map(|around| around.name().to_owned())
            .collect()
    };
    a != b && a.classes().next() == b.classes().next() && names(a, b) == names(b, a)
}

impl<'a> Near<'a> {
    fn find(
        records: &'a Records,
        tree: &'a Tree,
        element: Element<'a>,
        point: &Point,
    ) -> Option<Self> {
        let extent = records
            .wrapper()
            .and_then(|wrapper| wrapper.container())
            .map(|(_, extent)| extent);
        let is_lines = matches!(extent, Some(Extent::Lines | Extent::Paragraphs));
        let place = |(index, row): (usize, &Row)| {
            let marked = row
                .marked
                .iter()
                .flat_map(|&marked| records.marks.rows[marked].cells.values());
            let pointed: Vec<usize> = marked
                .flat_map(|cell| cell.pointed.iter().copied())
                .collect();
            let origin = row.origin.iter().filter(|_| extent.is_some());
            let elements = origin
                .clone()
                .map(|origin| origin.record)
                .chain(pointed.iter().copied());
            let depth = elements
                .filter_map(|own| tree.get(own))
                .map(|own| shared_depth(own, element))
                .max();
            // A line starts after its `<br>`.
            let start = origin
                .map(|origin| origin.start.saturating_sub(is_lines.into()))
                .next();
            (
                index,
                depth.unwrap_or(0),
                start.or(pointed.iter().copied().min()).unwrap_or(0),
                row.marked.is_some(),
            )
        };
        let on_page = records
            .rows
            .iter()
            .enumerate()
            .filter(|(_, row)| row.page == point.page);
        let mut rows: Vec<_> = on_page.map(place).collect();
        let deepest = rows.iter().map(|(_, depth, ..)| *depth).max()?;
        rows.retain(|(_, depth, ..)| *depth == deepest);
        let at = point.after.unwrap_or(element.id());
        // Between two rows, what stands outside any record heads the later, as a day heads its events.
        let is_heading = |around: Element<'_>| {
            matches!(around.name(), "h1" | "h2" | "h3" | "h4" | "th" | "caption")
        };
        let looks_ahead = extent == Some(Extent::Element) && element.path().any(is_heading);
        let (index, ..) = *rows.iter().min_by_key(|(_, _, start, is_marked)| {
            let is_wrong_side = if looks_ahead {
                *start < at
            } else {
                *start > at
            };
            (is_wrong_side, start.abs_diff(at), Reverse(*is_marked))
        })?;
        Some(Self {
            records,
            tree,
            element,
            index,
            is_alone: rows.len() == 1,
        })
    }

    /// Whether the element is likely this row's value of a field, or of a new one.
    fn takes(&self, field: Option<&str>) -> bool {
        let (records, row) = (self.records, &self.records.rows[self.index]);
        let Some(field) = field else {
            return true;
        };
        let record = row
            .origin
            .as_ref()
            .and_then(|origin| self.tree.get(origin.record));
        let is_inside = match (
            records.wrapper().and_then(|wrapper| wrapper.container()),
            record,
        ) {
            (Some((_, Extent::Siblings)), Some(start)) => start
                .parent()
                .is_some_and(|around| around.contains(self.element)),
            (Some(_), Some(record)) => record.contains(self.element),
            _ => false,
        };
        if is_inside || records.elements(row, field).contains(&self.element.id()) {
            return true;
        }
        let cell = records.marked_cell(row, field);
        if records.is_list_site() {
            let is_open = cell.is_none() && row.marked.is_some();
            return is_open || (self.is_alone && row.record.get(field).is_none());
        }
        let mut own = records
            .elements(row, field)
            .into_iter()
            .filter_map(|own| self.tree.get(own));
        records.marks.fields[field]
            || cell.is_none()
            || !own.any(|own| are_twins(own, self.element))
    }
}

/// The items of the list in which `element` holds `value`, each with its element; or that one alone.
/// A list does not reach beyond `record`.
pub fn list_around(
    element: Element<'_>,
    value: &str,
    record: Option<Element<'_>>,
) -> Vec<(String, usize)> {
    let alone = vec![(value.to_owned(), element.id())];
    let Some(Choice { part, .. }) = choices(element)
        .into_iter()
        .find(|choice| choice.value == value)
    else {
        return alone;
    };
    let is_within = |list: &Element<'_>| record.is_none_or(|record| record.contains(*list));
    for list in element
        .path()
        .skip(1)
        .take(ITEM_DEPTH)
        .take_while(is_within)
    {
        let like = list
            .descendants()
            .filter(|other| *other == element || are_twins(*other, element));
        let read = |other: Element<'_>| {
            let choice = choices(other)
                .into_iter()
                .find(|choice| choice.part == part)?;
            Some((choice.value, other.id()))
        };
        let items: Vec<_> = like.filter_map(read).collect();
        if items.len() > 1 {
            return items;
        }
    }
    alone
}
