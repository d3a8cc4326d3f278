//! The JSON lines of the doccano annotation tool.

use regex_evolve::{Example, Span};
use serde_json::Value;

use crate::{
    Annotations, Error,
    annotations::{DEFAULT_LABEL, Marked},
};

/// Where doccano's versions and project types put the spans.
const SPAN_KEYS: [&str; 3] = ["label", "labels", "entities"];

impl Annotations {
    /// Reads JSON lines such as `{"text": "…", "label": [[start, end, "name"]]}`, with offsets in
    /// Unicode characters. doccano's `labels` and `entities` keys are read too.
    ///
    /// # Errors
    ///
    /// [`Error::Line`] for broken JSON, a span that is empty, leaves its text or overlaps another of
    /// its label, examples that contradict each other, and a file in which nothing is marked.
    pub fn from_doccano(lines: &str) -> Result<Self, Error> {
        let numbered = (1..).zip(lines.trim_start_matches('\u{feff}').lines());
        let texts = numbered
            .filter(|(_, json)| !json.trim().is_empty())
            .map(|(line, json)| {
                parse(line, json).map_err(|why| Error::at(line, Error::Format(why)))
            })
            .collect::<Result<Vec<_>, _>>()?;
        Self::of_marks(&texts, |text, spans| {
            Example::from_char_offsets(text, spans.into_iter().cloned())
        })
    }
}

fn parse(line: usize, json: &str) -> Result<Marked<Span>, String> {
    let object: Value = serde_json::from_str(json).map_err(|error| {
        format!(
            "broken JSON: {}",
            error.to_string().replace(" at line 1 column", " at column")
        )
    })?;
    let text = object
        .get("text")
        .or(object.get("data"))
        .and_then(Value::as_str);
    let text = text.ok_or(
        r#"expected {"text": "…", "label": [[start, end, "name"]]}, but there is no "text" string"#,
    )?;
    let mut lists = SPAN_KEYS
        .iter()
        .filter_map(|key| Some((key, object.get(key)?)))
        .peekable();
    lists
        .peek()
        .ok_or(r#"there is no "label" list; write "label": [] for a text with no span"#)?;
    let mut marks = Vec::new();
    for (key, list) in lists.filter(|(_, list)| !list.is_null()) {
        for item in list
            .as_array()
            .ok_or(format!("\"{key}\" is not a list of spans"))?
        {
            marks.push(mark(item).ok_or_else(|| {
                let shown: String = item.to_string().chars().take(60).collect();
                format!("the span {shown} is not [start, end, \"name\"], with whole offsets from 0")
            })?);
        }
    }
    Ok(Marked {
        line,
        text: text.to_owned(),
        marks,
    })
}

fn mark(item: &Value) -> Option<(String, Span)> {
    let [start, end, label] = match item {
        Value::Array(parts) if parts.len() <= 3 => [0, 1, 2].map(|index| parts.get(index)),
        _ => ["start_offset", "end_offset", "label"].map(|key| item.get(key)),
    };
    let offset = |value: Option<&Value>| usize::try_from(value?.as_u64()?).ok();
    let label = match label {
        None => DEFAULT_LABEL.to_owned(),
        Some(Value::String(name)) if !name.trim().is_empty() => name.clone(),
        Some(Value::Number(id)) => id.to_string(),
        Some(_) => return None,
    };
    Some((label, offset(start)?..offset(end)?))
}
