//! Text analysis: words, stems and stop words.

mod language;
mod split;
mod stems;

pub use language::Language;
pub(crate) use split::Gap;

use arrayvec::ArrayVec;
use split::Splitter;
use stems::Stems;

use crate::features::{has_digit, hash_of};

/// How many words are split off before their stems are looked up.
const BATCH: usize = 32;

/// A way to read words off a text. Implement it to bring your own word segmenter or stemmer to a
/// [`StandardExtractor`](crate::StandardExtractor).
pub trait Analysis: Send + Sync {
    /// Calls `visit` with every word in order, stop words too.
    fn for_each_word(&self, text: &str, visit: impl FnMut(Word<'_>));

    /// The stems of a text's words, in order, without stop words.
    fn terms(&self, text: &str) -> Vec<String> {
        let mut terms = Vec::new();
        self.for_each_word(text, |word| {
            if !word.is_stop {
                terms.push(word.stem.to_owned());
            }
        });
        terms
    }
}

/// The standard [`Analysis`]: lower-case words, with one language's stems and stop words.
///
/// A word is a run of letters and digits. In scripts written without spaces (Chinese, Japanese,
/// Thai, Lao, Khmer, Burmese) each character counts as a word.
///
/// ```
/// use page_features::{Analysis, Analyzer, Language};
///
/// let analyzer = Analyzer::new(Language::English);
/// assert_eq!(analyzer.terms("The Lectures of CS101"), ["lectur", "cs101"]);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Analyzer {
    language: Language,
}

/// One word of a text, as an [`Analysis`] reads it.
#[derive(Clone, Copy, Debug)]
pub struct Word<'a> {
    written: &'a str,
    stem: &'a str,
    is_stop: bool,
    start: usize,
    pub(crate) gap: Gap,
    /// Of the stem.
    pub(crate) hash: u64,
    pub(crate) has_digit: bool,
}

impl Analyzer {
    /// An analyzer with this language's stemmer and stop words.
    pub fn new(language: Language) -> Self {
        Self { language }
    }

    /// The language it was made for.
    pub fn language(&self) -> Language {
        self.language
    }
}

impl Analysis for Analyzer {
    #[inline]
    fn for_each_word(&self, text: &str, mut visit: impl FnMut(Word<'_>)) {
        let mut stems = Stems::borrow(self.language);
        let mut splitter = Splitter::new(text);
        let mut batch = ArrayVec::<_, BATCH>::new();
        loop {
            batch.clear();
            batch.extend(std::iter::from_fn(|| splitter.next()).take(BATCH));
            stems.prefetch(&batch);
            for place in &batch {
                let written = &text[place.start..place.end];
                let stem = stems.get(written, place.hash);
                visit(Word {
                    written,
                    stem: stem.text,
                    is_stop: stem.is_stop,
                    start: place.start,
                    gap: place.gap,
                    hash: stem.hash,
                    has_digit: stem.has_digit,
                });
            }
            if !batch.is_full() {
                return;
            }
        }
    }
}

impl<'a> Word<'a> {
    /// The word `written` at byte offset `start` of its text, for an [`Analysis`] of your own.
    /// A stem should hold no space.
    pub fn new(start: usize, written: &'a str, stem: &'a str, is_stop: bool) -> Self {
        Self {
            written,
            stem,
            is_stop,
            start,
            gap: Gap::Space,
            hash: hash_of(stem),
            has_digit: has_digit(stem),
        }
    }

    /// The word as the text has it.
    #[inline]
    pub fn written(&self) -> &'a str {
        self.written
    }

    /// Its stem, in lower case. Stop words, and words with digits, are their own stems.
    #[inline]
    pub fn stem(&self) -> &'a str {
        self.stem
    }

    /// Whether it is one of the language's stop words.
    #[inline]
    pub fn is_stop(&self) -> bool {
        self.is_stop
    }

    /// The byte offset at which it starts in the text.
    #[inline]
    pub fn start(&self) -> usize {
        self.start
    }
}
