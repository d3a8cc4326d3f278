//! Reads elements as one place would, and says how much each value is like the copied ones.

use std::sync::OnceLock;

use selector_evolve::{Element, Matches, Part};

use super::judge::Cell;
use super::labels::Label;
use super::task::Site;
use super::units::is_aside;
use crate::Place;
use crate::field::Links;
use crate::reading::{BLOCKS, lines};
use crate::shape::Shapes;
use regex_compose::fold::{find, fold};

/// The most copied elements that another is compared with.
const MAX_MODELS: usize = 12;
const MAX_EXPECTED: usize = 1024;
/// The penalty for a value that slips into the place of an empty cell before it.
const SLIPPED: f64 = 0.85;

/// Takes an element's values, and says whether to go on.
type Visit<'v> = dyn FnMut(Element<'_>, &[Cell]) -> bool + 'v;

/// An element that holds a copied value.
#[derive(Clone, Copy, Debug)]
pub(super) struct Model<'c> {
    pub(super) element: Element<'c>,
    pub(super) value: &'c str,
    pub(super) record: usize,
}

/// The values of a place with any selector, each read when it is first asked for.
pub(super) struct Cells<'a, 'c> {
    site: &'a Site<'c>,
    pub(super) place: Place,
    links: &'a Links,
    is_list: bool,
    models: Vec<(Element<'c>, Option<Label<'c>>)>,
    shapes: Shapes,
    /// Whether the copied elements hold one line each, and no text in other elements beside their own.
    is_one_line: bool,
    is_unmixed: bool,
    /// Whether a copied value is text in a table's cell in its record.
    is_cell: bool,
    /// The copied elements whose text is all in one child, each with that child.
    fillers: Vec<(Element<'c>, Element<'c>)>,
    /// While the trim is still to be learned: a text that holds one of these values counts as it.
    held: Option<&'a [Model<'c>]>,
    known: Vec<OnceLock<Box<[Cell]>>>,
}

fn is_mixed(element: Element<'_>) -> bool {
    let lengths = element.children().map(|child| child.text().trim().len());
    let inner: usize = lengths.sum();
    inner > 0 && element.nodes().any(|child| matches!(child, selector_evolve::Child::Text(text) if text.contains(char::is_alphanumeric)))
}

/// The child that holds all of an element's text.
fn filler(element: Element<'_>) -> Option<Element<'_>> {
    element
        .children()
        .find(|child| child.text().trim().len() == element.text().trim().len())
}

/// The table's cell that an element is, or that lies close around it.
fn cell_of(element: Element<'_>) -> Option<Element<'_>> {
    element.path().take(3).find(|around| around.name() == "td")
}

fn has_lines(element: Element<'_>) -> bool {
    element
        .descendants()
        .any(|inner| BLOCKS.binary_search(&inner.name()).is_ok())
        && lines(element).contains('\n')
}

/// The text of the heading that stands before an item, among the items of its list.
fn heading_of<'t>(item: Element<'t>) -> Option<&'t str> {
    let among_siblings = |own: Element<'t>| {
        let is_like = |other: Element<'_>| other.classes().eq(own.classes());
        let is_heading = |other: &Element<'_>| {
            !is_like(*other)
                && other.next().is_some_and(is_like)
                && other.previous().is_some_and(is_like)
        };
        own.earlier().take(64).find(is_heading)
    };
    Some(item.path().take(6).find_map(among_siblings)?.text().trim())
}

fn is_cut_short(text: &str) -> bool {
    text.ends_with("...") || text.ends_with('…')
}

impl<'a, 'c> Cells<'a, 'c> {
    pub(super) fn new(
        site: &'a Site<'c>,
        place: Place,
        links: &'a Links,
        is_list: bool,
        copied: &'a [Model<'c>],
        awaits_trim: bool,
    ) -> Self {
        let (tree, labels) = site.tree(place.is_above);
        let is_labelled = !is_list && !matches!(place.reading.part, Part::Attribute(_));
        let mut models: Vec<(Element<'c>, Option<Label<'c>>)> = Vec::new();
        for model in copied.iter().take(32 * MAX_MODELS) {
            let is_known = |(known, _): &(Element<'_>, _)| known.distance(model.element) == 0.0;
            if models.len() < MAX_MODELS
                && models.iter().filter(|known| is_known(known)).count() < 3
            {
                models.push((
                    model.element,
                    Label::of(labels, tree, model.element, model.value).filter(|_| is_labelled),
                ));
            }
        }
        let holding = |model: &Model<'c>| {
            place
                .read(model.element, is_list)
                .into_iter()
                .find(|piece| !find(piece, &fold(model.value)).is_empty())
        };
        let pieces: Vec<String> = copied
            .iter()
            .take(32)
            .filter(|_| awaits_trim)
            .filter_map(holding)
            .collect();
        let is_whole = place.reading == crate::reading::Reading::default()
            && place.trim.is_none()
            && !awaits_trim;
        let is_short = copied.iter().all(|model| model.value.len() < 150);
        Self {
            shapes: match awaits_trim {
                true => Shapes::of(pieces.iter().map(String::as_str)),
                false => Shapes::of(copied.iter().map(|model| model.value)),
            },
            is_one_line: is_whole
                && is_short
                && !models.iter().any(|(element, _)| has_lines(*element)),
            is_unmixed: is_whole
                && is_short
                && !is_list
                && !models.iter().any(|(element, _)| is_mixed(*element)),
            is_cell: is_labelled
                && !place.is_above
                && models
                    .iter()
                    .any(|(element, _)| cell_of(*element).is_some()),
            fillers: models
                .iter()
                .filter(|_| is_whole)
                .filter_map(|(element, _)| Some((*element, filler(*element)?)))
                .collect(),
            held: awaits_trim.then_some(copied),
            known: vec![OnceLock::new(); tree.len()],
            site,
            place,
            links,
            is_list,
            models,
        }
    }

    /// How unlike the copied elements one stands, from 0 to about 2.
    pub(super) fn setting(&self, element: Element<'_>, value: &str) -> f64 {
        let (_, labels) = self.site.tree(self.place.is_above);
        let label = self
            .models
            .iter()
            .any(|(_, label)| label.is_some())
            .then(|| labels.before(element, value))
            .flatten();
        let apart = |(model, own): &(Element<'_>, Option<Label<'_>>)| {
            (2.5 * (model.distance(element) - 0.02)).clamp(0.0, 1.2)
                + own.map_or(0.0, |own| own.mismatch(label))
        };
        let remark = match () {
            () if self.is_one_line && has_lines(element) => 0.8,
            // A badge or a remark stands beside the child that held the copied value.
            () if self.has_remark(element) => 0.8,
            () if self.is_unmixed && is_mixed(element) => 0.1,
            () => 0.0,
        };
        let is_chrome = is_aside(element, None)
            || (element.name() == "option" && element.attribute("selected").is_none());
        let prior = if is_chrome { 0.1 } else { 0.0 }
            + if matches!(element.name(), "title" | "head") {
                0.12
            } else {
                0.0
            };
        self.models
            .iter()
            .map(apart)
            .reduce(f64::min)
            .unwrap_or(0.0)
            + remark
            + prior
    }

    fn has_remark(&self, element: Element<'_>) -> bool {
        let has_child = |inner: Element<'_>| {
            element
                .children()
                .any(|child| child.difference(inner) == 0.0 && !child.text().trim().is_empty())
        };
        self.fillers
            .iter()
            .any(|(outer, inner)| outer.name() == element.name() && has_child(*inner))
            && filler(element).is_none()
    }

    fn read(&self, element: Element<'_>) -> Box<[Cell]> {
        let (page, origin) = match self.place.is_above {
            true => (element.root(), element.id()),
            false => (
                self.site.cuts.starts[element.root()].0.root(),
                element.origin(),
            ),
        };
        let mut values = self.place.read(element, self.is_list);
        values.truncate(if self.is_list || self.held.is_some() {
            usize::MAX
        } else {
            2
        });
        let Some(first) = values.first() else {
            return Box::default();
        };
        if let Some(copied) = self.held {
            let is_own = |model: &&Model<'_>| self.place.is_above || model.record == element.root();
            let holds = |model: &&Model<'_>| {
                values
                    .iter()
                    .any(|piece| !find(piece, &fold(model.value)).is_empty())
            };
            let held = copied
                .iter()
                .filter(is_own)
                .filter(holds)
                .map(|model| Cell::new(model.value, 0.0, origin));
            let mut held: Vec<Cell> = held.collect();
            held.sort_by_key(|cell| cell.key);
            held.dedup();
            if held.is_empty() {
                let oddness = values
                    .iter()
                    .map(|piece| self.shapes.oddness(piece))
                    .fold(1.0, f64::min);
                let distance = self
                    .models
                    .iter()
                    .map(|(model, _)| model.distance(element))
                    .fold(1.0, f64::min);
                held.push(Cell::new(
                    first,
                    0.6 * oddness + (2.5 * (distance - 0.02)).max(0.0),
                    origin,
                ));
            }
            return held.into();
        }
        let setting = self.setting(element, first);
        let cell = |text: String| {
            let text = self.links.apply(text, self.site.bases[page].as_ref());
            Cell::new(&text, setting + self.oddness(&text), origin)
        };
        values.into_iter().map(cell).collect()
    }

    pub(super) fn oddness(&self, text: &str) -> f64 {
        0.6 * (self.shapes.oddness(text) - 0.1).max(0.0) + 0.5 * f64::from(is_cut_short(text))
    }

    fn of(&self, element: Element<'_>) -> &[Cell] {
        self.known[element.id()].get_or_init(|| self.read(element))
    }

    /// For each list that was not copied, the keys of the elements that stand exactly as copied items
    /// do. Only a setting counts in which the copied records have nothing but their items, or have the
    /// rest under headings of their own.
    pub(super) fn expected_items(&self, wanted: &[Option<Vec<Cell>>]) -> Vec<Vec<u64>> {
        let mut expected = vec![Vec::new(); wanted.len()];
        let is_plain = self.is_list && self.held.is_none() && !self.place.is_above;
        for (model, _) in self.models.iter().filter(|_| is_plain) {
            let is_twin = |element: &Element<'_>| {
                element.name() == model.name() && element.distance(*model) == 0.0
            };
            let twins = self
                .site
                .cuts
                .tree
                .elements()
                .filter(is_twin)
                .take(MAX_EXPECTED);
            let items = twins.flat_map(|twin| {
                self.of(twin)
                    .iter()
                    .map(move |cell| (twin.root(), cell.key, heading_of(twin)))
            });
            let (copied, others): (Vec<_>, Vec<_>) =
                items.partition(|(record, ..)| wanted[*record].is_some());
            let headings = |is_wanted: bool| -> Vec<Option<&str>> {
                let is_taken = |record: usize, key: u64| {
                    wanted[record].iter().flatten().any(|cell| cell.key == key)
                };
                copied
                    .iter()
                    .filter(|&&(record, key, _)| is_taken(record, key) == is_wanted)
                    .map(|(.., heading)| *heading)
                    .collect()
            };
            let (taken, left) = (headings(true), headings(false));
            if left
                .iter()
                .any(|heading| heading.is_none() || taken.contains(heading))
            {
                continue;
            }
            for (record, key, heading) in others {
                if !left.contains(&heading) && !expected[record].contains(&key) {
                    expected[record].push(key);
                }
            }
        }
        expected
    }

    /// The elements from which each record takes its values.
    pub(super) fn sources<'m, 't>(
        &'m self,
        matches: &'m Matches<'t>,
    ) -> impl Fn(usize, &mut Visit<'_>) + use<'m, 'a, 'c, 't> {
        let holds = |element: &Element<'_>| !self.of(*element).is_empty();
        let holders: Vec<usize> = matches
            .iter()
            .take(if self.place.is_above { usize::MAX } else { 0 })
            .filter(holds)
            .map(Element::id)
            .collect();
        move |record, visit| {
            let (cuts, (page, start)) = (self.site.cuts, self.site.cuts.starts[record]);
            if self.place.is_above {
                let nearest = holders[..holders.partition_point(|id| *id < start)]
                    .last()
                    .filter(|id| **id >= page.id());
                nearest
                    .and_then(|id| cuts.pages.get(*id))
                    .map(|element| visit(element, self.of(element)));
            } else if let Some(root) = cuts.tree.root(record) {
                let _ = matches
                    .within(root)
                    .all(|element| self.of(element).is_empty() || visit(element, self.of(element)));
            }
        }
    }

    /// Each record's values, for a [`Judge`](super::judge::Judge).
    pub(super) fn reader<'m, 't>(
        &'m self,
        matches: &'m Matches<'t>,
    ) -> impl Fn(usize, &mut Vec<Cell>) + use<'m, 'a, 'c, 't> {
        let sources = self.sources(matches);
        // A list that is far longer than any page's is no list of values.
        let enough = if self.is_list { 512 } else { 2 };
        move |record, cells| {
            sources(record, &mut |_, own| {
                cells.extend(own);
                cells.len() < enough
            });
            match (self.empty_cell(matches, record), cells.first_mut()) {
                (Some(_), Some(slipped)) => slipped.penalty += SLIPPED,
                (Some(empty), None) => cells.push(Cell::blank(empty.origin())),
                (None, _) => {}
            }
        }
    }

    /// A record's first match, if that is or lies in a table's cell with nothing in it.
    fn empty_cell<'t>(&self, matches: &Matches<'t>, record: usize) -> Option<Element<'t>> {
        let root = self.site.cuts.tree.root(record).filter(|_| self.is_cell)?;
        let first = matches.within(root).next()?;
        cell_of(first).filter(|cell| cell.text().trim().is_empty())
    }
}
