//! Cookies: those that servers set, and the user's from a `cookies.txt`.

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use foldhash::HashMap;
use reqwest::cookie::{CookieStore, Jar};
use reqwest::header::HeaderValue;
use url::Url;

use crate::normalize::domain_of;

/// The cookies that servers have set, in memory. Clones share them.
///
/// Give one jar to several fetchers, and a session that a site renews lasts from one crawl to the next.
///
/// ```
/// use focused_crawler::{HttpFetcher, fetch::CookieJar};
///
/// let jar = CookieJar::default();
/// let first = HttpFetcher::builder().cookie_jar(jar.clone()).build()?;
/// let second = HttpFetcher::builder().cookie_jar(jar).max_body_bytes(1 << 20).build()?;
/// # Ok::<(), focused_crawler::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct CookieJar(Arc<Mutex<JarsByPort>>);

/// Unlike a browser, we take another port for another party.
type JarsByPort = HashMap<Option<u16>, Jar>;

impl CookieJar {
    pub(super) fn add(&self, url: &Url, cookie: &str) {
        let mut jars = self.jars();
        let jar = jars.entry(url.port()).or_default();
        jar.add_cookie_str(cookie, url);
    }

    pub(super) fn add_headers<'a>(
        &self,
        url: &Url,
        mut set_cookie: impl Iterator<Item = &'a HeaderValue>,
    ) {
        let mut jars = self.jars();
        let jar = jars.entry(url.port()).or_default();
        jar.set_cookies(&mut set_cookie, url);
    }

    pub(super) fn header_for(&self, url: &Url) -> Option<HeaderValue> {
        self.jars().get(&url.port())?.cookies(url)
    }

    fn jars(&self) -> MutexGuard<'_, JarsByPort> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl fmt::Debug for CookieJar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CookieJar").finish_non_exhaustive()
    }
}

/// Adds the cookies of a Netscape cookie file that belong to the domains of `sites`, and have not expired.
pub(super) fn read_file(text: &str, sites: &[Url], jar: &Jar) -> Result<(), String> {
    if text.trim_start().starts_with(['[', '{']) {
        return Err(
            "this is JSON; export the cookies in the Netscape form, as cookies.txt".to_owned(),
        );
    }
    let domains: foldhash::HashSet<_> = sites.iter().filter_map(domain_of).collect();
    let now = SystemTime::UNIX_EPOCH
        .elapsed()
        .unwrap_or_default()
        .as_secs_f64();
    for (number, line) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
        let line = line.trim_start().trim_start_matches("#HttpOnly_");
        if line.is_empty() || line.starts_with('#') {
            continue;
        }
        // No message quotes the line.
        let malformed = || {
            format!(
                "line {number} is not `domain, subdomains, path, secure, expiry, name, value` with tabs between"
            )
        };
        let fields: Vec<&str> = match line.contains('\t') {
            true => line.split('\t').map(str::trim).collect(),
            false => line.split_whitespace().collect(),
        };
        let [
            domain,
            has_subdomains,
            path,
            is_secure,
            expiry,
            name,
            ref value @ ..,
        ] = fields[..]
        else {
            return Err(malformed());
        };
        let expiry: f64 = if expiry.is_empty() {
            0.0
        } else {
            expiry.parse().map_err(|_| malformed())?
        };
        let host = domain.trim_start_matches('.');
        let Ok(url) = Url::parse(&format!("https://{host}/")) else {
            continue;
        };
        // An expiry of 0 or less stands for the browser's session.
        if (expiry > 0.0 && expiry < now)
            || !domain_of(&url).is_some_and(|domain| domains.contains(domain))
        {
            continue;
        }
        let mut cookie = format!("{name}={}; Path={path}", value.join(" ").trim());
        if has_subdomains.eq_ignore_ascii_case("true") && url.domain().is_some() {
            cookie += &format!("; Domain={host}");
        }
        if is_secure.eq_ignore_ascii_case("true") {
            cookie += "; Secure";
        }
        jar.add_cookie_str(&cookie, &url);
    }
    Ok(())
}

/// The older cookies, less those that the newer replace, and then the newer.
pub(super) fn merge(older: Option<HeaderValue>, newer: Option<HeaderValue>) -> Option<HeaderValue> {
    fn pairs(header: &HeaderValue) -> impl Iterator<Item = &[u8]> {
        let pairs = header.as_bytes().split(|&byte| byte == b';');
        pairs
            .map(<[u8]>::trim_ascii)
            .filter(|pair| !pair.is_empty())
    }
    fn name(pair: &[u8]) -> Option<&[u8]> {
        pair.split(|&byte| byte == b'=').next()
    }
    let (Some(old), Some(new)) = (&older, &newer) else {
        return newer.or(older);
    };
    let kept = pairs(old).filter(|pair| pairs(new).all(|newer| name(newer) != name(pair)));
    let mut merged =
        HeaderValue::from_bytes(&Vec::from_iter(kept.chain(pairs(new))).join(&b"; "[..])).ok()?;
    merged.set_sensitive(true);
    Some(merged)
}
