//! The report on a model: how it evolved, and what weighs most in it.

use ga_classifier::{Generation, Model};
use maud::{Markup, html};

use super::chart::Chart;
use super::layout::{bars, clipped, counts, figures};
use crate::error::Result;

const FEATURES_SHOWN: usize = 12;
const TERMS_SHOWN: usize = 10;

pub fn describe(model: &Model) -> Result<Markup> {
    let summary = model.summary();
    let history = summary.history();
    let line = |height: fn(&Generation) -> f64| history.iter().map(height).collect();
    let chart = Chart {
        across: "generation",
        up: "fitness",
        is_count: false,
        lines: vec![
            ("best", line(Generation::best)),
            ("mean", line(Generation::mean)),
        ],
    };
    let held_out: Vec<[String; 4]> = [
        ("without evolution", summary.without_evolution()),
        ("with evolution", summary.with_evolution()),
        (
            "with links, of the pages that have neighbours",
            summary.with_links(),
        ),
    ]
    .into_iter()
    .filter_map(|(name, score)| {
        let [f1, accuracy, loss] = [score?.macro_f1(), score?.accuracy(), score?.log_loss()]
            .map(|figure| format!("{figure:.3}"));
        Some([name.to_owned(), f1, accuracy, loss])
    })
    .collect();
    let groups = model.group_weights().into_iter();
    let mut groups: Vec<_> = groups
        .map(|(name, weight)| (name.to_owned(), weight))
        .collect();
    groups.sort_by(|a, b| b.1.total_cmp(&a.1));
    Ok(html! {
        (figures(&[
            ("training pages", summary.pages().to_string()),
            ("labels", model.labels().len().to_string()),
            ("evaluations", history.last().map_or(0, Generation::evaluations).to_string()),
        ]))
        @if !held_out.is_empty() {
            h2 { "On held-out pages" }
            (counts(["model", "macro-F1", "accuracy", "log loss"], held_out))
            p.aside { "Evolution was tuned on these pages, so new ones may score lower." }
        }
        h2 { "Fitness by generation" }
        @if history.is_empty() { p { "This model was not evolved." } }
        (chart.draw()?)
        h2 { "Heaviest features" }
        div.columns { @for label in model.labels() { (describe_label(model, label)?) } }
        @if !groups.is_empty() {
            h2 { "Weights of the feature groups" }
            p.aside { "1 is neutral, and 0 drops a group." }
            (bars(&groups))
        }
    })
}

fn describe_label(model: &Model, label: &str) -> Result<Markup> {
    let features: Vec<_> = (model.heaviest_features(label, FEATURES_SHOWN)?.iter())
        .map(|feature| (clipped(&feature.to_string()), feature.weight()))
        .collect();
    let terms = model.best_terms(label)?;
    let terms = terms[..terms.len().min(TERMS_SHOWN)].join(", ");
    Ok(html! {
        section {
            h3 { (label) }
            @if let Some(category) = model.category(label) { p { "Category: " (category) } }
            @if features.is_empty() { p.aside { "The pages that get no other label." } }
            (bars(&features))
            @if !terms.is_empty() { p.aside { "Search terms: " (terms) } }
        }
    })
}
