use std::collections::BTreeSet;

use ga_core::genome::Bits;
use ga_core::replacement::Generational;
use ga_core::selection::Tournament;
use ga_core::{Error, Evolution, Island, Migration, Random, Stop, Topology};

use crate::support::bit_island;

/// The populations, sorted, of three islands that start as 0..5, 10..15 and 20..25, and that on
/// their own only replace their lowest with a copy of their highest.
fn after(generations: u64, migration: Migration<u32>) -> (Vec<Vec<u32>>, u64) {
    let islands = [0, 10, 20].map(|base| {
        Island::new(|_: &mut Random| 0)
            .population(5)
            .seeds(base..base + 5)
            .selection(ga_core::selection::Best)
            .mutation(|_: &mut u32, _: &mut Random| {})
            .replacement(Generational::new(4))
    });
    let mut evolution = Evolution::builder()
        .islands(islands)
        .migration(migration)
        .build()
        .unwrap();
    let outcome = evolution
        .run(&|number: &u32| *number, &Stop::generations(generations))
        .unwrap();
    let sorted = evolution.populations().map(|population| {
        population
            .ranking()
            .iter()
            .rev()
            .map(|&index| population.genomes()[index])
            .collect()
    });
    (sorted.collect(), outcome.progress().evaluations())
}

#[test]
fn migrants_follow_the_topology() {
    let origins = |topology| {
        let (populations, _) = after(1, Migration::new(topology).interval(1));
        populations
            .iter()
            .map(|numbers| Vec::from_iter(BTreeSet::from_iter(numbers.iter().map(|n| n / 10))))
            .collect::<Vec<_>>()
    };
    assert_eq!(
        origins(Topology::Ring),
        [vec![0, 2], vec![0, 1], vec![1, 2]]
    );
    assert_eq!(origins(Topology::Chain), [vec![0], vec![0, 1], vec![1, 2]]);
    assert_eq!(origins(Topology::Full), [[0, 1, 2]; 3]);
    assert_eq!(
        origins(Topology::Custom(vec![(2, 0)])),
        [vec![0, 2], vec![1], vec![2]]
    );
}

#[test]
fn the_best_replace_the_worst_on_schedule() {
    let chain = || Migration::new(Topology::Chain).interval(2).migrants(2);
    assert_eq!(after(1, chain()).0[1], [11, 12, 13, 14, 14]);
    assert_eq!(after(2, chain()).0[1], [4, 4, 14, 14, 14]);
}

#[test]
fn only_changed_migrants_are_evaluated() {
    let chain = || Migration::new(Topology::Chain).interval(1);
    assert_eq!(after(1, chain()).1, 15);
    let (populations, evaluations) = after(
        1,
        chain().transform(|number, route, _| *number += 100 * route.from() as u32),
    );
    assert_eq!(
        (populations[1][0], populations[2][4], evaluations),
        (4, 114, 16)
    );
}

#[test]
fn migrants_displace_neither_the_best_nor_each_other() {
    let (populations, _) = after(
        1,
        Migration::new(Topology::Chain)
            .interval(1)
            .migrants(4)
            .displaced(Tournament::new(1)),
    );
    assert_eq!(populations[1], [1, 2, 3, 4, 14]);
}

#[test]
fn a_migrant_that_does_not_fit_is_reported() {
    let settings = Evolution::builder()
        .islands([bit_island(4), bit_island(5)])
        .migration(Migration::new(Topology::Chain));
    let error = settings
        .build()
        .unwrap()
        .run(&Bits::count_ones, &Stop::generations(10))
        .unwrap_err();
    assert!(matches!(&error, Error::Contract(message) if message.contains("Migration::transform")));
}
