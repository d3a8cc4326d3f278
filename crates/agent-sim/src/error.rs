//! What can go wrong.

use std::fmt::Display;

/// Why a simulation, an agent or a crawl through agents could not start. No message holds a token.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting is malformed, impossible or beyond a limit.
    #[error("{name}: {problem}")]
    #[non_exhaustive]
    Setting {
        /// The setting.
        name: &'static str,
        /// What is wrong with it.
        problem: String,
    },
    /// A WARC file or a folder could not be read.
    #[error(transparent)]
    Pages(#[from] page_features::Error),
    /// A stored crawl could not be read.
    #[error(transparent)]
    Crawl(#[from] focused_crawler::Error),
    /// An agent refused the token.
    #[error("the agent at {agent} refused the token; give the one that it was started with")]
    #[non_exhaustive]
    WrongToken {
        /// The agent's address.
        agent: String,
    },
    /// What answers at an agent's address speaks another version of the protocol, or is no agent.
    #[error("protocol mismatch with {agent}: {problem}")]
    #[non_exhaustive]
    Protocol {
        /// The agent's address.
        agent: String,
        /// What it said.
        problem: String,
    },
    /// An agent serves another site than the one it was named for.
    #[error("the agent at {agent} serves {serves}, not {wanted}")]
    #[non_exhaustive]
    WrongSite {
        /// The agent's address.
        agent: String,
        /// Its site.
        serves: String,
        /// The site that it was named for.
        wanted: String,
    },
    /// A socket, a file or a thread could not be had.
    #[error("cannot {action}")]
    #[non_exhaustive]
    Io {
        /// What was tried.
        action: String,
        /// The cause.
        source: std::io::Error,
    },
}

impl Error {
    pub(crate) fn setting(name: &'static str, problem: impl Display) -> Self {
        let problem = problem.to_string();
        Self::Setting { name, problem }
    }
}

pub(crate) fn check_range<T: PartialOrd + Display>(
    name: &'static str,
    value: T,
    least: T,
    most: T,
) -> Result<(), Error> {
    if least <= value && value <= most {
        return Ok(());
    }
    Err(Error::setting(
        name,
        format_args!("{value} is not between {least} and {most}"),
    ))
}
