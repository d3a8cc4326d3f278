//! A site that is read from a WARC file.

use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::Mutex;

use focused_crawler::fetch::{FetchError, Request, Response};
use focused_crawler::{BoxFuture, Fetcher, Url, normalize};
use page_features::WarcReader;
use url::Position;

use super::response::{empty_response, stored_page};
use crate::Error;
use crate::live::names::host_of;
use crate::live::{Site, failed_to, lock};

const MAX_HOSTS_NAMED: usize = 5;

/// A gzipped WARC file cannot be read from the middle, so the bodies are copied to one that can.
pub struct Archive {
    bodies: Mutex<File>,
    /// By path and query.
    captures: HashMap<String, Capture>,
}

struct Capture {
    offset: u64,
    length: usize,
    content_type: Option<String>,
}

impl Archive {
    pub fn open(path: &Path, site: &Site) -> Result<Self, Error> {
        const ACTION: &str = "unpack the WARC file into a temporary one";
        let mut bodies = tempfile::tempfile().map_err(failed_to(ACTION))?;
        let (mut captures, mut other_hosts, mut offset) = (HashMap::new(), BTreeSet::new(), 0);
        for page in WarcReader::open(path)?.any_type(true) {
            let page = match page {
                // One damaged page does not spoil the others.
                Err(page_features::Error::Unreadable { .. }) => continue,
                page => page?,
            };
            let url = normalize(page.url().clone());
            if site.contains(&url) && !may_be_read(&url, page.content_type()) {
                continue;
            }
            if site.contains(&url) {
                bodies.write_all(page.body()).map_err(failed_to(ACTION))?;
                let (length, content_type) =
                    (page.body().len(), page.content_type().map(str::to_owned));
                captures.insert(
                    key(&url).to_owned(),
                    Capture {
                        offset,
                        length,
                        content_type,
                    },
                );
                offset += length as u64;
            } else if other_hosts.len() < MAX_HOSTS_NAMED {
                other_hosts.insert(host_of(&url).to_owned());
            }
        }
        if captures.is_empty() {
            let others = Vec::from_iter(other_hosts).join(", ");
            let hint = if others.is_empty() {
                others
            } else {
                format!("; it has pages of {others}")
            };
            return Err(Error::setting(
                "site",
                format_args!("{} has no page of {site}{hint}", path.display()),
            ));
        }
        Ok(Self {
            bodies: Mutex::new(bodies),
            captures,
        })
    }

    fn read(&self, capture: &Capture) -> io::Result<Vec<u8>> {
        let (mut file, mut body) = (lock(&self.bodies), vec![0; capture.length]);
        file.seek(SeekFrom::Start(capture.offset))?;
        file.read_exact(&mut body)?;
        Ok(body)
    }
}

impl Fetcher for Archive {
    fn fetch<'a>(&'a self, request: &'a Request) -> BoxFuture<'a, Result<Response, FetchError>> {
        Box::pin(async move {
            let Some(capture) = self.captures.get(key(&normalize(request.url().clone()))) else {
                // The archive's own redirects are not read, but this one is nearly universal.
                let folder = format!("{}/", request.url().path());
                let is_folder = self.captures.contains_key(&folder);
                return Ok(if is_folder {
                    empty_response(301, [("location", folder.as_str())])
                } else {
                    empty_response(404, [])
                });
            };
            let page = |body| stored_page(request, capture.content_type.as_deref(), body);
            Ok(self
                .read(capture)
                .map_or_else(|_| empty_response(500, []), page))
        })
    }
}

/// Pages, robots.txt and sitemaps. Images and the like would only fill the disk.
fn may_be_read(url: &Url, content_type: Option<&str>) -> bool {
    let content_type = content_type.unwrap_or("text").to_ascii_lowercase();
    url.path() == "/robots.txt"
        || ["text", "xml", "gzip"]
            .iter()
            .any(|kind| content_type.contains(kind))
}

fn key(url: &Url) -> &str {
    &url[Position::BeforePath..Position::AfterQuery]
}
