//! Serves local folders on loopback, under names that do not change with the port.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::fmt::Write;
use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};
use std::time::Duration;

use focused_crawler::fetch::Resolver;
use focused_crawler::{BoxFuture, Url};
use http_body_util::{Either, Full};
use hyper::body::{Bytes, Incoming};
use hyper::header::{CONTENT_TYPE, HeaderValue};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, Response, StatusCode, Uri};
use hyper_util::rt::TokioIo;
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use tokio::net::TcpListener;
use tokio::runtime::Runtime;
use tower_http::services::ServeDir;
use tower_http::services::fs::ServeFileSystemResponseBody;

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
            .block_on(TcpListener::bind((Ipv4Addr::LOCALHOST, 0)))
            .map_err(failed)?;
        self.ports.0.insert(host.clone(), listener.local_addr()?);
        runtime.spawn(accept(listener, root));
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

async fn accept(listener: TcpListener, root: PathBuf) {
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            // Such as too many open files, which passes.
            tokio::time::sleep(Duration::from_millis(100)).await;
            continue;
        };
        // With Nagle's algorithm, each body would wait 40 ms behind its headers.
        let _ = stream.set_nodelay(true);
        let root = root.clone();
        let service = service_fn(move |request| answer(root.clone(), request));
        tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), service));
    }
}

type Body = Either<ServeFileSystemResponseBody, Full<Bytes>>;

async fn answer(root: PathBuf, request: Request<Incoming>) -> Result<Response<Body>, Infallible> {
    let uri = request.uri().clone();
    let (status, listing) = match ServeDir::new(&root).try_call(request).await {
        Ok(file) if file.status() != StatusCode::NOT_FOUND => return Ok(file.map(Either::Left)),
        Ok(_) => match list(&root, &uri) {
            Some(listing) => (StatusCode::OK, listing),
            None => (StatusCode::NOT_FOUND, String::new()),
        },
        Err(_) => (StatusCode::INTERNAL_SERVER_ERROR, String::new()),
    };
    let mut response = Response::new(Either::Right(listing.into()));
    *response.status_mut() = status;
    let html = HeaderValue::from_static("text/html; charset=utf-8");
    response.headers_mut().insert(CONTENT_TYPE, html);
    Ok(response)
}

/// Links to all that a folder without an `index.html` holds. The list is itself no page to keep.
fn list(root: &Path, uri: &Uri) -> Option<String> {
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
    Some(page)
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
