//! Learns one pattern for a whole line.

use std::path::Path;

use regex_compose::{Annotations, LineLearner};

use super::Options;
use super::regexes::report_mistakes;
use crate::context::Context;
use crate::error::Result;
use crate::wrappers::{self, Misfits};

/// `path` is the file of the examples.
pub fn learn(
    options: &Options,
    marks: &Annotations,
    path: &Path,
    context: &Context,
) -> Result<page_wrapper::Wrapper> {
    let unmarked = options.unmarked_texts()?;
    let lines = || {
        unmarked
            .iter()
            .flat_map(|text| text.lines())
            .filter(|line| !line.trim().is_empty())
    };
    let wrapper = (LineLearner::new().unmarked(lines()).learn(marks))
        .map_err(|error| wrappers::in_file(path, error))?;
    let mut results = wrapper.evaluate(marks)?;
    results.retain(|(_, evaluation)| evaluation.score().mistakes() > 0);
    if results.is_empty() {
        context.note(format_args!(
            "the pattern gets every example right ({})",
            marks.lines().len()
        ));
    } else {
        context.warn(
            "the pattern gets some examples wrong; lines of several formats need a wrapper each",
        );
    }
    for (name, evaluation) in &results {
        context.note(format_args!(
            "{name}: {}",
            wrappers::describe(evaluation.score())
        ));
        report_mistakes(evaluation, context);
    }
    wrappers::note_groups(&wrapper, context);
    let mut misfits = Misfits::default();
    lines().for_each(|line| misfits.add(None, line, wrapper.extract(line).is_some()));
    misfits.warn("the unmarked text", context);
    Ok(wrapper.into())
}
