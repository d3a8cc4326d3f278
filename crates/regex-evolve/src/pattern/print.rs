//! Trees to text, in each dialect.

use super::Dialect;
use super::charset::{CharSet, NEWLINE};
use super::node::{Anchor, Count, Node};
use super::spell::{Spelling, has_astral};

pub(super) fn print(node: &Node, dialect: Dialect) -> String {
    let has = |anchors: [Anchor; 2]| {
        node.any(&|node| matches!(node, Node::Anchor(anchor) if anchors.contains(anchor)))
    };
    let lines = has([Anchor::LineStart, Anchor::LineEnd]);
    let words = has([Anchor::WordBoundary, Anchor::NotWordBoundary]);
    let beyond_ascii = node.any(&|node| matches!(node, Node::Class(set) if !set.wide().is_empty()));
    let spell = |flags: &str, ascii_mode: bool| {
        let mut printer = Printer {
            spelling: Spelling {
                dialect,
                ascii_mode,
            },
            out: flags.into(),
        };
        printer.node(node, false);
        keep_outer_spaces(printer.out)
    };
    let shorter = |plain: String, flagged: String| {
        // `\s` is worth a flag, since few readers know this range.
        if flagged.len() < plain.len() || plain.contains(r"\t-\r") {
            flagged
        } else {
            plain
        }
    };
    let plain_flags = if lines { "(?m)" } else { "" };
    match dialect {
        Dialect::Rust if beyond_ascii || node.any(&is_empty_class) => spell(plain_flags, false),
        Dialect::Rust => shorter(
            spell(plain_flags, false),
            spell(if lines { "(?m-u)" } else { "(?-u)" }, true),
        ),
        Dialect::Python => {
            let flagged = spell(if lines { "(?am)" } else { "(?a)" }, true);
            if words {
                flagged
            } else {
                shorter(spell(plain_flags, false), flagged)
            }
        }
        Dialect::JavaScript => spell("", true),
        Dialect::Pcre if beyond_ascii => spell(&format!("(*UTF){plain_flags}"), true),
        Dialect::Pcre => spell(plain_flags, true),
    }
}

fn is_empty_class(node: &Node) -> bool {
    matches!(node, Node::Class(set) if set.is_empty())
}

/// Brackets a space at either end, where copying the pattern would lose it.
fn keep_outer_spaces(mut text: String) -> String {
    if text.ends_with(' ') {
        text.replace_range(text.len() - 1.., "[ ]");
    }
    if text.starts_with(' ') {
        text.replace_range(..1, "[ ]");
    }
    text
}

struct Printer {
    spelling: Spelling,
    out: String,
}

impl Printer {
    /// `exposed` says that what follows could match from the middle of a surrogate pair.
    fn node(&mut self, node: &Node, exposed: bool) {
        match node {
            Node::Class(set) => self.class(set, false),
            Node::Anchor(anchor) => self.anchor(*anchor),
            Node::Concat(parts) => {
                let mut exposures = vec![exposed; parts.len()];
                for index in (1..parts.len()).rev() {
                    exposures[index - 1] = enters_pair(&parts[index], exposures[index]);
                }
                for (part, exposed) in parts.iter().zip(exposures) {
                    match part {
                        Node::Alternate(_) => self.group("(?:", part, exposed),
                        _ => self.node(part, exposed),
                    }
                }
            }
            Node::Alternate(branches) => {
                for (index, branch) in branches.iter().enumerate() {
                    if index > 0 {
                        self.out.push('|');
                    }
                    self.node(branch, exposed);
                }
            }
            Node::Repeat(body, count) => {
                match &**body {
                    Node::Class(set) => self.class(set, !exposed && can_run_by_units(set, *count)),
                    Node::Capture(_) => self.node(body, exposed),
                    _ => self.group(
                        "(?:",
                        body,
                        exposed || count.max > 1 && enters_pair(body, false),
                    ),
                }
                self.count(*count);
            }
            Node::Capture(body) => self.group("(", body, exposed),
        }
    }

    fn group(&mut self, opening: &str, body: &Node, exposed: bool) {
        self.out.push_str(opening);
        self.node(body, exposed);
        self.out.push(')');
    }

    fn class(&mut self, set: &CharSet, by_units: bool) {
        let pairs = self.spelling.dialect == Dialect::JavaScript && has_astral(set) && !by_units;
        let text = if pairs {
            self.spelling.class_with_pairs(set)
        } else {
            self.spelling.class(set)
        };
        self.out.push_str(&text);
    }

    fn anchor(&mut self, anchor: Anchor) {
        let Spelling {
            dialect,
            ascii_mode,
        } = self.spelling;
        let in_line = || self.spelling.class(&CharSet::all_but(NEWLINE));
        let text = match (anchor, dialect) {
            (Anchor::LineStart, Dialect::JavaScript) => format!("(?<!{})", in_line()),
            (Anchor::LineEnd, Dialect::JavaScript) => format!("(?!{})", in_line()),
            (Anchor::LineStart, _) => "^".to_owned(),
            (Anchor::LineEnd, _) => "$".to_owned(),
            (Anchor::WordBoundary, _) if ascii_mode => r"\b".to_owned(),
            (Anchor::NotWordBoundary, _) if ascii_mode => r"\B".to_owned(),
            (Anchor::WordBoundary, _) => r"(?-u:\b)".to_owned(),
            (Anchor::NotWordBoundary, _) => r"(?-u:\B)".to_owned(),
        };
        self.out.push_str(&text);
    }

    fn count(&mut self, count: Count) {
        self.out.push_str(&match (count.min, count.max) {
            (0, 1) => "?".to_owned(),
            (0, Count::UNBOUNDED) => "*".to_owned(),
            (1, Count::UNBOUNDED) => "+".to_owned(),
            (min, Count::UNBOUNDED) => format!("{{{min},}}"),
            (min, max) if min == max => format!("{{{min}}}"),
            (min, max) => format!("{{{min},{max}}}"),
        });
        if count.lazy {
            self.out.push('?');
        }
    }
}

/// Whether a repeat may count UTF-16 units instead of characters, as it is much shorter to write.
fn can_run_by_units(set: &CharSet, count: Count) -> bool {
    count.min <= 1 && count.is_unbounded() && !has_astral(&set.complement()) && !count.lazy
}

/// Whether `node`, and then something that is `exposed` or not, may match from inside a pair.
fn enters_pair(node: &Node, exposed: bool) -> bool {
    match node {
        Node::Class(set) => has_astral(set),
        Node::Anchor(anchor) => *anchor == Anchor::NotWordBoundary,
        Node::Concat(parts) => parts
            .iter()
            .rfold(exposed, |rest, part| enters_pair(part, rest)),
        Node::Alternate(branches) => branches.iter().any(|branch| enters_pair(branch, exposed)),
        Node::Repeat(body, count) => count.min == 0 && exposed || enters_pair(body, exposed),
        Node::Capture(body) => enters_pair(body, exposed),
    }
}
