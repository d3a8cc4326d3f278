//! `evoforage learn`: examples in, patterns out.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use anyhow::{Result, anyhow, bail};
use regex_compose::regex_evolve::ladder::Ladder;
use regex_compose::regex_evolve::{self, Alphabet, Dialect, Example, Learner, Pattern, Progress};
use regex_compose::{Field, View, Wrapper, WrapperLearner};

use crate::console::{Console, printable};
use crate::search::SearchArgs;
use crate::{examples, files, wrappers};

const MISTAKES_SHOWN: usize = 10;

/// Evolve a regex for each label in the examples
///
/// Prints one pattern a line, in the order in which the labels first appear. Progress, precision,
/// recall and mistakes go to standard error. Ctrl-C keeps the best so far.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  evoforage learn marked.jsonl -o wrapper.json
  evoforage learn --match good.txt --reject bad.txt --dialect python
  evoforage learn values.csv --pages saved-pages/ -o wrapper.json")]
pub struct Args {
    /// doccano JSON lines or a text,value table; with --pages, a page,field,value table
    #[arg(required_unless_present = "match", conflicts_with_all = ["match", "reject"])]
    examples: Option<PathBuf>,

    /// Whole strings that the pattern must match, one a line
    #[arg(long = "match", id = "match", value_name = "FILE")]
    accept: Option<PathBuf>,

    /// Whole strings that it must not match
    #[arg(long, value_name = "FILE", requires = "match")]
    reject: Option<PathBuf>,

    /// The pages that the values were copied off: files, folders, WARC files or crawl folders
    #[arg(long, num_args = 1.., conflicts_with = "match")]
    pages: Vec<PathBuf>,

    /// What of a page the fields read [default: whichever suits each]
    #[arg(long, value_name = "VIEW", ignore_case = true)]
    from: Option<ViewName>,

    /// Save the patterns as a wrapper, for extract and crawl
    #[arg(long, short, value_name = "WRAPPER")]
    output: Option<PathBuf>,

    /// The regex syntax to print
    #[arg(long, default_value = "rust", ignore_case = true, value_parser = wrappers::dialect_parser())]
    dialect: Dialect,

    /// How to search
    #[arg(long, default_value = "default", ignore_case = true)]
    method: Method,

    /// Regex atoms to build patterns of, one a line
    #[arg(long, value_name = "FILE")]
    alphabet: Option<PathBuf>,

    /// How many candidates each search may try
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    evaluations: Option<u64>,

    #[command(flatten)]
    search: SearchArgs,
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
enum ViewName {
    /// The visible text
    Text,
    /// The HTML source
    Html,
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
enum Method {
    /// Evolve trees over the whole grammar
    Default,
    /// The published ladder: islands of ever longer strings of atoms
    Classic,
}

pub fn run(args: &Args, console: &Console) -> Result<()> {
    let wrapper = evolve(args, console)?;
    // Each is tried even if the other fails, so that the search is not lost.
    let saved = save(args, &wrapper);
    let mut output = console.output();
    let printed = (wrapper.fields().iter())
        .try_for_each(|field| {
            writeln!(
                output,
                "{}",
                field.matcher().pattern().to_dialect(args.dialect)
            )
        })
        .and_then(|()| output.flush());
    saved?;
    Ok(printed?)
}

fn save(args: &Args, wrapper: &Wrapper) -> Result<()> {
    Ok(args.output.iter().try_for_each(|path| wrapper.save(path))?)
}

fn evolve(args: &Args, console: &Console) -> Result<Wrapper> {
    if let Some(output) = &args.output {
        files::check_output(
            output,
            [&args.examples, &args.accept, &args.reject, &args.alphabet]
                .into_iter()
                .flatten(),
        )?;
    }
    let view = args.from.map(|name| match name {
        ViewName::Text => View::Text,
        ViewName::Html => View::Html,
    });
    let alphabet = args.alphabet.as_deref().map(read_alphabet).transpose()?;
    let mut search = Search {
        args,
        console,
        alphabet,
        interrupt: None,
        deadline: None,
    };
    let mut learner = WrapperLearner::new()
        .view(view)
        .search(|field, examples| search.run(field, examples));
    let wrapper = match (&args.examples, &args.accept) {
        (Some(path), _) if !args.pages.is_empty() => from_pages(&mut learner, path, args, console)?,
        (Some(path), _) => learner.learn(&examples::read_marked(path)?)?,
        (None, Some(accept)) => {
            learner.learn(&examples::read_lists(accept, args.reject.as_deref())?)?
        }
        (None, None) => bail!("no examples were given"),
    };
    if console.was_interrupted() {
        console.warn("interrupted: these are the best patterns so far");
    }
    wrapper
        .fields()
        .iter()
        .for_each(|field| report(field, args, console));
    Ok(wrapper)
}

fn read_alphabet(path: &Path) -> Result<Alphabet> {
    Alphabet::parse(&files::read_text(path)?).map_err(|error| match error {
        regex_evolve::Error::BadAtom { .. } => anyhow!("{}, {error}", files::name(path)),
        other => anyhow!("{}: {other}", files::name(path)),
    })
}

fn from_pages(
    learner: &mut WrapperLearner<'_>,
    path: &Path,
    args: &Args,
    console: &Console,
) -> Result<Wrapper> {
    let copied = examples::read_copied(path, &args.pages, console)?;
    let documents: Vec<_> = copied.pages.iter().map(wrappers::document).collect();
    let wrapper = learner
        .learn_from_pages(&documents, &copied.values)
        .map_err(|error| examples::in_file(path, error))?;
    let records: usize = documents
        .iter()
        .map(|document| wrapper.extract(document).records().len())
        .sum();
    console.note(format_args!(
        "{} copied values gave {records} records; the figures below count the values that stand like them too",
        copied.values.len()
    ));
    Ok(wrapper)
}

/// Runs the searches, which share one Ctrl-C and one time limit.
struct Search<'a> {
    args: &'a Args,
    console: &'a Console,
    alphabet: Option<Alphabet>,
    /// Taken at the first search: before it, there is nothing to keep.
    interrupt: Option<crate::console::InterruptGuard>,
    deadline: Option<Instant>,
}

impl Search<'_> {
    fn run(&mut self, field: &str, examples: &[Example]) -> Result<Pattern, regex_evolve::Error> {
        let Self { args, console, .. } = *self;
        let cancel: Arc<AtomicBool> = self
            .interrupt
            .get_or_insert_with(|| console.catch_interrupt())
            .flag();
        let bar = console.progress(field, Some(1));
        let show = |progress: &Progress| {
            bar.set_length(progress.budget());
            bar.set_position(progress.evaluations());
            if !bar.is_hidden() {
                let pattern = printable(&progress.pattern().to_dialect(args.dialect));
                bar.set_message(format!("F {:.3}  {pattern}", progress.score().f1()));
            }
        };
        let mut learner = Learner::new()
            .seed(args.search.seed)
            .threads(args.search.threads())
            .cancel_flag(cancel)
            .on_progress(show);
        if let Some(evaluations) = args.evaluations {
            learner = learner.evaluations(evaluations);
        }
        if let Some(limit) = args.search.time_limit {
            let deadline = self.deadline.get_or_insert_with(|| Instant::now() + limit);
            learner = learner.time_limit(deadline.saturating_duration_since(Instant::now()));
        }
        let outcome = match (args.method, self.alphabet.clone()) {
            (Method::Default, None) => learner.learn(examples),
            (Method::Default, Some(alphabet)) => learner.alphabet(alphabet).learn(examples),
            (Method::Classic, alphabet) => learner.learn_ladder(
                examples,
                &alphabet.as_ref().map_or_else(Ladder::default, Ladder::new),
            ),
        };
        Ok(outcome?.pattern().clone())
    }
}

fn report(field: &Field, args: &Args, console: &Console) {
    let Some(training) = field.training() else {
        return;
    };
    let reads = match field.matcher().view() {
        View::Html => " (from HTML source)",
        _ => "",
    };
    let score = training.score();
    console.note(format_args!(
        "{}{reads}: {}",
        field.name(),
        wrappers::describe(score)
    ));
    for (host, matcher) in field.hosts() {
        console.note(format_args!(
            "  on {host}, from {}: {}",
            matcher.view(),
            matcher.pattern().to_dialect(args.dialect)
        ));
    }
    for mistake in training.mistakes().take(MISTAKES_SHOWN) {
        console.note(format_args!("  {}", wrappers::describe_mistake(mistake)));
    }
    let mistakes = score.found() + score.wanted() - 2 * score.correct();
    if mistakes > MISTAKES_SHOWN {
        console.note(format_args!(
            "  and {} more; `evoforage evaluate` lists all",
            mistakes - MISTAKES_SHOWN
        ));
    }
}
