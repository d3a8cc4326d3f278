//! The lines as the page shows them. `web/types.d.ts` has the shape.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::{Field, Span, Text};
use crate::mark::session::WRAPPER;
use crate::review::{ROWS_TO_CHECK, percent};

pub fn of(text: &Text) -> Value {
    let (marked, mut filled) = (text.marked_lines(), vec![0; text.fields.len()]);
    let (mut lines, mut wrong) = (Vec::new(), 0);
    for (index, line) in text.lines.iter().enumerate() {
        let units = |offset: usize| line[..offset].encode_utf16().count();
        let mut spans = Vec::new();
        let mut is_wrong = false;
        for (number, field) in text.fields.values().enumerate() {
            let (matches, marks) = (field.matches(line), field.marks.get(&index));
            filled[number] += usize::from(!matches.is_empty());
            is_wrong |= marks.is_some_and(|marks| *marks != matches);
            let missed = marks
                .into_iter()
                .flatten()
                .filter(|span| !matches.contains(span));
            let state = |span: &Span| match marks {
                None => "found",
                Some(marks) if marks.contains(span) => "marked",
                Some(_) => "unwanted",
            };
            let all = matches
                .iter()
                .map(|span| (span, state(span)))
                .chain(missed.map(|span| (span, "missed")));
            spans.extend(all.map(|(span, state)| {
                json!({"start": units(span.start), "end": units(span.end), "field": number, "state": state})
            }));
        }
        wrong += usize::from(is_wrong);
        lines.push(json!({"text": line, "spans": spans, "isMarked": marked.contains(&index)}));
    }
    let field = |((name, field), filled): ((&String, &std::sync::Arc<Field>), usize)| {
        let pattern = field.pattern.to_string();
        json!({
            "name": name,
            "isEdited": field.is_edited,
            "description": pattern,
            "pattern": pattern,
            "filled": percent(filled, text.lines.len()),
        })
    };
    let warning = (wrong > 0)
        .then(|| format!("the patterns get {wrong} of your lines wrong, as shown in red"));
    let options = &text.options;
    json!({
        "kind": "text",
        "lines": lines,
        "fields": text.fields.iter().zip(filled).map(field).collect::<Vec<_>>(),
        "questions": questions(text),
        "warnings": Vec::from_iter(warning),
        "command": format!("evoforage extract {} {} --format csv > table.csv", options.quoted_file(WRAPPER), options.quoted_inputs()),
    })
}

/// The lines on which a field's good patterns disagree most. Of lines on which the same ones do, one
/// stands for all.
fn questions(text: &Text) -> Vec<Value> {
    let mut doubts: Vec<(f64, usize, usize)> = Vec::new();
    for (number, field) in text.fields.values().enumerate() {
        let mut seen = HashSet::new();
        let open = text
            .lines
            .iter()
            .enumerate()
            .filter(|(index, _)| !field.marks.contains_key(index));
        let lacks_somewhere = field.marks.values().any(Vec::is_empty);
        for (index, line) in open {
            let matches = field.matches(line);
            let differs: Vec<bool> = field
                .rivals
                .iter()
                .map(|rival| rival.spans(line).ne(matches.iter().cloned()))
                .collect();
            let share = differs.iter().filter(|differs| **differs).count() as f64
                / differs.len().max(1) as f64;
            // No marked line has shown that the value may be missing.
            let is_gap = matches.is_empty() && !lacks_somewhere;
            let doubt = share + if is_gap { 0.3 } else { 0.0 };
            if doubt > 0.0 && seen.insert((differs, is_gap)) {
                doubts.push((doubt, index, number));
            }
        }
    }
    doubts.sort_by(|a, b| b.0.total_cmp(&a.0));
    let question = |(_, line, field): &(f64, usize, usize)| json!({"line": line, "field": field});
    doubts.iter().take(ROWS_TO_CHECK).map(question).collect()
}
