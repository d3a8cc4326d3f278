use std::{io, path::PathBuf};

/// What can go wrong in this crate.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A pattern is not a regex that the `regex` crate runs.
    #[error("bad pattern `{pattern}`: {reason}")]
    #[non_exhaustive]
    Pattern {
        /// The pattern as it was given.
        pattern: String,
        /// What is wrong with it.
        reason: String,
    },
    /// A wrapper has no fields, a nameless one, or two of one name.
    #[error("{0}")]
    Fields(String),
    /// A text is not a wrapper that this version reads. The message has the line, if there is one.
    #[error("{0}")]
    Format(String),
    /// A file could not be read or written.
    #[error("{0}")]
    Io(io::Error),
    /// Something is wrong with a file.
    #[error("{}: {cause}", path.display())]
    #[non_exhaustive]
    File {
        /// The file.
        path: PathBuf,
        /// What is wrong.
        cause: Box<Error>,
    },
}
