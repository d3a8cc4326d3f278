//! Evolves a page classifier from labelled pages.

mod unlabelled;

use std::path::PathBuf;

use focused_crawler::Like;
use ga_classifier::classic::Classic;
use ga_classifier::{Featurizer, Generation, Model, Stop, Trainer, TrainingSet};
use page_features::{Language, TermList};

use self::unlabelled::{Kept, Sampler};
use crate::context::Context;
use crate::error::{Error, ErrorKind, Result};
use crate::labels::Labels;
use crate::options::{Keys, choices, options};
use crate::search::SearchOptions;
use crate::terms::read_term_lists;
use crate::{files, pages, paths};

options! {
    /// Evolve a page classifier from labelled pages
    #[command(after_help = "\
Examples:
  evoforage train pages -o model.json      (pages/faculty/, pages/other/, ...)
  evoforage train site.warc.gz --labels labels.csv -o model.json
  evoforage train crawl -o model.json --like https://example.edu/~ada/ https://example.edu/~bo/
  evoforage train crawl --method classic --terms designation=titles.txt -o model.json")]
    pub struct Options {
        /// WARC files, folders of saved pages, or crawl folders
        #[arg(value_name = "PAGES")]
        #[required = true]
        pages: Vec<PathBuf>,

        /// A table with the columns url and label; repeatable [default: the names of the sub-folders]
        #[arg(long, value_name = "CSV")]
        labels: Vec<PathBuf>,

        /// A few wanted pages, in place of labels: URLs among PAGES, or saved pages or folders of them
        #[arg(long, value_name = "PAGE", num_args = 1..)]
        #[excludes(labels)]
        like: Vec<PathBuf>,

        /// Where to save the model
        #[arg(short, long, value_name = "MODEL")]
        #[required = true]
        output: PathBuf,

        /// How to train
        #[arg(long, value_enum, ignore_case = true)]
        method: Method = "default",

        /// A list of terms, one a line; repeatable [classic default: job titles, departments, institutes]
        #[arg(long, value_name = "NAME=FILE", value_parser = crate::options::parse::<(String, PathBuf)>)]
        terms: Vec<(String, PathBuf)>,

        /// The pages' language, for stemming and stop words; `none` for one that has no stemmer
        #[arg(long, value_name = "NAME")]
        language: Language = "english",

        /// With a classic method, the label of the wanted pages; all the rest are `other`
        #[arg(long, value_name = "LABEL")]
        topic: Option<String>,

        /// Only fit and calibrate the linear model, to see what evolution adds
        #[arg(long)]
        no_evolution: bool,

        /// The search's seed, threads and time.
        #[command(flatten)]
        search: SearchOptions,
    }
}

choices! {
    /// The default method, or a published one.
    pub enum Method {
        /// Evolution around a linear fit, scored on held-out sites
        Default = "default",
        /// Cosine similarity over zones and term lists; it reads no labels
        Classic = "classic",
        /// The classic genome, evolved towards the labels
        ClassicLabelled = "classic-labelled" | "classic-labeled",
    }
}

impl Options {
    /// Trains the model, and saves it as `output`.
    ///
    /// ```
    /// use evoforage::{Context, train};
    ///
    /// # let folder = tempfile::tempdir()?;
    /// # let folder = folder.path();
    /// # for (label, text) in [("course", "Homework and exams"), ("staff", "My publications")] {
    /// #     std::fs::create_dir_all(folder.join("pages").join(label))?;
    /// #     for number in 0..10 {
    /// #         std::fs::write(folder.join(format!("pages/{label}/{number}.html")), format!("<p>{text} {number}"))?;
    /// #     }
    /// # }
    /// let mut options = train::Options::default();
    /// // It holds a folder of saved pages for each label.
    /// options.pages = vec![folder.join("pages")];
    /// options.output = folder.join("model.json");
    /// assert_eq!(options.run(&Context::new())?.labels(), ["course", "staff"]);
    /// # Ok::<(), evoforage::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the pages or labels are unusable, the model cannot be saved, or the work is cancelled.
    pub fn run(&self, context: &Context) -> Result<Model> {
        self.check()?;
        let lists = self.terms.iter().map(|(_, path)| path);
        files::check_saved_output(
            &self.output,
            lists
                .chain(&self.labels)
                .chain(&self.like)
                .chain(&self.pages),
        )?;
        let set = read_pages(self, context)?;
        let model = evolve(self, &set, context)?;
        context.check_cancelled()?;
        (model.save(&self.output)).map_err(|error| {
            Error::caused_by(ErrorKind::Io, error).within("cannot save the model")
        })?;
        describe(&model, set.unlabelled(), context)?;
        context.note(format_args!("saved {}", paths::name(&self.output)));
        Ok(model)
    }

    pub(crate) fn check(&self) -> Result<()> {
        self.check_rules()?;
        if self.method == Method::Default && self.topic.is_some() {
            let problem = "--topic is for the classic methods; the default learns every label";
            return Err(Error::option("topic", problem));
        }
        if self.method != Method::Default && !self.like.is_empty() {
            return Err(Error::option("like", "--like is for the default method"));
        }
        if self.method != Method::Default && self.no_evolution {
            let problem = "--no-evolution is for the default method";
            return Err(Error::option("no-evolution", problem));
        }
        Ok(())
    }
}

fn read_pages(options: &Options, context: &Context) -> Result<TrainingSet> {
    let lists = read_term_lists(&options.terms)?;
    let featurizer = match options.method {
        Method::Default => Featurizer::standard(options.language, lists),
        _ if lists.is_empty() => Featurizer::terms(options.language, TermList::academic()),
        _ => Featurizer::terms(options.language, lists),
    };
    let reads_labels = options.method != Method::Classic;
    if !reads_labels && !options.labels.is_empty() {
        context.note("the classic method reads no labels; --method classic-labelled does");
    }
    let is_url = |like: &&PathBuf| paths::as_url(like).is_some();
    let (urls, saved): (Vec<&PathBuf>, Vec<&PathBuf>) = options.like.iter().partition(is_url);
    let labels = if options.like.is_empty() {
        Labels::read(if reads_labels { &options.labels } else { &[] }, context)?
    } else {
        let urls: Vec<String> = urls
            .iter()
            .map(|url| url.to_string_lossy().into_owned())
            .collect();
        Labels::for_urls(&urls, Like::LABEL, "--like", context)?
    };
    let (mut set, threads) = (
        TrainingSet::new(featurizer.clone()),
        options.search.threads(),
    );
    if !saved.is_empty() {
        let saved: Vec<PathBuf> = saved.into_iter().cloned().collect();
        pages::for_each_on(
            threads,
            &saved,
            context,
            |input| featurizer.sample(&input.page),
            |sample| {
                set.add_sample(sample, Some(Like::LABEL));
                Ok(())
            },
        )?;
    }
    let (mut tally, sampler, mut unlabelled) = (labels.tally(), Sampler::new(), Kept::default());
    pages::for_each_on(
        threads,
        &options.pages,
        context,
        |input| {
            let found = labels.of(&input);
            let is_wanted = found.label.is_some() || !reads_labels;
            let is_spare = !is_wanted && options.method == Method::Default;
            let spare = is_spare
                .then(|| sampler.sample(&input.page, &featurizer))
                .flatten();
            (
                is_wanted.then(|| featurizer.sample(&input.page)),
                spare,
                found,
            )
        },
        |(sample, spare, found)| {
            tally.add(&found);
            if let Some(sample) = sample {
                set.add_sample(sample, found.label.as_deref());
            }
            spare
                .into_iter()
                .for_each(|spare| sampler.offer(spare, &mut unlabelled));
            Ok(())
        },
    )?;
    let labelled = set.len();
    unlabelled
        .into_samples()
        .for_each(|sample| set.add_sample(sample, None));
    if reads_labels {
        if options.like.is_empty() && set.labels().len() == 1 {
            tally.check_matches()?;
        } else if options.like.is_empty() {
            tally.check(context)?;
        } else if let Some(url) = tally.unmatched().next() {
            return Err(Error::input(format!("--like {url} is not among the pages")));
        }
        let counts: Vec<String> = set
            .labels()
            .take(20)
            .map(|(label, pages)| format!("{label} {pages}"))
            .collect();
        let more = if set.labels().len() > counts.len() {
            ", ..."
        } else {
            ""
        };
        context.note(format_args!(
            "training on {} pages: {}{more}",
            labelled,
            counts.join(", ")
        ));
    } else {
        context.note(format_args!("training on {} pages", set.len()));
    }
    Ok(set)
}

fn evolve(options: &Options, set: &TrainingSet, context: &Context) -> Result<Model> {
    let (seed, threads) = (options.search.seed, options.search.threads());
    let within_limit = |budget: Stop| {
        let stop = budget.or(Stop::cancelled(context.cancel_flag()));
        match options.search.time_limit {
            Some(limit) => stop.or(Stop::time(limit)),
            None => stop,
        }
    };
    let total = (options.method == Method::Default).then_some(Trainer::EVALUATIONS);
    let task = context.task("evolving");
    let observe = |generation: &Generation| {
        let message = || format!("best fitness {:.3}", generation.best());
        task.update(generation.evaluations(), total, message);
    };
    let mut classic = match options.method {
        Method::Classic => Classic::new(),
        Method::ClassicLabelled => Classic::labelled(),
        Method::Default => {
            let mut trainer = Trainer::new().seed(seed).threads(threads);
            if options.no_evolution {
                trainer = trainer.evolve(false);
            }
            let trainer = trainer.stop(within_limit(Stop::evaluations(Trainer::EVALUATIONS)));
            return Ok(trainer.train_observed(set, observe)?);
        }
    };
    if let Some(topic) = &options.topic {
        classic = classic.topic(topic);
    }
    let classic = classic
        .seed(seed)
        .threads(threads)
        .stop(within_limit(Stop::generations(Classic::GENERATIONS)));
    Ok(classic.train_observed(set, observe)?)
}

fn describe(model: &Model, unlabelled: usize, context: &Context) -> Result<()> {
    let summary = model.summary();
    if let Some(alike) = summary.found_alike() {
        context.note(format_args!(
            "{alike} of {unlabelled} pages without a label are like the labelled ones"
        ));
        if alike == 0 || 2 * alike > unlabelled {
            let share = if alike == 0 {
                "no page is"
            } else {
                "most pages are"
            };
            context.warn(format_args!(
                "{share} like the examples; check the result with `classify`"
            ));
        }
    }
    let has_evolved = !summary.history().is_empty();
    if summary.with_evolution().is_some() && !has_evolved {
        context.note("evolution is skipped: it gains nothing with up to 100 pages a label");
    }
    for (which, score) in [
        ("without evolution", summary.without_evolution()),
        (
            "with evolution",
            summary.with_evolution().filter(|_| has_evolved),
        ),
        (
            "with links, of the pages that have neighbours",
            summary.with_links(),
        ),
    ] {
        if let Some(score) = score {
            context.note(format_args!(
                "held out, {which}: macro-F1 {:.3}, accuracy {:.3}, log loss {:.3}",
                score.macro_f1(),
                score.accuracy(),
                score.log_loss()
            ));
        }
    }
    for label in model.labels() {
        let features: Vec<String> = model
            .heaviest_features(label, 5)?
            .iter()
            .map(ToString::to_string)
            .collect();
        let category = model
            .category(label)
            .map(|name| format!(" (category {name})"));
        if !features.is_empty() {
            context.note(format_args!(
                "{label}{}: {}",
                category.unwrap_or_default(),
                features.join(", ")
            ));
        }
    }
    Ok(())
}
