//! Times `Page::parse` and `Outline::scan` beside `scraper`, on one core.
//!
//! `measure_pages FOLDER...`, where a folder holds saved pages or WARC files.

use std::hint::black_box;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use page_features::{Folder, Outline, Page, RawPage, Url};

fn main() -> Result<()> {
    let folders: Vec<String> = std::env::args().skip(1).collect();
    ensure!(!folders.is_empty(), "usage: measure_pages FOLDER...");
    for folder in folders {
        let pages = Folder::open(&folder)?.collect::<Result<Vec<RawPage>, _>>()?;
        let megabytes = pages.iter().map(|page| page.body().len()).sum::<usize>() as f64 / 1e6;
        println!("{folder}: {} pages, {megabytes:.1} MB", pages.len());
        let scraper = fastest(|| {
            for page in &pages {
                black_box(scraper::Html::parse_document(&String::from_utf8_lossy(
                    page.body(),
                )));
            }
        });
        let parse = fastest(|| pages.iter().for_each(|page| drop(black_box(page.parse()))));
        let scan = fastest(|| {
            for page in &pages {
                drop(black_box(Outline::scan(
                    page.url(),
                    page.body(),
                    page.content_type(),
                )));
            }
        });
        for (name, time) in [
            ("scraper", scraper),
            ("Page::parse", parse),
            ("Outline::scan", scan),
        ] {
            let (speed, share) = (
                megabytes / time.as_secs_f64(),
                time.div_duration_f64(scraper),
            );
            println!("  {name:14}{speed:5.0} MB/s  {share:.2} of scraper's time");
        }
    }
    let (url, nested) = (Url::parse("https://example.org/")?, "<div>".repeat(100_000));
    let time = fastest(|| drop(black_box(Page::from_html(url.clone(), nested.as_str()))));
    println!("100,000 open divs: {time:.1?}");
    Ok(())
}

fn fastest(mut work: impl FnMut()) -> Duration {
    let times = (0..3).map(|_| {
        let start = Instant::now();
        work();
        start.elapsed()
    });
    times.min().unwrap_or_default()
}
