pub(crate) mod ambiguity;
pub(crate) mod charset;
mod dialect;
mod explain;
mod line;
pub(crate) mod node;
mod parse;
mod print;
mod spell;

use std::fmt;
use std::hash::{Hash, Hasher};
use std::str::FromStr;
use std::sync::{Arc, OnceLock};

use regex::{Regex, RegexBuilder};

pub use dialect::Dialect;
pub use line::LinePattern;
use node::{Count, Node};
use print::Style;

use crate::{Error, Example, Mistake, Score, Span};

/// The most that [`Node::size`] may be after parsing or repeating.
const MAX_SIZE: usize = 100_000;

/// A regex that extracts the same spans in every [`Dialect`].
///
/// It scans left to right without overlap. A match's span is its one capture group that took part,
/// or the whole match if none did. Cloning is cheap, and `Display` prints the Rust dialect.
/// With the default feature `serde`, it is stored as that string.
///
/// ```
/// use regex_evolve::{Dialect, Pattern};
///
/// let pattern = Pattern::parse(r"Tel: (\d+-\d+)")?;
/// assert!(pattern.values("Tel: 555-0100, Fax: 555-0199").eq(["555-0100"]));
/// assert_eq!(pattern.to_dialect(Dialect::Python), r"(?a)Tel: (\d+-\d+)");
/// # Ok::<(), regex_evolve::Error>(())
/// ```
#[derive(Clone)]
pub struct Pattern(Arc<Shared>);

struct Shared {
    node: Node,
    regex: OnceLock<Regex>,
}

impl Pattern {
    /// Parses a regex in the syntax of the `regex` crate.
    ///
    /// So that dialects agree, `\d`, `\w`, `\s` and `\b` mean ASCII (`\p{L}` is any letter), and
    /// `^` and `$` mean the ends of a line.
    ///
    /// # Errors
    ///
    /// [`Error::BadPattern`] if the regex is malformed, nests over 100 deep, writes out to over
    /// 100,000 states, has an anchor besides `^`, `$`, `\b` and `\B`, or can capture twice in one match.
    pub fn parse(source: &str) -> Result<Self, Error> {
        Self::checked(source, parse::parse(source))
    }

    /// Parses a regex whose parentheses only group, so that its span is the whole match.
    ///
    /// # Errors
    ///
    /// As [`parse`](Self::parse), but any number of groups is allowed.
    pub fn parse_without_captures(source: &str) -> Result<Self, Error> {
        Self::checked(
            source,
            parse::parse(source).map(|node| node.without_captures()),
        )
    }

    fn checked(source: &str, parsed: Result<Node, String>) -> Result<Self, Error> {
        let reason = match parsed {
            Err(reason) => reason,
            Ok(node) if node.size() > MAX_SIZE => "it is too large".to_owned(),
            Ok(node) if node.most_captures() > 1 => {
                "one match may capture only once: write (?:…) for a group that is not the value"
                    .to_owned()
            }
            Ok(node) => return Ok(Self::of_node(node)),
        };
        Err(Error::BadPattern {
            pattern: source.chars().take(200).collect(),
            reason,
        })
    }

    pub(crate) fn of_node(node: Node) -> Self {
        Self(Arc::new(Shared {
            node,
            regex: OnceLock::new(),
        }))
    }

    pub(crate) fn node(&self) -> &Node {
        &self.0.node
    }

    /// Matches exactly `text`, whatever regex syntax it holds.
    pub fn literal(text: &str) -> Self {
        Self::of_node(Node::literal(text))
    }

    /// Matches the parts one after another. They lose their groups, so the span is the whole match.
    pub fn concat<'a>(parts: impl IntoIterator<Item = &'a Pattern>) -> Self {
        Self::of_node(Node::concat(
            parts.into_iter().map(|part| part.node().without_captures()),
        ))
    }

    /// Matches the first branch that can. Each keeps its group.
    pub fn alternate<'a>(branches: impl IntoIterator<Item = &'a Pattern>) -> Self {
        Self::of_node(Node::alternate(
            branches.into_iter().map(|branch| branch.node().clone()),
        ))
    }

    /// Matches this pattern greedily from `min` to `max` times, or without limit. It loses its group.
    ///
    /// # Errors
    ///
    /// [`Error::BadPattern`] if `max` is below `min` or the result is too large.
    pub fn repeat(&self, min: u32, max: Option<u32>) -> Result<Self, Error> {
        let count = Count::between(min, max.unwrap_or(Count::UNBOUNDED));
        let node = if count.min <= count.max {
            Ok(self.node().without_captures().repeat(count))
        } else {
            Err(format!(
                "it cannot repeat at least {min} and at most {} times",
                count.max
            ))
        };
        Self::checked(&self.to_string(), node)
    }

    /// Matches `before`, this pattern and `after`, and extracts only this pattern's part.
    #[must_use]
    pub fn in_context(&self, before: &Pattern, after: &Pattern) -> Self {
        let [before, value, after] =
            [before, self, after].map(|part| part.node().without_captures());
        Self::of_node(Node::concat([before, value.capture(), after]))
    }

    /// The same context around another value; `None` unless this pattern is one capture group with
    /// context on both sides.
    pub fn with_value(&self, value: &Pattern) -> Option<Self> {
        let Node::Concat(parts) = self.node() else {
            return None;
        };
        let at = parts
            .iter()
            .position(|part| matches!(part, Node::Capture(_)));
        let at = at.filter(|&at| at > 0 && at + 1 < parts.len())?;
        let mut parts = parts.clone();
        parts[at] = value.node().without_captures().capture();
        Some(Self::of_node(Node::concat(parts)))
    }

    /// The same matches with no capture group, so that the span is the whole match.
    #[must_use]
    pub fn without_captures(&self) -> Self {
        Self::of_node(self.node().without_captures())
    }

    /// Whether this is the pattern of no characters.
    pub fn is_empty(&self) -> bool {
        *self.node() == Node::EMPTY
    }

    /// Whether the pattern can match without taking a character.
    ///
    /// Engines differ in where they resume after such a match. No learned pattern can.
    pub fn can_match_empty(&self) -> bool {
        self.node().can_match_empty()
    }

    /// Whether a match can hold a line break. If not, a text can be searched one line at a time.
    pub fn can_match_newline(&self) -> bool {
        self.node()
            .any(&|node| matches!(node, Node::Class(set) if set.contains('\n')))
    }

    /// Whether a repeated group may match one string in two ways, or match nothing.
    ///
    /// Such a pattern can take exponential time in Python, JavaScript and PCRE. The test errs on
    /// the side of `true`. No learned pattern is ambiguous.
    pub fn is_ambiguous(&self) -> bool {
        ambiguity::is_ambiguous(self.node())
    }

    /// The pattern on one line, needing no flag from its caller.
    pub fn to_dialect(&self, dialect: Dialect) -> String {
        self.print(dialect, false)
    }

    /// The pattern as [`parse`](Self::parse) reads it. That needs no flags, and so is the most
    /// familiar spelling: `^\S+` where the Rust dialect has `(?m)^[^[:space:]]+`.
    pub fn to_source(&self) -> String {
        print::source(self.node(), None)
    }

    /// The pattern with a line and a comment for each part. It sets the flag `x`, and so is still
    /// the same regex, except in JavaScript, which has no such flag.
    ///
    /// ```
    /// use regex_evolve::{Dialect, Pattern};
    ///
    /// let lines = [
    ///     r"(?x)",
    ///     r#"id=    # the text "id=""#,
    ///     r"(\d+)  # the value: one or more digits",
    /// ];
    /// assert_eq!(Pattern::parse(r"id=(\d+)")?.explain(Dialect::Pcre), lines.join("\n"));
    /// # Ok::<(), regex_evolve::Error>(())
    /// ```
    pub fn explain(&self, dialect: Dialect) -> String {
        self.print(dialect, true)
    }

    fn print(&self, dialect: Dialect, explained: bool) -> String {
        let style = Style {
            dialect,
            names: None,
            explained,
        };
        print::print(self.node(), style)
    }

    fn regex(&self) -> &Regex {
        self.0.regex.get_or_init(|| compile(&self.to_string()))
    }

    /// The spans that the pattern extracts from `text`, in order. Empty ones are left out.
    pub fn spans<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Span> + 'a {
        let regex = self.regex();
        let has_groups = regex.captures_len() > 1;
        let whole = (!has_groups).then(|| regex.find_iter(text));
        let grouped = has_groups.then(|| {
            regex
                .captures_iter(text)
                .filter_map(|groups| groups.iter().flatten().last())
        });
        let matches = whole
            .into_iter()
            .flatten()
            .chain(grouped.into_iter().flatten());
        matches
            .map(|found| found.range())
            .filter(|span| !span.is_empty())
    }

    /// The text of each span that the pattern extracts.
    pub fn values<'a, 't: 'a>(&'a self, text: &'t str) -> impl Iterator<Item = &'t str> + 'a {
        self.spans(text).map(|span| &text[span])
    }

    /// The pattern's counts of exact spans, pooled over the examples.
    pub fn score(&self, examples: &[Example]) -> Score {
        examples
            .iter()
            .map(|example| Score::of(example, self.spans(example.text())))
            .sum()
    }

    /// Every span that the pattern misses or wrongly extracts, in the examples' order.
    pub fn mistakes(&self, examples: &[Example]) -> Vec<Mistake> {
        let of_example = |(index, example): (usize, &Example)| {
            Mistake::among(
                index,
                example,
                &self.spans(example.text()).collect::<Vec<_>>(),
            )
        };
        examples.iter().enumerate().flat_map(of_example).collect()
    }
}

fn compile(rust: &str) -> Regex {
    RegexBuilder::new(rust)
        .size_limit(usize::MAX)
        .nest_limit(u32::MAX)
        .build()
        .expect("the Rust dialect is valid syntax, and the limits are off")
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.node() == other.node()
    }
}

impl Eq for Pattern {}

impl Hash for Pattern {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.node().hash(state);
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.to_dialect(Dialect::Rust))
    }
}

impl fmt::Debug for Pattern {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_tuple("Pattern")
            .field(&self.to_string())
            .finish()
    }
}

impl FromStr for Pattern {
    type Err = Error;

    fn from_str(source: &str) -> Result<Self, Error> {
        Self::parse(source)
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for Pattern {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[cfg(feature = "serde")]
impl<'de> serde::Deserialize<'de> for Pattern {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::parse(&String::deserialize(deserializer)?).map_err(serde::de::Error::custom)
    }
}
