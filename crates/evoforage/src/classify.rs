//! Labels pages with a model.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;

use ga_classifier::{FeatureWeight, Model};
use page_features::Page;
use serde::Serialize;

use crate::context::Context;
use crate::error::Result;
use crate::options::{Keys, Threads, options};
use crate::output::Output;
use crate::{models, pages};

const FEATURES_PER_PAGE: usize = 10;
const FEATURES_PER_LABEL: usize = 20;

options! {
    /// Label pages with a model: a JSON line for each page, in input order
    #[command(after_help = "\
Examples:
  evoforage classify model.json site.warc.gz
  evoforage classify model.json page.html --explain
  evoforage classify model.json --explain      (each label's features and best search terms)")]
    pub struct Options {
        /// A model from `evoforage train`
        #[required = true]
        model: PathBuf,

        /// WARC files, saved pages, folders of them, or crawl folders
        #[arg(value_name = "PAGES")]
        #[required_unless(explain)]
        pages: Vec<PathBuf>,

        /// Add the features that weighed most for each page; without pages, for each label
        #[arg(long)]
        explain: bool,

        /// How many threads to use [default: all cores]
        #[arg(long, value_name = "N")]
        threads: Option<Threads>,
    }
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

impl Options {
    /// Writes a JSON line for each page, or with no pages for each label.
    ///
    /// # Errors
    ///
    /// If the model or the pages cannot be read, or writing fails.
    pub fn run(&self, context: &Context, out: &mut dyn Write) -> Result<()> {
        self.check_rules()?;
        let model = models::load(&self.model)?;
        let mut output = Output::new(out);
        if self.pages.is_empty() {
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
        let outcome = pages::for_each_on(
            self.threads.map_or(0, Threads::get),
            &self.pages,
            context,
            |input| page_line(&model, &input.page, self.explain),
            |line| Ok(writeln!(output, "{}", line?)?),
        );
        output.flush()?;
        outcome
    }
}

fn page_line(model: &Model, page: &Page, explain: bool) -> Result<String> {
    let prediction = model.classify(page);
    let label = prediction.label();
    let explanation = explain.then(|| model.explain(page, label, FEATURES_PER_PAGE));
    let line = serde_json::to_string(&PageLine {
        url: page.url().as_str(),
        label,
        scores: prediction.iter().collect(),
        explanation: explanation.transpose()?.map(reasons),
    });
    Ok(line.map_err(std::io::Error::from)?)
}

fn reasons(features: Vec<FeatureWeight>) -> Vec<Reason> {
    let reason = |feature: FeatureWeight| Reason {
        feature: feature.to_string(),
        weight: (feature.weight() * 1000.0).round() / 1000.0,
    };
    features.into_iter().map(reason).collect()
}
