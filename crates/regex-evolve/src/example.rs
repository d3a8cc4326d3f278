use std::collections::HashMap;
use std::ops::Range;

use crate::Error;

/// A range of bytes in a text.
pub type Span = Range<usize>;

/// A text with the spans that a pattern must extract from it.
///
/// Whatever is not marked must not be extracted, unless it is declared
/// [unknown](Self::with_unknown).
///
/// ```
/// use regex_evolve::Example;
///
/// let by_offset = Example::new("Tel: 555-0100", [5..13])?;
/// let by_value = Example::from_values("Tel: 555-0100", ["555-0100"])?;
/// assert_eq!(by_offset, by_value);
/// # Ok::<(), regex_evolve::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Example {
    text: String,
    spans: Vec<Span>,
    unknown: Vec<Span>,
    whole: bool,
}

impl Example {
    /// Marks byte ranges of `text`, in any order. A range given twice counts once.
    ///
    /// # Errors
    ///
    /// If a span is empty, leaves the text, splits a character or overlaps another.
    pub fn new(
        text: impl Into<String>,
        spans: impl IntoIterator<Item = Span>,
    ) -> Result<Self, Error> {
        let text = text.into();
        let mut spans: Vec<Span> = spans.into_iter().collect();
        for span in &spans {
            check_bounds(span, text.len())?;
            check_boundaries(span, &text)?;
        }
        spans.sort_by_key(|span| (span.start, span.end));
        spans.dedup();
        if let Some(pair) = spans.windows(2).find(|pair| pair[0].end > pair[1].start) {
            return Err(Error::OverlappingSpans {
                first: text[pair[0].clone()].to_owned(),
                second: text[pair[1].clone()].to_owned(),
            });
        }
        Ok(Self {
            text,
            spans,
            unknown: Vec::new(),
            whole: false,
        })
    }

    /// Marks ranges counted in Unicode characters, as annotation tools and Python count them.
    ///
    /// # Errors
    ///
    /// If a span is empty, leaves the text or overlaps another.
    pub fn from_char_offsets(
        text: impl Into<String>,
        spans: impl IntoIterator<Item = Range<usize>>,
    ) -> Result<Self, Error> {
        let text = text.into();
        let offsets: Vec<usize> = text
            .char_indices()
            .map(|(at, _)| at)
            .chain([text.len()])
            .collect();
        let spans = spans.into_iter().map(|span| {
            check_bounds(&span, offsets.len() - 1)?;
            Ok(offsets[span.start]..offsets[span.end])
        });
        Self::new(text, spans.collect::<Result<Vec<_>, Error>>()?)
    }

    /// Marks every occurrence of each value.
    ///
    /// An occurrence inside a longer word or number (`12` in `2012`) counts only if the value has
    /// no other, and one inside a longer value does not count.
    ///
    /// # Errors
    ///
    /// If a value is empty or not in the text, or if two values overlap.
    pub fn from_values<V: AsRef<str>>(
        text: impl Into<String>,
        values: impl IntoIterator<Item = V>,
    ) -> Result<Self, Error> {
        let text = text.into();
        let mut spans = Vec::new();
        for value in values {
            spans.extend(occurrences(&text, value.as_ref())?);
        }
        spans.sort_by_key(|span| (span.start, std::cmp::Reverse(span.end)));
        spans.dedup_by(|later, earlier| later.end <= earlier.end);
        Self::new(text, spans)
    }

    /// A string that the pattern must match from end to end.
    ///
    /// When all examples are whole strings, the learned pattern is anchored with `^` and `$`.
    ///
    /// # Errors
    ///
    /// If the string is empty.
    pub fn matching(text: impl Into<String>) -> Result<Self, Error> {
        let text = text.into();
        let all = 0..text.len();
        Ok(Self {
            whole: true,
            ..Self::new(text, [all])?
        })
    }

    /// A string in which the pattern must match nothing.
    pub fn rejecting(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            spans: Vec::new(),
            unknown: Vec::new(),
            whole: true,
        }
    }

    /// Declares byte ranges where a match is neither right nor wrong.
    ///
    /// A match is ignored if it lies inside these ranges and touches no marked span.
    ///
    /// # Errors
    ///
    /// If a range leaves the text or splits a character.
    pub fn with_unknown(mut self, ranges: impl IntoIterator<Item = Span>) -> Result<Self, Error> {
        for range in ranges.into_iter().filter(|range| !range.is_empty()) {
            check_bounds(&range, self.text.len())?;
            check_boundaries(&range, &self.text)?;
            self.unknown.push(range);
        }
        self.unknown.sort_by_key(|range| range.start);
        self.unknown.dedup_by(|later, earlier| {
            let touches = later.start <= earlier.end;
            if touches {
                earlier.end = earlier.end.max(later.end);
            }
            touches
        });
        Ok(self)
    }

    /// Declares the spans a sample: all the rest of the text is unknown, not negative.
    #[must_use]
    pub fn partly_marked(mut self) -> Self {
        self.unknown = std::iter::once(0..self.text.len()).collect();
        self
    }

    /// The whole text, which the spans are byte ranges of.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The marked spans, in order.
    pub fn spans(&self) -> &[Span] {
        &self.spans
    }

    /// The text of each marked span, in order.
    pub fn values(&self) -> impl Iterator<Item = &str> {
        self.spans.iter().map(|span| &self.text[span.clone()])
    }

    /// The ranges where a match is neither right nor wrong, in order and merged.
    pub fn unknown(&self) -> &[Span] {
        &self.unknown
    }

    /// Whether the example was made by [`matching`](Self::matching) or [`rejecting`](Self::rejecting).
    pub fn is_whole_string(&self) -> bool {
        self.whole
    }

    /// Checks that a list of examples can be learned from. Learners call this first.
    ///
    /// # Errors
    ///
    /// [`Error::NoSpans`] if nothing is marked, and [`Error::Contradiction`] if two examples have
    /// one text and disagree about it.
    pub fn check_all(examples: &[Example]) -> Result<(), Error> {
        let mut by_text: HashMap<&str, Vec<usize>> = HashMap::new();
        for (second, example) in examples.iter().enumerate() {
            let earlier = by_text.entry(&example.text).or_default();
            if let Some(&first) = earlier.iter().find(|&&first| {
                examples[first].forbids_any(example) || example.forbids_any(&examples[first])
            }) {
                return Err(Error::Contradiction { first, second });
            }
            if earlier.iter().all(|&first| examples[first] != *example) {
                earlier.push(second);
            }
        }
        if examples.iter().all(|example| example.spans.is_empty()) {
            return Err(Error::NoSpans);
        }
        Ok(())
    }

    fn forbids_any(&self, other: &Example) -> bool {
        other
            .spans
            .iter()
            .any(|span| self.is_right(span) == Some(false))
    }

    /// Whether extracting `span` is right, or `None` where nobody knows.
    pub(crate) fn is_right(&self, span: &Span) -> Option<bool> {
        let next = self
            .spans
            .partition_point(|marked| marked.end <= span.start);
        if let Some(marked) = self
            .spans
            .get(next)
            .filter(|marked| marked.start < span.end)
        {
            return Some(marked == span);
        }
        let next = self.unknown.partition_point(|range| range.end < span.end);
        match self.unknown.get(next) {
            Some(range) if range.start <= span.start => None,
            _ => Some(false),
        }
    }
}

fn check_bounds(&Range { start, end }: &Span, length: usize) -> Result<(), Error> {
    if start.max(end) > length {
        Err(Error::SpanOutsideText { start, end, length })
    } else if start >= end {
        Err(Error::EmptySpan { start, end })
    } else {
        Ok(())
    }
}

fn check_boundaries(span: &Span, text: &str) -> Result<(), Error> {
    match [span.start, span.end]
        .into_iter()
        .find(|&at| !text.is_char_boundary(at))
    {
        Some(offset) => Err(Error::InsideCharacter { offset }),
        None => Ok(()),
    }
}

fn occurrences(text: &str, value: &str) -> Result<Vec<Span>, Error> {
    if value.is_empty() {
        return Err(Error::EmptySpan { start: 0, end: 0 });
    }
    let splits_word = |at: usize| {
        text[..at].ends_with(char::is_alphanumeric) && text[at..].starts_with(char::is_alphanumeric)
    };
    let (inside, alone): (Vec<Span>, Vec<Span>) = text
        .match_indices(value)
        .map(|(at, _)| at..at + value.len())
        .partition(|span| splits_word(span.start) || splits_word(span.end));
    match (alone.is_empty(), inside.is_empty()) {
        (false, _) => Ok(alone),
        (true, false) => Ok(inside),
        (true, true) => Err(Error::ValueNotFound {
            value: value.to_owned(),
        }),
    }
}
