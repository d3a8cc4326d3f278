//! A job file, checked whole before any work begins.

mod arguments;
mod file;
mod stamp;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};

use self::arguments::Arguments;
use self::file::{JobFile, Section};
pub use self::stamp::Stamp;
use crate::commands::{UsageError, crawl, evaluate, export, learn, train};
use crate::files;

const DEFAULT_OUT: &str = "evoforage-out";

/// What the command line says, which goes before what the file says.
#[derive(Debug)]
pub struct Overrides<'a> {
    pub out: Option<&'a Path>,
    pub seed: Option<u64>,
    pub threads: Option<u16>,
}

/// The steps, in the order in which they run.
#[derive(Debug)]
pub struct Job {
    file: JobFile,
    pub out: PathBuf,
    pub learn: Option<Making<learn::Args>>,
    pub collect: Option<crawl::Args>,
    pub train: Option<Making<train::Args>>,
    /// With the export of its results.
    pub crawl: Option<(crawl::Args, export::Args)>,
    pub evaluate: Option<evaluate::Args>,
}

/// A step that makes a file, which serves for as long as its settings and inputs stay the same.
#[derive(Debug)]
pub struct Making<A> {
    pub args: A,
    pub product: PathBuf,
    settings: String,
    inputs: Vec<PathBuf>,
    stamp: PathBuf,
}

impl<A> Making<A> {
    pub fn stamp(&self) -> Result<Stamp> {
        Stamp::of(self.stamp.clone(), &self.settings, &self.inputs)
    }
}

impl Job {
    pub fn read(path: &Path, overrides: &Overrides<'_>) -> Result<Self> {
        let file = JobFile::read(path)?;
        let mut planner = Planner {
            file: &file,
            overrides,
            out: overrides.out.unwrap_or(Path::new(DEFAULT_OUT)).to_owned(),
        };
        let crawl = planner.arguments::<crawl::Args>("crawl")?;
        if let Some(out) = crawl.as_ref().and_then(|crawl| crawl.get("out"))
            && overrides.out.is_none()
        {
            planner.out = out.into();
        }

        let learn = planner.arguments("learn")?;
        let learn = learn.map(|learn| planner.making(learn, "wrapper", None));
        let learn = learn.transpose()?;
        let (collect, collected) = planner.collect()?.unzip();
        let train = planner.arguments("train")?;
        let train = train.map(|train| planner.making(train, "model", collected));
        let train = train.transpose()?;
        if learn.is_none() && train.is_none() && crawl.is_none() {
            bail!(
                "{} asks for nothing: it needs a [learn], [train] or [crawl] section",
                files::name(path)
            );
        }

        let wrapper = learn.as_ref().map(|learn| learn.product.clone());
        let mut model = train.as_ref().map(|train| train.product.clone());
        let crawled = crawl.as_ref().map(|crawl| {
            let store = crawl.get("store");
            store.map_or_else(|| planner.out.clone(), PathBuf::from)
        });
        let crawl = crawl.map(|mut crawl| -> Result<_> {
            crawl.set("out", &planner.out);
            if let Some(wrapper) = wrapper {
                crawl.path_or("wrapper", wrapper);
            }
            if let Some(trained) = model.clone().filter(|_| crawl.get("keywords").is_none()) {
                crawl.path_or("model", trained);
            }
            model = crawl.get("model").map(PathBuf::from).or(model.take());
            Ok((planner.crawl(&crawl, "crawl")?, planner.export(&crawl)?))
        });
        let crawl = crawl.transpose()?;
        if let Some(export) = file.section("export").filter(|_| crawl.is_none()) {
            bail!(
                "{}: [export] needs a [crawl]",
                files::place(path, export.line)
            );
        }
        let evaluate = planner.evaluate(model, crawled)?;
        Ok(Self {
            out: planner.out,
            evaluate,
            learn,
            collect,
            train,
            crawl,
            file,
        })
    }

    /// What would be wrong usage of a command is a fault of the file, at the key or the section.
    pub fn blame<T>(&self, section: &str, outcome: Result<T>) -> Result<T> {
        outcome.map_err(|error| match error.downcast() {
            Ok(UsageError(problem)) => {
                let flag = problem.strip_prefix("--").unwrap_or_default();
                let key = flag.split([':', ' ']).next().unwrap_or_default();
                let section = self.file.section(section);
                let line =
                    section.map_or(1, |section| section.line_of(key).unwrap_or(section.line));
                anyhow!("{}: {problem}", files::place(&self.file.path, line))
            }
            Err(error) => error,
        })
    }
}

struct Planner<'a> {
    file: &'a JobFile,
    overrides: &'a Overrides<'a>,
    out: PathBuf,
}

impl<'a> Planner<'a> {
    fn arguments<A: clap::Args>(&self, name: &str) -> Result<Option<Arguments<'a, A>>> {
        let Some(section) = self.file.section(name) else {
            return Ok(None);
        };
        let mut arguments = Arguments::new(self.file, section)?;
        if let Some(seed) = self.overrides.seed {
            arguments.set("seed", seed.to_string());
        }
        if let Some(threads) = self.overrides.threads {
            arguments.set("threads", threads.to_string());
        }
        Ok(Some(arguments))
    }

    fn making<A: clap::Args>(
        &self,
        mut arguments: Arguments<'_, A>,
        name: &str,
        pages: Option<PathBuf>,
    ) -> Result<Making<A>> {
        let product = arguments.path_or("output", self.out.join(format!("{name}.json")));
        let mut inputs = arguments.inputs().to_vec();
        if let Some(pages) = pages.filter(|_| arguments.get("pages").is_none()) {
            arguments.set("pages", &pages);
            inputs.push(pages);
        }
        Ok(Making {
            args: arguments.parse()?,
            product,
            settings: arguments.describe(),
            inputs,
            stamp: self.out.join(format!(".{name}.stamp")),
        })
    }

    /// The crawl that gathers pages to train on, and where it is kept.
    fn collect(&self) -> Result<Option<(crawl::Args, PathBuf)>> {
        let Some(mut collect) = self.arguments("collect")? else {
            return Ok(None);
        };
        let folder = collect.path_or("out", self.out.join("collected"));
        let place = collect.get("store").map_or(folder, PathBuf::from);
        Ok(Some((self.crawl(&collect, "collect")?, place)))
    }

    fn crawl(&self, arguments: &Arguments<'_, crawl::Args>, name: &str) -> Result<crawl::Args> {
        let args = arguments.parse()?;
        let line = self.file.section(name).map_or(1, |section| section.line);
        crawl::check_seeds(&args).with_context(|| files::place(&self.file.path, line))?;
        Ok(args)
    }

    fn export(&self, crawl: &Arguments<'_, crawl::Args>) -> Result<export::Args> {
        let unsaid = Section::empty("export");
        let section = self.file.section("export").unwrap_or(&unsaid);
        let mut export = Arguments::new(self.file, section)?;
        match crawl.get("store") {
            Some(store) => export.set("store", store),
            None => export.set("dir", &self.out),
        }
        export.parse()
    }

    fn evaluate(
        &self,
        model: Option<PathBuf>,
        crawled: Option<PathBuf>,
    ) -> Result<Option<evaluate::Args>> {
        let Some(mut evaluate) = self.arguments("evaluate")? else {
            return Ok(None);
        };
        if let Some(model) = model {
            evaluate.path_or("file", model);
        }
        if let Some(crawled) = crawled.filter(|_| evaluate.get("inputs").is_none()) {
            evaluate.set("inputs", crawled);
        }
        evaluate.parse().map(Some)
    }
}
