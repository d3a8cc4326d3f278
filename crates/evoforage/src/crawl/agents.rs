//! The options that send a crawl through agents at the sites.

use std::num::NonZeroU64;
use std::path::PathBuf;
use std::time::Duration;

use agent_sim::LinksOf;
use agent_sim::live::{RemoteVisitor, Site};
use focused_crawler::fetch::Network;
use focused_crawler::{CrawlerBuilder, LocalVisitor, Target, Url};

use super::focus::Topic;
use crate::agent;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::options::options;

options! {
    /// Agents at the sites, and when the crawl has enough.
    #[command(next_help_heading = "Agents", about = None, long_about = None)]
    pub struct AgentOptions {
        /// Has the `evoforage agent` at URL visit this site's pages; may be repeated
        #[arg(long, value_name = "SITE=URL")]
        agent: Vec<String>,

        /// The file with the agents' token, or one for each --agent in order [default: $EVOFORAGE_AGENT_TOKEN]
        #[arg(long, value_name = "FILE")]
        #[needs(agent)]
        agent_token_file: Vec<PathBuf>,

        /// End the crawl once it has this many relevant pages; with or without agents
        #[arg(long, value_name = "N")]
        #[excludes(target_links)]
        target_pages: Option<NonZeroU64>,

        /// End the crawl once it has found this many links to follow
        #[arg(long, value_name = "N")]
        target_links: Option<NonZeroU64>,
    }
}

/// What the other flags mean for the agents.
#[derive(Debug)]
pub struct Mission<'a> {
    pub topic: Option<&'a Topic>,
    pub is_classic: bool,
    pub delay: Duration,
}

impl AgentOptions {
    pub(super) fn is_given(&self) -> bool {
        !self.agent.is_empty()
    }

    pub(super) fn apply(&self, builder: CrawlerBuilder) -> CrawlerBuilder {
        match (self.target_pages, self.target_links) {
            (Some(pages), _) => builder.target(Target::Pages(pages.get())),
            (_, Some(links)) => builder.target(Target::Links(links.get())),
            _ => builder,
        }
    }

    /// Greets the agents, if there are any, and gives the visitor that uses them.
    pub(super) fn connect(
        &self,
        local: &LocalVisitor,
        mission: &Mission<'_>,
        context: &Context,
    ) -> Result<Option<RemoteVisitor>> {
        if !self.is_given() {
            return Ok(None);
        }
        let (files, count) = (&self.agent_token_file, self.agent.len());
        if files.len() > 1 && files.len() != count {
            return Err(Error::option(
                "agent-token-file",
                format!(
                    "there are {} token files for {count} agents; give one for all, or one for each",
                    files.len()
                ),
            ));
        }
        let agents: Vec<(Site, Url)> = self
            .agent
            .iter()
            .map(|pair| parse(pair))
            .collect::<Result<_, _>>()?;
        let token = |index: usize| {
            agent::token(files.get(index).map(PathBuf::as_path), "--agent-token-file")
        };
        let tokens: Vec<_> = (0..files.len().max(1)).map(token).collect::<Result<_>>()?;

        let log = context.clone();
        let mut visitor = RemoteVisitor::builder(local.clone())
            .delay(mission.delay)
            .on_failure(move |site, cause| {
                log.warn(format_args!("{cause}; fetching {site} directly"))
            });
        visitor = match mission.topic.cloned() {
            Some(Topic::Model(topic)) => visitor.topic(topic.into()),
            Some(Topic::Keywords(keywords)) => visitor.topic(keywords.into()),
            None => visitor,
        };
        if mission.is_classic {
            visitor = visitor.links_of(LinksOf::RelevantPages);
        }
        for ((site, url), token) in agents.into_iter().zip(tokens.into_iter().cycle()) {
            if url.scheme() == "http" && !is_on_this_machine(&url) {
                context.warn(format_args!("the token for {site} goes to its agent unencrypted; put TLS in front of the agent"));
            }
            visitor = visitor.agent(site, url, token);
        }
        Ok(Some(visitor.connect()?))
    }
}

/// Says what each agent was sent, and sent back.
pub fn report(visitor: &RemoteVisitor, context: &Context) {
    for usage in visitor.usage() {
        let direct = match usage.fetched {
            0 => String::new(),
            pages => format!("; {pages} fetched directly"),
        };
        context.note(format_args!(
            "agent of {}: {} sent, {} back; {} pages judged there, {} unchanged{direct}",
            usage.site, usage.sent, usage.received, usage.computed, usage.reused
        ));
    }
}

/// No message quotes the text, in which someone may have put a token.
fn parse(pair: &str) -> Result<(Site, Url)> {
    let malformed = |problem: &str| {
        Error::option(
            "agent",
            format!(
                "--agent takes SITE=URL, such as www.example.edu=http://127.0.0.1:8700; {problem}"
            ),
        )
    };
    let (site, url) = pair
        .rsplit_once('=')
        .ok_or_else(|| malformed("one has no ="))?;
    let url = Url::parse(url.trim())
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https"));
    let url = url.ok_or_else(|| {
        malformed("the agent's address must start with http:// or https://, and have no query")
    })?;
    if !url.username().is_empty() || url.password().is_some() {
        return Err(malformed(
            "the token goes in --agent-token-file, not in the address",
        ));
    }
    Ok((
        site.parse()
            .map_err(|_| malformed("the site must be a host, or a URL with no password"))?,
        url,
    ))
}

fn is_on_this_machine(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost"
        || host
            .parse()
            .is_ok_and(|address| Network::of(address) == Network::Loopback)
}
