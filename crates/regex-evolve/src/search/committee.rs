//! Marks unmarked text by the votes of several patterns.
//!
//! Patterns that fit the same few examples agree on most values, and each has accidents of its own.

use std::collections::BTreeMap;

use crate::{Corpus, Evaluator, Example, Pattern, Span};

/// The share of the votes that makes a span a value.
const QUORUM: f64 = 0.25;

/// The texts with the spans that enough patterns extract. Of the rest, a span that one alone
/// extracts is its accident and so unwanted, and the others are unknown.
pub(super) fn mark(texts: &[Example], patterns: &[Pattern]) -> Vec<Example> {
    let (corpus, mut evaluator) = (Corpus::new(texts), Evaluator::new());
    let mut votes = vec![BTreeMap::new(); texts.len()];
    for pattern in patterns {
        for (text, span) in evaluator.spans(&corpus, pattern) {
            *votes[text].entry((span.start, span.end)).or_insert(0) += 1;
        }
    }
    let quorum = QUORUM * patterns.len() as f64;
    let marked = |(text, votes): (&Example, BTreeMap<(usize, usize), u32>)| {
        let mut ranked: Vec<(Span, u32)> = votes
            .into_iter()
            .map(|((start, end), votes)| (start..end, votes))
            .collect();
        ranked.sort_by_key(|(span, votes)| std::cmp::Reverse((*votes, span.len())));
        let (mut values, mut doubtful): (Vec<Span>, Vec<Span>) = (Vec::new(), Vec::new());
        for (span, votes) in ranked {
            if values
                .iter()
                .any(|value| value.start < span.end && span.start < value.end)
            {
                continue;
            }
            if f64::from(votes) >= quorum {
                values.push(span);
            } else if votes > 1 {
                doubtful.push(span);
            }
        }
        Example::new(text.text(), values)
            .ok()?
            .with_unknown(doubtful)
            .ok()
    };
    texts.iter().zip(votes).filter_map(marked).collect()
}
