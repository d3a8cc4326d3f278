//! Learns from five people of an invented directory of 200, and counts the whole records found.

#[path = "../../../crates/regex-compose/tests/api/directory.rs"]
mod directory;

use std::collections::BTreeMap;
use std::time::Instant;

use anyhow::Result;
use clap::Parser;
use directory::{Directory, TEMPLATES};
use regex_compose::regex_evolve::Score;
use regex_compose::{Document, WrapperLearner};

const PEOPLE: usize = 200;

#[derive(Parser)]
struct Args {
    /// The directories' seeds. An odd one copies the first five people, an even one any five
    #[arg(long, num_args = 1.., default_values_t = [1, 2])]
    seeds: Vec<u64>,

    /// Only the templates with these numbers
    #[arg(long, num_args = 1..)]
    only: Vec<usize>,

    /// Print the patterns and their first mistakes
    #[arg(long)]
    verbose: bool,
}

fn figures(score: Score) -> String {
    format!(
        "precision {:.3} recall {:.3}",
        score.precision(),
        score.recall()
    )
}

fn main() -> Result<()> {
    let args = Args::parse();
    let mut layouts: BTreeMap<&str, Vec<[Score; 2]>> = BTreeMap::new();
    let templates = TEMPLATES.iter().enumerate();
    for (number, template) in
        templates.filter(|(number, _)| args.only.is_empty() || args.only.contains(number))
    {
        for &seed in &args.seeds {
            let [own, other] = [seed, seed + 1000]
                .map(|seed| Directory::new(template, PEOPLE, 100 * seed + number as u64));
            let values = own.copy_five((seed % 2 == 0).then_some(seed));
            let started = Instant::now();
            let wrapper = WrapperLearner::new()
                .learn_from_pages(&[Document::from_page(&own.page)], &values)?;
            let seconds = started.elapsed().as_secs_f64();
            let scores = [&own, &other].map(|each| {
                each.score(wrapper.extract(&Document::from_page(&each.page)).records())
            });
            println!(
                "{number:2} {:15} seed {seed}  {}  unseen page: {}  {seconds:.1} s",
                template.layout,
                figures(scores[0]),
                figures(scores[1])
            );
            for field in wrapper.fields().iter().filter(|_| args.verbose) {
                let (matcher, training) = (
                    field.matcher(),
                    field.training().cloned().unwrap_or_default(),
                );
                let wrong: Vec<_> = training
                    .mistakes()
                    .take(3)
                    .map(|each| (each.verdict(), each.value()))
                    .collect();
                println!(
                    "     {:5} {} of {}, {}: {}  {wrong:?}",
                    field.name(),
                    training.score().correct(),
                    training.score().wanted(),
                    matcher.view(),
                    matcher.as_str()
                );
            }
            layouts.entry(template.layout).or_default().push(scores);
        }
    }
    for (layout, runs) in layouts {
        let [own, other] = [0, 1].map(|page| figures(runs.iter().map(|scores| scores[page]).sum()));
        let worst = runs
            .iter()
            .map(|[own, _]| own.precision().min(own.recall()))
            .fold(1.0, f64::min);
        println!("{layout:15} {own} (worst {worst:.3})  unseen page: {other}");
    }
    Ok(())
}
