use proptest::prelude::*;
use regex::Regex;
use regex_compose::regex_evolve::{Example, Pattern, Score};
use regex_compose::{Annotations, Composer, EMeasure, FMeasure, Rule};

fn patterns(regexes: &[&str]) -> Vec<Pattern> {
    regexes
        .iter()
        .map(|regex| Pattern::parse(regex).unwrap())
        .collect()
}

fn composer<'a>(rules: &str) -> Composer<'a> {
    Composer::new().rules(Rule::parse_all(rules).unwrap())
}

fn marked(texts: &[(&str, &[&str])]) -> Annotations {
    Annotations::new(
        "any",
        texts
            .iter()
            .map(|(text, values)| Example::from_values(*text, *values).unwrap()),
    )
    .unwrap()
}

#[test]
fn operands_are_grouped_and_keep_their_captures_only_as_alternatives() {
    let operands = patterns(&["ab", r"#(\d)"]);
    for (rule, expected) in [
        ("X|Y", &["ab", "ab", "1", "2"][..]),
        ("(X)|(Y)", &["ab", "ab", "1", "2"]),
        ("XY", &["ab#1"]),
        ("X+Y?", &["abab#1"]),
        ("(Y)+|((X)+|foo)", &["abab", "#1#2", "foo"]),
        ("[X]|X{2}|Y", &["abab", "1", "2", "X"]),
    ] {
        let pattern = Rule::parse(rule)
            .unwrap()
            .fill(&[&operands[0], &operands[1]])
            .unwrap();
        assert_eq!(
            pattern.values("abab#1#2 foo X").collect::<Vec<_>>(),
            expected,
            "{rule}"
        );
    }
}

#[test]
fn a_bad_rule_is_named_with_its_line() {
    for (rule, cause) in [
        ("(X|Y", "unclosed"),
        ("A|B", "no operand"),
        ("X|", "empty"),
        ("X+?Y", "lazy"),
        ("(?i)XY", "flags"),
    ] {
        let message = Rule::parse_all(&format!("\u{feff}# rules\r\nX|Y\r\n{rule}"))
            .unwrap_err()
            .to_string();
        assert!(
            message.starts_with("line 3: bad rule") && message.contains(cause),
            "{message}"
        );
    }
}

#[test]
fn means_over_documents_differ_from_pooled_figures() {
    let examples = marked(&[("a b a", &["a", "b"]), ("a c", &["c"])]);
    let ranking = composer("X|Y")
        .rank(&patterns(&["a", "b"]), &examples)
        .unwrap();
    let best = ranking.best();
    assert_eq!(
        (best.mean(), best.mean_precision(), best.mean_recall()),
        (0.5, 0.5, 0.5)
    );
    assert_eq!((best.pooled(), best.score()), (0.75, Score::new(3, 4, 4)));
}

#[test]
fn the_measure_decides_between_precision_and_recall() {
    let examples = marked(&[("a b1 b2 b3", &["a", "b1"])]);
    let operands = patterns(&["a", r"b\d"]);
    let best = |composer: Composer<'_>| {
        composer
            .rank(&operands, &examples)
            .unwrap()
            .best()
            .rule()
            .to_string()
    };
    assert_eq!(
        best(composer("X|Y\nXY?").measure(FMeasure::new(3.0).unwrap())),
        "X|Y"
    );
    assert_eq!(
        best(composer("X|Y\nXY?").measure(FMeasure::new(0.3).unwrap())),
        "XY?"
    );
    assert_eq!(
        best(composer("X|Y\nXY?").measure(EMeasure::new(3.0).unwrap())),
        "X|Y"
    );
    assert_eq!(
        best(composer("X|Y\nXY?").measure(|score: Score| score.precision())),
        "XY?"
    );
    assert!(FMeasure::new(f64::NAN).is_err());
}

#[test]
fn combinations_that_would_backtrack_without_end_are_left_out() {
    let ranking = composer("X+Y")
        .rank(
            &patterns(&[r"\d+-\d+", "x"]),
            &marked(&[("x1-2", &["x1-2"])]),
        )
        .unwrap();
    assert_eq!(
        (ranking.skipped(), ranking.best().operands()),
        (1, &[1, 0][..])
    );
}

#[test]
fn too_few_or_too_many_patterns_are_refused() {
    let examples = marked(&[("a", &["a"])]);
    for (count, cause) in [(1, "at least 2 patterns"), (100, "over the limit")] {
        let error = Composer::new()
            .rank(&patterns(&vec!["a"; count]), &examples)
            .unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

/// Mean precision, recall and F-beta, then pooled F-beta, by pasting regexes into the rule's text.
fn naive(rule: &str, operands: &[&str], examples: &Annotations, beta: f64) -> [f64; 4] {
    let names = ["X", "Y", "Z"].iter().zip(operands);
    let regex = names.fold(rule.to_owned(), |rule, (name, operand)| {
        rule.replace(name, &format!("(?:{operand})"))
    });
    let regex = Regex::new(&regex).unwrap();
    let figures = |[correct, found, wanted]: [f64; 3]| {
        if correct == 0.0 {
            return [f64::from(found + wanted == 0.0); 3];
        }
        let (precision, recall) = (correct / found, correct / wanted);
        [
            precision,
            recall,
            (1.0 + beta * beta) * precision * recall / (beta * beta * precision + recall),
        ]
    };
    let counts: Vec<[f64; 3]> = (examples.documents())
        .map(|(text, wanted)| {
            let found: Vec<_> = regex.find_iter(text).map(|found| found.range()).collect();
            let correct = found.iter().filter(|span| wanted.contains(span)).count();
            [correct, found.len(), wanted.len()].map(|count| count as f64)
        })
        .collect();
    let mean = |index: usize| {
        counts.iter().map(|&each| figures(each)[index]).sum::<f64>() / counts.len() as f64
    };
    let pooled = [0, 1, 2].map(|index| counts.iter().map(|each| each[index]).sum());
    [mean(0), mean(1), mean(2), figures(pooled)[2]]
}

proptest! {
    #![proptest_config(crate::seeded(40))]

    #[test]
    fn scoring_agrees_with_a_naive_version(
        texts in prop::collection::vec("[ab12é -]{0,30}", 1..5),
        regexes in prop::sample::subsequence(vec!["a", "ab?", "[12]+", "é|b", "-[12]", "[ab]{2}"], 2..=3),
        beta in 0.2..5.0,
    ) {
        let wanted = Regex::new("ab?|[12]+|é").unwrap();
        let example = |text: &str| Example::new(text, wanted.find_iter(text).map(|found| found.range())).unwrap();
        let examples = Annotations::new("any", texts.iter().map(String::as_str).chain(["a"]).map(example)).unwrap();
        let composer = composer("X|Y\nXY\nX+Y?\n(Y)+|((X)+|-)\nX|YZ").measure(FMeasure::new(beta).unwrap());
        let ranking = composer.rank(&patterns(&regexes), &examples).unwrap();
        for each in ranking.compositions() {
            let operands: Vec<&str> = each.operands().iter().map(|&index| regexes[index]).collect();
            let expected = naive(&each.rule().to_string(), &operands, &examples, beta);
            let actual = [each.mean_precision(), each.mean_recall(), each.mean(), each.pooled()];
            prop_assert!(actual.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-9), "{each:?} {expected:?}");
        }
        prop_assert!(ranking.compositions().is_sorted_by(|a, b| a.mean() >= b.mean()));
    }
}

proptest! {
    #![proptest_config(crate::seeded(512))]

    #[test]
    fn damaged_rules_are_refused_or_can_be_filled(rule in r"[XYZé()|+*?{}\[\]\\^,12]{0,10}") {
        let operand = Pattern::parse("a(b)").unwrap();
        match Rule::parse(&rule) {
            Ok(rule) => prop_assert!(rule.fill(&vec![&operand; rule.operands().len()]).is_ok()),
            Err(error) => prop_assert!(error.to_string().starts_with("bad rule")),
        }
    }
}
