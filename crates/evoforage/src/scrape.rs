//! From a few copied rows to a whole site's table, kept current.

mod first;
mod join;
mod relearn;
mod repair;
mod site;
mod start;
mod state;
mod urls;
mod visitor;

use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use focused_crawler::store::refresh_count;
use focused_crawler::{Ending, Store, Summary};
use page_wrapper::Record;

use self::start::Start;
use self::state::State;
use crate::context::Context;
use crate::crawl::{
    self, Extent, FocusOptions, Policy, ProbeOptions, RenderOptions, RequestOptions, RuleOptions,
};
use crate::error::Result;
use crate::harvest::{self, Harvest};
use crate::options::{Keys, options};
use crate::types::FieldType;
use crate::{files, review, stored};

pub use crate::extract::Format;

/// How many pages `--preview` fetches, and how many a scrape fetches before it first learns again.
const PREVIEW_PAGES: u64 = 12;
const FIRST_PAGES: u64 = 40;

options! {
    /// From a few copied rows to a whole site's table: learn, crawl and print the distinct records
    ///
    /// The same command again resumes. With --refresh it fetches the pages again, and repairs the
    /// wrapper if the site has been redesigned.
    #[command(after_help = "Examples:
  evoforage scrape rows.csv --out books --format csv > books.csv
  evoforage scrape rows.csv --out books --refresh > books.jsonl && evoforage export books --changes")]
    pub struct Options {
        /// Rows of the table that you want, as CSV or JSON lines, each with its page's url
        #[required = true]
        rows: PathBuf,

        /// Further places to start, beside the rows' pages and their sites' roots: URLs or local folders
        #[arg(value_name = "URL")]
        urls: Vec<String>,

        /// A list of further URLs, one a line, or a table with a `url` column
        #[arg(long, value_name = "FILE")]
        seeds: Option<PathBuf>,

        /// The folder that keeps the wrapper and the crawl [default: evoforage-out]
        #[arg(long, short, value_name = "DIR")]
        out: Option<PathBuf>,

        /// Keep the crawl in PostgreSQL instead: postgres://user@host/database
        #[arg(long, value_name = "URL")]
        store: Option<String>,

        /// The output's format
        #[arg(long, ignore_case = true)]
        format: Format = "jsonl",

        /// Convert a field: number, price, date or url; repeatable
        #[arg(long, value_name = "FIELD=TYPE")]
        r#type: Vec<FieldType>,

        /// Stop after a few pages, to show the rows
        #[arg(long)]
        #[excludes(refresh)]
        preview: bool,

        /// Fetch the stored URLs again, and repair the wrapper if it no longer fits
        #[arg(long)]
        refresh: bool,

        /// With --refresh, keep every answer, even a refusal or a page on which a field is lost
        #[arg(long)]
        #[needs(refresh)]
        trust_answers: bool,

        /// Ask again for every URL that ended in an error
        #[arg(long)]
        retry_failed: bool,

        /// The random seed of the search for selectors
        #[arg(long, value_name = "N")]
        seed: u64 = "1",

        /// Where the crawl may go, and how far.
        #[command(flatten)]
        rules: RuleOptions,

        /// How the requests are made.
        #[command(flatten)]
        requests: RequestOptions,

        /// Whether pages' scripts run in a browser.
        #[command(flatten)]
        rendering: RenderOptions,

        /// Whether and how search forms are submitted.
        #[command(flatten)]
        probe: ProbeOptions,

        /// What guides the crawl, beside the rows. The wrapper alone says which pages are relevant.
        #[command(flatten)]
        focus: FocusOptions,
    }
}

/// What a scrape found.
#[derive(Debug)]
#[non_exhaustive]
pub struct Table {
    /// `url` for a record's page, and the fields.
    pub columns: Vec<String>,
    /// The distinct records, each with its `url`.
    pub records: Vec<Record>,
    /// How far the crawl came, and why it ended.
    pub crawl: Summary,
}

impl Options {
    /// Scrapes, or carries on with the scrape that is there, and writes the table.
    ///
    /// ```
    /// use evoforage::{Context, scrape};
    ///
    /// # let folder = tempfile::tempdir()?;
    /// # let folder = folder.path();
    /// # std::fs::create_dir(folder.join("site"))?;
    /// let card = |name: &str, price: &str| format!("<li class=plant><b>{name}</b> <i>{price}</i>");
    /// std::fs::write(folder.join("site/index.html"), card("Moss", "£8") + &card("Fern", "£6") + "</li><a href=2.html>Next</a>")?;
    /// std::fs::write(folder.join("site/2.html"), card("Ivy", "£5"))?;
    /// std::fs::write(folder.join("rows.csv"), "url,name,price\nsite/index.html,Moss,£8\nsite/index.html,Fern,£6")?;
    ///
    /// let mut scrape = scrape::Options::default();
    /// (scrape.rows, scrape.out) = (folder.join("rows.csv"), Some(folder.join("out")));
    /// let table = scrape.run(&Context::new(), &mut std::io::sink())?;
    /// assert!(table.records.iter().any(|record| record.text("name") == Some("Ivy")));
    /// # Ok::<(), evoforage::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Before any crawl, if a row's page does not answer or does not hold the row. Later, as for
    /// [`crawl::Options::run`], and if a refresh spoils a field that cannot be repaired: the old
    /// records are then kept, and written.
    pub fn run(&self, context: &Context, out: &mut dyn Write) -> Result<Table> {
        self.check_rules()?;
        let context = &context.in_one_session();
        let start = Start::read(self, context)?;
        files::make_folder(&self.folder())?;
        let mut state = State::open(self, &start, context)?;
        // A run that was killed may have left a refresh unchecked.
        repair::check(self, &mut state, context)?;
        let summary = self.crawl_and_learn(&start, &mut state, context)?;
        let repaired = repair::check(self, &mut state, context);

        let mut store = self.open()?;
        state.settle_types(&self.r#type, &mut store, context)?;
        let harvest = Harvest::read(&mut store)?;
        let rows = harvest.table();
        let table = harvest.labelled(rows.iter().map(|row| (row, None)), false);
        harvest::write(&table, self.format, out)?;
        self.report(&harvest, &rows, &summary, context);
        repaired?;
        crawl::check_answers(&summary)?;
        Ok(Table {
            columns: table.0,
            records: table.1,
            crawl: summary,
        })
    }

    fn crawl_and_learn(
        &self,
        start: &Start,
        state: &mut State,
        context: &Context,
    ) -> Result<Summary> {
        // A root would bring the whole site into the scope.
        let seeds = start.seeds(state, self.rules.scope != Some(Extent::Prefix));
        let (mut crawl, began) = (self.crawl_options(seeds), Instant::now());
        let mut run = |state: &State, limit: Option<u64>, context: &Context| {
            crawl.rules.max_pages = limit.into_iter().chain(self.rules.max_pages).min();
            crawl.rules.time_limit = self
                .rules
                .time_limit
                .map(|limit| limit.saturating_sub(began.elapsed()));
            crawl.crawl_sites(Some(&|inner| Arc::new(state.visitor(inner))), context)
        };
        if self.refresh && state.has_crawled() {
            return run(state, None, context);
        }
        let few = |pages: u64| Some(pages + state.example_count() as u64);
        let (preview, first) = (
            few(PREVIEW_PAGES).filter(|_| self.preview),
            few(FIRST_PAGES),
        );
        // A wrapper that is too narrow or too wide would mislead the rest of the crawl.
        if !self.preview && !state.has_learned_from(FIRST_PAGES) {
            let summary = run(state, first, &context.muted())?;
            relearn::from_crawl(self, start, state, summary.progress().pages, context)?;
        }
        let summary = run(state, preview, context)?;
        relearn::from_crawl(self, start, state, summary.progress().pages, context)?;
        Ok(summary)
    }

    fn report(
        &self,
        harvest: &Harvest,
        rows: &[harvest::Row],
        summary: &Summary,
        context: &Context,
    ) {
        let rates = review::fill_rates(harvest.filled(rows), rows.len());
        context.note(format_args!(
            "{}; filled: {rates}",
            review::plural(rows.len(), "record")
        ));
        let is_cut_short = summary.ending() != Ending::Exhausted;
        match harvest.unjoined() {
            _ if self.preview => context.note("this is a preview; without --preview, the same command carries on"),
            0 => {}
            count if is_cut_short => context.warn(format_args!("{count} of the rows lack the values of their linked pages, which the crawl did not reach")),
            count => context.warn(format_args!("{count} of the rows lack the values of their linked pages, which failed or do not fit the wrapper")),
        }
    }

    pub(crate) fn folder(&self) -> PathBuf {
        self.out
            .clone()
            .unwrap_or_else(|| crawl::DEFAULT_OUT.into())
    }

    fn open(&self) -> Result<Box<dyn Store>> {
        stored::Place::new(&self.folder(), self.store.as_deref()).open()
    }

    fn refreshes(&self) -> Result<u32> {
        Ok(refresh_count(&mut self.open()?)?)
    }

    fn crawl_options(&self, urls: Vec<String>) -> crawl::Options {
        let mut focus = self.focus.clone();
        focus.policy.get_or_insert(Policy::Adaptive);
        crawl::Options {
            urls,
            seeds: self.seeds.clone(),
            out: Some(self.folder()),
            store: self.store.clone(),
            refresh: self.refresh,
            trust_answers: self.trust_answers,
            retry_failed: self.retry_failed,
            focus,
            probe: self.probe.clone(),
            rendering: self.rendering.clone(),
            rules: self.rules.clone(),
            requests: self.requests.clone(),
            ..crawl::Options::default()
        }
    }
}
