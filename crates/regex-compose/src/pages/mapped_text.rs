//! Searchable text whose every character knows where it stands in the source.

use std::ops::Range;

use super::markup::Markup;
use crate::{Document, View};

/// How far from a value the ends of its line are looked for.
const MAX_LINE_BYTES: usize = 2000;

pub(super) struct MappedText {
    pub view: View,
    pub text: String,
    /// For each byte of the text, its character's bytes in the source. Empty where unknown.
    origins: Vec<[u32; 2]>,
}

fn narrow(range: &Range<usize>) -> [u32; 2] {
    [range.start, range.end].map(|offset| u32::try_from(offset).unwrap_or(u32::MAX))
}

impl MappedText {
    /// The visible text, lined up with the source. The blocks keep the two from drifting apart.
    pub fn visible(document: &Document<'_>, markup: &Markup<'_>) -> Self {
        let text = document.text;
        let mut origins = vec![[0, 0]; text.len()];
        let mut anchors: Vec<(usize, usize)> = (document.blocks.iter())
            .map(|block| (block.range(View::Html), block.range(View::Text)))
            .flat_map(|(source, text)| [(source.start, text.start), (source.end, text.end)])
            .filter(|&(_, offset)| text.is_char_boundary(offset))
            .collect();
        anchors.sort_unstable();
        let mut anchors = anchors.into_iter().peekable();
        let mut cursor = 0;
        for (run, _) in markup.runs() {
            while let Some((_, offset)) = anchors.next_if(|&(source, _)| source <= run.start) {
                cursor = offset;
            }
            for (bytes, origin) in line_up(text, cursor, markup.characters(run)) {
                cursor = bytes.end;
                origins[bytes].fill(narrow(&origin));
            }
        }
        let mut last_end = 0;
        for (offset, origin) in origins.iter_mut().enumerate() {
            if document.source.is_none() {
                *origin = narrow(&(offset..offset + 1));
            } else if origin[1] == 0 {
                *origin = [last_end, last_end];
            }
            last_end = origin[1];
        }
        Self {
            view: View::Text,
            text: text.to_owned(),
            origins,
        }
    }

    /// The source with its entities decoded, and each tag and each run of text on a line.
    pub fn source(markup: &Markup<'_>) -> Self {
        let mut mapped = Self {
            view: View::Html,
            text: String::new(),
            origins: Vec::new(),
        };
        for piece in markup.runs().flat_map(<[_; 2]>::from) {
            let end = piece.end;
            for (character, origin) in markup.characters(piece) {
                if !character.is_whitespace() {
                    mapped.push(character, &origin);
                } else if !mapped.text.ends_with([' ', '\n']) {
                    mapped.push(' ', &origin);
                }
            }
            mapped.push('\n', &(end..end));
        }
        mapped
    }

    fn push(&mut self, character: char, origin: &Range<usize>) {
        self.text.push(character);
        self.origins.resize(self.text.len(), narrow(origin));
    }

    /// Where a span, which is not empty, stands in the source.
    pub fn origin(&self, span: &Range<usize>) -> Range<usize> {
        let start = self.origins[span.start][0];
        start as usize..self.origins[span.end - 1][1].max(start) as usize
    }

    /// The source between the character at `offset` and the last one before it that shows.
    pub fn source_before(&self, offset: usize) -> Range<usize> {
        let last = self.text[..offset].trim_end().len().checked_sub(1);
        last.map_or(0, |last| self.origins[last][1] as usize)..self.origins[offset][0] as usize
    }

    /// The line around `span`, without white space at its ends, and cut short if it is very long.
    pub fn line(&self, span: &Range<usize>) -> Range<usize> {
        let from = self
            .text
            .ceil_char_boundary(span.start.saturating_sub(MAX_LINE_BYTES));
        let to = self.text.floor_char_boundary(span.end + MAX_LINE_BYTES);
        let before = self.text[from..span.start]
            .rsplit('\n')
            .next()
            .unwrap_or_default();
        let after = self.text[span.end..to]
            .split('\n')
            .next()
            .unwrap_or_default();
        span.start - before.trim_start().len()..span.end + after.trim_end().len()
    }

    /// The lines that are not blank, without white space at their ends.
    pub fn lines(&self) -> impl Iterator<Item = Range<usize>> {
        let lines = self.text.split_inclusive('\n').scan(0, |end, line| {
            *end += line.len();
            let start = *end - line.trim_start().len();
            Some(start..start + line.trim().len())
        });
        lines.filter(|line| !line.is_empty())
    }
}

/// Pairs a run's characters with those of the text from `cursor` on. A run that is not there, because
/// it is hidden, gives no pairs.
fn line_up(
    text: &str,
    mut cursor: usize,
    run: Vec<(char, Range<usize>)>,
) -> Vec<(Range<usize>, Range<usize>)> {
    let mut pairs = Vec::new();
    for (character, origin) in run
        .into_iter()
        .filter(|(character, _)| !character.is_whitespace())
    {
        let rest = text[cursor..].trim_start();
        if rest.starts_with(character) {
            let start = text.len() - rest.len();
            cursor = start + character.len_utf8();
            pairs.push((start..cursor, origin));
        } else if character.is_alphanumeric() {
            return Vec::new();
        }
    }
    pairs
}
