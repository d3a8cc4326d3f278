//! Opens the files that the user names, with `-` for standard input.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use crate::error::{Error, Result};
use crate::paths::is_stdin;

/// The largest table, list, examples or job file that is read whole.
const MAX_TEXT_BYTES: u64 = 256 << 20;

pub fn open(path: &Path) -> Result<Box<dyn Read + Send>> {
    if is_stdin(path) {
        return Ok(Box::new(io::stdin()));
    }
    let file = File::open(path).map_err(|error| Error::reading(path, error))?;
    Ok(Box::new(file))
}

/// A whole text file: UTF-8, or what its byte-order mark declares. Every line ends in `\n`.
pub fn read_text(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    open(path)?
        .take(MAX_TEXT_BYTES + 1)
        .read_to_end(&mut bytes)
        .map_err(|error| Error::reading(path, error))?;
    if bytes.len() as u64 > MAX_TEXT_BYTES {
        let problem = format!("is over the limit of {} MiB", MAX_TEXT_BYTES >> 20);
        return Err(Error::file_that(path, problem));
    }
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    if malformed {
        let line = line_at(&text, text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0));
        let problem =
            "this is not UTF-8 text; save it as UTF-8 (in a spreadsheet, as \"CSV UTF-8\")";
        return Err(Error::input(problem).at(path, line));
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

/// Writes a result that can be made again, such as a report, in place.
pub fn write(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    fs::write(path, content).map_err(|error| Error::writing(path, error))
}

/// Refuses, before any work, a file that [`write`] could not make or that is one of the inputs.
pub fn check_output(
    output: &Path,
    inputs: impl IntoIterator<Item = impl AsRef<Path>>,
) -> Result<()> {
    check(output, inputs, |file| {
        File::options().write(true).open(file).map(drop)
    })
}

/// As [`check_output`], for a wrapper or a model, which is saved beside its file and renamed.
pub fn check_saved_output(
    output: &Path,
    inputs: impl IntoIterator<Item = impl AsRef<Path>>,
) -> Result<()> {
    check(output, inputs, |file| {
        tempfile::tempfile_in(file.parent().unwrap_or(file)).map(drop)
    })
}

fn check(
    output: &Path,
    inputs: impl IntoIterator<Item = impl AsRef<Path>>,
    try_existing: fn(&Path) -> io::Result<()>,
) -> Result<()> {
    let folder = output
        .parent()
        .filter(|folder| !folder.as_os_str().is_empty());
    let existing = output.canonicalize().ok();
    let is_input = |input: &Path| existing.is_some() && input.canonicalize().ok() == existing;
    let refuse = |reason: &str| Err(io::Error::other(reason));
    let outcome = if is_stdin(output) {
        refuse("it needs a file's name")
    } else if output.is_dir() {
        refuse("it is a folder")
    } else if folder.is_some_and(|folder| !folder.is_dir()) {
        refuse("its folder does not exist")
    } else if inputs.into_iter().any(|input| is_input(input.as_ref())) {
        refuse("it is one of the inputs")
    } else if let Some(file) = existing.as_deref().filter(|path| path.is_file()) {
        try_existing(file)
    } else if output.symlink_metadata().is_ok() {
        // Opening a pipe or a device, only to try it, would disturb its reader.
        Ok(())
    } else {
        File::create_new(output)
            .map(drop)
            .and_then(|()| fs::remove_file(output))
    };
    outcome.map_err(|error| Error::writing(output, error))
}

/// Makes a folder for results, and fails if no file can be made in it.
pub fn make_folder(folder: &Path) -> Result<()> {
    let made = if folder.is_file() {
        Err(io::Error::other("it is a file, not a folder"))
    } else {
        fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder).map(drop))
    };
    made.map_err(|error| Error::writing(folder, error))
}
