use std::cell::RefCell;

use proptest::prelude::*;
use regex::Regex;
use regex_evolve::{Corpus, Evaluator, Example, Pattern, Score, Span};

use crate::generate::{config, regex, text};

/// The spans by the `regex` crate alone, from the regex as it was written.
fn oracle(source: &str, examples: &[Example]) -> Vec<(usize, Span)> {
    let regex = Regex::new(&format!("(?m){source}")).unwrap();
    let mut spans = Vec::new();
    for (index, example) in examples.iter().enumerate() {
        for groups in regex.captures_iter(example.text()) {
            spans.push((index, groups.iter().flatten().last().unwrap().range()));
        }
    }
    spans.retain(|(_, span)| !span.is_empty());
    spans
}

proptest! {
    #![proptest_config(config(400))]

    #[test]
    fn spans_are_those_of_the_regex_crate(
        sources in prop::collection::vec(regex(), 1..6),
        texts in prop::collection::vec(text(1200), 0..6),
    ) {
        thread_local!(static EVALUATOR: RefCell<Evaluator> = RefCell::default());
        let examples: Vec<Example> = texts.into_iter().map(Example::rejecting).collect();
        let corpus = Corpus::new(&examples);
        for source in &sources {
            let pattern = Pattern::parse(source).unwrap();
            let spans = EVALUATOR.with_borrow_mut(|evaluator| evaluator.spans(&corpus, &pattern));
            prop_assert_eq!(spans, oracle(source, &examples), "{}", source);
        }
    }

    #[test]
    fn scores_are_those_counted_by_hand(
        (marking, hiding, source) in (regex(), regex(), regex()),
        texts in prop::collection::vec(text(70), 1..4),
        max_mistakes in 0..30usize,
    ) {
        let [marking, hiding] = [marking, hiding].map(|source| Pattern::parse(&source).unwrap());
        let mark = |text: &String| Example::new(text, marking.spans(text))?.with_unknown(hiding.spans(text));
        let examples: Vec<Example> = texts.iter().map(|text| mark(text).unwrap()).collect();
        let (mut correct, mut found) = (0, 0);
        for (index, span) in oracle(&source, &examples) {
            let example = &examples[index];
            let is_in = |ranges: &[Span], at: usize| ranges.iter().any(|range| range.contains(&at));
            let ignored = span.clone().all(|at| is_in(example.unknown(), at) && !is_in(example.spans(), at));
            correct += usize::from(example.spans().contains(&span));
            found += usize::from(!ignored);
        }
        let wanted = examples.iter().map(|example| example.spans().len()).sum();
        let expected = Score::new(correct, found, wanted);
        let mistakes = found + wanted - 2 * correct;

        let (corpus, pattern) = (Corpus::new(&examples), Pattern::parse(&source).unwrap());
        let mut evaluator = Evaluator::new();
        prop_assert_eq!(evaluator.score(&corpus, &pattern), expected);
        prop_assert_eq!(pattern.score(&examples), expected);
        prop_assert_eq!(pattern.mistakes(&examples).len(), mistakes);
        let within = evaluator.score_within(&corpus, &pattern, max_mistakes);
        prop_assert_eq!(within, (mistakes <= max_mistakes).then_some(expected));
    }
}

#[test]
fn a_long_corpus_agrees_while_the_cache_turns_over() {
    let mut text = "a".repeat(40_000) + "b ";
    text.extend((0..3000).map(|n| format!("{}{} ", n * 7919 % 1000, "x".repeat(n % 23))));
    let examples = [Example::rejecting(text)];
    let corpus = Corpus::new(&examples);
    let mut evaluator = Evaluator::new();
    for n in 0..150 {
        let source = format!("a+b|{}{}(x{{1,{}}}) [0-9]+", n % 10, n / 10 % 10, n % 9 + 1);
        let pattern = Pattern::parse(&source).unwrap();
        assert_eq!(
            evaluator.spans(&corpus, &pattern),
            oracle(&source, &examples),
            "{source}"
        );
    }
}

#[test]
fn no_match_crosses_from_one_example_to_the_next() {
    let corpus = Corpus::new(&["ab", "", "cd"].map(Example::rejecting));
    let spans = Evaluator::new().spans(&corpus, &Pattern::parse(r"[\s\S]+").unwrap());
    assert_eq!(spans, [(0, 0..2), (2, 0..2)]);
}
