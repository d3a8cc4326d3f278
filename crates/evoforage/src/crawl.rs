//! Crawls sites politely into a folder or a database.

mod agents;
mod closing;
mod focus;
mod folders;
mod like;
mod probe;
mod rendering;
mod requests;
mod rules;
mod seeds;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use focused_crawler::store::Batch;
use focused_crawler::{
    Crawl, Crawler, Like, LocalVisitor, Relevance, Store, Summary, Url, Visitor,
};
use page_wrapper::Wrapper;

use crate::context::Context;
use crate::error::{Error, Result};
use crate::harvest::drift;
use crate::models::KeptModel;
use crate::options::{Keys, options};
use crate::{stored, wrappers};

pub use self::agents::AgentOptions;
pub(crate) use self::closing::check_answers;
use self::closing::{counts, report};
pub use self::focus::{FocusOptions, Method, Policy};
pub use self::probe::ProbeOptions;
pub use self::rendering::{RenderOptions, When};
pub use self::requests::RequestOptions;
pub use self::rules::{Extent, RuleOptions};

pub(crate) const DEFAULT_OUT: &str = "evoforage-out";
/// The key under which a crawl keeps its wrapper.
const WRAPPER_NOTE: &str = "wrapper";

type Around<'a> = &'a dyn Fn(LocalVisitor) -> Arc<dyn Visitor>;

options! {
    /// Crawls politely from seeds, best links first; the same command again resumes
    #[command(after_help = "Example:\n  \
    evoforage crawl https://www.example.edu/ --model model.json --topic faculty --max-pages 500 --out crawl")]
    pub struct Options {
        /// Where to start: URLs of pages, sitemaps or feeds, or local folders to serve and crawl
        #[arg(value_name = "URL")]
        #[required_unless(seeds, like)]
        urls: Vec<String>,

        /// A list of further URLs, one a line, or a table with a `url` column
        #[arg(long, value_name = "FILE")]
        seeds: Option<PathBuf>,

        /// Pages of the kind that you want, in place of a model; the crawl starts at them too, and learns as it goes
        #[arg(long, value_name = "URL", num_args = 1..)]
        like: Vec<String>,

        /// The folder that keeps the crawl [default: evoforage-out]
        #[arg(long, short, value_name = "DIR")]
        out: Option<PathBuf>,

        /// Keep the crawl in PostgreSQL instead, where several workers can share it: postgres://user@host/database
        #[arg(long, value_name = "URL")]
        store: Option<String>,

        /// Extracts records from the pages. It stays with the crawl, and a new one applies to all its pages
        #[arg(long, value_name = "FILE")]
        wrapper: Option<PathBuf>,

        /// Visit the stored URLs again, downloading only what has changed
        #[arg(long)]
        refresh: bool,

        /// With --refresh, store every answer, even one that looks like a refusal or a maintenance page
        #[arg(long)]
        #[needs(refresh)]
        trust_answers: bool,

        /// Ask again for every URL that ended in an error
        #[arg(long)]
        retry_failed: bool,

        /// Which pages matter, and how to reach them.
        #[command(flatten)]
        focus: focus::FocusOptions,

        /// Whether and how search forms are submitted.
        #[command(flatten)]
        probe: probe::ProbeOptions,

        /// Whether pages' scripts run in a browser.
        #[command(flatten)]
        rendering: rendering::RenderOptions,

        /// Where the crawl may go, and how far.
        #[command(flatten)]
        rules: rules::RuleOptions,

        /// How the requests are made.
        #[command(flatten)]
        requests: requests::RequestOptions,

        /// Agents at the sites, and when the crawl has enough.
        #[command(flatten)]
        agents: agents::AgentOptions,
    }
}

impl Options {
    /// Crawls, or carries on with the crawl that is there. [`export`](crate::export) reads it.
    ///
    /// ```
    /// use evoforage::{Context, crawl, export};
    ///
    /// # let folder = tempfile::tempdir()?;
    /// # let folder = folder.path();
    /// # std::fs::create_dir(folder.join("site"))?;
    /// # std::fs::write(folder.join("site/index.html"), "<title>Mosses</title>")?;
    /// let mut crawl = crawl::Options::default();
    /// // A URL, or a local folder.
    /// crawl.urls = vec![folder.join("site").display().to_string()];
    /// crawl.out = Some(folder.join("out"));
    /// crawl.run(&Context::new())?;
    ///
    /// let mut export = export::Options::default();
    /// export.dir = Some(folder.join("out"));
    /// let mut lines = Vec::new();
    /// export.run(&Context::new(), &mut lines)?;
    /// assert!(String::from_utf8_lossy(&lines).contains(r#""title":"Mosses""#));
    /// # Ok::<(), evoforage::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If an option is wrong, the store cannot be used, a seed does not answer, a host blocks the
    /// crawl, a refresh cannot renew stored pages, or the work is cancelled. The pages fetched until then are kept.
    pub fn run(&self, context: &Context) -> Result<Summary> {
        let summary = self.crawl(context)?;
        check_answers(&summary)?;
        Ok(summary)
    }

    /// Fails if the options or a seed are wrong, with no request made.
    pub(crate) fn check(&self) -> Result<()> {
        self.check_rules()?;
        self.examples()?;
        seeds::Seeds::read(&self.urls, self.seeds.as_deref()).map(drop)
    }

    fn place(&self) -> stored::Place<'_> {
        let folder = self.out.as_deref().unwrap_or(DEFAULT_OUT.as_ref());
        stored::Place::new(folder, self.store.as_deref())
    }

    /// The URLs of `--like`.
    fn examples(&self) -> Result<Vec<Url>> {
        let has_rival =
            self.focus.model.is_some() || !self.focus.keywords.is_empty() || self.agents.is_given();
        if has_rival && !self.like.is_empty() {
            return Err(Error::option(
                "like",
                "--like cannot be used with --model, --keywords or --agent",
            ));
        }
        self.like.iter().map(|url| seeds::parse(url)).collect()
    }

    /// As [`run`](Self::run), but once any seed has given a page, the sites' answers are left to
    /// [`check_answers`].
    pub(crate) fn crawl(&self, context: &Context) -> Result<Summary> {
        let summary = self.crawl_sites(None, context)?;
        if self.refresh {
            let mut store = self.place().read()?;
            drift::find(&mut store)?
                .iter()
                .for_each(|drift| context.warn(drift));
        }
        Ok(summary)
    }

    /// Crawls with a visitor that is made around the usual one.
    pub(crate) fn crawl_sites(
        &self,
        around: Option<Around<'_>>,
        context: &Context,
    ) -> Result<Summary> {
        self.crawl_and(around, context, |summary| report(summary, context))
    }

    /// `report` says how the crawl ended.
    pub(crate) fn crawl_and(
        &self,
        around: Option<Around<'_>>,
        context: &Context,
        report: impl FnOnce(&Summary) -> Result<()>,
    ) -> Result<Summary> {
        self.check_rules()?;
        let examples = self.examples()?;
        if examples.is_empty() {
            return self.crawl_once(None, around, context, report);
        }
        let (mut options, context) = (self.clone(), &context.in_one_session());
        // Read here, since standard input cannot be read again for each round.
        let listed = seeds::Seeds::read(&[], options.seeds.take().as_deref())?;
        let urls = self.like.iter().chain(&self.urls).cloned();
        options.urls = urls
            .chain(listed.urls().iter().map(Url::to_string))
            .collect();
        if !options.focus.is_classic() {
            options.focus.policy.get_or_insert(Policy::Adaptive);
        }
        let summary = like::in_rounds(
            Like::new(examples),
            self.place(),
            self.rules.max_pages,
            context,
            |round| {
                options.rules.max_pages = round.max_pages.or(self.rules.max_pages);
                if let Some(started) = round.started {
                    (options.refresh, options.trust_answers, options.retry_failed) =
                        (false, false, false);
                    options.rules.time_limit = self
                        .rules
                        .time_limit
                        .map(|limit| limit.saturating_sub(started.elapsed()));
                }
                options.crawl_once(Some(round.like), around, context, |_| Ok(()))
            },
        )?;
        report(&summary)?;
        Ok(summary)
    }

    fn crawl_once(
        &self,
        like: Option<&Like>,
        around: Option<Around<'_>>,
        context: &Context,
        report: impl FnOnce(&Summary) -> Result<()>,
    ) -> Result<Summary> {
        context.check_cancelled()?;
        let seeds = seeds::Seeds::read(&self.urls, self.seeds.as_deref())?;
        let wrapper = self.wrapper.as_deref().map(wrappers::load).transpose()?;
        let builder = Crawler::builder()
            .seeds(seeds.urls().iter().cloned())
            .refresh(self.refresh)
            .trust_answers(self.trust_answers)
            .retry_failed(self.retry_failed);
        // With agents, `--method classic` means their classic method, which keeps the usual rules.
        let has_agents = self.agents.is_given();
        let builder = self
            .rules
            .apply(builder, self.focus.is_classic() && !has_agents)?;
        let builder = self.agents.apply(self.requests.apply(builder, &seeds));
        let visitor = self
            .rendering
            .visitor(self.requests.fetcher(&seeds, context)?)?;
        let focus = self.focus.read(has_agents)?;
        let (builder, mut visitor) = focus.apply(builder, visitor);
        let builder = self.probe.apply(builder)?;
        visitor = visitor.always_parse(self.probe.is_on());

        if let Some(like) = like {
            visitor = visitor.relevance(like.clone());
        }

        let place = self.place();
        let mut store = place.open()?;
        if let Some(wrapper) = settle_wrapper(&mut store, wrapper)? {
            visitor = visitor.extractor(wrapper);
        }
        let mission = agents::Mission {
            topic: focus.topic.as_ref(),
            is_classic: self.focus.is_classic(),
            delay: self.requests.delay(),
        };
        let remote = self.agents.connect(&visitor, &mission, context)?;
        let builder = match (&remote, around) {
            (Some(remote), _) => builder.visitor(remote.clone()),
            (None, Some(around)) => builder.visitor(around(visitor)),
            (None, None) => builder.visitor(visitor),
        };
        self.requests.wait_for_turn(&seeds, context)?;
        let _graceful = context.stop_gracefully();
        let crawler = builder
            .store(store)
            .cancel_flag(context.cancel_flag())
            .build()?;
        let summary = watch(crawler.start()?, context)?;
        context.session().end_crawl();
        remote.inspect(|remote| agents::report(remote, context));
        if let Some(focus::Topic::Model(topic)) = &focus.topic {
            // Only now has the crawl accepted it as its own.
            KeptModel::new(topic, topic.fingerprint()).write(&mut *place.open()?)?;
        }
        report(&summary)?;
        focus.report(|| place.read(), context)?;
        Ok(summary)
    }
}

/// The address at which each folder is served, when they are a crawl's first seeds.
pub(crate) fn folder_urls(folders: &[PathBuf]) -> Result<Vec<Url>> {
    let mut served = folders::Folders::default();
    folders.iter().map(|folder| served.serve(folder)).collect()
}

/// The wrapper that a crawl keeps.
pub(crate) fn stored_wrapper(store: &mut dyn Store) -> Result<Option<Wrapper>> {
    let json = store.note(WRAPPER_NOTE)?;
    Ok(json.map(|json| Wrapper::from_json(&json)).transpose()?)
}

/// The wrapper to crawl with. A new one stays with the crawl.
fn settle_wrapper(store: &mut dyn Store, given: Option<Wrapper>) -> Result<Option<Wrapper>> {
    let Some(wrapper) = given else {
        return stored_wrapper(store);
    };
    let json = wrapper.to_json();
    if store.note(WRAPPER_NOTE)?.as_ref() != Some(&json) {
        let mut batch = Batch::default();
        batch.notes.insert(WRAPPER_NOTE.to_owned(), json);
        store.commit(batch)?;
    }
    Ok(Some(wrapper))
}

fn watch(crawl: Crawl, context: &Context) -> Result<Summary> {
    let (monitor, task) = (crawl.monitor(), context.task("crawling"));
    let (running, ended) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            while ended.recv_timeout(Duration::from_millis(200)) == Err(RecvTimeoutError::Timeout) {
                let progress = monitor.progress();
                let rate = progress.requests as f64 / task.elapsed().as_secs_f64();
                task.update(progress.pages, None, || {
                    format!("{}; {rate:.1} requests a second", counts(&progress))
                });
            }
        });
        let _running = running;
        Ok(crawl.wait()?)
    })
}
