//! `evoforage evaluate` for a wrapper: each field's figures and mistakes.

use std::io::Write;

use regex_compose::regex_evolve::Score;
use regex_compose::{Evaluation, Wrapper};

use crate::context::Context;
use crate::error::Result;
use crate::output::{Output, printable};
use crate::wrappers;

pub fn print(
    wrapper: &Wrapper,
    results: &[(&str, Evaluation)],
    context: &Context,
    out: &mut dyn Write,
) -> Result<()> {
    for field in wrapper
        .fields()
        .iter()
        .filter(|field| results.iter().all(|(name, _)| *name != field.name()))
    {
        context.warn(format_args!(
            "the examples have no label `{}`, so that field is left out",
            field.name()
        ));
    }
    let mut rows: Vec<(String, Score)> = results
        .iter()
        .map(|(name, evaluation)| (printable(name), evaluation.score()))
        .collect();
    if rows.len() > 1 {
        rows.push((
            "(pooled)".into(),
            rows.iter().map(|(_, score)| *score).sum(),
        ));
    }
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
    for (name, evaluation) in results
        .iter()
        .filter(|(_, evaluation)| evaluation.mistakes().next().is_some())
    {
        writeln!(output, "\nmistakes of {}:", printable(name))?;
        for mistake in evaluation.mistakes() {
            writeln!(
                output,
                "  {}",
                printable(&wrappers::describe_mistake(mistake))
            )?;
        }
    }
    Ok(output.flush()?)
}
