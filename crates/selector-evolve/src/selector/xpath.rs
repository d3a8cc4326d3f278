//! Selectors as XPath 1.0.

use super::syntax::{Chain, Combinator, Comparison, Operator, Position, Step, Test};

pub(super) fn selector(branches: &[Chain]) -> String {
    let paths = branches
        .iter()
        .map(|chain| forward(chain, "descendant-or-self::*"));
    paths.collect::<Vec<_>>().join(" | ")
}

/// The path to a chain's last elements. `inside` is the axis of a first step that has no combinator.
fn forward(chain: &[Step], inside: &str) -> String {
    let step = |(index, step): (usize, &Step)| {
        let axis = match step.combinator {
            Combinator::Descendant if index == 0 => inside,
            Combinator::Descendant => "descendant::*",
            Combinator::Child => "*",
            Combinator::Next => "following-sibling::*[1]",
            Combinator::Later => "following-sibling::*",
        };
        axis.to_owned() + &predicates(step)
    };
    chain
        .iter()
        .enumerate()
        .map(step)
        .collect::<Vec<_>>()
        .join("/")
}

/// The path from a chain's last element to its first.
fn backward(chain: &[Step]) -> String {
    let (mut path, mut axis) = (String::new(), "self::*");
    for step in chain.iter().rev() {
        path = path + axis + &predicates(step);
        axis = match step.combinator {
            Combinator::Descendant => "/ancestor::*",
            Combinator::Child => "/parent::*",
            Combinator::Next => "/preceding-sibling::*[1]",
            Combinator::Later => "/preceding-sibling::*",
        };
    }
    path
}

fn predicates(step: &Step) -> String {
    let any = |chains: &[Chain], path: fn(&[Step]) -> String| {
        let paths = chains.iter().map(|chain| path(chain));
        paths.collect::<Vec<_>>().join(" or ")
    };
    let mut of_type = String::new();
    let mut predicates = String::new();
    for test in &step.tests {
        let predicate = match test {
            // A plain name would miss SVG's elements, which a browser keeps in another namespace.
            Test::Tag(name) => {
                of_type = format!("local-name()={}", literal(name));
                of_type.clone()
            }
            Test::Id(id) => format!("@id={}", literal(id)),
            Test::Class(class) => has_word("@class", class),
            Test::Attribute(name, compared) => attribute(name, compared.as_ref()),
            Test::Position(place) => position(*place, &of_type),
            Test::Contains(text) => format!("contains(., {})", literal(text)),
            Test::Not(chains) => format!("not({})", any(chains, backward)),
            Test::Is(chains) => any(chains, backward),
            Test::Has(chains) => any(chains, |chain| forward(chain, "descendant::*")),
            Test::Root => "not(parent::*)".into(),
            Test::Empty => "not(*) and .=''".into(),
        };
        predicates += &format!("[{predicate}]");
    }
    predicates
}

fn attribute(name: &str, compared: Option<&Comparison>) -> String {
    let found = format!("@*[name()={}]", literal(name));
    let Some(compared) = compared else {
        return found;
    };
    let text = match compared.ignores_case {
        true => "translate(., 'ABCDEFGHIJKLMNOPQRSTUVWXYZ', 'abcdefghijklmnopqrstuvwxyz')",
        false => ".",
    };
    let value = literal(&compared.value);
    let test = match compared.operator {
        Operator::Equals => format!("{text}={value}"),
        Operator::Word => has_word(text, &compared.value),
        Operator::Language => format!("starts-with(concat({text}, '-'), concat({value}, '-'))"),
        _ if compared.value.is_empty() => "false()".into(),
        Operator::Prefix => format!("starts-with({text}, {value})"),
        Operator::Suffix => {
            format!("substring({text}, string-length() - string-length({value}) + 1)={value}")
        }
        Operator::Substring => format!("contains({text}, {value})"),
    };
    format!("{found}[{test}]")
}

fn has_word(text: &str, word: &str) -> String {
    if word.is_empty() || word.contains(' ') {
        return "false()".into();
    }
    let word = literal(&format!(" {word} "));
    format!("contains(concat(' ', normalize-space({text}), ' '), {word})")
}

fn position(position: Position, of_type: &str) -> String {
    let side = if position.from_end {
        "following"
    } else {
        "preceding"
    };
    let among = if position.of_type { of_type } else { "true()" };
    let before = i64::from(position.offset) - 1;
    let beyond = format!("(count({side}-sibling::*[{among}]) - {before})");
    match position.period {
        0 => format!("{beyond}=0"),
        period => format!("{beyond} mod {period}=0 and {beyond} div {period}>=0"),
    }
}

/// XPath has no escapes, so a text with an apostrophe is put together from pieces.
fn literal(text: &str) -> String {
    match text.contains('\'') {
        true => format!("concat('{}')", text.replace('\'', "', \"'\", '")),
        false => format!("'{text}'"),
    }
}
