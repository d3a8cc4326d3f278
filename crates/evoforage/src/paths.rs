//! What a path that the user gave stands for, and how messages name it.

use std::path::Path;

use url::Url;

pub fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Whether it is a database's URL, which no message may quote.
pub fn is_database(path: &Path) -> bool {
    let text = path.to_string_lossy();
    text.starts_with("postgres://") || text.starts_with("postgresql://")
}

/// The page on the web that it stands for, if it is one.
pub fn as_url(path: &Path) -> Option<Url> {
    let url = Url::parse(path.to_str()?).ok()?;
    matches!(url.scheme(), "http" | "https").then_some(url)
}

/// The file as messages call it.
pub fn name(path: &Path) -> String {
    if is_stdin(path) {
        "standard input".to_owned()
    } else if is_database(path) {
        "the database".to_owned()
    } else {
        path.display().to_string()
    }
}

/// A line of a file, as messages give it.
pub fn place(path: &Path, line: usize) -> String {
    format!("{}, line {line}", name(path))
}
