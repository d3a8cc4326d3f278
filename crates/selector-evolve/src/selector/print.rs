//! Selectors as CSS. A page's names and text are escaped, so that they stay names and text.

use std::fmt::{Formatter, Result};

use cssparser::{serialize_identifier, serialize_string};

use super::syntax::{Chain, Combinator, Comparison, Operator, Position, Test};

pub(super) fn chain(chain: &Chain, f: &mut Formatter<'_>) -> Result {
    for (index, step) in chain.iter().enumerate() {
        f.write_str(if index == 0 { "" } else { " " })?;
        f.write_str(match step.combinator {
            Combinator::Descendant => "",
            Combinator::Child => "> ",
            Combinator::Next => "+ ",
            Combinator::Later => "~ ",
        })?;
        f.write_str(if step.tests.is_empty() { "*" } else { "" })?;
        step.tests.iter().try_for_each(|each| test(each, f))?;
    }
    Ok(())
}

fn test(test: &Test, f: &mut Formatter<'_>) -> Result {
    let mut named = |mark: &str, name: &str| {
        f.write_str(mark)?;
        serialize_identifier(name, f)
    };
    match test {
        Test::Tag(name) => named("", name),
        Test::Id(id) => named("#", id),
        Test::Class(class) => named(".", class),
        Test::Attribute(name, compared) => {
            named("[", name)?;
            compared.iter().try_for_each(|each| comparison(each, f))?;
            f.write_str("]")
        }
        Test::Position(place) => position(*place, f),
        Test::Contains(text) => {
            f.write_str(":contains(")?;
            serialize_string(text, f)?;
            f.write_str(")")
        }
        Test::Not(chains) => function("not", chains, f),
        Test::Is(chains) => function("is", chains, f),
        Test::Has(chains) => function("has", chains, f),
        Test::Root => f.write_str(":scope"),
        Test::Empty => f.write_str(":empty"),
    }
}

fn function(name: &str, chains: &[Chain], f: &mut Formatter<'_>) -> Result {
    write!(f, ":{name}(")?;
    for (index, each) in chains.iter().enumerate() {
        f.write_str(if index == 0 { "" } else { ", " })?;
        chain(each, f)?;
    }
    f.write_str(")")
}

fn comparison(comparison: &Comparison, f: &mut Formatter<'_>) -> Result {
    f.write_str(match comparison.operator {
        Operator::Equals => "=",
        Operator::Word => "~=",
        Operator::Language => "|=",
        Operator::Prefix => "^=",
        Operator::Suffix => "$=",
        Operator::Substring => "*=",
    })?;
    serialize_string(&comparison.value, f)?;
    f.write_str(if comparison.ignores_case { " i" } else { "" })
}

fn position(position: Position, f: &mut Formatter<'_>) -> Result {
    let among = if position.of_type { "of-type" } else { "child" };
    let end = if position.from_end { "last-" } else { "" };
    match (position.period, position.offset) {
        (0, 1) if position.from_end => write!(f, ":last-{among}"),
        (0, 1) => write!(f, ":first-{among}"),
        (0, offset) => write!(f, ":nth-{end}{among}({offset})"),
        (1, offset) => write!(f, ":nth-{end}{among}(n{offset:+})"),
        (period, 0) => write!(f, ":nth-{end}{among}({period}n)"),
        (period, offset) => write!(f, ":nth-{end}{among}({period}n{offset:+})"),
    }
}
