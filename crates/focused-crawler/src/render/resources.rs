//! Answers what a page asks for, through the crawl's own fetcher.

use std::sync::Mutex;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

use super::cookies::ScriptCookies;
use crate::Fetcher;
use crate::fetch::{Headers, Purpose, Reach, Request, Response, lock};
use crate::normalize::domain_of;

const MAX_CACHED_BYTES: usize = 32 << 20;
const MAX_CACHED_SCRIPTS: usize = 1024;
/// The fetcher sets these itself.
const OWN_HEADERS: [&str; 6] = [
    "accept-encoding",
    "connection",
    "content-length",
    "cookie",
    "host",
    "user-agent",
];

/// A request that the browser has paused.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Paused {
    pub request_id: String,
    pub resource_type: String,
    request: Asked,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Asked {
    url: Url,
    method: String,
    headers: IndexMap<String, String>,
    #[serde(default)]
    post_data_entries: Vec<Part>,
}

#[derive(Deserialize)]
struct Part {
    #[serde(default)]
    bytes: String,
}

impl Asked {
    fn header(&self, name: &str) -> Option<&str> {
        let mut headers = self.headers.iter();
        let (_, value) = headers.find(|(known, _)| known.eq_ignore_ascii_case(name))?;
        Some(value)
    }
}

/// The scripts that a site's pages share are fetched once. The oldest make room.
#[derive(Default)]
pub(super) struct ScriptCache(Mutex<IndexMap<(Url, Reach), Response>>);

impl ScriptCache {
    fn get(&self, key: &(Url, Reach)) -> Option<Response> {
        let script = lock(&self.0).get(key)?.clone();
        Some(Response {
            wire_bytes: 0,
            ..script
        })
    }

    fn keep(&self, key: (Url, Reach), script: &Response) {
        let control = script.headers.get("cache-control").unwrap_or_default();
        if script.status != 200 || control.contains("no-store") {
            return;
        }
        let size = |script: &Response| script.body.as_ref().map_or(0, |body| body.len());
        let mut scripts = lock(&self.0);
        scripts.insert(key, script.clone());
        let mut bytes: usize = scripts.values().map(size).sum();
        while (bytes > MAX_CACHED_BYTES || scripts.len() > MAX_CACHED_SCRIPTS)
            && let Some((_, oldest)) = scripts.shift_remove_index(0)
        {
            bytes -= size(&oldest);
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Loader<'a> {
    pub fetcher: &'a dyn Fetcher,
    pub scripts: &'a ScriptCache,
    pub cookies: &'a ScriptCookies,
    pub page: &'a Request,
    /// That of the page's links.
    pub reach: Reach,
}

impl Loader<'_> {
    /// `None` if the request is refused, or fails.
    pub async fn load(self, paused: &Paused) -> Option<Response> {
        let asked = &paused.request;
        match (paused.resource_type.as_str(), asked.method.as_str()) {
            // Some scripts wait for their styles, and give up if those fail.
            ("Stylesheet", _) => {
                let headers = [
                    ("content-type", "text/css"),
                    ("access-control-allow-origin", "*"),
                ];
                Some(local(200, headers.into_iter().collect()))
            }
            (_, "OPTIONS") => self.preflight(asked),
            ("Script", "GET") => {
                let key = (asked.url.clone(), self.reach);
                if let Some(script) = self.scripts.get(&key) {
                    return Some(script);
                }
                let script = self.fetch(asked).await?;
                self.scripts.keep(key, &script);
                Some(script)
            }
            ("XHR" | "Fetch", "GET" | "POST") => self.fetch(asked).await,
            _ => None,
        }
    }

    async fn fetch(self, asked: &Asked) -> Option<Response> {
        let url = Some(asked.url.clone()).filter(crate::normalize::is_web)?;
        let mut request = if asked.method == "POST" {
            let parts = asked.post_data_entries.iter();
            let parts: Result<Vec<_>, _> = parts.map(|part| BASE64.decode(&part.bytes)).collect();
            let content_type = asked.header("content-type").unwrap_or("text/plain");
            Request::post(url, content_type, parts.ok()?.concat())
        } else {
            Request::get(url)
        };
        for (name, value) in &asked.headers {
            let name = name.to_ascii_lowercase();
            let is_own = OWN_HEADERS.contains(&name.as_str()) || name.starts_with("sec-ch-");
            if !is_own && request.headers().get(&name).is_none() {
                request = request.with_header(&name, value);
            }
        }
        if let Some(agent) = self.page.headers().get("user-agent") {
            request = request.with_header("user-agent", agent);
        }
        let request = request
            .with_purpose(Purpose::Resource)
            .with_reach(self.reach);
        self.fetcher.fetch(&request).await.ok()
    }

    /// A fetcher cannot ask a server what it permits. So reading is let through, and posting only
    /// within the page's own domain. The browser still checks who may see the response.
    fn preflight(self, asked: &Asked) -> Option<Response> {
        let method = asked.header("access-control-request-method")?;
        let is_own = domain_of(&asked.url) == domain_of(self.page.url());
        let wanted = asked.header("access-control-request-headers");
        let headers = [
            ("access-control-allow-origin", asked.header("origin")?),
            ("access-control-allow-headers", wanted.unwrap_or("accept")),
            ("access-control-allow-credentials", "true"),
        ];
        (method == "GET" || (method == "POST" && is_own))
            .then(|| local(204, headers.into_iter().collect()))
    }
}

fn local(status: u16, headers: Headers) -> Response {
    Response::new(status, headers, Vec::new())
}

/// The call that ends a paused request.
pub(super) fn answer(request_id: &str, response: Option<&Response>) -> (&'static str, Value) {
    let Some(response) = response else {
        let params = json!({"requestId": request_id, "errorReason": "Aborted"});
        return ("Fetch.failRequest", params);
    };
    let headers = response.headers.iter();
    let headers = headers.map(|(name, value)| json!({"name": name, "value": value}));
    let params = json!({
        "requestId": request_id,
        "responseCode": response.status,
        "responsePhrase": "-",
        "responseHeaders": headers.collect::<Value>(),
        "body": BASE64.encode(response.body.as_deref().unwrap_or_default()),
    });
    ("Fetch.fulfillRequest", params)
}
