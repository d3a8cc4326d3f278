//! Given one record's place on a page, the places of all that are like it.

use foldhash::HashMap;
use selector_evolve::{Child, Element, Tree};

use super::locate::{Hit, Holder, offset_of};
use crate::Extent;
use crate::container::Stretch;
use crate::reading::text;
use crate::shape::{Shape, hash};

/// Records stand in parents that are closer than this to each other.
const SAME_SETTING: f64 = 0.11;
/// Beyond this, even a record with the same classes is something else.
const OTHER_SETTING: f64 = 0.75;
/// What the page's author calls the parts that are not its subject.
const ASIDES: [&str; 16] = [
    "also",
    "aside",
    "footer",
    "menu",
    "nav",
    "navigation",
    "popular",
    "promo",
    "recent",
    "recently",
    "recommendations",
    "recommended",
    "related",
    "sidebar",
    "similar",
    "sponsored",
];

/// Which siblings of one tag start a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Starts {
    /// Those with the same classes.
    Like,
    /// Of those, the ones that begin with the same tag and have as many children.
    SameOutline,
    /// Of those, every so many.
    Every(usize),
}

/// A guess at what makes a record.
#[derive(Clone, Copy, Debug)]
pub(super) struct Seed<'t> {
    pub(super) element: Element<'t>,
    pub(super) extent: Extent,
    pub(super) starts: Starts,
}

impl<'t> Seed<'t> {
    /// Seeds with one signature have the same units.
    pub(super) fn signature(self) -> u64 {
        let level =
            |element: Element<'t>| (element.name(), element.classes().next(), column(element));
        let path: Vec<_> = std::iter::once(self.element)
            .chain(holder(self.element).into_iter().flat_map(Element::path))
            .take(6)
            .map(level)
            .collect();
        let variant = match self.starts {
            Starts::Like => 0,
            Starts::SameOutline => outline(self.element),
            Starts::Every(period) => hash((period, self.element.earlier().count() % period)),
        };
        hash((self.extent, variant, path))
    }

    /// The elements that the record selector might match, in document order.
    pub(super) fn kin(self, pages: &'t Tree) -> Vec<Element<'t>> {
        let (seed, mut distances) = (self.element, HashMap::default());
        let (own_outline, own_place) = (outline(seed), seed.earlier().count());
        let own_holder = holder(seed);
        let mut places: HashMap<usize, usize> = HashMap::default();
        let is_kin = |element: &Element<'t>| {
            let place = match self.starts {
                Starts::Every(_) => element.previous().map_or(0, |previous| {
                    places.get(&previous.id()).map_or(0, |place| place + 1)
                }),
                _ => 0,
            };
            if matches!(self.starts, Starts::Every(_)) {
                places.insert(element.id(), place);
            }
            if element.name() != seed.name() {
                return false;
            }
            let is_start = match self.starts {
                Starts::Like => true,
                Starts::SameOutline => outline(*element) == own_outline,
                Starts::Every(period) => place % period == own_place % period,
            };
            let (difference, holder) = (element.difference(seed), holder(*element));
            let distance = *distances
                .entry(holder.map(Element::id))
                .or_insert_with(|| setting_distance(seed, *element));
            let is_named_alike =
                difference < 0.4 && (seed.classes().next().is_some() || seed.name() == "tr");
            let is_alike = difference
                < if self.extent == Extent::Element {
                    0.75
                } else {
                    0.4
                };
            // Sections nest to any depth, which sets all the ancestors off against each other.
            let is_in_section = [holder, own_holder]
                .iter()
                .all(|holder| holder.is_some_and(|holder| holder.name() == "section"));
            is_start
                && is_alike
                && (distance < SAME_SETTING
                    || (is_named_alike && (distance < OTHER_SETTING || is_in_section)))
        };
        pages.elements().filter(is_kin).collect()
    }
}

fn outline(element: Element<'_>) -> u64 {
    hash((
        element.children().count(),
        element.children().next().map(Element::name),
        element.attributes().count(),
    ))
}

fn column(element: Element<'_>) -> usize {
    match element.name() {
        "td" | "th" => element.earlier().take(64).count(),
        _ => 0,
    }
}

/// The element around a record. A card that lacks its end tag holds the next one, and is skipped.
fn holder(element: Element<'_>) -> Option<Element<'_>> {
    let is_twin = |other: &Element<'_>| {
        other.name() == element.name() && other.classes().eq(element.classes())
    };
    let reach = if element.classes().next().is_some() {
        4
    } else {
        1
    };
    let starts_alike = |other: &Element<'_>| {
        other.children().next().map(Element::name) == element.children().next().map(Element::name)
    };
    let mut outermost = element;
    while let Some(twin) = outermost
        .path()
        .skip(1)
        .take(reach)
        .find(is_twin)
        .filter(starts_alike)
    {
        // An element that only wraps another is no card.
        if twin
            .children()
            .next()
            .is_some_and(|first| first.contains(outermost))
        {
            break;
        }
        outermost = twin;
    }
    outermost.parent()
}

/// How differently the elements around two records stand.
pub(super) fn setting_distance(a: Element<'_>, b: Element<'_>) -> f64 {
    match (holder(a), holder(b)) {
        (Some(a), Some(b)) => a.distance(b),
        _ => 1.0,
    }
}

/// Whether an element stands in a sidebar, a menu or a strip of related items that `other` is not in.
pub(super) fn is_aside(element: Element<'_>, other: Option<Element<'_>>) -> bool {
    let is_named = |around: Element<'_>| {
        let names = around
            .classes()
            .take(16)
            .chain(around.attribute("id"))
            .chain([around.name()]);
        let mut words = names
            .filter(|name| !name.starts_with("has-") && !name.starts_with("with-"))
            .flat_map(|name| name.split(['-', '_']));
        words.any(|word| ASIDES.iter().any(|aside| aside.eq_ignore_ascii_case(word)))
    };
    let is_shared = |around: Element<'_>| {
        other.is_some_and(|other| other.path().any(|own| own.difference(around) == 0.0))
    };
    element.path().take(12).any(|around| {
        !matches!(around.name(), "body" | "html") && is_named(around) && !is_shared(around)
    })
}

/// The stretches of a seed's kin.
#[derive(Debug)]
pub(super) struct Units<'t> {
    pub(super) stretches: Vec<Stretch<'t>>,
    /// For each run, the end of its elements' numbers and the range of its text.
    bounds: Vec<(usize, std::ops::Range<usize>)>,
}

impl<'t> Units<'t> {
    pub(super) fn new(extent: Extent, matched: &[Element<'t>]) -> Self {
        let is_matched = |element: Element<'_>| {
            matched
                .binary_search_by_key(&element.id(), |each| each.id())
                .is_ok()
        };
        let stretches = extent.stretches(matched.iter().copied(), is_matched);
        let bounds = |stretch: &Stretch<'t>| {
            let run = stretch.run.as_deref()?;
            let parent = if extent == Extent::Siblings {
                stretch.matched.parent()?
            } else {
                stretch.matched
            };
            let range = |child: &Child<'t>| match *child {
                Child::Element(element) => element.text_range(),
                Child::Text(text) => offset_of(text, parent)..offset_of(text, parent) + text.len(),
            };
            let end = run.iter().rev().find_map(|child| match child {
                Child::Element(element) => Some(element.id() + 1 + element.descendants().len()),
                Child::Text(_) => None,
            });
            Some((
                end.unwrap_or(stretch.start),
                range(run.first()?).start..range(run.last()?).end,
            ))
        };
        Self {
            bounds: stretches.iter().filter_map(bounds).collect(),
            stretches,
        }
    }

    /// Whether a unit heads others: as an item around its sublist, or a row of one cell above rows of several.
    pub(super) fn is_subheading(&self, unit: usize) -> bool {
        let Stretch { matched, run, .. } = &self.stretches[unit];
        let cells = |row: Element<'_>| row.children().take(2).count();
        run.is_none()
            && self
                .stretches
                .get(unit + 1)
                .is_some_and(|next| match matched.name() {
                    "li" => matched.contains(next.matched),
                    "tr" => cells(*matched) == 1 && cells(next.matched) > 1,
                    _ => false,
                })
    }

    /// The innermost unit that holds a hit.
    pub(super) fn owner(&self, hit: &Hit<'_>) -> Option<usize> {
        let id = hit.element.id();
        if self.bounds.len() != self.stretches.len() {
            return hit.element.path().find_map(|around| {
                self.stretches
                    .binary_search_by_key(&around.id(), |unit| unit.start)
                    .ok()
            });
        }
        match hit.holder {
            Holder::Text(at) => {
                let unit = self
                    .bounds
                    .partition_point(|(_, text)| text.start <= at)
                    .checked_sub(1)?;
                (at < self.bounds[unit].1.end).then_some(unit)
            }
            _ => {
                let unit = self
                    .stretches
                    .partition_point(|unit| unit.start <= id)
                    .checked_sub(1)?;
                (id < self.bounds[unit].0).then_some(unit)
            }
        }
    }
}

/// Where a copied value stands in its record, and what stands there.
#[derive(Debug)]
pub(super) struct Probe<'t> {
    column: usize,
    /// The tags on the way to it, with and without those that only format.
    routes: (u64, u64),
    element: Option<Element<'t>>,
    attribute: Option<&'t str>,
    shape: Shape,
}

fn is_formatting(element: Element<'_>) -> bool {
    matches!(
        element.name(),
        "b" | "i"
            | "em"
            | "strong"
            | "font"
            | "p"
            | "span"
            | "div"
            | "u"
            | "center"
            | "small"
            | "nobr"
    )
}

/// Calls `visit` with each element of a unit and the routes to it, but not for units inside it.
fn walk<'t>(units: &Units<'t>, unit: usize, visit: &mut impl FnMut(Element<'t>, (u64, u64))) {
    fn descend<'t>(
        units: &Units<'t>,
        children: impl Iterator<Item = Element<'t>>,
        routes: (u64, u64),
        visit: &mut impl FnMut(Element<'t>, (u64, u64)),
    ) {
        let is_unit = |child: &Element<'_>| {
            units.bounds.is_empty()
                && units
                    .stretches
                    .binary_search_by_key(&child.id(), |unit| unit.start)
                    .is_ok()
        };
        for child in children.filter(|child| !is_unit(child)) {
            let step = (child.name(), column(child));
            let routes = (
                hash((routes.0, step)),
                if is_formatting(child) {
                    routes.1
                } else {
                    hash((routes.1, step))
                },
            );
            visit(child, routes);
            descend(units, child.children(), routes, visit);
        }
    }
    let stretch = &units.stretches[unit];
    let element = |child: &Child<'t>| match *child {
        Child::Element(element) => Some(element),
        Child::Text(_) => None,
    };
    match &stretch.run {
        Some(run) => descend(units, run.iter().filter_map(element), (0, 0), visit),
        None => descend(units, stretch.matched.children(), (0, 0), visit),
    }
}

/// The text or an attribute of an element, or with none, of a whole unit.
fn content<'t>(
    stretch: &Stretch<'t>,
    element: Option<Element<'t>>,
    attribute: Option<&str>,
) -> Option<Shape> {
    let own = |child: &Child<'t>| match *child {
        Child::Element(element) => text(element),
        Child::Text(text) => text.to_owned(),
    };
    let content = match (attribute, element, &stretch.run) {
        (Some(name), ..) => element
            .unwrap_or(stretch.matched)
            .attribute(name)?
            .to_owned(),
        (None, None, Some(run)) => run.iter().map(own).collect(),
        (None, ..) => element
            .unwrap_or(stretch.matched)
            .text()
            .chars()
            .take(2000)
            .collect(),
    };
    (!content.trim().is_empty()).then(|| Shape::of(&content))
}

impl<'t> Probe<'t> {
    pub(super) fn new(
        units: &Units<'t>,
        unit: usize,
        column: usize,
        hit: &Hit<'t>,
    ) -> Option<Self> {
        let (mut element, mut routes) = (None, (0, 0));
        walk(units, unit, &mut |inner, own| {
            if inner == hit.element {
                (element, routes) = (Some(inner), own);
            }
        });
        let attribute = match hit.holder {
            Holder::Attribute(name, _) => Some(name),
            _ => None,
        };
        Some(Self {
            column,
            routes,
            element,
            attribute,
            shape: content(&units.stretches[unit], element, attribute)?,
        })
    }
}

/// How much of what the copied records hold a unit holds too, from 0 to 1.
pub(super) fn likeness<'t>(units: &Units<'t>, unit: usize, probes: &[Probe<'t>]) -> f64 {
    let stretch = &units.stretches[unit];
    let mut columns: Vec<(usize, f64)> = probes.iter().map(|probe| (probe.column, 0.0)).collect();
    columns.sort_by_key(|(column, _)| *column);
    columns.dedup();
    let mut meet = |element: Option<Element<'t>>, routes: (u64, u64)| {
        let mut known: Option<(Option<&str>, Option<Shape>)> = None;
        for probe in probes.iter().filter(|probe| probe.routes.1 == routes.1) {
            let Some((_, best)) = columns
                .iter_mut()
                .find(|(column, _)| *column == probe.column)
            else {
                continue;
            };
            let fit = match (element, probe.element) {
                (Some(ours), Some(theirs)) if routes == probe.routes => {
                    1.0 - 0.6 * ours.difference(theirs)
                }
                (None, None) => 1.0,
                // With no tag but formatting on the way, any text would pass.
                _ if routes.1 == 0 => 0.5,
                (_, Some(theirs)) if theirs.classes().next().is_some() && is_formatting(theirs) => {
                    0.6
                }
                _ => 0.9,
            };
            if fit > *best {
                let (_, shape) = *known
                    .take()
                    .filter(|(attribute, _)| *attribute == probe.attribute)
                    .get_or_insert_with(|| {
                        (probe.attribute, content(stretch, element, probe.attribute))
                    });
                known = Some((probe.attribute, shape));
                *best = shape
                    .map_or(0.0, |shape| fit * (1.0 - 0.7 * shape.distance(probe.shape)))
                    .max(*best);
            }
        }
    };
    meet(None, (0, 0));
    walk(units, unit, &mut |element, routes| {
        meet(Some(element), routes)
    });
    columns.iter().map(|(_, best)| best).sum::<f64>() / columns.len().max(1) as f64
}
