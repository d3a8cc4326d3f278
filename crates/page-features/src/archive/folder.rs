//! Reads a folder of saved pages.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::{RawPage, WarcReader, has_extension, unreadable, without_gz};
use crate::Error;

const PAGE_EXTENSIONS: &[&str] = &["html", "htm", "xhtml", "shtml"];
/// Files that may quote HTML without being pages.
const OTHER_EXTENSIONS: &[&str] = &[
    "css", "csv", "js", "json", "jsonl", "md", "rss", "svg", "toml", "tsv", "txt", "xml",
];
/// Templates often leave a few kilobytes of blank lines and comments before the first tag.
const SNIFFED_BYTES: u64 = 16 << 10;
const PAGE_MARKS: &[&str] = &[
    "<!doctype html",
    "<html",
    "<head",
    "<body",
    "<title",
    "<h1",
    "<p>",
];

/// The pages in a folder and all folders below it, in order of their names.
///
/// A page is a file that is named as HTML, gzipped or not, or starts like it, or a page of a `.warc` or `.warc.gz`
/// file. Hidden files are left out, and so is the `NAME_files` folder that a browser saves beside
/// `NAME.html`. The pages go on after any error.
///
/// ```no_run
/// for stored in page_features::Folder::open("labelled")? {
///     let stored = stored?;
///     println!("{:?}: {}", stored.label(), stored.parse()?.title());
/// }
/// # Ok::<(), page_features::Error>(())
/// ```
#[derive(Debug)]
pub struct Folder {
    root: PathBuf,
    entries: walkdir::IntoIter,
    label: Option<String>,
    warc: Option<WarcReader>,
}

impl Folder {
    /// Opens a folder.
    ///
    /// # Errors
    ///
    /// [`Error::Unreadable`] if it is no folder or cannot be listed.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let root = path.as_ref();
        fs::read_dir(root).map_err(|source| unreadable(root.display(), source))?;
        let walk = WalkDir::new(root).min_depth(1).follow_links(true);
        Ok(Self {
            root: root.to_owned(),
            entries: walk.sort_by_file_name().into_iter(),
            label: None,
            warc: None,
        })
    }

    fn read(&mut self, entry: &DirEntry) -> Result<Option<RawPage>, Error> {
        let (path, name) = (entry.path(), entry.file_name().to_string_lossy());
        let is_hidden = name.starts_with('.') || name == "__MACOSX";
        if entry.depth() == 1 {
            self.label = entry.file_type().is_dir().then(|| name.to_string());
        }
        if entry.file_type().is_dir() && (is_hidden || holds_parts_of_a_page(path, &name)) {
            self.entries.skip_current_dir();
        }
        if is_hidden || !entry.file_type().is_file() {
            return Ok(None);
        }
        if name
            .to_lowercase()
            .trim_end_matches(".gz")
            .ends_with(".warc")
        {
            self.warc = Some(WarcReader::open(path)?);
            return Ok(None);
        }
        let is_page = has_extension(&without_gz(path), PAGE_EXTENSIONS)
            || (!has_extension(path, OTHER_EXTENSIONS) && starts_like_a_page(path)?);
        is_page.then(|| RawPage::open(path)).transpose()
    }
}

impl Iterator for Folder {
    type Item = Result<RawPage, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let found = match self.warc.as_mut().and_then(Iterator::next) {
                Some(page) => Some(page),
                None => match self.entries.next()? {
                    Ok(entry) => self.read(&entry).transpose(),
                    Err(error) => {
                        let place = error.path().unwrap_or(&self.root).display().to_string();
                        let cause = error.into_io_error();
                        let looped = || std::io::Error::other("it links to a folder above it");
                        Some(Err(unreadable(place, cause.unwrap_or_else(looped))))
                    }
                },
            };
            if let Some(page) = found {
                let label = self.label.clone();
                return Some(page.map(|page| RawPage { label, ..page }));
            }
        }
    }
}

fn holds_parts_of_a_page(folder: &Path, name: &str) -> bool {
    name.strip_suffix("_files").is_some_and(|stem| {
        let mut pages = PAGE_EXTENSIONS.iter();
        pages.any(|extension| {
            folder
                .with_file_name(format!("{stem}.{extension}"))
                .exists()
        })
    })
}

fn starts_like_a_page(path: &Path) -> Result<bool, Error> {
    let mut head = Vec::new();
    File::open(path)
        .and_then(|file| file.take(SNIFFED_BYTES).read_to_end(&mut head))
        .map_err(|source| unreadable(path.display(), source))?;
    let head = String::from_utf8_lossy(&head).to_ascii_lowercase();
    Ok(!head.contains('\0') && PAGE_MARKS.iter().any(|mark| head.contains(mark)))
}
