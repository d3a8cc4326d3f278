//! One agent, as a crawl talks to it.

use std::sync::Mutex;
use std::time::Duration;

use focused_crawler::fetch::{FetchError, Purpose, Reach, Request, Response};
use focused_crawler::{Fetcher, HttpFetcher, Url};

use super::Usage;
use crate::live::protocol::{self, Batch, Hello, Refusal, Reply, TOPICS_PATH, VISITS_PATH};
use crate::live::{PROTOCOL_VERSION, Site, Token, lock};
use crate::report::{gzip, json};
use crate::{Bytes, Error, Topic};

/// What the HTTP client adds to a request: its version, the user agent, and so on.
const OTHER_HEADERS: usize = 160;
const MAX_BUSY_WAITS: u32 = 5;
const MAX_QUOTED_CHARS: usize = 300;

pub enum AgentError {
    /// The crawl and the agent were set up wrongly.
    Mismatch(Error),
    /// It may work later.
    Down(String),
}

pub struct Client {
    pub site: Site,
    /// Ends in a slash.
    pub url: Url,
    pub token: Token,
    pub usage: Mutex<Usage>,
}

impl Client {
    /// Checks that this is an agent of our version, for this site, and that it takes the token.
    pub async fn greet(&self, fetcher: &HttpFetcher) -> Result<(), AgentError> {
        let response = self
            .exchange(fetcher, Request::get(self.url.clone()))
            .await?;
        if response.status >= 500 || matches!(response.status, 401 | 429) {
            return Err(self.refusal(&response));
        }
        let hello = serde_json::from_slice::<Hello>(response.body.as_deref().unwrap_or_default());
        let Some(hello) = hello.ok().filter(|hello| hello.protocol == protocol::NAME) else {
            return Err(self.mismatch(format!(
                "what answers there, with status {}, is not an evoforage agent",
                response.status
            )));
        };
        if !hello.versions.contains(&PROTOCOL_VERSION) {
            let theirs: Vec<String> = hello.versions.iter().take(10).map(u32::to_string).collect();
            let theirs = theirs.join(" and ");
            return Err(self.mismatch(format!("the agent speaks version {theirs}, and this crawl version {PROTOCOL_VERSION}; update the older one")));
        }
        if hello.site != self.site.as_str() {
            let (agent, wanted) = (self.url.to_string(), self.site.to_string());
            return Err(AgentError::Mismatch(Error::WrongSite {
                agent,
                serves: self.quote(&hello.site),
                wanted,
            }));
        }
        Ok(())
    }

    /// Sends a batch, and first the topic if the agent lacks it. Also says how many bytes came back.
    pub async fn visit(
        &self,
        fetcher: &HttpFetcher,
        batch: &Batch,
        topic: Option<&Topic>,
    ) -> Result<(Reply, u64), AgentError> {
        let request = self.post(VISITS_PATH, gzip([json(batch).as_slice()]));
        let mut response = self.exchange(fetcher, request.clone()).await?;
        if let Some(topic) = topic.filter(|_| response.status == 409) {
            let receipt = self
                .exchange(fetcher, self.post(TOPICS_PATH, topic.compressed().to_vec()))
                .await?;
            if receipt.status != 200 {
                return Err(self.refusal(&receipt));
            }
            response = self.exchange(fetcher, request).await?;
        }
        if response.status != 200 {
            return Err(self.refusal(&response));
        }
        let reply = Reply::decode(
            response.body.as_deref().unwrap_or_default(),
            batch.urls.len(),
        );
        let reply = reply.map_err(|problem| {
            self.mismatch(format!("its reply is malformed: {}", self.quote(&problem)))
        })?;
        Ok((reply, response.wire_bytes))
    }

    /// The other side's words, cut short and without the token.
    pub fn quote(&self, text: &str) -> String {
        self.token
            .hide_in(text)
            .chars()
            .take(MAX_QUOTED_CHARS)
            .collect()
    }

    fn post(&self, path: &str, gzipped: Vec<u8>) -> Request {
        let mut url = self.url.clone();
        url.set_path(&format!("{}{path}", self.url.path()));
        Request::post(url, "application/json", gzipped).with_header("content-encoding", "gzip")
    }

    async fn exchange(
        &self,
        fetcher: &HttpFetcher,
        request: Request,
    ) -> Result<Response, AgentError> {
        let request = request
            .with_purpose(Purpose::Resource)
            .with_reach(Reach::Anywhere);
        let request = request.with_header("authorization", &self.token.header());
        let headers = request
            .headers()
            .iter()
            .map(|(name, value)| name.len() + ": \r\n".len() + value.len());
        let size = request.url().as_str().len()
            + headers.sum::<usize>()
            + OTHER_HEADERS
            + request.body().map_or(0, |body| body.len());
        let (mut has_reconnected, mut waits) = (false, 0);
        loop {
            let response = match fetcher.fetch(&request).await {
                Ok(response) => response,
                // The agent may have closed an idle connection just as it was used.
                Err(FetchError::Connection(_))
                    if !std::mem::replace(&mut has_reconnected, true) =>
                {
                    continue;
                }
                Err(error) => return Err(AgentError::Down(error.to_string())),
            };
            {
                let mut usage = lock(&self.usage);
                usage.sent += Bytes::new(size as u64);
                usage.received += Bytes::new(response.wire_bytes);
            }
            if response.status != 429 || waits == MAX_BUSY_WAITS {
                return Ok(response);
            }
            waits += 1;
            tokio::time::sleep(Duration::from_secs(1)).await;
        }
    }

    fn refusal(&self, response: &Response) -> AgentError {
        let refusal =
            serde_json::from_slice::<Refusal>(response.body.as_deref().unwrap_or_default());
        match (response.status, refusal) {
            (401, _) => AgentError::Mismatch(Error::WrongToken {
                agent: self.url.to_string(),
            }),
            (_, Ok(refusal)) if refusal.error == "protocol_mismatch" => {
                self.mismatch(self.quote(&refusal.message))
            }
            (_, Ok(refusal)) => AgentError::Down(self.quote(&refusal.message)),
            (status, Err(_)) => AgentError::Down(format!("HTTP status {status}")),
        }
    }

    fn mismatch(&self, problem: String) -> AgentError {
        AgentError::Mismatch(Error::Protocol {
            agent: self.url.to_string(),
            problem,
        })
    }
}
