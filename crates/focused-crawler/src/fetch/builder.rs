//! The settings of the HTTP fetcher.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use reqwest::cookie::Jar;
use reqwest::header::{
    ACCEPT, ACCEPT_ENCODING, COOKIE, HeaderMap, HeaderName, HeaderValue, USER_AGENT,
};
use url::{Origin, Url};

use super::body::Limits;
use super::cookies::{self, CookieJar};
use super::guard::{Resolver, SystemResolver};
use super::http::{Credentials, HttpFetcher, Settings};
use crate::Error;
use crate::tls::Trust;

/// Builds an [`HttpFetcher`].
#[derive(Clone)]
#[must_use]
pub struct HttpFetcherBuilder {
    user_agent: String,
    timeout: Duration,
    limits: Limits,
    headers: Vec<(Option<Origin>, String, String)>,
    logins: Vec<(Origin, String, String)>,
    cookie_files: Vec<(String, Vec<Url>)>,
    cookie_jar: Option<CookieJar>,
    proxy: Option<String>,
    root_certificates: Option<Vec<u8>>,
    resolver: Arc<dyn Resolver>,
}

impl HttpFetcher {
    /// Starts from the defaults.
    pub fn builder() -> HttpFetcherBuilder {
        HttpFetcherBuilder {
            user_agent: crate::USER_AGENT.to_owned(),
            timeout: Duration::from_secs(30),
            limits: Limits {
                body: 8 << 20,
                decompressed: 16 << 20,
            },
            headers: Vec::new(),
            logins: Vec::new(),
            cookie_files: Vec::new(),
            cookie_jar: None,
            proxy: None,
            root_certificates: None,
            resolver: Arc::new(SystemResolver),
        }
    }
}

impl HttpFetcherBuilder {
    /// The `User-Agent` of requests that carry none. A crawl's requests carry
    /// [the crawl's own](crate::CrawlerBuilder::user_agent).
    pub fn user_agent(mut self, user_agent: impl Into<String>) -> Self {
        self.user_agent = user_agent.into();
        self
    }

    /// The time for a whole response, from connecting to its last byte. The default is 30 s.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = timeout;
        self
    }

    /// The largest body, as it is sent. The default is 8 MiB.
    pub fn max_body_bytes(mut self, bytes: usize) -> Self {
        self.limits.body = bytes;
        self
    }

    /// The largest body once it is decompressed. The default is 16 MiB.
    pub fn max_decompressed_bytes(mut self, bytes: usize) -> Self {
        self.limits.decompressed = bytes.min(usize::MAX - 1);
        self
    }

    /// A header for every host. For one that holds a secret, use [`header_for`](Self::header_for).
    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((None, name.to_owned(), value.to_owned()));
        self
    }

    /// A header, such as `Authorization` or `Cookie`, that goes only to the origin of `url`, and on
    /// to HTTPS on the same host name if a seed redirects there. Several `Cookie` headers add up.
    pub fn header_for(mut self, url: &Url, name: &str, value: &str) -> Self {
        self.headers
            .push((Some(url.origin()), name.to_owned(), value.to_owned()));
        self
    }

    /// Sends the cookies in the text of a `cookies.txt`, as browsers' extensions and `curl` write it.
    /// Only those of the registrable domains of `sites` are taken, each for its own hosts and paths.
    pub fn cookie_file(mut self, text: impl Into<String>, sites: &[Url]) -> Self {
        self.cookie_files.push((text.into(), sites.to_vec()));
        self
    }

    /// Keeps the cookies that servers set in this jar. By default each fetcher has its own.
    pub fn cookie_jar(mut self, jar: CookieJar) -> Self {
        self.cookie_jar = Some(jar);
        self
    }

    /// Sends the `user:password@` of this URL, if it has any, to its origin as basic authentication.
    pub fn login(mut self, url: &Url) -> Self {
        let decode = |text| {
            percent_encoding::percent_decode_str(text)
                .decode_utf8_lossy()
                .into_owned()
        };
        if !url.username().is_empty() || url.password().is_some() {
            self.logins.push((
                url.origin(),
                decode(url.username()),
                decode(url.password().unwrap_or_default()),
            ));
        }
        self
    }

    /// Sends every request through this HTTP or HTTPS proxy. The environment's proxies are not used.
    pub fn proxy(mut self, url: impl Into<String>) -> Self {
        self.proxy = Some(url.into());
        self
    }

    /// Trusts only the certificate authorities in this PEM text, in place of the system's.
    pub fn root_certificates(mut self, pem: impl Into<Vec<u8>>) -> Self {
        self.root_certificates = Some(pem.into());
        self
    }

    /// Resolves names in place of the system.
    pub fn resolver(mut self, resolver: impl Resolver + 'static) -> Self {
        self.resolver = Arc::new(resolver);
        self
    }

    /// Checks the settings.
    ///
    /// # Errors
    ///
    /// If a header, a cookie file, the user agent, the proxy or a certificate is malformed, or the timeout is zero.
    /// No message quotes a header's value or the proxy.
    pub fn build(self) -> Result<HttpFetcher, Error> {
        if self.timeout.is_zero() {
            return Err(Error::setting("timeout", "it must be above 0"));
        }
        let mut common = HeaderMap::new();
        let user_agent = HeaderValue::from_str(&self.user_agent);
        common.insert(
            USER_AGENT,
            user_agent.map_err(|error| Error::setting_from("user agent", error))?,
        );
        common.insert(
            ACCEPT,
            HeaderValue::from_static("text/html,application/xhtml+xml,*/*;q=0.8"),
        );
        common.insert(ACCEPT_ENCODING, HeaderValue::from_static("gzip"));

        let mut origins = foldhash::HashMap::<Origin, Credentials>::default();
        for (origin, name, value) in self.headers {
            let name = HeaderName::try_from(name.trim())
                .map_err(|error| Error::setting_from("header", error))?;
            let mut value = HeaderValue::from_str(value.trim()).map_err(|_| {
                Error::setting(
                    "header",
                    format_args!("the value of {name} holds a control character"),
                )
            })?;
            value.set_sensitive(origin.is_some());
            let headers = match origin {
                Some(origin) => &mut origins.entry(origin).or_default().headers,
                None => &mut common,
            };
            let earlier = headers.remove(&name).filter(|_| name == COOKIE);
            headers.extend(cookies::merge(earlier, Some(value)).map(|value| (name, value)));
        }
        for (origin, user, password) in self.logins {
            origins.entry(origin).or_default().login = Some((user, password));
        }
        let mut cookie_file = None;
        for (text, sites) in &self.cookie_files {
            cookies::read_file(text, sites, cookie_file.get_or_insert_with(Jar::default))
                .map_err(|problem| Error::setting("cookie file", problem))?;
        }
        let proxy = self.proxy.as_deref().map(parse_proxy).transpose()?;
        let trust = self
            .root_certificates
            .map_or(Ok(Trust::System), |pem| Trust::from_pem(&pem))
            .map_err(|problem| Error::setting("root certificates", problem))?;
        Ok(HttpFetcher::with(Settings {
            timeout: self.timeout,
            limits: self.limits,
            common,
            origins,
            cookie_file,
            cookie_jar: self.cookie_jar.unwrap_or_default(),
            proxy,
            trust,
            resolver: self.resolver,
        }))
    }
}

fn parse_proxy(text: &str) -> Result<Url, Error> {
    let url = Url::parse(text).ok().filter(crate::normalize::is_web);
    url.ok_or_else(|| Error::setting("proxy", "expected a URL such as http://proxy.example:3128"))
}

impl fmt::Debug for HttpFetcherBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("HttpFetcherBuilder")
            .field("timeout", &self.timeout)
            .field("limits", &self.limits)
            .finish_non_exhaustive()
    }
}
