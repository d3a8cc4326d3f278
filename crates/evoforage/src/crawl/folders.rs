//! Serves local folders on loopback, under names that do not change with the port.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};

use axum::Router;
use axum::http::{StatusCode, Uri};
use axum::response::Html;
use focused_crawler::fetch::Resolver;
use focused_crawler::{BoxFuture, Url};
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use tokio::runtime::Runtime;
use tower_http::services::ServeDir;

use crate::error::{Error, Result};
use crate::paths;

#[derive(Debug, Default)]
pub struct Folders {
    ports: Ports,
    runtime: Option<Runtime>,
}

/// Resolves the folders' host names, and leaves the others to the system.
#[derive(Debug, Clone, Default)]
pub struct Ports(BTreeMap<String, SocketAddr>);

impl Folders {
    /// The folder `site` becomes `http://site.localhost/`.
    pub fn serve(&mut self, folder: &Path) -> Result<Url> {
        let failed = |error: io::Error| {
            Error::from(error).within(format_args!("cannot serve {}", paths::name(folder)))
        };
        let root = folder.canonicalize().map_err(failed)?;
        let host = self.free_host(&root);
        let runtime = match &mut self.runtime {
            Some(runtime) => runtime,
            none => none.insert(
                tokio::runtime::Builder::new_multi_thread()
                    .worker_threads(1)
                    .enable_all()
                    .build()?,
            ),
        };
        let listener = runtime
            .block_on(tokio::net::TcpListener::bind((Ipv4Addr::LOCALHOST, 0)))
            .map_err(failed)?;
        self.ports.0.insert(host.clone(), listener.local_addr()?);
        // With Nagle's algorithm, each body would wait 40 ms behind its headers.
        let listener =
            axum::serve::ListenerExt::tap_io(listener, |stream| drop(stream.set_nodelay(true)));
        let files = ServeDir::new(&root);
        let listing = axum::routing::get(move |uri: Uri| {
            std::future::ready(list(&root, &uri).ok_or(StatusCode::NOT_FOUND))
        });
        runtime.spawn(
            axum::serve(
                listener,
                Router::new().fallback_service(files.fallback(listing)),
            )
            .into_future(),
        );
        Ok(Url::parse(&format!("http://{host}/"))?)
    }

    fn free_host(&self, root: &Path) -> String {
        let name = root
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .to_ascii_lowercase();
        let words: Vec<&str> = name
            .split(|c: char| !c.is_ascii_alphanumeric())
            .filter(|word| !word.is_empty())
            .collect();
        let name = if words.is_empty() {
            "folder".to_owned()
        } else {
            words.join("-")
        };
        let numbered = (2..).map(|number| format!("{name}-{number}.localhost"));
        let mut hosts = std::iter::once(format!("{name}.localhost")).chain(numbered);
        hosts
            .find(|host| !self.ports.0.contains_key(host))
            .unwrap_or_default()
    }

    pub fn hosts(&self) -> impl Iterator<Item = &str> {
        self.ports.0.keys().map(String::as_str)
    }

    pub fn ports(&self) -> Ports {
        self.ports.clone()
    }
}

/// Links to all that a folder without an `index.html` holds. The list is itself no page to keep.
fn list(root: &Path, uri: &Uri) -> Option<Html<String>> {
    let path = percent_decode_str(uri.path()).decode_utf8().ok()?;
    let folder: PathBuf = root
        .join(path.trim_start_matches('/'))
        .canonicalize()
        .ok()
        .filter(|folder| folder.starts_with(root))?;
    let mut names: Vec<_> = folder
        .read_dir()
        .ok()?
        .flatten()
        .filter_map(|entry| entry.file_name().into_string().ok())
        .collect();
    names.sort();
    let mut page = String::from("<meta name=robots content=noindex>");
    for name in names.iter().filter(|name| !name.starts_with('.')) {
        let slash = if folder.join(name).is_dir() { "/" } else { "" };
        write!(
            page,
            "<li><a href=\"{}{slash}\">file</a>",
            utf8_percent_encode(name, NON_ALPHANUMERIC)
        )
        .ok()?;
    }
    Some(Html(page))
}

impl Resolver for Ports {
    fn resolve<'a>(&'a self, host: &'a str) -> BoxFuture<'a, io::Result<Vec<SocketAddr>>> {
        Box::pin(async move {
            match self.0.get(host) {
                Some(&address) => Ok(vec![address]),
                None => Ok(tokio::net::lookup_host((host, 0)).await?.collect()),
            }
        })
    }
}
