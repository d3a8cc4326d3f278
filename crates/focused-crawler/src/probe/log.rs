//! What is stored of each form.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::{Deserialize, Serialize};
use url::Url;

use crate::{Error, Store};

/// Followed by the form's identity, this is the key of a [`Log`].
const PROBE_NOTE: &str = "form/";

/// What is typed and chosen in one submission.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Query {
    pub words: String,
    /// A select's name and the option's value.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub choice: Option<(String, String)>,
}

impl fmt::Display for Query {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.choice {
            None => f.write_str(&self.words),
            Some((name, value)) if self.words.is_empty() => write!(f, "{name}={value}"),
            Some((name, value)) => write!(f, "{} {name}={value}", self.words),
        }
    }
}

/// A query, and what it brought.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Asked {
    #[serde(flatten)]
    pub query: Query,
    pub pages: u32,
    pub listed: usize,
    pub new: usize,
    #[serde(default, skip_serializing_if = "crate::visit::is_default")]
    pub failed: bool,
}

/// All that a later run needs to carry on. It holds no token or cookie: the form is loaded again.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Log {
    pub(crate) identity: u64,
    /// The page that the form was first seen on.
    pub(crate) page: Url,
    pub(crate) action: Url,
    pub(super) asked: Vec<Asked>,
    /// The query whose pages are being read, and the link to its next page.
    pub(super) unfinished: Option<(Asked, Option<Url>)>,
    /// How often each URL was listed, by digest.
    pub(super) links: BTreeMap<u64, u32>,
    /// The lines seen in results that link to nothing.
    pub(super) lines: BTreeSet<u64>,
    /// The result pages that held those lines.
    pub(super) listings: BTreeSet<u64>,
    /// The links of pages that had no results.
    pub(super) frame: BTreeSet<u64>,
    /// The digest of the user's terms, and how many queries had been asked when they were given.
    pub(super) terms: u64,
    pub(super) terms_given_at: usize,
    pub(super) ending: Option<FormEnding>,
}

impl Log {
    pub(crate) fn new(identity: u64, page: Url, action: Url) -> Self {
        Self {
            identity,
            page,
            action,
            asked: Vec::new(),
            unfinished: None,
            links: BTreeMap::new(),
            lines: BTreeSet::new(),
            listings: BTreeSet::new(),
            frame: BTreeSet::new(),
            terms: 0,
            terms_given_at: 0,
            ending: None,
        }
    }

    pub(crate) fn key(&self) -> String {
        format!("{PROBE_NOTE}{:016x}", self.identity)
    }

    pub(crate) fn read_all(store: &mut dyn Store) -> Result<Vec<Self>, Error> {
        let notes = store.notes(PROBE_NOTE)?.into_iter();
        Ok(notes
            .filter_map(|(_, note)| serde_json::from_str(&note).ok())
            .collect())
    }

    /// The most results that the form gives, if several queries have run into that limit.
    pub(super) fn cap(&self) -> Option<usize> {
        let most = self.asked.iter().map(|asked| asked.listed).max()?;
        let at_most = self
            .asked
            .iter()
            .filter(|asked| asked.listed + most / 10 >= most);
        (most >= 5 && at_most.count() >= 2).then_some(most)
    }
}

/// Why a form gets no more queries.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum FormEnding {
    /// It lists nothing new, or nothing is left to ask.
    Exhausted,
    /// It has had its [queries](super::Probing::max_queries). A larger budget carries on.
    Budget,
    /// The scope, robots.txt or the address guard forbids its action.
    Forbidden,
    /// Its queries fail, or it is gone from its page. The next run tries again.
    Failing,
}

impl fmt::Display for FormEnding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Exhausted => "it yields nothing new",
            Self::Budget => "its query budget is spent",
            Self::Forbidden => "the scope or robots.txt forbids it",
            Self::Failing => "its queries fail",
        })
    }
}

/// How far the probing of one form has come.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct FormStatus {
    /// Where the form is sent.
    pub form: String,
    /// The page that it was found on.
    pub page: String,
    /// The queries that have been answered, in order.
    pub queries: Vec<String>,
    /// How many distinct pages they listed, or lines where the results link to nothing.
    pub results: usize,
    /// Why it gets no more queries; `None` while it does.
    pub ending: Option<FormEnding>,
}

impl From<Log> for FormStatus {
    fn from(log: Log) -> Self {
        Self {
            form: log.action.into(),
            page: log.page.into(),
            queries: log
                .asked
                .iter()
                .map(|asked| asked.query.to_string())
                .collect(),
            results: log.asked.iter().map(|asked| asked.new).sum(),
            ending: log.ending,
        }
    }
}
