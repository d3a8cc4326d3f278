//! Learns the selector of the records' container.

use foldhash::HashSet;
use selector_evolve::{Candidate, Element, Marks, Selector, Tree};

use super::layout::{self, Layout, place_rows};
use super::rows::{Row, Table};
use super::search::Search;
use super::units::{Units, setting_distance};
use crate::container::Container;
use crate::{Error, Extent};

/// The most kinds of container, such as a leading card and the plain ones.
const MAX_KINDS: usize = 3;

/// A container, and what is known of its records.
#[derive(Debug)]
pub(super) struct Records<'t> {
    pub(super) container: Container,
    pub(super) units: Units<'t>,
    /// The starts of the units that are like the copied ones.
    pub(super) members: HashSet<usize>,
}

/// The container of the rows, unless each page is one record.
pub(super) fn learn<'t>(
    pages: &'t Tree,
    table: &Table<'t>,
    search: &Search,
) -> Result<Option<Records<'t>>, Error> {
    let excluded: Vec<&Row<'t>> = table
        .rows
        .iter()
        .filter(|row| row.is_excluded && row.items().next().is_some())
        .collect();
    let (mut rows, mut members): (Vec<&Row<'t>>, _) =
        (table.wanted().collect(), HashSet::default());
    let mut container: Option<Container> = None;
    for _ in 0..MAX_KINDS {
        let mut learned = Vec::new();
        for layout in layout::choose(
            pages,
            &rows,
            container.as_ref().map(|container| container.extent),
        ) {
            let (selector, score) = selector(pages, table, &layout, &excluded, search)?;
            // The outer of two fits holds more that a user may ask for next, such as its link.
            let depth = layout.seed.element.path().count() as f64;
            learned.push((score + 0.03 * depth, selector, layout));
        }
        let Some((_, selector, layout)) = learned.into_iter().min_by(|a, b| a.0.total_cmp(&b.0))
        else {
            break;
        };
        let start = |&unit: &usize| layout.units.stretches[unit].start;
        members.extend(layout.members.iter().map(start));
        container = Some(match container {
            Some(known) => Container {
                selector: known.selector.or(selector),
                ..known
            },
            None => Container {
                selector,
                extent: layout.seed.extent,
            },
        });
        let mut placed = layout.placed.iter();
        rows.retain(|_| placed.next().is_some_and(Option::is_none));
        if rows.is_empty() {
            break;
        }
    }
    Ok(container.map(|container| {
        let matched: Vec<Element<'t>> = container.selector.select(pages).iter().collect();
        Records {
            units: Units::new(container.extent, &matched),
            container,
            members,
        }
    }))
}

/// For each element, what it gains to match it. Most lose.
fn gains<'t>(pages: &'t Tree, layout: &Layout<'t>, refused: &[Element<'t>]) -> Vec<f32> {
    let mut gains = vec![-1.0_f32; pages.len()];
    let apart = |a: Element<'_>, b: Element<'_>| setting_distance(a, b) + 0.3 * a.difference(b);
    let nearest = |marked: &mut dyn Iterator<Item = Element<'t>>, element| {
        marked
            .take(8)
            .map(|own| apart(own, element))
            .fold(f64::INFINITY, f64::min)
    };
    // Whether records of another name are as like the copied ones as their namesakes are.
    let [alike, otherwise] = [false, true].map(|is_otherwise| {
        let own = (layout.members.iter().copied())
            .filter(|&unit| layout.is_named_otherwise(unit) == is_otherwise);
        let (sum, count) = own.fold((0.0, 0.0), |(sum, count), unit| {
            (sum + layout.likeness[unit], count + 1.0)
        });
        sum / f64::max(count, 1.0)
    });
    let is_name_idle = otherwise > alike - 0.1;
    for (unit, stretch) in layout.units.stretches.iter().enumerate() {
        let likeness = layout.likeness[unit];
        let gain = if nearest(&mut refused.iter().copied(), stretch.matched)
            < nearest(&mut layout.copied(), stretch.matched)
        {
            -3.0
        } else if layout.is_member(unit) {
            match layout.is_near(unit) || stretch.matched.name() == "tr" {
                true if is_name_idle || !layout.is_named_otherwise(unit) => 1.0,
                false if layout.is_namesake(unit) => 0.3,
                // It may be wanted or not; the simpler selector decides.
                _ => 0.0,
            }
        } else if likeness == 0.0 && layout.seed.extent == Extent::Element {
            // It gives no record, as a row of headings does not.
            -0.02
        } else if layout.is_near(unit) && !layout.is_aside(unit) && likeness > 0.4 {
            0.0
        } else {
            -1.0
        };
        // Lines share one element.
        let own = &mut gains[stretch.matched.id()];
        *own = if *own == -1.0 { gain } else { own.max(gain) };
    }
    gains
}

fn selector<'t>(
    pages: &'t Tree,
    table: &Table<'t>,
    layout: &Layout<'t>,
    excluded: &[&Row<'t>],
    search: &Search,
) -> Result<(Selector, f64), Error> {
    let refused = place_rows(&layout.units, excluded).into_iter().flatten();
    let refused: Vec<Element<'t>> = refused
        .map(|(unit, _)| layout.units.stretches[unit].matched)
        .collect();
    let gains = gains(pages, layout, &refused);
    let wanted: f64 = gains.iter().map(|&gain| f64::from(gain.max(0.0))).sum();
    let copied: Vec<Element<'t>> = layout.copied().collect();
    let fitness = |candidate: &Candidate<'_, '_>| {
        let matches = candidate.matches();
        let missed = copied
            .iter()
            .filter(|copied| !matches.contains(**copied))
            .count();
        let error = (wanted
            - matches
                .iter()
                .map(|element| f64::from(gains[element.id()]))
                .sum::<f64>())
        .max(0.0);
        20.0 * missed as f64
            + 6.0 * error / wanted.max(1.0)
            + 1.5 * error.ln_1p()
            + candidate.cost()
    };
    let mut marks = copied
        .iter()
        .fold(Marks::new(pages), |marks, &copied| marks.want(copied));
    marks = refused
        .iter()
        .fold(marks, |marks, &refused| marks.refuse(refused));
    marks = table.values().fold(marks, Marks::value);
    let outcome = search.selector(&marks, &fitness)?;
    let score = outcome.score();
    Ok((outcome.into_selector(), score))
}
