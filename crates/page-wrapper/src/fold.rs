//! Compares text as a person who copied it would: whatever its spaces, case, accents and quotes.

use std::ops::Range;

use unicode_normalization::char::{decompose_compatible, is_combining_mark};

fn fold_char(c: char, mut emit: impl FnMut(char)) {
    if c.is_ascii() {
        if !c.is_whitespace() {
            emit(c.to_ascii_lowercase());
        }
        return;
    }
    decompose_compatible(c, |c| match c {
        '‘' | '’' | '‚' | '‛' | '′' | 'ʼ' => emit('\''),
        '“' | '”' | '„' | '‟' => emit('"'),
        '‐'..='―' | '−' => emit('-'),
        '⁄' => emit('/'),
        // Accents, and what is invisible. Other scripts' combining marks are their vowels.
        '\u{300}'..='\u{36f}' | '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}' | '\u{feff}' => {}
        c if c.is_whitespace() => {}
        c => c.to_lowercase().for_each(&mut emit),
    });
}

pub(crate) fn fold_into(text: &str, folded: &mut String) {
    text.chars().for_each(|c| fold_char(c, |c| folded.push(c)));
}

/// What is left of a text for comparing it.
pub(crate) fn fold(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    fold_into(text, &mut folded);
    folded
}

/// Where a folded value stands in a text, without cutting a word or a number in two.
pub(crate) fn find(text: &str, key: &str) -> Vec<Range<usize>> {
    let (mut folded, mut offsets) = (String::new(), Vec::new());
    for (offset, c) in text.char_indices() {
        fold_char(c, |c| folded.push(c));
        offsets.resize(folded.len(), offset);
    }
    let range = |(start, _): (usize, &str)| {
        let mut end = text.ceil_char_boundary(offsets[start + key.len() - 1] + 1);
        end = text.len() - text[end..].trim_start_matches(is_combining_mark).len();
        offsets[start]..end
    };
    let is_edge = |at: usize| match (text[..at].chars().next_back(), text[at..].chars().next()) {
        (Some(before), Some(after)) => !is_one_word(before, after),
        _ => true,
    };
    let matches = folded.match_indices(key).filter(|_| !key.is_empty());
    matches.map(range).filter(|range| is_edge(range.start) && is_edge(range.end)).collect()
}

/// Scripts without letter case may have no spaces either, so a value can end anywhere in them.
fn is_one_word(before: char, after: char) -> bool {
    (before.is_numeric() && after.is_numeric())
        || (before.is_uppercase() && after.is_uppercase())
        || ((before.is_lowercase() || before.is_uppercase()) && after.is_lowercase())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_is_found_whatever_its_typography() {
        let text = "By Rene\u{301}e O’Hara, 12\u{a0}May – page 112";
        let found = |copy: &str| find(text, &fold(copy)).into_iter().map(|range| &text[range]).collect::<Vec<_>>();
        assert_eq!(found("Renée O'Hara"), ["Rene\u{301}e O’Hara"]);
        assert_eq!(found("12 may - page"), ["12\u{a0}May – page"]);
        assert_eq!(found("12"), ["12"]);
        assert!(found("age").is_empty());
    }
}
