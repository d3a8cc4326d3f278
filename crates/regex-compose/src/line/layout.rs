//! Finds the order of the fields, which of them are optional, and the text that stands between them.

use std::collections::{BTreeSet, HashSet};

use regex_evolve::Span;

use super::text::{is_blank, is_number, tokens, without_break};
use crate::{Annotations, Error};

/// A stand-in for a missing value, such as `-` or `NULL`, is no longer.
const MAX_PLACEHOLDER: usize = 8;
/// No more tokens after an optional value come and go with it.
const MAX_CLOSING: usize = 8;

/// One example, with each field's span in the order of the layout.
pub(super) struct Row<'a> {
    pub text: &'a str,
    pub spans: Vec<Option<Span>>,
}

/// A field, and the distinct texts that the examples have in and around it.
#[derive(Default)]
pub(super) struct Column<'a> {
    pub name: &'a str,
    pub values: Vec<&'a str>,
    /// What stands in its place on the lines that have no value, such as `-` or nothing.
    pub placeholders: Vec<&'a str>,
    /// The text since the last field.
    pub before: Vec<&'a str>,
    /// Set if a line may lack the field together with the text before it, and this text after it.
    pub closing: Option<&'a str>,
}

pub(super) struct Layout<'a> {
    pub rows: Vec<Row<'a>>,
    pub columns: Vec<Column<'a>>,
    /// The texts after the last field.
    pub end: Vec<&'a str>,
}

impl<'a> Layout<'a> {
    pub fn of(examples: &'a Annotations) -> Result<Self, Error> {
        let (names, rows) = ordered(examples)?;
        let column = |name| Column {
            name,
            ..Column::default()
        };
        let mut columns: Vec<Column<'a>> = names.into_iter().map(column).collect();
        let marked = rows
            .iter()
            .filter(|row| row.spans.iter().any(Option::is_some));
        let copy = |row: &Row<'a>| Row {
            text: row.text,
            spans: row.spans.clone(),
        };
        // Here a field's span also covers its placeholder or its closing text.
        let mut covered: Vec<Row<'a>> = marked.map(copy).collect();
        for (index, column) in columns.iter_mut().enumerate() {
            let value = |row: &Row<'a>| Some(&row.text[row.spans[index].clone()?]);
            column.values = distinct(covered.iter().filter_map(value));
            column.placeholders = cover_placeholders(&mut covered, index);
        }
        for (index, column) in columns.iter_mut().enumerate() {
            if covered.iter().any(|row| row.spans[index].is_none()) {
                column.closing = Some(cover_closing(&mut covered, index));
            } else if is_process_id(&covered, index) {
                extend(&mut covered, index, 1);
                column.closing = Some("]");
            }
            column.before = distinct(having(&covered, index).map(|row| row.before(index)));
        }
        let end = distinct(covered.iter().map(|row| row.before(columns.len())));
        Ok(Self { rows, columns, end })
    }

    /// The texts that can directly follow a field's value.
    pub fn followers(&self, index: usize) -> Vec<&'a str> {
        if let Some(closing) = self.columns[index].closing.filter(|text| !text.is_empty()) {
            return vec![closing];
        }
        let mut texts = Vec::new();
        for column in &self.columns[index + 1..] {
            texts.extend(&column.before);
            if column.closing.is_none() {
                return texts;
            }
        }
        texts.extend(&self.end);
        texts
    }
}

impl<'a> Row<'a> {
    /// The stretch between the fields before `first` and those from `last` on.
    fn between(&self, first: usize, last: usize) -> Span {
        let start = self.spans[..first].iter().flatten().last();
        let end = self.spans[last..].iter().flatten().next();
        start.map_or(0, |span| span.end)..end.map_or(self.text.len(), |span| span.start)
    }

    fn before(&self, index: usize) -> &'a str {
        &self.text[self.between(index, index)]
    }
}

fn having<'r, 'a>(rows: &'r [Row<'a>], index: usize) -> impl Iterator<Item = &'r Row<'a>> {
    rows.iter().filter(move |row| row.spans[index].is_some())
}

fn distinct<'a>(texts: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    texts.collect::<BTreeSet<_>>().into_iter().collect()
}

fn extend(rows: &mut [Row<'_>], index: usize, bytes: usize) {
    for span in rows.iter_mut().filter_map(|row| row.spans[index].as_mut()) {
        span.end += bytes;
    }
}

/// The labels in the order in which the lines have them, and the lines.
fn ordered(examples: &Annotations) -> Result<(Vec<&str>, Vec<Row<'_>>), Error> {
    let labels: Vec<_> = examples.labels().collect();
    let count = labels.len();
    let mut precedes = vec![vec![false; count]; count];
    let mut rows = Vec::new();
    for (index, &line) in examples.lines().iter().enumerate() {
        let fault = |why: String| Error::at(line, Error::NotOneLine(why));
        let text = without_break(labels[0].1[index].text());
        if text.contains('\n') {
            return Err(fault("this text has several lines".into()));
        }
        let mut spans = Vec::new();
        for (name, marked) in &labels {
            spans.push(match marked[index].spans() {
                [] => None,
                [only] => {
                    Some(only.start..only.end.min(text.len())).filter(|span| !span.is_empty())
                }
                _ => return Err(fault(format!("`{name}` is marked more than once here"))),
            });
        }
        let mut present: Vec<(usize, &Span)> = (spans.iter().enumerate())
            .filter_map(|(field, span)| Some((field, span.as_ref()?)))
            .collect();
        present.sort_by_key(|(_, span)| span.start);
        for (&(first, earlier), &(second, later)) in present.iter().zip(present.iter().skip(1)) {
            let (a, b) = (labels[first].0, labels[second].0);
            if earlier.end > later.start {
                return Err(fault(format!("`{a}` and `{b}` overlap here")));
            } else if precedes[second][first] {
                return Err(fault(format!(
                    "`{a}` stands before `{b}` here, and after it on earlier lines"
                )));
            } else if !precedes[first][second] {
                let mut later = precedes[second].clone();
                later[second] = true;
                for (field, row) in precedes.iter_mut().enumerate() {
                    if field == first || row[first] {
                        row.iter_mut()
                            .zip(&later)
                            .for_each(|(own, later)| *own |= later);
                    }
                }
            }
        }
        rows.push(Row { text, spans });
    }
    // A field has more before it than any field that is before it.
    let mut order: Vec<usize> = (0..count).collect();
    order.sort_by_key(|&field| precedes.iter().filter(|row| row[field]).count());
    for row in &mut rows {
        row.spans = order.iter().map(|&field| row.spans[field].take()).collect();
    }
    Ok((
        order.into_iter().map(|field| labels[field].0).collect(),
        rows,
    ))
}

/// If every line that lacks a field still has its delimiters, gives the field what stands between them.
fn cover_placeholders<'a>(rows: &mut [Row<'a>], index: usize) -> Vec<&'a str> {
    let shortest = |gap: usize| {
        let texts = having(rows, index).map(|row| row.before(gap));
        texts.min_by_key(|text| text.len()).unwrap_or_default()
    };
    let (before, after) = (shortest(index), shortest(index + 1));
    let placeholder = |row: &Row<'a>| {
        let gap = row.between(index, index);
        let rest = row.text[gap.clone()].strip_prefix(before)?;
        let length = if after.is_empty() {
            rest.len()
        } else {
            rest.find(after)?
        };
        let is_padding = [before.chars().last(), after.chars().next()]
            .iter()
            .all(|side| side.is_none_or(|side| side == ' '));
        let is_plain = length <= MAX_PLACEHOLDER && !rest[..length].contains(' ');
        let start = gap.start + before.len();
        (is_plain && (length > 0 || !is_padding)).then_some(start..start + length)
    };
    let lacking = rows.iter().filter(|row| row.spans[index].is_none());
    let Some(spans) = lacking.map(placeholder).collect::<Option<Vec<Span>>>() else {
        return Vec::new();
    };
    let lacking = rows.iter_mut().filter(|row| row.spans[index].is_none());
    distinct(lacking.zip(spans).map(|(row, span)| {
        row.spans[index] = Some(span.clone());
        &row.text[span]
    }))
}

/// Gives an optional field the text after it that leaves the other gaps most alike, as the bracket
/// in `cron[12]: up` beside `kernel: up`.
fn cover_closing<'a>(rows: &mut [Row<'a>], index: usize) -> &'a str {
    let after: Vec<&str> = distinct(having(rows, index).map(|row| row.before(index + 1)));
    let first = after.first().copied().unwrap_or_default();
    let ends = tokens(first)
        .into_iter()
        .take(MAX_CLOSING)
        .scan(0, |end, token| {
            *end += token.len();
            Some(*end)
        });
    let closings = std::iter::once(0).chain(ends).map(|end| &first[..end]);
    let variety = |closing: &&str| {
        let outline = |row: &Row<'a>| {
            let skipped = row.spans[index].as_ref().map_or(0, |_| closing.len());
            let next = (index + 1..row.spans.len()).find(|&next| row.spans[next].is_some());
            let tokens = tokens(&row.before(index + 1)[skipped..]).into_iter();
            let kept = tokens.filter(|token| !is_number(token));
            (
                next,
                kept.map(|token| if is_blank(token) { " " } else { token })
                    .collect::<String>(),
            )
        };
        rows.iter().map(outline).collect::<HashSet<_>>().len()
    };
    let shared = closings.filter(|closing| after.iter().all(|text| text.starts_with(closing)));
    let closing = shared.min_by_key(variety).unwrap_or_default();
    extend(rows, index, closing.len());
    closing
}

/// Syslog's `program[123]:` has no number for the kernel, whether or not an example shows it.
fn is_process_id(rows: &[Row<'_>], index: usize) -> bool {
    let is_bracketed = |row: &Row<'_>| {
        let is_digits = |span: &Span| is_number(&row.text[span.clone()]);
        row.before(index) == "["
            && row.spans[index].as_ref().is_some_and(is_digits)
            && row.before(index + 1).starts_with(']')
    };
    index > 0
        && rows.iter().all(is_bracketed)
        && rows
            .iter()
            .any(|row| row.before(index + 1).starts_with("]:"))
}
