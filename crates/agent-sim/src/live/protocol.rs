//! The messages between a crawl and an agent, as `docs/agent-protocol.md` describes them.

use bytes::Bytes;
use focused_crawler::Url;
use focused_crawler::fetch::{Purpose, Request};
use serde::{Deserialize, Serialize};

use crate::LinksOf;
use crate::report::{Report, gzip, json};

pub const NAME: &str = "evoforage-agent";
pub const TOPICS_PATH: &str = "v1/topics";
pub const VISITS_PATH: &str = "v1/visits";

pub const MAX_URLS: usize = 256;
pub const MAX_BATCH_BYTES: usize = 1 << 20;
/// An agent ends a batch once its reply is this large, before compression.
pub const FULL_REPLY_BYTES: usize = 8 << 20;
/// Room for a full reply and then the largest sitemap.
pub const MAX_REPLY_BYTES: usize = 64 << 20;

/// The answer to `GET /`. Its first two fields stay the same in every version.
#[derive(Debug, Serialize, Deserialize)]
pub struct Hello {
    pub protocol: String,
    pub versions: Vec<u32>,
    #[serde(default)]
    pub site: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct TopicReceipt {
    pub topic: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Refusal {
    pub error: String,
    pub message: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Batch {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub topic: Option<String>,
    #[serde(default)]
    pub links: LinksOf,
    /// The least wait between requests to the site, in seconds.
    #[serde(default)]
    pub delay: f64,
    pub urls: Vec<Wanted>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Wanted {
    pub url: Url,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<File>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub etag: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub modified: Option<String>,
}

/// What is wanted whole, and is not judged.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum File {
    Robots,
    Sitemap,
}

impl Wanted {
    /// Of the request's headers only its conditions go along, so no credential reaches an agent.
    pub fn of(request: &Request) -> Self {
        let header = |name| request.headers().get(name).map(str::to_owned);
        Self {
            url: request.url().clone(),
            file: match request.purpose() {
                Purpose::Robots => Some(File::Robots),
                Purpose::Sitemap => Some(File::Sitemap),
                _ => None,
            },
            etag: header("if-none-match"),
            modified: header("if-modified-since"),
        }
    }
}

/// A line of JSON, followed by the bodies that its reports announce.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Reply {
    /// How many pages were parsed and judged.
    #[serde(default)]
    pub computed: u64,
    /// How many were found unchanged.
    #[serde(default)]
    pub reused: u64,
    pub reports: Vec<Report>,
}

impl Reply {
    pub fn encode(&self) -> Vec<u8> {
        let head = json(self);
        let bodies = self
            .reports
            .iter()
            .filter_map(|report| report.visit.body.as_deref());
        gzip([head.as_slice(), b"\n"].into_iter().chain(bodies))
    }

    /// Reads a decompressed reply to this many URLs.
    pub fn decode(message: &[u8], urls: usize) -> Result<Self, String> {
        let end = message
            .iter()
            .position(|&byte| byte == b'\n')
            .ok_or("its first line has no end")?;
        let mut reply: Self =
            serde_json::from_slice(&message[..end]).map_err(|error| error.to_string())?;
        if reply.reports.len() > urls {
            return Err(format!(
                "it has {} reports for {urls} URLs",
                reply.reports.len()
            ));
        }
        let mut rest = &message[end + 1..];
        for report in &mut reply.reports {
            if let Some(length) = report.length {
                let body = rest.split_off(..length).ok_or("it breaks off in a page")?;
                report.visit.body = Some(Bytes::copy_from_slice(body));
            }
        }
        if rest.is_empty() {
            Ok(reply)
        } else {
            Err("it goes on after its last page".to_owned())
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const SAMPLE: &[u8] = br#"{"computed":2,"reused":0,"reports":[{"status":200,"is_page":true,"verdict":{"relevant":true,"score":0.9},"links":[{"url":"http://example.org/b","weight":0.5}],"length":5},{"status":0,"error":"disallowed"},{"status":200,"length":2}]}
hellohi"#;

    #[test]
    fn bodies_go_to_the_reports_that_announce_them() {
        let reply = Reply::decode(SAMPLE, 3).unwrap();
        let bodies: Vec<_> = reply
            .reports
            .iter()
            .map(|report| report.visit.body.as_deref())
            .collect();
        assert_eq!(bodies, [Some(&b"hello"[..]), None, Some(b"hi")]);
    }

    #[test]
    fn a_reply_with_too_much_or_too_little_is_refused() {
        assert!(
            Reply::decode(SAMPLE, 2)
                .unwrap_err()
                .contains("3 reports for 2 URLs")
        );
        assert!(
            Reply::decode(&SAMPLE[..SAMPLE.len() - 1], 3)
                .unwrap_err()
                .contains("breaks off")
        );
        assert!(
            Reply::decode(&[SAMPLE, b"!"].concat(), 3)
                .unwrap_err()
                .contains("goes on")
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_damaged_reply_is_refused_or_adds_up(at in 0..SAMPLE.len(), cut in 0..4_usize, noise in "[0-9\"{}:,\n-]{0,22}") {
            let damaged = [&SAMPLE[..at], noise.as_bytes(), &SAMPLE[(at + cut).min(SAMPLE.len())..]].concat();
            for report in Reply::decode(&damaged, 3).unwrap_or_default().reports {
                prop_assert_eq!(report.length, report.visit.body.map(|body| body.len()));
            }
        }
    }
}
