//! Reads a wrapper's file, and describes a wrapper.

use std::io::{self, Write};
use std::path::Path;

use page_wrapper::{Extent, Field, Wrapper};
use regex_compose::regex_evolve::Score;
use regex_compose::{Annotations, Evaluation, Excerpt, LineWrapper, Verdict};

use crate::context::Context;
use crate::error::{Error, Result};
use crate::files;
use crate::output::printable;

/// Reads a wrapper from a file, or from standard input for `-`.
///
/// # Errors
///
/// If the file cannot be read, or holds no wrapper.
pub fn load(path: &Path) -> Result<Wrapper> {
    parse(path, &files::read_text(path)?)
}

pub(crate) fn parse(path: &Path, json: &str) -> Result<Wrapper> {
    Wrapper::from_json(json).map_err(|error| match error {
        page_wrapper::Error::Regex(error) => in_file(path, error),
        other => Error::from(other).in_file(path),
    })
}

/// Reads a wrapper for a step that works on regexes alone.
pub(crate) fn load_regexes(path: &Path) -> Result<regex_compose::Wrapper> {
    regexes_of(&load(path)?, path).cloned()
}

pub(crate) fn regexes_of<'a>(
    wrapper: &'a Wrapper,
    path: &Path,
) -> Result<&'a regex_compose::Wrapper> {
    let problem = "is a version 2 wrapper, and this needs one of regexes alone";
    wrapper
        .as_regexes()
        .ok_or_else(|| Error::file_that(path, problem))
}

/// Scores a wrapper of regexes, or a line's pattern, on marked texts.
pub(crate) fn evaluate<'a>(
    wrapper: &'a Wrapper,
    path: &Path,
    marks: &Annotations,
) -> Result<Vec<(&'a str, Evaluation)>> {
    Ok(match wrapper.as_line() {
        Some(line) => line.evaluate(marks)?,
        None => regexes_of(wrapper, path)?.evaluate(marks)?,
    })
}

/// Names the groups that could not be called as their fields are.
pub(crate) fn note_groups(line: &LineWrapper, context: &Context) {
    for (name, group) in line.fields().filter(|(name, group)| name != group) {
        context.note(format_args!("the field {name:?} is the group {group}"));
    }
}

/// Counts the lines that do not fit a line's pattern.
#[derive(Default)]
pub(crate) struct Misfits {
    lines: usize,
    misfits: usize,
    first: Option<String>,
}

impl Misfits {
    pub fn add(&mut self, number: Option<usize>, text: &str, fits: bool) {
        self.lines += 1;
        self.misfits += usize::from(!fits);
        if !fits && self.first.is_none() {
            let place = number
                .map(|number| format!("line {number}: "))
                .unwrap_or_default();
            self.first = Some(format!(
                "{place}{:?}",
                text.chars().take(200).collect::<String>()
            ));
        }
    }

    pub fn warn(&self, source: &str, context: &Context) {
        if let Some(first) = &self.first {
            let (misfits, lines) = (self.misfits, self.lines);
            context.warn(format_args!("{misfits} of {lines} lines of {source} did not fit the pattern; the first is {first}"));
        }
    }
}

/// A field's name as the first column of a line.
pub(crate) fn column(name: &str) -> String {
    printable(name).replace(['\n', '\t'], " ")
}

/// What a version 2 wrapper holds beside its fields, each with its key in the file.
pub(crate) fn frame(wrapper: &Wrapper) -> Vec<(&'static str, String)> {
    let record = wrapper.container().map(|(selector, extent)| {
        let extent = match extent {
            Extent::Siblings => ", with the siblings up to the next",
            Extent::Lines => ", line by line",
            Extent::Paragraphs => ", paragraph by paragraph",
            _ => "",
        };
        ("record", format!("{selector}{extent}"))
    });
    let landmarks = wrapper
        .landmarks()
        .iter()
        .map(|selector| ("landmark", selector.to_string()));
    let exclusions = wrapper
        .exclusions()
        .iter()
        .map(|selector| ("unless", selector.to_string()));
    record
        .into_iter()
        .chain(landmarks)
        .chain(exclusions)
        .collect()
}

/// Writes a line for each field of a version 2 wrapper: its name, a tab and its places.
pub(crate) fn write_fields(wrapper: &Wrapper, out: &mut impl Write) -> io::Result<()> {
    let line = |field: &Field| {
        writeln!(
            out,
            "{}\t{}",
            column(field.name()),
            column(&field.to_string())
        )
    };
    wrapper.fields().iter().try_for_each(line)
}

/// Puts the file's name before the line that an error gives.
pub(crate) fn in_file(path: &Path, error: regex_compose::Error) -> Error {
    match error {
        regex_compose::Error::Line { line, .. } => Error::from(error).quoting_line(path, line),
        other => Error::from(other).in_file(path),
    }
}

/// Tells a wrapper from a model. A file that is broken further down still gets the messages of its kind.
pub(crate) fn is_wrapper(json: &str) -> bool {
    #[derive(serde::Deserialize)]
    struct Header {
        format: String,
    }
    match serde_json::from_str::<Header>(json) {
        Ok(header) => header.format == "evoforage-wrapper",
        Err(_) => json.contains("\"evoforage-wrapper\""),
    }
}

/// A figure as the commands print it.
pub(crate) fn rounded(figure: f64) -> f64 {
    (figure * 1e4).round() / 1e4
}

pub(crate) fn describe(score: Score) -> String {
    format!(
        "precision {:.3}, recall {:.3}, F {:.3} ({} of {} found, {} wrong)",
        score.precision(),
        score.recall(),
        score.f1(),
        score.correct(),
        score.wanted(),
        score.found() - score.correct()
    )
}

pub(crate) fn describe_mistake(mistake: &Excerpt) -> String {
    let place = mistake
        .line()
        .map(|line| format!("line {line}: "))
        .unwrap_or_default();
    let verdict = if mistake.verdict() == Verdict::Missed {
        "missed"
    } else {
        "wrongly took"
    };
    let value: String = mistake.value().chars().take(80).collect();
    format!(
        "{place}{verdict} {}«{}»{}",
        mistake.before(),
        value.replace('\n', "\\n"),
        mistake.after()
    )
}
