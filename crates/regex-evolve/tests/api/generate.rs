//! Random regexes over the whole grammar, and texts for them to match.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

pub fn config(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(4),
        failure_persistence: None,
        ..Config::default()
    }
}

/// Classes, spelled so that the `regex` crate reads them as `Pattern::parse` does.
const CLASSES: &[&str] = &[
    "a",
    "b",
    "1",
    " ",
    "-",
    r"\.",
    r"\n",
    "é",
    "😀",
    "[ab]",
    "[0-9]",
    "[a-z]",
    "[0-9A-Za-z_]",
    r"[\t-\r ]",
    ".",
    "[^a]",
    r"[^ \n]",
    "[a-zà-ÿ]",
    "[^é]",
    "[α-ω😀-😎]",
    r"[\]\[^-]",
    "[^😀b]",
];
const ANCHORS: &[&str] = &["^", "$", r"(?-u:\b)"];
const COUNTS: &[&str] = &[
    "?", "*", "+", "+", "{2}", "{1,3}", "{0,2}", "{2,}", "*?", "+?", "??", "{1,3}?",
];

fn groupless() -> impl Strategy<Value = String> {
    let leaf = prop_oneof![
        3 => select(CLASSES).prop_map(str::to_owned),
        4 => (select(CLASSES), select(COUNTS)).prop_map(|(class, count)| format!("{class}{count}")),
        1 => select(ANCHORS).prop_map(str::to_owned),
    ];
    leaf.prop_recursive(3, 10, 3, |inner| {
        prop_oneof![
            3 => prop::collection::vec(inner.clone(), 2..4).prop_map(|parts| parts.concat()),
            1 => prop::collection::vec(inner.clone(), 2..4).prop_map(|parts| format!("(?:{})", parts.join("|"))),
            2 => (inner, select(COUNTS)).prop_map(|(body, count)| format!("(?:{body}){count}")),
        ]
    })
}

/// Alternatives, each with at most one capture group.
pub fn regex() -> impl Strategy<Value = String> {
    let context = || prop::option::of(groupless()).prop_map(Option::unwrap_or_default);
    let captured = (context(), groupless(), context())
        .prop_map(|(before, value, after)| format!("{before}({value}){after}"));
    prop::collection::vec(prop_oneof![groupless(), captured], 1..3)
        .prop_map(|branches| branches.join("|"))
}

/// Texts of the characters in the classes. Runs of up to `longest_run` cross words and blocks.
pub fn text(longest_run: usize) -> impl Strategy<Value = String> {
    let pieces = [
        "a", "b", "ab", "1", " ", "-", ".", "\n", "é", "λ", "😀", "Z", "_", "]", "\r", "٣",
        "\u{a0}",
    ];
    let run = prop_oneof![20 => 1..3usize, 1 => 1..=longest_run];
    prop::collection::vec((select(pieces.to_vec()), run), 0..40).prop_map(|runs| {
        runs.into_iter()
            .map(|(piece, times)| piece.repeat(times))
            .collect()
    })
}
