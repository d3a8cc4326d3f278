use std::fmt;

use regex::Regex;

use super::node::Node;
use super::print::{self, Style};
use super::{Dialect, MAX_SIZE, ambiguity, compile, parse};
use crate::{Error, Span};

/// The longest name that every version of PCRE2 takes.
const MAX_NAME: usize = 32;

/// A regex with named groups, which is matched against one line at a time.
///
/// It finds the same groups in every [`Dialect`]. Its syntax is that of a [`Pattern`](crate::Pattern),
/// except that only groups with a name capture, and any number of them may.
///
/// ```
/// use regex_evolve::{Dialect, LinePattern};
///
/// let pattern = LinePattern::parse(r"^(?P<program>\w+)(?:\[(?P<pid>\d+)\])?: ")?;
/// assert_eq!(pattern.spans("cron[12]: started"), Some(vec![Some(0..4), Some(5..7)]));
/// assert_eq!(pattern.spans("kernel: ready"), Some(vec![Some(0..6), None]));
/// assert_eq!(pattern.to_dialect(Dialect::Pcre), r"^(?<program>\w+)(?:\[(?<pid>\d+)\])?:[ ]");
/// # Ok::<(), regex_evolve::Error>(())
/// ```
#[derive(Clone)]
pub struct LinePattern {
    node: Node,
    names: Vec<String>,
    regex: Regex,
}

impl LinePattern {
    /// Parses a regex whose groups are written `(?P<name>…)` or `(?<name>…)`.
    ///
    /// # Errors
    ///
    /// [`Error::BadPattern`] as for [`Pattern::parse`](crate::Pattern::parse), and if no group has a
    /// name, a named group is repeated, or a name is not [portable](Self::portable_name).
    pub fn parse(source: &str) -> Result<Self, Error> {
        let bad = |reason: String| Error::BadPattern {
            pattern: source.chars().take(200).collect(),
            reason,
        };
        let (node, names) = parse::parse_named(source).map_err(bad)?;
        let is_repeated = |node: &Node| matches!(node, Node::Repeat(body, count) if count.max > 1 && body.most_captures() > 0);
        if node.size() > MAX_SIZE {
            return Err(bad("it is too large".into()));
        } else if names.is_empty() {
            return Err(bad("no group has a name: write (?P<name>…)".into()));
        } else if node.any(&is_repeated) {
            return Err(bad("a named group may not repeat".into()));
        } else if let Some(name) = names
            .iter()
            .find(|name| **name != Self::portable_name(name))
        {
            return Err(bad(format!(
                "the group `{name}` needs a name of at most {MAX_NAME} ASCII letters, digits and underscores"
            )));
        }
        let style = Style {
            dialect: Dialect::Rust,
            names: Some(&names),
            explained: false,
        };
        let regex = compile(&print::print(&node, style));
        Ok(Self { node, names, regex })
    }

    /// The nearest name that every dialect allows a group: `client_ip` for `client ip`.
    pub fn portable_name(name: &str) -> String {
        let is_allowed = |character: char| character.is_ascii_alphanumeric() || character == '_';
        let words = name.split(|character| !is_allowed(character));
        let mut portable = words
            .filter(|word| !word.is_empty())
            .collect::<Vec<_>>()
            .join("_");
        if portable.is_empty() || portable.starts_with(|first: char| first.is_ascii_digit()) {
            portable.insert_str(0, "field");
        }
        portable.truncate(MAX_NAME);
        portable
    }

    /// The groups' names, in the order in which they open.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// Each group's span in the first match, if there is a match. `line` holds no line break.
    /// A group that took no part, or no character, has no span.
    pub fn spans(&self, line: &str) -> Option<Vec<Option<Span>>> {
        let groups = self.regex.captures(line)?;
        let span = |name: &String| Some(groups.name(name)?.range()).filter(|span| !span.is_empty());
        Some(self.names.iter().map(span).collect())
    }

    /// Whether it [can take exponential time](crate::Pattern::is_ambiguous) in a backtracking engine.
    pub fn is_ambiguous(&self) -> bool {
        ambiguity::is_ambiguous(&self.node)
    }

    /// The pattern on one line, needing no flag from its caller.
    pub fn to_dialect(&self, dialect: Dialect) -> String {
        self.print(dialect, false)
    }

    /// The pattern as [`parse`](Self::parse) reads it, which is also what `Display` prints.
    pub fn to_source(&self) -> String {
        print::source(&self.node, Some(&self.names))
    }

    /// The pattern [laid out with comments](crate::Pattern::explain).
    pub fn explain(&self, dialect: Dialect) -> String {
        self.print(dialect, true)
    }

    fn print(&self, dialect: Dialect, explained: bool) -> String {
        let style = Style {
            dialect,
            names: Some(&self.names),
            explained,
        };
        print::print(&self.node, style)
    }
}

impl PartialEq for LinePattern {
    fn eq(&self, other: &Self) -> bool {
        self.node == other.node && self.names == other.names
    }
}

impl Eq for LinePattern {}

impl fmt::Display for LinePattern {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.to_source())
    }
}

impl fmt::Debug for LinePattern {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_tuple("LinePattern")
            .field(&self.to_source())
            .finish()
    }
}
