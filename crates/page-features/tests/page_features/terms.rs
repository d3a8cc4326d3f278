use page_features::{
    Analysis, Analyzer, FeatureExtractor, Features, StandardExtractor, TermExtractor, TermList,
};
use proptest::prelude::*;

use crate::{page, seeded};

fn hits(lists: &[TermList], html: &str) -> Features {
    let mut features = Features::new();
    TermExtractor::new(Analyzer::default(), lists).page_features(&page(html), &mut features);
    features
}

fn names(terms: &[&str], html: &str) -> Vec<String> {
    let features = hits(&[TermList::new("x", terms)], html);
    features
        .iter()
        .map(|feature| feature.name().to_owned())
        .collect()
}

#[test]
fn terms_match_after_stemming_and_without_stop_words() {
    assert_eq!(
        names(
            &["head of department"],
            "<title>Heads of the DEPARTMENTS</title>"
        ),
        ["title-x"]
    );
    assert_eq!(
        names(&["教授"], "<h1>山田准教授の研究室</h1>"),
        ["header-x"]
    );
    assert!(names(&["art", "the"], "<p>the party</p>").is_empty());
}

#[test]
fn a_term_lies_in_one_block_and_wholly_in_its_zone() {
    assert_eq!(
        names(&["new york"], "<p><b>New</b> York</p>"),
        ["paragraph-x"]
    );
    assert!(names(&["new york"], "<ul><li>New<li>York</ul>").is_empty());
    assert!(names(&["new york"], "<img alt=New><img alt=York>").is_empty());
}

#[test]
fn long_lists_work_in_the_standard_extractor_too() {
    let lists = [TermList::new(
        "x",
        (0..20_000).map(|number| format!("town{number} springs")),
    )];
    let mut features = Features::new();
    let extractor = StandardExtractor::default().term_lists(&lists);
    extractor.page_features(
        &page("<table><td>Town19999 Spring<td>Town20000 Spring</table>"),
        &mut features,
    );
    assert_eq!(features.count("terms", "table-x"), 1);
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn the_trie_counts_what_a_naive_search_does(
        terms in prop::collection::vec("((red|owl|owls|of|elm) ){1,3}", 1..6),
        text in "((red|owl|owls|of|elm) ){0,20}",
    ) {
        let analyzer = Analyzer::default();
        let distinct: std::collections::BTreeSet<_> = terms.iter().map(|term| analyzer.terms(term)).collect();
        let words = analyzer.terms(&text);
        let occurrences = |term: &Vec<String>| words.windows(term.len()).filter(|window| window == term).count();
        let expected: usize = distinct.iter().filter(|term| !term.is_empty()).map(occurrences).sum();
        let features = hits(&[TermList::new("x", &terms)], &format!("<p>{text}"));
        prop_assert_eq!(features.count("terms", "paragraph-x") as usize, expected);
    }
}
