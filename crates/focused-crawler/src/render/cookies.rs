//! The cookies that pages' scripts set. The browser makes no request, so the fetcher must hear of them.

use std::sync::Mutex;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::Fetcher;
use crate::fetch::lock;

/// The oldest make room.
const MAX_COOKIES: usize = 4096;

/// A cookie as the DevTools protocol has it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Cookie {
    name: String,
    value: String,
    /// With a dot before it, if it holds for subdomains too.
    domain: String,
    path: String,
    secure: bool,
    http_only: bool,
}

impl Cookie {
    fn key(&self) -> [String; 3] {
        [&self.domain, &self.path, &self.name].map(String::clone)
    }

    fn is_for(&self, page: &Url) -> bool {
        let host = page.host_str().unwrap_or_default();
        host == self.domain.trim_start_matches('.')
            || (self.domain.starts_with('.') && host.ends_with(&self.domain))
    }

    /// As a server would set it.
    fn header(&self) -> String {
        let Self {
            name,
            value,
            domain,
            path,
            ..
        } = self;
        let domain = domain
            .strip_prefix('.')
            .map(|domain| format!("; Domain={domain}"));
        let secure = if self.secure { "; Secure" } else { "" };
        format!(
            "{name}={value}; Path={path}{}{secure}",
            domain.unwrap_or_default()
        )
    }
}

/// What the scripts of earlier pages have set, for those of later ones to read.
#[derive(Default)]
pub(super) struct ScriptCookies(Mutex<IndexMap<[String; 3], Cookie>>);

impl ScriptCookies {
    pub fn for_page(&self, page: &Url) -> Vec<Cookie> {
        lock(&self.0)
            .values()
            .filter(|cookie| cookie.is_for(page))
            .cloned()
            .collect()
    }

    /// Hands on how a tab's cookies have changed since they were `known`.
    pub fn update(
        &self,
        known: &mut Vec<Cookie>,
        mut current: Vec<Cookie>,
        page: &Url,
        fetcher: &dyn Fetcher,
    ) {
        current.retain(|cookie| !cookie.http_only && cookie.is_for(page));
        let mut shared = lock(&self.0);
        for gone in known
            .iter()
            .filter(|old| current.iter().all(|new| new.key() != old.key()))
        {
            fetcher.keep_cookie(page, &format!("{}; Max-Age=0", gone.header()));
            shared.shift_remove(&gone.key());
        }
        for cookie in current.iter().filter(|cookie| !known.contains(cookie)) {
            fetcher.keep_cookie(page, &cookie.header());
            shared.insert(cookie.key(), cookie.clone());
        }
        let excess = shared.len().saturating_sub(MAX_COOKIES);
        shared.drain(..excess);
        *known = current;
    }
}
