//! Each university is classified by models that were trained on the other files.

use std::collections::BTreeMap;

use anyhow::Result;
use ga_classifier::classic::Classic;
use ga_classifier::ga_core::Random;
use ga_classifier::ga_core::rand::{IndexedRandom, SeedableRng};
use ga_classifier::{Confusion, Featurizer, Model, Prediction, Trainer, TrainingSet};
use page_features::{Language, Page, TermList, Url};

use crate::data::{self, Site};

const TOPICS: [&str; 4] = ["course", "faculty", "project", "student"];

/// For each method, the figures of each run.
#[derive(Default)]
struct Table(BTreeMap<String, Vec<[f64; 5]>>);

impl Table {
    fn add(&mut self, method: &str, figures: [f64; 5]) {
        self.0.entry(method.to_owned()).or_default().push(figures);
    }

    fn print(&self) {
        println!(
            "{:34} macro-F1  faculty F1  four-way  log loss  calibration error",
            ""
        );
        for (method, runs) in &self.0 {
            let mean =
                |column: usize| runs.iter().map(|run| run[column]).sum::<f64>() / runs.len() as f64;
            let [f1, faculty, four_way, loss, error] = std::array::from_fn(mean);
            println!(
                "{method:34} {f1:8.3}  {faculty:10.3}  {four_way:8.3}  {loss:8.3}  {error:17.3}"
            );
        }
    }
}

fn figures(model: &Model, pages: &[(&Page, &str)]) -> [f64; 5] {
    figures_of(
        pages.iter().map(|(page, _)| model.classify(page)).collect(),
        pages,
    )
}

fn figures_with_links(model: &Model, pages: &[(&Page, &str)]) -> [f64; 5] {
    figures_of(
        model.classify_with_links(pages.iter().map(|&(page, _)| page)),
        pages,
    )
}

fn figures_of(predictions: Vec<Prediction<'_>>, pages: &[(&Page, &str)]) -> [f64; 5] {
    let mut confusion = Confusion::new();
    let (mut on_topic, mut right, mut loss) = (0.0, 0.0, 0.0);
    // By tenths of confidence: the pages that were right, less those expected to be.
    let mut surplus = [0.0; 10];
    for (prediction, &(_, truth)) in predictions.iter().zip(pages) {
        let probability = |label| prediction.probability(label).unwrap_or(0.0);
        confusion.add(truth, prediction.label());
        loss -= probability(truth).max(1e-6).ln();
        let confidence = probability(prediction.label());
        surplus[((confidence * 10.0) as usize).min(9)] +=
            f64::from(prediction.label() == truth) - confidence;
        if TOPICS.contains(&truth) {
            on_topic += 1.0;
            let best = TOPICS
                .into_iter()
                .max_by(|a, b| probability(a).total_cmp(&probability(b)));
            right += f64::from(best == Some(truth));
        }
    }
    let f1 = |topic| confusion.score(topic).f1();
    let count = pages.len() as f64;
    [
        TOPICS.map(f1).iter().sum::<f64>() / TOPICS.len() as f64,
        f1("faculty"),
        right / on_topic,
        loss / count,
        surplus.map(f64::abs).iter().sum::<f64>() / count,
    ]
}

/// The classic model has one "relevant", which is scored against each topic in turn.
fn unlabelled_figures(model: &Model, pages: &[(&Page, &str)]) -> [f64; 5] {
    let is_relevant: Vec<bool> = pages
        .iter()
        .map(|(page, _)| model.classify(page).label() == "relevant")
        .collect();
    let f1 = |topic| {
        let mut confusion = Confusion::new();
        for (&(_, truth), &is_relevant) in pages.iter().zip(&is_relevant) {
            confusion.add(truth, if is_relevant { topic } else { "" });
        }
        confusion.score(topic).f1()
    };
    [
        TOPICS.map(f1).iter().sum::<f64>() / TOPICS.len() as f64,
        f1("faculty"),
        f64::NAN,
        f64::NAN,
        f64::NAN,
    ]
}

/// The default, with and without evolution, beside the classic preset and its labelled variant.
pub fn methods(sites: &[Site], seeds: u64) -> Result<()> {
    let mut table = Table::default();
    for site in sites.iter().filter(|site| site.is_university()) {
        let mut standard = TrainingSet::default();
        let mut terms =
            TrainingSet::new(Featurizer::terms(Language::English, TermList::academic()));
        for example in data::except(sites, site) {
            standard.add(&example.page, &example.label);
            terms.add(&example.page, &example.label);
        }
        let test: Vec<(&Page, &str)> = site
            .pages
            .iter()
            .map(|example| (&example.page, example.label.as_str()))
            .collect();
        for seed in 1..=seeds {
            let trainer = Trainer::new().seed(seed);
            let (evolved, plain) = (
                trainer.train(&standard)?,
                trainer.evolve(false).train(&standard)?,
            );
            for (name, figures) in [
                ("default", figures(&evolved, &test)),
                ("with links", figures_with_links(&evolved, &test)),
            ] {
                table.add(name, figures);
                table.add(&format!("{name}: {}", site.name), figures);
            }
            table.add("default without evolution", figures(&plain, &test));
            table.add(
                "with links, without evolution",
                figures_with_links(&plain, &test),
            );
            // As a model that has learnt nothing from links is.
            let mut file: serde_json::Value = serde_json::from_str(&evolved.to_json())?;
            file["neighbours"].take();
            let untaught = Model::from_json(&file.to_string())?;
            table.add(
                "with links, the usual weights",
                figures_with_links(&untaught, &test),
            );
            table.add(
                "classic",
                unlabelled_figures(&Classic::new().seed(seed).train(&terms)?, &test),
            );
            table.add(
                "classic, labelled",
                figures(&Classic::labelled().seed(seed).train(&terms)?, &test),
            );
        }
    }
    table.print();
    Ok(())
}

/// The four topics as saved files, with no URLs and no sites, from a few pages of each.
pub fn few_pages(sites: &[Site], seeds: u64) -> Result<()> {
    let url = Url::parse("file:///page.html")?;
    let saved = |site: &Site| -> Result<Vec<(Page, String)>> {
        let on_topic = site
            .pages
            .iter()
            .filter(|example| TOPICS.contains(&example.label.as_str()));
        on_topic
            .map(|example| {
                Ok((
                    Page::from_html(url.clone(), example.page.source())?,
                    example.label.clone(),
                ))
            })
            .collect()
    };
    let (mut test, mut pool) = (Vec::new(), Vec::new());
    for site in sites {
        if site.is_university() {
            &mut test
        } else {
            &mut pool
        }
        .extend(saved(site)?);
    }
    let test: Vec<(&Page, &str)> = test
        .iter()
        .map(|(page, label)| (page, label.as_str()))
        .collect();
    let mut table = Table::default();
    for per_label in [10, 30, 100] {
        for seed in 1..=seeds {
            let mut set = TrainingSet::default();
            for topic in TOPICS {
                let pages: Vec<_> = pool.iter().filter(|(_, label)| label == topic).collect();
                let spaced = pages
                    .iter()
                    .cycle()
                    .skip(seed as usize)
                    .step_by((pages.len() / per_label).max(1));
                spaced
                    .take(per_label)
                    .for_each(|(page, label)| set.add(page, label));
            }
            for (evolve, suffix) in [(true, ""), (false, ", no evolution")] {
                let model = Trainer::new().seed(seed).evolve(evolve).train(&set)?;
                table.add(
                    &format!("{per_label:3} per label{suffix}"),
                    figures(&model, &test),
                );
            }
        }
    }
    table.print();
    Ok(())
}

/// Five pages of one topic, and the rest of their university with no labels.
pub fn one_label(sites: &[Site], seeds: u64) -> Result<()> {
    println!("topic     F1 alone  F1 with links");
    for topic in TOPICS {
        let mut runs = Vec::new();
        for site in sites.iter().filter(|site| site.is_university()) {
            let featurizer = Featurizer::default();
            let samples: Vec<_> = site
                .pages
                .iter()
                .map(|example| featurizer.sample(&example.page))
                .collect();
            let wanted: Vec<usize> = (0..samples.len())
                .filter(|&page| site.pages[page].label == topic)
                .collect();
            for seed in 1..=seeds {
                let examples: Vec<usize> = wanted
                    .sample(&mut Random::seed_from_u64(seed), 5)
                    .copied()
                    .collect();
                let mut set = TrainingSet::default();
                for (page, sample) in samples.iter().enumerate() {
                    set.add_sample(sample.clone(), examples.contains(&page).then_some(topic));
                }
                let model = Trainer::new().seed(seed).train(&set)?;
                let pages: Vec<_> = site
                    .pages
                    .iter()
                    .map(|example| model.linked_page(&example.page))
                    .collect();
                let alone = pages.iter().map(|page| page.prediction().clone()).collect();
                runs.push(
                    [alone, model.classify_linked(&pages)].map(|predictions: Vec<_>| {
                        let mut confusion = Confusion::new();
                        for page in (0..pages.len()).filter(|page| !examples.contains(page)) {
                            confusion.add(&site.pages[page].label, predictions[page].label());
                        }
                        confusion.score(topic).f1()
                    }),
                );
            }
        }
        let mean =
            |column: usize| runs.iter().map(|run| run[column]).sum::<f64>() / runs.len() as f64;
        println!("{topic:9} {:8.3}  {:13.3}", mean(0), mean(1));
    }
    Ok(())
}
