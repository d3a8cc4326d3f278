//! Says in words what each part of a pattern matches.

use super::charset::{CharSet, DIGIT, LETTER, LOWER, NEWLINE, SPACE, UPPER, WORD};
use super::node::{Anchor, Count, Node};

/// Comments start no further right than this.
const MAX_COLUMN: usize = 44;
/// A class with more ranges beyond ASCII is not listed in full.
const MAX_RANGES: usize = 4;

/// The kinds of character, widest first, each with its name for one and for several.
const KINDS: [(u128, &str, &str); 9] = [
    (
        WORD,
        "letter, digit, underscore",
        "letters, digits, underscores",
    ),
    (LETTER, "letter", "letters"),
    (UPPER, "capital letter", "capital letters"),
    (LOWER, "small letter", "small letters"),
    (DIGIT, "digit", "digits"),
    (SPACE, "white space", "white space"),
    (1 << b' ', "space", "spaces"),
    (1 << b'\t', "tab", "tabs"),
    (NEWLINE, "line break", "line breaks"),
];

/// One line of an explained pattern.
pub(super) struct Row {
    /// Where its part starts in the printed pattern.
    pub(super) start: usize,
    pub(super) depth: usize,
    pub(super) comment: String,
}

pub(super) fn lay_out(flags: &str, pattern: &str, rows: &[Row]) -> String {
    let ends = rows
        .iter()
        .skip(1)
        .map(|row| row.start)
        .chain([pattern.len()]);
    let parts: Vec<String> = (rows.iter().zip(ends))
        .map(|(row, end)| "  ".repeat(row.depth) + &pattern[row.start..end])
        .collect();
    let widths = parts.iter().map(|part| part.chars().count());
    let width = widths
        .filter(|&width| width <= MAX_COLUMN)
        .max()
        .unwrap_or(0);
    let lines = parts.iter().zip(rows).map(|(part, row)| {
        if row.comment.is_empty() {
            part.clone()
        } else {
            format!("{part:width$}  # {}", row.comment)
        }
    });
    let flags = (!flags.is_empty()).then(|| flags.to_owned());
    flags
        .into_iter()
        .chain(lines)
        .collect::<Vec<_>>()
        .join("\n")
}

/// The node's character, if it is one that stands for itself.
pub(super) fn literal(node: &Node) -> Option<char> {
    match node {
        Node::Class(set) => set.as_single(),
        _ => None,
    }
}

/// What a text, a class, a run of one class or an anchor matches. Anything else takes several rows.
pub(super) fn describe(nodes: &[Node]) -> Option<String> {
    if let Some(text) = nodes.iter().map(literal).collect::<Option<String>>() {
        return Some(match text.as_str() {
            "" => "nothing".to_owned(),
            " " => "a space".to_owned(),
            "\t" => "a tab".to_owned(),
            "\n" => "a line break".to_owned(),
            _ => format!("the text {}", quoted(&text)),
        });
    }
    Some(match nodes {
        [Node::Class(set)] => run(set, Count::ONCE),
        [Node::Repeat(body, count)] => match &**body {
            Node::Class(set) => run(set, *count),
            _ => return None,
        },
        [Node::Concat(parts)] => describe(parts)?,
        [Node::Anchor(Anchor::LineStart)] => "the start of the line".to_owned(),
        [Node::Anchor(Anchor::LineEnd)] => "the end of the line".to_owned(),
        [Node::Anchor(Anchor::WordBoundary)] => "the edge of a word".to_owned(),
        [Node::Anchor(Anchor::NotWordBoundary)] => "not at the edge of a word".to_owned(),
        _ => return None,
    })
}

/// How often a group matches.
pub(super) fn times(count: Count) -> String {
    let times = match (count.min, count.max) {
        (0, 1) => "optionally".to_owned(),
        (0, Count::UNBOUNDED) => "any number of times".to_owned(),
        _ => format!("{} times", amount(count)),
    };
    times + laziness(count)
}

fn amount(count: Count) -> String {
    match (count.min, count.max) {
        (0, Count::UNBOUNDED) => "any number of".to_owned(),
        (1, Count::UNBOUNDED) => "one or more".to_owned(),
        (min, Count::UNBOUNDED) => format!("{min} or more"),
        (0, 1) => "optionally one".to_owned(),
        (1, 1) => "one".to_owned(),
        (min, max) if min == max => min.to_string(),
        (min, max) => format!("{min} to {max}"),
    }
}

fn laziness(count: Count) -> &'static str {
    if count.lazy {
        ", as few as will do"
    } else {
        ""
    }
}

fn run(set: &CharSet, count: Count) -> String {
    let plural = count.max > 1;
    let characters = if plural { "characters" } else { "character" };
    let what = if !set.contains(char::MAX) {
        members(set, plural)
    } else if set.complement().is_empty() {
        format!("{characters} of any kind")
    } else if *set == CharSet::all_but(NEWLINE) {
        format!("{characters} of the line")
    } else {
        format!(
            "{characters} other than {}",
            members(&set.complement(), true)
        )
    };
    format!("{} {what}{}", amount(count), laziness(count))
}

fn members(set: &CharSet, plural: bool) -> String {
    let (mut names, mut rest) = (Vec::new(), set.ascii());
    for (kind, one, several) in KINDS {
        if rest & kind == kind {
            let name = if plural { several } else { one };
            names.extend(name.split(", ").map(str::to_owned));
            rest &= !kind;
        }
    }
    let quote = |character: char| quoted(&character.to_string());
    names.extend(CharSet::of_ascii(rest).ascii_members().map(quote));
    names.extend(set.wide().iter().take(MAX_RANGES).map(|&(first, last)| {
        if first == last {
            quote(first)
        } else {
            format!("{} to {}", quote(first), quote(last))
        }
    }));
    if set.wide().len() > MAX_RANGES {
        names.push("others".to_owned());
    }
    match names.split_last() {
        None => "of no character".to_owned(),
        Some((only, [])) => only.clone(),
        Some((last, others)) => format!("{} or {last}", others.join(", ")),
    }
}

/// With control characters escaped, so that a line break cannot end the comment.
fn quoted(text: &str) -> String {
    let shown = text.chars().map(|character| match character {
        '"' | '\'' | '\\' => character.to_string(),
        _ => character.escape_debug().to_string(),
    });
    let quote = if text.contains('"') { '\'' } else { '"' };
    format!("{quote}{}{quote}", shown.collect::<String>())
}
