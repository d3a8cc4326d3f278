//! The styles, images and fonts that the pages name. The browser asks for each by a number, so it can
//! ask for nothing else.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use focused_crawler::fetch::{Network, Purpose, Reach, Request};
use focused_crawler::{Fetcher, HttpFetcher};
use hyper::body::Bytes;
use indexmap::IndexSet;
use url::{Origin, Url};

use super::server::CSS;
use super::{AssetSource, Options, css};
use crate::context::Context;
use crate::error::Result;
use crate::paths;

const MAX_ASSETS: usize = 200_000;
const MAX_FILE_BYTES: u64 = 16 << 20;
const MAX_REDIRECTS: usize = 5;

/// No other kind of file is served from a saved folder.
const FILE_KINDS: [(&str, &str); 13] = [
    ("css", CSS),
    ("avif", "image/avif"),
    ("gif", "image/gif"),
    ("ico", "image/x-icon"),
    ("jpeg", "image/jpeg"),
    ("jpg", "image/jpeg"),
    ("png", "image/png"),
    ("svg", "image/svg+xml"),
    ("webp", "image/webp"),
    ("otf", "font/otf"),
    ("ttf", "font/ttf"),
    ("woff", "font/woff"),
    ("woff2", "font/woff2"),
];

/// A page or an asset, and where that which it names may come from.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Source {
    pub url: Url,
    folder: Option<Arc<Path>>,
    reach: Option<Reach>,
}

pub struct Assets {
    known: Mutex<IndexSet<Source>>,
    /// The folders that were given, and those of the files that were.
    folders: Vec<Arc<Path>>,
    /// The sites that were given, each with the network that it is on.
    sites: Vec<(Origin, Network)>,
    /// What a page of another site, or a saved one, may reach.
    other_reach: Option<Reach>,
    fetcher: Option<HttpFetcher>,
    source: AssetSource,
}

impl Assets {
    pub fn new(options: &Options, context: &Context) -> Result<Self> {
        let urls: Vec<Url> = options
            .inputs
            .iter()
            .filter_map(|input| paths::as_url(input))
            .collect();
        let fetches = match options.assets {
            AssetSource::Auto => !urls.is_empty(),
            AssetSource::Saved => false,
            AssetSource::Web => true,
        };
        let folder = |input: &PathBuf| {
            let path = input.canonicalize().ok()?;
            Some(if path.is_dir() { &path } else { path.parent()? }.into())
        };
        let sites = urls.iter().filter(|_| fetches);
        Ok(Self {
            known: Mutex::default(),
            folders: options.inputs.iter().filter_map(folder).collect(),
            sites: sites.map(|url| (url.origin(), network_of(url))).collect(),
            other_reach: fetches.then(Reach::default),
            fetcher: fetches
                .then(|| options.fetching.fetcher(&urls, context))
                .transpose()?,
            source: options.assets,
        })
    }

    pub fn of_page(&self, url: &Url) -> Source {
        let path = file_of(url);
        let holds =
            |folder: &&Arc<Path>| path.as_ref().is_some_and(|path| path.starts_with(folder));
        let site = self
            .sites
            .iter()
            .find(|(origin, _)| *origin == url.origin());
        let is_saved = path.is_some() && self.source != AssetSource::Web;
        Source {
            url: url.clone(),
            folder: self.folders.iter().find(holds).cloned(),
            reach: (site.map(|(_, network)| Reach::From(*network)))
                .or(self.other_reach.filter(|_| !is_saved)),
        }
    }

    /// The address of what `from` names, for a page or a style sheet of this server; if it may be had.
    pub fn link(&self, from: &Source, written: &str) -> Option<String> {
        let written = Some(written.trim()).filter(|written| !written.is_empty())?;
        let mut url = match (&from.folder, from.url.scheme()) {
            (_, "file") if written.starts_with("//") => Url::parse(&format!("https:{written}")),
            // A saved folder stands for its site.
            (Some(folder), "file") if written.starts_with('/') => Url::from_directory_path(folder)
                .ok()?
                .join(&format!(".{written}")),
            _ => from.url.join(written),
        }
        .ok()?;
        url.set_fragment(None);
        let folder = from.folder.clone().filter(|_| url.scheme() == "file");
        let asset = Source {
            url,
            folder,
            reach: from.reach,
        };
        let is_on_web = matches!(asset.url.scheme(), "http" | "https") && asset.reach.is_some();
        if !is_on_web {
            asset.file()?;
        }
        let mut known = self.known();
        let number = match known.len() < MAX_ASSETS {
            true => known.insert_full(asset).0,
            false => known.get_index_of(&asset)?,
        };
        Some(format!("../asset/{number}"))
    }

    pub fn relink(&self, from: &Source, css: &str) -> String {
        css::relink(css, |url| self.link(from, url).unwrap_or_default())
    }

    /// An asset's media type and content.
    pub async fn load(&self, number: &str) -> Option<(String, Bytes)> {
        let mut asset = self.known().get_index(number.parse().ok()?)?.clone();
        let (kind, body) = match asset.file() {
            Some((path, kind)) => (kind.to_owned(), std::fs::read(path).ok()?.into()),
            None => self.fetch(&mut asset).await?,
        };
        if kind.starts_with("text/css") {
            let (css, ..) = encoding_rs::UTF_8.decode(&body);
            return Some((CSS.to_owned(), self.relink(&asset, &css).into()));
        }
        // A browser tells an image or a font by its bytes, and takes this type for nothing else.
        let is_named = kind.starts_with("image/") || kind.starts_with("font/");
        Some((
            if is_named {
                kind
            } else {
                "application/octet-stream".to_owned()
            },
            body,
        ))
    }

    /// Leaves the asset at the URL that answered.
    async fn fetch(&self, asset: &mut Source) -> Option<(String, Bytes)> {
        let (fetcher, mut reach) = (self.fetcher.as_ref()?, asset.reach?);
        for _ in 0..=MAX_REDIRECTS {
            let request = Request::get(asset.url.clone())
                .with_purpose(Purpose::Resource)
                .with_reach(reach);
            let response = fetcher.fetch(&request).await.ok()?;
            // As in a crawl, what a public server names must be public too.
            reach = Reach::From(response.network);
            asset.reach = Some(reach);
            if response.status == 200 {
                let kind = response.headers.get("content-type").unwrap_or_default();
                return Some((kind.to_ascii_lowercase(), response.body?));
            }
            let next = asset.url.join(response.headers.get("location")?).ok();
            asset.url = next.filter(|url| matches!(url.scheme(), "http" | "https"))?;
        }
        None
    }

    fn known(&self) -> MutexGuard<'_, IndexSet<Source>> {
        self.known.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Source {
    /// Its file and media type, if it is an asset inside the saved folder once links are followed.
    fn file(&self) -> Option<(PathBuf, &'static str)> {
        let folder = self.folder.as_ref()?;
        let path = file_of(&self.url)?
            .canonicalize()
            .ok()
            .filter(|path| path.starts_with(folder))?;
        let ending = path.extension()?;
        let (_, kind) = FILE_KINDS
            .iter()
            .find(|(own, _)| ending.eq_ignore_ascii_case(own))?;
        let metadata = path.metadata().ok()?;
        (metadata.is_file() && metadata.len() <= MAX_FILE_BYTES).then_some((path, *kind))
    }
}

fn file_of(url: &Url) -> Option<PathBuf> {
    (url.scheme() == "file" && url.host().is_none()).then(|| url.to_file_path().ok())?
}

/// A site counts as public unless all of its addresses are on one other network.
fn network_of(url: &Url) -> Network {
    let addresses = url.socket_addrs(|| None).unwrap_or_default();
    let mut networks = addresses.iter().map(|address| Network::of(address.ip()));
    let first = networks.next();
    first
        .filter(|first| networks.all(|other| other == *first))
        .unwrap_or_default()
}
