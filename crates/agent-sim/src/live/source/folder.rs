//! A site that is read from its folder.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use focused_crawler::fetch::{FetchError, Purpose, Request, Response};
use focused_crawler::{BoxFuture, Fetcher, Url};
use percent_encoding::percent_decode_str;

use super::response::{empty_response, stored_page};
use crate::Error;
use crate::live::failed_to;

/// The crawler's own default limits.
const MAX_PAGE_BYTES: u64 = 8 << 20;
const MAX_SITEMAP_BYTES: u64 = 50 << 20;
const INDEX_FILES: [&str; 2] = ["index.html", "index.htm"];
const NOT_A_PAGE: &str = "application/octet-stream";

pub struct Folder {
    root: PathBuf,
}

impl Folder {
    pub fn open(path: &Path) -> Result<Self, Error> {
        let root = fs::read_dir(path).and_then(|_| path.canonicalize());
        Ok(Self {
            root: root.map_err(failed_to(format_args!("read {}", path.display())))?,
        })
    }

    fn answer(&self, request: &Request) -> Result<Response, FetchError> {
        let url = request.url();
        let Some(mut path) = self.path_of(url) else {
            return Ok(empty_response(404, []));
        };
        if path.is_dir() && !url.path().ends_with('/') {
            let mut target = url.clone();
            target.set_path(&format!("{}/", url.path()));
            return Ok(empty_response(301, [("location", target.as_str())]));
        }
        if path.is_dir() {
            path = INDEX_FILES
                .iter()
                .map(|name| path.join(name))
                .find(|index| index.exists())
                .unwrap_or(path);
        }
        let Some(file) = path
            .canonicalize()
            .ok()
            .filter(|file| file.starts_with(&self.root) && file.is_file())
        else {
            return Ok(empty_response(404, []));
        };
        let content_type = content_type(&path);
        let limit = match request.purpose() {
            Purpose::Page if content_type == Some(NOT_A_PAGE) => {
                return Ok(empty_response(200, [("content-type", NOT_A_PAGE)]));
            }
            Purpose::Sitemap => MAX_SITEMAP_BYTES,
            _ => MAX_PAGE_BYTES,
        };
        match read(&file, limit + 1) {
            Ok(body) if body.len() as u64 > limit => Err(FetchError::TooLarge(limit)),
            Ok(body) => Ok(stored_page(request, content_type, body)),
            Err(error)
                if error.kind() == io::ErrorKind::PermissionDenied
                    && request.purpose() != Purpose::Robots =>
            {
                Ok(empty_response(403, []))
            }
            Err(_) => Ok(empty_response(500, [])),
        }
    }

    fn path_of(&self, url: &Url) -> Option<PathBuf> {
        url.path_segments()?
            .try_fold(self.root.clone(), |path, segment| {
                let name = percent_decode_str(segment).decode_utf8().ok()?;
                (!name.starts_with('.') && !name.contains(['/', '\\'])).then(|| path.join(&*name))
            })
    }
}

impl Fetcher for Folder {
    fn fetch<'a>(&'a self, request: &'a Request) -> BoxFuture<'a, Result<Response, FetchError>> {
        Box::pin(async move { self.answer(request) })
    }
}

fn read(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let mut body = Vec::new();
    fs::File::open(path)?.take(limit).read_to_end(&mut body)?;
    Ok(body)
}

/// A file with no extension has no type, and is a page if it reads as text.
fn content_type(path: &Path) -> Option<&'static str> {
    Some(
        match path
            .extension()?
            .to_string_lossy()
            .to_ascii_lowercase()
            .as_str()
        {
            "html" | "htm" | "shtml" => "text/html",
            "xhtml" => "application/xhtml+xml",
            "txt" => "text/plain",
            _ => NOT_A_PAGE,
        },
    )
}
