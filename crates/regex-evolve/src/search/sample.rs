//! Cuts a large set of examples down to one that most of the search can afford.

use ga_core::Random;
use ga_core::rand::SliceRandom;

use crate::{Example, Span};

const MAX_SPANS: usize = 300;
/// The most bytes of pieces with spans, and again of pieces without.
const MAX_BYTES: usize = 128 << 10;
/// Longer examples are sampled in pieces of about this size.
const PIECE_BYTES: usize = 4 << 10;

/// A random sample, or `None` if the examples are few enough as they are.
pub(super) fn sample(examples: &[Example], rng: &mut Random) -> Option<Vec<Example>> {
    let spans: usize = examples.iter().map(|example| example.spans().len()).sum();
    let bytes: usize = examples
        .iter()
        .map(|example| example.text().len() + 1)
        .sum();
    if spans <= MAX_SPANS * 3 / 2 && bytes <= 2 * MAX_BYTES {
        return None;
    }
    let mut pieces: Vec<Example> = examples.iter().flat_map(pieces).collect();
    pieces.shuffle(rng);
    // Pieces without spans keep their proportion, so that precision means the same in the sample.
    let bare = pieces
        .iter()
        .filter(|piece| piece.spans().is_empty())
        .count();
    let mut bare_left = (bare * MAX_SPANS).div_ceil(spans).max(MAX_SPANS);
    let (mut spans, mut marked_bytes, mut bare_bytes) = (0, 0, 0);
    pieces.retain(|piece| {
        if piece.spans().is_empty() {
            let fits = bare_left > 0 && bare_bytes < MAX_BYTES;
            bare_left = bare_left.saturating_sub(1);
            bare_bytes += piece.text().len();
            return fits;
        }
        let fits = spans < MAX_SPANS && marked_bytes < MAX_BYTES;
        spans += piece.spans().len();
        marked_bytes += piece.text().len();
        fits
    });
    Some(pieces)
}

fn pieces(example: &Example) -> Vec<Example> {
    let text = example.text();
    let mut pieces = Vec::new();
    let mut start = 0;
    while text.len() - start > 2 * PIECE_BYTES && !example.is_whole_string() {
        let soonest = text.ceil_char_boundary(start + PIECE_BYTES);
        let line_end = text.as_bytes()[soonest..]
            .iter()
            .take(PIECE_BYTES / 2)
            .position(|&byte| byte == b'\n');
        let mut end = line_end.map_or(soonest, |offset| soonest + offset + 1);
        if let [span, ..] = overlapping(example.spans(), &(end..end)) {
            end = span.end;
        }
        pieces.extend(piece(example, start..end));
        start = end;
    }
    pieces.extend(if start == 0 {
        Some(example.clone())
    } else {
        piece(example, start..text.len())
    });
    pieces
}

fn overlapping<'a>(ranges: &'a [Span], within: &Span) -> &'a [Span] {
    let later = &ranges[ranges.partition_point(|range| range.end <= within.start)..];
    &later[..later.partition_point(|range| range.start < within.end)]
}

fn piece(example: &Example, within: Span) -> Option<Example> {
    let shift = |range: &Span| {
        range.start.max(within.start) - within.start..range.end.min(within.end) - within.start
    };
    let piece = Example::new(
        &example.text()[within.clone()],
        overlapping(example.spans(), &within).iter().map(shift),
    );
    piece
        .ok()?
        .with_unknown(overlapping(example.unknown(), &within).iter().map(shift))
        .ok()
}

/// Some of the unmarked texts, as examples with no span, cut into lines if the examples are lines.
pub(super) fn unmarked(texts: &[String], examples: &[Example], rng: &mut Random) -> Vec<Example> {
    let by_lines = !examples.iter().any(|example| example.text().contains('\n'));
    let parts = texts
        .iter()
        .flat_map(|text| text.split(move |character| by_lines && character == '\n'));
    let parts = parts.filter(|part| !part.trim().is_empty());
    let bare = parts.filter_map(|part| Example::new(part, []).ok());
    let mut pieces: Vec<Example> = bare.flat_map(|example| pieces(&example)).collect();
    pieces.shuffle(rng);
    let mut bytes = 0;
    pieces.retain(|piece| {
        bytes += piece.text().len();
        bytes <= MAX_BYTES
    });
    pieces
}
