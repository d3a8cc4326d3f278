use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use proptest::prelude::*;
use regex_evolve::{Alphabet, Error, Example, Learner, MistakeKind, Pattern};

use crate::generate::{config, regex, text};

/// Texts whose values stand between `«` and `»`.
fn marked<T: AsRef<str>>(texts: impl IntoIterator<Item = T>) -> Vec<Example> {
    let example = |marked: T| {
        let (mut text, mut spans) = (String::new(), Vec::new());
        for (index, piece) in marked.as_ref().split(['«', '»']).enumerate() {
            if index % 2 == 1 {
                spans.push(text.len()..text.len() + piece.len());
            }
            text.push_str(piece);
        }
        Example::new(text, spans).unwrap()
    };
    texts.into_iter().map(example).collect()
}

fn quick<'a>() -> Learner<'a> {
    Learner::new().evaluations(12_000)
}

#[track_caller]
fn assert_generalises(train: &[Example], test: &[Example]) -> Pattern {
    let pattern = quick().learn(train).unwrap().pattern().clone();
    assert_eq!(pattern.mistakes(train), [], "{pattern}");
    assert_eq!(pattern.mistakes(test), [], "{pattern}");
    pattern
}

fn contacts(numbers: std::ops::Range<usize>) -> Vec<Example> {
    marked(numbers.map(|n| {
        let (area, line) = (200 + n * 37 % 700, n * 7 % 100);
        match n % 4 {
            0 => format!("ring «({area}) 555-01{line:02}» before {}", 1990 + n),
            1 => format!("see «http://example.org/~u{n}/a{line}.html» for more"),
            2 => format!("«({area}) 555-01{line:02}», room {n}"),
            _ => format!("pages {line}-{area} of example.org ({n})"),
        }
    }))
}

#[test]
fn one_example_gives_a_sensible_pattern() {
    for (train, test) in [
        ("Call «555-0134» today", "or «555-0199», in room 12"),
        ("Due «2024-03-09».", "From «1999-12-31» to page 4-5"),
        (
            "Write to «ada@example.org» soon",
            "Ask «bo@example.com» or not",
        ),
        ("user=ada id=«1041» ok", "user=bo id=«77» failed"),
    ] {
        assert_generalises(&marked([train]), &marked([test]));
    }
}

#[test]
fn two_kinds_of_value_get_a_short_pattern() {
    let pattern = assert_generalises(&contacts(0..24), &contacts(24..100));
    assert!(pattern.to_source().len() <= 50, "{pattern}");
}

#[test]
fn context_tells_like_values_apart() {
    let line = |n: usize| match n % 2 {
        0 => format!("Tel: «555-01{n:02}», Fax: 555-01{:02}", 99 - n),
        _ => format!(
            "Fax: 555-01{n:02}, Tel: «555-01{:02}», Home: 555-0100",
            99 - n
        ),
    };
    assert_generalises(&marked((0..8).map(line)), &marked((8..40).map(line)));
}

#[test]
fn regex_syntax_in_an_example_stays_literal() {
    let line = |n: usize| format!(r"a.*b [{n}] «(?$){n}+\d|{{{n}}}» ^{n}+1");
    assert_generalises(&marked((5..12).map(line)), &marked((90..110).map(line)));
}

#[test]
fn letters_beyond_ascii_generalise() {
    let lines = |names: &[&str]| marked(names.iter().map(|name| format!("имя: «{name}», 12 лет")));
    assert_generalises(
        &lines(&["Анна", "Борис", "Вера"]),
        &lines(&["Юлия", "Глеб"]),
    );
    assert_generalises(&lines(&["Zoë", "Åsa", "René"]), &lines(&["Søren", "Ida"]));
}

#[test]
fn whole_strings_give_an_anchored_pattern() {
    let accepted = ["AB-12", "XY-907", "QQ-3"].map(|text| Example::matching(text).unwrap());
    let rejected = ["ab-12", "AB12", "AB-", "AB-1x"].map(Example::rejecting);
    let examples: Vec<Example> = accepted.into_iter().chain(rejected).collect();
    assert_generalises(
        &examples,
        &marked(["«KL-55»\nsee KL-55\nKL-55 too\n«MN-1»"]),
    );
}

#[test]
fn a_pattern_from_single_lines_stays_within_lines() {
    let examples = marked([
        "<b>«one two»</b> <i>x</i>",
        "a <b>«3, 4!»</b>",
        "<b>«é»</b>",
    ]);
    let outcome = quick().learn(&examples).unwrap();
    assert!(!outcome.pattern().can_match_newline(), "{outcome:?}");
}

#[test]
fn unknown_text_is_not_negative() {
    let text = "ada@example.org, bo@example.org, cy@example.net and di@example.com";
    let example = Example::from_values(text, ["ada@example.org", "cy@example.net"]).unwrap();
    let outcome = quick().learn(&[example.partly_marked()]).unwrap();
    assert_eq!(outcome.pattern().values(text).count(), 4, "{outcome:?}");
}

#[test]
fn a_slip_in_the_marking_is_reported_and_not_memorised() {
    let mut examples = contacts(0..200);
    examples.push(Example::rejecting("ring (311) 555-0121 before 1993 ends"));
    let outcome = quick().learn(&examples).unwrap();
    let [mistake] = outcome.mistakes() else {
        panic!("{outcome:?}");
    };
    assert_eq!(
        (mistake.example(), mistake.span(), mistake.kind()),
        (200, 5..19, MistakeKind::Spurious)
    );
}

#[test]
fn many_examples_are_sampled_and_all_are_scored() {
    let outcome = quick().learn(&contacts(0..1200)).unwrap();
    assert_eq!(
        (outcome.score().correct(), outcome.score().found()),
        (900, 900)
    );
}

#[test]
fn a_seed_gives_one_result_at_any_thread_count() {
    let learn = |threads| {
        let outcome = quick()
            .seed(5)
            .threads(threads)
            .learn(&contacts(0..24))
            .unwrap();
        (
            outcome.pattern().clone(),
            outcome.runners_up().to_vec(),
            outcome.evaluations(),
        )
    };
    let (winner, runners_up, evaluations) = learn(1);
    assert!(!runners_up.is_empty());
    assert!(runners_up.iter().all(|other| *other.pattern() != winner));
    assert_eq!(learn(3), (winner, runners_up, evaluations));
}

#[test]
fn cancelling_keeps_the_best_so_far() {
    let flag = Arc::new(AtomicBool::new(false));
    let outcome = Learner::new()
        .cancel_flag(Arc::clone(&flag))
        .on_progress(|progress| flag.store(progress.evaluations() > 1000, Ordering::Relaxed))
        .learn(&contacts(0..24))
        .unwrap();
    assert!(outcome.was_interrupted());
    assert!(
        outcome.evaluations() < 3000 && outcome.score().f1() > 0.6,
        "{outcome:?}"
    );

    let hurried = Learner::new()
        .time_limit(Duration::ZERO)
        .learn(&contacts(0..24))
        .unwrap();
    assert!(hurried.was_interrupted() && hurried.score().correct() > 0);
}

#[test]
fn a_stop_rule_ends_the_search() {
    let mut learner = Learner::new().stop_when(|progress| progress.score().f1() > 0.5);
    let outcome = learner.learn(&contacts(0..24)).unwrap();
    assert!(
        !outcome.was_interrupted() && outcome.evaluations() < 3000,
        "{outcome:?}"
    );
}

#[test]
fn an_atom_of_the_users_is_preferred_where_it_fits() {
    let examples = marked([
        "on «Mon» we met Ada",
        "Bob left «Tue», not Jan",
        "«Fri» or May",
    ]);
    let days = Alphabet::new(["Mon|Tue|Wed|Thu|Fri"]).unwrap();
    let outcome = quick().alphabet(days).learn(&examples).unwrap();
    assert!(
        outcome.pattern().values("Ida, Wed").eq(["Wed"]),
        "{outcome:?}"
    );
}

#[test]
fn a_fitness_of_the_users_picks_the_winner() {
    let examples = contacts(0..12);
    let no_urls = |pattern: &Pattern, examples: &[Example]| {
        let mut values = examples
            .iter()
            .flat_map(|example| pattern.values(example.text()));
        if values.any(|value| value.contains('/')) {
            f64::NAN
        } else {
            pattern.score(examples).f1()
        }
    };
    let outcome = Learner::new()
        .evaluations(3000)
        .fitness(no_urls)
        .learn(&examples)
        .unwrap();
    assert_eq!((outcome.score().correct(), outcome.score().found()), (6, 6));

    let nothing = |_: &Pattern, _: &[Example]| f64::NAN;
    let refused = Learner::new()
        .evaluations(1000)
        .fitness(nothing)
        .learn(&examples);
    assert!(matches!(refused, Err(Error::NothingFound)));
}

proptest! {
    #![proptest_config(config(60))]

    #[test]
    fn any_examples_give_portable_patterns(marking in regex(), texts in prop::collection::vec(text(300), 1..4)) {
        let marking = Pattern::parse(&marking).unwrap();
        let examples: Vec<Example> = texts.iter().map(|text| Example::new(text, marking.spans(text)).unwrap()).collect();
        prop_assume!(examples.iter().any(|example| !example.spans().is_empty()));
        let outcome = Learner::new().evaluations(1000).threads(1).learn(&examples).unwrap();
        prop_assert!(outcome.score().correct() > 0, "{:?}", outcome);
        for pattern in outcome.runners_up().iter().map(|other| other.pattern()).chain([outcome.pattern()]) {
            prop_assert!(!pattern.is_ambiguous() && !pattern.can_match_empty(), "{}", pattern);
        }
    }
}
