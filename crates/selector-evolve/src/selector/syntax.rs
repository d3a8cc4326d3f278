//! The parts of a selector.

/// Steps from left to right. The first one's combinator counts only inside `:has()`.
pub(crate) type Chain = Vec<Step>;

/// A way from the elements so far to others, and the tests that those must pass.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Step {
    pub(crate) combinator: Combinator,
    pub(crate) tests: Vec<Test>,
}

impl Step {
    pub(crate) fn new(combinator: Combinator, tests: impl IntoIterator<Item = Test>) -> Self {
        Self {
            combinator,
            tests: tests.into_iter().collect(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Combinator {
    Descendant,
    Child,
    Next,
    Later,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Test {
    Tag(String),
    Id(String),
    Class(String),
    Attribute(String, Option<Comparison>),
    Position(Position),
    Contains(String),
    Not(Vec<Chain>),
    Is(Vec<Chain>),
    Has(Vec<Chain>),
    Root,
    Empty,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Comparison {
    pub(crate) operator: Operator,
    /// In lower case, if case is ignored.
    pub(crate) value: String,
    pub(crate) ignores_case: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Operator {
    Equals,
    Word,
    Language,
    Prefix,
    Suffix,
    Substring,
}

impl Comparison {
    pub(crate) fn accepts(&self, text: &str) -> bool {
        let lower = self.ignores_case.then(|| text.to_ascii_lowercase());
        let (text, value) = (lower.as_deref().unwrap_or(text), self.value.as_str());
        match self.operator {
            Operator::Equals => text == value,
            Operator::Word => text.split_ascii_whitespace().any(|word| word == value),
            Operator::Language => (text.strip_prefix(value))
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('-')),
            _ if value.is_empty() => false,
            Operator::Prefix => text.starts_with(value),
            Operator::Suffix => text.ends_with(value),
            Operator::Substring => text.contains(value),
        }
    }
}

/// The places `period × n + offset` among siblings, counted from 1, for n = 0, 1, 2, …
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Position {
    pub(crate) period: i32,
    pub(crate) offset: i32,
    pub(crate) of_type: bool,
    pub(crate) from_end: bool,
}

impl Position {
    pub(crate) fn accepts(self, place: usize) -> bool {
        let (period, beyond) = (
            i64::from(self.period),
            place as i64 - i64::from(self.offset),
        );
        match period {
            0 => beyond == 0,
            _ => beyond % period == 0 && beyond / period >= 0,
        }
    }
}
