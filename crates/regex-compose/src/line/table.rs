//! Lines given as a table: finds where each cell stands in its line.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use regex_evolve::{Example, Span};

use crate::annotations::{Marked, spellings};
use crate::{Annotations, Error, FieldNames};

/// A value that is all over a line is placed by its first occurrences.
const MAX_OCCURRENCES: usize = 50;

/// A line, and for each field the places where its value occurs.
struct Located<'a> {
    line: usize,
    text: &'a str,
    places: Vec<Vec<Span>>,
}

/// A field, and the characters on each side of a place.
type Setting = (usize, Option<char>, Option<char>);

impl Annotations {
    /// Reads a table of lines: the fields' names, and rows of `(line, text, a cell for each field)`.
    ///
    /// Each value is marked once. Where it occurs twice in its text, the other rows decide: by the
    /// order of the fields, and by the characters around them. An empty cell says that the text
    /// lacks the field. See [`LineLearner`](crate::LineLearner) for an example.
    ///
    /// # Errors
    ///
    /// [`Error::Line`] if a value is not in its text, or only within another value; [`Error::Fields`]
    /// if two columns have one name; and as for [`from_values`](Self::from_values).
    pub fn from_records<'a, Cells: IntoIterator<Item = &'a str>>(
        fields: impl IntoIterator<Item = &'a str>,
        rows: impl IntoIterator<Item = (usize, &'a str, Cells)>,
    ) -> Result<Self, Error> {
        let mut spellings = FieldNames::default();
        let names: Vec<String> = fields
            .into_iter()
            .map(|name| spellings.resolve(name))
            .collect();
        let mut seen = HashSet::new();
        if let Some(name) = names.iter().find(|name| !seen.insert(*name)) {
            return Err(Error::Fields(format!("two columns are named `{name}`")));
        }
        let locate = |(line, text, cells): (usize, &'a str, Cells)| {
            let cells = cells
                .into_iter()
                .chain(std::iter::repeat(""))
                .take(names.len());
            let places: Result<_, _> = cells.map(|value| occurrences(text, value)).collect();
            let places = places.map_err(|error| Error::at(line, error))?;
            Ok(Located { line, text, places })
        };
        let rows = rows
            .into_iter()
            .map(locate)
            .collect::<Result<Vec<_>, Error>>()?;
        let habits = Habits::of(&rows, names.len());
        let texts = rows.iter().map(|row| habits.mark(row, &names));
        Self::of_marks(&texts.collect::<Result<Vec<_>, _>>()?, |text, spans| {
            Example::new(text, spans.into_iter().cloned())
        })
    }
}

fn occurrences(text: &str, value: &str) -> Result<Vec<Span>, Error> {
    let mut spans = Vec::new();
    if !value.is_empty() {
        for spelling in spellings(text, value)? {
            spans.extend(
                text.match_indices(&spelling)
                    .map(|(at, found)| at..at + found.len()),
            );
        }
    }
    spans.sort_by_key(|span| (cuts(text, span), span.start));
    spans.truncate(MAX_OCCURRENCES);
    Ok(spans)
}

/// At how many of its ends a span parts two letters or two digits.
fn cuts(text: &str, span: &Span) -> usize {
    let kinds: [fn(char) -> bool; 2] = [char::is_alphabetic, char::is_numeric];
    let is_cut = |&at: &usize| {
        kinds
            .iter()
            .any(|kind| text[..at].ends_with(kind) && text[at..].starts_with(kind))
    };
    [span.start, span.end].into_iter().filter(is_cut).count()
}

fn setting(field: usize, text: &str, span: &Span) -> Setting {
    (
        field,
        text[..span.start].chars().next_back(),
        text[span.end..].chars().next(),
    )
}

/// What the rows agree on.
struct Habits {
    /// In how many more rows one field stands before another than after it, where that is plain.
    precedence: Vec<Vec<isize>>,
    /// How many rows have an occurrence in each setting.
    settings: HashMap<Setting, usize>,
}

impl Habits {
    fn of(rows: &[Located<'_>], fields: usize) -> Self {
        let mut precedence = vec![vec![0; fields]; fields];
        let mut settings = HashMap::new();
        for row in rows {
            for (field, places) in row.places.iter().enumerate() {
                let own: HashSet<_> = places
                    .iter()
                    .map(|span| setting(field, row.text, span))
                    .collect();
                own.into_iter()
                    .for_each(|setting| *settings.entry(setting).or_default() += 1);
                for (other, others) in row.places.iter().enumerate() {
                    if let ([first], [second]) = (&places[..], &others[..]) {
                        precedence[field][other] += second.start.cmp(&first.start) as isize;
                    }
                }
            }
        }
        Self {
            precedence,
            settings,
        }
    }

    /// By the rows, or else by the order of the columns.
    fn precedes(&self, field: usize, other: usize) -> bool {
        (self.precedence[field][other], other) > (0, field)
    }

    fn mark(&self, row: &Located<'_>, names: &[String]) -> Result<Marked<Span>, Error> {
        let mut fields: Vec<usize> = (0..names.len())
            .filter(|&field| !row.places[field].is_empty())
            .collect();
        // A long value goes first, since a short one may occur within it.
        fields.sort_by_cached_key(|&field| {
            let earlier = (0..names.len()).filter(|&other| self.precedes(other, field));
            (Reverse(row.places[field][0].len()), earlier.count())
        });
        let mut placed: Vec<(usize, Span)> = Vec::new();
        for field in fields {
            let is_free = |span: &&Span| {
                placed
                    .iter()
                    .all(|(_, other)| other.end <= span.start || span.end <= other.start)
            };
            let rank = |span: &&Span| {
                let disorder = placed
                    .iter()
                    .filter(|(other, at)| self.precedes(field, *other) != (span.start < at.start));
                let setting = setting(field, row.text, span);
                let support = self.settings[&setting];
                let touching = [setting.1, setting.2]
                    .into_iter()
                    .flatten()
                    .filter(|side| *side != ' ');
                (
                    cuts(row.text, span),
                    disorder.count(),
                    Reverse(support),
                    touching.count(),
                    span.start,
                )
            };
            let Some(best) = row.places[field].iter().filter(is_free).min_by_key(rank) else {
                let why = format!(
                    "the value of `{}` stands only within another field's",
                    names[field]
                );
                return Err(Error::at(row.line, Error::NotOneLine(why)));
            };
            placed.push((field, best.clone()));
        }
        placed.sort_by_key(|(field, _)| *field);
        Ok(Marked {
            line: row.line,
            text: row.text.to_owned(),
            marks: placed
                .into_iter()
                .map(|(field, span)| (names[field].clone(), span))
                .collect(),
        })
    }
}
