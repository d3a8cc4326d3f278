//! The flags that run pages' scripts in a browser.

use std::ffi::OsString;
use std::time::Duration;

use anyhow::Result;
use focused_crawler::render::{ChromiumFetcher, ChromiumFetcherBuilder, Rendering};
use focused_crawler::{HttpFetcher, LocalVisitor};

use super::rules::set;
use crate::search::seconds;

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Scripts", about = None, long_about = None)]
pub struct RenderArgs {
    /// Which pages to render in Chromium before they are read
    #[arg(
        long,
        value_enum,
        value_name = "WHEN",
        default_value = "never",
        ignore_case = true
    )]
    render: When,

    /// The browser, by name or path [default: chromium or google-chrome, on the PATH]
    #[arg(long, value_name = "PROGRAM", env = "EVOFORAGE_CHROMIUM")]
    chromium: Option<OsString>,

    /// Take a rendered page as it stands if it is still changing after this long [default: 10]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    settle_limit: Option<Duration>,
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
enum When {
    /// Start no browser
    Never,
    /// Pages whose content waits for a script
    Auto,
    /// Every HTML page
    Always,
}

impl RenderArgs {
    pub fn visitor(&self, http: HttpFetcher) -> Result<LocalVisitor> {
        let rendering = match self.render {
            When::Never => return Ok(LocalVisitor::new(http)),
            When::Auto => Rendering::Auto,
            When::Always => Rendering::Always,
        };
        let builder = ChromiumFetcher::builder(http).rendering(rendering);
        let builder = set(
            builder,
            self.chromium.clone(),
            ChromiumFetcherBuilder::program,
        );
        let builder = set(
            builder,
            self.settle_limit,
            ChromiumFetcherBuilder::settle_limit,
        );
        Ok(LocalVisitor::new(builder.build()?))
    }
}
