//! `evoforage evaluate` for a wrapper: each field's figures and mistakes.

use std::io::Write;

use page_wrapper::Wrapper;
use regex_compose::Evaluation;
use regex_compose::regex_evolve::Score;

use crate::context::Context;
use crate::error::Result;
use crate::output::{Output, printable};
use crate::wrappers;

/// The figures of a field, or of whole records.
#[derive(Debug)]
pub struct Scored {
    /// `None` for whole records.
    pub field: Option<String>,
    pub score: Score,
    pub mistakes: Vec<String>,
}

pub fn scored(results: Vec<(&str, Evaluation)>) -> Vec<Scored> {
    let scored = |(field, evaluation): (&str, Evaluation)| Scored {
        field: Some(field.to_owned()),
        score: evaluation.score(),
        mistakes: evaluation
            .mistakes()
            .map(wrappers::describe_mistake)
            .collect(),
    };
    results.into_iter().map(scored).collect()
}

pub fn print(
    wrapper: &Wrapper,
    results: &[Scored],
    context: &Context,
    out: &mut dyn Write,
) -> Result<()> {
    for column in wrapper.columns() {
        if results
            .iter()
            .all(|scored| scored.field.as_ref() != Some(&column))
        {
            context.warn(format_args!(
                "the examples have no label `{column}`, so that field is left out"
            ));
        }
    }
    let name = |scored: &Scored| {
        scored
            .field
            .as_deref()
            .map_or("(records)".into(), printable)
    };
    let (fields, whole): (Vec<&Scored>, Vec<&Scored>) =
        results.iter().partition(|scored| scored.field.is_some());
    let mut rows: Vec<(String, Score)> = fields
        .iter()
        .map(|scored| (name(scored), scored.score))
        .collect();
    if rows.len() > 1 {
        rows.push((
            "(pooled)".into(),
            rows.iter().map(|(_, score)| *score).sum(),
        ));
    }
    rows.extend(whole.iter().map(|scored| (name(scored), scored.score)));
    let width = rows
        .iter()
        .map(|(name, _)| name.chars().count())
        .fold("field".len(), usize::max);
    let mut output = Output::new(out);
    writeln!(
        output,
        "{:width$}  precision  recall     F1  correct   found  wanted",
        "field"
    )?;
    for (name, score) in rows {
        let (precision, recall, f1) = (score.precision(), score.recall(), score.f1());
        let (correct, found, wanted) = (score.correct(), score.found(), score.wanted());
        writeln!(
            output,
            "{name:width$}  {precision:9.3}  {recall:6.3}  {f1:5.3}  {correct:7}  {found:6}  {wanted:6}"
        )?;
    }
    for scored in results.iter().filter(|scored| !scored.mistakes.is_empty()) {
        writeln!(output, "\nmistakes of {}:", name(scored))?;
        for mistake in &scored.mistakes {
            writeln!(output, "  {}", printable(mistake))?;
        }
    }
    Ok(output.flush()?)
}
