//! The options that shape a crawl's requests.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use focused_crawler::fetch::HttpFetcherBuilder;
use focused_crawler::{CrawlerBuilder, Fetcher, HttpFetcher};

use super::seeds::Seeds;
use crate::context::Context;
use crate::error::{Error, ErrorKind, Result};
use crate::options::{options, set};
use crate::{files, paths};

/// Any other header may hold a secret.
const HEADERS_FOR_ALL_HOSTS: [&str; 3] = ["accept", "accept-language", "from"];

options! {
    /// How the requests are made.
    #[command(next_help_heading = "Requests", about = None, long_about = None)]
    pub struct RequestOptions {
        /// The wait between requests to a host, unless its robots.txt asks for more [default: 1; 0 for folders]
        #[arg(long, value_name = "SECONDS", value_parser = crate::options::seconds)]
        delay: Option<Duration>,

        /// How many requests may be open at once [default: 32]
        #[arg(long, value_name = "N")]
        connections: Option<NonZeroUsize>,

        /// How many of them may go to one host, with --delay 0 [default: 4]
        #[arg(long, value_name = "N")]
        connections_per_host: Option<NonZeroUsize>,

        /// How the crawler names itself; the first word selects its rules in robots.txt
        #[arg(long, value_name = "TEXT")]
        user_agent: String = focused_crawler::USER_AGENT,

        /// A header for the seeds' origins; Accept, Accept-Language and From go to every host
        #[arg(long, value_name = "'NAME: VALUE'")]
        header: Vec<String>,

        /// A cookie for the seeds' origins
        #[arg(long, value_name = "NAME=VALUE")]
        cookie: Vec<String>,

        /// A cookies.txt from a browser or curl; its cookies for the seeds' domains are sent
        #[arg(long, value_name = "FILE")]
        cookie_file: Option<PathBuf>,

        /// An HTTP or HTTPS proxy for every request
        #[arg(long, value_name = "URL")]
        proxy: Option<String>,

        /// The time for one whole response [default: 30]
        #[arg(long, value_name = "SECONDS", value_parser = crate::options::seconds)]
        timeout: Option<Duration>,

        /// The largest body, as it is sent [default: 8388608]
        #[arg(long, value_name = "N")]
        max_body_bytes: Option<usize>,

        /// The largest body, once decompressed [default: 16777216]
        #[arg(long, value_name = "N")]
        max_decompressed_bytes: Option<usize>,

        /// Leave a host to a later run if it asks for a longer wait than this [default: 3600]
        #[arg(long, value_name = "SECONDS", value_parser = crate::options::seconds)]
        max_wait: Option<Duration>,

        /// How many threads fetch and judge pages [default: all cores]
        #[arg(long, value_name = "N")]
        threads: Option<NonZeroUsize>,
    }
}

impl RequestOptions {
    pub(super) fn delay(&self) -> Duration {
        self.delay.unwrap_or(Duration::from_secs(1))
    }

    /// Keeps the delay after the session's last crawl, whose requests a new one knows nothing of.
    pub(super) fn wait_for_turn(&self, seeds: &Seeds, context: &Context) -> Result<()> {
        let has_only_folders = self.delay.is_none() && seeds.are_in_folders();
        while !has_only_folders && context.session().is_too_soon(self.delay()) {
            context.check_cancelled()?;
            std::thread::sleep(Duration::from_millis(20));
        }
        Ok(())
    }

    pub(super) fn apply(&self, builder: CrawlerBuilder, seeds: &Seeds) -> CrawlerBuilder {
        let count = |flag: Option<NonZeroUsize>| flag.map(NonZeroUsize::get);
        let builder = set(
            builder.user_agent(self.user_agent()),
            self.delay,
            CrawlerBuilder::delay,
        );
        let builder = seeds
            .folder_hosts()
            .filter(|_| self.delay.is_none())
            .fold(builder, |builder, host| {
                builder.host_delay(host, Duration::ZERO)
            });
        let builder = set(
            builder,
            count(self.connections),
            CrawlerBuilder::connections,
        );
        let builder = set(
            builder,
            count(self.connections_per_host),
            CrawlerBuilder::connections_per_host,
        );
        let builder = set(builder, count(self.threads), CrawlerBuilder::threads);
        set(builder, self.max_wait, CrawlerBuilder::max_wait)
    }

    /// The fetcher of a crawl that starts at `urls`.
    pub(crate) fn fetcher_for(&self, urls: &[url::Url], context: &Context) -> Result<HttpFetcher> {
        let urls: Vec<String> = urls.iter().map(ToString::to_string).collect();
        self.fetcher(&Seeds::read(&urls, None)?, context)
    }

    pub(super) fn fetcher(&self, seeds: &Seeds, context: &Context) -> Result<HttpFetcher> {
        if self.proxy.is_some() && seeds.folder_hosts().next().is_some() {
            return Err(Error::option(
                "proxy",
                "a local folder cannot be crawled through --proxy",
            ));
        }
        let http = HttpFetcher::builder()
            .user_agent(self.user_agent())
            .cookie_jar(context.session().cookies.clone())
            .resolver(seeds.resolver());
        let http = set(http, self.proxy.clone(), HttpFetcherBuilder::proxy);
        let http = set(http, self.timeout, HttpFetcherBuilder::timeout);
        let http = set(
            http,
            self.max_body_bytes,
            HttpFetcherBuilder::max_body_bytes,
        );
        let http = set(
            http,
            self.max_decompressed_bytes,
            HttpFetcherBuilder::max_decompressed_bytes,
        );
        let mut http = seeds.urls().iter().fold(http, HttpFetcherBuilder::login);

        // No message quotes these flags: they may hold secrets.
        if self.cookie.iter().any(|cookie| !cookie.contains('=')) {
            return Err(Error::option(
                "cookie",
                "--cookie: expected NAME=VALUE; give a cookies.txt with --cookie-file",
            ));
        }
        let cookies =
            Some(format!("Cookie: {}", self.cookie.join("; "))).filter(|_| !self.cookie.is_empty());
        for header in self.header.iter().chain(&cookies) {
            let Some((name, value)) = header.split_once(':') else {
                return Err(Error::option("header", "--header: expected 'NAME: VALUE'"));
            };
            if HEADERS_FOR_ALL_HOSTS
                .iter()
                .any(|public| name.trim().eq_ignore_ascii_case(public))
            {
                http = http.header(name, value);
            } else {
                http = seeds
                    .urls()
                    .iter()
                    .fold(http, |http, seed| http.header_for(seed, name, value));
            }
        }
        if let Some(path) = &self.cookie_file {
            let text = files::read_text(path)?;
            let alone = HttpFetcher::builder()
                .cookie_file(&text, seeds.urls())
                .build();
            let alone =
                alone.map_err(|error| Error::caused_by(ErrorKind::Input, error).in_file(path))?;
            if !seeds.urls().iter().any(|seed| alone.is_signed_in(seed)) {
                context.warn(format_args!(
                    "{} holds no cookie for the seeds, or only expired ones",
                    paths::name(path)
                ));
            }
            http = http.cookie_file(text, seeds.urls());
        }
        http.build()
            .map_err(|error| Error::caused_by(ErrorKind::Options, error))
    }

    /// A `User-Agent` given as a header must select the rules in robots.txt too.
    fn user_agent(&self) -> &str {
        let mut headers = self
            .header
            .iter()
            .filter_map(|header| header.split_once(':'));
        let given = headers.rfind(|(name, _)| name.trim().eq_ignore_ascii_case("user-agent"));
        given.map_or(&self.user_agent, |(_, value)| value.trim())
    }
}
