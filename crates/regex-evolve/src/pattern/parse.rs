//! Hand-written regexes to trees, by way of `regex-syntax`.

use std::convert::Infallible;
use std::ops::Range;

use regex_syntax::ParserBuilder;
use regex_syntax::ast::{self, AssertionKind, Ast, ClassPerl, ClassPerlKind, ClassSetItem};
use regex_syntax::hir::{Class, Hir, HirKind, Look};

use super::charset::CharSet;
use super::node::{Anchor, Count, Node};

const MAX_NESTING: u32 = 100;

/// Parses `source`, or says what is wrong with it.
pub(super) fn parse(source: &str) -> Result<Node, String> {
    convert(&read(source)?, &mut None)
}

/// Parses a regex in which only the groups with a name capture, and gives those names in order.
pub(super) fn parse_named(source: &str) -> Result<(Node, Vec<String>), String> {
    let mut names = Some(Vec::new());
    let node = convert(&read(source)?, &mut names)?;
    Ok((node, names.unwrap_or_default()))
}

fn read(source: &str) -> Result<Hir, String> {
    let ast = ast::parse::ParserBuilder::new()
        .nest_limit(MAX_NESTING)
        .build()
        .parse(source)
        .map_err(|error| error.kind().to_string())?;
    let Ok(replacements) = ast::visit(&ast, AsciiSpellings::default());
    let mut ascii = String::new();
    let mut copied = 0;
    for (range, spelling) in replacements {
        ascii.push_str(&source[copied..range.start]);
        ascii.push_str(spelling);
        copied = range.end;
    }
    ascii.push_str(&source[copied..]);
    ParserBuilder::new()
        .multi_line(true)
        .build()
        .parse(&ascii)
        .map_err(|error| match error {
            regex_syntax::Error::Parse(error) => error.kind().to_string(),
            regex_syntax::Error::Translate(error) => error.kind().to_string(),
            other => other.to_string(),
        })
}

/// Finds `\d`, `\w`, `\s` and `\b`, which Rust would read as Unicode, and spells them as ASCII.
#[derive(Default)]
struct AsciiSpellings(Vec<(Range<usize>, &'static str)>);

impl AsciiSpellings {
    fn replace(&mut self, span: &ast::Span, spelling: &'static str) {
        self.0.push((span.start.offset..span.end.offset, spelling));
    }

    fn replace_class(&mut self, class: &ClassPerl) {
        let spelling = match (&class.kind, class.negated) {
            (ClassPerlKind::Digit, false) => "[[:digit:]]",
            (ClassPerlKind::Digit, true) => "[[:^digit:]]",
            (ClassPerlKind::Space, false) => "[[:space:]]",
            (ClassPerlKind::Space, true) => "[[:^space:]]",
            (ClassPerlKind::Word, false) => "[[:word:]]",
            (ClassPerlKind::Word, true) => "[[:^word:]]",
        };
        self.replace(&class.span, spelling);
    }
}

impl ast::Visitor for AsciiSpellings {
    type Output = Vec<(Range<usize>, &'static str)>;
    type Err = Infallible;

    fn finish(self) -> Result<Self::Output, Infallible> {
        Ok(self.0)
    }

    fn visit_pre(&mut self, ast: &Ast) -> Result<(), Infallible> {
        match ast {
            Ast::ClassPerl(class) => self.replace_class(class),
            Ast::Assertion(assertion) => match assertion.kind {
                AssertionKind::WordBoundary => self.replace(&assertion.span, r"(?-u:\b)"),
                AssertionKind::NotWordBoundary => self.replace(&assertion.span, r"(?-u:\B)"),
                _ => {}
            },
            _ => {}
        }
        Ok(())
    }

    fn visit_class_set_item_pre(&mut self, item: &ClassSetItem) -> Result<(), Infallible> {
        if let ClassSetItem::Perl(class) = item {
            self.replace_class(class);
        }
        Ok(())
    }
}

fn convert(hir: &Hir, names: &mut Option<Vec<String>>) -> Result<Node, String> {
    let all = |parts: &[Hir], names: &mut Option<Vec<String>>| {
        let nodes = parts.iter().map(|part| convert(part, names));
        nodes.collect::<Result<Vec<_>, _>>()
    };
    Ok(match hir.kind() {
        HirKind::Empty => Node::EMPTY,
        HirKind::Literal(literal) => Node::literal(&String::from_utf8_lossy(&literal.0)),
        HirKind::Class(Class::Unicode(class)) => Node::Class(CharSet::of_ranges(
            class.iter().map(|range| (range.start(), range.end())),
        )),
        HirKind::Class(Class::Bytes(class)) => Node::Class(CharSet::of_ranges(
            class
                .iter()
                .map(|range| (range.start().into(), range.end().into())),
        )),
        HirKind::Look(look) => Node::Anchor(match look {
            Look::StartLF => Anchor::LineStart,
            Look::EndLF => Anchor::LineEnd,
            Look::WordAscii => Anchor::WordBoundary,
            Look::WordAsciiNegate => Anchor::NotWordBoundary,
            _ => {
                return Err(
                    r"the only anchors are ^ and $ for the ends of a line, \b and \B".into(),
                );
            }
        }),
        HirKind::Repetition(repeat) if repeat.max == Some(0) => Node::EMPTY,
        HirKind::Repetition(repeat) => convert(&repeat.sub, names)?.repeat(Count {
            min: repeat.min,
            max: repeat.max.unwrap_or(Count::UNBOUNDED),
            lazy: !repeat.greedy,
        }),
        HirKind::Capture(group) if names.is_some() && group.name.is_none() => {
            convert(&group.sub, names)?
        }
        HirKind::Capture(group) => {
            if let Some(names) = names {
                names.extend(group.name.as_deref().map(str::to_owned));
            }
            convert(&group.sub, names)?.capture()
        }
        HirKind::Concat(parts) => Node::concat(all(parts, names)?),
        HirKind::Alternation(branches) => Node::alternate(all(branches, names)?),
    })
}
