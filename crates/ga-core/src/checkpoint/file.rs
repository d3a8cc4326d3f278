//! A checkpoint as a JSON file.

use std::path::Path;
use std::{fs, io};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::lossless::Lossless;
use crate::{Checkpoint, Error, save_atomically};

/// Reading recurses, and this much fits the stack of any thread.
const MAX_DEPTH: usize = 512;

impl<G> Checkpoint<G> {
    /// Writes it as JSON. The file is replaced in one step, so a crash leaves the old one whole.
    ///
    /// # Errors
    ///
    /// [`Error::Io`] if the file cannot be written, or [`load`](Self::load) could not give the
    /// genomes back. That is so if one holds NaN, an infinity or `Some(None)`, which JSON cannot
    /// tell from `None`, or if the file would nest deeper than 512 levels; a boxed tree usually
    /// takes two for each of its own, and a [`Tree`](crate::genome::Tree) is flat. The old file is
    /// then untouched.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error>
    where
        G: Serialize,
    {
        let path = path.as_ref();
        let write = || {
            self.serialize(Lossless::default())?;
            let json = serde_json::to_string(self)?;
            check_depth(json.as_bytes())?;
            save_atomically(path, json + "\n")
        };
        write().map_err(|source: io::Error| Error::Io {
            path: path.into(),
            source,
        })
    }

    /// Reads what [`save`](Self::save) wrote.
    ///
    /// # Errors
    ///
    /// [`Error::Io`] if the file cannot be read, and [`Error::Checkpoint`] if it is damaged,
    /// holds another kind of genome, nests deeper than 512 levels, or is of a newer version.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error>
    where
        G: DeserializeOwned,
    {
        let path = path.as_ref();
        let json = fs::read(path).map_err(|source| Error::Io {
            path: path.into(),
            source,
        })?;
        let read = || {
            check_depth(&json)?;
            let mut reader = serde_json::Deserializer::from_slice(&json);
            reader.disable_recursion_limit();
            let checkpoint = Self::deserialize(&mut reader)?;
            reader.end().map(|()| checkpoint)
        };
        read().map_err(|error| Error::Checkpoint(format!("{}: {error}", path.display())))
    }
}

fn check_depth(json: &[u8]) -> serde_json::Result<()> {
    let (mut bytes, mut depth, mut quoted) = (json.iter(), 0_usize, false);
    while let Some(byte) = bytes.next() {
        match (byte, quoted) {
            (b'"', _) => quoted = !quoted,
            (b'\\', true) => _ = bytes.next(),
            (b'[' | b'{', false) if depth == MAX_DEPTH => {
                let problem = format!("a genome nests deeper than {MAX_DEPTH} levels of JSON");
                return Err(serde::ser::Error::custom(problem));
            }
            (b'[' | b'{', false) => depth += 1,
            (b']' | b'}', false) => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    Ok(())
}
