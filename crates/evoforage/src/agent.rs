//! An agent beside one site, which judges its pages there and sends a crawl only the relevant ones.

use std::io::Write;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};

use std::time::Duration;

use agent_sim::Bytes;
use agent_sim::live::{Activity, Agent, Site, Source, Token};

use crate::context::Context;
use crate::error::{Error, Result};
use crate::options::{Keys, options};
use crate::output::Output;
use crate::{files, paths};

const TOKEN_VARIABLE: &str = "EVOFORAGE_AGENT_TOKEN";

options! {
    /// Serves beside one site, so that a crawl need fetch only its relevant pages and its links
    #[command(
    after_help = "It prints its address, and runs until Ctrl-C. The token comes from --token-file or from \
    EVOFORAGE_AGENT_TOKEN; the crawl needs the same one.\n\nExample:\n  \
    evoforage agent www.example.edu --from /var/www/html --token-file token.txt\n  \
    evoforage crawl https://www.example.edu/ --keywords moss \\\n      \
    --agent www.example.edu=http://127.0.0.1:8700 --agent-token-file token.txt"
)]
    pub struct Options {
        /// The one site that it visits: a host with any port, or a URL on it
        #[required = true]
        site: String,

        /// Read the site from this folder, WARC file or server behind it [default: the site itself]
        #[arg(long, value_name = "DIR|WARC|URL")]
        from: Option<String>,

        /// Where to listen: a port on loopback, where 0 picks a free one, or an address and a port
        #[arg(long, value_name = "[ADDRESS:]PORT", value_parser = crate::options::parse::<SocketAddr>)]
        listen: SocketAddr = "127.0.0.1:8700",

        /// The file that holds the token
        #[arg(long, value_name = "FILE")]
        token_file: Option<PathBuf>,

        /// Keep the index of judged pages in this folder, so that it outlasts a restart
        #[arg(long, value_name = "DIR")]
        index: Option<PathBuf>,

        /// The least wait between requests to the site's server; a longer Crawl-delay or crawl's delay holds
        #[arg(long, value_name = "SECONDS", value_parser = crate::options::seconds)]
        delay: Duration = "0",

        /// How many requests to work on at once
        #[arg(long, value_name = "N")]
        max_requests: usize = "4",

        /// The largest model to accept
        #[arg(long, value_name = "SIZE")]
        max_topic_size: Bytes = "32MiB",
    }
}

impl Options {
    /// Writes the agent's address, and serves until the context is cancelled.
    ///
    /// # Errors
    ///
    /// If the site, the token or the source is unusable, or the address is taken.
    pub fn run(&self, context: &Context, out: &mut dyn Write) -> Result<()> {
        self.check_rules()?;
        let site: Site = self
            .site
            .parse()
            .map_err(|error| Error::option("site", error))?;
        let token = token(self.token_file.as_deref(), "--token-file")?;
        let log = context.clone();
        let mut agent = Agent::builder(site.clone(), token)
            .source(source(self.from.as_deref(), &site)?)
            .listen(self.listen)
            .delay(self.delay)
            .max_requests(self.max_requests)
            .max_topic_size(self.max_topic_size)
            .on_activity(move |activity| tell(activity, &log));
        if let Some(folder) = &self.index {
            agent = agent.index(folder);
        }
        let _graceful = context.stop_gracefully();
        let agent = agent.start()?;
        if !self.listen.ip().is_loopback() {
            context.warn(
            "the agent speaks plain HTTP, so the token can be read on its way; put TLS in front",
        );
        }
        let mut output = Output::new(out);
        writeln!(output, "{}", agent.url())?;
        output.flush()?;
        context.note(format_args!(
            "serving {site}; crawl with --agent {site}={}",
            agent.url()
        ));

        while !context.is_cancelled() {
            std::thread::sleep(Duration::from_millis(100));
        }
        Ok(())
    }
}

/// No flag takes the token itself: a command line shows in the list of processes.
pub(crate) fn token(file: Option<&Path>, flag: &str) -> Result<Token> {
    if let Some(path) = file {
        // Someone may give the token in place of its file, so a missing file is not named.
        if !paths::is_stdin(path) && !path.exists() {
            return Err(Error::input(format!(
                "{flag} names no file; it takes the file that holds the token, not the token"
            )));
        }
        return files::read_text(path)?
            .parse::<Token>()
            .map_err(|error| Error::from(error).in_file(path));
    }
    match std::env::var_os(TOKEN_VARIABLE) {
        Some(text) => (text.to_string_lossy().parse::<Token>())
            .map_err(|error| Error::from(error).within(TOKEN_VARIABLE)),
        None => Err(Error::usage(format!(
            "an agent needs a token: give {flag} FILE, or set {TOKEN_VARIABLE}"
        ))),
    }
}

fn source(from: Option<&str>, site: &Site) -> Result<Source> {
    Ok(match from {
        None => Source::http()?,
        Some(url) if url.contains("://") => {
            let invalid = |error| Error::from(error).within("--from is not a valid URL");
            Source::backend(url.parse().map_err(invalid)?)?
        }
        Some(folder) if Path::new(folder).is_dir() => Source::folder(folder)?,
        Some(file) => Source::warc(file, site)?,
    })
}

fn tell(activity: &Activity, context: &Context) {
    match activity {
        Activity::Topic { name, indexed, .. } => context.note(format_args!(
            "took {name}; {indexed} pages are in its index"
        )),
        Activity::Batch {
            urls,
            computed,
            reused,
            sent,
            ..
        } => {
            context.note(format_args!(
                "batch of {urls}: {computed} judged, {reused} unchanged, {sent} sent"
            ));
        }
        Activity::Refused { peer, reason, .. } => {
            context.warn(format_args!("refused {peer}: {reason}"))
        }
        Activity::IndexFailed(cause) => {
            context.warn(format_args!("the index is now in memory only: {cause}"))
        }
        _ => {}
    }
}
