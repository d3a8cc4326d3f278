/// Why a page or a file of pages could not be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The page is larger than [`Page::MAX_BYTES`](crate::Page::MAX_BYTES).
    #[error("the page is larger than the limit of {} MiB", crate::Page::MAX_BYTES >> 20)]
    TooLarge,
    /// The page's links, once resolved, are larger than
    /// [`Page::MAX_LINK_BYTES`](crate::Page::MAX_LINK_BYTES).
    #[error("the page's links add up to more than the limit of {} MiB", crate::Page::MAX_LINK_BYTES >> 20)]
    TooManyLinks,
    /// The bytes are not text in the declared charset: an image or an archive, say.
    #[error("this is binary data, not a web page")]
    NotText,
    /// One stored page could not be read. Those after it still can.
    #[error("{place}: {source}")]
    Unreadable {
        /// The page's file or URL.
        place: String,
        /// The cause.
        source: std::io::Error,
    },
    /// A WARC file ends in the middle of a record.
    #[error("{file} is cut off: it ends after {records} whole WARC records")]
    #[non_exhaustive]
    CutOff {
        /// The file's name.
        file: String,
        /// How many records were whole.
        records: u64,
    },
    /// A file is no WARC file, or cannot be read past some point.
    #[error("{file} cannot be read as WARC after {records} records: {source}")]
    #[non_exhaustive]
    BadWarc {
        /// The file's name.
        file: String,
        /// How many records were read.
        records: u64,
        /// The cause.
        source: std::io::Error,
    },
    /// No [`Zone`](crate::Zone) has this name.
    #[error("there is no zone named {0:?}")]
    UnknownZone(String),
    /// No [`Language`](crate::Language) has this name or code.
    #[error("there is no language named {0:?}; choose from {known}", known = crate::Language::names())]
    UnknownLanguage(String),
}
