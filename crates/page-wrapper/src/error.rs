use std::path::PathBuf;

/// What can go wrong while a wrapper is read, learned or applied.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A wrapper's JSON is broken, has an unknown key, or is of a newer version.
    #[error("{0}")]
    Format(String),
    /// Something is wrong with one field, or with the key `record`, `landmarks` or `unless`.
    #[error("{place}: {cause}")]
    #[non_exhaustive]
    In {
        /// Which, as in ``field `price` ``.
        place: String,
        /// What is wrong with it.
        #[source]
        cause: Box<Error>,
    },
    /// A selector does not parse, or its search cannot run.
    #[error(transparent)]
    Selector(#[from] selector_evolve::Error),
    /// A regex does not parse, or a version 1 wrapper is faulty.
    #[error(transparent)]
    Regex(#[from] regex_compose::Error),
    /// A JSON path does not parse.
    #[error("bad JSON path `{path}`: {reason}")]
    #[non_exhaustive]
    JsonPath {
        /// The path as written.
        path: String,
        /// What is wrong with it.
        reason: &'static str,
    },
    /// The examples are empty, or name a page that was not given.
    #[error("{0}")]
    Examples(String),
    /// A copied value is not on its page.
    #[error("{field} {value:?} is not on its page{}", nearest_text(.nearest.as_deref()))]
    #[non_exhaustive]
    NotOnPage {
        /// The index of its example.
        example: usize,
        /// Its field.
        field: String,
        /// The value as it was copied.
        value: String,
        /// The page's most similar text, if any is similar.
        nearest: Option<String>,
    },
    /// A field's values are on their pages, but far from the rest of their rows.
    #[error(
        "the values of `{field}` are on their pages, but not in or above the records that hold the rest of their rows"
    )]
    #[non_exhaustive]
    NotInRecord {
        /// The field.
        field: String,
    },
    /// A page is over [`Page::MAX_BYTES`](page_features::Page::MAX_BYTES) or another of the parser's limits.
    #[error(transparent)]
    Page(#[from] page_features::Error),
    /// A record does not fit the type that it was read into.
    #[error("{0}")]
    Deserialize(String),
    /// A wrapper's file cannot be read or written.
    #[error("{}: {cause}", .path.display())]
    #[non_exhaustive]
    File {
        /// The file.
        path: PathBuf,
        /// Why not.
        #[source]
        cause: std::io::Error,
    },
}

impl Error {
    pub(crate) fn within(self, place: impl Into<String>) -> Self {
        Self::In {
            place: place.into(),
            cause: Box::new(self),
        }
    }
}

fn nearest_text(nearest: Option<&str>) -> String {
    nearest.map_or_else(String::new, |text| {
        format!("; the nearest text there is {text:?}")
    })
}
