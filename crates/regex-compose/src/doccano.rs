//! The JSON lines of the doccano annotation tool.

mod offsets;

use regex_evolve::{Example, Span};
use serde_json::Value;

use crate::{
    Annotations, Error, FieldNames,
    annotations::{DEFAULT_LABEL, Marked},
};

/// Where doccano's versions and project types put the spans.
const SPAN_KEYS: [&str; 3] = ["label", "labels", "entities"];
/// Where its first versions did. Other tools keep other things under this key.
const OLD_SPAN_KEY: &str = "annotations";

impl Annotations {
    /// Reads JSON lines such as `{"text": "…", "label": [[start, end, "name"]]}`, and doccano's
    /// `labels`, `entities` and `annotations` keys too.
    ///
    /// Offsets count Unicode characters, or UTF-16 units as doccano's editor does. Where the two
    /// differ, after an emoji, the unit whose spans cut fewer words apart holds for the whole file.
    /// If that is a tie, characters are taken, with a [`warning`](Self::warning).
    ///
    /// # Errors
    ///
    /// [`Error::Line`] for broken JSON, a span that is empty, leaves its text or overlaps another of
    /// its label, examples that contradict each other, and a file in which nothing is marked.
    pub fn from_doccano(lines: &str) -> Result<Self, Error> {
        let numbered = (1..).zip(lines.trim_start_matches('\u{feff}').lines());
        let mut texts = numbered
            .filter(|(_, json)| !json.trim().is_empty())
            .map(|(line, json)| {
                parse(line, json).map_err(|why| Error::at(line, Error::Format(why)))
            })
            .collect::<Result<Vec<_>, _>>()?;
        let mut names = FieldNames::default();
        for (label, _) in texts.iter_mut().flat_map(|text| &mut text.marks) {
            *label = names.resolve(label);
        }
        let doubtful_line = offsets::to_characters(&mut texts);
        let mut annotations = Self::of_marks(&texts, |text, spans| {
            Example::from_char_offsets(text, spans.into_iter().cloned())
        })?;
        annotations.notes = names.notes().to_vec();
        annotations.warning = doubtful_line.map(|line| {
            format!(
                "line {line}: a span follows an emoji or another character that takes two UTF-16 units. \
                 Its offsets were read as characters; if they count UTF-16 units, as doccano's editor does, \
                 the marked values are shifted"
            )
        });
        Ok(annotations)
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
    let list = |key| Some((key, object.get(key)?));
    let mut lists: Vec<_> = SPAN_KEYS.into_iter().filter_map(list).collect();
    if lists.is_empty() {
        let missing = r#"there is no "label" list; write "label": [] for a text with no span"#;
        lists.push(list(OLD_SPAN_KEY).ok_or(missing)?);
    }
    let mut marks = Vec::new();
    for (key, list) in lists.into_iter().filter(|(_, list)| !list.is_null()) {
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
