/// What can go wrong with a selector or a search.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A selector is malformed, too large, or uses what is not supported.
    #[error("bad selector `{selector}`: {reason}")]
    #[non_exhaustive]
    BadSelector {
        /// The selector as written, cut short if it is long.
        selector: String,
        /// What is wrong with it.
        reason: String,
    },
    /// No element is marked as wanted.
    #[error("no element is marked as wanted")]
    NoMarks,
    /// A marked element belongs to another tree than the marks.
    #[error("a marked element belongs to another tree")]
    OtherTree,
    /// The search has a bad setting, such as a stop rule whose target is NaN.
    #[error("the search cannot run: {0}")]
    Evolution(#[from] ga_core::Error),
}
