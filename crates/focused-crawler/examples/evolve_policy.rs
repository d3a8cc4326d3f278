//! A link policy of one's own, whose weights `ga-core` evolves by replaying a crawl.
//!
//! One site is crawled whole, once. Each genome is then scored on a [`Replay`] of that crawl, which
//! fetches nothing. The winner is tried in a real crawl of a second site. Both sites are invented
//! and served from memory: a botanical garden whose pages on mosses hang off lists that are not
//! relevant themselves.

use std::error::Error;
use std::time::Duration;

use focused_crawler::fetch::{FetchError, Headers, Request, Response};
use focused_crawler::policy::{BreadthFirst, Candidate, LinkPolicy, Observation, Replay, Rescore};
use focused_crawler::{BoxFuture, Crawler, CrawlerBuilder, Fetcher, Keywords};
use ga_core::genome::Bounds;
use ga_core::{Evolution, Island, Stop, crossover::Uniform, mutation::Gaussian};

const BUDGET: usize = 60;
const SIGNS: [&str; 5] = [
    "link weight",
    "parent's score",
    "depth",
    "links beside it",
    "ends in a slash",
];

/// Ranks links by a weighted sum of the signs.
struct Weighted {
    weights: Vec<f64>,
    priorities: Vec<f32>,
}

impl Weighted {
    fn new(weights: &[f64]) -> Self {
        Self {
            weights: weights.to_vec(),
            priorities: Vec::new(),
        }
    }
}

impl LinkPolicy for Weighted {
    fn observe(&mut self, page: &Observation<'_>, _: &mut Rescore) {
        for (id, link) in page.links {
            let signs: [f32; SIGNS.len()] = [
                link.weight,
                page.verdict.map_or(0.0, |verdict| verdict.score),
                page.depth as f32 / 4.0,
                (page.links.len() as f32).ln() / 4.0,
                f32::from(link.url.path().ends_with('/')),
            ];
            self.priorities
                .resize(self.priorities.len().max(id.index() + 1), f32::MIN);
            self.priorities[id.index()] = signs
                .iter()
                .zip(&self.weights)
                .map(|(sign, &weight)| sign * weight as f32)
                .sum();
        }
    }

    fn priority(&self, link: Candidate) -> f32 {
        self.priorities
            .get(link.id.index())
            .copied()
            .unwrap_or(f32::MIN)
    }
}

/// News and a shop near the home page, and beds of plants further in. Every third bed has mosses.
struct Garden {
    beds: usize,
    plants: usize,
}

impl Garden {
    fn page(&self, path: &str) -> String {
        let list = |name: &str, count: usize, end: &str| -> String {
            (0..count)
                .map(|n| format!("<li><a href='{name}{n}{end}'>No. {n}</a>"))
                .collect()
        };
        let bed = path
            .split('/')
            .find_map(|segment| segment.strip_prefix("bed")?.parse::<usize>().ok());
        let body = match (path, bed) {
            ("/", _) => {
                list("news", 30, ".html") + "<a href=shop/>Shop</a> <a href=grounds/>Grounds</a>"
            }
            ("/shop/", _) => list("item", 80, ".html"),
            ("/grounds/", _) => {
                let name = |bed| if bed % 3 == 0 { "Mosses" } else { "Roses" };
                (0..self.beds)
                    .map(|bed| format!("<li><a href=bed{bed}/>{}</a>", name(bed)))
                    .collect()
            }
            (_, Some(_)) if path.ends_with('/') => list("plant", self.plants, ".html"),
            (_, Some(bed)) if bed % 3 == 0 => "A moss of damp walls.".to_owned(),
            _ => "Open every day.".to_owned(),
        };
        format!("<title>{path}</title>{body}")
    }
}

impl Fetcher for Garden {
    fn fetch<'a>(&'a self, request: &'a Request) -> BoxFuture<'a, Result<Response, FetchError>> {
        let headers = Headers::from_iter([("content-type", "text/html")]);
        Box::pin(async { Ok(Response::new(200, headers, self.page(request.url().path()))) })
    }
}

fn crawler(garden: Garden) -> Result<CrawlerBuilder, Box<dyn Error>> {
    let crawler = Crawler::builder()
        .seeds(["https://garden.example/".parse()?])
        .fetcher(garden);
    Ok(crawler
        .relevance(Keywords::new(["moss"])?)
        .delay(Duration::ZERO)
        .connections(1))
}

fn harvest_of_second_garden(policy: impl LinkPolicy + 'static) -> Result<u64, Box<dyn Error>> {
    let crawler = crawler(Garden {
        beds: 15,
        plants: 12,
    })?
    .policy(policy)
    .max_pages(BUDGET as u64);
    Ok(crawler.build()?.run()?.progress().relevant)
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut crawl = crawler(Garden {
        beds: 9,
        plants: 20,
    })?
    .build()?
    .start()?;
    let replay = Replay::new(crawl.blocking_iter());
    crawl.wait()?;

    // The area under the harvest curve: a relevant page counts for more the sooner it comes.
    let fitness = |weights: &Vec<f64>| {
        let fetched = replay.run(Weighted::new(weights)).zip((1..=BUDGET).rev());
        fetched
            .filter(|(record, _)| record.is_relevant())
            .map(|(_, left)| left as f64)
            .sum::<f64>()
    };
    let bounds = Bounds::uniform(SIGNS.len(), -1.0..=1.0);
    let island = Island::new(bounds.clone())
        .crossover(Uniform::default())
        .mutation(Gaussian::new(&bounds, 0.3, 0.2));
    let mut evolution = Evolution::builder()
        .island(island)
        .maximize()
        .seed(1)
        .build()?;
    let outcome = evolution.run(&fitness, &Stop::generations(20))?;

    let weights = outcome.best().genome();
    for (sign, weight) in SIGNS.iter().zip(weights) {
        println!("{weight:+.2} {sign}");
    }
    println!("Relevant pages in {BUDGET} fetches of another site:");
    println!(
        "{:5} evolved",
        harvest_of_second_garden(Weighted::new(weights))?
    );
    println!(
        "{:5} breadth-first",
        harvest_of_second_garden(BreadthFirst)?
    );
    Ok(())
}
