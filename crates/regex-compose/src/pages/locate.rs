//! Finds copied values on their page.

use std::collections::{BTreeMap, BTreeSet};

use regex::Regex;

use super::{
    location::{Clue, Layout, Location},
    mapped_text::MappedText,
    shape::is_word_edge,
};
use crate::{document::decode, fold};

/// A value that is all over a page is placed by its first occurrences.
const MAX_OCCURRENCES: usize = 1000;

/// Where a value stands in a text, whatever white space parts its words. Occurrences inside a
/// longer word count only if there is no other.
pub(super) fn occurrences(layout: &Layout<'_>, mapped: &MappedText, value: &str) -> Vec<Location> {
    let find = |value: &str| {
        let words: Vec<String> = value.split_whitespace().map(regex::escape).collect();
        let regex = Regex::new(&words.join(r"\s+"))
            .ok()
            .filter(|_| !words.is_empty())?;
        let spans = regex.find_iter(&mapped.text).map(|found| found.range());
        let (alone, inside): (Vec<_>, Vec<_>) = spans.partition(|span| {
            is_word_edge(&mapped.text, span.start) && is_word_edge(&mapped.text, span.end)
        });
        [alone, inside].into_iter().find(|spans| !spans.is_empty())
    };
    // It may have been copied from the source, entities and all.
    let spans = find(value)
        .or_else(|| find(&decode(value)))
        .unwrap_or_default();
    spans
        .into_iter()
        .take(MAX_OCCURRENCES)
        .map(|span| layout.location(mapped, span))
        .collect()
}

/// Where a value stands in a text, whatever its case, accents and quotes.
pub(super) fn near_occurrences(
    layout: &Layout<'_>,
    mapped: &MappedText,
    value: &str,
) -> Vec<Location> {
    let spans = fold::find(&mapped.text, &fold::fold(value)).into_iter();
    (spans.take(MAX_OCCURRENCES))
        .map(|span| layout.location(mapped, span))
        .collect()
}

/// Of each value's occurrences, keeps those that the user most likely meant: a name in the list
/// rather than in an index above it. `landmarks` are where the other fields' values stand.
///
/// Returns the kept ones and the rest.
pub(super) fn choose(
    mapped: &MappedText,
    values: &[Vec<Location>],
    landmarks: &[usize],
) -> (Vec<Location>, Vec<Location>) {
    let setting = |location: &Location| {
        let edges = [location.opening(mapped), location.closing(mapped)];
        // Part of a longer name or address is parted from the rest by a bare space or a joining mark.
        let is_part = |edge: &&str| matches!(*edge, " " | "." | "-");
        (
            edges.iter().filter(|edge| is_part(edge)).count(),
            location.clue(Clue::Slot),
            location.clue(Clue::Label) * u64::from(location.in_tag),
        )
    };
    let mut settings: BTreeMap<_, (BTreeSet<usize>, Vec<usize>)> = BTreeMap::new();
    for (index, locations) in values.iter().enumerate() {
        for location in locations {
            let (holders, distances) = settings.entry(setting(location)).or_default();
            holders.insert(index);
            distances.extend(
                landmarks
                    .iter()
                    .map(|landmark| landmark.abs_diff(location.source.start))
                    .min(),
            );
        }
    }
    let rank = |location: &Location| {
        let setting = setting(location);
        let (holders, distances) = &settings[&setting];
        let distance = distances.iter().sum::<usize>() / distances.len().max(1);
        (
            std::cmp::Reverse(holders.len()),
            setting.0,
            distance,
            setting,
        )
    };
    let (mut meant, mut others) = (Vec::new(), Vec::new());
    for locations in values {
        let ranks: Vec<_> = locations.iter().map(rank).collect();
        let best = ranks.iter().min();
        for (location, rank) in locations.iter().zip(&ranks) {
            if Some(rank) == best {
                &mut meant
            } else {
                &mut others
            }
            .push(location.clone());
        }
    }
    meant.sort_by_key(|location| location.span.start);
    meant.dedup_by(|later, earlier| later.span.start < earlier.span.end);
    (meant, others)
}
