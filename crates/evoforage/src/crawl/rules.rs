//! The options that say where a crawl may go, and how far.

use std::time::Duration;

use focused_crawler::{CrawlerBuilder, Scope, WordFilter};

use crate::error::{Error, Result};
use crate::options::{choices, options, set};

options! {
    /// Where the crawl may go, and how far.
    #[command(next_help_heading = "Scope and limits", about = None, long_about = None)]
    pub struct RuleOptions {
        /// Stop at this many pages, over all resumes; the sites share them evenly
        #[arg(long, value_name = "N")]
        max_pages: Option<u64>,

        /// Take at most this many pages from one site
        #[arg(long, value_name = "N")]
        max_pages_per_site: Option<u64>,

        /// Go at most this many links away from a seed
        #[arg(long, value_name = "N")]
        #[alias("depth")]
        max_depth: Option<u32>,

        /// Stop this run after this long
        #[arg(long, value_name = "SECONDS", value_parser = crate::options::seconds)]
        time_limit: Option<Duration>,

        /// Where the crawl may go [default: host; classic: domain]
        #[arg(long, value_enum)]
        scope: Option<Extent>,

        /// Within the scope, follow only URLs that match one of these regexes
        #[arg(long, value_name = "REGEX")]
        include: Vec<String>,

        /// Follow no URL that matches this regex
        #[arg(long, value_name = "REGEX")]
        exclude: Vec<String>,

        /// Do not read the sitemaps that robots.txt names
        #[arg(long)]
        no_sitemaps: bool,

        /// How often one segment may stand in a path [default: 10]
        #[arg(long, value_name = "N")]
        max_segment_repeats: Option<usize>,

        /// How many pages a suspected trap gets, such as a calendar or a chain of next links [default: 950]
        #[arg(long, value_name = "N")]
        trap_limit: Option<u32>,
    }
}

choices! {
    /// Where a crawl may go.
    pub enum Extent {
        /// The seeds' hosts
        Host = "host",
        /// The seeds' domains, with their subdomains
        Domain = "domain",
        /// The seeds' folders
        Prefix = "prefix",
        /// Any host; narrow it with --include
        Any = "any",
    }
}

impl RuleOptions {
    pub(super) fn apply(
        &self,
        builder: CrawlerBuilder,
        is_classic: bool,
    ) -> Result<CrawlerBuilder> {
        let (extent, max_depth) = if is_classic {
            (Extent::Domain, Some(WordFilter::CLASSIC_DEPTH))
        } else {
            (Extent::Host, None)
        };
        let scope = match self.scope.unwrap_or(extent) {
            Extent::Host => Scope::host(),
            Extent::Domain => Scope::domain(),
            Extent::Prefix => Scope::prefix(),
            Extent::Any => Scope::any(),
        };
        let wrong = |key| move |error| Error::option(key, format!("--{error}"));
        let scope = (self.include.iter())
            .try_fold(scope, |scope, pattern| scope.include(pattern))
            .map_err(wrong("include"))?;
        let scope = (self.exclude.iter())
            .try_fold(scope, |scope, pattern| scope.exclude(pattern))
            .map_err(wrong("exclude"))?;
        let builder = builder
            .scope(scope)
            .sitemaps(!self.no_sitemaps && !is_classic);
        let builder = set(builder, self.max_pages, CrawlerBuilder::max_pages);
        let builder = set(
            builder,
            self.max_pages_per_site,
            CrawlerBuilder::max_pages_per_site,
        );
        let builder = set(
            builder,
            self.max_depth.or(max_depth),
            CrawlerBuilder::max_depth,
        );
        let builder = set(builder, self.time_limit, CrawlerBuilder::time_limit);
        let builder = set(
            builder,
            self.max_segment_repeats,
            CrawlerBuilder::max_segment_repeats,
        );
        Ok(set(builder, self.trap_limit, CrawlerBuilder::trap_limit))
    }
}
