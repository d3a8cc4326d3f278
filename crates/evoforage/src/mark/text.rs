//! Marks spans in lines of text, and learns a regex for each field.

mod input;
mod view;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use regex_compose::regex_evolve::{Example, Learner, Pattern};
use regex_compose::{Document, Matcher, View, Wrapper};
use serde::Deserialize;
use serde_json::{Value, json};

use super::session::{self, EDITED, Files, WRAPPER, Work, item};
use super::{Options, spelled};
use crate::context::Context;
use crate::error::{Error, ErrorKind, Result};
use crate::{spreadsheet, wrappers};

const MARKED: &str = "marked.jsonl";

type Span = Range<usize>;

#[derive(Clone)]
struct Text {
    options: Arc<Options>,
    lines: Arc<[String]>,
    fields: IndexMap<String, Arc<Field>>,
}

#[derive(Clone)]
struct Field {
    /// All of its spans in each line of which the user has said something.
    marks: BTreeMap<usize, Vec<Span>>,
    pattern: Pattern,
    /// Other patterns that fit the marks as well.
    rivals: Vec<Pattern>,
    is_edited: bool,
}

/// Offsets count UTF-16 units, as a browser does.
#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
enum Action {
    Mark {
        line: usize,
        start: usize,
        end: usize,
        field: String,
    },
    /// The field's match that starts there is wrong.
    Clear {
        line: usize,
        start: usize,
        field: String,
    },
    Confirm {
        line: usize,
    },
    Forget {
        line: usize,
    },
    Rename {
        field: String,
        name: String,
    },
    Remove {
        field: String,
    },
    Edit {
        field: String,
        pattern: String,
    },
    Relearn {
        field: String,
    },
}

pub fn open(options: &Options, context: &Context) -> Result<Box<dyn Work>> {
    let mut texts = Vec::new();
    for path in &options.inputs {
        texts.append(&mut input::read(path, context)?);
    }
    let saved = options.out.join(MARKED);
    if saved.exists() {
        // The saved marks began as those of the inputs.
        texts.iter_mut().for_each(|(_, spans)| *spans = None);
        texts.append(&mut input::read_marked(&saved, context)?);
    }
    let (mut lines, mut marks) = (IndexSet::new(), IndexMap::<String, BTreeMap<_, _>>::new());
    for (text, labels) in texts {
        let (line, _) = lines.insert_full(text);
        for (label, spans) in labels.into_iter().flatten() {
            marks.entry(label).or_default().insert(line, spans);
        }
    }
    if lines.is_empty() {
        return Err(Error::input("there is no line of text to mark"));
    }
    let mut text = Text {
        options: Arc::new(options.clone()),
        lines: lines.into_iter().collect(),
        fields: IndexMap::new(),
    };
    let path = options.out.join(EDITED);
    let edited = path.exists().then(|| wrappers::load(&path)).transpose()?;
    let edited = edited
        .as_ref()
        .and_then(|wrapper| wrapper.as_regexes())
        .map_or(&[][..], Wrapper::fields);
    for (name, marks) in marks {
        let _task = context.task(&name);
        let own = edited.iter().find(|field| field.name() == name);
        text.set(
            name,
            marks,
            own.map(|field| field.matcher().pattern().clone()),
        )?;
    }
    Ok(Box::new(text))
}

fn wrong(error: impl std::error::Error + Send + Sync + 'static) -> Error {
    Error::caused_by(ErrorKind::Input, error)
}

fn byte_offset(text: &str, units: usize) -> Result<usize> {
    let mut seen = 0;
    for (offset, c) in text.char_indices().chain([(text.len(), ' ')]) {
        if seen >= units {
            return Ok(offset);
        }
        seen += c.len_utf16();
    }
    Err(Error::usage("the span leaves its line"))
}

impl Field {
    fn matches(&self, text: &str) -> Vec<Span> {
        self.pattern
            .spans(text)
            .filter(|span| !span.is_empty())
            .collect()
    }

    /// What the user said of a line, or else what the pattern finds in it.
    fn spans(&self, line: usize, text: &str) -> Vec<Span> {
        self.marks
            .get(&line)
            .cloned()
            .unwrap_or_else(|| self.matches(text))
    }
}

impl Text {
    fn field(&self, name: &str) -> Result<Arc<Field>> {
        (self.fields.get(name).cloned())
            .ok_or_else(|| Error::usage(format_args!("there is no field {name}")))
    }

    /// Gives a field its marks, and the pattern that was typed or else a learned one. With no span it goes.
    fn set(
        &mut self,
        name: String,
        marks: BTreeMap<usize, Vec<Span>>,
        typed: Option<Pattern>,
    ) -> Result<()> {
        if marks.values().all(Vec::is_empty) {
            self.fields.shift_remove(&name);
            return Ok(());
        }
        let is_edited = typed.is_some();
        let (pattern, rivals) = match typed {
            Some(pattern) => (pattern, Vec::new()),
            None => self.learn(&marks)?,
        };
        self.fields.insert(
            name,
            Arc::new(Field {
                marks,
                pattern,
                rivals,
                is_edited,
            }),
        );
        Ok(())
    }

    fn learn(&self, marks: &BTreeMap<usize, Vec<Span>>) -> Result<(Pattern, Vec<Pattern>)> {
        let example =
            |(line, spans): (&usize, &Vec<Span>)| Example::new(&self.lines[*line], spans.clone());
        let examples: Vec<Example> = marks
            .iter()
            .map(example)
            .collect::<Result<_, _>>()
            .map_err(wrong)?;
        let outcome = Learner::new()
            .seed(self.options.seed)
            .learn(&examples)
            .map_err(wrong)?;
        let good = outcome
            .runners_up()
            .iter()
            .filter(|rival| rival.score().f1() >= outcome.score().f1());
        Ok((
            outcome.pattern().clone(),
            good.map(|rival| rival.pattern().clone()).collect(),
        ))
    }

    /// Changes a field's spans in one line, and learns it anew.
    fn change(
        &mut self,
        name: String,
        line: usize,
        change: impl FnOnce(&mut Vec<Span>),
    ) -> Result<()> {
        let field = self.fields.get(&name);
        let mut spans = field.map_or_else(Vec::new, |field| field.spans(line, &self.lines[line]));
        change(&mut spans);
        spans.sort_by_key(|span| span.start);
        let mut marks = field.map(|field| field.marks.clone()).unwrap_or_default();
        marks.insert(line, spans);
        self.set(name, marks, None)
    }

    fn apply(&mut self, action: Action) -> Result<()> {
        let lines = Arc::clone(&self.lines);
        let offset = |line: usize, units: usize| byte_offset(item(&lines, line, "line")?, units);
        match action {
            Action::Mark {
                line,
                start,
                end,
                field,
            } => {
                let span = offset(line, start)?..offset(line, end)?;
                let name = spelled(&field, self.fields.keys().map(String::as_str))?;
                self.change(name, line, |spans| {
                    spans.retain(|other| other.end <= span.start || span.end <= other.start);
                    spans.push(span);
                })?;
            }
            Action::Clear { line, start, field } => {
                let start = offset(line, start)?;
                self.change(field, line, |spans| {
                    spans.retain(|span| span.start != start)
                })?;
            }
            Action::Confirm { line } => {
                let text = item(&lines, line, "line")?;
                // The patterns fit the line already. Rivals that do not are out.
                for field in self.fields.values_mut().map(Arc::make_mut) {
                    let spans = field.spans(line, text);
                    field
                        .rivals
                        .retain(|rival| rival.spans(text).eq(spans.iter().cloned()));
                    field.marks.insert(line, spans);
                }
            }
            Action::Forget { line } => {
                for (name, field) in self.fields.clone() {
                    let mut marks = field.marks.clone();
                    if marks.remove(&line).is_some() {
                        self.set(name, marks, field.is_edited.then(|| field.pattern.clone()))?;
                    }
                }
            }
            Action::Rename { field, name } => {
                self.field(&field)?;
                let name = spelled(
                    &name,
                    self.fields
                        .keys()
                        .map(String::as_str)
                        .filter(|other| *other != field),
                )?;
                let index = self.fields.get_index_of(&field).unwrap_or_default();
                if self.fields.replace_index(index, name.clone()).is_err() {
                    return Err(Error::input(format_args!("another field is named {name}")));
                }
            }
            Action::Remove { field } => drop(self.fields.shift_remove(&field)),
            Action::Edit { field, pattern } => {
                let pattern = Matcher::new(&pattern, View::Text)?.pattern().clone();
                let marks = self.field(&field)?.marks.clone();
                self.set(field, marks, Some(pattern))?;
            }
            Action::Relearn { field } => {
                let marks = self.field(&field)?.marks.clone();
                self.set(field, marks, None)?;
            }
        }
        Ok(())
    }

    fn marked_lines(&self) -> BTreeSet<usize> {
        self.fields
            .values()
            .flat_map(|field| field.marks.keys().copied())
            .collect()
    }

    fn wrapper(&self, keep: impl Fn(&Field) -> bool) -> Result<Option<Wrapper>> {
        let kept = self.fields.iter().filter(|(_, field)| keep(field));
        let fields: Vec<_> = kept
            .map(|(name, field)| {
                regex_compose::Field::new(
                    name,
                    Matcher::from_pattern(field.pattern.clone(), View::Text),
                )
            })
            .collect();
        Ok((!fields.is_empty())
            .then(|| Wrapper::new(fields))
            .transpose()?)
    }
}

impl Work for Text {
    fn view(&self) -> Value {
        view::of(self)
    }

    fn after(&self, action: Value) -> Result<Box<dyn Work>> {
        let mut next = self.clone();
        next.apply(session::parse(action)?)?;
        Ok(Box::new(next))
    }

    /// In doccano's form a line is an example of every field, so it is saved with all that it shows.
    fn files(&self) -> Result<Files> {
        let mut marked = String::new();
        for line in self.marked_lines() {
            let text = &self.lines[line];
            let chars = |offset: usize| text[..offset].chars().count();
            let mut labels = Vec::new();
            for (name, field) in &self.fields {
                labels.extend(
                    field
                        .spans(line, text)
                        .iter()
                        .map(|span| json!([chars(span.start), chars(span.end), name])),
                );
            }
            marked += &format!("{{\"text\":{},\"label\":{}}}\n", json!(text), json!(labels));
        }
        Ok(vec![
            (MARKED, Some(marked).filter(|marked| !marked.is_empty())),
            (
                EDITED,
                self.wrapper(|field| field.is_edited)?
                    .as_ref()
                    .map(Wrapper::to_json),
            ),
            (
                WRAPPER,
                self.wrapper(|_| true)?.as_ref().map(Wrapper::to_json),
            ),
        ])
    }

    fn table(&self) -> Result<Vec<u8>> {
        let (mut csv, fields) = (Vec::new(), || self.fields.keys().map(String::as_str));
        if let Some(wrapper) = self.wrapper(|_| true)? {
            spreadsheet::write_row(&mut csv, fields())?;
            for line in self.lines.iter() {
                for record in wrapper.extract(&Document::from_text(line)).records() {
                    spreadsheet::write_row(
                        &mut csv,
                        fields().map(|field| record.get(field).unwrap_or_default()),
                    )?;
                }
            }
        }
        Ok(csv)
    }
}
