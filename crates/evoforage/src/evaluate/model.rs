//! `evoforage evaluate` for a model: its figures, its confusion matrix and its mistakes.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use ga_classifier::{Confusion, Model};

use crate::context::Context;
use crate::error::{Error, Result};
use crate::labels::Labels;
use crate::output::{Output, printable};
use crate::{models, pages};

struct Verdict {
    url: String,
    truth: String,
    predicted: String,
    probability: f64,
}

pub fn run(
    model: &Path,
    pages: &[PathBuf],
    labels: &[PathBuf],
    context: &Context,
    out: &mut dyn Write,
) -> Result<()> {
    let model = models::load(model)?;
    let labels = Labels::read(labels, context)?;
    let mut tally = labels.tally();
    let mut confusion = Confusion::new();
    let mut mistakes = Vec::new();
    pages::for_each(
        pages,
        context,
        |input| {
            let found = labels.of(&input);
            let verdict = found.label.as_deref().map(|truth| {
                let prediction = model.classify(&input.page);
                Verdict {
                    url: input.page.url().to_string(),
                    truth: as_the_model_calls_it(&model, truth).to_owned(),
                    predicted: prediction.label().to_owned(),
                    probability: prediction
                        .probabilities()
                        .iter()
                        .copied()
                        .fold(0.0, f64::max),
                }
            });
            (found, verdict)
        },
        |(found, verdict)| {
            tally.add(&found);
            if let Some(verdict) = verdict {
                confusion.add(&verdict.truth, &verdict.predicted);
                mistakes.extend((verdict.truth != verdict.predicted).then_some(verdict));
            }
            Ok(())
        },
    )?;
    tally.check(context)?;
    check_labels(&model, &confusion, context)?;
    mistakes.sort_by(|a, b| b.probability.total_cmp(&a.probability));

    let mut output = Output::new(out);
    write_figures(&mut output, &confusion)?;
    write_matrix(&mut output, &confusion)?;
    write_mistakes(&mut output, &mistakes)?;
    Ok(output.flush()?)
}

/// For a classic model of one topic, the topic and the label of all the rest.
fn topic_and_rest(model: &Model) -> Option<(&str, &str)> {
    match model.labels() {
        [rest, topic] if model.category(topic).is_some() && model.category(rest).is_none() => {
            Some((topic, rest))
        }
        _ => None,
    }
}

fn as_the_model_calls_it<'a>(model: &'a Model, truth: &'a str) -> &'a str {
    match model.label_index(truth) {
        Ok(index) => &model.labels()[index],
        Err(_) => topic_and_rest(model).map_or(truth, |(_, rest)| rest),
    }
}

fn check_labels(model: &Model, confusion: &Confusion, context: &Context) -> Result<()> {
    if let Some((topic, _)) =
        topic_and_rest(model).filter(|(topic, _)| confusion.score(topic).pages() == 0)
    {
        context.warn(format_args!("no page is labelled {topic:?}, which is the model's topic; train with --topic LABEL to name it"));
    }
    let true_labels = confusion
        .labels()
        .filter(|label| confusion.score(label).pages() > 0);
    let (known, unknown): (Vec<_>, Vec<_>) =
        true_labels.partition(|label| model.label_index(label).is_ok());
    if known.is_empty() {
        return Err(Error::input(format!(
            "the pages' labels ({}) are none of the model's ({})",
            unknown.join(", "),
            model.labels().join(", ")
        )));
    }
    if !unknown.is_empty() {
        context.warn(format_args!(
            "the model does not have these labels: {}",
            unknown.join(", ")
        ));
    }
    Ok(())
}

fn label_width(confusion: &Confusion) -> usize {
    let widths = confusion
        .labels()
        .map(|label| printable(label).chars().count());
    widths.fold("label".len(), usize::max)
}

fn write_figures(out: &mut impl Write, confusion: &Confusion) -> io::Result<()> {
    let width = label_width(confusion);
    writeln!(out, "{:width$}  precision  recall     F1   pages", "label")?;
    for label in confusion.labels() {
        let score = confusion.score(label);
        writeln!(
            out,
            "{:width$}  {:9.3}  {:6.3}  {:5.3}  {:6}",
            printable(label),
            score.precision(),
            score.recall(),
            score.f1(),
            score.pages()
        )?;
    }
    writeln!(
        out,
        "\nmacro-F1 {:.3}, accuracy {:.3} on {} pages",
        confusion.macro_f1(),
        confusion.accuracy(),
        confusion.pages()
    )
}

fn write_matrix(out: &mut impl Write, confusion: &Confusion) -> io::Result<()> {
    let width = label_width(confusion);
    let digits = confusion.pages().to_string().len();
    writeln!(
        out,
        "\nConfusion matrix (a row for each true label, a column for each predicted one):"
    )?;
    write!(out, "{:width$}", "")?;
    for label in confusion.labels() {
        write!(out, "  {:>digits$}", printable(label))?;
    }
    for truth in confusion.labels() {
        write!(out, "\n{:width$}", printable(truth))?;
        for predicted in confusion.labels() {
            let column = printable(predicted).chars().count().max(digits);
            write!(out, "  {:column$}", confusion.count(truth, predicted))?;
        }
    }
    writeln!(out)
}

fn write_mistakes(out: &mut impl Write, mistakes: &[Verdict]) -> io::Result<()> {
    if mistakes.is_empty() {
        return writeln!(out, "\nNo mistakes.");
    }
    writeln!(
        out,
        "\nMistakes ({}), the most confident first:",
        mistakes.len()
    )?;
    for Verdict {
        url,
        truth,
        predicted,
        probability,
    } in mistakes
    {
        let (truth, predicted) = (printable(truth), printable(predicted));
        writeln!(
            out,
            "{url}  is {truth}, said {predicted} ({probability:.2})"
        )?;
    }
    Ok(())
}
