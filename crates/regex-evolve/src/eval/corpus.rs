use std::sync::atomic::{AtomicU64, Ordering};

use super::bitmap::{BLOCK_BITS, Bitmap};
use crate::pattern::charset::{DIGIT, LOWER, UPPER, WORD};
use crate::pattern::node::Anchor;
use crate::{Example, Span};

/// Names a bitmap: one of the corpus's, or past those, one that an evaluator made.
/// Each ASCII character's is its code.
pub(super) type Id = u32;

pub(super) const NOWHERE: Id = 128;
pub(super) const EVERYWHERE: Id = 129;
pub(super) const ANY_CHARACTER: Id = 130;
pub(super) const BEYOND_ASCII: Id = 131;
pub(super) const GROUPS: [(u128, Id); 3] = [(DIGIT, 132), (UPPER, 133), (LOWER, 134)];
const FIRST_ANCHOR: Id = 135;
pub(super) const FIRST_MADE: Id = FIRST_ANCHOR + 4;

pub(super) fn anchor_id(anchor: Anchor) -> Id {
    FIRST_ANCHOR + anchor as Id
}

/// Examples laid end to end and indexed, for an [`Evaluator`](crate::Evaluator) to search.
///
/// It takes about 25 bytes for each character, and threads can share it.
#[derive(Debug)]
pub struct Corpus {
    /// Tells an evaluator whether its cache belongs to this corpus.
    pub(super) identity: u64,
    examples: Vec<Example>,
    /// The character at each position. The end of an example is a position with none.
    characters: Vec<Option<char>>,
    /// The position at which each example starts.
    starts: Vec<usize>,
    /// For each character beyond ASCII, its position and the extra bytes up to and including it.
    wide: Vec<(usize, usize)>,
    marked: Vec<Span>,
    unknown: Vec<Span>,
    pub(super) bitmaps: Vec<Bitmap>,
}

impl Corpus {
    /// Copies and indexes the examples.
    pub fn new(examples: &[Example]) -> Self {
        static CORPORA: AtomicU64 = AtomicU64::new(1);
        let mut corpus = Self {
            identity: CORPORA.fetch_add(1, Ordering::Relaxed),
            examples: examples.to_vec(),
            characters: Vec::new(),
            starts: Vec::new(),
            wide: Vec::new(),
            marked: Vec::new(),
            unknown: Vec::new(),
            bitmaps: Vec::new(),
        };
        for example in examples {
            corpus.append(example);
        }
        corpus.bitmaps = corpus.index();
        corpus
    }

    /// The examples that it was built from, in their order.
    pub fn examples(&self) -> &[Example] {
        &self.examples
    }

    fn append(&mut self, example: &Example) {
        let start = self.characters.len();
        self.starts.push(start);
        for character in example.text().chars() {
            if !character.is_ascii() {
                let extra = self.wide.last().map_or(0, |wide| wide.1) + character.len_utf8() - 1;
                self.wide.push((self.characters.len(), extra));
            }
            self.characters.push(Some(character));
        }
        self.characters.push(None);
        self.marked.extend(positions(
            example.text(),
            start,
            example.spans().iter().cloned(),
        ));
        self.unknown.extend(positions(
            example.text(),
            start,
            example.unknown().iter().cloned(),
        ));
    }

    fn index(&self) -> Vec<Bitmap> {
        let mut bitmaps = vec![Bitmap::new(self.bits()); FIRST_MADE as usize];
        let is_in = |set: u128, character: Option<char>| {
            character
                .is_some_and(|character| character.is_ascii() && set >> character as u32 & 1 == 1)
        };
        let mut previous = None;
        for (position, &character) in self.characters.iter().enumerate() {
            let mut insert = |id: Id| bitmaps[id as usize].insert(self.flip(position));
            insert(EVERYWHERE);
            if let Some(character) = character {
                insert(ANY_CHARACTER);
                insert(if character.is_ascii() {
                    character as Id
                } else {
                    BEYOND_ASCII
                });
            }
            if let Some(&(_, id)) = GROUPS.iter().find(|group| is_in(group.0, character)) {
                insert(id);
            }
            for (neighbour, anchor) in [(previous, Anchor::LineStart), (character, Anchor::LineEnd)]
            {
                if neighbour.is_none_or(|neighbour| neighbour == '\n') {
                    insert(anchor_id(anchor));
                }
            }
            let same = is_in(WORD, previous) == is_in(WORD, character);
            insert(anchor_id(if same {
                Anchor::NotWordBoundary
            } else {
                Anchor::WordBoundary
            }));
            previous = character;
        }
        bitmaps
    }

    pub(super) fn bits(&self) -> usize {
        BLOCK_BITS + self.characters.len()
    }

    /// A position's bit, or a bit's position.
    #[inline]
    pub(super) fn flip(&self, index: usize) -> usize {
        self.bits() - 1 - index
    }

    pub(crate) fn characters(&self) -> &[Option<char>] {
        &self.characters
    }

    /// The marked spans of all examples, as positions.
    pub(crate) fn marked(&self) -> &[Span] {
        &self.marked
    }

    pub(super) fn unknown(&self) -> &[Span] {
        &self.unknown
    }

    /// Each character beyond ASCII, with its position.
    pub(super) fn wide_characters(&self) -> impl Iterator<Item = (usize, char)> {
        self.wide
            .iter()
            .filter_map(|&(position, _)| Some((position, self.characters[position]?)))
    }

    /// The example that holds a range of positions, and the range as bytes of its text.
    pub(super) fn locate(&self, positions: &Span) -> (usize, Span) {
        let example = self
            .starts
            .partition_point(|&start| start <= positions.start)
            - 1;
        let bytes_before = |position: usize| {
            let wide = &self.wide[..self.wide.partition_point(|wide| wide.0 < position)];
            position + wide.last().map_or(0, |wide| wide.1)
        };
        let base = bytes_before(self.starts[example]);
        (
            example,
            bytes_before(positions.start) - base..bytes_before(positions.end) - base,
        )
    }
}

/// Ordered byte ranges of a text that starts at position `start`, as positions.
fn positions(
    text: &str,
    start: usize,
    ranges: impl Iterator<Item = Span>,
) -> impl Iterator<Item = Span> {
    let (mut byte, mut position) = (0, start);
    let mut advance = move |to: usize| {
        position += text[byte..to].chars().count();
        byte = to;
        position
    };
    ranges.map(move |range| advance(range.start)..advance(range.end))
}
