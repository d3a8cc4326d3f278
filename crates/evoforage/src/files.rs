//! Opens the files that the user names, with `-` for standard input.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result, bail};

/// The largest table, list, examples or job file that is read whole.
const MAX_TEXT_BYTES: u64 = 256 << 20;

pub fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// The file as messages call it.
pub fn name(path: &Path) -> String {
    if is_stdin(path) {
        "standard input".to_owned()
    } else if crate::stored::is_database(path) {
        "the database".to_owned()
    } else {
        path.display().to_string()
    }
}

/// A place in a file, as messages give it.
pub fn place(path: &Path, line: usize) -> String {
    format!("{}, line {line}", name(path))
}

pub fn open(path: &Path) -> Result<Box<dyn Read + Send>> {
    if is_stdin(path) {
        return Ok(Box::new(io::stdin()));
    }
    let file = File::open(path).with_context(|| format!("cannot read {}", name(path)))?;
    Ok(Box::new(file))
}

/// A whole text file: UTF-8, or what its byte-order mark declares. Every line ends in `\n`.
pub fn read_text(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    open(path)?
        .take(MAX_TEXT_BYTES + 1)
        .read_to_end(&mut bytes)
        .with_context(|| format!("cannot read {}", name(path)))?;
    if bytes.len() as u64 > MAX_TEXT_BYTES {
        bail!(
            "{} is over the limit of {} MiB",
            name(path),
            MAX_TEXT_BYTES >> 20
        );
    }
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    if malformed {
        let line = line_at(&text, text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0));
        bail!(
            "{}: this is not UTF-8 text; save it as UTF-8 (in a spreadsheet, as \"CSV UTF-8\")",
            place(path, line)
        );
    }
    Ok(text)
}

/// The line, counted from 1, that holds a byte offset.
pub fn line_at(text: &str, offset: usize) -> usize {
    1 + text
        .bytes()
        .take(offset)
        .filter(|&byte| byte == b'\n')
        .count()
}

/// Refuses, before any work, a file that cannot be made or that would replace an input.
pub fn check_output(
    output: &Path,
    inputs: impl IntoIterator<Item = impl AsRef<Path>>,
) -> Result<()> {
    let folder = output
        .parent()
        .filter(|folder| !folder.as_os_str().is_empty());
    let existing = output.canonicalize().ok();
    let reason = if is_stdin(output) {
        "it needs a file's name"
    } else if output.is_dir() {
        "it is a folder"
    } else if folder.is_some_and(|folder| !folder.is_dir()) {
        "its folder does not exist"
    } else if existing.is_some()
        && inputs
            .into_iter()
            .any(|input| input.as_ref().canonicalize().ok() == existing)
    {
        "it is one of the inputs"
    } else {
        return Ok(());
    };
    bail!("cannot write {}: {reason}", output.display())
}
