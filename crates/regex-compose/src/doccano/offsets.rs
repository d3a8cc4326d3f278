//! Tells how a file counts its offsets.
//!
//! doccano's editor counts UTF-16 units, as JavaScript does, while scripts count characters. The
//! two differ after an emoji, and no file says which it means.

use std::cmp::Ordering;

use regex_evolve::Span;

use crate::annotations::Marked;

/// Turns the offsets into counts of characters, if as UTF-16 units they cut fewer words apart.
/// Returns the first line that reads otherwise in the other unit, if both fit the file equally well.
pub(super) fn to_characters(texts: &mut [Marked<Span>]) -> Option<usize> {
    let (mut faults_as_characters, mut faults_as_utf16) = (0, 0);
    let mut converted = Vec::new();
    for (index, marked) in texts.iter().enumerate() {
        if marked.text.chars().all(|c| c.len_utf16() == 1) {
            continue;
        }
        let characters: Vec<char> = marked.text.chars().collect();
        let mut starts = vec![0];
        for character in &characters {
            starts.push(starts[starts.len() - 1] + character.len_utf16());
        }
        for (mark, (_, span)) in marked.marks.iter().enumerate() {
            // An offset inside a character or past the end rules UTF-16 out.
            let other =
                starts.binary_search(&span.start).ok()?..starts.binary_search(&span.end).ok()?;
            if other != *span {
                faults_as_characters += faults(&characters, span);
                faults_as_utf16 += faults(&characters, &other);
                converted.push((index, mark, other));
            }
        }
    }
    match faults_as_utf16.cmp(&faults_as_characters) {
        Ordering::Less => {
            for (index, mark, span) in converted {
                texts[index].marks[mark].1 = span;
            }
            None
        }
        Ordering::Equal => converted.first().map(|&(index, ..)| texts[index].line),
        Ordering::Greater => None,
    }
}

/// How many of a span's ends lie where nobody would put one: inside a word, or on white space.
fn faults(text: &[char], span: &Span) -> usize {
    let Some([first, .., last] | [first @ last]) = text.get(span.clone()) else {
        return 3;
    };
    let before = span.start.checked_sub(1).map(|at| &text[at]);
    let is_faulty = |&(inside, outside): &(&char, Option<&char>)| {
        inside.is_whitespace()
            || (inside.is_alphanumeric() && outside.is_some_and(|c| c.is_alphanumeric()))
    };
    [(first, before), (last, text.get(span.end))]
        .into_iter()
        .filter(is_faulty)
        .count()
}
