//! Pages' visible text, as a wrapper reads it, or their articles.

use std::io::Write;
use std::path::PathBuf;

use serde::Serialize;

use crate::article::Article;
use crate::context::Context;
use crate::error::Result;
use crate::options::{Keys, options};
use crate::output::Output;
use crate::pages::{self, Input};

options! {
    /// Print each page's visible text, ready to mark, or only its article
    ///
    /// Prints a JSON line per page, with exactly the text that a wrapper reads. Import the lines into
    /// doccano, or fill in each "label" with [start, end, "name"] spans, and give them to `learn`.
    #[command(after_help = "Examples:
  evoforage text saved-pages/ > to-mark.jsonl
  evoforage text --markdown crawl/ > articles.jsonl")]
    pub struct Options {
        /// Saved pages, folders of them, WARC files or crawl folders; - is standard input
        #[arg(value_name = "PAGES")]
        #[required = true]
        pages: Vec<PathBuf>,

        /// Only the article, without menus: each line has the page's url, its title and that text
        #[arg(long)]
        main: bool,

        /// The article as Markdown, with its headings, lists, links, tables and code; implies --main
        #[arg(long)]
        markdown: bool,
    }
}

#[derive(Serialize)]
struct Line {
    url: String,
    text: String,
    label: [(); 0],
}

#[derive(Serialize)]
struct ArticleLine {
    url: String,
    title: String,
    text: String,
}

impl Options {
    /// Writes a JSON line for each page.
    ///
    /// # Errors
    ///
    /// If the pages cannot be read, or writing fails.
    pub fn run(&self, context: &Context, out: &mut dyn Write) -> Result<()> {
        self.check_rules()?;
        let mut output = Output::new(out);
        let outcome = if self.main || self.markdown {
            self.articles(context, &mut output)
        } else {
            self.visible_text(context, &mut output)
        };
        output.flush()?;
        outcome
    }

    fn visible_text(&self, context: &Context, output: &mut Output<'_>) -> Result<()> {
        let line = |Input { page, .. }| Line {
            url: page.url().to_string(),
            text: page.text().to_owned(),
            label: [],
        };
        pages::for_each(&self.pages, context, line, |line| {
            Ok(output.json_line(&line)?)
        })
    }

    fn articles(&self, context: &Context, output: &mut Output<'_>) -> Result<()> {
        let line = |Input { page, .. }| ArticleLine {
            url: page.url().to_string(),
            title: page.title().to_owned(),
            text: Article::find(&page).written(self.markdown),
        };
        let mut empty = EmptyArticles::default();
        let outcome = pages::for_each(&self.pages, context, line, |line| {
            empty.count(&line.url, &line.text);
            Ok(output.json_line(&line)?)
        });
        empty.warn(context);
        outcome
    }
}

/// Counts the pages that gave no text, for one warning about them all.
#[derive(Debug, Default)]
pub(crate) struct EmptyArticles {
    pages: usize,
    first: Option<String>,
}

impl EmptyArticles {
    pub(crate) fn count(&mut self, url: &str, text: &str) {
        if text.is_empty() {
            self.pages += 1;
            self.first.get_or_insert_with(|| url.to_owned());
        }
    }

    pub(crate) fn warn(&self, context: &Context) {
        let Some(first) = &self.first else { return };
        let others = match self.pages - 1 {
            0 => String::new(),
            others => format!(" and {others} more"),
        };
        context.warn(format_args!(
            "found no article text in {first}{others}; if scripts write the text, crawl with --render"
        ));
    }
}
