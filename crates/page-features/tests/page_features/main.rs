//! The crate, through its public API.

mod against_scraper;
#[cfg(feature = "archive")]
mod archive;
mod blocks;
mod damaged;
mod features;
mod forms;
mod judge;
mod links;
mod terms;
mod text;

use page_features::{Page, Url};
use proptest::test_runner::{Config, RngSeed};

fn url() -> Url {
    Url::parse("https://example.org/a/page.html").unwrap()
}

fn page(html: &str) -> Page {
    Page::from_html(url(), html).unwrap()
}

fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        ..Config::default()
    }
}
