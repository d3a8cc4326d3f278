//! The ways to read a copied value from the elements around its occurrences.

use selector_evolve::{Element, Part};

use super::locate::{Hit, Holder};
use crate::field::Links;
use crate::reading::{Pick, Reading};
use regex_compose::fold::{find, fold};

/// How many ancestors are read that hold more than the value.
const LEVELS: usize = 2;
/// A piece further from the start than this is not known by its number.
const MAX_PIECE: usize = 12;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Way {
    pub(super) reading: Reading,
    pub(super) links: Links,
    pub(super) needs_trim: bool,
    pub(super) is_above: bool,
}

impl Way {
    /// What it costs beside its selector: little for what a person would write first.
    pub(super) fn cost(&self) -> f64 {
        let part = match &self.reading.part {
            Part::Attribute(name)
                if matches!(
                    name.as_str(),
                    "href" | "src" | "content" | "datetime" | "title"
                ) =>
            {
                0.25
            }
            Part::Attribute(_) => 0.5,
            Part::OwnText => 0.3,
            Part::AllText => 0.7,
            _ if self.reading.by_lines => 0.25,
            _ => 0.0,
        };
        let pick = match self.reading.pick {
            Pick::Each => 0.0,
            Pick::Nth(1) => 0.05,
            Pick::Nth(-1) | Pick::Joined => 0.3,
            Pick::Nth(n) => 0.5 + 0.1 * f64::from(n.abs()),
        };
        part + pick + 1.2 * f64::from(self.needs_trim) + 0.6 * f64::from(self.is_above)
    }
}

/// Each way in which `key` comes out of a hit, with the element that it reads.
pub(super) fn of<'t>(
    hit: &Hit<'t>,
    key: &str,
    is_list: bool,
    is_above: bool,
) -> Vec<(Way, Element<'t>)> {
    let way = |reading, needs_trim| Way {
        reading,
        links: Links::AsWritten,
        needs_trim,
        is_above,
    };
    match &hit.holder {
        Holder::Json(..) => Vec::new(),
        Holder::Attribute(name, links) => {
            let reading = Reading::of(Part::Attribute((*name).to_owned()));
            vec![(
                Way {
                    links: links.clone(),
                    ..way(reading, !hit.is_whole)
                },
                hit.element,
            )]
        }
        Holder::Text(_) => {
            let (mut ways, mut levels) = (Vec::new(), 0);
            for element in hit
                .element
                .path()
                .take(6)
                .take_while(|element| element.name() != "head")
            {
                if element != hit.element
                    && (element.parent().is_none() && element.name() == "html"
                        || element.text().len() > 20 * key.len() + 2000)
                {
                    break;
                }
                let is_all = fold(&crate::reading::text(element)) == key;
                levels += usize::from(!is_all);
                if levels > LEVELS {
                    break;
                }
                ways.extend(is_all.then(|| (way(Reading::default(), false), element)));
                ways.extend(
                    readings(element, is_list, |piece| fold(piece) == key)
                        .map(|reading| (way(reading, false), element)),
                );
                let joined = Reading {
                    pick: Pick::Joined,
                    ..Reading::of(Part::OwnText)
                };
                if ways.is_empty()
                    && joined
                        .pieces(element)
                        .iter()
                        .any(|piece| fold(piece) == key)
                {
                    ways.push((way(joined, false), element));
                }
                // A line that starts with its label is found wherever it stands among the others.
                let is_labelled = element.children().any(|child| child.name() == "br");
                // What is a link here may be plain text in other records.
                let is_link = hit.element.name() == "a";
                if !is_all && (ways.is_empty() || ((is_labelled || is_link) && levels == 1)) {
                    let holds = |piece: &str| !find(piece, key).is_empty() && fold(piece) != key;
                    let has_parts = element.children().next().is_some();
                    let parts = readings(element, true, holds)
                        .filter(|reading| has_parts && reading.part != Part::AllText);
                    let trimmed = std::iter::once(Reading::default()).chain(parts);
                    ways.extend(trimmed.map(|reading| (way(reading, true), element)));
                }
                // Counted among a row's lines, a value would slip into the place of an empty cell.
                if matches!(element.name(), "td" | "th") && !ways.is_empty() {
                    break;
                }
            }
            ways
        }
    }
}

/// The readings by lines or text nodes that give a piece which passes, or among others if `takes_each`.
fn readings(
    element: Element<'_>,
    takes_each: bool,
    passes: impl Fn(&str) -> bool,
) -> impl Iterator<Item = Reading> {
    let lines = Reading {
        by_lines: true,
        ..Reading::default()
    };
    let mut found = Vec::new();
    for reading in [
        Reading::of(Part::OwnText),
        lines,
        Reading::of(Part::AllText),
    ] {
        let pieces = reading.pieces(element);
        let Some(index) = pieces.iter().position(|piece| passes(piece)) else {
            continue;
        };
        let number = |index: usize| i32::try_from(index).unwrap_or(i32::MAX);
        let picks = [
            (takes_each || (index == 0 && !reading.by_lines)).then_some(Pick::Each),
            (index < MAX_PIECE
                && (index > 0 || reading.by_lines || (takes_each && pieces.len() > 1)))
                .then(|| Pick::Nth(number(index + 1))),
            (index > 0 && pieces.len() - index <= 2)
                .then(|| Pick::Nth(-number(pieces.len() - index))),
        ];
        found.extend(picks.into_iter().flatten().map(|pick| Reading {
            pick,
            ..reading.clone()
        }));
    }
    found.into_iter()
}
