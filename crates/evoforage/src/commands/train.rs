//! `evoforage train`: labelled pages in, a model out.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use ga_classifier::classic::Classic;
use ga_classifier::{Featurizer, Generation, Model, Stop, Trainer, TrainingSet};
use page_features::{Language, TermList};

use super::UsageError;
use crate::console::Console;
use crate::labels::Labels;
use crate::search::SearchArgs;
use crate::{files, inputs, table};

/// Evolve a page classifier from labelled pages
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  evoforage train pages -o model.json      (pages/faculty/, pages/other/, ...)
  evoforage train site.warc.gz --labels labels.csv -o model.json
  evoforage train crawl --method classic --terms designation=titles.txt -o model.json")]
pub struct Args {
    /// WARC files, folders of saved pages, or crawl folders
    #[arg(required = true, value_name = "PAGES")]
    pages: Vec<PathBuf>,

    /// A table with the columns url and label; repeatable [default: the names of the sub-folders]
    #[arg(long, value_name = "CSV")]
    labels: Vec<PathBuf>,

    /// Where to save the model
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,

    /// How to train
    #[arg(long, value_enum, default_value_t = Method::Default, ignore_case = true)]
    method: Method,

    /// A list of terms, one a line; repeatable [classic default: job titles, departments, institutes]
    #[arg(long, value_name = "NAME=FILE", value_parser = named_file)]
    terms: Vec<(String, PathBuf)>,

    /// The pages' language, for stemming and stop words; `none` for one that has no stemmer
    #[arg(long, value_name = "NAME", default_value_t = Language::English)]
    language: Language,

    /// With a classic method, the label of the wanted pages; all the rest are `other`
    #[arg(long, value_name = "LABEL")]
    topic: Option<String>,

    /// Only fit and calibrate the linear model, to see what evolution adds
    #[arg(long)]
    no_evolution: bool,

    #[command(flatten)]
    search: SearchArgs,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Method {
    /// Evolution around a linear fit, scored on held-out sites
    Default,
    /// Cosine similarity over zones and term lists; it reads no labels
    Classic,
    /// The classic genome, evolved towards the labels
    #[value(alias = "classic-labeled")]
    ClassicLabelled,
}

/// `FILE` alone is named after the file.
pub fn named_file(text: &str) -> Result<(String, PathBuf), String> {
    let (name, path) = text.split_once('=').unwrap_or_else(|| {
        let stem = std::path::Path::new(text).file_stem();
        (
            stem.and_then(|stem| stem.to_str()).unwrap_or_default(),
            text,
        )
    });
    if name.trim().is_empty() || path.is_empty() {
        return Err("expected NAME=FILE, such as cities=cities.txt".to_owned());
    }
    Ok((name.trim().to_owned(), path.into()))
}

pub fn run(args: &Args, console: &Console) -> Result<()> {
    if args.method == Method::Default && args.topic.is_some() {
        bail!(UsageError(
            "--topic is for the classic methods; the default learns every label".into()
        ));
    }
    if args.method != Method::Default && args.no_evolution {
        bail!(UsageError(
            "--no-evolution is for the default method".into()
        ));
    }
    let set = read_pages(args, console)?;
    let model = evolve(args, &set, console)?;
    model.save(&args.output).context("cannot save the model")?;
    describe(&model, console)?;
    console.note(format_args!("saved {}", files::name(&args.output)));
    Ok(())
}

pub fn read_term_lists(files: &[(String, PathBuf)]) -> Result<Vec<TermList>> {
    let mut lists: Vec<TermList> = Vec::new();
    for (name, path) in files {
        if lists.iter().any(|list| list.name() == name) {
            bail!(UsageError(format!("--terms names the list {name:?} twice")));
        }
        let items = table::read_list(path, &["term", "terms"])?;
        if items.is_empty() {
            bail!("{} has no terms", files::name(path));
        }
        lists.push(TermList::new(name, items.iter().map(|item| &item.text)));
    }
    Ok(lists)
}

fn read_pages(args: &Args, console: &Console) -> Result<TrainingSet> {
    let lists = read_term_lists(&args.terms)?;
    let featurizer = match args.method {
        Method::Default => Featurizer::standard(args.language, lists),
        _ if lists.is_empty() => Featurizer::terms(args.language, TermList::academic()),
        _ => Featurizer::terms(args.language, lists),
    };
    let reads_labels = args.method != Method::Classic;
    if !reads_labels && !args.labels.is_empty() {
        console.note("the classic method reads no labels; --method classic-labelled does");
    }
    let labels = Labels::read(if reads_labels { &args.labels } else { &[] }, console)?;
    let mut tally = labels.tally();
    let mut set = TrainingSet::new(featurizer.clone());
    inputs::for_each_on(
        args.search.threads(),
        &args.pages,
        console,
        |input| {
            let found = labels.of(&input);
            let is_wanted = found.label.is_some() || !reads_labels;
            (is_wanted.then(|| featurizer.sample(&input.page)), found)
        },
        |(sample, found)| {
            tally.add(&found);
            if let Some(sample) = sample {
                set.add_sample(sample, found.label.as_deref());
            }
            Ok(())
        },
    )?;
    if reads_labels {
        tally.check(console)?;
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
        console.note(format_args!(
            "training on {} pages: {}{more}",
            set.len(),
            counts.join(", ")
        ));
    } else {
        console.note(format_args!("training on {} pages", set.len()));
    }
    Ok(set)
}

fn evolve(args: &Args, set: &TrainingSet, console: &Console) -> Result<Model> {
    let (seed, threads) = (args.search.seed, args.search.threads());
    let within_limit = |budget: Stop| match args.search.time_limit {
        Some(limit) => budget.or(Stop::time(limit)),
        None => budget,
    };
    let total = (args.method == Method::Default).then_some(Trainer::EVALUATIONS);
    let progress = console.progress("evolving", total);
    let observe = |generation: &Generation| {
        progress.set_position(generation.evaluations());
        progress.set_message(format!("best fitness {:.3}", generation.best()));
    };
    let mut classic = match args.method {
        Method::Classic => Classic::new(),
        Method::ClassicLabelled => Classic::labelled(),
        Method::Default => {
            let trainer = Trainer::new()
                .seed(seed)
                .threads(threads)
                .evolve(!args.no_evolution);
            let trainer = trainer.stop(within_limit(Stop::evaluations(Trainer::EVALUATIONS)));
            return Ok(trainer.train_observed(set, observe)?);
        }
    };
    if let Some(topic) = &args.topic {
        classic = classic.topic(topic);
    }
    let classic = classic
        .seed(seed)
        .threads(threads)
        .stop(within_limit(Stop::generations(Classic::GENERATIONS)));
    Ok(classic.train_observed(set, observe)?)
}

fn describe(model: &Model, console: &Console) -> Result<()> {
    let summary = model.summary();
    for (which, score) in [
        ("without", summary.without_evolution()),
        ("with", summary.with_evolution()),
    ] {
        if let Some(score) = score {
            console.note(format_args!(
                "held out, {which} evolution: macro-F1 {:.3}, accuracy {:.3}, log loss {:.3}",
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
            console.note(format_args!(
                "{label}{}: {}",
                category.unwrap_or_default(),
                features.join(", ")
            ));
        }
    }
    Ok(())
}
