//! What the learner brings to a few examples. All the values are invented.

use regex_evolve::{Example, Learner, Pattern};

/// Texts with their values between `«` and `»`.
fn examples(marked: &[&str]) -> Vec<Example> {
    let example = |marked: &&str| {
        let values = marked
            .split('«')
            .skip(1)
            .map(|rest| rest.split('»').next().unwrap());
        Example::from_values(marked.replace(['«', '»'], ""), values).unwrap()
    };
    marked.iter().map(example).collect()
}

fn learner() -> Learner<'static> {
    Learner::new().evaluations(8_000).threads(1)
}

#[track_caller]
fn check(seen: &[&str], unseen: &[&str]) {
    let outcome = learner().learn(&examples(seen)).unwrap();
    let pattern = outcome.pattern();
    assert!(outcome.mistakes().is_empty(), "{pattern}");
    assert_eq!(pattern.mistakes(&examples(unseen)), [], "{pattern}");
}

#[test]
fn a_common_shape_brings_forms_that_no_example_has() {
    check(
        &[
            "call «(202) 555-0134» today",
            "or «202-555-0177», room 12",
            "«(617) 555-0101»",
            "in 1998-2004",
        ],
        &["try «202.555.0199» now", "«617 555 0123»"],
    );
    check(
        &[
            "from «2:30 PM» in room 4",
            "at «11:00am» sharp",
            "«4:15», hall 12",
            "is «9:45 pm» late",
        ],
        &["by «10:30 AM» then", "«7.15pm» it is"],
    );
    check(
        &[
            "Moss, no. 4, «June 1994».",
            "Ferns («1987»), page 1204.",
            "Ivy Press, «Oct. 2001».",
            "In Lichens, «1999», part 12.",
        ],
        &["Reeds, «March 3, 2010».", "Garden Books «1975»."],
    );
}

#[test]
fn blanks_at_a_line_s_end_are_left_out_of_a_value() {
    check(
        &[
            "Dear all, \nPlace: «The old hall, by 4/b»\nHost: the Moss Club",
            "Place: «room 12 & garden»\nTopic: Ferns, again",
            "Note: none\nPlace: «Café #3: up-stairs»\nBye",
        ],
        &["Place: «The shed»  \nHost: nobody"],
    );
}

#[test]
fn padding_is_left_out_of_a_value_between_tags() {
    check(
        &[
            "<h1>«Moss gardens»</h1>",
            "<h2>«Why, and how?»</h2>",
            "<h2>«Part 2: ferns»</h2>",
            "<b>Not this one</b>",
        ],
        &["<h1> «Padded title» </h1>"],
    );
}

#[test]
fn unmarked_text_keeps_the_examples_the_budget_and_the_seed() {
    let seen = examples(&[
        "paid ref=«AB-104» on day 3",
        "ref=«CD-77» was sent, box 12",
        "lost ref=«XY-9» again",
    ]);
    let unmarked: Vec<String> = (0..30)
        .map(|n| format!("day {n}: ref=Q{}-{n} in box {n}", ["R", "ST"][n % 2]))
        .collect();
    let learn = |threads| {
        learner()
            .threads(threads)
            .unmarked(&unmarked)
            .learn(&seen)
            .unwrap()
    };
    let outcome = learn(1);
    let pattern = outcome.pattern();
    assert!(outcome.mistakes().is_empty(), "{pattern}");
    assert!(
        pattern.values("day 4: ref=QST-4 in box 4").eq(["QST-4"]),
        "{pattern}"
    );
    assert!(outcome.evaluations() < 12_000, "{}", outcome.evaluations());
    assert_eq!(learn(2).pattern(), pattern);
}

#[test]
fn unmarked_text_brings_its_accented_letters() {
    let seen = examples(&[
        "name=«Ada» age=31",
        "age=40 name=«Bo»",
        "name=«Cyril» town=Oak",
    ]);
    let unmarked = ["name=Zoë age=7\nname=Renée town=Elm\nage=9 name=Åsa\nname=Di age=8"];
    let finds_all = |pattern: &Pattern| {
        pattern
            .values(unmarked[0])
            .eq(["Zoë", "Renée", "Åsa", "Di"])
    };
    let with = learner().unmarked(unmarked).learn(&seen).unwrap();
    assert!(finds_all(with.pattern()), "{}", with.pattern());
}

#[test]
fn without_selection_the_best_that_was_seen_is_kept() {
    let seen = examples(&[
        "Tel: «555-0134», Fax: 555-0199",
        "Fax: 555-0107, Tel: «555-0162»",
    ]);
    let outcome = learner().without_selection().learn(&seen).unwrap();
    assert!(outcome.mistakes().is_empty(), "{}", outcome.pattern());
    assert!(outcome.evaluations() > 4_000);
}
