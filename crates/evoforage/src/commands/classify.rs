//! `evoforage classify`: a model and pages in, a label for each page out.

use std::collections::BTreeMap;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use ga_classifier::{FeatureWeight, Model};
use page_features::Page;
use serde::Serialize;

use crate::console::Console;
use crate::{files, inputs};

const FEATURES_PER_PAGE: usize = 10;
const FEATURES_PER_LABEL: usize = 20;

/// Label pages with a model: a JSON line for each page, in input order
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  evoforage classify model.json site.warc.gz
  evoforage classify model.json page.html --explain
  evoforage classify model.json --explain      (each label's features and best search terms)")]
pub struct Args {
    /// A model from `evoforage train`
    model: PathBuf,

    /// WARC files, saved pages, folders of them, or crawl folders
    #[arg(value_name = "PAGES", required_unless_present = "explain")]
    pages: Vec<PathBuf>,

    /// Add the features that weighed most for each page; without pages, for each label
    #[arg(long)]
    explain: bool,

    /// How many threads to use [default: all cores]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

#[derive(Serialize)]
struct PageLine<'a> {
    url: &'a str,
    label: &'a str,
    scores: BTreeMap<&'a str, f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    explanation: Option<Vec<Reason>>,
}

#[derive(Serialize)]
struct LabelLine<'a> {
    label: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    category: Option<&'a str>,
    explanation: Vec<Reason>,
    terms: &'a [String],
}

#[derive(Serialize)]
struct Reason {
    feature: String,
    weight: f64,
}

pub fn run(args: &Args, console: &Console) -> Result<()> {
    let model = load_model(&args.model)?;
    let mut output = console.output();
    if args.pages.is_empty() {
        for label in model.labels() {
            output.json_line(&LabelLine {
                label,
                category: model.category(label),
                explanation: reasons(model.heaviest_features(label, FEATURES_PER_LABEL)?),
                terms: model.best_terms(label)?,
            })?;
        }
        return Ok(output.flush()?);
    }
    let outcome = inputs::for_each_on(
        args.threads.map_or(0, usize::from),
        &args.pages,
        console,
        |input| page_line(&model, &input.page, args.explain),
        |line| Ok(writeln!(output, "{}", line?)?),
    );
    output.flush()?;
    outcome
}

/// Reads a model from a file, or from standard input for `-`.
pub fn load_model(path: &Path) -> Result<Model> {
    if !files::is_stdin(path) {
        return Ok(Model::load(path)?);
    }
    let mut json = String::new();
    let mut input = files::open(path)?.take(Model::MAX_BYTES as u64 + 1);
    input
        .read_to_string(&mut json)
        .with_context(|| files::name(path))?;
    Model::from_json(&json).with_context(|| files::name(path))
}

fn page_line(model: &Model, page: &Page, explain: bool) -> Result<String> {
    let prediction = model.classify(page);
    let label = prediction.label();
    let explanation = explain.then(|| model.explain(page, label, FEATURES_PER_PAGE));
    Ok(serde_json::to_string(&PageLine {
        url: page.url().as_str(),
        label,
        scores: prediction.iter().collect(),
        explanation: explanation.transpose()?.map(reasons),
    })?)
}

fn reasons(features: Vec<FeatureWeight>) -> Vec<Reason> {
    let reason = |feature: FeatureWeight| Reason {
        feature: feature.to_string(),
        weight: (feature.weight() * 1000.0).round() / 1000.0,
    };
    features.into_iter().map(reason).collect()
}
