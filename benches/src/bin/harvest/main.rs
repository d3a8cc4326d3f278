//! Measures the link policies on the WebKB universities, each with a model trained on the others.

mod data;
mod plot;
mod site;

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, ensure};
use clap::Parser;
use focused_crawler::policy::{Adaptive, BestFirst, BreadthFirst};
use focused_crawler::{Keywords, ModelTopic, Record, Relevance, WordFilter};
use page_features::Page;

use data::Archive;
use site::Site;

const TOPICS: [&str; 3] = ["faculty", "course", "student"];
const POLICIES: [&str; 6] = [
    "adaptive",
    "adaptive, without the link model",
    "adaptive, the label as keyword",
    "breadth-first",
    "best-first",
    "classic filter",
];

#[derive(Parser)]
#[command(about = "Counts the topic pages that each link policy finds on the WebKB universities")]
struct Args {
    /// A folder of NAME.warc.gz files, each with a url,label table NAME.csv
    data: PathBuf,
    /// Pages to fetch in each crawl
    #[arg(long, default_value_t = 200)]
    budget: usize,
    /// Keep the trained models in this folder, and use those that are there
    #[arg(long)]
    models: Option<PathBuf>,
    /// Draw the harvest curves in this SVG file
    #[arg(long)]
    plot: Option<PathBuf>,
}

/// What the policies found of one topic on one site.
struct Harvest {
    site: String,
    topic: &'static str,
    reachable: usize,
    /// For each policy and each page that it fetched, whether that was a topic page.
    hits: [Vec<bool>; POLICIES.len()],
}

impl Harvest {
    fn measure(
        name: &str,
        site: &Arc<Site>,
        topic: &'static str,
        model: ModelTopic,
    ) -> Result<Self> {
        let keywords = Keywords::new([topic])?;
        let pages_only = model.clone();
        let with_model = site.record(|crawl| crawl.relevance(model))?;
        let unweighed =
            site.record(|crawl| crawl.relevance(move |page: &Page| pages_only.judge(page)))?;
        let with_keyword = site.record(|crawl| crawl.relevance(keywords))?;
        let filtered = site.record(|crawl| {
            crawl
                .url_filter(WordFilter::classic())
                .max_depth(WordFilter::CLASSIC_DEPTH)
        })?;

        // A page that the filter keeps from the classifier is not found.
        let is_hit =
            |record: &Record| record.visit.verdict.is_some() && site.has_label(&record.url, topic);
        let hits: [Vec<bool>; POLICIES.len()] = [
            with_model.run(Adaptive::new()).map(is_hit).collect(),
            unweighed.run(Adaptive::new()).map(is_hit).collect(),
            with_keyword.run(Adaptive::new()).map(is_hit).collect(),
            with_model.run(BreadthFirst).map(is_hit).collect(),
            with_model.run(BestFirst::new()).map(is_hit).collect(),
            filtered.run(BreadthFirst).map(is_hit).collect(),
        ];
        let reachable = hits[0].iter().filter(|&&hit| hit).count();
        Ok(Self {
            site: name.to_owned(),
            topic,
            reachable,
            hits,
        })
    }

    fn found(&self, policy: usize, fetched: usize) -> usize {
        self.hits[policy]
            .iter()
            .take(fetched)
            .filter(|&&hit| hit)
            .count()
    }
}

fn main() -> Result<()> {
    let args = Args::parse();
    let archives = Archive::read_all(&args.data)?;
    let mut harvests = Vec::new();
    for archive in &archives {
        if let Some(site) = Site::new(archive)? {
            let model = Arc::new(data::model_without(
                &archive.name,
                &archives,
                args.models.as_deref(),
            )?);
            for topic in TOPICS {
                harvests.push(Harvest::measure(
                    &archive.name,
                    &site,
                    topic,
                    ModelTopic::new(model.clone(), topic)?,
                )?);
            }
        }
    }
    ensure!(
        !harvests.is_empty(),
        "no archive has exactly one page labelled `department` to start from"
    );

    let sites: Vec<_> = harvests.chunks(TOPICS.len()).collect();
    let names: Vec<_> = sites.iter().map(|site| site[0].site.as_str()).collect();
    println!(
        "| policy | {} | all |\n|---|{}",
        names.join(" | "),
        "---|".repeat(sites.len() + 1)
    );
    let print_row = |name: &str, count: &dyn Fn(&Harvest) -> usize| {
        let counts = sites
            .iter()
            .copied()
            .chain([&harvests[..]])
            .map(|part| part.iter().map(count).sum::<usize>());
        println!(
            "| {name} | {} |",
            counts
                .map(|count| count.to_string())
                .collect::<Vec<_>>()
                .join(" | ")
        );
    };
    for (policy, name) in POLICIES.iter().enumerate() {
        print_row(name, &|harvest| harvest.found(policy, args.budget));
    }
    print_row("reachable", &|harvest| harvest.reachable);
    args.plot
        .map_or(Ok(()), |file| plot::draw(&file, &harvests, args.budget))
}
