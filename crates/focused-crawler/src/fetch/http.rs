//! Fetches over HTTP.

use std::collections::hash_map::Entry;
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use foldhash::{HashMap, HashSet};
use reqwest::Client;
use reqwest::cookie::{CookieStore, Jar};
use reqwest::header::{COOKIE, HeaderMap, HeaderName, HeaderValue, LOCATION, REFRESH, SET_COOKIE};
use url::{Host, Origin, Url};

use super::body::{self, Limits};
use super::cookies::{self, CookieJar};
use super::guard::{Guard, Resolver};
use super::{FetchError, Fetcher, Headers, Reach, Request, Response};
use crate::BoxFuture;
use crate::normalize::authority;
use crate::tls::Trust;

/// Idle connections are open files, and a wide crawl would run out of those. So all are closed once
/// this many hosts have been asked.
const MAX_POOLED_HOSTS: usize = 128;
/// Chromium takes 256 KiB of headers, however many they are.
const MAX_HEADER_BYTES: u32 = 256 << 10;
const MAX_HEADERS: usize = 4096;
/// A header with one of these in its name signs a request in.
const SECRET_WORDS: [&str; 5] = ["auth", "cookie", "key", "session", "token"];

/// Fetches over HTTP and HTTPS, with limits on time and size, and with the address guard.
///
/// Cookies that servers set are kept in memory and sent back. Clones share them, and their
/// connections.
///
/// ```
/// use focused_crawler::{Crawler, Fetcher, HttpFetcher, Url};
///
/// let seed: Url = "https://intranet.example.edu/".parse()?;
/// let http = HttpFetcher::builder()
///     .timeout(std::time::Duration::from_secs(10))
///     .header_for(&seed, "Cookie", "session=7f3a")
///     .build()?;
/// assert!(http.is_signed_in(&seed) && !http.is_signed_in(&"https://example.org/".parse()?));
/// let crawler = Crawler::builder().seeds([seed]).fetcher(http).build()?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct HttpFetcher(Arc<Shared>);

struct Shared {
    settings: Settings,
    /// The HTTPS origins that seeds have moved to, each with the origin that it came from.
    upgrades: Mutex<HashMap<Origin, Origin>>,
    pools: Mutex<Pools>,
}

#[derive(Default)]
struct Pools {
    /// By reach, so that no request borrows a connection that it could not have opened, and by
    /// the need for TLS, so that plain HTTP needs no certificates.
    clients: HashMap<(Reach, bool), Client>,
    hosts: HashSet<String>,
    /// Kept, as the system's certificates are slow to load.
    tls: HashMap<bool, rustls::ClientConfig>,
}

pub(super) struct Settings {
    pub timeout: Duration,
    pub limits: Limits,
    pub common: HeaderMap,
    pub origins: HashMap<Origin, Credentials>,
    pub cookie_file: Option<Jar>,
    pub cookie_jar: CookieJar,
    pub proxy: Option<Url>,
    pub trust: Trust,
    pub resolver: Arc<dyn Resolver>,
}

#[derive(Default)]
pub(super) struct Credentials {
    pub headers: HeaderMap,
    pub login: Option<(String, String)>,
}

impl HttpFetcher {
    pub(super) fn with(settings: Settings) -> Self {
        Self(Arc::new(Shared {
            settings,
            upgrades: Mutex::default(),
            pools: Mutex::default(),
        }))
    }
}

impl Fetcher for HttpFetcher {
    fn fetch<'a>(&'a self, request: &'a Request) -> BoxFuture<'a, Result<Response, FetchError>> {
        Box::pin(async move {
            let exchange = tokio::time::timeout(self.0.settings.timeout, self.0.exchange(request));
            exchange.await.unwrap_or(Err(FetchError::Timeout))
        })
    }

    fn is_signed_in(&self, url: &Url) -> bool {
        let has_secret = |headers: &HeaderMap| {
            let is_secret =
                |name: &HeaderName| SECRET_WORDS.iter().any(|word| name.as_str().contains(word));
            headers.keys().any(is_secret)
        };
        let settings = &self.0.settings;
        has_secret(&settings.common)
            || (settings.cookie_file.as_ref()).is_some_and(|jar| jar.cookies(url).is_some())
            || (self.0.credentials(url))
                .is_some_and(|given| given.login.is_some() || has_secret(&given.headers))
    }

    fn seed_moved(&self, seed: &Url, twin: &Url) {
        if (seed.scheme(), twin.scheme()) == ("http", "https") && seed.host() == twin.host() {
            lock(&self.0.upgrades).insert(twin.origin(), seed.origin());
        }
    }

    fn keep_cookie(&self, url: &Url, cookie: &str) {
        self.0.settings.cookie_jar.add(url, cookie);
    }
}

impl Shared {
    async fn exchange(&self, request: &Request) -> Result<Response, FetchError> {
        let (url, settings) = (request.url(), &self.settings);
        let guard = Guard {
            resolver: Arc::clone(&settings.resolver),
            reach: request.reach(),
        };
        // The client asks its resolver about neither a literal address nor a proxied name.
        let known_network = match url.host() {
            Some(Host::Ipv4(address)) => Some(guard.check(address.into())?),
            Some(Host::Ipv6(address)) => Some(guard.check(address.into())?),
            Some(Host::Domain(name)) if settings.proxy.is_some() => {
                Some(guard.check_name(name).await?)
            }
            _ => None,
        };
        let outgoing = self.prepare(&self.client(guard, url)?, request)?;
        let incoming = outgoing
            .send()
            .await
            .map_err(|error| body::explain(&error))?;

        if incoming.headers().contains_key(SET_COOKIE) {
            let set_cookie = incoming.headers().get_all(SET_COOKIE);
            settings.cookie_jar.add_headers(url, set_cookie.iter());
        }
        let headers = read_headers(incoming.headers());
        let connected = || {
            incoming
                .remote_addr()
                .map(|address| settings.resolver.network(address.ip()))
        };
        let lines = headers
            .iter()
            .map(|(name, value)| name.len() + ": \r\n".len() + value.len());
        let mut response = Response {
            status: incoming.status().as_u16(),
            network: known_network.or_else(connected).unwrap_or_default(),
            wire_bytes: (lines.sum::<usize>() + "HTTP/1.1 200 OK\r\n\r\n".len()) as u64,
            headers,
            body: None,
            is_cut_off: false,
        };
        body::read(incoming, &mut response, request.purpose(), settings.limits).await?;
        Ok(response)
    }

    fn credentials(&self, url: &Url) -> Option<&Credentials> {
        let origins = Some(&self.settings.origins).filter(|origins| !origins.is_empty())?;
        let origin = url.origin();
        origins
            .get(&origin)
            .or_else(|| origins.get(lock(&self.upgrades).get(&origin)?))
    }

    fn prepare(
        &self,
        client: &Client,
        request: &Request,
    ) -> Result<reqwest::RequestBuilder, FetchError> {
        let url = request.url();
        let mut outgoing = match request.body() {
            Some(body) => client.post(url.clone()).body(body.clone()),
            None => client.get(url.clone()),
        };
        let mut headers = HeaderMap::new();
        for (name, value) in request.headers().iter() {
            let malformed = || FetchError::Other(format!("the header {name} is malformed"));
            let value = HeaderValue::from_bytes(value.as_bytes()).map_err(|_| malformed())?;
            headers.insert(HeaderName::try_from(name).map_err(|_| malformed())?, value);
        }
        let mut given = self.settings.common.get(COOKIE).cloned();
        given = cookies::merge(
            given,
            self.settings
                .cookie_file
                .as_ref()
                .and_then(|jar| jar.cookies(url)),
        );
        given = cookies::merge(given, headers.remove(COOKIE));
        if let Some(credentials) = self.credentials(url) {
            headers.extend(credentials.headers.clone());
            given = cookies::merge(given, headers.remove(COOKIE));
            if let Some((user, password)) = &credentials.login {
                outgoing = outgoing.basic_auth(user, Some(password));
            }
        }
        let set = self.settings.cookie_jar.header_for(url);
        headers.extend(cookies::merge(given, set).map(|cookies| (COOKIE, cookies)));
        Ok(outgoing.headers(headers))
    }

    fn client(&self, mut guard: Guard, url: &Url) -> Result<Client, FetchError> {
        let proxy = self.settings.proxy.as_ref();
        if proxy.is_some() {
            // All that the client resolves then is the proxy, which the user chose.
            guard.reach = Reach::Anywhere;
        }
        let needs_tls = proxy
            .into_iter()
            .chain([url])
            .any(|url| url.scheme() == "https");
        let key = (guard.reach, needs_tls);
        let Pools {
            clients,
            hosts,
            tls,
        } = &mut *lock(&self.pools);
        if !hosts.contains(authority(url)) {
            if hosts.len() == MAX_POOLED_HOSTS {
                hosts.clear();
                clients.clear();
            }
            hosts.insert(authority(url).to_owned());
        }
        if let Some(client) = clients.get(&key) {
            return Ok(client.clone());
        }
        let failed = |error| FetchError::Other(format!("cannot set up TLS: {error}"));
        let tls = match tls.entry(needs_tls) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(place) if needs_tls => place
                .insert(tls_settings(&self.settings.trust).map_err(failed)?)
                .clone(),
            Entry::Vacant(place) => place
                .insert(tls_settings(&Trust::nobody()).map_err(failed)?)
                .clone(),
        };
        let mut builder = Client::builder()
            .tls_backend_preconfigured(tls)
            .dns_resolver(guard)
            .redirect(reqwest::redirect::Policy::none())
            .default_headers(self.settings.common.clone())
            .http1_title_case_headers()
            .http1_max_headers(MAX_HEADERS)
            .http2_max_header_list_size(MAX_HEADER_BYTES)
            .http1_ignore_invalid_headers_in_responses(true)
            .http1_allow_obsolete_multiline_headers_in_responses(true)
            // Another crate may switch these on, and they know no limit on size.
            .no_gzip()
            .no_deflate()
            .no_brotli()
            .no_zstd()
            .no_proxy();
        if let Some(proxy) = proxy {
            builder = builder
                .proxy(reqwest::Proxy::all(proxy.clone()).map_err(|error| body::explain(&error))?);
        }
        let client = builder.build().map_err(|error| body::explain(&error))?;
        clients.insert(key, client.clone());
        Ok(client)
    }
}

pub(crate) fn lock<T: ?Sized>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn tls_settings(trust: &Trust) -> Result<rustls::ClientConfig, rustls::Error> {
    let mut settings = trust.client_settings()?;
    settings.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
    Ok(settings)
}

fn read_headers(map: &HeaderMap) -> Headers {
    let text = |name: &HeaderName, value: &HeaderValue| match name {
        // An address in a legacy charset must be asked for byte for byte.
        _ if name == LOCATION || name == REFRESH => {
            percent_encoding::percent_encode(value.as_bytes(), percent_encoding::CONTROLS)
                .to_string()
        }
        _ => String::from_utf8_lossy(value.as_bytes()).into_owned(),
    };
    map.iter()
        .map(|(name, value)| (name.as_str(), text(name, value)))
        .collect()
}

impl fmt::Debug for HttpFetcher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let settings = &self.0.settings;
        f.debug_struct("HttpFetcher")
            .field("timeout", &settings.timeout)
            .field("limits", &settings.limits)
            .finish_non_exhaustive()
    }
}
