//! Learns a wrapper from examples.

use std::io::Write;
use std::num::NonZeroU64;
use std::path::{Path, PathBuf};

use std::time::Instant;

use regex_compose::regex_evolve::ladder::Ladder;
use regex_compose::regex_evolve::{self, Alphabet, Dialect, Example, Learner, Pattern, Progress};
use regex_compose::{Document, Field, View, Wrapper, WrapperLearner};

use crate::context::{Context, GracefulStop};
use crate::error::{Error, ErrorKind, Result};
use crate::options::{Keys, choices, options};
use crate::output::Output;
use crate::search::SearchOptions;
use crate::{examples, files, wrappers};

const MISTAKES_SHOWN: usize = 10;

options! {
    /// Evolve a regex for each label in the examples
    ///
    /// Prints one pattern a line, in the order in which the labels first appear. Progress, precision,
    /// recall and mistakes go to standard error. Ctrl-C keeps the best so far.
    #[command(after_help = "Examples:
  evoforage learn marked.jsonl -o wrapper.json
  evoforage learn --match good.txt --reject bad.txt --dialect python
  evoforage learn values.csv --pages saved-pages/ -o wrapper.json")]
    pub struct Options {
        /// doccano JSON lines or a text,value table; with --pages, a page,field,value table
        #[required_unless(r#match)]
        #[excludes(r#match, reject)]
        examples: Option<PathBuf>,

        /// Whole strings that the pattern must match, one a line
        #[arg(long, value_name = "FILE")]
        r#match: Option<PathBuf>,

        /// Whole strings that it must not match
        #[arg(long, value_name = "FILE")]
        #[needs(r#match)]
        reject: Option<PathBuf>,

        /// The pages that the values were copied off: files, folders, WARC files or crawl folders
        #[arg(long, num_args = 1..)]
        #[excludes(r#match)]
        pages: Vec<PathBuf>,

        /// What of a page the fields read [default: whichever suits each]
        #[arg(long, value_name = "VIEW", ignore_case = true)]
        from: Option<ViewName>,

        /// Save the patterns as a wrapper, for extract and crawl
        #[arg(long, short, value_name = "WRAPPER")]
        output: Option<PathBuf>,

        /// The regex syntax to print
        #[arg(long, ignore_case = true, value_parser = crate::options::dialect_parser())]
        dialect: Dialect = "rust",

        /// How to search
        #[arg(long, ignore_case = true)]
        method: Method = "default",

        /// Regex atoms to build patterns of, one a line
        #[arg(long, value_name = "FILE")]
        alphabet: Option<PathBuf>,

        /// How many candidates each search may try
        #[arg(long, value_name = "N")]
        evaluations: Option<NonZeroU64>,

        /// The search's seed, threads and time.
        #[command(flatten)]
        search: SearchOptions,
    }
}

choices! {
    /// What of a page a regex reads.
    pub enum ViewName {
        /// The visible text
        Text = "text",
        /// The HTML source
        Html = "html",
    }
}

choices! {
    /// The default method, or a published one.
    pub enum Method {
        /// Evolve trees over the whole grammar
        Default = "default",
        /// The published ladder: islands of ever longer strings of atoms
        Classic = "classic",
    }
}

impl Options {
    /// Learns the wrapper, saves it if `output` is set, and writes its patterns. If the context is
    /// cancelled, the wrapper is the best so far.
    ///
    /// # Errors
    ///
    /// If the examples are unreadable or contradict each other, or saving or writing fails.
    pub fn run(&self, context: &Context, out: &mut dyn Write) -> Result<Wrapper> {
        self.check_rules()?;
        let wrapper = evolve(self, context)?;
        // Each is tried even if the other fails, so that the search is not lost.
        let saved = save(self, &wrapper);
        let mut output = Output::new(out);
        let printed = (wrapper.fields().iter())
            .try_for_each(|field| {
                writeln!(
                    output,
                    "{}",
                    field.matcher().pattern().to_dialect(self.dialect)
                )
            })
            .and_then(|()| output.flush());
        saved?;
        printed?;
        Ok(wrapper)
    }
}

fn save(options: &Options, wrapper: &Wrapper) -> Result<()> {
    Ok(options
        .output
        .iter()
        .try_for_each(|path| wrapper.save(path))?)
}

fn evolve(options: &Options, context: &Context) -> Result<Wrapper> {
    if let Some(output) = &options.output {
        files::check_saved_output(
            output,
            [
                &options.examples,
                &options.r#match,
                &options.reject,
                &options.alphabet,
            ]
            .into_iter()
            .flatten(),
        )?;
    }
    let view = options.from.map(|name| match name {
        ViewName::Text => View::Text,
        ViewName::Html => View::Html,
    });
    let alphabet = options.alphabet.as_deref().map(read_alphabet).transpose()?;
    let mut search = Search {
        options,
        context,
        alphabet,
        graceful: None,
        deadline: None,
    };
    let mut learner = WrapperLearner::new()
        .view(view)
        .search(|field, examples| search.run(field, examples));
    let wrapper = match (&options.examples, &options.r#match) {
        (Some(path), _) if !options.pages.is_empty() => {
            from_pages(&mut learner, path, options, context)?
        }
        (Some(path), _) => learner.learn(&examples::read_marked(path, context)?)?,
        (None, Some(accept)) => {
            learner.learn(&examples::read_lists(accept, options.reject.as_deref())?)?
        }
        (None, None) => return Err(Error::input("no examples were given")),
    };
    if context.is_cancelled() {
        context.warn("interrupted: these are the best patterns so far");
    }
    wrapper
        .fields()
        .iter()
        .for_each(|field| report(field, options, context));
    Ok(wrapper)
}

fn read_alphabet(path: &Path) -> Result<Alphabet> {
    Alphabet::parse(&files::read_text(path)?).map_err(|error| match error {
        regex_evolve::Error::BadAtom { line, .. } => {
            Error::caused_by(ErrorKind::Input, error).quoting_line(path, line)
        }
        other => Error::caused_by(ErrorKind::Input, other).in_file(path),
    })
}

fn from_pages(
    learner: &mut WrapperLearner<'_>,
    path: &Path,
    options: &Options,
    context: &Context,
) -> Result<Wrapper> {
    let copied = examples::read_copied(path, &options.pages, context)?;
    let documents: Vec<_> = copied.pages.iter().map(Document::from_page).collect();
    let wrapper = learner
        .learn_from_pages(&documents, &copied.values)
        .map_err(|error| wrappers::in_file(path, error))?;
    let records: usize = documents
        .iter()
        .map(|document| wrapper.extract(document).records().len())
        .sum();
    context.note(format_args!(
        "{} copied values gave {records} records; the figures below count the values that stand like them too",
        copied.values.len()
    ));
    Ok(wrapper)
}

/// Runs the searches, which share one Ctrl-C and one time limit.
struct Search<'a> {
    options: &'a Options,
    context: &'a Context,
    alphabet: Option<Alphabet>,
    /// Taken at the first search: before it, there is nothing to keep.
    graceful: Option<GracefulStop>,
    deadline: Option<Instant>,
}

impl Search<'_> {
    fn run(&mut self, field: &str, examples: &[Example]) -> Result<Pattern, regex_evolve::Error> {
        let Self {
            options, context, ..
        } = *self;
        self.graceful
            .get_or_insert_with(|| context.stop_gracefully());
        let task = context.task(field);
        let show = |progress: &Progress| {
            task.update(progress.evaluations(), Some(progress.budget()), || {
                let pattern = progress.pattern().to_dialect(options.dialect);
                format!("F {:.3}  {pattern}", progress.score().f1())
            });
        };
        let mut learner = Learner::new()
            .seed(options.search.seed)
            .threads(options.search.threads())
            .cancel_flag(context.cancel_flag())
            .on_progress(show);
        if let Some(evaluations) = options.evaluations {
            learner = learner.evaluations(evaluations.get());
        }
        if let Some(limit) = options.search.time_limit {
            let deadline = self.deadline.get_or_insert_with(|| Instant::now() + limit);
            learner = learner.time_limit(deadline.saturating_duration_since(Instant::now()));
        }
        let outcome = match (options.method, self.alphabet.clone()) {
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

fn report(field: &Field, options: &Options, context: &Context) {
    let Some(training) = field.training() else {
        return;
    };
    let reads = match field.matcher().view() {
        View::Html => " (from HTML source)",
        _ => "",
    };
    let score = training.score();
    context.note(format_args!(
        "{}{reads}: {}",
        field.name(),
        wrappers::describe(score)
    ));
    for (host, matcher) in field.hosts() {
        context.note(format_args!(
            "  on {host}, from {}: {}",
            matcher.view(),
            matcher.pattern().to_dialect(options.dialect)
        ));
    }
    for mistake in training.mistakes().take(MISTAKES_SHOWN) {
        context.note(format_args!("  {}", wrappers::describe_mistake(mistake)));
    }
    let mistakes = score.found() + score.wanted() - 2 * score.correct();
    if mistakes > MISTAKES_SHOWN {
        context.note(format_args!(
            "  and {} more; `evoforage evaluate` lists all",
            mistakes - MISTAKES_SHOWN
        ));
    }
}
