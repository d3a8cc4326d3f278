/// What can go wrong with examples, patterns and learning.
///
/// Offsets are in the unit that the failing call was given: bytes or characters.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A span reaches past the end of its text.
    #[error("the span {start}..{end} is outside the text, whose length is {length}")]
    #[non_exhaustive]
    SpanOutsideText {
        /// Where the span starts.
        start: usize,
        /// Where the span ends.
        end: usize,
        /// The length of the text.
        length: usize,
    },
    /// A span does not end after it starts.
    #[error("the span {start}..{end} is empty: it must end after it starts")]
    #[non_exhaustive]
    EmptySpan {
        /// Where the span starts.
        start: usize,
        /// Where the span ends.
        end: usize,
    },
    /// A byte offset lies inside a character.
    #[error("the byte offset {offset} is inside a character")]
    #[non_exhaustive]
    InsideCharacter {
        /// The offset.
        offset: usize,
    },
    /// Two spans of one example share a character, so no pattern can extract both.
    #[error("the spans {first:?} and {second:?} overlap")]
    #[non_exhaustive]
    OverlappingSpans {
        /// The text of the earlier span.
        first: String,
        /// The text of the later span.
        second: String,
    },
    /// A value does not occur in the text that it was said to come from.
    #[error("the value {value:?} is not in its text")]
    #[non_exhaustive]
    ValueNotFound {
        /// The value.
        value: String,
    },
    /// No example marks anything.
    #[error("no example has a span to learn from")]
    NoSpans,
    /// Two examples have the same text, and one marks what the other forbids.
    #[error("the examples at index {first} and {second} have the same text but different spans")]
    #[non_exhaustive]
    Contradiction {
        /// The index of the earlier example.
        first: usize,
        /// The index of the later example.
        second: usize,
    },
    /// A regex is malformed, too large, or means different things to different engines.
    #[error("bad pattern `{pattern}`: {reason}")]
    #[non_exhaustive]
    BadPattern {
        /// The regex as written, cut short if it is long.
        pattern: String,
        /// What is wrong with it.
        reason: String,
    },
    /// An alphabet holds something that is not a regex.
    #[error("line {line}: bad atom `{atom}`: {reason}")]
    #[non_exhaustive]
    BadAtom {
        /// The atom's line or place in its list, from 1.
        line: usize,
        /// The atom as written.
        atom: String,
        /// What is wrong with it.
        reason: String,
    },
    /// An alphabet has no atom that matches a character.
    #[error("the alphabet has no atoms")]
    EmptyAlphabet,
    /// The fitness rejected every candidate.
    #[error("no candidate was an acceptable pattern")]
    NothingFound,
    /// A search's settings are out of range, or its threads could not start.
    #[error(transparent)]
    Evolution(#[from] ga_core::Error),
    /// A name is not that of a [`Dialect`](crate::Dialect).
    #[error("unknown dialect `{name}`: choose rust, python, javascript or pcre")]
    #[non_exhaustive]
    UnknownDialect {
        /// The name.
        name: String,
    },
}
