//! What `ga-core` is measured on by itself: other mutations, its threads, NSGA-II, and noise.

use std::hint::black_box;

use evoforage_peers::median;
use ga_core::crossover::{OnePoint, SimulatedBinary, Uniform};
use ga_core::genome::{BitStrings, Bits, Bounds, Permutations};
use ga_core::mutation::{BitFlip, Polynomial, Swaps};
use ga_core::pareto::inverted_generational_distance;
use ga_core::rand::RngExt;
use ga_core::{Evolution, Genome, Individual, Island, Migration, Random, Stop, Topology};

use crate::measure::timed;
use crate::ours::{count_ones, island, one_max_settings};
use crate::problems::{BITS, CITIES, EVALUATIONS, MUTATION_RATE, Mixing, SEEDS, tour_length};

/// `radiate` tries every gene at a rate, so a child may have two or three changes. These runs do too.
pub fn mutation_of_each_gene() {
    let rate = |genes: usize| f64::from(MUTATION_RATE) / genes as f64;
    let bits = || {
        island(BitStrings::new(BITS))
            .crossover(OnePoint)
            .mutation(BitFlip::new(rate(BITS)))
    };
    let tours = || island(Permutations::narrow(CITIES)).mutation(Swaps::new(rate(CITIES)));
    println!(
        "Mutating as radiate does: {:.0} on OneMax with one-point crossover, {:.0} on the tour by swaps",
        highest(bits, count_ones),
        -highest(tours, |order| -tour_length(order))
    );
}

fn highest<G: Genome>(island: impl Fn() -> Island<G>, fitness: impl Fn(&G) -> f64 + Sync) -> f64 {
    median((0..SEEDS).map(|seed| {
        let mut evolution = Evolution::builder()
            .island(island().mutation_rate(1.0))
            .seed(seed)
            .build()
            .unwrap();
        evolution
            .run(&fitness, &Stop::evaluations(EVALUATIONS))
            .unwrap()
            .best()
            .score()
            .value()
    }))
}

pub fn threads() {
    // A fixed amount of arithmetic, where waiting on the clock would gain from a shared core too.
    let churn = |rounds: u32| (0..rounds).fold(1.5_f64, |x, _| black_box(x).sqrt() + 1.0);
    let round_nanos = median((0..9).map(|_| timed(|| black_box(churn(100_000))).0)) / 1e5;
    let rounds = (50e3 / round_nanos) as u32;
    let slow = |bits: &Bits| {
        black_box(churn(rounds));
        count_ones(bits)
    };
    println!(
        "Two threads against one: {:.2} times as fast on a 50 µs fitness",
        gain(slow, 2_000)
    );
    println!(
        "Two threads against one: {:.2} times as fast on OneMax",
        gain(count_ones, EVALUATIONS)
    );
}

fn gain(fitness: impl Fn(&Bits) -> f64 + Sync, evaluations: u64) -> f64 {
    let nanos = |seed, threads| {
        let run = || {
            let mut evolution = one_max_settings(Mixing::Uniform)
                .seed(seed)
                .threads(threads)
                .build()
                .unwrap();
            evolution
                .run(&fitness, &Stop::evaluations(evaluations))
                .unwrap()
        };
        timed(run).0
    };
    // A seed's second run finds the branch predictor trained, so each count goes first once.
    median((0..SEEDS).map(|seed| {
        let [one, two, two_again, one_again] = [1, 2, 2, 1].map(|threads| nanos(seed, threads));
        (one + one_again) / (two + two_again)
    }))
}

pub fn zdt1() {
    let migration = || Some(Migration::new(Topology::Full).migrants(4).interval(5));
    let cases: [(&str, &[usize], &dyn Fn() -> _); 3] = [
        ("one island of 100", &[100], &|| None),
        ("three islands of 40, apart", &[40; 3], &|| None),
        ("three islands of 40, with migration", &[40; 3], &migration),
    ];
    for (name, sizes, migration) in cases {
        let distances: Vec<f64> = (0..SEEDS)
            .map(|seed| zdt1_distance(sizes, migration(), seed))
            .collect();
        let worst = distances.iter().copied().fold(0.0, f64::max);
        println!(
            "NSGA-II on ZDT1, {name}: inverted generational distance {:.4} (worst seed {worst:.4})",
            median(distances)
        );
    }
}

/// The mean distance from 1,000 points of the true front to the nearest of the last populations' front.
fn zdt1_distance(sizes: &[usize], migration: Option<Migration<Vec<f64>>>, seed: u64) -> f64 {
    let bounds = Bounds::uniform(30, 0.0..=1.0);
    let island = |&size: &usize| {
        Island::new(bounds.clone())
            .population(size)
            .crossover(SimulatedBinary::new(&bounds, 15.0))
            .mutation(Polynomial::new(&bounds, 1.0 / 30.0, 20.0))
            .nsga2()
    };
    let objectives = |x: &Vec<f64>| {
        let g = 1.0 + 9.0 * x[1..].iter().sum::<f64>() / 29.0;
        [x[0], g * (1.0 - (x[0] / g).sqrt())]
    };
    let mut settings = Evolution::builder().islands(sizes.iter().map(island));
    if let Some(migration) = migration {
        settings = settings.migration(migration);
    }
    let mut evolution = settings.minimize().seed(seed).threads(1).build().unwrap();
    evolution
        .run(&objectives, &Stop::evaluations(EVALUATIONS))
        .unwrap();
    let steps = (0..1000).map(|step| f64::from(step) / 999.0);
    let true_front: Vec<_> = steps.map(|x| [x, 1.0 - x.sqrt()]).collect();
    let front = evolution.pareto_front().iter().map(Individual::score);
    inverted_generational_distance(front, &true_front).unwrap()
}

pub fn noise() {
    for (name, samples) in [("noisy(true)", None), ("reevaluate(200)", Some(200))] {
        let winners: Vec<(f64, f64)> = (0..SEEDS).map(|seed| noisy_winner(samples, seed)).collect();
        let errors = || {
            winners
                .iter()
                .map(|(reported, truth)| (reported - truth).abs())
        };
        println!(
            "OneMax of 100 bits with noise, {name}: true score {:.1}, reported off by {:.1} (worst seed {:.1})",
            median(winners.iter().map(|winner| winner.1)),
            median(errors()),
            errors().fold(0.0, f64::max)
        );
    }
}

/// The winner's reported score and its true one, under normal noise of deviation 10.
fn noisy_winner(samples: Option<u64>, seed: u64) -> (f64, f64) {
    let island = Island::new(BitStrings::new(100))
        .crossover(Uniform::default())
        .mutation(BitFlip::new(0.01));
    let mut settings = Evolution::builder().island(island).noisy(true).seed(seed);
    if let Some(samples) = samples {
        settings = settings.reevaluate(samples);
    }
    let mut evolution = settings.build().unwrap();
    let normal = |mut rng: Random| {
        let [u, v]: [f64; 2] = rng.random();
        (-2.0 * (1.0 - u).ln()).sqrt() * (std::f64::consts::TAU * v).cos()
    };
    while evolution.progress().evaluations() < EVALUATIONS {
        let batch = evolution.ask().unwrap();
        let draws = batch.iter().zip(batch.rngs());
        let scores: Vec<f64> = draws
            .map(|(bits, rng)| count_ones(bits) + 10.0 * normal(rng))
            .collect();
        evolution.tell(scores).unwrap();
    }
    let best = evolution.best().unwrap();
    (best.score().value(), count_ones(best.genome()))
}
