//! What `ga-core` is measured on by itself: its threads, and NSGA-II.

use std::hint::black_box;

use evoforage_peers::median;
use ga_core::crossover::SimulatedBinary;
use ga_core::genome::{Bits, Bounds};
use ga_core::mutation::Polynomial;
use ga_core::{Evolution, Island, Stop};

use crate::measure::timed;
use crate::ours::{count_ones, one_max_settings};
use crate::problems::{EVALUATIONS, Mixing, SEEDS};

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
    let distances: Vec<f64> = (0..SEEDS).map(zdt1_distance).collect();
    let worst = distances.iter().copied().fold(0.0, f64::max);
    println!(
        "NSGA-II on ZDT1: inverted generational distance {:.4} (worst seed {worst:.4})",
        median(distances)
    );
}

/// The mean distance from 1,000 points of the true front to the nearest of the last population.
fn zdt1_distance(seed: u64) -> f64 {
    let bounds = Bounds::uniform(30, 0.0..=1.0);
    let island = Island::new(bounds.clone())
        .crossover(SimulatedBinary::new(&bounds, 15.0))
        .mutation(Polynomial::new(&bounds, 1.0 / 30.0, 20.0))
        .nsga2();
    let objectives = |x: &Vec<f64>| {
        let g = 1.0 + 9.0 * x[1..].iter().sum::<f64>() / 29.0;
        [x[0], g * (1.0 - (x[0] / g).sqrt())]
    };
    let mut evolution = Evolution::builder()
        .island(island)
        .minimize()
        .seed(seed)
        .threads(1)
        .build()
        .unwrap();
    // With the first population that is at most 25,000 evaluations.
    evolution.run(&objectives, &Stop::generations(249)).unwrap();
    let scores = evolution.populations().next().unwrap().scores();
    let nearest = |x: f64| {
        let points = scores.iter().map(|score| score.objectives());
        points
            .map(|point| (point[0] - x).hypot(point[1] - (1.0 - x.sqrt())))
            .fold(f64::INFINITY, f64::min)
    };
    (0..1000)
        .map(|step| nearest(f64::from(step) / 999.0))
        .sum::<f64>()
        / 1000.0
}
