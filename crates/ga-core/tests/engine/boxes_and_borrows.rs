use ga_core::crossover::Uniform;
use ga_core::genome::{BitStrings, Bits, Sequences};
use ga_core::mutation::{BitFlip, OneOf, Substitute};
use ga_core::rand::IndexedRandom;
use ga_core::replacement::Generational;
use ga_core::selection::Tournament;
use ga_core::*;

use crate::support::bit_island;

fn boxed_island(rate: f64) -> Island<Bits> {
    let initializer: Box<dyn Initializer<Bits>> = Box::new(BitStrings::new(64));
    let selection: Box<dyn Selection<Bits>> = Box::new(Tournament::new(3));
    let crossover: Box<dyn Crossover<Bits>> = Box::new(Uniform::default());
    let mutation: Box<dyn Mutation<Bits>> = Box::new(BitFlip::new(rate));
    let replacement: Box<dyn Replacement<Bits>> = Box::new(Generational::new(1));
    let island = Island::new(initializer).population(20).selection(selection);
    island
        .crossover(crossover)
        .mutation(mutation)
        .replacement(replacement)
}

#[test]
fn boxed_operators_run_and_are_checked_as_plain_ones_are() {
    let run = |island: Island<Bits>| {
        let mut evolution = Evolution::builder().island(island).build()?;
        evolution.run(&Bits::count_ones, &Stop::generations(5))?;
        Ok::<_, Error>(evolution.checkpoint())
    };
    assert_eq!(
        run(boxed_island(0.05)).unwrap(),
        run(bit_island(64)).unwrap()
    );
    assert!(
        run(boxed_island(2.0))
            .unwrap_err()
            .to_string()
            .contains("mutation.rate")
    );
}

#[test]
fn operators_and_migration_borrow_the_problems_data() {
    let letters: Vec<char> = "abc".chars().collect();
    let words = Sequences::new(5..=5, |rng: &mut Random| *letters.choose(rng).unwrap());
    let island =
        || Island::new(words.clone()).mutation(OneOf::new().with(1.0, Substitute::new(&words)));
    let migration =
        Migration::new(Topology::Ring).transform(|word: &mut Vec<char>, _, _| word[0] = letters[2]);
    let mut evolution = Evolution::builder()
        .islands([island(), island()])
        .migration(migration)
        .build()
        .unwrap();
    let last_letters = |word: &Vec<char>| word.iter().filter(|&&letter| letter == 'c').count();
    let outcome =
        evolution.run_observed(&last_letters, &Stop::generations(20), &mut History::new());
    assert_eq!(outcome.unwrap().best().genome(), &['c'; 5]);
}
