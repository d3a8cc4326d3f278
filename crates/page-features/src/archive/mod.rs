//! Pages that are stored on disk: WARC files and folders.

mod folder;
mod http;
mod read;
mod write;

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use flate2::bufread::MultiGzDecoder;
use url::Url;

use crate::codings::GZIP_MAGIC;
use crate::{Error, Page};
pub use folder::Folder;
pub use read::WarcReader;
pub use write::WarcWriter;

/// A page's bytes, not yet parsed. Reading is sequential; parsing need not be.
///
/// ```
/// let body = b"<title>Mosses</title>".to_vec();
/// let raw = page_features::RawPage::new("https://example.org/".parse()?, body, None);
/// assert_eq!(raw.parse()?.title(), "Mosses");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RawPage {
    url: Url,
    content_type: Option<String>,
    body: Vec<u8>,
    label: Option<String>,
}

impl RawPage {
    /// A body that came from `url` with the given `Content-Type` header.
    pub fn new(url: Url, body: Vec<u8>, content_type: Option<&str>) -> Self {
        Self {
            url,
            content_type: content_type.map(str::to_owned),
            body,
            label: None,
        }
    }

    /// Reads a saved page, whose URL is then its `file:` URL. A `.txt` file is plain text, and a
    /// gzipped file is unpacked.
    ///
    /// Reading stops just past [`Page::MAX_BYTES`], so that [`parse`](Self::parse) refuses it.
    ///
    /// # Errors
    ///
    /// [`Error::Unreadable`] if the file cannot be read.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let read = || {
            let url = Url::from_file_path(std::path::absolute(path)?);
            // Parsing it again takes out `..`, so that a page has one URL however it is reached.
            let url = url.ok().and_then(|url| Url::parse(url.as_str()).ok());
            let url = url.ok_or_else(|| io::Error::other("its path makes no URL"))?;
            let content_type = has_extension(&without_gz(path), &["txt"]).then_some("text/plain");
            Ok(Self::new(
                url,
                read_body(open_unpacked(path)?)?,
                content_type,
            ))
        };
        read().map_err(|source| unreadable(path.display(), source))
    }

    /// Where the page came from.
    pub fn url(&self) -> &Url {
        &self.url
    }

    /// The `Content-Type` header, if one is known.
    pub fn content_type(&self) -> Option<&str> {
        self.content_type.as_deref()
    }

    /// The body, with chunking and compression undone.
    pub fn body(&self) -> &[u8] {
        &self.body
    }

    /// The name of the sub-folder of a [`Folder`] that the page lies in or below.
    pub fn label(&self) -> Option<&str> {
        self.label.as_deref()
    }

    /// The page's [source](Page::source) without parsing it, if it is HTML that decodes with no error.
    pub fn clean_html(&self) -> Option<std::borrow::Cow<'_, str>> {
        let (source, decoding) = crate::html::decode(&self.body, self.content_type()).ok()?;
        (!decoding.has_errors && !crate::html::is_plain_text(self.content_type())).then_some(source)
    }

    /// Parses the page.
    ///
    /// # Errors
    ///
    /// As for [`Page::parse`].
    pub fn parse(&self) -> Result<Page, Error> {
        Page::parse(self.url.clone(), &self.body, self.content_type())
    }
}

fn open_unpacked(path: &Path) -> io::Result<Box<dyn Read>> {
    let mut file = BufReader::new(File::open(path)?);
    Ok(match file.fill_buf()?.starts_with(GZIP_MAGIC) {
        true => Box::new(MultiGzDecoder::new(file)),
        false => Box::new(file),
    })
}

/// `a.html` for `a.html.gz`.
fn without_gz(path: &Path) -> PathBuf {
    match has_extension(path, &["gz"]) {
        true => path.with_extension(""),
        false => path.to_owned(),
    }
}

/// Reads at most one byte more than a page may have.
fn read_body(reader: impl Read) -> io::Result<Vec<u8>> {
    let mut body = Vec::new();
    reader
        .take(Page::MAX_BYTES as u64 + 1)
        .read_to_end(&mut body)?;
    Ok(body)
}

fn unreadable(place: impl ToString, source: io::Error) -> Error {
    let place = place.to_string();
    Error::Unreadable { place, source }
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    let extension = path.extension().unwrap_or_default();
    extensions
        .iter()
        .any(|each| extension.eq_ignore_ascii_case(each))
}
