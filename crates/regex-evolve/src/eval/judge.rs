use super::Corpus;
use crate::Span;

/// What an extracted span is, held against the marked ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verdict {
    /// It is the marked span with this index.
    Right(usize),
    Wrong,
    Unknown,
}

/// Judges a corpus's extracted spans, which must come in order.
pub(crate) struct Judge<'a> {
    marked: &'a [Span],
    unknown: &'a [Span],
    passed: usize,
}

impl<'a> Judge<'a> {
    pub(crate) fn new(corpus: &'a Corpus) -> Self {
        Self {
            marked: corpus.marked(),
            unknown: corpus.unknown(),
            passed: 0,
        }
    }

    #[inline(always)]
    pub(crate) fn verdict(&mut self, span: &Span) -> Verdict {
        while let Some(marked) = self.marked.get(self.passed) {
            if marked == span {
                self.passed += 1;
                return Verdict::Right(self.passed - 1);
            } else if marked.start >= span.end {
                break;
            } else if marked.end > span.start {
                return Verdict::Wrong;
            }
            self.passed += 1;
        }
        while let [range, later @ ..] = self.unknown {
            if range.end >= span.end {
                return if range.start <= span.start {
                    Verdict::Unknown
                } else {
                    Verdict::Wrong
                };
            }
            self.unknown = later;
        }
        Verdict::Wrong
    }

    /// How many marked spans are behind the scan, found or not.
    pub(crate) fn passed(&self) -> usize {
        self.passed
    }
}
