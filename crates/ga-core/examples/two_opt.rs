//! A local search: the same search for a tour of 300 cities, without 2-opt and with it.

use ga_core::crossover::Order;
use ga_core::genome::{Permutation, Permutations};
use ga_core::mutation::{Move, TwoOpt};
use ga_core::rand::{RngExt, SeedableRng};
use ga_core::{Error, Evolution, Island, Random, Stop};

const CITIES: usize = 300;

fn main() -> Result<(), Error> {
    let mut rng = Random::seed_from_u64(1);
    let cities: Vec<[f64; 2]> = (0..CITIES).map(|_| rng.random()).collect();
    // The local search borrows `cities` through this closure.
    let distance =
        |a: usize, b: usize| (cities[a][0] - cities[b][0]).hypot(cities[a][1] - cities[b][1]);
    let length = |tour: &Permutation| -> f64 {
        let legs = tour.iter().zip(tour.iter().cycle().skip(1));
        legs.map(|(&a, &b)| distance(a, b)).sum()
    };

    let plain = || {
        Island::new(Permutations::new(CITIES))
            .crossover(Order)
            .mutation(Move)
    };
    let improved = plain().local_search(TwoOpt::new(CITIES, distance));
    for (name, island) in [("without 2-opt", plain()), ("with 2-opt", improved)] {
        let mut evolution = Evolution::builder().island(island).minimize().build()?;
        let outcome = evolution.run(&length, &Stop::generations(100))?;
        println!("{name}: {:.2}", outcome.best().score().value());
    }
    Ok(())
}
