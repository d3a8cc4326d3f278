//! Measures the page classifier on the WebKB 4 Universities set.
//!
//! `measure_classifier FOLDER methods|few|one-label|speed [SEEDS]`. The folder holds `NAME.warc.gz` with its
//! `url,label` table `NAME.csv`, for each university and for `misc`, which is only trained on.

mod data;
mod quality;
mod speed;

use std::path::Path;

use anyhow::{Result, bail};

fn main() -> Result<()> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let [folder, job, rest @ ..] = args.as_slice() else {
        bail!("usage: measure_classifier FOLDER methods|few|one-label|speed [SEEDS]");
    };
    let seeds = rest.first().map_or(Ok(1), |seeds| seeds.parse())?;
    let sites = data::read(Path::new(folder))?;
    match job.as_str() {
        "methods" => quality::methods(&sites, seeds),
        "few" => quality::few_pages(&sites, seeds),
        "one-label" => quality::one_label(&sites, seeds),
        "speed" => speed::beside_scraper(&sites),
        _ => bail!("there is no job {job:?}: choose methods, few, one-label or speed"),
    }
}
