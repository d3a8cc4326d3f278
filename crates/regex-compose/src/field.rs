//! A named field and the patterns that find it.

use std::{collections::BTreeMap, ops::Range};

use regex::Regex;

use crate::{Error, View};

/// A compiled pattern, and the view of a page that it reads.
#[derive(Clone, Debug)]
pub struct Matcher {
    regex: Regex,
    view: View,
}

impl Matcher {
    /// Compiles a pattern in the syntax of the `regex` crate, learned or your own.
    ///
    /// # Errors
    ///
    /// [`Error::Pattern`] if `regex` refuses it.
    pub fn new(pattern: &str, view: View) -> Result<Self, Error> {
        match Regex::new(pattern) {
            Ok(regex) => Ok(Self { regex, view }),
            Err(error) => {
                // A syntax error repeats the pattern over several lines, and ends with its cause.
                let message = error.to_string();
                let cause = message.lines().last().unwrap_or_default();
                Err(Error::Pattern {
                    pattern: pattern.to_owned(),
                    reason: cause.trim_start_matches("error: ").to_owned(),
                })
            }
        }
    }

    pub(crate) fn reading(self, view: View) -> Self {
        Self { view, ..self }
    }

    /// The pattern, in the syntax of the `regex` crate.
    pub fn pattern(&self) -> &str {
        self.regex.as_str()
    }

    /// The view that it reads.
    pub fn view(&self) -> View {
        self.view
    }

    /// The byte ranges that it extracts from `text`, left to right: of each match, the first capture
    /// group that took part, or else the whole. Empty ranges are left out.
    pub fn spans<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
        let mut groups = None;
        let spans = self.regex.find_iter(text).map(move |found| {
            if self.regex.captures_len() == 1 {
                return found.range();
            }
            let groups = groups.get_or_insert_with(|| self.regex.capture_locations());
            self.regex.captures_read_at(groups, text, found.start());
            let group = (1..groups.len()).find_map(|index| groups.get(index));
            group.map_or(found.range(), |(start, end)| start..end)
        });
        spans.filter(|span| !span.is_empty())
    }
}

impl PartialEq for Matcher {
    fn eq(&self, other: &Self) -> bool {
        self.view == other.view && self.pattern() == other.pattern()
    }
}

impl Eq for Matcher {}

/// A named value of a record, with a pattern for all hosts and perhaps others for particular ones.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    name: String,
    matcher: Matcher,
    hosts: BTreeMap<String, Matcher>,
}

impl Field {
    /// A field that `matcher` finds on every host.
    pub fn new(name: impl Into<String>, matcher: Matcher) -> Self {
        Self {
            name: name.into(),
            matcher,
            hosts: BTreeMap::new(),
        }
    }

    /// Uses another matcher on this host and its subdomains.
    #[must_use]
    pub fn host(mut self, host: &str, matcher: Matcher) -> Self {
        self.hosts.insert(host.to_ascii_lowercase(), matcher);
        self
    }

    /// The field's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The matcher for hosts that have none of their own.
    pub fn matcher(&self) -> &Matcher {
        &self.matcher
    }

    /// The hosts that have a matcher of their own, in alphabetical order.
    pub fn hosts(&self) -> impl Iterator<Item = (&str, &Matcher)> {
        self.hosts
            .iter()
            .map(|(host, matcher)| (host.as_str(), matcher))
    }

    /// The matcher of this host, or of its nearest parent domain, or else the general one.
    pub fn matcher_for(&self, host: Option<&str>) -> &Matcher {
        let Some(host) = host.filter(|_| !self.hosts.is_empty()) else {
            return &self.matcher;
        };
        let host = host.to_ascii_lowercase();
        std::iter::successors(Some(host.as_str()), |host| Some(host.split_once('.')?.1))
            .find_map(|domain| self.hosts.get(domain))
            .unwrap_or(&self.matcher)
    }
}
