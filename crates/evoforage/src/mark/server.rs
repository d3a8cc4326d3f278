//! The loopback server: who may ask, and for what.

use std::convert::Infallible;
use std::io;
use std::net::Ipv4Addr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use http_body_util::{BodyExt, Full, Limited};
use hyper::body::{Bytes, Incoming};
use hyper::header::{self, HeaderValue};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use page_features::Page;
use serde_json::{Value, json};
use subtle::ConstantTimeEq;
use tokio::net::TcpListener;
use tokio::runtime::Runtime;

use super::assets::Assets;
use super::frame;
use super::session::{self, Session};
use crate::error::{Error, Result};

const MAX_REQUEST_BYTES: usize = 4 << 20;

const HTML: &str = "text/html; charset=utf-8";
const TEXT: &str = "text/plain; charset=utf-8";
pub const CSS: &str = "text/css; charset=utf-8";

const OWN_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src data:; \
    connect-src 'self'; frame-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";
/// For all else, even if it is opened in a tab of its own. The origin is kept so that our page can
/// see the clicks in it.
const FOREIGN_POLICY: &str = "sandbox allow-same-origin; default-src 'none'; \
    style-src 'self' 'unsafe-inline'; img-src 'self' data:; font-src 'self' data:; \
    base-uri 'none'; form-action 'none'; frame-ancestors 'self'";

macro_rules! embedded {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("web/", $name)))),*] };
}

const FILES: &[(&str, &str)] = &embedded!(
    "index.html",
    "style.css",
    "marks.css",
    "app.js",
    "chooser.js",
    "dom.js",
    "fields.js",
    "frame.js",
    "labels.js",
    "records.js",
    "table.js",
    "text.js"
);

/// A running `mark`. It stops when it is dropped.
#[derive(Debug)]
pub struct Server {
    address: String,
    _runtime: Runtime,
}

struct Site {
    token: String,
    session: Mutex<Session>,
    pages: Arc<[Page]>,
    assets: Assets,
}

pub fn listen(port: Option<u16>) -> Result<std::net::TcpListener> {
    let port = port.unwrap_or(0);
    std::net::TcpListener::bind((Ipv4Addr::LOCALHOST, port))
        .map_err(|error| Error::from(error).within(format_args!("cannot listen on port {port}")))
}

impl Server {
    pub(super) fn start(
        listener: std::net::TcpListener,
        session: Session,
        pages: Arc<[Page]>,
        assets: Assets,
    ) -> Result<Self> {
        let mut secret = [0; 16];
        getrandom::fill(&mut secret).map_err(|error| io::Error::other(error.to_string()))?;
        let token = format!("{:032x}", u128::from_ne_bytes(secret));
        let address = format!("http://{}/{token}/", listener.local_addr()?);
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(1)
            // The learners walk trees by recursion, as they do on the main thread in `learn`.
            .thread_stack_size(8 << 20)
            .enable_all()
            .build()?;
        listener.set_nonblocking(true)?;
        let listener = {
            let _inside = runtime.enter();
            TcpListener::from_std(listener)?
        };
        let site = Site {
            token,
            session: Mutex::new(session),
            pages,
            assets,
        };
        runtime.spawn(accept(listener, Arc::new(site)));
        Ok(Self {
            address,
            _runtime: runtime,
        })
    }

    /// The address to open. It holds a secret token: whoever has it can read the pages and change the marks.
    pub fn address(&self) -> &str {
        &self.address
    }
}

async fn accept(listener: TcpListener, site: Arc<Site>) {
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            // Such as too many open files, which passes.
            tokio::time::sleep(Duration::from_millis(100)).await;
            continue;
        };
        let _ = stream.set_nodelay(true);
        let site = Arc::clone(&site);
        let service = service_fn(move |request| {
            let site = Arc::clone(&site);
            async { Ok::<_, Infallible>(site.answer(request).await) }
        });
        tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), service));
    }
}

type Reply = Response<Full<Bytes>>;

fn reply(kind: &str, body: impl Into<Bytes>) -> Reply {
    let mut reply = Response::new(Full::new(body.into()));
    for (name, value) in [
        ("content-type", kind),
        ("content-security-policy", FOREIGN_POLICY),
        ("x-content-type-options", "nosniff"),
        ("x-dns-prefetch-control", "off"),
        ("cross-origin-resource-policy", "same-origin"),
        ("referrer-policy", "same-origin"),
        ("cache-control", "no-store"),
    ] {
        reply = with(reply, name, value);
    }
    reply
}

fn with(mut reply: Reply, name: &'static str, value: &str) -> Reply {
    if let Ok(value) = HeaderValue::from_str(value) {
        reply.headers_mut().insert(name, value);
    }
    reply
}

fn refusal(status: StatusCode, reason: impl ToString) -> Reply {
    let mut reply = reply(TEXT, reason.to_string());
    *reply.status_mut() = status;
    reply
}

fn not_found() -> Reply {
    refusal(StatusCode::NOT_FOUND, "there is nothing at this address")
}

fn json_reply(value: &Value) -> Reply {
    reply("application/json", value.to_string())
}

/// Whether a request names this machine and, if a page sent it, comes from ours. The port is not
/// checked, since a tunnel may change it.
fn is_local(request: &Request<Incoming>) -> bool {
    let Some(Ok(host)) = request.headers().get(header::HOST).map(HeaderValue::to_str) else {
        return false;
    };
    let (name, port) = host.split_once(':').unwrap_or((host, "80"));
    let mut origins = request.headers().get_all(header::ORIGIN).iter();
    matches!(name, "127.0.0.1" | "localhost")
        && port.parse::<u16>().is_ok()
        && origins.all(|origin| *origin == format!("http://{host}"))
}

impl Site {
    async fn answer(self: Arc<Self>, request: Request<Incoming>) -> Reply {
        if !is_local(&request) {
            return refusal(
                StatusCode::FORBIDDEN,
                "this server answers only its own page, on this machine",
            );
        }
        let (head, body) = request.into_parts();
        let parts = head.uri.path().trim_start_matches('/').split_once('/');
        let is_token = |token: &str| bool::from(token.as_bytes().ct_eq(self.token.as_bytes()));
        let Some((_, route)) = parts.filter(|(token, _)| is_token(token)) else {
            return refusal(
                StatusCode::FORBIDDEN,
                "open the whole address that `evoforage mark` printed; it is new each time",
            );
        };
        if let Some(number) = route.strip_prefix("asset/") {
            return match self.assets.load(number).await {
                Some((kind, body)) => with(
                    reply(&kind, body),
                    "cache-control",
                    "private, max-age=86400",
                ),
                None => not_found(),
            };
        }
        let body = match Limited::new(body, MAX_REQUEST_BYTES).collect().await {
            Ok(body) => body.to_bytes(),
            Err(error) => return refusal(StatusCode::PAYLOAD_TOO_LARGE, error),
        };
        let route = route.to_owned();
        let work = move || self.route(&head.method, &route, &body);
        match tokio::task::spawn_blocking(work).await {
            Ok(Ok(reply)) => reply,
            Ok(Err(error)) => refusal(StatusCode::BAD_REQUEST, error),
            Err(error) => refusal(StatusCode::INTERNAL_SERVER_ERROR, error),
        }
    }

    fn session(&self) -> MutexGuard<'_, Session> {
        // A change is made whole or not at all.
        self.session.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn route(&self, method: &Method, route: &str, body: &[u8]) -> Result<Reply> {
        let request = || serde_json::from_slice::<Value>(body).map_err(Error::usage);
        Ok(
            match (method, route.split_once('/').unwrap_or((route, ""))) {
                (&Method::GET, ("state", "")) => json_reply(&self.session().state()),
                (&Method::POST, ("change", "")) => {
                    let mut session = self.session();
                    let error = session.change(request()?).err();
                    let mut state = session.state();
                    state["error"] = json!(error.map(|error| error.to_string()));
                    json_reply(&state)
                }
                (&Method::POST, ("inspect", "")) => {
                    json_reply(&self.session().work().inspect(request()?)?)
                }
                (&Method::GET, ("table.csv", "")) => {
                    reply("text/csv; charset=utf-8", self.session().work().table()?)
                }
                (&Method::GET, (look @ ("page" | "plain"), number)) => {
                    let page =
                        session::item(&self.pages, number.parse().map_err(Error::usage)?, "page")?;
                    reply(HTML, frame::inert(page, &self.assets, look == "page"))
                }
                (&Method::GET, (name, "")) => {
                    own_file(if name.is_empty() { "index.html" } else { name })
                }
                _ => not_found(),
            },
        )
    }
}

fn own_file(name: &str) -> Reply {
    let Some((_, content)) = FILES.iter().find(|(own, _)| *own == name) else {
        return not_found();
    };
    let kind = match name.rsplit('.').next() {
        Some("html") => HTML,
        Some("css") => CSS,
        _ => "text/javascript; charset=utf-8",
    };
    with(reply(kind, *content), "content-security-policy", OWN_POLICY)
}
