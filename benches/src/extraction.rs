//! Reads extraction tasks: folders with a `train.jsonl` and a `test.jsonl` of doccano lines.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use regex_evolve::Example;
use serde::Deserialize;

/// One task's examples.
#[derive(Debug)]
pub struct Task {
    /// The folder's name.
    pub name: String,
    /// The examples to learn from.
    pub train: Vec<Example>,
    /// The examples to score on.
    pub test: Vec<Example>,
}

#[derive(Deserialize)]
struct Line {
    text: String,
    label: Vec<(usize, usize, String)>,
}

/// The tasks in `folder` whose names hold one of the words in `only`, or all if it is empty.
///
/// # Errors
///
/// If a file is missing or malformed, or there is no such task.
pub fn tasks(folder: &Path, only: &[String]) -> Result<Vec<Task>> {
    let mut tasks = Vec::new();
    for entry in fs::read_dir(folder).with_context(|| folder.display().to_string())? {
        let (path, name) =
            entry.map(|entry| (entry.path(), entry.file_name().display().to_string()))?;
        if path.is_dir() && (only.is_empty() || only.iter().any(|word| name.contains(word))) {
            tasks.push(Task {
                name,
                train: read(&path.join("train.jsonl"))?,
                test: read(&path.join("test.jsonl"))?,
            });
        }
    }
    ensure!(!tasks.is_empty(), "no such task in {}", folder.display());
    tasks.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(tasks)
}

fn read(path: &Path) -> Result<Vec<Example>> {
    let example = |line: &str| -> Result<Example> {
        let Line { text, label } = serde_json::from_str(line)?;
        Ok(Example::from_char_offsets(
            text,
            label.into_iter().map(|(start, end, _)| start..end),
        )?)
    };
    let text = fs::read_to_string(path).with_context(|| path.display().to_string())?;
    let lines = text.lines().enumerate();
    lines
        .map(|(index, line)| {
            example(line).with_context(|| format!("{}:{}", path.display(), index + 1))
        })
        .collect()
}

/// The shortest run of examples from the start that holds `spans` spans, or all of them.
pub fn first_spans(examples: &[Example], spans: usize) -> &[Example] {
    let mut seen = 0;
    let needed = examples.iter().take_while(|example| {
        let needed = seen < spans;
        seen += example.spans().len();
        needed
    });
    &examples[..needed.count()]
}
