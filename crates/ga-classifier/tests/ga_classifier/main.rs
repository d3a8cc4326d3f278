//! The crate, through its public API.

mod classic;
mod default;
mod links;
mod stored;

use ga_classifier::TrainingSet;
use page_features::{Page, Url};
use proptest::test_runner::{Config, RngSeed};

fn page(url: &str, html: &str) -> Page {
    Page::from_html(Url::parse(url).unwrap(), html).unwrap()
}

const KINDS: [(&str, [&str; 4]); 3] = [
    ("course", ["homework", "exams", "syllabus", "lectures"]),
    (
        "faculty",
        ["professor", "publications", "committees", "awards"],
    ),
    ("news", ["yesterday", "announced", "press", "ceremony"]),
];

/// An invented page with two of its kind's four words, on a site with boilerplate of its own.
fn page_of_kind(kind: usize, number: usize) -> Page {
    let (words, site) = (KINDS[kind].1, number % 7);
    let (first, second) = (words[number % 4], words[(number + 1 + number / 4 % 3) % 4]);
    let html = format!(
        "<title>Page {number}</title><p>Welcome to campus{site}. See {first} and {second}."
    );
    page(
        &format!("https://www.campus{site}.example/{number}.html"),
        &html,
    )
}

fn fill(mut set: TrainingSet, pages_per_label: usize) -> TrainingSet {
    for number in 0..pages_per_label {
        for (kind, (label, _)) in KINDS.iter().enumerate() {
            set.add(&page_of_kind(kind, number), label);
        }
    }
    set
}

fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        ..Config::default()
    }
}
