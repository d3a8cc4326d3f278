//! Templates that combine patterns.

use std::{fmt, str::FromStr};

use regex_evolve::Pattern;
use regex_syntax::ast::{self, Ast, GroupKind, LiteralKind, RepetitionKind, RepetitionRange};

use crate::Error;

const OPERANDS: [char; 5] = ['X', 'Y', 'Z', 'W', 'V'];
const MAX_NESTING: u32 = 50;

/// A regex in which `X`, `Y`, `Z`, `W` and `V` stand for patterns, such as `X|Y` or `X+Y?`.
///
/// A repeat takes the whole operand, and parentheses never capture. An operand keeps its capture
/// group where it is a whole alternative; concatenated or repeated, it loses it. `[X]` is the letter.
///
/// ```
/// use regex_compose::{Rule, regex_evolve::Pattern};
///
/// let [word, number] = [Pattern::parse("ab")?, Pattern::parse(r"#(\d)")?];
/// let pattern = Rule::parse("X+-|Y")?.fill(&[&word, &number])?;
/// assert!(pattern.values("abab- #7").eq(["abab-", "7"]));
/// # Ok::<(), regex_compose::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rule {
    written: String,
    operands: Vec<char>,
    template: Template,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Template {
    Operand(char),
    Fixed(Pattern),
    Concat(Vec<Template>),
    Alternate(Vec<Template>),
    Repeat(Box<Template>, u32, Option<u32>),
}

impl Rule {
    /// The rule file that [`Composer`](crate::Composer) uses unless it is given other rules.
    pub const DEFAULTS: &str = include_str!("default.rules");

    /// Parses one rule.
    ///
    /// # Errors
    ///
    /// [`Error::BadRule`] if it is malformed, has no operand, or has a flag or a lazy repeat.
    pub fn parse(rule: &str) -> Result<Self, Error> {
        let parsed = ast::parse::ParserBuilder::new()
            .nest_limit(MAX_NESTING)
            .build()
            .parse(rule);
        let ast = parsed.map_err(|error| bad(rule, error.kind()))?;
        let mut used = Vec::new();
        let template = Template::of(&ast, rule, &mut used).map_err(|reason| bad(rule, reason))?;
        let operands: Vec<char> = OPERANDS
            .into_iter()
            .filter(|name| used.contains(name))
            .collect();
        if operands.is_empty() {
            return Err(bad(
                rule,
                "it has no operand: write X, Y, Z, W or V for a pattern",
            ));
        }
        Ok(Self {
            written: rule.to_owned(),
            operands,
            template,
        })
    }

    /// Parses a rule file: one rule a line, less blank lines and those that start with `#`.
    ///
    /// # Errors
    ///
    /// [`Error::Line`], around an error of [`parse`](Self::parse).
    pub fn parse_all(rules: &str) -> Result<Vec<Self>, Error> {
        let lines = (1..).zip(rules.trim_start_matches('\u{feff}').lines().map(str::trim));
        lines
            .filter(|(_, rule)| !rule.is_empty() && !rule.starts_with('#'))
            .map(|(line, rule)| Self::parse(rule).map_err(|error| Error::at(line, error)))
            .collect()
    }

    /// The operands that the rule uses, in the order `X`, `Y`, `Z`, `W`, `V`.
    pub fn operands(&self) -> &[char] {
        &self.operands
    }

    /// Puts one pattern in the place of each of the [`operands`](Self::operands).
    ///
    /// # Errors
    ///
    /// [`Error::BadRule`] if the number of patterns is wrong or the result is too large.
    pub fn fill(&self, patterns: &[&Pattern]) -> Result<Pattern, Error> {
        if patterns.len() != self.operands.len() {
            let reason = format!(
                "it takes {} patterns, not {}",
                self.operands.len(),
                patterns.len()
            );
            return Err(bad(&self.written, reason));
        }
        let pattern_of = |operand| {
            let index = self
                .operands
                .iter()
                .take_while(|&&other| other != operand)
                .count();
            patterns[index].clone()
        };
        self.template
            .fill(&pattern_of)
            .map_err(|error| bad(&self.written, reason(error)))
    }
}

impl Template {
    fn of(ast: &Ast, rule: &str, used: &mut Vec<char>) -> Result<Self, String> {
        let mut all = |parts: &[Ast]| {
            parts
                .iter()
                .map(|part| Self::of(part, rule, used))
                .collect::<Result<Vec<_>, _>>()
        };
        let no_flags =
            || Err("flags such as (?i) belong in the patterns, not in a rule".to_owned());
        Ok(match ast {
            Ast::Concat(concat) => Self::Concat(all(&concat.asts)?),
            Ast::Alternation(alternation) => Self::Alternate(all(&alternation.asts)?),
            Ast::Literal(literal)
                if literal.kind == LiteralKind::Verbatim && OPERANDS.contains(&literal.c) =>
            {
                used.push(literal.c);
                Self::Operand(literal.c)
            }
            Ast::Empty(_) => return Err("an alternative or a group is empty".into()),
            Ast::Flags(_) => return no_flags(),
            Ast::Group(group) => match &group.kind {
                GroupKind::NonCapturing(flags) if !flags.items.is_empty() => return no_flags(),
                _ => Self::of(&group.ast, rule, used)?,
            },
            Ast::Repetition(repeat) if !repeat.greedy => {
                return Err("a repeat cannot be lazy; for an optional repeat, write (X+)?".into());
            }
            Ast::Repetition(repeat) => {
                let (min, max) = match repeat.op.kind {
                    RepetitionKind::ZeroOrOne => (0, Some(1)),
                    RepetitionKind::ZeroOrMore => (0, None),
                    RepetitionKind::OneOrMore => (1, None),
                    RepetitionKind::Range(RepetitionRange::Exactly(count)) => (count, Some(count)),
                    RepetitionKind::Range(RepetitionRange::AtLeast(min)) => (min, None),
                    RepetitionKind::Range(RepetitionRange::Bounded(min, max)) => (min, Some(max)),
                };
                Self::Repeat(Box::new(Self::of(&repeat.ast, rule, used)?), min, max)
            }
            leaf => {
                let written = &rule[leaf.span().start.offset..leaf.span().end.offset];
                Self::Fixed(Pattern::parse(written).map_err(reason)?)
            }
        })
    }

    fn fill(&self, pattern_of: &impl Fn(char) -> Pattern) -> Result<Pattern, regex_evolve::Error> {
        let all = |parts: &[Self]| {
            parts
                .iter()
                .map(|part| part.fill(pattern_of))
                .collect::<Result<Vec<_>, _>>()
        };
        Ok(match self {
            Self::Operand(operand) => pattern_of(*operand),
            Self::Fixed(pattern) => pattern.clone(),
            Self::Concat(parts) => Pattern::concat(&all(parts)?),
            Self::Alternate(branches) => Pattern::alternate(&all(branches)?),
            Self::Repeat(part, min, max) => part.fill(pattern_of)?.repeat(*min, *max)?,
        })
    }
}

fn reason(error: regex_evolve::Error) -> String {
    match error {
        regex_evolve::Error::BadPattern { reason, .. } => reason,
        other => other.to_string(),
    }
}

fn bad(rule: &str, reason: impl fmt::Display) -> Error {
    Error::BadRule {
        rule: rule.chars().take(200).collect(),
        reason: reason.to_string(),
    }
}

impl FromStr for Rule {
    type Err = Error;

    fn from_str(rule: &str) -> Result<Self, Error> {
        Self::parse(rule)
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.written)
    }
}
