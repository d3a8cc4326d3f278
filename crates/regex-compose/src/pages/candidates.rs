//! Cuts a page into the strings that could be further values of a field.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
};

use super::{
    shape::Shape,
    sheet::Sheet,
    spot::{Clue, Layout, Spot},
};

/// The most ends that are tried for one start.
const MAX_ENDS: usize = 12;

/// Strings that are cut off from their lines as the copied values are, or that have their form.
/// They overlap neither each other nor a copied value.
pub(super) fn find(
    layout: &Layout<'_>,
    sheet: &Sheet,
    shape: &Shape,
    copied: &[Spot],
) -> Vec<Spot> {
    let openings: BTreeSet<&str> = copied.iter().map(|spot| spot.opening(sheet)).collect();
    let closings: BTreeSet<&str> = copied.iter().map(|spot| spot.closing(sheet)).collect();
    let kinds: BTreeSet<u64> = copied
        .iter()
        .map(|spot| layout.tree.kind(spot.node))
        .collect();
    let slots: BTreeSet<u64> = copied.iter().map(|spot| spot.clue(Clue::Slot)).collect();
    let tags: BTreeSet<u64> = copied.iter().map(|spot| spot.clue(Clue::Tag)).collect();
    let ends_at_tag = |spot: &Spot| {
        let rest = sheet.text[spot.span.end..spot.line.end].trim_start();
        rest.is_empty() || follows_tag(layout, sheet, spot.line.end - rest.len())
    };
    // A value in a tag of its own ends with that tag, whatever marks it holds.
    let closings: BTreeSet<&str> = if copied.iter().all(ends_at_tag) {
        BTreeSet::new()
    } else {
        closings
    };

    let look_alikes: BTreeSet<(usize, usize)> = shape
        .look_alikes(&sheet.text)
        .map(|span| (span.start, span.end))
        .collect();
    let mut spans = look_alikes.clone();
    for line in sheet
        .lines()
        .filter(|line| kinds.contains(&layout.tree.kind(layout.node(sheet, line))))
    {
        let (starts, ends) = edges(layout, sheet, &line, &openings, &closings);
        for &start in &starts {
            let ends = ends.range(start + 1..=start + shape.longest).take(MAX_ENDS);
            spans.extend(ends.map(|&end| (start, end)));
        }
    }

    // As `202 555 0100` does in `+1 202 555 0100`.
    let continues_number = |spot: &Spot| {
        let before = sheet.text[spot.line.start..spot.span.start].strip_suffix([' ', '-', '.']);
        shape.is_telling()
            && !spot.follows_tag
            && before.is_some_and(|before| before.ends_with(char::is_numeric))
            && !shape.is_address()
    };
    let follows_numbers = copied.iter().any(continues_number);
    let oddness = |spot: &Spot| {
        let (text, opening) = (&sheet.text[spot.span.clone()], spot.opening(sheet));
        let has_form = look_alikes.contains(&(spot.span.start, spot.span.end));
        let signs = [
            (
                2,
                !opening.is_empty() && !openings.contains(opening) && !spot.follows_tag,
            ),
            (
                2,
                !ends_at_tag(spot) && !closings.contains(spot.closing(sheet)),
            ),
            (2, !shape.has_usual_look(text)),
            (2, !follows_numbers && continues_number(spot)),
            (
                1,
                closings
                    .iter()
                    .any(|closing| !closing.trim().is_empty() && text.ends_with(closing.trim())),
            ),
            (1, !shape.has_usual_punctuation(text)),
            (1, shape.is_telling() && !has_form),
            (1, !tags.contains(&spot.clue(Clue::Tag))),
            (
                3,
                holds_tag(layout, spot) && !copied.iter().any(|copied| holds_tag(layout, copied)),
            ),
        ];
        signs
            .iter()
            .filter(|(_, shown)| *shown)
            .map(|(weight, _)| weight)
            .sum::<usize>()
    };
    let admitted = spans.into_iter().filter(|&(start, end)| {
        let text = &sheet.text[start..end];
        text.trim() == text && shape.admits(text)
    });
    let mut spots: Vec<Spot> = admitted
        .map(|(start, end)| layout.spot(sheet, start..end))
        .collect();
    spots.retain(|spot| {
        let stands_out =
            !shape.is_telling() || look_alikes.contains(&(spot.span.start, spot.span.end));
        (stands_out || slots.contains(&spot.clue(Clue::Slot)))
            && copied.iter().any(|copied| copied.in_tag == spot.in_tag)
    });
    spots.sort_by_cached_key(|spot| (oddness(spot), std::cmp::Reverse(spot.span.len())));

    let mut taken: BTreeMap<usize, usize> = copied
        .iter()
        .map(|spot| (spot.span.start, spot.span.end))
        .collect();
    spots.retain(|spot| {
        let is_free = taken
            .range(..spot.span.end)
            .next_back()
            .is_none_or(|(_, &end)| end <= spot.span.start);
        is_free && taken.insert(spot.span.start, spot.span.end).is_none()
    });
    spots.sort_by_key(|spot| spot.span.start);
    spots
}

fn follows_tag(layout: &Layout<'_>, sheet: &Sheet, offset: usize) -> bool {
    let gap = sheet.source_before(offset);
    gap.len() > 2 && layout.markup.tags_back(gap).next().is_some()
}

fn holds_tag(layout: &Layout<'_>, spot: &Spot) -> bool {
    layout
        .markup
        .tags_back(spot.source.clone())
        .next()
        .is_some()
}

/// Where in a line a value may start, and where it may end: at the line's ends, at a tag, or at the
/// marks that part the copied values from their neighbours.
fn edges(
    layout: &Layout<'_>,
    sheet: &Sheet,
    line: &Range<usize>,
    openings: &BTreeSet<&str>,
    closings: &BTreeSet<&str>,
) -> (BTreeSet<usize>, BTreeSet<usize>) {
    let (mut starts, mut ends) = (BTreeSet::from([line.start]), BTreeSet::from([line.end]));
    let text = &sheet.text[line.clone()];
    for opening in openings.iter().filter(|opening| !opening.is_empty()) {
        starts.extend(
            text.match_indices(opening)
                .map(|(at, _)| line.start + at + opening.len()),
        );
    }
    for closing in closings.iter().filter(|closing| !closing.is_empty()) {
        ends.extend(text.match_indices(closing).map(|(at, _)| line.start + at));
    }
    for (at, _) in text
        .char_indices()
        .skip(1)
        .filter(|(_, character)| !character.is_whitespace())
    {
        if follows_tag(layout, sheet, line.start + at) {
            starts.insert(line.start + at);
            ends.insert(line.start + text[..at].trim_end().len());
        }
    }
    (starts, ends)
}
