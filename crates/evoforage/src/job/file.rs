//! Fills option types from the sections of a job file.

use std::path::{Path, PathBuf};

use super::origin::{Origin, Written};
use super::toml_text::{Entry, Sections, suggest};
use crate::error::{Error, Result};
use crate::options::{Key, Keys};
use crate::{crawl, paths, scrape};

pub struct JobFile {
    path: PathBuf,
    text: Sections,
    origin: Origin,
}

impl JobFile {
    pub fn parse(text: &str, path: &Path) -> Result<Self> {
        Ok(Self {
            path: path.to_owned(),
            text: Sections::parse(text, path)?,
            origin: Origin::of_file(path),
        })
    }

    pub fn into_origin(self) -> Origin {
        self.origin
    }

    /// A section's options, with their paths as seen from the current folder.
    pub fn options<O: Keys + Default>(&mut self, name: &'static str) -> Result<Option<O>> {
        let Some(section) = self.text.section(name) else {
            return Ok(None);
        };
        let mut options = O::default();
        let mut keys = options.keys();
        let mut written: Vec<Written> = Vec::new();
        let shared: Vec<&Entry> = (self.text.shared.iter())
            .filter(|shared| section.entries.iter().all(|own| own.key != shared.key))
            .filter(|shared| keys.iter().any(|key| key.name == shared.key))
            .collect();
        for Entry { key, line, value } in section.entries.iter().chain(shared) {
            let wrong = |problem: String| Error::option(key, problem).at(&self.path, *line);
            let is_meant = |known: &Key<'_>| known.name == *key || known.alias == Some(key);
            let Some(index) = keys.iter().position(is_meant) else {
                let hint = suggest(key, keys.iter().map(|known| known.name.as_str()));
                let hint = hint.unwrap_or_default();
                return Err(wrong(format!("unknown key `{key}` in [{name}]{hint}")));
            };
            let known = &mut keys[index];
            if written.iter().any(|earlier| earlier.key == known.name) {
                return Err(wrong(format!("`{key}` is given twice")));
            }
            (known.value.set(value)).map_err(|problem| wrong(format!("`{key}`{problem}")))?;
            for (_, path) in known.value.paths() {
                if !paths::is_database(path) && paths::as_url(path).is_none() {
                    *path = self.folder().join(&*path);
                }
            }
            written.push(Written::new(&known.name, Some(*line), value, &*known.value));
        }
        self.origin.add_section(name, section.line, written);
        Ok(Some(options))
    }

    pub fn crawl_options(&mut self, name: &'static str) -> Result<Option<crawl::Options>> {
        let mut options: Option<crawl::Options> = self.options(name)?;
        options
            .iter_mut()
            .for_each(|options| self.find_folders(&mut options.urls));
        Ok(options)
    }

    pub fn scrape_options(&mut self) -> Result<Option<scrape::Options>> {
        let mut options: Option<scrape::Options> = self.options("scrape")?;
        options
            .iter_mut()
            .for_each(|options| self.find_folders(&mut options.urls));
        Ok(options)
    }

    /// A seed is a path only if there is such a folder.
    fn find_folders(&self, seeds: &mut [String]) {
        for seed in seeds {
            let folder = self.folder().join(&*seed);
            if !seed.contains("://") && folder.is_dir() {
                *seed = folder.to_string_lossy().into_owned();
            }
        }
    }

    fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }
}
