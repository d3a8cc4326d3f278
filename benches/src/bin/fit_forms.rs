//! Fits the form judge's weights, and measures the judge by cross-validation over sites.
//!
//! `fit_forms DATA [--write WEIGHTS.tsv] [--mistakes]`, where DATA holds `forms.jsonl`: one form a
//! line, with its `site`, `kind`, `query_fields` and `html`.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Parser;
use page_features::{Form, FormJudge, FormKind, FormVerdict, Method, Page, Url};
use serde::Deserialize;

const KINDS: usize = FormKind::ALL.len();
const FOLDS: usize = 10;
const STEPS: usize = 150;
/// A fact needs this many sites, so that no weight stands for one site's habits.
const MIN_SITES: usize = 3;
/// The pull towards zero. Single words get more: they carry over to other languages less well.
const CONCEPT_PENALTY: f32 = 0.5;
const WORD_PENALTY: f32 = 2.0;

#[derive(Parser)]
struct Args {
    /// The folder that holds forms.jsonl
    data: PathBuf,
    /// Fit on all the forms, and write the weights here
    #[arg(long)]
    write: Option<PathBuf>,
    /// List the forms that cross-validation gets wrong
    #[arg(long)]
    mistakes: bool,
}

#[derive(Deserialize)]
struct Line {
    site: String,
    kind: String,
    query_fields: Vec<Option<String>>,
    html: String,
}

struct Case {
    site: String,
    kind: FormKind,
    query_fields: Vec<String>,
    form: Form,
    facts: BTreeSet<String>,
}

impl Case {
    fn new(site: String, kind: FormKind, query_fields: Vec<String>, html: String) -> Result<Self> {
        let page = Page::from_html(Url::parse("https://example.org/")?, html)?;
        let form = page
            .forms()
            .into_iter()
            .next()
            .context("a line holds no form")?;
        Ok(Self {
            site,
            kind,
            query_fields,
            facts: form.evidence(),
            form,
        })
    }
}

type Weights<'a> = BTreeMap<&'a str, [f32; KINDS]>;

fn main() -> Result<()> {
    let args = Args::parse();
    let cases = read_cases(&args.data.join("forms.jsonl"))?;
    let invented = invented_cases()?;
    let sites: BTreeSet<&str> = cases.iter().map(|case| case.site.as_str()).collect();
    let folds: BTreeMap<&str, usize> = sites.iter().copied().zip((0..FOLDS).cycle()).collect();
    let mut judged = Vec::new();
    for fold in 0..FOLDS {
        let (test, mut train): (Vec<&Case>, Vec<&Case>) = cases
            .iter()
            .partition(|case| folds[case.site.as_str()] == fold);
        train.extend(&invented);
        let judge = judge_of(&fit(&train));
        judged.extend(test.into_iter().map(|case| (case, judge.judge(&case.form))));
    }
    println!(
        "{} forms of {} sites, {FOLDS} folds",
        cases.len(),
        sites.len()
    );
    report(&judged, args.mistakes);
    if let Some(path) = args.write {
        std::fs::write(
            path,
            table(&fit(&cases.iter().chain(&invented).collect::<Vec<_>>()))?,
        )?;
    }
    Ok(())
}

fn read_cases(path: &Path) -> Result<Vec<Case>> {
    let text = std::fs::read_to_string(path).with_context(|| path.display().to_string())?;
    let case = |line: &str| {
        let line: Line = serde_json::from_str(line)?;
        let kind = match line.kind.as_str() {
            "search" => FormKind::Search,
            "login" => FormKind::Login,
            "registration" => FormKind::Registration,
            "password/login recovery" => FormKind::Recovery,
            "contact/comment" => FormKind::Contact,
            "join mailing list" => FormKind::Newsletter,
            "order/add to cart" => FormKind::Order,
            _ => FormKind::Other,
        };
        let query_fields = line.query_fields.into_iter().flatten().collect();
        Case::new(line.site, kind, query_fields, line.html)
    };
    text.lines().map(case).collect()
}

/// Directories and their look-alikes, which the public set lacks. They are never tested on.
fn invented_cases() -> Result<Vec<Case>> {
    let mut cases = Vec::new();
    let lines = include_str!("../../data/invented-forms.txt").lines();
    for (kind, form) in lines
        .filter(|line| !line.starts_with('#'))
        .filter_map(|l| l.split_once(' '))
    {
        let kind = FormKind::ALL
            .iter()
            .find(|each| each.name() == kind)
            .context("no such kind")?;
        for method in ["get", "post"] {
            let html = format!("<form method={method} {form}</form>");
            cases.push(Case::new(form.to_owned(), *kind, Vec::new(), html)?);
        }
    }
    Ok(cases)
}

/// Multinomial logistic regression with a squared penalty, by AdaGrad on the whole batch.
fn fit<'a>(cases: &[&'a Case]) -> Weights<'a> {
    let mut sites: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    for case in cases {
        for fact in &case.facts {
            sites.entry(fact).or_default().insert(&case.site);
        }
    }
    sites.retain(|_, sites| sites.len() >= MIN_SITES);
    let facts: Vec<&str> = sites.into_keys().collect();
    let numbered = |case: &&Case| -> Vec<usize> {
        let known = case
            .facts
            .iter()
            .map(|fact| facts.binary_search(&fact.as_str()));
        known.flatten().collect()
    };
    let rows: Vec<Vec<usize>> = cases.iter().map(numbered).collect();

    let mut weights = vec![[0.0_f32; KINDS]; facts.len()];
    let mut history = vec![[1e-3_f32; KINDS]; facts.len()];
    for _ in 0..STEPS {
        let penalty = |fact: &str| {
            if fact.ends_with('\'') {
                WORD_PENALTY
            } else {
                CONCEPT_PENALTY
            }
        };
        let mut slopes: Vec<[f32; KINDS]> = (facts.iter().zip(&weights))
            .map(|(fact, row)| row.map(|w| w * penalty(fact)))
            .collect();
        for (case, row) in cases.iter().zip(&rows) {
            let score = |kind: usize| row.iter().map(|&fact| weights[fact][kind]).sum::<f32>();
            let scores: [f32; KINDS] = std::array::from_fn(score);
            let top = scores.into_iter().fold(f32::MIN, f32::max);
            let odds = scores.map(|score| (score - top).exp());
            let total: f32 = odds.iter().sum();
            let mut errors = odds.map(|odds| odds / total);
            errors[case.kind as usize] -= 1.0;
            for &fact in row {
                slopes[fact]
                    .iter_mut()
                    .zip(errors)
                    .for_each(|(slope, error)| *slope += error);
            }
        }
        let each = weights
            .as_flattened_mut()
            .iter_mut()
            .zip(history.as_flattened_mut());
        for ((weight, history), slope) in each.zip(slopes.as_flattened()) {
            *history += slope * slope;
            *weight -= 0.3 * slope / history.sqrt();
        }
    }
    facts.into_iter().zip(weights).collect()
}

fn judge_of(weights: &Weights<'_>) -> FormJudge {
    FormJudge::new(weights.iter().flat_map(|(&fact, row)| {
        (FormKind::ALL.iter().zip(row)).map(move |(&kind, &weight)| (fact, kind, weight))
    }))
}

fn table(weights: &Weights<'_>) -> Result<String> {
    let mut table = String::from(
        "# Written by benches/src/bin/fit_forms.rs, from forms that the Formasaurus project\n\
         # (https://github.com/scrapinghub/Formasaurus, MIT licence) collected and labelled.\n# fact",
    );
    FormKind::ALL
        .iter()
        .try_for_each(|kind| write!(table, "\t{kind}"))?;
    for (fact, row) in weights {
        write!(table, "\n{fact}")?;
        row.iter()
            .try_for_each(|weight| write!(table, "\t{weight:.2}"))?;
    }
    Ok(table + "\n")
}

fn report(judged: &[(&Case, FormVerdict)], list_mistakes: bool) {
    let count = |test: &dyn Fn(&Case, &FormVerdict) -> bool| {
        judged
            .iter()
            .filter(|(case, verdict)| test(case, verdict))
            .count() as f64
    };
    println!("kind          precision  recall  F1");
    for &kind in FormKind::ALL {
        let right = count(&|case, verdict| case.kind == kind && verdict.kind() == kind);
        let said = count(&|_, verdict| verdict.kind() == kind);
        let wanted = count(&|case, _| case.kind == kind);
        let f1 = 2.0 * right / (said + wanted);
        println!(
            "{kind:13} {:9.3}  {:6.3}  {f1:.3}",
            right / said,
            right / wanted
        );
    }
    let has_field =
        |case: &Case, verdict: &FormVerdict| verdict.is_search() && !case.query_fields.is_empty();
    let field_is_right = |case: &Case, verdict: &FormVerdict| {
        let name = verdict
            .query_field()
            .map(|index| case.form.fields()[index].name());
        case.query_fields
            .iter()
            .any(|wanted| Some(wanted.as_str()) == name)
    };
    let right = count(&|case, verdict| has_field(case, verdict) && field_is_right(case, verdict));
    println!("query field right {:.3}", right / count(&has_field));
    for method in [Method::Get, Method::Post] {
        let is = |case: &Case, search| {
            case.form.method() == method && (case.kind == FormKind::Search) == search
        };
        let [search, other] = [true, false].map(|search| {
            let submitted = count(&|case, verdict| is(case, search) && verdict.may_submit());
            format!("{submitted} of {}", count(&|case, _| is(case, search)))
        });
        println!("{method:?}: may submit {search} search forms, and {other} others");
    }
    for (case, verdict) in judged.iter().filter(|_| list_mistakes) {
        if verdict.is_search() != (case.kind == FormKind::Search)
            || (has_field(case, verdict) && !field_is_right(case, verdict))
        {
            let fields = case
                .form
                .fields()
                .iter()
                .map(|f| format!("{:?} {} {:?}", f.kind(), f.name(), f.label()));
            let fields: Vec<String> = fields.take(12).collect();
            println!(
                "{} {} {:?} {verdict:?}\n  {:?} {} [{}] {}",
                case.site,
                case.kind,
                case.query_fields,
                case.form.method(),
                case.form.written_action(),
                case.form.hints(),
                fields.join(", ")
            );
        }
    }
}
