//! The options that probe search forms.

use std::num::NonZeroU32;
use std::path::PathBuf;

use focused_crawler::{CrawlerBuilder, Probing};

use crate::error::{Error, Result};
use crate::options::options;
use crate::table;

options! {
    /// Whether and how search forms are submitted.
    #[command(next_help_heading = "Search forms", about = None, long_about = None)]
    pub struct ProbeOptions {
        /// Submit the search forms that the crawl finds, and visit their results
        #[arg(long)]
        probe_forms: bool,

        /// Queries to ask first, one a line [default: the topic's best terms]
        #[arg(long, value_name = "FILE")]
        #[needs(probe_forms)]
        queries: Option<PathBuf>,

        /// How many queries one form gets, over all resumes [default: 100]
        #[arg(long, value_name = "N")]
        #[needs(probe_forms)]
        max_queries: Option<usize>,

        /// How many pages of one query's results are read [default: 100]
        #[arg(long, value_name = "N")]
        #[needs(probe_forms)]
        max_result_pages: Option<NonZeroU32>,

        /// How many distinct forms are probed on one host [default: 20]
        #[arg(long, value_name = "N")]
        #[needs(probe_forms)]
        max_forms_per_host: Option<usize>,

        /// Leave a form after this many queries in a row that list nothing new [default: 10]
        #[arg(long, value_name = "N")]
        #[needs(probe_forms)]
        query_patience: Option<NonZeroU32>,

        /// Ask only the given queries or the topic's terms, and choose none from the results
        #[arg(long)]
        #[needs(probe_forms)]
        no_query_feedback: bool,
    }
}

impl ProbeOptions {
    pub(super) fn is_on(&self) -> bool {
        self.probe_forms
    }

    pub(super) fn apply(&self, builder: CrawlerBuilder) -> Result<CrawlerBuilder> {
        if !self.probe_forms {
            return Ok(builder);
        }
        let mut probing = Probing::new().feedback(!self.no_query_feedback);
        if let Some(path) = &self.queries {
            let queries = table::read_list(path, &["query", "queries", "term", "terms"])?;
            if queries.is_empty() {
                return Err(Error::file_that(path, "holds no query"));
            }
            probing = probing.terms(queries.into_iter().map(|item| item.text));
        }
        if let Some(queries) = self.max_queries {
            probing = probing.max_queries(queries);
        }
        if let Some(pages) = self.max_result_pages {
            probing = probing.max_result_pages(pages.get());
        }
        if let Some(forms) = self.max_forms_per_host {
            probing = probing.max_forms_per_host(forms);
        }
        if let Some(queries) = self.query_patience {
            probing = probing.patience(queries.get() as usize);
        }
        Ok(builder.probing(probing))
    }
}
