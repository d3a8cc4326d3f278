//! Where and how a job's options were written. It is empty for a job that was built in code.

use std::collections::HashMap;
use std::fmt::Debug;
use std::path::{Path, PathBuf};

use crate::error::{Error, ErrorKind, Result};
use crate::options::{Given, Key, Keys};

/// The keys whose paths a step writes, and which need not exist.
pub const OUTPUTS: [&str; 3] = ["output", "out", "to"];

#[derive(Debug, Clone, Default)]
pub struct Origin {
    file: Option<PathBuf>,
    sections: HashMap<&'static str, Section>,
}

#[derive(Debug, Clone, Default)]
struct Section {
    line: Option<usize>,
    keys: Vec<Written>,
}

#[derive(Debug, Clone)]
pub struct Written {
    pub key: String,
    line: Option<usize>,
    words: Vec<String>,
    /// What the words gave, which tells whether a program has changed the option since.
    value: String,
}

impl Written {
    pub fn new(key: &str, line: Option<usize>, given: &Given, value: &dyn Debug) -> Self {
        let words = match given {
            Given::Switch(_) => Vec::new(),
            Given::One(word) => vec![word.clone()],
            Given::Many(words) => words.clone(),
        };
        Self {
            key: key.to_owned(),
            line,
            words,
            value: format!("{value:?}"),
        }
    }
}

impl Origin {
    pub fn of_file(path: &Path) -> Self {
        Self {
            file: Some(path.to_owned()),
            ..Self::default()
        }
    }

    pub fn add_section(&mut self, name: &'static str, line: usize, keys: Vec<Written>) {
        let line = Some(line);
        self.sections.insert(name, Section { line, keys });
    }

    /// A seed from outside the file counts as one in it.
    pub fn record_seed(&mut self, section: &'static str, seed: u64) {
        let keys = &mut self.sections.entry(section).or_default().keys;
        keys.retain(|written| written.key != "seed");
        let given = Given::One(seed.to_string());
        keys.push(Written::new("seed", None, &given, &seed));
    }

    pub fn file(&self) -> Option<&Path> {
        self.file.as_deref()
    }

    /// Puts an error about a step's options at their place. Other errors pass as they are.
    pub fn locate<T>(&self, section: &str, outcome: Result<T>) -> Result<T> {
        outcome.map_err(|error| match error.kind() {
            ErrorKind::Options => self.place(section, error),
            _ => error,
        })
    }

    /// Puts an error at the line of its key, or else of its section.
    pub fn place(&self, section: &str, error: Error) -> Error {
        let of_key = (error.key()).and_then(|key| self.written(section, key)?.line);
        let line = of_key.or_else(|| self.sections.get(section)?.line);
        match (&self.file, line) {
            (Some(file), Some(line)) => error.at(file, line),
            (Some(file), None) => error.within(format_args!("[{section}]")).in_file(file),
            (None, _) => error.within(format_args!("[{section}]")),
        }
    }

    /// All that decides a step's result: its settings as text, and the files that it reads.
    ///
    /// Stamps on users' disks hold a digest of both, so their form and order must not change:
    /// a wrapper that was edited by hand would be learned again.
    pub fn describe<O: Keys + Clone + Default>(
        &self,
        section: &str,
        options: &O,
    ) -> (String, Vec<PathBuf>) {
        let (mut options, mut defaults) = (options.clone(), O::default());
        let (mut settings, mut inputs) = (Vec::new(), Vec::new());
        let in_file = self.sections.get(section).map_or(&[][..], |own| &own.keys);
        for (Key { name, value, .. }, default) in options.keys().into_iter().zip(defaults.keys()) {
            let now = format!("{value:?}");
            let written = (self.written(section, &name)).filter(|written| written.value == now);
            let is_default = written.is_none() && now == format!("{:?}", default.value);
            if name == "threads" || !value.is_given() || is_default {
                continue;
            }
            let (names, paths): (Vec<_>, Vec<_>) = value.paths().into_iter().unzip();
            // A job that is moved, or run from elsewhere, is the same job.
            settings.push(match (names.first(), written) {
                (Some(None), _) => format!("{name} {}", paths.len()),
                (Some(Some(_)), _) => format!("{name} {names:?}"),
                (None, Some(written)) => format!("{name} {:?}", written.words),
                (None, None) => format!("{name} = {now}"),
            });
            if !OUTPUTS.contains(&name.as_str()) {
                let position = in_file.iter().position(|written| written.key == name);
                let position = position.unwrap_or(usize::MAX);
                inputs.extend(paths.into_iter().map(|path| (position, path.clone())));
            }
        }
        settings.sort();
        inputs.sort_by_key(|(position, _)| *position);
        let inputs = inputs.into_iter().map(|(_, path)| path);
        (settings.join("\n"), inputs.collect())
    }

    fn written(&self, section: &str, key: &str) -> Option<&Written> {
        let keys = &self.sections.get(section)?.keys;
        keys.iter().find(|written| written.key == key)
    }
}
