//! Learns a wrapper of regexes.

use std::path::Path;
use std::time::Instant;

use page_wrapper::Review;
use regex_compose::regex_evolve::ladder::Ladder;
use regex_compose::regex_evolve::{self, Alphabet, Example, Learner, Pattern, Progress};
use regex_compose::{Annotations, Document, Evaluation, Field, View, Wrapper, WrapperLearner};

use super::{Method, Options, ViewName};
use crate::context::{Context, GracefulStop};
use crate::error::{Error, ErrorKind, Result};
use crate::examples::Copied;
use crate::{files, review, wrappers};

const MISTAKES_SHOWN: usize = 10;

pub fn from_marks(
    options: &Options,
    marks: &Annotations,
    context: &Context,
) -> Result<page_wrapper::Wrapper> {
    let wrapper = evolve(options, context, |learner| Ok(learner.learn(marks)?))?;
    wrapper
        .fields()
        .iter()
        .for_each(|field| report(field, context));
    if marks.marks_whole_lines() {
        context.note("the examples mark the same fields in order: with --line, one pattern gives one record a line");
    }
    Ok(wrapper.into())
}

/// `path` is the file of the examples.
pub fn from_pages(
    options: &Options,
    mut copied: Copied,
    path: &Path,
    context: &Context,
) -> Result<page_wrapper::Wrapper> {
    let documents: Vec<_> = copied
        .named_pages()
        .iter()
        .map(Document::from_page)
        .collect();
    let learned = evolve(options, context, |learner| {
        learner
            .learn_from_pages(&documents, &copied.values)
            .map_err(|error| wrappers::in_file(path, error))
    })?;
    // The learner scored itself on values that it had guessed, so those figures are not kept.
    let unscored = |field: &Field| {
        let plain = Field::new(field.name(), field.matcher().clone());
        field.hosts().fold(plain, |field, (host, matcher)| {
            field.host(host, matcher.clone())
        })
    };
    let wrapper = page_wrapper::Wrapper::from(Wrapper::new(learned.fields().iter().map(unscored))?);
    for field in learned.fields() {
        if field.matcher().view() == View::Html {
            context.note(format_args!("{} reads HTML source", field.name()));
        }
        for (host, matcher) in field.hosts() {
            let pattern = matcher.pattern().to_dialect(options.dialect);
            context.note(format_args!(
                "{} on {host}, from {}: {pattern}",
                field.name(),
                matcher.view()
            ));
        }
    }
    split_lists(&mut copied);
    review::tell(
        &Review::new(&wrapper, &copied.pages, &copied.examples)?,
        &copied,
        path,
        context,
    );
    context.note("regexes cannot see a page's structure: for pages made from a template, add --selectors, or give the examples as records (url,field,field,…)");
    Ok(wrapper)
}

/// Regexes give no lists, so each further item is a row of its own.
fn split_lists(copied: &mut Copied) {
    for index in 0..copied.examples.len() {
        let whole = copied.examples[index].clone();
        let mut first = page_wrapper::Example::new(whole.page());
        for (field, value) in whole.record().iter() {
            let mut items = value.items();
            first = first.with(field, items.next().unwrap_or_default());
            copied.examples.extend(
                items.map(|item| page_wrapper::Example::new(whole.page()).with(field, item)),
            );
        }
        copied
            .lines
            .resize(copied.examples.len(), copied.lines[index]);
        copied.examples[index] = first;
    }
}

fn evolve(
    options: &Options,
    context: &Context,
    learn: impl FnOnce(&mut WrapperLearner<'_>) -> Result<Wrapper>,
) -> Result<Wrapper> {
    let view = options.from.map(|name| match name {
        ViewName::Text => View::Text,
        ViewName::Html => View::Html,
    });
    let alphabet = options.alphabet.as_deref().map(read_alphabet).transpose()?;
    let mut search = Search {
        options,
        context,
        alphabet,
        unmarked: options.unmarked_texts()?,
        graceful: None,
        deadline: None,
    };
    let wrapper = learn(
        &mut WrapperLearner::new()
            .view(view)
            .search(|field, examples| search.run(field, examples)),
    )?;
    if context.is_cancelled() {
        context.warn("interrupted: these are the best patterns so far");
    }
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

/// Runs the searches, which share one Ctrl-C and one time limit.
struct Search<'a> {
    options: &'a Options,
    context: &'a Context,
    alphabet: Option<Alphabet>,
    unmarked: Vec<String>,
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
            .unmarked(&self.unmarked)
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

fn report(field: &Field, context: &Context) {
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
    report_mistakes(training, context);
}

pub fn report_mistakes(training: &Evaluation, context: &Context) {
    for mistake in training.mistakes().take(MISTAKES_SHOWN) {
        context.note(format_args!("  {}", wrappers::describe_mistake(mistake)));
    }
    let mistakes = training.score().mistakes();
    if mistakes > MISTAKES_SHOWN {
        context.note(format_args!(
            "  and {} more; `evoforage evaluate` lists all",
            mistakes - MISTAKES_SHOWN
        ));
    }
}
