//! Reads a page classifier's file.

use std::io::Read;
use std::path::Path;

use ga_classifier::Model;

use crate::error::{Error, Result};
use crate::{files, paths};

/// Reads a model from a file, or from standard input for `-`.
///
/// # Errors
///
/// If the file cannot be read, or holds no model.
pub fn load(path: &Path) -> Result<Model> {
    if !paths::is_stdin(path) {
        return Ok(Model::load(path)?);
    }
    let mut json = String::new();
    let mut input = files::open(path)?.take(Model::MAX_BYTES as u64 + 1);
    (input.read_to_string(&mut json)).map_err(|error| Error::reading(path, error))?;
    Model::from_json(&json).map_err(|error| Error::from(error).in_file(path))
}
