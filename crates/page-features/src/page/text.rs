//! The visible text, with its zones and line breaks.

use std::ops::Range;

use super::Span;
use crate::{Zone, ZoneSet};

#[derive(Clone, Default)]
pub(super) struct Text {
    text: String,
    /// Where each set of zones starts to hold.
    changes: Vec<(u32, ZoneSet)>,
    pub(super) breaks: Vec<Break>,
    space_due: bool,
    zones: ZoneSet,
    open: [u32; Zone::ALL.len()],
}

/// A line end that no block accounts for: `<br>`, `<hr>`, or a newline in `<pre>`.
#[derive(Clone, Copy)]
pub(super) struct Break {
    pub(super) text: u32,
    pub(super) source: Span,
    /// It ended a line that had no text.
    pub(super) blank: bool,
}

impl Text {
    pub(super) fn as_str(&self) -> &str {
        &self.text
    }

    pub(super) fn len(&self) -> usize {
        self.text.len()
    }

    pub(super) fn zones(&self) -> ZoneSet {
        self.zones
    }

    /// The range without the separators at its ends, which belong to its neighbours.
    pub(super) fn trim(&self, range: Range<usize>) -> Range<usize> {
        let end = range.end.min(self.len());
        let rest = self.text[range.start.min(end)..end].trim_ascii_start();
        let start = end - rest.len();
        start..start + rest.trim_ascii_end().len()
    }

    pub(super) fn slice(&self, range: Range<usize>) -> &str {
        &self.text[self.trim(range)]
    }

    pub(super) fn runs(&self) -> impl Iterator<Item = (Range<usize>, ZoneSet)> {
        let starts = self.changes.iter().map(|&(start, _)| start as usize);
        let ends = starts.skip(1).chain([self.len()]);
        (self.changes.iter().zip(ends)).map(|(&(start, zones), end)| (start as usize..end, zones))
    }

    pub(super) fn in_zone(&self, zone: Zone) -> Vec<&str> {
        let mut joined: Vec<Range<usize>> = Vec::new();
        for (run, _) in self.runs().filter(|(_, zones)| zones.contains(zone)) {
            match joined.last_mut() {
                Some(last) if last.end == run.start => last.end = run.end,
                _ => joined.push(run),
            }
        }
        joined.into_iter().map(|run| self.slice(run)).collect()
    }

    pub(super) fn enter(&mut self, zone: Zone) {
        self.open[zone as usize] += 1;
        if self.open[zone as usize] == 1 {
            self.zones.toggle(zone);
        }
    }

    pub(super) fn leave(&mut self, zone: Zone) {
        self.open[zone as usize] -= 1;
        if self.open[zone as usize] == 0 {
            self.zones.toggle(zone);
        }
    }

    /// Adds text, collapsing its white space.
    pub(super) fn push(&mut self, text: &str) {
        let bytes = text.as_bytes();
        let (mut start, mut at) = (0, 0);
        while let Some(&byte) = bytes.get(at) {
            // Plain words and the single spaces between them are copied in one piece.
            let next_is_plain = || bytes.get(at + 1).is_some_and(u8::is_ascii_graphic);
            if byte.is_ascii_graphic() || (byte == b' ' && at > start && next_is_plain()) {
                at += 1;
                continue;
            }
            let Some(c) = text[at..].chars().next() else {
                break;
            };
            let is_space = c.is_whitespace() || c.is_control();
            // A soft hyphen, zero-width space, word joiner or stray mark does not part a word.
            if is_space || matches!(c, '\u{ad}' | '\u{200b}' | '\u{2060}' | '\u{feff}') {
                self.push_words(&text[start..at]);
                self.space_due |= is_space;
                start = at + c.len_utf8();
            }
            at += c.len_utf8();
        }
        self.push_words(&text[start..]);
    }

    fn push_words(&mut self, words: &str) {
        if words.is_empty() {
            return;
        }
        if std::mem::take(&mut self.space_due) && !self.at_line_start() {
            self.text.push(' ');
        }
        if self.changes.last().is_none_or(|&(_, z)| z != self.zones) {
            self.changes.push((self.len() as u32, self.zones));
        }
        self.text.push_str(words);
    }

    pub(super) fn end_word(&mut self) {
        self.space_due = true;
    }

    pub(super) fn end_line(&mut self) {
        if !self.at_line_start() {
            self.text.push('\n');
        }
    }

    /// Ends the line even if it is empty, but never leaves two blank lines.
    pub(super) fn break_line(&mut self, source: Range<usize>) {
        let blank = self.at_line_start();
        self.breaks.push(Break {
            text: self.len() as u32,
            source: Span::new(source),
            blank,
        });
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
    }

    pub(super) fn finish(&mut self) {
        self.text.truncate(self.text.trim_ascii_end().len());
    }

    fn at_line_start(&self) -> bool {
        self.text.is_empty() || self.text.ends_with('\n')
    }
}
