//! Labels whole pages, and asks next for those of which a quick model is least sure.

use std::collections::HashSet;
use std::sync::Arc;

use ga_classifier::{Featurizer, Sample, Trainer, TrainingSet};
use indexmap::{IndexMap, IndexSet};
use page_features::{FeatureKey, Features, Page};
use rayon::prelude::*;
use serde::Deserialize;
use serde_json::{Value, json};

use super::session::{self, Files, Opened, Work, item};
use super::{Options, spelled};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::labels::Labels;
use crate::pages::Input;
use crate::review::page_name;
use crate::{examples, spreadsheet, table};

const LABELS: &str = "labels.csv";
/// Beside the labelled pages, an even sample is kept of up to this many pages and bytes.
const MAX_PAGES: usize = 4096;
const MAX_BYTES: usize = 128 << 20;
/// How many labelled pages the others are compared with, until there is a model.
const MAX_COMPARED: usize = 32;

struct Site {
    pages: Arc<[Page]>,
    page_count: usize,
    featurizer: Featurizer,
    features: Vec<Features>,
    options: Options,
}

#[derive(Clone)]
struct Labelled {
    site: Arc<Site>,
    /// The file's rows, which may name pages that are not here.
    table: IndexMap<String, String>,
    /// Each page's label.
    labels: Vec<Option<String>>,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
enum Action {
    Label { page: usize, label: String },
}

pub fn open(options: &Options, context: &Context) -> Result<Opened> {
    let path = options.out.join(LABELS);
    let rows = path
        .exists()
        .then(|| table::read_table(&path, ["url", "label"]))
        .transpose()?;
    let rows = rows
        .into_iter()
        .flatten()
        .filter(|row| !row.cells[1].is_empty());
    let table: IndexMap<String, String> = rows
        .map(|row| row.cells.map(|cell| spreadsheet::from_text(&cell)).into())
        .collect();
    let known = (!table.is_empty())
        .then(|| Labels::read(&[path], context))
        .transpose()?
        .unwrap_or_default();
    let is_labelled = |url: &url::Url| table.contains_key(url.as_str());
    let (pages, page_count) = examples::read_sample_of(
        (MAX_PAGES, MAX_BYTES),
        &options.inputs,
        &options.fetching,
        context,
        is_labelled,
    )?;
    let with_label = |page| {
        let input = Input { page, label: None };
        let label = known
            .of(&input)
            .label
            .map(|label| spreadsheet::from_text(&label));
        (input.page, label)
    };
    let (pages, labels): (Vec<Page>, _) = pages.into_iter().map(with_label).unzip();
    let featurizer = Featurizer::standard(options.language, Vec::new());
    let features = |page: &Page| {
        let mut features = Features::new();
        featurizer.extractor().page_features(page, &mut features);
        features
    };
    let site = Arc::new(Site {
        features: pages.par_iter().map(features).collect(),
        pages: pages.into(),
        page_count,
        featurizer,
        options: options.clone(),
    });
    let pages = Arc::clone(&site.pages);
    Ok((
        Box::new(Labelled {
            site,
            table,
            labels,
        }),
        pages,
    ))
}

impl Labelled {
    fn labelled(&self) -> impl Iterator<Item = (&Features, &str)> {
        let pages = self.site.features.iter().zip(&self.labels);
        pages.filter_map(|(features, label)| Some((features, label.as_deref()?)))
    }

    /// For each page, its likeliest label and the lead of that over the next; once there are two labels.
    fn guesses(&self) -> Option<Vec<(String, f64, f64)>> {
        let mut set = TrainingSet::new(self.site.featurizer.clone());
        for (features, label) in self.labelled() {
            set.add_sample(Sample::new(features.clone()), Some(label));
        }
        let model = Trainer::new()
            .seed(self.site.options.seed)
            .evolve(false)
            .train(&set)
            .ok()?;
        let guess = |features: &Features| {
            let prediction = model.classify_features(features);
            let mut shares = prediction.probabilities().to_vec();
            shares.sort_by(|a, b| b.total_cmp(a));
            (
                prediction.label().to_owned(),
                shares[0],
                shares[0] - shares.get(1).unwrap_or(&0.0),
            )
        };
        Some(self.site.features.par_iter().map(guess).collect())
    }

    /// For each page, the share of its features that a labelled page has too.
    fn familiarity(&self) -> Vec<f64> {
        let labelled = self.labelled().take(MAX_COMPARED);
        let seen: HashSet<FeatureKey> = labelled
            .flat_map(|(features, _)| features.iter().map(|own| own.key()))
            .collect();
        let share = |features: &Features| {
            features
                .iter()
                .filter(|own| seen.contains(&own.key()))
                .count() as f64
                / features.len().max(1) as f64
        };
        self.site.features.par_iter().map(share).collect()
    }
}

impl Work for Labelled {
    fn view(&self) -> Value {
        let Site { pages, options, .. } = &*self.site;
        let guesses = self.guesses();
        // With one label there is no model, and a page unlike those seen is likeliest to bring another.
        let sureness = match &guesses {
            Some(guesses) => guesses.iter().map(|(.., lead)| *lead).collect(),
            None => self.familiarity(),
        };
        let mut queue: Vec<usize> = (0..pages.len())
            .filter(|&page| self.labels[page].is_none())
            .collect();
        queue.sort_by(|&a, &b| sureness[a].total_cmp(&sureness[b]));
        let page = |(index, page): (usize, &Page)| {
            let guess = guesses
                .as_ref()
                .map(|guesses| json!({"label": guesses[index].0, "probability": guesses[index].1}));
            json!({"name": page_name(page.url()), "title": page.title(), "label": self.labels[index], "guess": guess})
        };
        // In the order of first use, so that a label keeps its key.
        let is_used = |label: &&String| self.labels.iter().flatten().any(|own| own == *label);
        let names: IndexSet<&String> = self.table.values().collect();
        let names: IndexSet<&String> = names
            .into_iter()
            .filter(is_used)
            .chain(self.labels.iter().flatten())
            .collect();
        json!({
            "kind": "labels",
            "pages": pages.iter().enumerate().map(page).collect::<Vec<_>>(),
            "pageCount": self.site.page_count,
            "labels": names,
            "queue": queue,
            "warnings": [],
            "command": format!("evoforage train {} --labels {} -o {}", options.quoted_inputs(), options.quoted_file(LABELS), options.quoted_file("model.json")),
        })
    }

    fn after(&self, action: Value) -> Result<Box<dyn Work>> {
        let Action::Label { page, label } = session::parse(action)?;
        let url = item(&self.site.pages, page, "page")?.url();
        let label = spelled(&label, self.labels.iter().flatten().map(String::as_str))?;
        let mut next = self.clone();
        next.table.insert(url.to_string(), label.clone());
        next.labels[page] = Some(label);
        Ok(Box::new(next))
    }

    fn files(&self) -> Result<Files> {
        let csv = String::from_utf8(self.table()?).map_err(Error::input)?;
        Ok(vec![(LABELS, Some(csv).filter(|_| !self.table.is_empty()))])
    }

    fn table(&self) -> Result<Vec<u8>> {
        let mut csv = b"url,label\n".to_vec();
        for (url, label) in &self.table {
            spreadsheet::write_row(&mut csv, [url.as_str(), label].into_iter())?;
        }
        Ok(csv)
    }
}
