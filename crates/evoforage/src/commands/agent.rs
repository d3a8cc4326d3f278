//! `evoforage agent`.

use std::io::Write;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::time::Duration;

use agent_sim::Bytes;
use agent_sim::live::{Activity, Agent, Site, Source, Token};
use anyhow::{Context, Result};

use super::UsageError;
use crate::console::Console;
use crate::{files, search};

const TOKEN_VARIABLE: &str = "EVOFORAGE_AGENT_TOKEN";

/// Serves beside one site, so that a crawl need fetch only its relevant pages and its links
#[derive(Debug, clap::Args)]
#[command(
    after_help = "It prints its address, and runs until Ctrl-C. The token comes from --token-file or from \
    EVOFORAGE_AGENT_TOKEN; the crawl needs the same one.\n\nExample:\n  \
    evoforage agent www.example.edu --from /var/www/html --token-file token.txt\n  \
    evoforage crawl https://www.example.edu/ --keywords moss \\\n      \
    --agent www.example.edu=http://127.0.0.1:8700 --agent-token-file token.txt"
)]
pub struct Args {
    /// The one site that it visits: a host with any port, or a URL on it
    site: String,

    /// Read the site from this folder, WARC file or server behind it [default: the site itself]
    #[arg(long, value_name = "DIR|WARC|URL")]
    from: Option<String>,

    /// Where to listen: a port on loopback, where 0 picks a free one, or an address and a port
    #[arg(long, value_name = "[ADDRESS:]PORT", default_value = "127.0.0.1:8700", value_parser = address)]
    listen: SocketAddr,

    /// The file that holds the token
    #[arg(long, value_name = "FILE")]
    token_file: Option<PathBuf>,

    /// Keep the index of judged pages in this folder, so that it outlasts a restart
    #[arg(long, value_name = "DIR")]
    index: Option<PathBuf>,

    /// The least wait between requests to the site's server; a longer Crawl-delay or crawl's delay holds
    #[arg(long, value_name = "SECONDS", default_value = "0", value_parser = search::seconds)]
    delay: Duration,

    /// How many requests to work on at once
    #[arg(long, value_name = "N", default_value_t = 4)]
    max_requests: usize,

    /// The largest model to accept
    #[arg(long, value_name = "SIZE", default_value = "32MiB")]
    max_topic_size: Bytes,
}

pub fn run(args: &Args, console: &Console) -> Result<()> {
    let site: Site = args
        .site
        .parse()
        .map_err(|error| UsageError(format!("{error}")))?;
    let token = token(args.token_file.as_deref(), "--token-file")?;
    let log = console.clone();
    let mut agent = Agent::builder(site.clone(), token)
        .source(source(args.from.as_deref(), &site)?)
        .listen(args.listen)
        .delay(args.delay)
        .max_requests(args.max_requests)
        .max_topic_size(args.max_topic_size)
        .on_activity(move |activity| tell(activity, &log));
    if let Some(folder) = &args.index {
        agent = agent.index(folder);
    }
    let interrupt = console.catch_interrupt();
    let agent = agent.start()?;
    if !args.listen.ip().is_loopback() {
        console.warn(
            "the agent speaks plain HTTP, so the token can be read on its way; put TLS in front",
        );
    }
    let mut output = console.output();
    writeln!(output, "{}", agent.url())?;
    output.flush()?;
    console.note(format_args!(
        "serving {site}; crawl with --agent {site}={}",
        agent.url()
    ));

    let is_interrupted = interrupt.flag();
    while !is_interrupted.load(Ordering::SeqCst) {
        std::thread::sleep(Duration::from_millis(100));
    }
    Ok(())
}

/// No flag takes the token itself: a command line shows in the list of processes.
pub fn token(file: Option<&Path>, flag: &str) -> Result<Token> {
    if let Some(path) = file {
        // Someone may give the token in place of its file, so a missing file is not named.
        if !files::is_stdin(path) && !path.exists() {
            anyhow::bail!(
                "{flag} names no file; it takes the file that holds the token, not the token"
            );
        }
        return files::read_text(path)?
            .parse()
            .with_context(|| files::name(path));
    }
    match std::env::var_os(TOKEN_VARIABLE) {
        Some(text) => text.to_string_lossy().parse().context(TOKEN_VARIABLE),
        None => Err(UsageError(format!(
            "an agent needs a token: give {flag} FILE, or set {TOKEN_VARIABLE}"
        ))
        .into()),
    }
}

fn source(from: Option<&str>, site: &Site) -> Result<Source> {
    Ok(match from {
        None => Source::http()?,
        Some(url) if url.contains("://") => {
            Source::backend(url.parse().context("--from is not a valid URL")?)?
        }
        Some(folder) if Path::new(folder).is_dir() => Source::folder(folder)?,
        Some(file) => Source::warc(file, site)?,
    })
}

fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let on_loopback = |port: u16| (Ipv4Addr::LOCALHOST, port).into();
    let port = text
        .strip_prefix("localhost:")
        .unwrap_or(text)
        .parse()
        .map(on_loopback);
    port.or_else(|_| text.parse())
        .map_err(|_| "expected a port, or an IP address and a port, such as 8700 or 127.0.0.1:8700")
}

fn tell(activity: &Activity, console: &Console) {
    match activity {
        Activity::Topic { name, indexed, .. } => console.note(format_args!(
            "took {name}; {indexed} pages are in its index"
        )),
        Activity::Batch {
            urls,
            computed,
            reused,
            sent,
            ..
        } => {
            console.note(format_args!(
                "batch of {urls}: {computed} judged, {reused} unchanged, {sent} sent"
            ));
        }
        Activity::Refused { peer, reason, .. } => {
            console.warn(format_args!("refused {peer}: {reason}"))
        }
        Activity::IndexFailed(cause) => {
            console.warn(format_args!("the index is now in memory only: {cause}"))
        }
        _ => {}
    }
}
