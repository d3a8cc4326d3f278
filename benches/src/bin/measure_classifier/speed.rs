//! Times classifying a page, parse included, beside `scraper`'s parse, on one core.

use std::hint::black_box;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use ga_classifier::{Trainer, TrainingSet};
use page_features::{Features, RawPage};

use crate::data::{self, Site};

/// A name, and the work to time on each page.
type Job<'a> = (&'a str, &'a mut dyn FnMut(&RawPage));

pub fn beside_scraper(sites: &[Site]) -> Result<()> {
    let left_out = sites.first().context("there is no site")?;
    let mut set = TrainingSet::default();
    for example in data::except(sites, left_out) {
        set.add(&example.page, &example.label);
    }
    let model = Trainer::new().seed(1).train(&set)?;
    let pages: Vec<&RawPage> = sites
        .iter()
        .flat_map(|site| &site.pages)
        .map(|example| &example.raw)
        .collect();

    let mut features = Features::without_names();
    let mut jobs: [Job<'_>; 4] = [
        ("scraper's parse", &mut |raw| {
            black_box(scraper::Html::parse_document(&String::from_utf8_lossy(
                raw.body(),
            )));
        }),
        ("parse", &mut |raw| drop(black_box(raw.parse()))),
        ("parse and features", &mut |raw| {
            features.clear();
            if let Ok(page) = raw.parse() {
                model
                    .featurizer()
                    .extractor()
                    .page_features(&page, black_box(&mut features));
            }
        }),
        ("parse and classify", &mut |raw| {
            drop(black_box(raw.parse().map(|page| model.classify(&page))))
        }),
    ];
    // Each slice of pages keeps its fastest of three rounds, so that other work does not count.
    let slices: Vec<&[&RawPage]> = pages.chunks(250).collect();
    let mut times = vec![vec![Duration::MAX; slices.len()]; jobs.len()];
    for _ in 0..3 {
        for ((_, job), times) in jobs.iter_mut().zip(&mut times) {
            for (slice, time) in slices.iter().zip(times) {
                let start = Instant::now();
                slice.iter().for_each(|raw| job(raw));
                *time = start.elapsed().min(*time);
            }
        }
    }
    let totals: Vec<Duration> = times.iter().map(|times| times.iter().sum()).collect();
    for ((name, _), total) in jobs.iter().zip(&totals) {
        let each = *total / pages.len() as u32;
        println!(
            "{name:20}{each:8.1?} a page, {:.2} of scraper's time",
            total.div_duration_f64(totals[0])
        );
    }
    Ok(())
}
