use std::{io, path::PathBuf};

use crate::View;

/// What can go wrong with examples, rules and wrappers.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A pattern or an example is bad, or the search for a pattern failed.
    #[error(transparent)]
    Evolve(#[from] regex_evolve::Error),
    /// Two examples have the same text, and one marks what the other does not.
    #[error(
        "this example contradicts the one at line {other_line}, which has the same text but differs on `{label}`"
    )]
    #[non_exhaustive]
    Contradiction {
        /// The label that they disagree on.
        label: String,
        /// The line of the earlier example.
        other_line: usize,
    },
    /// A copied value is not on its page.
    #[error("the value {value:?} is not {}{}", match view {
        None => "on its page",
        Some(View::Text) => "in its page's visible text, only in the HTML source",
        Some(View::Html) => "in one piece in its page's HTML source, only in the visible text",
    }, nearest.as_ref().map(|text| format!("; the nearest text there is {text:?}")).unwrap_or_default())]
    #[non_exhaustive]
    NotOnPage {
        /// The value.
        value: String,
        /// The view that lacks it, if the other one has it.
        view: Option<View>,
        /// The text on the page that is most like it, if any is much like it.
        nearest: Option<String>,
    },
    /// A value is not in the text that it was given with, though something like it is.
    #[error("the value {value:?} is not in its text; the nearest text there is {nearest:?}")]
    #[non_exhaustive]
    NotInText {
        /// The value.
        value: String,
        /// The part of the text that is most like it.
        nearest: String,
    },
    /// Examples cannot be described by one pattern for a whole line.
    #[error("{0}, so no one pattern describes the line")]
    NotOneLine(String),
    /// A rule is malformed, or gives a pattern that is too large.
    #[error("bad rule `{rule}`: {reason}")]
    #[non_exhaustive]
    BadRule {
        /// The rule as written, cut short if it is long.
        rule: String,
        /// What is wrong with it.
        reason: String,
    },
    /// The rules cannot be filled with the patterns, or in too many ways.
    #[error("{0}")]
    Composition(String),
    /// A setting is out of its range.
    #[error("{0}")]
    Setting(String),
    /// A wrapper has no fields, a nameless one, or two of one name.
    #[error("{0}")]
    Fields(String),
    /// A text is not in the expected format.
    #[error("{0}")]
    Format(String),
    /// Reading or writing failed.
    #[error("{0}")]
    Io(#[source] io::Error),
    /// HTML could not be parsed.
    #[cfg(feature = "page")]
    #[error(transparent)]
    Page(#[from] page_features::Error),
    /// Something is wrong with one example, value or rule.
    #[error("line {line}: {cause}")]
    #[non_exhaustive]
    Line {
        /// Its line, from 1.
        line: usize,
        /// What is wrong.
        #[source]
        cause: Box<Error>,
    },
    /// Something is wrong with a file.
    #[error("{}: {cause}", path.display())]
    #[non_exhaustive]
    File {
        /// The file.
        path: PathBuf,
        /// What is wrong.
        #[source]
        cause: Box<Error>,
    },
}

impl Error {
    pub(crate) fn at(line: usize, cause: impl Into<Self>) -> Self {
        Self::Line {
            line,
            cause: Box::new(cause.into()),
        }
    }
}
