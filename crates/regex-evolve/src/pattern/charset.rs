use std::sync::Arc;

use regex_syntax::hir::{ClassUnicode, ClassUnicodeRange};

/// The ASCII characters from `first` to `last`, a bit for each.
pub(crate) const fn ascii_range(first: u8, last: u8) -> u128 {
    (u128::MAX >> (127 - last)) & (u128::MAX << first)
}

/// These ASCII characters, a bit for each.
pub(crate) const fn ascii_set(members: &str) -> u128 {
    let (mut set, mut rest) = (0, members.as_bytes());
    while let [first, others @ ..] = rest {
        (set, rest) = (set | 1 << *first, others);
    }
    set
}

pub(crate) const DIGIT: u128 = ascii_range(b'0', b'9');
pub(crate) const UPPER: u128 = ascii_range(b'A', b'Z');
pub(crate) const LOWER: u128 = ascii_range(b'a', b'z');
pub(crate) const LETTER: u128 = UPPER | LOWER;
pub(crate) const WORD: u128 = DIGIT | UPPER | LOWER | 1 << b'_';
pub(crate) const SPACE: u128 = ascii_range(b'\t', b'\r') | 1 << b' ';
pub(crate) const NEWLINE: u128 = 1 << b'\n';

const BEYOND_ASCII: [(char, char); 1] = [('\u{80}', char::MAX)];

/// A set of characters. Most sets hold all or none of those beyond ASCII, and need no allocation.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct CharSet {
    ascii: u128,
    wide: Wide,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Wide {
    None,
    All,
    Ranges(Arc<[(char, char)]>),
}

impl CharSet {
    pub(crate) const fn of_ascii(ascii: u128) -> Self {
        Self {
            ascii,
            wide: Wide::None,
        }
    }

    pub(crate) const fn all_but(ascii: u128) -> Self {
        Self {
            ascii: !ascii,
            wide: Wide::All,
        }
    }

    pub(crate) fn single(character: char) -> Self {
        if character.is_ascii() {
            Self::of_ascii(1 << character as u32)
        } else {
            Self {
                ascii: 0,
                wide: Wide::Ranges(Arc::new([(character, character)])),
            }
        }
    }

    pub(crate) fn of_ranges(ranges: impl IntoIterator<Item = (char, char)>) -> Self {
        Self::of_class(&class(ranges))
    }

    fn of_class(class: &ClassUnicode) -> Self {
        let mut ascii = 0;
        let mut wide: Vec<(char, char)> = Vec::new();
        for range in class.ranges() {
            if range.start().is_ascii() {
                ascii |= ascii_range(range.start() as u8, range.end().min('\x7f') as u8);
            }
            match wide.last_mut() {
                // No character lies between these two.
                Some((_, last @ '\u{d7ff}')) if range.start() == '\u{e000}' => *last = range.end(),
                _ if range.end().is_ascii() => {}
                _ => wide.push((range.start().max('\u{80}'), range.end())),
            }
        }
        let wide = match &wide[..] {
            [] => Wide::None,
            all if all == BEYOND_ASCII => Wide::All,
            _ => Wide::Ranges(wide.into()),
        };
        Self { ascii, wide }
    }

    pub(crate) fn ascii(&self) -> u128 {
        self.ascii
    }

    pub(crate) fn ascii_members(&self) -> impl Iterator<Item = char> + use<> {
        let mut rest = self.ascii;
        std::iter::from_fn(move || {
            let member = (rest != 0).then(|| char::from(rest.trailing_zeros() as u8))?;
            rest &= rest - 1;
            Some(member)
        })
    }

    /// The members beyond ASCII, as ordered inclusive ranges.
    pub(crate) fn wide(&self) -> &[(char, char)] {
        match &self.wide {
            Wide::None => &[],
            Wide::All => &BEYOND_ASCII,
            Wide::Ranges(ranges) => ranges,
        }
    }

    pub(crate) fn with_ascii(&self, ascii: u128) -> Self {
        Self {
            ascii,
            wide: self.wide.clone(),
        }
    }

    pub(crate) fn contains(&self, character: char) -> bool {
        if character.is_ascii() {
            return self.ascii >> character as u32 & 1 == 1;
        }
        let wide = self.wide();
        let next = wide.partition_point(|&(_, last)| last < character);
        wide.get(next).is_some_and(|&(first, _)| first <= character)
    }

    /// The set's member, if it has exactly one.
    pub(crate) fn as_single(&self) -> Option<char> {
        match (self.ascii.count_ones(), self.wide()) {
            (1, []) => Some(char::from(self.ascii.trailing_zeros() as u8)),
            (0, &[(first, last)]) if first == last => Some(first),
            _ => None,
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.ascii == 0 && self.wide == Wide::None
    }

    pub(crate) fn union(&self, other: &Self) -> Self {
        let ascii = self.ascii | other.ascii;
        match (&self.wide, &other.wide) {
            (Wide::All, _) | (_, Wide::None) => self.with_ascii(ascii),
            (_, Wide::All) | (Wide::None, _) => other.with_ascii(ascii),
            _ => Self::of_ranges(self.wide().iter().chain(other.wide()).copied()).with_ascii(ascii),
        }
    }

    pub(crate) fn complement(&self) -> Self {
        match &self.wide {
            Wide::None => Self::all_but(self.ascii),
            Wide::All => Self::of_ascii(!self.ascii),
            Wide::Ranges(ranges) => {
                let mut rest = class(ranges.iter().copied());
                rest.negate();
                Self::of_class(&rest).with_ascii(!self.ascii)
            }
        }
    }

    pub(crate) fn intersects(&self, other: &Self) -> bool {
        let meets = |&(first, last): &(char, char)| {
            let next = other.wide().partition_point(|&(_, end)| end < first);
            other
                .wide()
                .get(next)
                .is_some_and(|&(start, _)| start <= last)
        };
        self.ascii & other.ascii != 0 || self.wide().iter().any(meets)
    }
}

fn class(ranges: impl IntoIterator<Item = (char, char)>) -> ClassUnicode {
    ClassUnicode::new(
        ranges
            .into_iter()
            .map(|(first, last)| ClassUnicodeRange::new(first, last)),
    )
}
