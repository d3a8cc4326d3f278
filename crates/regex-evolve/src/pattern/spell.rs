//! How each dialect spells one character or one class.

use super::Dialect;
use super::charset::{CharSet, DIGIT, LOWER, NEWLINE, SPACE, UPPER, WORD, ascii_range};

const FIRST_ASTRAL: char = '\u{10000}';
const SURROGATE_PAIR: &str = r"[\uD800-\uDBFF][\uDC00-\uDFFF]";

/// A dialect, and whether its flags make `\d`, `\w`, `\s` and `\b` mean ASCII.
#[derive(Clone, Copy)]
pub(super) struct Spelling {
    pub(super) dialect: Dialect,
    pub(super) ascii_mode: bool,
    /// Whether the flag `x` is on, so that a bare space is layout and `#` opens a comment.
    pub(super) spaced_out: bool,
}

impl Spelling {
    /// An atom that matches one member of `set`; in JavaScript, one UTF-16 unit.
    pub(super) fn class(self, set: &CharSet) -> String {
        if let Some(character) = set.as_single() {
            let special = r"\.+*?()|[]{}^$".contains(character);
            return self.character(character, special);
        }
        let negated = set.contains(char::MAX);
        let listed = if negated {
            set.complement()
        } else {
            set.clone()
        };
        if listed.is_empty() {
            return if negated { r"[\s\S]" } else { r"[^\s\S]" }.to_owned();
        }
        if negated && listed == CharSet::of_ascii(NEWLINE) && self.dialect != Dialect::JavaScript {
            return ".".to_owned();
        }
        match (self.members(&listed).as_str(), negated) {
            (short @ (r"\d" | r"\w" | r"\s"), false) => short.to_owned(),
            (short @ (r"\d" | r"\w" | r"\s"), true) => short.to_uppercase(),
            (members, false) => format!("[{members}]"),
            (members, true) => format!("[^{members}]"),
        }
    }

    /// A JavaScript atom that takes both halves of a character beyond U+FFFF or neither.
    pub(super) fn class_with_pairs(self, set: &CharSet) -> String {
        let astral = CharSet::of_ranges([(FIRST_ASTRAL, char::MAX)]);
        let outside = set.complement();
        if !outside.intersects(&astral) {
            let members = self.members(&outside);
            return format!(r"(?:{SURROGATE_PAIR}|[^\uD800-\uDFFF{members}])");
        }
        let mut branches = Vec::new();
        let basic = outside.union(&astral).complement();
        if !basic.is_empty() {
            branches.push(self.class(&basic));
        }
        for &(first, last) in set.wide().iter().filter(|range| range.1 >= FIRST_ASTRAL) {
            let (first, last) = (surrogates(first.max(FIRST_ASTRAL)), surrogates(last));
            let mut push = |high, low| branches.push(format!("{}{}", units(high), units(low)));
            if first.0 == last.0 {
                push((first.0, first.0), (first.1, last.1));
                continue;
            }
            push((first.0, first.0), (first.1, 0xDFFF));
            if first.0 + 1 < last.0 {
                push((first.0 + 1, last.0 - 1), (0xDC00, 0xDFFF));
            }
            push((last.0, last.0), (0xDC00, last.1));
        }
        format!("(?:{})", branches.join("|"))
    }

    /// What goes between a class's brackets.
    fn members(self, set: &CharSet) -> String {
        let mut out = String::new();
        let mut rest = set.ascii();
        let space_is_ascii = self.ascii_mode && self.dialect != Dialect::JavaScript;
        for (group, spelling, allowed) in [
            (WORD, r"\w", self.ascii_mode),
            (DIGIT, r"\d", self.ascii_mode),
            (SPACE, r"\s", space_is_ascii),
            // Rust's `\s` is Unicode's, and its ASCII `\S` is refused for text.
            (SPACE, "[:space:]", self.dialect == Dialect::Rust),
            (UPPER, "A-Z", true),
            (LOWER, "a-z", true),
            (DIGIT, "0-9", true),
        ] {
            if allowed && rest & group == group {
                out.push_str(spelling);
                rest &= !group;
            }
        }
        for &(first, last) in set.wide() {
            if self.dialect == Dialect::JavaScript && first <= '\u{d7ff}' && last >= '\u{e000}' {
                self.push_range(&mut out, first, '\u{d7ff}');
                self.push_range(&mut out, '\u{e000}', last);
            } else {
                self.push_range(&mut out, first, last);
            }
        }
        let has_hyphen = rest >> b'-' & 1 == 1;
        rest &= !(1 << b'-');
        while rest != 0 {
            let first = rest.trailing_zeros() as u8;
            let run = (rest >> first).trailing_ones() as u8;
            // A range of punctuation hides what is in it.
            let as_range = run >= 4 && (first.is_ascii_alphanumeric() || first.is_ascii_control());
            let last = if as_range { first + (run - 1) } else { first };
            self.push_range(&mut out, first.into(), last.into());
            rest &= !ascii_range(first, last);
        }
        if has_hyphen {
            out.push('-');
        }
        out
    }

    fn push_range(self, out: &mut String, first: char, last: char) {
        let member = |character| self.character(character, r"\[]^".contains(character));
        out.push_str(&member(first));
        if first != last {
            out.push('-');
            out.push_str(&member(last));
        }
    }

    fn character(self, character: char, special: bool) -> String {
        let code = character as u32;
        let visible = character.is_ascii_graphic() || character.escape_debug().len() == 1;
        match (character, self.dialect) {
            ('\t', _) => r"\t".to_owned(),
            ('\n', _) => r"\n".to_owned(),
            ('\r', _) => r"\r".to_owned(),
            ('/', Dialect::JavaScript) => r"\/".to_owned(),
            (' ' | '#', _) if self.spaced_out => format!(r"\{character}"),
            _ if special => format!(r"\{character}"),
            _ if visible => character.to_string(),
            _ if code < 0x100 => format!(r"\x{code:02X}"),
            (_, Dialect::Rust | Dialect::Pcre) => format!(r"\x{{{code:X}}}"),
            _ if character < FIRST_ASTRAL => format!(r"\u{code:04X}"),
            _ => format!(r"\U{code:08X}"),
        }
    }
}

/// Whether a set holds characters that take two UTF-16 units.
pub(super) fn has_astral(set: &CharSet) -> bool {
    set.wide()
        .last()
        .is_some_and(|&(_, last)| last >= FIRST_ASTRAL)
}

fn surrogates(character: char) -> (u16, u16) {
    let mut pair = [0; 2];
    character.encode_utf16(&mut pair);
    (pair[0], pair[1])
}

fn units((first, last): (u16, u16)) -> String {
    if first == last {
        format!(r"\u{first:04X}")
    } else {
        format!(r"[\u{first:04X}-\u{last:04X}]")
    }
}
