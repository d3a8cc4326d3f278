use ga_core::crossover::Order;
use ga_core::genome::{Bits, Permutation, Permutations};
use ga_core::mutation::{Move, Swaps, TwoOpt};
use ga_core::rand::RngExt;
use ga_core::{Evolution, Initializer, Island, Mutation, Random, Stop};
use proptest::prelude::*;

use crate::support::{assert_distribution, bit_island, rng, seeded};

/// The distances between random cities.
pub fn distances(cities: usize, seed: u64) -> impl Fn(usize, usize) -> f64 + Clone {
    let mut rng = rng(seed);
    let places: Vec<[f64; 2]> = (0..cities).map(|_| rng.random()).collect();
    move |a, b| (places[a][0] - places[b][0]).hypot(places[a][1] - places[b][1])
}

pub fn length(tour: &[usize], distance: impl Fn(usize, usize) -> f64) -> f64 {
    tour.iter()
        .zip(tour.iter().cycle().skip(1))
        .map(|(&a, &b)| distance(a, b))
        .sum()
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn two_opt_comes_to_rest_where_no_reversal_shortens_the_tour(seed: u64, cities in 1..12_usize) {
        let (distance, rng) = (distances(cities, seed), &mut rng(seed));
        let (search, mut tour) = (TwoOpt::new(cities, &distance), Permutations::new(cities).generate(rng));
        for _ in 0..cities {
            let before = length(&tour, &distance);
            search.mutate(&mut tour, rng);
            prop_assert!(length(&tour, &distance) <= before + 1e-9);
        }
        prop_assert!((0..cities).all(|city| tour.contains(&city)));
        for (start, end) in (0..cities).flat_map(|end| (0..end).map(move |start| (start, end))) {
            let mut other = tour.clone();
            other.reverse(start..end + 1);
            prop_assert!(length(&other, &distance) > length(&tour, &distance) - 1e-9);
        }
    }
}

#[test]
fn a_local_search_finds_far_shorter_tours() {
    let distance = distances(100, 1);
    let shortest = |rate| {
        let island = Island::new(Permutations::new(100))
            .population(20)
            .crossover(Order);
        let island = island
            .local_search(TwoOpt::new(100, &distance))
            .local_search_rate(rate);
        let mut evolution = Evolution::builder()
            .island(island)
            .minimize()
            .build()
            .unwrap();
        let outcome = evolution.run(
            &|tour: &Permutation| length(tour, &distance),
            &Stop::generations(10),
        );
        outcome.unwrap().best().score().value()
    };
    assert!(3.0 * shortest(1.0) < shortest(0.0));
}

#[test]
fn the_local_search_comes_after_the_repair() {
    let island = bit_island(8)
        .repair(|bits: &mut Bits, _: &mut Random| bits.set(0, true))
        .local_search(|bits: &mut Bits, _: &mut Random| bits.set(1, bits.get(0)));
    let mut evolution = Evolution::builder()
        .island(island)
        .minimize()
        .build()
        .unwrap();
    let outcome = evolution
        .run(&Bits::count_ones, &Stop::generations(30))
        .unwrap();
    assert_eq!(outcome.best().genome().to_string(), "11000000");
}

#[test]
fn one_way_distances_are_refused() {
    let search = TwoOpt::new(5, |a, b| (2 * a + b) as f64);
    let island = Island::new(Permutations::new(5))
        .crossover(Order)
        .local_search(search);
    let error = Evolution::builder().island(island).build().unwrap_err();
    assert!(
        error.to_string().contains("local_search.distance"),
        "{error}"
    );
}

#[test]
fn a_move_takes_any_item_to_any_other_place() {
    let (neighbours, ends) = ([[1, 0, 2], [0, 2, 1]], [[1, 2, 0], [2, 0, 1]]);
    let expected = neighbours
        .map(|order| (order, 1.0 / 3.0))
        .into_iter()
        .chain(ends.map(|order| (order, 1.0 / 6.0)));
    assert_distribution(expected, |rng| {
        let mut order = vec![0, 1, 2];
        Move.mutate(&mut order, rng);
        [order[0], order[1], order[2]]
    });
    let mut order = Permutation::<usize>::try_from(vec![0, 1, 2, 3]).unwrap();
    order.move_item(3, 1);
    assert_eq!(order[..], [0, 3, 1, 2]);
}

#[test]
fn each_gene_starts_a_swap_at_the_rate() {
    assert_distribution(
        [(0, 0.25 * 0.25 + 0.75 * 0.75), (1, 2.0 * 0.25 * 0.75)],
        |rng| {
            let mut order = vec![0, 1];
            Swaps::new(0.25).mutate(&mut order, rng);
            order[0]
        },
    );
}
