//! Trees to text, in each dialect.

use super::Dialect;
use super::charset::CharSet;
use super::explain::{self, Row};
use super::node::{Anchor, Count, Node};
use super::spell::{Spelling, has_astral};

/// How a tree is printed.
#[derive(Clone, Copy)]
pub(super) struct Style<'a> {
    pub(super) dialect: Dialect,
    /// The names of the capture groups, in order, if the pattern is for one line at a time.
    pub(super) names: Option<&'a [String]>,
    /// Whether each part gets a line and a comment.
    pub(super) explained: bool,
}

pub(super) fn print(node: &Node, style: Style<'_>) -> String {
    let has = |anchors: [Anchor; 2]| {
        node.any(&|node| matches!(node, Node::Anchor(anchor) if anchors.contains(anchor)))
    };
    let lines = style.names.is_none() && has([Anchor::LineStart, Anchor::LineEnd]);
    let words = has([Anchor::WordBoundary, Anchor::NotWordBoundary]);
    let beyond_ascii = node.any(&|node| matches!(node, Node::Class(set) if !set.wide().is_empty()));
    let spell = |ascii_mode: bool, explained: bool| {
        let printer = Printer::run(node, Style { explained, ..style }, ascii_mode);
        // Onigmo, as in Fluent Bit, reads PCRE's syntax but not this switch.
        let utf = beyond_ascii && (style.names.is_none() || printer.counts_characters);
        let flags = flags(printer.spelling, lines, utf);
        if explained {
            explain::lay_out(&flags, &printer.out, &printer.rows)
        } else {
            keep_outer_spaces(flags + &printer.out)
        }
    };
    let is_worth_a_flag = || {
        let plain = spell(false, false);
        // `\s` is, since every reader knows it.
        spell(true, false).len() < plain.len()
            || plain.contains(r"\t-\r")
            || plain.contains("[:space:]")
    };
    let ascii_mode = match style.dialect {
        Dialect::Rust => !beyond_ascii && !node.any(&is_empty_class) && is_worth_a_flag(),
        Dialect::Python => words || is_worth_a_flag(),
        Dialect::JavaScript | Dialect::Pcre => true,
    };
    spell(ascii_mode, style.explained)
}

/// In the syntax that `parse` reads, where `\d`, `\w` and `\s` need no flag.
pub(super) fn source(node: &Node, names: Option<&[String]>) -> String {
    let style = Style {
        dialect: Dialect::Rust,
        names,
        explained: false,
    };
    keep_outer_spaces(Printer::run(node, style, true).out)
}

fn flags(spelling: Spelling, lines: bool, utf: bool) -> String {
    let flag = |on: bool, letters: &'static str| if on { letters } else { "" };
    let common = [flag(lines, "m"), flag(spelling.spaced_out, "x")].concat();
    let (switch, letters) = match spelling.dialect {
        Dialect::Rust => ("", common + flag(spelling.ascii_mode, "-u")),
        Dialect::Python => ("", [flag(spelling.ascii_mode, "a"), &common].concat()),
        Dialect::JavaScript => ("", String::new()),
        Dialect::Pcre => (flag(utf, "(*UTF)"), common),
    };
    if letters.is_empty() {
        switch.to_owned()
    } else {
        format!("{switch}(?{letters})")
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

struct Printer<'a> {
    spelling: Spelling,
    /// The names of the groups that are still to come.
    names: Option<std::slice::Iter<'a, String>>,
    out: String,
    /// Whether the pattern would mean something else if it read UTF-8 byte by byte.
    counts_characters: bool,
    rows: Vec<Row>,
    depth: usize,
    /// Whether the parts that are printed now each start a row.
    opens_rows: bool,
}

impl<'a> Printer<'a> {
    fn run(node: &Node, style: Style<'a>, ascii_mode: bool) -> Self {
        let mut printer = Self {
            spelling: Spelling {
                dialect: style.dialect,
                ascii_mode,
                spaced_out: style.explained,
            },
            names: style.names.map(<[String]>::iter),
            out: String::new(),
            counts_characters: false,
            rows: Vec::new(),
            depth: 0,
            opens_rows: style.explained,
        };
        printer.node(node, style.names.is_some());
        printer
    }

    fn row(&mut self, comment: impl FnOnce() -> String) {
        if self.opens_rows {
            self.rows.push(Row {
                start: self.out.len(),
                depth: self.depth,
                comment: comment(),
            });
        }
    }

    /// Prints in one row, if there is a comment for it.
    fn in_row(&mut self, comment: impl FnOnce() -> Option<String>, print: impl FnOnce(&mut Self)) {
        let Some(comment) = self.opens_rows.then(comment).flatten() else {
            return print(self);
        };
        self.row(|| comment);
        self.opens_rows = false;
        print(self);
        self.opens_rows = true;
    }

    /// `exposed` says that what follows could match from the middle of a character.
    fn node(&mut self, node: &Node, exposed: bool) {
        let comment = || explain::describe(std::slice::from_ref(node));
        self.in_row(comment, |printer| match node {
            Node::Class(set) => printer.class(set, false),
            Node::Anchor(anchor) => printer.anchor(*anchor),
            Node::Concat(parts) => printer.sequence(parts, exposed),
            Node::Alternate(branches) => {
                for (index, branch) in branches.iter().enumerate() {
                    if index > 0 {
                        let outer = printer.depth.saturating_sub(1);
                        let inner = std::mem::replace(&mut printer.depth, outer);
                        printer.row(|| "or".to_owned());
                        printer.out.push('|');
                        printer.depth = inner;
                    }
                    printer.node(branch, exposed);
                }
            }
            Node::Repeat(body, count) => printer.repeat(body, *count, exposed),
            Node::Capture(body) => printer.capture(body, exposed),
        });
    }

    fn sequence(&mut self, parts: &[Node], exposed: bool) {
        let mut exposures = vec![exposed; parts.len()];
        for index in (1..parts.len()).rev() {
            exposures[index - 1] = enters_pair(&parts[index], exposures[index]);
        }
        let mut exposures = exposures.into_iter();
        let is_text = |part: &Node| explain::literal(part).is_some();
        for run in parts.chunk_by(|first, second| is_text(first) && is_text(second)) {
            self.in_row(
                || explain::describe(run),
                |printer| {
                    for (part, exposed) in run.iter().zip(&mut exposures) {
                        match part {
                            Node::Alternate(_) => printer.group("(?:", "either", part, exposed),
                            _ => printer.node(part, exposed),
                        }
                    }
                },
            );
        }
    }

    fn repeat(&mut self, body: &Node, count: Count, exposed: bool) {
        match body {
            Node::Class(set) => {
                // At a pattern's end, a lazy run would stop within a character.
                let is_safe = !exposed && (!count.lazy || self.names.is_some());
                self.class(set, is_safe && can_run_by_units(set, count));
            }
            Node::Capture(_) => {
                let first = self.rows.len();
                self.node(body, exposed);
                if let Some(row) = self.rows.get_mut(first) {
                    row.comment = format!("{}, {}", explain::times(count), row.comment);
                }
            }
            _ => {
                let exposed = exposed || count.max > 1 && enters_pair(body, false);
                self.group("(?:", &explain::times(count), body, exposed);
            }
        }
        self.count(count);
    }

    fn capture(&mut self, body: &Node, exposed: bool) {
        let name = self.names.as_mut().and_then(Iterator::next);
        let opening = match (name, self.spelling.dialect) {
            (None, _) => "(".to_owned(),
            (Some(name), Dialect::Rust | Dialect::Python) => format!("(?P<{name}>"),
            (Some(name), Dialect::JavaScript | Dialect::Pcre) => format!("(?<{name}>"),
        };
        self.group(
            &opening,
            name.map_or("the value", String::as_str),
            body,
            exposed,
        );
    }

    fn group(&mut self, opening: &str, title: &str, body: &Node, exposed: bool) {
        let comment = || {
            Some(format!(
                "{title}: {}",
                explain::describe(std::slice::from_ref(body))?
            ))
        };
        self.in_row(comment, |printer| {
            printer.row(|| format!("{title}:"));
            printer.out.push_str(opening);
            printer.depth += 1;
            printer.node(body, exposed);
            printer.depth -= 1;
            printer.row(String::new);
            printer.out.push(')');
        });
    }

    fn class(&mut self, set: &CharSet, by_units: bool) {
        let is_all_or_none =
            |set: &CharSet| set.wide().is_empty() || by_units && set.complement().wide().is_empty();
        self.counts_characters |= !is_all_or_none(set);
        let pairs = self.spelling.dialect == Dialect::JavaScript && has_astral(set) && !by_units;
        let text = if pairs {
            self.spelling.class_with_pairs(set)
        } else {
            self.spelling.class(set)
        };
        self.out.push_str(&text);
    }

    fn anchor(&mut self, anchor: Anchor) {
        let ascii_mode = self.spelling.ascii_mode;
        let looks_around = self.spelling.dialect == Dialect::JavaScript && self.names.is_none();
        self.counts_characters |= anchor == Anchor::NotWordBoundary;
        self.out.push_str(match anchor {
            Anchor::LineStart if looks_around => r"(?<![^\n])",
            Anchor::LineEnd if looks_around => r"(?![^\n])",
            Anchor::LineStart => "^",
            Anchor::LineEnd => "$",
            Anchor::WordBoundary if ascii_mode => r"\b",
            Anchor::NotWordBoundary if ascii_mode => r"\B",
            Anchor::WordBoundary => r"(?-u:\b)",
            Anchor::NotWordBoundary => r"(?-u:\B)",
        });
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
    count.min <= 1 && count.is_unbounded() && !has_astral(&set.complement())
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
