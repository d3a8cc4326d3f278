//! Reads a wrapper's file.

use std::path::Path;

use regex_compose::regex_evolve::Score;
use regex_compose::{Excerpt, Verdict, Wrapper};

use crate::error::{Error, Result};
use crate::files;

/// Reads a wrapper from a file, or from standard input for `-`.
///
/// # Errors
///
/// If the file cannot be read, or holds no wrapper.
pub fn load(path: &Path) -> Result<Wrapper> {
    Wrapper::from_json(&files::read_text(path)?).map_err(|error| in_file(path, error))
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
