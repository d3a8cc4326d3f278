//! A model, a wrapper and a crawl, wired together: prints the records on a site's relevant pages.
//!
//! `evoforage train` and `evoforage learn` write the two files; so do `Model::to_json` and
//! `Wrapper::to_json`. Run it again, and it carries on where it stopped.

use std::fs::read_to_string;

use focused_crawler::store::SqliteStore;
use focused_crawler::{Crawler, ModelTopic, Record};
use ga_classifier::Model;
use regex_compose::Wrapper;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let [model, label, wrapper, seed, folder] = args.as_slice() else {
        return Err("usage: records MODEL LABEL WRAPPER URL FOLDER".into());
    };
    let model = Model::from_json(&read_to_string(model)?)?;
    let mut crawl = Crawler::builder()
        .seeds([seed.parse()?])
        .relevance(ModelTopic::new(model, label)?)
        .extractor(Wrapper::from_json(&read_to_string(wrapper)?)?)
        .store(SqliteStore::open(folder)?)
        .max_pages(200)
        .build()?
        .start()?;
    for page in crawl.blocking_iter().filter(Record::is_relevant) {
        for record in &page.visit.extraction.records {
            println!("{} {record:?}", page.url);
        }
    }
    eprintln!("ended because {}", crawl.wait()?.ending());
    Ok(())
}
