//! Turns the values copied off one page into a marked example for each field and view.

use std::ops::Range;

use regex_evolve::Example;

use super::{
    candidates,
    inference::{Column, Status, infer_values},
    locate,
    location::{Clue, Layout, Location},
    shape::Shape,
};
use crate::{CopiedValue, Document, Error, View, document::decode};

/// One field on one page, in one view.
pub(super) struct Marking {
    pub field: usize,
    pub view: View,
    pub example: Example,
}

/// A field's values on a page: where each occurs, in the view that has them all.
struct Found {
    field: usize,
    view: View,
    occurrences: Vec<Vec<Location>>,
}

/// `values` holds, for each field, the values copied off this page.
pub(super) fn mark(
    document: &Document<'_>,
    values: &[Vec<&CopiedValue>],
    shapes: &[Shape],
    forced: Option<View>,
) -> Result<Vec<Marking>, Error> {
    let layout = Layout::new(document);
    let forced = forced.map(|view| document.read(view).0);
    let mut found = Vec::new();
    for (field, values) in values
        .iter()
        .enumerate()
        .filter(|(_, values)| !values.is_empty())
    {
        found.push(find(&layout, field, &shapes[field], values, forced)?);
    }
    let column = |own: &Found| {
        let others = found.iter().filter(|other| other.field != own.field);
        let sure = others
            .flat_map(|other| &other.occurrences)
            .filter(|locations| locations.len() == 1);
        let landmarks: Vec<usize> = sure.map(|locations| locations[0].source.start).collect();
        let (mapped, shape) = (layout.mapped(own.view), &shapes[own.field]);
        let (copied, repeats) = locate::choose(mapped, &own.occurrences, &landmarks);
        let candidates = candidates::find(&layout, mapped, shape, &copied);
        Column {
            field: own.field,
            view: own.view,
            shape,
            copied,
            candidates,
            repeats,
        }
    };
    let mut columns: Vec<Column<'_>> = found.iter().map(column).collect();
    let copied: Vec<_> = columns
        .iter()
        .flat_map(|column| &column.copied)
        .map(|location| location.source.clone())
        .collect();
    for column in &mut columns {
        column
            .candidates
            .retain(|location| !copied.contains(&location.source));
    }

    let mut markings = Vec::new();
    for (column, statuses) in columns.iter().zip(infer_values(&layout, &columns)) {
        let before = markings.len();
        for view in [View::Text, View::Html]
            .into_iter()
            .filter(|&view| forced.is_none_or(|forced| forced == view))
        {
            let example = example(document, &layout, column, &statuses, view)?;
            markings.extend(example.map(|example| Marking {
                field: column.field,
                view,
                example,
            }));
        }
        if markings.len() == before {
            let text = &layout.mapped(column.view).text;
            let split = column
                .copied
                .iter()
                .find(|location| !is_in_one_piece(&layout, column.view, location));
            let split = split.map(|location| decode(&text[location.span.clone()]));
            let values = &values[column.field];
            let value = values
                .iter()
                .find(|value| Some(decode(&value.text)) == split)
                .unwrap_or(&values[0]);
            return Err(value.not_on_page(Some(View::Html)));
        }
    }
    Ok(markings)
}

fn find(
    layout: &Layout<'_>,
    field: usize,
    shape: &Shape,
    values: &[&CopiedValue],
    forced: Option<View>,
) -> Result<Found, Error> {
    let [mut visible, mut source] = [View::Text, View::Html].map(|view| {
        let of_value =
            |value: &&CopiedValue| locate::occurrences(layout, layout.mapped(view), &value.text);
        Found {
            field,
            view,
            occurrences: values.iter().map(of_value).collect(),
        }
    });
    let absent = |found: &Found| found.occurrences.iter().position(Vec::is_empty);
    let lacks_text = absent(&visible).is_some();
    if lacks_text && (absent(&source).is_some() || forced == Some(View::Text)) {
        for found in [&mut visible, &mut source] {
            let mapped = layout.mapped(found.view);
            for (own, value) in found.occurrences.iter_mut().zip(values) {
                if own.is_empty() {
                    *own = locate::near_occurrences(layout, mapped, &value.text);
                }
            }
        }
    }
    if let Some(index) = (0..values.len()).find(|&index| {
        visible.occurrences[index].is_empty() && source.occurrences[index].is_empty()
    }) {
        let texts = [View::Text, View::Html].map(|view| layout.mapped(view).text.as_str());
        return Err(values[index].nowhere_in(texts));
    }
    match (absent(&visible), absent(&source)) {
        (Some(index), _) if forced == Some(View::Text) => {
            Err(values[index].not_on_page(Some(View::Text)))
        }
        (Some(_), Some(index)) => Err(values[index].not_on_page(Some(View::Html))),
        (Some(_), None) => Ok(source),
        (None, None) if shape.is_address() && forced != Some(View::Text) => {
            Ok(fuller(layout, shape, visible, source))
        }
        (None, _) => Ok(visible),
    }
}

/// The copied addresses show and are in links too. Others may be in links only.
fn fuller(layout: &Layout<'_>, shape: &Shape, visible: Found, mut source: Found) -> Found {
    source
        .occurrences
        .iter_mut()
        .for_each(|locations| locations.retain(|location| location.in_tag));
    if source.occurrences.iter().any(Vec::is_empty) {
        return visible;
    }
    let yield_of = |found: &Found| {
        let mapped = layout.mapped(found.view);
        let (copied, _) = locate::choose(mapped, &found.occurrences, &[]);
        let is_alike = |location: &&Location| {
            copied
                .iter()
                .any(|copied| copied.clue(Clue::Slot) == location.clue(Clue::Slot))
        };
        let alike = candidates::find(layout, mapped, shape, &copied);
        let distinct = alike
            .iter()
            .filter(is_alike)
            .chain(&copied)
            .map(|location| &mapped.text[location.span.clone()]);
        distinct.collect::<std::collections::HashSet<_>>().len()
    };
    if yield_of(&source) > yield_of(&visible) {
        source
    } else {
        visible
    }
}

/// Whether one span of the source holds just this value, with no tag inside it.
fn is_in_one_piece(layout: &Layout<'_>, view: View, location: &Location) -> bool {
    let shown = layout.mapped(view).text[location.span.clone()].split_whitespace();
    let source = layout.markup.source.get(location.source.clone());
    source.is_some_and(|source| decode(source).split(' ').eq(shown))
}

/// The page as an example in `view`, if that view has all the copied values.
fn example(
    document: &Document<'_>,
    layout: &Layout<'_>,
    column: &Column<'_>,
    statuses: &[Status],
    view: View,
) -> Result<Option<Example>, Error> {
    let mapped = layout.mapped(column.view);
    let is_markable = |location: &Location| match view {
        View::Text => column.view == View::Text,
        View::Html => is_in_one_piece(layout, column.view, location),
    };
    if !column.copied.iter().all(is_markable) {
        return Ok(None);
    }
    let in_view = |span: &Range<usize>| match view {
        View::Text => span.clone(),
        View::Html => mapped.origin(span),
    };
    let with = |status| {
        column
            .candidates
            .iter()
            .zip(statuses)
            .filter(move |(_, own)| **own == status)
            .map(|(location, _)| location)
    };
    let (values, split): (Vec<&Location>, Vec<&Location>) = column
        .copied
        .iter()
        .chain(with(Status::Value))
        .partition(|location| is_markable(location));
    let mut spans: Vec<_> = values
        .iter()
        .map(|location| in_view(&location.span))
        .collect();
    spans.sort_by_key(|span| span.start);
    spans.dedup_by(|later, earlier| later.start < earlier.end);

    // A doubtful candidate may be cut wrongly, so its whole line is unknown, unless more is known there.
    let known: std::collections::HashSet<usize> = values
        .iter()
        .copied()
        .chain(with(Status::Refused))
        .map(|location| location.line.start)
        .collect();
    // In the source an address is often twice, and a pattern must take only one.
    let repeats = column.repeats.iter().filter(|_| column.view == View::Text);
    let doubtful = with(Status::Unknown).chain(repeats).chain(split);
    let unknown = doubtful.map(|location| {
        in_view(if known.contains(&location.line.start) {
            &location.span
        } else {
            &location.line
        })
    });
    Ok(Some(
        Example::new(document.read(view).1, spans)?.with_unknown(unknown)?,
    ))
}
