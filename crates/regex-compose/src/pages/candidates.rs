//! Cuts a page into the strings that could be further values of a field.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
};

use super::{
    location::{Clue, Layout, Location},
    mapped_text::MappedText,
    shape::Shape,
};

/// The most ends that are tried for one start.
const MAX_ENDS: usize = 12;

/// Strings that are cut off from their lines as the copied values are, or that have their form.
/// They overlap neither each other nor a copied value.
pub(super) fn find(
    layout: &Layout<'_>,
    mapped: &MappedText,
    shape: &Shape,
    copied: &[Location],
) -> Vec<Location> {
    let openings: BTreeSet<&str> = copied
        .iter()
        .map(|location| location.opening(mapped))
        .collect();
    let closings: BTreeSet<&str> = copied
        .iter()
        .map(|location| location.closing(mapped))
        .collect();
    let kinds: BTreeSet<u64> = copied
        .iter()
        .map(|location| layout.tree.kind(location.node))
        .collect();
    let slots: BTreeSet<u64> = copied
        .iter()
        .map(|location| location.clue(Clue::Slot))
        .collect();
    let tags: BTreeSet<u64> = copied
        .iter()
        .map(|location| location.clue(Clue::Tag))
        .collect();
    let ends_at_tag = |location: &Location| {
        let rest = mapped.text[location.span.end..location.line.end].trim_start();
        rest.is_empty() || follows_tag(layout, mapped, location.line.end - rest.len())
    };
    // A value in a tag of its own ends with that tag, whatever marks it holds.
    let closings: BTreeSet<&str> = if copied.iter().all(ends_at_tag) {
        BTreeSet::new()
    } else {
        closings
    };

    let look_alikes: BTreeSet<(usize, usize)> = shape
        .look_alikes(&mapped.text)
        .map(|span| (span.start, span.end))
        .collect();
    let mut spans = look_alikes.clone();
    for line in mapped
        .lines()
        .filter(|line| kinds.contains(&layout.tree.kind(layout.node(mapped, line))))
    {
        let (starts, ends) = edges(layout, mapped, &line, &openings, &closings);
        for &start in &starts {
            let ends = ends.range(start + 1..=start + shape.longest).take(MAX_ENDS);
            spans.extend(ends.map(|&end| (start, end)));
        }
    }

    // As `202 555 0100` does in `+1 202 555 0100`.
    let continues_number = |location: &Location| {
        let before =
            mapped.text[location.line.start..location.span.start].strip_suffix([' ', '-', '.']);
        shape.is_distinctive()
            && !location.follows_tag
            && before.is_some_and(|before| before.ends_with(char::is_numeric))
            && !shape.is_address()
    };
    let follows_numbers = copied.iter().any(continues_number);
    let oddness = |location: &Location| {
        let (text, opening) = (
            &mapped.text[location.span.clone()],
            location.opening(mapped),
        );
        let has_form = look_alikes.contains(&(location.span.start, location.span.end));
        let signs = [
            (
                2,
                !opening.is_empty() && !openings.contains(opening) && !location.follows_tag,
            ),
            (
                2,
                !ends_at_tag(location) && !closings.contains(location.closing(mapped)),
            ),
            (2, !shape.has_usual_look(text)),
            (2, !follows_numbers && continues_number(location)),
            (
                1,
                closings
                    .iter()
                    .any(|closing| !closing.trim().is_empty() && text.ends_with(closing.trim())),
            ),
            (1, !shape.has_usual_punctuation(text)),
            (1, shape.is_distinctive() && !has_form),
            (1, !tags.contains(&location.clue(Clue::Tag))),
            (
                3,
                holds_tag(layout, location)
                    && !copied.iter().any(|copied| holds_tag(layout, copied)),
            ),
        ];
        signs
            .iter()
            .filter(|(_, shown)| *shown)
            .map(|(weight, _)| weight)
            .sum::<usize>()
    };
    let admitted = spans.into_iter().filter(|&(start, end)| {
        let text = &mapped.text[start..end];
        text.trim() == text && shape.admits(text)
    });
    let mut locations: Vec<Location> = admitted
        .map(|(start, end)| layout.location(mapped, start..end))
        .collect();
    locations.retain(|location| {
        let stands_out = !shape.is_distinctive()
            || look_alikes.contains(&(location.span.start, location.span.end));
        (stands_out || slots.contains(&location.clue(Clue::Slot)))
            && copied.iter().any(|copied| copied.in_tag == location.in_tag)
    });
    locations
        .sort_by_cached_key(|location| (oddness(location), std::cmp::Reverse(location.span.len())));

    let mut taken: BTreeMap<usize, usize> = copied
        .iter()
        .map(|location| (location.span.start, location.span.end))
        .collect();
    locations.retain(|location| {
        let is_free = taken
            .range(..location.span.end)
            .next_back()
            .is_none_or(|(_, &end)| end <= location.span.start);
        is_free
            && taken
                .insert(location.span.start, location.span.end)
                .is_none()
    });
    locations.sort_by_key(|location| location.span.start);
    locations
}

fn follows_tag(layout: &Layout<'_>, mapped: &MappedText, offset: usize) -> bool {
    let gap = mapped.source_before(offset);
    gap.len() > 2 && layout.markup.tags_back(gap).next().is_some()
}

fn holds_tag(layout: &Layout<'_>, location: &Location) -> bool {
    layout
        .markup
        .tags_back(location.source.clone())
        .next()
        .is_some()
}

/// Where in a line a value may start, and where it may end: at the line's ends, at a tag, or at the
/// marks that part the copied values from their neighbours.
fn edges(
    layout: &Layout<'_>,
    mapped: &MappedText,
    line: &Range<usize>,
    openings: &BTreeSet<&str>,
    closings: &BTreeSet<&str>,
) -> (BTreeSet<usize>, BTreeSet<usize>) {
    let (mut starts, mut ends) = (BTreeSet::from([line.start]), BTreeSet::from([line.end]));
    let text = &mapped.text[line.clone()];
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
        if follows_tag(layout, mapped, line.start + at) {
            starts.insert(line.start + at);
            ends.insert(line.start + text[..at].trim_end().len());
        }
    }
    (starts, ends)
}
