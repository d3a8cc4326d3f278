//! Hides each WebKB university behind a keyword search, and measures how much of a topic the
//! results list within a budget of queries. The model is trained on the other sites.

mod site;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use focused_crawler::{Crawler, ModelTopic, Probing};
use ga_classifier::{Model, Trainer, TrainingSet};
use page_features::{Page, Url, WarcReader};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use site::Site;

const RANDOM_SEEDS: u64 = 5;

#[derive(Parser)]
struct Args {
    /// The folder that holds webkb/NAME.warc.gz and webkb/NAME.csv
    data: PathBuf,
    /// The labels to look for, each in a crawl of its own
    #[arg(long, value_delimiter = ',', default_value = "faculty")]
    topics: Vec<String>,
    #[arg(long, default_value_t = 25)]
    queries: usize,
    /// Keep the trained models here, and use those that are there
    #[arg(long)]
    models: Option<PathBuf>,
    /// Leave out the two baselines
    #[arg(long)]
    no_baselines: bool,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let folder = args.data.join("webkb");
    let files = std::fs::read_dir(&folder).with_context(|| folder.display().to_string())?;
    let names = files
        .flatten()
        .filter_map(|file| Some(file.file_name().to_str()?.strip_suffix(".csv")?.to_owned()));
    let mut names: Vec<String> = names.collect();
    names.sort();
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(1)
        .enable_io()
        .build()?;

    println!(
        "share of the topic's pages listed: with feedback, the model's terms alone, random words"
    );
    let mut shares: HashMap<&str, Vec<Vec<f64>>> = HashMap::new();
    for name in names.iter().filter(|name| *name != "misc") {
        let model = Arc::new(model_without(
            name,
            &names,
            &folder,
            args.models.as_deref(),
        )?);
        let (pages, labels): (Vec<Page>, Vec<String>) = read(&folder, name)?.into_iter().unzip();
        let mut text: Vec<String> = pages
            .iter()
            .flat_map(|page| site::words(page.text()))
            .collect();
        let site = Arc::new(Site::new(pages));
        let home = Arc::clone(&site).serve(&runtime)?;
        for topic in &args.topics {
            let share = |probing: Probing| -> Result<f64> {
                crawl(
                    &home,
                    ModelTopic::new(Arc::clone(&model), topic)?,
                    probing.max_queries(args.queries),
                )?;
                let tally =
                    std::mem::take(&mut *site.tally.lock().expect("the server does not panic"));
                ensure!(
                    tally.queries <= args.queries,
                    "{} queries were made",
                    tally.queries
                );
                let listed = tally
                    .listed
                    .iter()
                    .filter(|&&page| labels[page] == *topic)
                    .count();
                Ok(listed as f64 / labels.iter().filter(|label| *label == topic).count() as f64)
            };
            let mut row = vec![share(Probing::new())?];
            if !args.no_baselines {
                let mut random = 0.0;
                for seed in 0..RANDOM_SEEDS {
                    let (drawn, _) =
                        text.partial_shuffle(&mut ChaCha8Rng::seed_from_u64(seed), 1_000);
                    random += share(Probing::new().terms(drawn.to_vec()).feedback(false))?;
                }
                row.extend([
                    share(Probing::new().feedback(false))?,
                    random / RANDOM_SEEDS as f64,
                ]);
            }
            println!("{name:12}{topic:10}{row:.3?}");
            shares.entry(topic).or_default().push(row);
        }
    }
    for topic in &args.topics {
        let rows = shares
            .get(topic.as_str())
            .context("the folder holds no university")?;
        let mean =
            |column: usize| rows.iter().map(|row| row[column]).sum::<f64>() / rows.len() as f64;
        println!(
            "{:12}{topic:10}{:.3?}",
            "mean",
            Vec::from_iter((0..rows[0].len()).map(mean))
        );
    }
    Ok(())
}

fn crawl(home: &Url, topic: ModelTopic, probing: Probing) -> Result<()> {
    let builder = Crawler::builder()
        .seeds([home.clone()])
        .delay(Duration::ZERO);
    // One connection, so that the pages arrive in one order and a run can be repeated.
    builder
        .connections(1)
        .relevance(topic)
        .probing(probing)
        .build()?
        .run()?;
    Ok(())
}

fn read(folder: &Path, name: &str) -> Result<Vec<(Page, String)>> {
    let table = csv::Reader::from_path(folder.join(format!("{name}.csv")))?;
    let pages = WarcReader::open(folder.join(format!("{name}.warc.gz")))?;
    // The table lists the pages in the order of the archive.
    let pairs = pages.zip(table.into_records());
    pairs
        .map(|(page, row)| Ok((page?.parse()?, row?[1].to_owned())))
        .collect()
}

fn model_without(
    left_out: &str,
    names: &[String],
    folder: &Path,
    kept: Option<&Path>,
) -> Result<Model> {
    let kept = kept.map(|folder| folder.join(format!("{left_out}.json")));
    if let Some(path) = kept.as_ref().filter(|path| path.exists()) {
        return Ok(Model::load(path)?);
    }
    let mut set = TrainingSet::default();
    for name in names.iter().filter(|name| *name != left_out) {
        read(folder, name)?
            .iter()
            .for_each(|(page, label)| set.add(page, label));
    }
    let model = Trainer::new().seed(1).train(&set)?;
    kept.map(|path| model.save(path)).transpose()?;
    Ok(model)
}
