//! The flags that say which pages matter, and how to reach them.

use anyhow::Result;
use focused_crawler::{CrawlerBuilder, LocalVisitor};

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Focus", about = None, long_about = None)]
pub struct FocusArgs {}

impl FocusArgs {
    /// Gives the crawl its link policy and URL filter, and the visitor its relevance.
    pub fn apply(
        &self,
        builder: CrawlerBuilder,
        visitor: LocalVisitor,
    ) -> Result<(CrawlerBuilder, LocalVisitor)> {
        Ok((builder, visitor))
    }
}
