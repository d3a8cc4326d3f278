//! A travelling salesman: permutations, on a ring of islands, with an observer.

use std::f64::consts::{PI, TAU};

use ga_core::crossover::Order;
use ga_core::genome::{Permutation, Permutations};
use ga_core::mutation::Inversion;
use ga_core::replacement::Generational;
use ga_core::{Error, Evolution, Island, Migration, Stop, Topology};

const CITIES: usize = 60;

fn main() -> Result<(), Error> {
    // On a circle the shortest tour is known.
    let angles = (0..CITIES).map(|city| TAU * city as f64 / CITIES as f64);
    let cities: Vec<(f64, f64)> = angles.map(f64::sin_cos).collect();
    let shortest = CITIES as f64 * 2.0 * (PI / CITIES as f64).sin();
    let length = |tour: &Permutation| -> f64 {
        let legs = tour.iter().zip(tour.iter().cycle().skip(1));
        legs.map(|(&a, &b)| (cities[a].0 - cities[b].0).hypot(cities[a].1 - cities[b].1))
            .sum()
    };

    let islands = [0.1, 0.3, 0.6, 0.9].map(|mutation_rate| {
        Island::new(Permutations::new(CITIES))
            .population(50)
            .crossover(Order)
            .mutation(Inversion)
            .mutation_rate(mutation_rate)
            .replacement(Generational::new(5))
    });
    let migration = Migration::new(Topology::Ring).interval(20).migrants(2);
    let mut evolution = Evolution::builder()
        .islands(islands)
        .migration(migration)
        .minimize()
        .seed(1)
        .build()?;

    let mut report = |evolution: &Evolution<Permutation>| {
        let generation = evolution.progress().generation();
        if generation.is_multiple_of(50) {
            let best: Vec<f64> = evolution
                .statistics()
                .iter()
                .map(|island| island.best())
                .collect();
            println!("generation {generation:4}: each island's best {best:6.2?}");
        }
    };
    let stop = Stop::target(shortest + 1e-9).or(Stop::generations(5_000));
    let outcome = evolution.run_observed(&length, &stop, &mut report)?;

    println!("{:?}", &outcome.best().genome()[..]);
    println!(
        "length {:.4}; the shortest is {shortest:.4}",
        outcome.best().score().value()
    );
    Ok(())
}
