//! Runs a crawl for each robots.txt case, and sees whether the case's URL is fetched.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use focused_crawler::fetch::{FetchError, Headers, Purpose, Request, Response};
use focused_crawler::{BoxFuture, Crawler, Fetcher, Url};
use serde::Deserialize;

#[derive(Deserialize)]
struct Case {
    robots: String,
    agent: String,
    url: Url,
    allowed: bool,
}

/// Answers from memory: no request leaves the process.
struct Origin(String);

impl Fetcher for Origin {
    fn fetch<'a>(&'a self, request: &'a Request) -> BoxFuture<'a, Result<Response, FetchError>> {
        let body = if request.purpose() == Purpose::Robots {
            self.0.clone()
        } else {
            "a page".to_owned()
        };
        Box::pin(async { Ok(Response::new(200, Headers::default(), body)) })
    }
}

pub fn measure(data: &Path) -> Result<()> {
    let path = if data.is_dir() {
        data.join("robots.jsonl")
    } else {
        data.to_owned()
    };
    let text = std::fs::read_to_string(&path)
        .with_context(|| format!("cannot read {}", path.display()))?;
    let (mut cases, mut agreed) = (0, 0);
    for (index, line) in text
        .lines()
        .enumerate()
        .filter(|(_, line)| !line.trim().is_empty())
    {
        let place = || format!("{}, line {}", path.display(), index + 1);
        let case: Case = serde_json::from_str(line).with_context(place)?;
        let crawler = Crawler::builder()
            .seeds([case.url])
            .user_agent(case.agent)
            .delay(Duration::ZERO)
            .sitemaps(false);
        let summary = crawler
            .fetcher(Origin(case.robots))
            .build()
            .with_context(place)?
            .run()?;
        cases += 1;
        if (summary.progress().pages == 1) == case.allowed {
            agreed += 1;
        } else {
            println!("{}: {line}", place());
        }
    }
    println!("{agreed} of {cases} cases agree");
    ensure!(agreed == cases, "some cases disagree");
    Ok(())
}
