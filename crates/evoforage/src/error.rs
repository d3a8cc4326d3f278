//! The one error type of the library.

use std::error::Error as StdError;
use std::fmt::{self, Display};
use std::io;
use std::path::{Path, PathBuf};

use crate::paths;

/// A result whose error is, by default, this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a job or a step failed.
///
/// It displays as one whole message for a person, causes included. A program reads its
/// [`kind`](Self::kind) and its place, and finds any other crate's error as its `source`.
///
/// ```
/// use evoforage::{ErrorKind, Job};
///
/// let error = Job::from_toml("[crawl]\nmax-page = 5", "job.toml").unwrap_err();
/// assert_eq!((error.kind(), error.line()), (ErrorKind::Options, Some(2)));
/// assert!(error.to_string().ends_with("did you mean `max-pages`?"));
/// ```
pub struct Error(Box<Details>);

struct Details {
    kind: ErrorKind,
    message: String,
    file: Option<PathBuf>,
    line: Option<usize>,
    key: Option<String>,
    source: Option<Box<dyn StdError + Send + Sync>>,
}

/// The kinds of [`Error`] that a program may want to tell apart.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An option is missing, malformed, or at odds with another.
    Options,
    /// Examples, labels, pages, a wrapper or a model cannot be used as they are.
    Input,
    /// A file or a stream could not be read or written.
    Io,
    /// A crawl or an agent could not start or go on, or a seed gave no page.
    Crawl,
    /// The work was cancelled through its [`Context`](crate::Context).
    Cancelled,
}

impl Error {
    /// What kind of failure it is.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The file that is at fault, if one is.
    pub fn file(&self) -> Option<&Path> {
        self.0.file.as_deref()
    }

    /// The line of that file, counted from 1.
    pub fn line(&self) -> Option<usize> {
        self.0.line
    }

    /// The option that is at fault, as a job file spells it: `max-pages`.
    pub fn key(&self) -> Option<&str> {
        self.0.key.as_deref()
    }

    pub(crate) fn new(kind: ErrorKind, message: impl Display) -> Self {
        Self(Box::new(Details {
            kind,
            message: message.to_string(),
            file: None,
            line: None,
            key: None,
            source: None,
        }))
    }

    /// Another crate's error. The message gets its causes, less those that it quotes already.
    pub(crate) fn caused_by(
        kind: ErrorKind,
        source: impl StdError + Send + Sync + 'static,
    ) -> Self {
        let mut error = Self::new(kind, &source);
        for cause in std::iter::successors(source.source(), |&cause| cause.source()) {
            let cause = cause.to_string();
            if !error.0.message.contains(&cause) {
                error.0.message += &format!(": {cause}");
            }
        }
        error.0.source = Some(Box::new(source));
        error
    }

    /// Options that are wrong together, with no one of them at fault.
    pub(crate) fn usage(message: impl Display) -> Self {
        Self::new(ErrorKind::Options, message)
    }

    /// One wrong option. A job file's message gets the line of that key.
    pub(crate) fn option(key: &str, message: impl Display) -> Self {
        Self::usage(message).of_key(key)
    }

    pub(crate) fn input(message: impl Display) -> Self {
        Self::new(ErrorKind::Input, message)
    }

    pub(crate) fn crawl(message: impl Display) -> Self {
        Self::new(ErrorKind::Crawl, message)
    }

    pub(crate) fn reading(path: &Path, cause: impl Into<Self>) -> Self {
        let error = cause.into().about(path);
        error.within(format_args!("cannot read {}", paths::name(path)))
    }

    pub(crate) fn writing(path: &Path, cause: impl Into<Self>) -> Self {
        let error = cause.into().about(path);
        error.within(format_args!("cannot write {}", path.display()))
    }

    /// A file that is wrong as a whole: the message is its name and then `problem`.
    pub(crate) fn file_that(path: &Path, problem: impl Display) -> Self {
        Self::input(format_args!("{} {problem}", paths::name(path))).about(path)
    }

    /// Puts words before the message.
    pub(crate) fn within(mut self, outer: impl Display) -> Self {
        self.0.message = format!("{outer}: {}", self.0.message);
        self
    }

    pub(crate) fn in_file(self, path: &Path) -> Self {
        self.about(path).within(paths::name(path))
    }

    pub(crate) fn at(self, path: &Path, line: usize) -> Self {
        let mut error = self.about(path).within(paths::place(path, line));
        error.0.line = Some(line);
        error
    }

    /// As [`at`](Self::at), for a message that begins with its line already.
    pub(crate) fn quoting_line(self, path: &Path, line: usize) -> Self {
        let mut error = self.about(path);
        error.0.message = format!("{}, {}", paths::name(path), error.0.message);
        error.0.line = Some(line);
        error
    }

    pub(crate) fn of_key(mut self, key: &str) -> Self {
        self.0.key = Some(key.to_owned());
        self
    }

    fn about(mut self, path: &Path) -> Self {
        // A database's URL may hold a password.
        self.0.file = (!paths::is_database(path)).then(|| path.to_owned());
        self.0.line = None;
        self
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

/// Short, since it is what `main` prints when it returns the error.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}({:?})", self.0.kind, self.0.message)
    }
}

impl StdError for Error {
    fn source(&self) -> Option<&(dyn StdError + 'static)> {
        Some(self.0.source.as_deref()?)
    }
}

macro_rules! causes {
    ($($source:ty => $kind:ident,)*) => {$(
        impl From<$source> for Error {
            fn from(source: $source) -> Self {
                Self::caused_by(ErrorKind::$kind, source)
            }
        }
    )*};
}

causes! {
    io::Error => Io,
    focused_crawler::Error => Crawl,
    agent_sim::Error => Input,
    ga_classifier::Error => Input,
    page_features::Error => Input,
    page_wrapper::Error => Input,
    regex_compose::Error => Input,
    url::ParseError => Input,
}
