//! A named field and the patterns that find it.

use std::collections::BTreeMap;

use regex_evolve::Pattern;

use crate::{Error, Evaluation, View};

/// A pattern, and the view of a page that it reads.
///
/// ```
/// use regex_compose::{Matcher, View};
///
/// // The address is only in the link, so the pattern reads the HTML source.
/// let email = Matcher::new(r#"mailto:([^"]+)"#, View::Html)?;
/// assert!(email.pattern().values(r#"<a href="mailto:ada@example.org">"#).eq(["ada@example.org"]));
/// # Ok::<(), regex_compose::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Matcher {
    pattern: Pattern,
    /// Kept so that a user's own regex is saved as it was written.
    written: String,
    view: View,
}

impl Matcher {
    /// Parses a regex of your own, as [`Pattern::parse`] does.
    ///
    /// # Errors
    ///
    /// [`Error::Evolve`] if it is not a valid pattern.
    pub fn new(regex: &str, view: View) -> Result<Self, Error> {
        Ok(Self {
            pattern: Pattern::parse(regex)?,
            written: regex.to_owned(),
            view,
        })
    }

    /// Takes a learned or composed pattern.
    pub fn from_pattern(pattern: Pattern, view: View) -> Self {
        Self {
            written: pattern.to_source(),
            pattern,
            view,
        }
    }

    /// The compiled pattern, which finds spans and prints itself in other regex dialects.
    pub fn pattern(&self) -> &Pattern {
        &self.pattern
    }

    /// The pattern as the wrapper's file spells it.
    pub fn as_str(&self) -> &str {
        &self.written
    }

    /// Whether it reads a page's visible text or its HTML source.
    pub fn view(&self) -> View {
        self.view
    }

    pub(crate) fn reading(self, view: View) -> Self {
        Self { view, ..self }
    }
}

/// A named value of a record, with a pattern for all hosts and perhaps others for particular ones.
///
/// ```
/// use regex_compose::{Field, Matcher, View};
///
/// let phone = Field::new("phone", Matcher::new(r"Tel\. ([0-9-]+)", View::Text)?)
///     .host("example.org", Matcher::new(r#"href="tel:([^"]+)"#, View::Html)?);
/// assert_eq!(phone.matcher_for(Some("www.example.org")).view(), View::Html);
/// assert_eq!(phone.matcher_for(Some("example.net")).view(), View::Text);
/// # Ok::<(), regex_compose::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    name: String,
    matcher: Matcher,
    hosts: BTreeMap<String, Matcher>,
    pub(crate) training: Option<Evaluation>,
}

impl Field {
    /// A field that `matcher` finds on every host.
    pub fn new(name: impl Into<String>, matcher: Matcher) -> Self {
        Self {
            name: name.into(),
            matcher,
            hosts: BTreeMap::new(),
            training: None,
        }
    }

    /// Uses another matcher on this host and its subdomains.
    #[must_use]
    pub fn host(mut self, host: &str, matcher: Matcher) -> Self {
        self.hosts.insert(host.to_ascii_lowercase(), matcher);
        self
    }

    /// The name under which its value stands in a record, such as `phone`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The matcher for hosts that have none of their own.
    pub fn matcher(&self) -> &Matcher {
        &self.matcher
    }

    /// How the field did on the examples that it was learned from, with its first 20 mistakes.
    /// A field that was written or edited by hand has none.
    pub fn training(&self) -> Option<&Evaluation> {
        self.training.as_ref()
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
