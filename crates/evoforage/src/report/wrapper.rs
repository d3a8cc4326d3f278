//! The report on a wrapper: its patterns, with their matches and mistakes in the examples.

use maud::{Markup, html};
use regex_compose::{Evaluation, LineWrapper, Matcher, Verdict, Wrapper};

use super::layout::{clipped, figures, rest};

const MAX_EXCERPTS: usize = 200;

pub fn describe(wrapper: &Wrapper, results: Option<&[(&str, Evaluation)]>) -> Markup {
    html! {
        p {
            @if results.is_some() { "Shown on the given examples." }
            @else { "Shown on the examples that it was learned from." }
        }
        @for field in wrapper.fields() {
            h2 { (field.name()) }
            (describe_matcher(field.matcher(), None))
            @for (host, matcher) in field.hosts() { (describe_matcher(matcher, Some(host))) }
            @let evaluation = match &results {
                Some(results) => results.iter().find(|(name, _)| *name == field.name()).map(|(_, own)| own),
                None => field.training(),
            };
            @match evaluation {
                Some(evaluation) => (describe_evaluation(evaluation)),
                None => p.aside { "There are no examples for this pattern. Give some with " code { "--examples" } "." },
            }
        }
    }
}

pub fn describe_line(line: &LineWrapper, results: Option<&[(&str, Evaluation)]>) -> Markup {
    html! {
        p { "One pattern for the whole line, with a group for each field." }
        code.pattern { (line.as_str()) }
        @for (name, evaluation) in results.unwrap_or_default() {
            h2 { (name) }
            (describe_evaluation(evaluation))
        }
        @if results.is_none() { p.aside { "To see it at work, give examples with " code { "--examples" } "." } }
    }
}

fn describe_matcher(matcher: &Matcher, host: Option<&str>) -> Markup {
    html! {
        p.aside { "From the page's " (matcher.view()) @if let Some(host) = host { ", on " (host) } }
        code.pattern { (matcher.as_str()) }
    }
}

fn describe_evaluation(evaluation: &Evaluation) -> Markup {
    let score = evaluation.score();
    let mistakes = score.found() + score.wanted() - 2 * score.correct();
    let excerpts = evaluation.excerpts().iter();
    let correct = excerpts.filter(|excerpt| excerpt.verdict() == Verdict::Correct);
    let shown = || evaluation.mistakes().take(MAX_EXCERPTS);
    html! {
        (figures(&[
            ("precision", format!("{:.3}", score.precision())),
            ("recall", format!("{:.3}", score.recall())),
            ("found", format!("{} of {}", score.correct(), score.wanted())),
            ("wrongly taken", (score.found() - score.correct()).to_string()),
        ]))
        div.wide { table.list {
            @for excerpt in correct.chain(shown()) {
                @let (class, verdict) = match excerpt.verdict() {
                    Verdict::Correct => ("correct", "found"),
                    Verdict::Missed => ("missed", "missed"),
                    _ => ("spurious", "wrongly taken"),
                };
                tr {
                    td width="120" { (verdict) }
                    td.aside width="80" { @if let Some(line) = excerpt.line() { "line " (line) } }
                    td.excerpt { (excerpt.before()) mark class=(class) { (clipped(excerpt.value())) } (excerpt.after()) }
                }
            }
        } }
        (rest(shown().count(), mistakes, "evoforage evaluate"))
    }
}
