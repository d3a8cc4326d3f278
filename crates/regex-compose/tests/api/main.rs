//! The crate, used through its public API.

mod annotations;
mod compose;
mod copies;
mod directory;
mod engines;
mod lines;
mod pages;
mod records;
mod stored;
mod whole_lines;

use proptest::test_runner::{Config, RngSeed};
use regex_compose::{Field, Matcher, View, Wrapper};

fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

fn wrapper(fields: &[(&str, View, &str)]) -> Wrapper {
    let field = |&(name, view, regex): &(&str, View, &str)| {
        Field::new(name, Matcher::new(regex, view).unwrap())
    };
    Wrapper::new(fields.iter().map(field)).unwrap()
}

fn page(url: &str, html: &str) -> page_features::Page {
    page_features::Page::from_html(url.parse().unwrap(), html).unwrap()
}

/// `text` with a stretch of its characters replaced.
fn damaged(text: &str, at: usize, cut: usize, insert: &str) -> String {
    let at = at % text.chars().count();
    text.chars()
        .take(at)
        .chain(insert.chars())
        .chain(text.chars().skip(at + cut))
        .collect()
}
