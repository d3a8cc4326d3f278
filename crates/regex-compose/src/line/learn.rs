//! Learns a line's pattern: a choice of regexes for each field and each gap, and a search among them.

use regex_evolve::{LinePattern, Span};

use super::layout::{Layout, Row};
use super::text::{literal, tokens, without_break};
use super::{LineWrapper, gaps, values};
use crate::{Annotations, Error};

/// How many patterns a search may try.
const BUDGET: usize = 1500;
/// A search reads this many examples, and each further one as many again of those still wrong.
const SAMPLE: usize = 100;
const SEARCHES: usize = 3;
const MAX_UNMARKED: usize = 5000;

/// Learns a [`LineWrapper`] from lines that mark the same fields in the same order.
///
/// The text between the fields becomes the pattern's delimiters, and a field that some lines lack is
/// optional. A line with no mark is one that should not fit. It takes milliseconds, and no seed.
///
/// ```
/// use regex_compose::{Annotations, LineLearner};
///
/// let examples = Annotations::from_records(
///     ["time", "program", "pid", "message"],
///     [
///         (1, "09:14 cron[812]: job started", ["09:14", "cron", "812", "job started"]),
///         (2, "09:15 kernel: link is up", ["09:15", "kernel", "", "link is up"]),
///     ],
/// )?;
/// let wrapper = LineLearner::new().learn(&examples)?;
/// assert_eq!(
///     wrapper.as_str(),
///     r"^(?P<time>\d+:\d+) +(?P<program>.+?)(?:\[(?P<pid>\d+)\])?: +(?P<message>.*)$"
/// );
/// # Ok::<(), regex_compose::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct LineLearner {
    unmarked: Vec<String>,
}

impl LineLearner {
    /// A learner with no unmarked lines.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds lines of the same log that nobody marked. A number, a date or a word between the fields
    /// is widened where that makes more of them fit. Of many lines, 5,000 evenly spread are read.
    #[must_use]
    pub fn unmarked(mut self, lines: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.unmarked.extend(lines.into_iter().map(Into::into));
        self
    }

    /// Finds the most general pattern that gets the fewest of the examples wrong.
    /// [`LineWrapper::evaluate`] tells which those are.
    ///
    /// # Errors
    ///
    /// [`Error::NotOneLine`] inside [`Error::Line`] if a text has several lines, a field is marked
    /// twice in one, two fields overlap, or their order changes.
    pub fn learn(&self, examples: &Annotations) -> Result<LineWrapper, Error> {
        let layout = Layout::of(examples)?;
        let groups = group_names(&layout);
        let mut draft = Draft::new(&layout, &groups);
        let mut rows: Vec<&Row<'_>> = spread(&layout.rows, SAMPLE).collect();
        for _ in 0..SEARCHES {
            draft.fit(&rows);
            let pattern = draft.pattern()?;
            let known = rows.len();
            let wrong = layout.rows.iter().filter(|row| mistakes(&pattern, row) > 0);
            rows.extend(wrong.take(SAMPLE));
            if rows.len() == known || layout.rows.len() <= SAMPLE {
                break;
            }
        }
        let unmarked = spread(&self.unmarked, MAX_UNMARKED).map(|line| without_break(line));
        draft.widen(&layout.rows, &unmarked.collect::<Vec<_>>())?;
        let names = layout.columns.iter().map(|column| column.name);
        LineWrapper::new(&draft.pattern()?.to_source())?
            .with_fields(names.zip(groups.iter().map(String::as_str)))
    }
}

impl Annotations {
    /// Whether the texts are single lines that mark several fields in one order, so that a
    /// [`LineLearner`] suits them.
    pub fn marks_whole_lines(&self) -> bool {
        Layout::of(self).is_ok_and(|layout| {
            let fields = layout
                .rows
                .iter()
                .map(|row| row.spans.iter().flatten().count());
            2 * fields.filter(|&count| count > 1).count() > layout.rows.len()
        })
    }
}

fn spread<T>(items: &[T], most: usize) -> impl Iterator<Item = &T> {
    items.iter().step_by(items.len().div_ceil(most).max(1))
}

fn group_names(layout: &Layout<'_>) -> Vec<String> {
    let mut groups: Vec<String> = Vec::new();
    for column in &layout.columns {
        let plain = LinePattern::portable_name(column.name);
        let numbered = (2..).map(|number| format!("{plain:.28}{number}"));
        let free = std::iter::once(plain.clone())
            .chain(numbered)
            .find(|name| !groups.contains(name));
        groups.extend(free);
    }
    groups
}

/// How many of the fields' ends are in the wrong place.
fn mistakes(pattern: &LinePattern, row: &Row<'_>) -> usize {
    let found = pattern
        .spans(row.text)
        .unwrap_or_else(|| vec![None; row.spans.len()]);
    let ends = |span: &Option<Span>| {
        [
            span.as_ref().map(|span| span.start),
            span.as_ref().map(|span| span.end),
        ]
    };
    let pairs = found
        .iter()
        .flat_map(ends)
        .zip(row.spans.iter().flat_map(ends));
    pairs.filter(|(found, wanted)| found != wanted).count()
}

/// A place in the pattern, and the regexes that may stand there.
struct Slot {
    /// The best first.
    choices: Vec<String>,
    chosen: usize,
    wider: Option<String>,
    /// Whether it holds a number or a date.
    is_shaped: bool,
}

struct Draft(Vec<Slot>);

impl Draft {
    fn new(layout: &Layout<'_>, groups: &[String]) -> Self {
        let mut draft = Self(Vec::new());
        draft.push_fixed("^".to_owned());
        let mut is_rest = false;
        for ((column, value), group) in layout
            .columns
            .iter()
            .zip(values::choices(layout))
            .zip(groups)
        {
            is_rest = value.is_rest;
            if column.closing.is_some() {
                draft.push_fixed("(?:".to_owned());
            }
            // A message may be indented on lines that the examples lack.
            let may_indent = is_rest
                && column
                    .before
                    .iter()
                    .all(|text| !text.is_empty() && !text.ends_with(' '))
                && !column.values.iter().any(|value| value.starts_with(' '));
            draft.push_gap(&column.before, false, if may_indent { " *" } else { "" });
            let placeholders = column.placeholders.iter().filter(|text| !text.is_empty());
            let placeholders: String = placeholders.map(|text| regex::escape(text) + "|").collect();
            let in_group = |regex: String| format!("(?:{placeholders}(?P<{group}>{regex}))");
            draft.0.push(Slot {
                choices: value.ranked.into_iter().map(in_group).collect(),
                chosen: 0,
                is_shaped: value.wider.is_some(),
                wider: value.wider.map(in_group),
            });
            if let Some(closing) = column.closing {
                draft.push_fixed(
                    tokens(closing).into_iter().map(literal).collect::<String>() + ")?",
                );
            }
        }
        let may_trail = !is_rest && layout.end.len() == 1 && !layout.end[0].contains(' ');
        draft.push_gap(&layout.end, true, if may_trail { " *" } else { "" });
        draft.push_fixed("$".to_owned());
        draft
    }

    fn push_fixed(&mut self, regex: String) {
        self.0.push(Slot {
            choices: vec![regex],
            chosen: 0,
            wider: None,
            is_shaped: false,
        });
    }

    fn push_gap(&mut self, texts: &[&str], is_end: bool, spaces: &str) {
        let spaced = |regex: String| {
            if regex.ends_with(".*") {
                regex
            } else {
                regex + spaces
            }
        };
        self.0.push(Slot {
            choices: gaps::choices(texts, is_end)
                .into_iter()
                .map(spaced)
                .collect(),
            chosen: 0,
            wider: gaps::wider(texts, is_end).map(spaced),
            is_shaped: false,
        });
    }

    fn pattern(&self) -> Result<LinePattern, Error> {
        let source: String = self
            .0
            .iter()
            .map(|slot| slot.choices[slot.chosen].as_str())
            .collect();
        Ok(LinePattern::parse(&source)?)
    }

    fn mistakes(&self, rows: &[&Row<'_>]) -> usize {
        let pattern = self
            .pattern()
            .ok()
            .filter(|pattern| !pattern.is_ambiguous());
        pattern.map_or(usize::MAX, |pattern| {
            rows.iter().map(|row| mistakes(&pattern, row)).sum()
        })
    }

    /// Changes one slot at a time while that mends a mistake, and then two that are near each other.
    fn fit(&mut self, rows: &[&Row<'_>]) {
        let mut least = self.mistakes(rows);
        let mut budget = BUDGET;
        while least > 0 {
            let options =
                |slot: usize| (0..self.0[slot].choices.len()).map(move |choice| (slot, choice));
            let mut single: Vec<_> = (0..self.0.len()).flat_map(options).collect();
            single.retain(|&(slot, choice)| choice != self.0[slot].chosen);
            single.sort_by_key(|&(_, choice)| choice);
            let near = |&first: &(usize, usize)| {
                let later = single
                    .iter()
                    .filter(move |second| (1..=2).contains(&second.0.wrapping_sub(first.0)));
                later.map(move |&second| [first, second])
            };
            let singles: Vec<_> = single.iter().map(|&change| [change; 2]).collect();
            let pairs: Vec<_> = single.iter().flat_map(near).collect();
            let best = [singles, pairs].into_iter().find_map(|moves| {
                let moves = &moves[..moves.len().min(budget)];
                budget -= moves.len();
                let tried = moves.iter().map(|changes| {
                    let earlier = self.choose(*changes);
                    let count = self.mistakes(rows);
                    self.choose(earlier);
                    (count, *changes)
                });
                tried
                    .min_by_key(|(count, _)| *count)
                    .filter(|(count, _)| *count < least)
            });
            let Some((count, changes)) = best else { break };
            self.choose(changes);
            least = count;
        }
    }

    /// Sets each `(slot, choice)`, and gives the changes that undo it.
    fn choose(&mut self, changes: [(usize, usize); 2]) -> [(usize, usize); 2] {
        let earlier = changes.map(|(slot, _)| (slot, self.0[slot].chosen));
        for (slot, choice) in changes {
            self.0[slot].chosen = choice;
        }
        earlier
    }

    /// Takes each wider regex that makes more lines fit, and changes no record.
    fn widen(&mut self, rows: &[Row<'_>], unmarked: &[&str]) -> Result<(), Error> {
        if unmarked.is_empty() {
            return Ok(());
        }
        let records = |pattern: &LinePattern| -> Vec<_> {
            let marked = rows.iter().map(|row| row.text);
            marked
                .chain(unmarked.iter().copied())
                .map(|line| pattern.spans(line))
                .collect()
        };
        let mut known = records(&self.pattern()?);
        for index in 0..self.0.len() {
            // With no number or date left, any text would fit.
            let is_last_shape =
                self.0[index].is_shaped && self.0.iter().filter(|slot| slot.is_shaped).count() == 1;
            let slot = &mut self.0[index];
            let Some(wider) = slot
                .wider
                .take()
                .filter(|wider| !is_last_shape || wider.contains(r"\d"))
            else {
                continue;
            };
            let keeps_shape = wider.contains(r"\d");
            let narrower = std::mem::replace(&mut slot.choices[slot.chosen], wider);
            let widened = records(&self.pattern()?);
            let is_kept = |(line, (old, new)): (usize, (&Option<_>, &Option<_>))| {
                old == new || old.is_none() && line >= rows.len()
            };
            let slot = &mut self.0[index];
            if widened != known && known.iter().zip(&widened).enumerate().all(is_kept) {
                slot.is_shaped &= keeps_shape;
                known = widened;
            } else {
                slot.choices[slot.chosen] = narrower;
            }
        }
        Ok(())
    }
}
