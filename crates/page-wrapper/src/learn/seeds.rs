//! Guesses where a record starts, from the elements around the copied values.

use foldhash::HashSet;
use selector_evolve::Element;

use super::locate::{Hit, Holder};
use super::rows::{Item, Row};
use super::units::{Seed, Starts};
use crate::Extent;

/// The most rows, occurrences of a value, and guesses that are tried.
const SEED_ROWS: usize = 3;
const SEED_HITS: usize = 12;
const MAX_SEEDS: usize = 160;
/// How far before a value its run may start.
const MAX_RUN: usize = 8;

pub(super) fn seeds<'t>(rows: &[&Row<'t>]) -> Vec<Seed<'t>> {
    let mut hits: Vec<(usize, &Hit<'t>)> = Vec::new();
    for row in rows.iter().take(SEED_ROWS) {
        let mut items: Vec<&Item<'t>> = row.items().map(|(_, item)| item).collect();
        items.sort_by_key(|item| item.hits.len());
        let shown = |hit: &&Hit<'t>| !matches!(hit.holder, Holder::Json(..));
        hits.extend(
            items
                .iter()
                .take(3)
                .flat_map(|item| item.hits.iter().filter(shown).take(SEED_HITS).enumerate()),
        );
    }
    hits.sort_by_key(|(rank, _)| *rank);
    let mut seeds = Vec::new();
    for element in hits
        .iter()
        .flat_map(|(_, hit)| hit.element.path().take(24))
        .filter(|element| element.parent().is_some())
    {
        let seed = |element, extent, starts| Seed {
            element,
            extent,
            starts,
        };
        if element
            .children()
            .filter(|child| matches!(child.name(), "br" | "hr"))
            .nth(1)
            .is_some()
        {
            seeds.extend(
                [Extent::Lines, Extent::Paragraphs]
                    .map(|extent| seed(element, extent, Starts::Like)),
            );
        }
        if !matches!(element.name(), "body" | "head") {
            seeds.push(seed(element, Extent::Element, Starts::Like));
        }
        // A run starts with a value, or with the rule or heading before one.
        let before = element
            .earlier()
            .take(MAX_RUN)
            .find(|sibling| matches!(sibling.name(), "hr" | "h2" | "h3" | "h4" | "dt"));
        for start in std::iter::once(element)
            .chain(before)
            .filter(|start| !matches!(start.name(), "td" | "th" | "br" | "body" | "head"))
        {
            let like = |other: &Element<'_>| other.difference(start) < 0.4;
            let is_repeated = start
                .later()
                .take(64)
                .chain(start.earlier().take(64))
                .any(|other| like(&other));
            if is_repeated {
                let adjoins = start.next().is_some_and(|next| like(&next));
                let finer = [Starts::SameOutline]
                    .into_iter()
                    .chain((2..=4).map(Starts::Every).filter(|_| adjoins));
                seeds.extend(
                    [Starts::Like]
                        .into_iter()
                        .chain(finer)
                        .map(|starts| seed(start, Extent::Siblings, starts)),
                );
            }
        }
    }
    let mut seen = HashSet::default();
    seeds.retain(|seed| seen.insert(seed.signature()));
    seeds.truncate(MAX_SEEDS);
    seeds
}
