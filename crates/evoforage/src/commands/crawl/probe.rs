//! The flags that probe search forms.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use focused_crawler::{CrawlerBuilder, Probing};

use crate::{files, table};

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Search forms", about = None, long_about = None)]
pub struct ProbeArgs {
    /// Submit the search forms that the crawl finds, and visit their results
    #[arg(long)]
    probe_forms: bool,

    /// Queries to ask first, one a line [default: the topic's best terms]
    #[arg(long, value_name = "FILE", requires = "probe_forms")]
    queries: Option<PathBuf>,

    /// How many queries one form gets, over all resumes [default: 100]
    #[arg(long, value_name = "N", requires = "probe_forms")]
    max_queries: Option<usize>,

    /// How many pages of one query's results are read [default: 100]
    #[arg(long, value_name = "N", requires = "probe_forms", value_parser = clap::value_parser!(u32).range(1..))]
    max_result_pages: Option<u32>,

    /// How many distinct forms are probed on one host [default: 20]
    #[arg(long, value_name = "N", requires = "probe_forms")]
    max_forms_per_host: Option<usize>,

    /// Leave a form after this many queries in a row that list nothing new [default: 10]
    #[arg(long, value_name = "N", requires = "probe_forms", value_parser = clap::value_parser!(u32).range(1..))]
    query_patience: Option<u32>,

    /// Ask only the given queries or the topic's terms, and choose none from the results
    #[arg(long, requires = "probe_forms")]
    no_query_feedback: bool,
}

impl ProbeArgs {
    pub fn is_on(&self) -> bool {
        self.probe_forms
    }

    pub fn apply(&self, builder: CrawlerBuilder) -> Result<CrawlerBuilder> {
        if !self.probe_forms {
            return Ok(builder);
        }
        let mut probing = Probing::new().feedback(!self.no_query_feedback);
        if let Some(path) = &self.queries {
            let queries = table::read_list(path, &["query", "queries", "term", "terms"])?;
            ensure!(!queries.is_empty(), "{} holds no query", files::name(path));
            probing = probing.terms(queries.into_iter().map(|item| item.text));
        }
        if let Some(queries) = self.max_queries {
            probing = probing.max_queries(queries);
        }
        if let Some(pages) = self.max_result_pages {
            probing = probing.max_result_pages(pages);
        }
        if let Some(forms) = self.max_forms_per_host {
            probing = probing.max_forms_per_host(forms);
        }
        if let Some(queries) = self.query_patience {
            probing = probing.patience(queries as usize);
        }
        Ok(builder.probing(probing))
    }
}
