//! The classic ladder.

#[path = "../../examples/ladder/tasks.rs"]
mod tasks;

use proptest::prelude::*;
use regex_evolve::ga_core::Stop;
use regex_evolve::ladder::{Coverage, Ladder};
use regex_evolve::{Alphabet, Error, Evaluator, Example, Learner, Pattern};

use crate::generate;

fn fitness(examples: &[Example], pattern: &str) -> f64 {
    Coverage::new(examples)
        .unwrap()
        .of(&pattern.parse().unwrap(), &mut Evaluator::new())
}

#[test]
fn the_fitness_has_its_published_values() {
    let phone = tasks::phone().unwrap().examples;
    for (pattern, published) in [
        (r"\(\d+\)", "0.33"),
        (r"\(\d+\)\d+", "0.58"),
        (r"\(\d+\)\d+-\d+", "1.00"),
        ("", "0.00"),
    ] {
        assert_eq!(format!("{:.2}", fitness(&phone, pattern)), published);
    }
    assert_eq!(
        fitness(&tasks::url().unwrap().examples, r"http://\w+\.\w+\.com"),
        1.0
    );
    assert_eq!(
        fitness(
            &[Example::matching("1").unwrap(), Example::rejecting("a")],
            "a"
        ),
        -1.0
    );
}

#[test]
fn marked_text_gives_positives_and_negatives() {
    let marked = Example::from_values("a 12 b\nc 7\n9", ["12"]).unwrap();
    assert_eq!(
        fitness(std::slice::from_ref(&marked), r"\d+"),
        1.0 - 2.0 / 4.0
    );
    assert_eq!(
        fitness(
            &[marked.clone().with_unknown([0..3, 11..12]).unwrap()],
            r"\d+"
        ),
        1.0 - 1.0 / 2.0
    );
    assert_eq!(fitness(&[marked.partly_marked()], r"\d+"), 1.0);
    assert!(matches!(
        Coverage::new(&[Example::rejecting("a")]),
        Err(Error::NoSpans)
    ));
}

#[test]
fn it_reaches_the_ideal_phone_and_url_patterns() {
    for (task, ideal) in [
        (tasks::phone(), r"\(\d+\)\d+-\d+"),
        (tasks::url(), r"http://\w+\.\w+\.com"),
    ] {
        let (task, ideal) = (task.unwrap(), Pattern::parse(ideal).unwrap());
        let learn = |seed| {
            Learner::new()
                .seed(seed)
                .learn_ladder(&task.examples, &task.ladder)
                .unwrap()
        };
        let reached = (0..5)
            .filter(|&seed| *learn(seed).pattern() == ideal)
            .count();
        assert!(reached >= 4, "{}: {reached} of 5 seeds", task.name);
    }
}

#[test]
fn the_islands_have_the_published_shape_and_short_ones_level_off_low() {
    let task = tasks::phone().unwrap();
    let coverage = Coverage::new(&task.examples).unwrap();
    let mut evolution = task.ladder.evolution().unwrap().build().unwrap();
    evolution
        .run(&coverage.fitness(&task.ladder), &Stop::generations(100))
        .unwrap();
    let shapes = evolution
        .populations()
        .map(|island| (island.size(), island.genomes()[0].len()));
    assert!(shapes.eq([6, 9, 12, 15, 18, 21].map(|bits| (50, bits))));
    let islands = evolution.statistics();
    assert!(islands[0].best() < 0.5 && islands[5].best() == 1.0);
}

#[test]
fn a_gene_has_the_fewest_bits_that_number_the_atoms() {
    let shortest = |ladder: Ladder| {
        ladder
            .evolution()
            .unwrap()
            .build()
            .unwrap()
            .populations()
            .next()
            .unwrap()
            .genomes()[0]
            .len()
    };
    let ladder = |atoms: &[&str]| Ladder::new(&Alphabet::new(atoms).unwrap());
    assert_eq!(shortest(ladder(&["a"])), 2);
    assert_eq!(shortest(ladder(&["a", "", "b", "c"])), 4);
    assert_eq!(shortest(ladder(&["a", "b", "c", "d"])), 6);
    assert_eq!(shortest(Ladder::default()), 8);
    // Atoms 1, 0, 2, and 6, which starts over at 1.
    let pattern = ladder(&["a|b", "c", "d", "e"]).decode(&"100000010011".parse().unwrap());
    assert!(pattern.values("bca ac").eq(["bca"]));
}

#[test]
fn a_seed_gives_one_pattern_at_any_thread_count() {
    let task = tasks::url().unwrap();
    let learn = |threads| {
        let mut learner = Learner::new().seed(3).threads(threads).evaluations(2000);
        let outcome = learner
            .learn_ladder(&task.examples, &Ladder::default())
            .unwrap();
        (
            outcome.pattern().clone(),
            outcome.runners_up().to_vec(),
            outcome.evaluations(),
        )
    };
    assert_eq!(learn(1), learn(3));
}

#[test]
fn bad_settings_and_useless_alphabets_are_errors() {
    let examples = [Example::matching("12").unwrap()];
    let error = |ladder: Ladder| {
        Learner::new()
            .evaluations(500)
            .learn_ladder(&examples, &ladder)
            .unwrap_err()
    };
    assert!(
        error(Ladder::default().lengths(0..=3))
            .to_string()
            .contains("`lengths`")
    );
    assert!(
        error(Ladder::default().mutation_rate(2.0))
            .to_string()
            .contains("mutation.rate")
    );
    assert!(matches!(
        error(Ladder::new(&Alphabet::new(["x"]).unwrap())),
        Error::NothingFound
    ));
}

proptest! {
    #![proptest_config(generate::config(300))]

    #[test]
    fn the_fitness_agrees_with_a_naive_one(
        source in generate::regex(),
        positives in prop::collection::vec(generate::text(5).prop_map(|text| text + "a"), 1..4),
        negatives in prop::collection::vec(generate::text(5), 0..4),
    ) {
        let Ok(pattern) = Pattern::parse_without_captures(&source) else { return Ok(()) };
        let regex = regex::Regex::new(&format!("(?m){source}")).unwrap();
        let first = |text: &str| regex.find_iter(text).map(|found| found.as_str().chars().count()).find(|&length| length > 0);
        let covered: f64 = positives.iter().map(|text| first(text).unwrap_or(0) as f64 / text.chars().count() as f64).sum();
        let hit = negatives.iter().filter_map(|text| first(text)).count();
        let naive = covered / positives.len() as f64 - hit as f64 / negatives.len().max(1) as f64;

        let examples = positives.iter().map(|text| Example::matching(text).unwrap());
        let examples: Vec<Example> = examples.chain(negatives.iter().map(Example::rejecting)).collect();
        prop_assert_eq!(Coverage::new(&examples).unwrap().of(&pattern, &mut Evaluator::new()), naive);
    }
}
