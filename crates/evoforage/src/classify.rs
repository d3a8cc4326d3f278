//! Labels pages with a model.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;

use ga_classifier::{FeatureWeight, Model, Prediction};
use page_features::{Page, Url};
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
  evoforage classify model.json site.warc.gz --with-links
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

        /// Judge the pages together, by their neighbours in the site too; prints once all are read
        #[arg(long)]
        #[needs(pages)]
        with_links: bool,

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
    /// The page's label by itself, where its neighbours changed that.
    #[serde(skip_serializing_if = "Option::is_none")]
    label_alone: Option<&'a str>,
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
        let outcome = if self.with_links {
            self.classify_together(&model, context, &mut output)
        } else {
            pages::for_each_on(
                self.threads.map_or(0, Threads::get),
                &self.pages,
                context,
                |input| {
                    let (page, prediction) = (&input.page, model.classify(&input.page));
                    page_line(
                        page.url(),
                        &prediction,
                        &prediction,
                        self.explanation(&model, page, &prediction)?,
                    )
                },
                |line| Ok(writeln!(output, "{}", line?)?),
            )
        };
        output.flush()?;
        outcome
    }

    fn classify_together(
        &self,
        model: &Model,
        context: &Context,
        output: &mut Output<'_>,
    ) -> Result<()> {
        if !model.has_learnt_from_links() {
            context.note(
                "the model knows only that the pages of a list are often alike; \
                 trained on a whole site's pages, it learns more from links",
            );
        }
        let (mut pages, mut details) = (Vec::new(), Vec::new());
        let outcome = pages::for_each_on(
            self.threads.map_or(0, Threads::get),
            &self.pages,
            context,
            |input| {
                let page = model.linked_page(&input.page);
                let explanation = self.explanation(model, &input.page, page.prediction());
                (page, input.page.url().clone(), explanation)
            },
            |(page, url, explanation)| {
                pages.push(page);
                details.push((url, explanation?));
                Ok(())
            },
        );
        context.check_cancelled()?;
        // The pages before a break in a file are printed, as they are without links.
        let predictions = model.classify_linked(&pages);
        for ((page, prediction), (url, explanation)) in pages.iter().zip(&predictions).zip(details)
        {
            writeln!(
                output,
                "{}",
                page_line(&url, prediction, page.prediction(), explanation)?
            )?;
        }
        outcome
    }

    fn explanation(
        &self,
        model: &Model,
        page: &Page,
        alone: &Prediction<'_>,
    ) -> Result<Option<Vec<Reason>>> {
        let features = self
            .explain
            .then(|| model.explain(page, alone.label(), FEATURES_PER_PAGE));
        Ok(features.transpose()?.map(reasons))
    }
}

fn page_line(
    url: &Url,
    prediction: &Prediction<'_>,
    alone: &Prediction<'_>,
    explanation: Option<Vec<Reason>>,
) -> Result<String> {
    let line = serde_json::to_string(&PageLine {
        url: url.as_str(),
        label: prediction.label(),
        scores: prediction.iter().collect(),
        label_alone: Some(alone.label()).filter(|&label| label != prediction.label()),
        explanation,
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
