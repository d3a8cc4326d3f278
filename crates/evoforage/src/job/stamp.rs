//! Remembers what a wrapper or a model was made from, so that a job makes it only once.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use focused_crawler::store::{Detail, sorted_urls};
use xxhash_rust::xxh3::Xxh3;

use crate::error::{Error, Result};
use crate::{files, paths, stored};

#[derive(Debug)]
pub struct Stamp {
    place: PathBuf,
    digest: String,
}

impl Stamp {
    /// The stamp, to be kept at `place`, of these settings and of all that the inputs hold.
    pub fn of(place: PathBuf, settings: &str, inputs: &[PathBuf]) -> Result<Self> {
        let mut hasher = Xxh3::new();
        hasher.update(settings.as_bytes());
        for input in inputs {
            if let Some(url) = paths::as_url(input) {
                hasher.update(url.as_str().as_bytes());
            }
            let hashed = if stored::is_crawl(input) {
                hash_crawl(input, &mut hasher)
            } else {
                hash_files(input, &mut hasher)
            };
            hashed.map_err(|error| Error::reading(input, error))?;
        }
        let digest = format!("{:032x}\n", hasher.digest128());
        Ok(Self { place, digest })
    }

    pub fn is_kept(&self) -> bool {
        fs::read_to_string(&self.place).is_ok_and(|kept| kept == self.digest)
    }

    pub fn keep(&self) -> Result<()> {
        self.write(&self.digest)
    }

    pub fn void(&self) -> Result<()> {
        self.write("")
    }

    fn write(&self, text: &str) -> Result<()> {
        files::write(&self.place, text)
    }
}

fn hash_files(root: &Path, hasher: &mut Xxh3) -> Result<()> {
    let entries = walkdir::WalkDir::new(root).follow_links(true);
    // The step itself reports what cannot be read, and carries on without it.
    for entry in entries.sort_by_file_name().into_iter().flatten() {
        if entry.file_type().is_file()
            && let Ok(mut file) = File::open(entry.path())
        {
            // A sub-folder's name may be a label; so may that of a folder with none.
            let name = entry.path().strip_prefix(root.parent().unwrap_or(root));
            let name = name.unwrap_or(entry.path());
            hasher.update(name.as_os_str().as_encoded_bytes());
            let length = io::copy(&mut file, hasher)?;
            hasher.update(&length.to_le_bytes());
        }
    }
    Ok(())
}

/// A crawl's file changes with every run, even when its pages do not.
fn hash_crawl(folder: &Path, hasher: &mut Xxh3) -> Result<()> {
    let mut store = stored::read(folder)?;
    for url in sorted_urls(&mut store, focused_crawler::Record::is_page)? {
        let record = store.record(&url, Detail::Full)?;
        hasher.update(url.as_bytes());
        hasher.update(
            &record
                .and_then(|record| record.visit.body)
                .unwrap_or_default(),
        );
    }
    Ok(())
}
