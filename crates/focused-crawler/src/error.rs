//! Why a crawl could not start or go on.

/// Why a crawl could not start or go on. A page that fails is no such error: it gets a
/// [`Record`](crate::Record).
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A seed is not an `http` or `https` URL.
    #[error("the seed {0} is not an http or https URL")]
    Seed(String),
    /// A setting is out of range or malformed.
    #[error("{name}: {problem}")]
    #[non_exhaustive]
    Setting {
        /// The setting.
        name: &'static str,
        /// What is wrong with it.
        problem: String,
        /// The error that showed it, if there is one.
        source: Option<Box<dyn std::error::Error + Send + Sync>>,
    },
    /// Another process is crawling into this store.
    #[error("another crawl is already running in {0}")]
    Busy(String),
    /// There is no crawl to read.
    #[error("{0} holds no crawl")]
    NoCrawl(String),
    /// The store was written by a newer version.
    #[error("the crawl in {place} has format version {found}, which needs a newer evoforage")]
    #[non_exhaustive]
    NewerFormat {
        /// The store's folder or address.
        place: String,
        /// Its version.
        found: u32,
    },
    /// The stored pages were judged by another model, topic or set of keywords.
    #[error(
        "this crawl was begun with {stored}, not {given}; \
         resume it with the same one, or begin a new crawl elsewhere"
    )]
    #[non_exhaustive]
    DifferentRelevance {
        /// What judged the stored pages.
        stored: String,
        /// What was given now.
        given: String,
    },
    /// The store could not be read or written. What it had accepted before is safe.
    #[error("cannot use the crawl in {place}")]
    #[non_exhaustive]
    Store {
        /// The store's folder or address, without credentials.
        place: String,
        /// The cause.
        source: Box<dyn std::error::Error + Send + Sync>,
    },
    /// The browser that would render pages is not installed.
    #[error(
        "cannot find the browser {}; install Chromium (`apt install chromium` on Debian, \
         `brew install --cask chromium` on macOS), or say where it is",
        .0.display()
    )]
    NoBrowser(std::path::PathBuf),
    /// The crawl's threads could not be started.
    #[error("cannot start the crawl's threads")]
    Threads(#[source] std::io::Error),
}

impl Error {
    /// A failure of the store at `place`, for those who implement [`Store`](crate::Store).
    pub fn store(
        place: impl std::fmt::Display,
        source: impl Into<Box<dyn std::error::Error + Send + Sync>>,
    ) -> Self {
        Self::Store {
            place: place.to_string(),
            source: source.into(),
        }
    }

    pub(crate) fn setting(name: &'static str, problem: impl std::fmt::Display) -> Self {
        Self::Setting {
            name,
            problem: problem.to_string(),
            source: None,
        }
    }

    pub(crate) fn setting_from(
        name: &'static str,
        source: impl std::error::Error + Send + Sync + 'static,
    ) -> Self {
        Self::Setting {
            name,
            problem: source.to_string(),
            source: Some(Box::new(source)),
        }
    }
}
