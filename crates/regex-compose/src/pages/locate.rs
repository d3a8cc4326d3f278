//! Finds copied values on their page.

use std::collections::{BTreeMap, BTreeSet};

use regex::Regex;

use super::{
    shape::is_word_edge,
    sheet::Sheet,
    spot::{Clue, Layout, Spot},
};
use crate::document::decode;

/// A value that is all over a page is placed by its first occurrences.
const MAX_OCCURRENCES: usize = 1000;

/// Where a value stands in a sheet, whatever white space parts its words. Occurrences inside a
/// longer word count only if there is no other.
pub(super) fn occurrences(layout: &Layout<'_>, sheet: &Sheet, value: &str) -> Vec<Spot> {
    let find = |value: &str| {
        let words: Vec<String> = value.split_whitespace().map(regex::escape).collect();
        let regex = Regex::new(&words.join(r"\s+"))
            .ok()
            .filter(|_| !words.is_empty())?;
        let spans = regex.find_iter(&sheet.text).map(|found| found.range());
        let (alone, inside): (Vec<_>, Vec<_>) = spans.partition(|span| {
            is_word_edge(&sheet.text, span.start) && is_word_edge(&sheet.text, span.end)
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
        .map(|span| layout.spot(sheet, span))
        .collect()
}

/// Of each value's occurrences, keeps those that the user most likely meant: a name in the list
/// rather than in an index above it. `landmarks` are where the other fields' values stand.
///
/// Returns the kept ones and the rest.
pub(super) fn choose(
    sheet: &Sheet,
    values: &[Vec<Spot>],
    landmarks: &[usize],
) -> (Vec<Spot>, Vec<Spot>) {
    let setting = |spot: &Spot| {
        let edges = [spot.opening(sheet), spot.closing(sheet)];
        // Part of a longer name or address is parted from the rest by a bare space or a joining mark.
        let is_part = |edge: &&str| matches!(*edge, " " | "." | "-");
        (
            edges.iter().filter(|edge| is_part(edge)).count(),
            spot.clue(Clue::Slot),
            spot.clue(Clue::Label) * u64::from(spot.in_tag),
        )
    };
    let mut settings: BTreeMap<_, (BTreeSet<usize>, Vec<usize>)> = BTreeMap::new();
    for (index, spots) in values.iter().enumerate() {
        for spot in spots {
            let (holders, distances) = settings.entry(setting(spot)).or_default();
            holders.insert(index);
            distances.extend(
                landmarks
                    .iter()
                    .map(|landmark| landmark.abs_diff(spot.source.start))
                    .min(),
            );
        }
    }
    let rank = |spot: &Spot| {
        let setting = setting(spot);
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
    for spots in values {
        let ranks: Vec<_> = spots.iter().map(rank).collect();
        let best = ranks.iter().min();
        for (spot, rank) in spots.iter().zip(&ranks) {
            if Some(rank) == best {
                &mut meant
            } else {
                &mut others
            }
            .push(spot.clone());
        }
    }
    meant.sort_by_key(|spot| spot.span.start);
    meant.dedup_by(|later, earlier| later.span.start < earlier.span.end);
    (meant, others)
}
