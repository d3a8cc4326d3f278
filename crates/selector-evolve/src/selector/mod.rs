//! Selectors as values: read from CSS, printed as CSS or XPath, and run on a tree.

mod parse;
mod print;
pub(crate) mod syntax;
mod xpath;

use std::fmt;
use std::str::FromStr;

use crate::{Error, Evaluator, Matches, Tree};
use syntax::Chain;

/// A CSS selector, with the additions of Scrapy: `:contains()`, `::text` and `::attr()`.
///
/// | kind | what is understood |
/// |---|---|
/// | names | `td`, `*`, `.class`, `#id` |
/// | attributes | `[a]`, `[a=v]`, `~=`, `\|=`, `^=`, `$=`, `*=`, and the flag `i` |
/// | steps | a space, `>`, `+`, `~`; `,` between alternatives |
/// | positions | `:nth-child()`, `:nth-of-type()`, their `last` forms, `:first-`, `:last-` and `:only-` |
/// | others | `:not()`, `:is()`, `:has()`, `:empty`, `:contains("text")`; `:scope` or `:root` for the root |
/// | at the end | `::text`, `::attr(name)`: see [`Part`] |
///
/// ```
/// use selector_evolve::{Part, Selector, Tree};
///
/// let selector = Selector::parse("dt:contains(Site) + dd a::attr(href)")?;
/// assert_eq!(selector.part(), &Part::Attribute("href".into()));
///
/// let page = Tree::parse("<dl><dt>Mail<dd><a href=/m>m</a><dt>Site<dd><a href=/s>s</a></dl>");
/// let links = selector.select(&page);
/// assert!(links.iter().filter_map(|link| link.attribute("href")).eq(["/s"]));
/// # Ok::<(), selector_evolve::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Selector {
    pub(crate) branches: Vec<Chain>,
    part: Part,
}

/// What a selector asks of the elements that it matches.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Part {
    /// The element as a whole.
    #[default]
    Element,
    /// `p::text`: each piece of text directly inside it.
    OwnText,
    /// `p ::text`: each piece of text anywhere inside it.
    AllText,
    /// `a::attr(href)`: one attribute.
    Attribute(String),
}

impl Selector {
    /// Reads a selector. One that starts with `>` starts at the root.
    ///
    /// # Errors
    ///
    /// [`Error::BadSelector`] if it is malformed, is over 4,096 bytes, nests over 8 deep, or has
    /// alternatives that ask for different parts.
    pub fn parse(css: &str) -> Result<Self, Error> {
        let (branches, part) = parse::selector(css).map_err(|reason| Error::BadSelector {
            selector: css.chars().take(200).collect(),
            reason,
        })?;
        Ok(Self { branches, part })
    }

    /// `:scope`, which matches each root.
    pub fn root() -> Self {
        Self::of(vec![syntax::Step::new(
            syntax::Combinator::Descendant,
            [syntax::Test::Root],
        )])
    }

    pub(crate) fn of(chain: Chain) -> Self {
        Self {
            branches: vec![chain],
            part: Part::Element,
        }
    }

    /// What it asks of its elements.
    pub fn part(&self) -> &Part {
        &self.part
    }

    /// The same elements, asked for another part.
    #[must_use]
    pub fn with_part(self, part: Part) -> Self {
        Self { part, ..self }
    }

    /// Also matches what `other` does. The part stays this one's.
    #[must_use]
    pub fn or(mut self, other: Self) -> Self {
        for branch in other.branches {
            if !self.branches.contains(&branch) {
                self.branches.push(branch);
            }
        }
        self
    }

    /// The elements that it matches, in every root.
    pub fn select<'t>(&self, tree: &'t Tree) -> Matches<'t> {
        Evaluator::new(tree).select(self)
    }

    /// An XPath 1.0 expression that gives the same elements from a root, without the [`Part`].
    /// A browser runs it with `document.evaluate`, where its CSS knows no `:contains()`.
    pub fn to_xpath(&self) -> String {
        xpath::selector(&self.branches)
    }
}

impl FromStr for Selector {
    type Err = Error;

    fn from_str(css: &str) -> Result<Self, Error> {
        Self::parse(css)
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, branch) in self.branches.iter().enumerate() {
            f.write_str(if index == 0 { "" } else { ", " })?;
            print::chain(branch, f)?;
            match &self.part {
                Part::Element => {}
                Part::OwnText => f.write_str("::text")?,
                Part::AllText => f.write_str(" ::text")?,
                Part::Attribute(name) => {
                    f.write_str("::attr(")?;
                    cssparser::serialize_identifier(name, f)?;
                    f.write_str(")")?;
                }
            }
        }
        Ok(())
    }
}
