//! Where a crawl starts: URLs, lists of them, and local folders.

use std::path::Path;

use focused_crawler::Url;

use super::folders::{Folders, Ports};
use crate::error::{Error, Result};
use crate::table;

/// The folders among the seeds are served for as long as this lives.
#[derive(Debug)]
pub struct Seeds {
    urls: Vec<Url>,
    folders: Folders,
}

impl Seeds {
    pub fn read(given: &[String], list: Option<&Path>) -> Result<Self> {
        let mut seeds = Self {
            urls: Vec::new(),
            folders: Folders::default(),
        };
        for seed in given {
            let url = if Path::new(seed).is_dir() {
                seeds.folders.serve(Path::new(seed))?
            } else {
                parse(seed)?
            };
            seeds.urls.push(url);
        }
        if let Some(list) = list {
            for item in table::read_list(list, &["url", "urls", "seed", "seeds"])? {
                seeds
                    .urls
                    .push(parse(&item.text).map_err(|error| error.at(list, item.line))?);
            }
            if seeds.urls.is_empty() {
                return Err(Error::file_that(list, "lists no URL"));
            }
        }
        Ok(seeds)
    }

    /// With any credentials that the user wrote in them.
    pub fn urls(&self) -> &[Url] {
        &self.urls
    }

    pub fn folder_hosts(&self) -> impl Iterator<Item = &str> {
        self.folders.hosts()
    }

    pub fn are_in_folders(&self) -> bool {
        let is_served = |url: &Url| self.folder_hosts().any(|host| url.host_str() == Some(host));
        self.urls.iter().all(is_served)
    }

    pub fn resolver(&self) -> Ports {
        self.folders.ports()
    }
}

pub(super) fn parse(seed: &str) -> Result<Url> {
    let shown = seed
        .rsplit_once('@')
        .map_or_else(|| seed.to_owned(), |(_, rest)| format!("…@{rest}"));
    match Url::parse(seed) {
        Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(url),
        Err(error) if seed.contains("://") => Err(Error::input(format!(
            "the seed {shown} is not a valid URL: {error}"
        ))),
        _ if Path::new(seed).is_file() => Err(Error::input(format!(
            "the seed {shown} is a file; give a list of URLs with --seeds, or a folder of pages"
        ))),
        _ => Err(Error::input(format!(
            "the seed {shown} is neither a folder nor a URL that starts with http:// or https://"
        ))),
    }
}
