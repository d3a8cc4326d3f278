//! Reads the texts to mark: a log's lines, or examples that may be marked already.

use std::io::{BufRead, BufReader, Read};
use std::ops::Range;
use std::path::Path;

use serde_json::Value;

use crate::context::Context;
use crate::error::{Error, Result};
use crate::{examples, files, paths, table};

/// Of a log, the start is read up to this many lines and bytes.
const MAX_LINES: usize = 5000;
const MAX_BYTES: u64 = 4 << 20;

/// A text, and if it is an example, the spans of each label.
pub type Text = (String, Option<Vec<(String, Vec<Range<usize>>)>>);

pub fn read(path: &Path, context: &Context) -> Result<Vec<Text>> {
    let mut reader = BufReader::with_capacity(1 << 20, files::open(path)?);
    let unreadable = |error| Error::reading(path, error);
    let head = String::from_utf8_lossy(reader.fill_buf().map_err(unreadable)?).into_owned();
    let first = head
        .trim_start_matches('\u{feff}')
        .trim_start()
        .lines()
        .next()
        .unwrap_or_default();
    if !paths::is_stdin(path)
        && (doccano_line(first).is_some() || table::has_columns(first, &["text", "value"]))
    {
        return read_marked(path, context);
    }
    let mut bytes = Vec::new();
    reader
        .take(MAX_BYTES)
        .read_to_end(&mut bytes)
        .map_err(unreadable)?;
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    let mut lines: Vec<&str> = text
        .lines()
        .filter(|line| !line.trim().is_empty())
        .collect();
    let is_cut = bytes.len() as u64 == MAX_BYTES;
    if is_cut || lines.len() > MAX_LINES {
        lines.truncate(MAX_LINES.min(lines.len().saturating_sub(is_cut.into())));
        context.note(format_args!(
            "showing the first {} lines of {}",
            lines.len(),
            paths::name(path)
        ));
    }
    Ok(lines
        .into_iter()
        .map(|line| (line.to_owned(), None))
        .collect())
}

pub fn read_marked(path: &Path, context: &Context) -> Result<Vec<Text>> {
    let content = files::read_text(path)?;
    // What `evoforage text` prints has no span yet.
    let lines = content.lines().filter(|line| !line.trim().is_empty());
    let unmarked = |line| {
        doccano_line(line)
            .filter(|(_, has_spans)| !has_spans)
            .map(|(text, _)| (text, None))
    };
    if let Some(texts) = lines.map(unmarked).collect() {
        return Ok(texts);
    }
    let annotations = examples::parse_marked(path, &content, context)?;
    let text = |(index, (text, _)): (usize, (&str, _))| {
        let spans = annotations
            .labels()
            .map(|(label, examples)| (label.to_owned(), examples[index].spans().to_vec()));
        (text.to_owned(), Some(spans.collect()))
    };
    Ok(annotations.documents().enumerate().map(text).collect())
}

/// A line's text and whether it has spans, if it is doccano's and not a log's own JSON.
fn doccano_line(line: &str) -> Option<(String, bool)> {
    let object: Value = serde_json::from_str(line).ok()?;
    let text = object["text"].as_str().or(object["data"].as_str())?;
    let keys = ["label", "labels", "entities", "annotations"];
    let counts = keys
        .iter()
        .filter_map(|key| object[key].as_array())
        .map(Vec::len);
    Some((text.to_owned(), counts.max()? > 0))
}
