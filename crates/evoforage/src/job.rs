//! A job: several steps that run in order, each handed what the earlier ones made.

mod file;
mod origin;
mod plan;
mod stamp;
mod toml_text;

use std::io::Write;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use focused_crawler::Summary;
use serde::de::DeserializeOwned;

use self::origin::Origin;
use self::plan::Plan;
use crate::context::{Context, Event};
use crate::error::{Error, ErrorKind, Result};
use crate::options::{Keys, Threads};
use crate::{crawl, evaluate, export, files, learn, scrape, train};

/// Learns, trains and crawls, with any of the steps left out.
///
/// Each field is a section of a job file. A step is handed what the earlier ones made, unless its
/// own options say otherwise: `crawl` gets the wrapper and the model, for example. Running a job
/// again keeps the wrapper and the model if their inputs are unchanged, and resumes the crawl.
///
/// ```
/// use evoforage::{Context, Job, crawl, learn};
///
/// # let folder = tempfile::tempdir()?;
/// # let folder = folder.path();
/// # std::fs::create_dir(folder.join("site"))?;
/// std::fs::write(folder.join("marked.csv"), "text,field,value\nCall 555-0101 now,phone,555-0101")?;
/// std::fs::write(folder.join("site/index.html"), "<p>Call 555-0142 today")?;
///
/// let mut learn = learn::Options::default();
/// learn.examples = Some(folder.join("marked.csv"));
/// let mut crawl = crawl::Options::default();
/// crawl.urls = vec![folder.join("site").display().to_string()];
/// crawl.rules.max_pages = Some(100);
///
/// let mut job = Job::default();
/// (job.learn, job.crawl, job.out) = (Some(learn), Some(crawl), Some(folder.join("out")));
/// job.run(&Context::new())?;
///
/// #[derive(serde::Deserialize)]
/// struct Contact {
///     phone: String,
/// }
/// assert_eq!(job.records::<Contact>()?[0].phone, "555-0142");
/// # Ok::<(), evoforage::Error>(())
/// ```
#[derive(Debug, Clone, Default)]
pub struct Job {
    /// The folder that keeps the wrapper, the model and the crawl. By default it is `crawl`'s
    /// `out`, or else `evoforage-out`.
    pub out: Option<PathBuf>,
    /// Goes from copied rows to a site's table. It takes the place of `learn`, `train` and `crawl`.
    pub scrape: Option<scrape::Options>,
    /// Learns a wrapper from examples.
    pub learn: Option<learn::Options>,
    /// Crawls to gather pages to train on.
    pub collect: Option<crawl::Options>,
    /// Trains a page classifier.
    pub train: Option<train::Options>,
    /// Crawls with the wrapper and the model.
    pub crawl: Option<crawl::Options>,
    /// Says what [`run_and_export`](Self::run_and_export) writes of the crawl.
    pub export: Option<export::Options>,
    /// Measures the model on the crawl's pages, and sends the figures as a note.
    pub evaluate: Option<evaluate::Options>,
    origin: Origin,
}

/// What a [`Job`] made.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Outcome {
    /// The file of the wrapper that `learn` made or kept.
    pub wrapper: Option<PathBuf>,
    /// The file of the model that `train` made or kept.
    pub model: Option<PathBuf>,
    /// How far `crawl` came, and why it ended.
    pub crawl: Option<Summary>,
    /// Every warning of the run, for a caller that does not listen to the [`Context`].
    pub warnings: Vec<String>,
}

impl Job {
    /// Reads a job file. The paths in it are relative to it.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, or has an unknown key or a malformed value.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        Self::from_toml(&files::read_text(path.as_ref())?, path)
    }

    /// Reads a job from text, as if it stood in the file `path`, which need not exist.
    ///
    /// # Errors
    ///
    /// If the text has an unknown key or a malformed value.
    pub fn from_toml(text: &str, path: impl AsRef<Path>) -> Result<Self> {
        let mut file = file::JobFile::parse(text, path.as_ref())?;
        Ok(Self {
            out: None,
            scrape: file.scrape_options()?,
            learn: file.options("learn")?,
            collect: file.crawl_options("collect")?,
            train: file.options("train")?,
            crawl: file.crawl_options("crawl")?,
            export: file.options("export")?,
            evaluate: file.options("evaluate")?,
            origin: file.into_origin(),
        })
    }

    /// Gives this random seed to each of the job's searches.
    pub fn set_seed(&mut self, seed: u64) {
        self.scrape.iter_mut().for_each(|scrape| scrape.seed = seed);
        let learn = (self.learn.as_mut()).map(|learn| ("learn", &mut learn.search));
        let train = (self.train.as_mut()).map(|train| ("train", &mut train.search));
        for (section, search) in learn.into_iter().chain(train) {
            search.seed = seed;
            self.origin.record_seed(section, seed);
        }
    }

    /// Gives this many threads to each of the job's steps.
    pub fn set_threads(&mut self, threads: Threads) {
        let learn = self.learn.as_mut().map(|learn| &mut learn.search);
        let train = self.train.as_mut().map(|train| &mut train.search);
        for search in learn.into_iter().chain(train) {
            search.threads = Some(threads);
        }
        for scrape in self.scrape.iter_mut() {
            scrape.requests.threads = NonZeroUsize::new(threads.get());
        }
        for crawl in self.collect.iter_mut().chain(&mut self.crawl) {
            crawl.requests.threads = NonZeroUsize::new(threads.get());
        }
    }

    /// Checks the whole job without doing any of it, as [`run`](Self::run) does first.
    ///
    /// # Errors
    ///
    /// If an option is missing or at odds with another, or names a file that is not there.
    pub fn check(&self) -> Result<()> {
        self.plan().map(drop)
    }

    /// Runs the steps. [`records`](Self::records) then reads what the crawl found.
    ///
    /// # Errors
    ///
    /// If [`check`](Self::check) or a step fails, a seed does not answer, or the work is
    /// cancelled. What was done until then is kept.
    pub fn run(&self, context: &Context) -> Result<Outcome> {
        self.run_steps(context, None)
    }

    /// Runs the steps, and writes the crawl's export, as `evoforage run` does.
    ///
    /// # Errors
    ///
    /// As [`run`](Self::run), or if writing fails.
    pub fn run_and_export(&self, context: &Context, out: &mut dyn Write) -> Result<Outcome> {
        self.run_steps(context, Some(out))
    }

    /// The distinct records that the job's crawl holds so far; see [`export::Options::read_records`].
    ///
    /// # Errors
    ///
    /// If the job has not crawled, has no wrapper, or has a record that does not fit `T`.
    pub fn records<T: DeserializeOwned>(&self) -> Result<Vec<T>> {
        let store = (self.scrape.as_ref().and_then(|scrape| scrape.store.clone()))
            .or_else(|| self.crawl.as_ref()?.store.clone());
        let export = plan::export_of(self.export.clone(), store, &self.folder());
        export.read_records(&Context::new())
    }

    fn folder(&self) -> PathBuf {
        let of_crawl = || {
            self.crawl.as_ref().map_or_else(
                || self.scrape.as_ref()?.out.clone(),
                |crawl| crawl.out.clone(),
            )
        };
        (self.out.clone().or_else(of_crawl)).unwrap_or_else(|| crawl::DEFAULT_OUT.into())
    }

    fn plan(&self) -> Result<Plan> {
        let steps = Plan {
            out: self.folder(),
            scrape: self.scrape.clone(),
            learn: self.learn.clone(),
            collect: self.collect.clone(),
            train: self.train.clone(),
            crawl: self.crawl.clone(),
            export: self.export.clone(),
            evaluate: self.evaluate.clone(),
        };
        steps.connect(&self.origin)
    }

    fn run_steps(&self, context: &Context, mut out: Option<&mut dyn Write>) -> Result<Outcome> {
        let (plan, origin) = (self.plan()?, &self.origin);
        plan.check_outputs(origin)?;
        let warnings = Arc::new(Mutex::new(Vec::new()));
        let kept = Arc::clone(&warnings);
        let context = &context.clone().on_event(move |event| {
            if let (Event::Warning(text), Ok(mut kept)) = (event, kept.lock()) {
                kept.push((*text).to_owned());
            }
        });

        let mut outcome = Outcome::default();
        if let Some(scrape) = &plan.scrape {
            // With an [export], that says what is written.
            let table = match out.take_if(|_| plan.export.is_none()) {
                Some(out) => scrape.run(context, out),
                None => scrape.run(context, &mut std::io::sink()),
            };
            outcome.crawl = Some(origin.locate("scrape", table)?.crawl);
        }
        if let Some(learn) = &plan.learn {
            let wrapper = learn.output.clone().unwrap_or_default();
            let work = || as_note(context, |out| learn.run(context, out));
            self.make("learn", "wrapper", learn, &wrapper, context, work)?;
            outcome.wrapper = Some(wrapper);
        }
        if let Some(collect) = &plan.collect {
            origin.locate("collect", collect.crawl(context))?;
        }
        if let Some(train) = &plan.train {
            let work = || train.run(context).map(drop);
            self.make("train", "model", train, &train.output, context, work)?;
            outcome.model = Some(train.output.clone());
        }
        if let Some(crawl) = &plan.crawl {
            outcome.crawl = Some(origin.locate("crawl", crawl.crawl(context))?);
        }
        if let (Some(export), Some(out)) = (&plan.export, out) {
            origin.locate("export", export.run(context, out))?;
        }
        if let Some(evaluate) = &plan.evaluate {
            let figures = as_note(context, |out| evaluate.run(context, out));
            origin.locate("evaluate", figures)?;
        }
        outcome.crawl.iter().try_for_each(crawl::check_answers)?;
        let mut warnings = warnings.lock().unwrap_or_else(PoisonError::into_inner);
        outcome.warnings = std::mem::take(&mut warnings);
        Ok(outcome)
    }

    /// Does the work that makes a file, unless the file was made from the same options and inputs.
    fn make<O: Keys + Clone + Default>(
        &self,
        section: &str,
        name: &str,
        options: &O,
        product: &Path,
        context: &Context,
        work: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        context.check_cancelled()?;
        let (settings, inputs) = self.origin.describe(section, options);
        let place = self.folder().join(format!(".{name}.stamp"));
        let stamp = stamp::Stamp::of(place, &settings, &inputs)?;
        if product.is_file() && stamp.is_kept() {
            let product = product.display();
            context.note(format_args!(
                "keeping {product}: its inputs have not changed"
            ));
            return Ok(());
        }
        stamp.void()?;
        self.origin.locate(section, work())?;
        if context.is_cancelled() {
            let problem = "interrupted; the same command begins this step again";
            return Err(Error::new(ErrorKind::Cancelled, problem));
        }
        stamp.keep()
    }
}

/// What a step would print is only a note on the larger job.
fn as_note<T>(context: &Context, step: impl FnOnce(&mut dyn Write) -> Result<T>) -> Result<()> {
    let mut text = Vec::new();
    let outcome = step(&mut text);
    if !text.is_empty() {
        context.note(String::from_utf8_lossy(&text).trim_end_matches('\n'));
    }
    outcome.map(drop)
}
