//! Renders one page in a tab of its own.

use std::collections::{HashSet, VecDeque};
use std::pin::pin;
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use page_features::Page;
use serde_json::{Value, json};
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::time::{Instant, sleep, timeout};
use url::{Position, Url};

use super::cookies::Cookie;
use super::devtools::{Browser, Event, MAX_PAGE_CHARS};
use super::resources::{Loader, Paused, answer};
use crate::fetch::{FetchError, Response};

const MAX_REQUESTS: usize = 200;
const MAX_RELOADS: usize = 3;
const REQUESTS_AT_ONCE: usize = 6;
/// A page has settled once it has neither loaded nor changed for this long.
const QUIET: Duration = Duration::from_millis(250);
const POLL: Duration = Duration::from_millis(50);
/// Beyond the settle limit, a page that gives no answer for this long has hung.
const HUNG: Duration = Duration::from_secs(5);
/// A first start on a busy machine is slow.
const OPEN_LIMIT: Duration = Duration::from_secs(60);

/// Rules out forms, dialogs, pop-ups and downloads, and what the text does not need.
const CONTENT_POLICY: &str = "sandbox allow-scripts allow-same-origin; img-src 'none'; \
    font-src 'none'; media-src 'none'; frame-src 'none'; object-src 'none'; worker-src 'none'";
/// These describe the source, and would keep a refresh from seeing new data in an old shell.
const STALE_HEADERS: [&str; 4] = ["content-length", "content-type", "etag", "last-modified"];

enum Rendered {
    Html(String),
    Navigation(Url),
    /// What the server answered to a reload, which is no page.
    Answer(Box<Response>),
}

/// The events that matter.
enum Happening {
    Shown,
    Leaving(Url),
    Sent(String),
    Answered(String),
    Paused(Box<Paused>),
}

pub(super) async fn render(
    browser: &Browser,
    loader: Loader<'_>,
    mut response: Response,
    settle_limit: Duration,
) -> Result<Response, FetchError> {
    let Ok(opened) = timeout(OPEN_LIMIT, Tab::open(browser)).await else {
        browser.abandon();
        return Err(FetchError::Connection("the browser hung".to_owned()));
    };
    let (tab, events) = opened?;
    let work = tab.load(events, loader, &response, settle_limit);
    let hung = |_| FetchError::Other("the page hung in the browser".to_owned());
    let (rendered, wire_bytes) = timeout(settle_limit + HUNG, work).await.map_err(hung)??;

    response.wire_bytes += wire_bytes;
    for name in STALE_HEADERS {
        response.headers.remove(name);
    }
    match rendered {
        Rendered::Answer(answer) => {
            let wire_bytes = response.wire_bytes;
            return Ok(Response {
                wire_bytes,
                ..*answer
            });
        }
        Rendered::Html(html) => {
            (response.headers).push("content-type", "text/html; charset=utf-8");
            response.body = Some(html.into());
        }
        Rendered::Navigation(target) => {
            response.headers.remove("location");
            response.headers.push("location", target);
            (response.status, response.body) = (302, None);
        }
    }
    Ok(response)
}

/// It shares no storage with any other tab, and ends its process when it is dropped.
struct Tab<'a> {
    browser: &'a Browser,
    context: Value,
    frame: String,
    session: String,
}

impl<'a> Tab<'a> {
    async fn open(browser: &'a Browser) -> Result<(Self, UnboundedReceiver<Event>), FetchError> {
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let context = browser.call(None, "Target.createBrowserContext", json!({}));
        let mut tab = Self {
            browser,
            context: context.await?["browserContextId"].take(),
            frame: String::new(),
            session: String::new(),
        };
        // A tall window brings in what a page shows only once it is scrolled to.
        let target = json!({
            "url": "about:blank", "browserContextId": tab.context, "width": 1280, "height": 4000
        });
        tab.frame = text(&browser.call(None, "Target.createTarget", target).await?["targetId"]);
        let attach = json!({"targetId": tab.frame, "flatten": true});
        tab.session =
            text(&browser.call(None, "Target.attachToTarget", attach).await?["sessionId"]);
        let events = browser.listen(&tab.session);
        let watch = json!({"source": include_str!("watch.js")});
        futures_util::future::try_join_all([
            tab.call("Inspector.enable", json!({})),
            tab.call("Page.enable", json!({})),
            tab.call("Network.enable", json!({"maxTotalBufferSize": 0})),
            tab.call("Fetch.enable", json!({})),
            tab.call("Page.addScriptToEvaluateOnNewDocument", watch),
        ])
        .await?;
        Ok((tab, events))
    }

    fn call(
        &self,
        method: &'static str,
        params: Value,
    ) -> impl Future<Output = Result<Value, FetchError>> + use<'a> {
        self.browser.call(Some(&self.session), method, params)
    }

    fn answer(&self, paused: &Paused, response: Option<&Response>) {
        let (method, params) = answer(&paused.request_id, response);
        self.browser.tell(Some(&self.session), method, params);
    }

    fn read(&self, Event { method, params }: Event) -> Result<Option<Happening>, FetchError> {
        let request = || params["requestId"].as_str().map(str::to_owned);
        Ok(match method.as_str() {
            "Page.frameNavigated" if params["frame"]["id"] == self.frame => Some(Happening::Shown),
            "Page.frameRequestedNavigation" if params["frameId"] == self.frame => {
                let target = params["url"].as_str().and_then(|url| url.parse().ok());
                target
                    .filter(crate::normalize::is_web)
                    .map(Happening::Leaving)
            }
            "Network.requestWillBeSent" if params["type"] != "Document" => {
                request().map(Happening::Sent)
            }
            "Network.responseReceived" | "Network.loadingFinished" | "Network.loadingFailed" => {
                request().map(Happening::Answered)
            }
            "Fetch.requestPaused" => serde_json::from_value(params).ok().map(Happening::Paused),
            "Inspector.targetCrashed" => {
                return Err(FetchError::Other("the page crashed its tab".to_owned()));
            }
            _ => None,
        })
    }

    async fn evaluate(&self, expression: String) -> Result<Value, FetchError> {
        let params = json!({"expression": expression, "returnByValue": true});
        Ok(self.call("Runtime.evaluate", params).await?["result"]["value"].take())
    }

    /// Whether, a moment from now, the page has stopped changing.
    async fn is_still(&self) -> bool {
        sleep(POLL).await;
        let still = self.evaluate(format!("__evoforage.isStill({})", QUIET.as_millis()));
        still.await.is_ok_and(|still| still == true)
    }

    /// Tells the fetcher how the tab's cookies have changed since they were `known`.
    async fn pass_cookies(
        &self,
        known: &mut Vec<Cookie>,
        loader: Loader<'_>,
    ) -> Result<(), FetchError> {
        let context = json!({"browserContextId": self.context});
        let mut found = self
            .browser
            .call(None, "Storage.getCookies", context)
            .await?;
        if let Ok(current) = serde_json::from_value(found["cookies"].take()) {
            (loader.cookies).update(known, current, loader.page.url(), loader.fetcher);
        }
        Ok(())
    }

    /// Gives the page, and the bytes that its requests took.
    async fn load(
        &self,
        mut events: UnboundedReceiver<Event>,
        loader: Loader<'_>,
        source: &Response,
        settle_limit: Duration,
    ) -> Result<(Rendered, u64), FetchError> {
        let url = loader.page.url();
        let (mut document, mut reloads) = (Some(for_browser(url, source)), 0);
        let mut cookies = loader.cookies.for_page(url);
        if !cookies.is_empty() {
            let earlier = json!({"browserContextId": self.context, "cookies": cookies});
            // The page can do without them.
            let _ = self.browser.call(None, "Storage.setCookies", earlier).await;
        }
        (self.browser).tell(Some(&self.session), "Page.navigate", json!({"url": url}));
        let (deadline, mut last_busy) = (Instant::now() + settle_limit, Instant::now());
        let (mut waiting, mut loading) = (VecDeque::<Paused>::new(), FuturesUnordered::new());
        let (mut requests, mut wire_bytes, mut has_begun) = (0, 0, false);
        // The tab tells of a request in step with its scripts. The pause for it comes later.
        let mut open = HashSet::new();
        let mut still = pin!(self.is_still());
        loop {
            while loading.len() < REQUESTS_AT_ONCE
                && let Some(paused) = waiting.pop_front()
            {
                loading.push(async move { (loader.load(&paused).await, paused) });
            }
            tokio::select! {
                biased;
                event = events.recv() => {
                    let event = event.ok_or_else(|| self.browser.death())?;
                    match self.read(event)? {
                        Some(Happening::Shown) => has_begun = document.is_none(),
                        Some(Happening::Leaving(target)) if !is_same_document(&target, url) => {
                            self.pass_cookies(&mut cookies, loader).await?;
                            return Ok((Rendered::Navigation(target), wire_bytes));
                        }
                        Some(Happening::Sent(id)) if open.len() < MAX_REQUESTS => {
                            open.insert(id);
                        }
                        Some(Happening::Answered(id)) => {
                            open.remove(&id);
                            last_busy = Instant::now();
                        }
                        Some(Happening::Paused(paused)) if paused.resource_type == "Document" => {
                            // Any other navigation has ended this loop, so this is a reload.
                            if document.is_none() && reloads < MAX_RELOADS {
                                self.pass_cookies(&mut cookies, loader).await?;
                                let again = loader.fetcher.fetch(loader.page).await?;
                                (reloads, wire_bytes) = (reloads + 1, wire_bytes + again.wire_bytes);
                                if !matches!(again.status, 200..=203) || again.body.is_none() {
                                    return Ok((Rendered::Answer(Box::new(again)), wire_bytes));
                                }
                                (document, has_begun) = (Some(for_browser(url, &again)), false);
                                open.clear();
                            }
                            self.answer(&paused, document.take().as_ref());
                        }
                        Some(Happening::Paused(paused)) if requests < MAX_REQUESTS => {
                            requests += 1;
                            self.pass_cookies(&mut cookies, loader).await?;
                            waiting.push_back(*paused);
                        }
                        Some(Happening::Paused(paused)) => self.answer(&paused, None),
                        _ => {}
                    }
                }
                Some((response, paused)) = loading.next() => {
                    wire_bytes += response.as_ref().map_or(0, |response| response.wire_bytes);
                    self.answer(&paused, response.as_ref());
                }
                is_still = &mut still => {
                    let is_idle = open.is_empty() && last_busy.elapsed() >= QUIET;
                    if has_begun && ((is_still && is_idle) || Instant::now() >= deadline) {
                        break;
                    }
                    still.set(self.is_still());
                }
            }
        }
        self.pass_cookies(&mut cookies, loader).await?;
        match self
            .evaluate(format!("__evoforage.html({MAX_PAGE_CHARS})"))
            .await?
        {
            Value::String(html) => Ok((Rendered::Html(html), wire_bytes)),
            Value::Bool(false) => Err(FetchError::TooLarge(MAX_PAGE_CHARS as u64)),
            _ => Err(FetchError::Other(
                "the browser could not show the page".to_owned(),
            )),
        }
    }
}

impl Drop for Tab<'_> {
    fn drop(&mut self) {
        let context = json!({"browserContextId": self.context});
        (self.browser).tell(None, "Target.disposeBrowserContext", context);
    }
}

/// A router that sets the fragment stays on its page.
fn is_same_document(one: &Url, other: &Url) -> bool {
    one[..Position::AfterQuery] == other[..Position::AfterQuery]
}

fn for_browser(url: &Url, source: &Response) -> Response {
    let mut document = source.clone();
    let headers = &mut document.headers;
    for name in [
        "content-disposition",
        "content-security-policy",
        "content-type",
    ] {
        headers.remove(name);
    }
    headers.push("content-security-policy", CONTENT_POLICY);
    // Left to itself, the browser would read an undeclared charset otherwise than we do.
    let declared = source.headers.get("content-type");
    let page = Page::parse(
        url.clone(),
        source.body.as_deref().unwrap_or_default(),
        declared,
    );
    let charset = page.map_or("utf-8", |page| page.charset());
    let media_type = declared
        .and_then(|name| name.split(';').next())
        .unwrap_or("text/html");
    headers.push("content-type", format!("{media_type}; charset={charset}"));
    document
}
