//! Cuts text into runs of digits, letters and blanks, and single marks.

use crate::Span;
use crate::pattern::charset::{CharSet, DIGIT, LOWER, SPACE, UPPER};

/// A corpus's characters, with `None` at the end of each example.
pub(super) type Text = [Option<char>];

const LATIN: &[(char, char)] = &[('À', 'Ö'), ('Ø', 'ö'), ('ø', 'ž')];

/// The letters and marks of the commonest scripts. Any other letter stands for its 128 neighbours.
const SCRIPTS: &[&[(char, char)]] = &[
    LATIN,
    &[('ſ', 'ɏ'), ('\u{300}', '\u{36f}'), ('Ḁ', 'ỿ')],
    &[('Ά', 'ώ')],
    &[('Ѐ', 'ӿ')],
    &[('ء', '\u{65f}'), ('ٮ', 'ۓ')],
    &[('々', '々'), ('一', '\u{9fff}')],
    &[('ぁ', 'ゖ')],
    &[('ァ', 'ヺ'), ('ー', 'ー')],
    &[('가', '힣')],
];
/// This many of the scripts mix with ASCII letters within a word.
const LATIN_SCRIPTS: usize = 2;
/// The zeros of the commonest decimal digits beyond ASCII.
const ZEROS: [char; 6] = ['٠', '۰', '०', '০', '๐', '０'];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Digits,
    /// Letters of one script, named by a number.
    Letters(u32),
    Blanks,
    Mark,
}

fn script(character: char) -> Option<usize> {
    SCRIPTS.iter().position(|ranges| {
        ranges
            .iter()
            .any(|range| (range.0..=range.1).contains(&character))
    })
}

fn zero(character: char) -> Option<char> {
    ZEROS
        .into_iter()
        .find(|&zero| (character as u32).wrapping_sub(zero as u32) < 10)
}

pub(super) fn kind(character: char) -> Kind {
    match character {
        '0'..='9' => Kind::Digits,
        'A'..='Z' | 'a'..='z' => Kind::Letters(0),
        ' ' | '\t'..='\r' => Kind::Blanks,
        _ if character.is_ascii() => Kind::Mark,
        _ if zero(character).is_some() => Kind::Digits,
        _ => match script(character) {
            Some(script) if script < LATIN_SCRIPTS => Kind::Letters(0),
            Some(script) => Kind::Letters(script as u32),
            None if character.is_alphabetic() => Kind::Letters(character as u32 | 0x7f),
            None => Kind::Mark,
        },
    }
}

/// The characters that could well stand where this one does.
pub(super) fn kin(character: char) -> CharSet {
    let range =
        |first: u32, last: u32| CharSet::of_ranges(char::from_u32(first).zip(char::from_u32(last)));
    match (character, kind(character)) {
        ('0'..='9', _) => CharSet::of_ascii(DIGIT),
        ('A'..='Z', _) => CharSet::of_ascii(UPPER),
        ('a'..='z', _) => CharSet::of_ascii(LOWER),
        ('\n', _) => CharSet::of_ascii(SPACE),
        (_, Kind::Mark | Kind::Blanks) => CharSet::single(character),
        _ => match (zero(character), script(character)) {
            (Some(zero), _) => range(zero as u32, zero as u32 + 9),
            (_, Some(script)) => CharSet::of_ranges(SCRIPTS[script].iter().copied()),
            _ => range(character as u32 & !0x7f, character as u32 | 0x7f),
        },
    }
}

/// Whether a token starts at `position`.
pub(super) fn is_edge(text: &Text, position: usize) -> bool {
    match (
        position.checked_sub(1).and_then(|before| text[before]),
        text[position],
    ) {
        (Some(before), Some(after)) => kind(after) == Kind::Mark || kind(before) != kind(after),
        _ => true,
    }
}

pub(super) fn tokens(text: &Text, range: Span) -> Vec<Span> {
    let mut start = range.start;
    let ends = (range.start + 1..=range.end).filter(|&end| end == range.end || is_edge(text, end));
    ends.map(|end| std::mem::replace(&mut start, end)..end)
        .collect()
}

/// Up to `length` positions that end at `end`, within its example.
pub(super) fn before(text: &Text, end: usize, length: usize) -> Span {
    end - text[..end]
        .iter()
        .rev()
        .take(length)
        .take_while(|character| character.is_some())
        .count()..end
}

/// Up to `length` positions from `start`, within its example.
pub(super) fn after(text: &Text, start: usize, length: usize) -> Span {
    start
        ..start
            + text[start..]
                .iter()
                .take(length)
                .take_while(|character| character.is_some())
                .count()
}

pub(super) fn characters(text: &Text, range: Span) -> impl Iterator<Item = char> + Clone {
    text[range].iter().flatten().copied()
}
