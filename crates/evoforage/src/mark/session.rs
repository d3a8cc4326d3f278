//! The marks as they were after each change, and the folder that keeps the latest.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ga_classifier::ga_core::save_atomically;
use page_features::Page;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::error::{Error, ErrorKind, Result};
use crate::{files, paths};

const MAX_UNDO: usize = 100;

pub const WRAPPER: &str = "wrapper.json";
/// A wrapper of those fields alone that the user wrote.
pub const EDITED: &str = "edited.json";

/// Each file's name, and its content unless it should not be there.
pub type Files = Vec<(&'static str, Option<String>)>;

/// The marks to begin with, and the pages that the browser may show.
pub type Opened = (Box<dyn Work>, Arc<[Page]>);

/// Some marks, with all that was learned from them. It never changes, so undoing learns nothing anew.
pub trait Work: Send {
    /// What the page shows.
    fn view(&self) -> Value;

    /// The marks after one of the page's actions.
    fn after(&self, action: Value) -> Result<Box<dyn Work>>;

    fn files(&self) -> Result<Files>;

    /// The table, as CSV.
    fn table(&self) -> Result<Vec<u8>>;

    /// What could be marked at a place.
    fn inspect(&self, _place: Value) -> Result<Value> {
        Err(Error::usage("only records have elements to mark"))
    }
}

pub fn parse<T: DeserializeOwned>(request: Value) -> Result<T> {
    serde_json::from_value(request).map_err(|error| Error::caused_by(ErrorKind::Options, error))
}

/// The item that a request names by its index.
pub fn item<'a, T>(items: &'a [T], index: usize, noun: &str) -> Result<&'a T> {
    (items.get(index)).ok_or_else(|| Error::usage(format_args!("there is no {noun} {index}")))
}

/// A folder in which no other `mark` is saving.
pub struct Folder {
    path: PathBuf,
    _lock: Option<File>,
}

impl Folder {
    pub fn open(path: &Path) -> Result<Self> {
        files::make_folder(path)?;
        // Not every system opens or locks a folder.
        let lock = File::open(path).ok();
        if let Some(Err(TryLockError::WouldBlock)) = lock.as_ref().map(File::try_lock) {
            return Err(Error::file_that(
                path,
                "is in use by another `evoforage mark`",
            ));
        }
        Ok(Self {
            path: path.to_owned(),
            _lock: lock,
        })
    }

    /// Saves `new` in the place of `old`. A file that holds anything else is someone's own work, so it
    /// is copied first. Gives a sentence on each copy.
    fn replace(&self, old: &Files, new: &Files) -> Result<Vec<String>> {
        let mut notes = Vec::new();
        for (name, content) in new {
            let path = self.path.join(name);
            let failed = |error: io::Error| Error::writing(&path, error);
            let present = match fs::read(&path) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => None,
                other => Some(other.map_err(failed)?),
            };
            let is_present =
                |text: &Option<String>| text.as_ref().map(String::as_bytes) == present.as_deref();
            if is_present(content) {
                continue;
            }
            let is_ours = old
                .iter()
                .any(|(own, text)| own == name && is_present(text));
            if present.is_some() && !is_ours {
                let mut copies = (1..).map(|number| self.path.join(format!("{name}.{number}.bak")));
                let copy = copies.find(|copy| !copy.exists()).unwrap_or_default();
                fs::copy(&path, &copy).map_err(failed)?;
                notes.push(format!(
                    "The earlier {name} is kept as {}.",
                    paths::name(&copy)
                ));
            }
            match content {
                Some(text) => save_atomically(&path, text),
                None => fs::remove_file(&path),
            }
            .map_err(failed)?;
        }
        Ok(notes)
    }
}

#[derive(Deserialize)]
struct Change {
    /// That of the state in which the user made it, since actions name rows by their places.
    revision: u64,
    action: Value,
}

pub struct Session {
    history: Vec<Box<dyn Work>>,
    current: usize,
    revision: u64,
    folder: Folder,
    saved: Files,
    notes: Vec<String>,
}

impl Session {
    pub fn new(work: Box<dyn Work>, folder: Folder) -> Result<Self> {
        Ok(Self {
            saved: work.files()?,
            history: vec![work],
            current: 0,
            revision: 0,
            folder,
            notes: Vec::new(),
        })
    }

    pub fn work(&self) -> &dyn Work {
        &*self.history[self.current]
    }

    pub fn state(&self) -> Value {
        let mut state = json!({
            "revision": self.revision,
            "canUndo": self.current > 0,
            "canRedo": self.current + 1 < self.history.len(),
            "folder": paths::name(&self.folder.path),
            "notes": self.notes,
        });
        state["view"] = self.work().view();
        state
    }

    /// A change that cannot be learned from, or saved, is not made.
    pub fn change(&mut self, request: Value) -> Result<()> {
        let Change { revision, action } = parse(request)?;
        if revision != self.revision {
            return Err(Error::input(
                "the marks were changed in another window; this one shows them now, so try again",
            ));
        }
        let step = match action["type"].as_str() {
            Some("undo") => -1,
            Some("redo") => 1,
            _ => {
                let work = self.work().after(action)?;
                self.save(work.files()?)?;
                self.history.truncate(self.current + 1);
                self.history.push(work);
                self.history
                    .drain(..self.history.len().saturating_sub(MAX_UNDO + 1));
                self.current = self.history.len() - 1;
                return Ok(());
            }
        };
        let other = (self.current.checked_add_signed(step))
            .filter(|other| *other < self.history.len())
            .ok_or_else(|| Error::input("there is no further change to undo or redo"))?;
        self.save(self.history[other].files()?)?;
        self.current = other;
        Ok(())
    }

    fn save(&mut self, files: Files) -> Result<()> {
        self.notes = self.folder.replace(&self.saved, &files)?;
        self.saved = files;
        self.revision += 1;
        Ok(())
    }
}
