use std::fmt;
use std::str::FromStr;

use crate::Error;

/// A regex engine's syntax. A [`Pattern`](crate::Pattern) extracts the same spans in all of them.
///
/// ```
/// use regex_evolve::{Dialect, Pattern};
///
/// let dialect: Dialect = "pcre".parse()?;
/// assert_eq!(Pattern::parse(r"^\d+")?.to_dialect(dialect), r"(?m)^\d+");
/// # Ok::<(), regex_evolve::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Dialect {
    /// The `regex` crate.
    #[default]
    Rust,
    /// Python's `re` module, on `str`.
    Python,
    /// JavaScript's `RegExp`, with no flag but those that iterate (`g`) and give offsets (`d`).
    JavaScript,
    /// PCRE2, as in PHP and `grep -P`, on UTF-8.
    Pcre,
}

impl Dialect {
    /// Every dialect.
    pub const ALL: &[Self] = &[Self::Rust, Self::Python, Self::JavaScript, Self::Pcre];

    /// The lower-case name, which [`FromStr`] reads in any letter case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Rust => "rust",
            Self::Python => "python",
            Self::JavaScript => "javascript",
            Self::Pcre => "pcre",
        }
    }
}

impl fmt::Display for Dialect {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl FromStr for Dialect {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let known = Self::ALL
            .iter()
            .find(|dialect| dialect.name().eq_ignore_ascii_case(name));
        known.copied().ok_or_else(|| Error::UnknownDialect {
            name: name.to_owned(),
        })
    }
}
