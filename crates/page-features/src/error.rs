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
    /// No [`Zone`](crate::Zone) has this name.
    #[error("there is no zone named {0:?}")]
    UnknownZone(String),
}
