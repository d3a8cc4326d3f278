//! Where an agent reads its site.

mod backend;
mod folder;
mod response;
mod warc;

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use focused_crawler::{Fetcher, HttpFetcher, Url};

use super::Site;
use super::names::is_plain_web_url;
use crate::Error;

/// Where an agent reads its site.
#[derive(Clone)]
pub struct Source {
    pub(super) fetcher: Arc<dyn Fetcher>,
    /// Whether there is a server to spare, so that delays apply.
    pub(super) is_server: bool,
}

impl Source {
    /// Over HTTP, at the site's own address. This is an agent's default.
    ///
    /// # Errors
    ///
    /// If the HTTP client cannot be set up.
    pub fn http() -> Result<Self, Error> {
        Ok(Self::fetcher(HttpFetcher::builder().build()?))
    }

    /// Over HTTP, from a server behind the site, such as `http://127.0.0.1:8080`. It is asked for
    /// the same paths, with the site's name in `Host`.
    ///
    /// # Errors
    ///
    /// Unless the address is an HTTP or HTTPS origin: no path and no password.
    pub fn backend(address: Url) -> Result<Self, Error> {
        if !is_plain_web_url(&address) || address.path() != "/" || address.query().is_some() {
            return Err(Error::setting(
                "the site's server",
                "expected an address with no path or password, such as http://127.0.0.1:8080",
            ));
        }
        Ok(Self::fetcher(backend::Backend {
            address,
            fetcher: HttpFetcher::builder().build()?,
        }))
    }

    /// From the folder that the site is served from. Hidden files, and links that lead out of the
    /// folder, are not found.
    ///
    /// # Errors
    ///
    /// If the folder cannot be read.
    pub fn folder(path: impl AsRef<Path>) -> Result<Self, Error> {
        Ok(Self {
            fetcher: Arc::new(folder::Folder::open(path.as_ref())?),
            is_server: false,
        })
    }

    /// From the site's pages in a WARC file, which are unpacked now into a temporary file. Of
    /// several captures of one URL, the last holds.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, or has no page of the site.
    pub fn warc(path: impl AsRef<Path>, site: &Site) -> Result<Self, Error> {
        Ok(Self {
            fetcher: Arc::new(warc::Archive::open(path.as_ref(), site)?),
            is_server: false,
        })
    }

    /// From a fetcher of your own. It is asked only for URLs of the site.
    pub fn fetcher(fetcher: impl Fetcher + 'static) -> Self {
        Self {
            fetcher: Arc::new(fetcher),
            is_server: true,
        }
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Source")
            .field("is_server", &self.is_server)
            .finish_non_exhaustive()
    }
}
