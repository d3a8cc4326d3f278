//! Learns a wrapper of selectors from copied records.

use std::num::NonZeroU64;
use std::path::Path;

use indexmap::IndexMap;
use page_wrapper::{Learner, Outcome, Wrapper};

use super::Options;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::examples::Copied;
use crate::options::set;
use crate::types::{self, Unconverted};
use crate::{review, wrappers};

/// `path` is the file of the examples.
pub fn learn(
    options: &Options,
    copied: &Copied,
    path: &Path,
    context: &Context,
) -> Result<Wrapper> {
    types::check(&options.r#type, &copied.fields())?;
    let evaluations = options
        .evaluations
        .map(NonZeroU64::get)
        .or(options.no_search.then_some(0));
    let learner = set(
        Learner::new().seed(options.search.seed),
        evaluations,
        Learner::evaluations,
    );
    let learner = set(learner, options.search.time_limit, Learner::time_limit);
    let outcome = evolve(learner, copied, path, context)?;
    if context.is_cancelled() {
        context.warn("interrupted: these are the best selectors so far");
    }
    for (key, selector) in wrappers::frame(outcome.wrapper())
        .into_iter()
        .filter(|(key, _)| *key != "landmark")
    {
        context.note(format_args!("{key}: {selector}"));
    }
    review::tell(outcome.review(), copied, path, context);
    let mut wrapper = outcome.into_wrapper();
    if !options.r#type.is_empty() {
        let mut values = IndexMap::new();
        copied
            .pages
            .iter()
            .try_for_each(|page| types::add_values(&mut values, &wrapper, page))?;
        wrapper = types::apply(wrapper, &options.r#type, &values)?;
        Unconverted::of(&wrapper, &values).warn(&wrapper, context);
    }
    Ok(wrapper)
}

/// Runs a learner with the context's progress and cancellation.
pub fn evolve(
    learner: Learner<'static>,
    copied: &Copied,
    path: &Path,
    context: &Context,
) -> Result<Outcome> {
    let (_graceful, task) = (context.stop_gracefully(), context.task("evolving"));
    let mut learner = learner
        .cancel_flag(context.cancel_flag())
        .on_progress(move |progress| {
            task.update(progress.done as u64, Some(progress.total as u64), || {
                progress.field.to_owned()
            });
        });
    learner
        .learn(&copied.pages, &copied.examples)
        .map_err(|error| match error {
            page_wrapper::Error::NotOnPage { example, .. } => {
                not_on_page(error, &copied.pages[copied.examples[example].page()])
                    .at(path, copied.lines[example])
            }
            other => Error::from(other).in_file(path),
        })
}

fn not_on_page(error: page_wrapper::Error, page: &page_features::Page) -> Error {
    match page.needs_rendering() {
        true => Error::input(format!(
            "{error}; the page is filled by scripts, so fetch it with --render always"
        )),
        false => error.into(),
    }
}
