//! The options that run pages' scripts in a browser.

use std::ffi::OsString;
use std::time::Duration;

use focused_crawler::render::{ChromiumFetcher, ChromiumFetcherBuilder, Rendering};
use focused_crawler::{HttpFetcher, LocalVisitor};

use crate::error::Result;
use crate::options::{choices, options, set};

options! {
    /// Whether pages' scripts run in a browser.
    #[command(next_help_heading = "Scripts", about = None, long_about = None)]
    pub struct RenderOptions {
        /// Which pages to render in Chromium before they are read
        #[arg(long, value_enum, value_name = "WHEN", ignore_case = true)]
        render: When = "never",

        /// The browser, by name or path [default: $EVOFORAGE_CHROMIUM, or chromium or google-chrome, on the PATH]
        #[arg(long, value_name = "PROGRAM")]
        chromium: Option<OsString>,

        /// Take a rendered page as it stands if it is still changing after this long [default: 10]
        #[arg(long, value_name = "SECONDS", value_parser = crate::options::seconds)]
        settle_limit: Option<Duration>,
    }
}

choices! {
    /// Which pages are rendered.
    pub enum When {
        /// Start no browser
        Never = "never",
        /// Pages whose content waits for a script
        Auto = "auto",
        /// Every HTML page
        Always = "always",
    }
}

impl RenderOptions {
    pub(super) fn visitor(&self, http: HttpFetcher) -> Result<LocalVisitor> {
        let rendering = match self.render {
            When::Never => return Ok(LocalVisitor::new(http)),
            When::Auto => Rendering::Auto,
            When::Always => Rendering::Always,
        };
        let builder = ChromiumFetcher::builder(http).rendering(rendering);
        let named = || std::env::var_os("EVOFORAGE_CHROMIUM").filter(|name| !name.is_empty());
        let builder = set(
            builder,
            self.chromium.clone().or_else(named),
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
