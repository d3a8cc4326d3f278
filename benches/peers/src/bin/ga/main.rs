//! Runs `ga-core` beside `genetic_algorithm` and `radiate`.
//!
//! Every library gets the same population, one thread, the same number of fitness calls and the
//! same operators, as far as it has them. The last line starts with `ga-core`'s speed-up over the
//! faster peer on OneMax, Rastrigin and the tour.
//!
//! With the argument `regression` or `pymoo`, it runs that comparison instead.

mod alone;
mod beside_pymoo;
mod measure;
mod ours;
mod problems;
mod regression;
mod with_genetic_algorithm;
mod with_radiate;

use measure::{Entrant, Figures, compare, entrant};
use problems::{EVALUATIONS, Mixing, Move, POPULATION, SEEDS};

fn main() {
    match std::env::args().nth(1).as_deref() {
        None => genetic_algorithms(),
        Some("regression") => regression::compare(),
        Some("pymoo") => beside_pymoo::compare(),
        Some(other) => {
            panic!("there is no comparison {other:?}; there are `regression` and `pymoo`")
        }
    }
}

fn genetic_algorithms() {
    println!(
        "Population {POPULATION}, one thread, {EVALUATIONS} evaluations; medians over {SEEDS} seeds."
    );
    let one_max = |mixing| {
        [
            entrant("ga-core", ours::one_max(mixing), ours::count_ones),
            entrant(
                "genetic_algorithm",
                with_genetic_algorithm::one_max(mixing),
                |genes| with_genetic_algorithm::count_ones(genes),
            ),
            entrant(
                "radiate",
                with_radiate::one_max(mixing),
                with_radiate::count_ones,
            ),
        ]
    };
    let bits = speed_up(
        "OneMax, 1,000 bits, uniform crossover (higher is better)",
        one_max(Mixing::Uniform),
        Figures::total,
    );
    speed_up(
        "OneMax with the peers' cheapest crossover, one-point",
        one_max(Mixing::OnePoint),
        Figures::total,
    );
    let reals = speed_up(
        "Rastrigin, 30 dimensions (lower is better)",
        [
            entrant("ga-core", ours::rastrigin, |genes| {
                problems::rastrigin(genes)
            }),
            entrant(
                "genetic_algorithm",
                with_genetic_algorithm::rastrigin,
                |genes| problems::rastrigin(genes),
            ),
            entrant(
                "radiate",
                with_radiate::rastrigin,
                with_radiate::rastrigin_value,
            ),
        ],
        Figures::overhead,
    );
    let tours = |change| {
        [
            entrant("ga-core", ours::tour(change), |order| {
                problems::tour_length(order)
            }),
            entrant("genetic_algorithm", with_genetic_algorithm::tour, |order| {
                problems::tour_length(order)
            }),
            entrant(
                "radiate",
                with_radiate::tour(change),
                with_radiate::tour_length,
            ),
        ]
    };
    let tour = speed_up(
        "Tour of 100 cities, by inversions; genetic_algorithm can only swap (lower is better)",
        tours(Move::Inversion),
        Figures::overhead,
    );
    speed_up(
        "The tour when all three swap",
        tours(Move::Swap),
        Figures::overhead,
    );

    println!();
    alone::mutation_of_each_gene();
    alone::threads();
    alone::zdt1();
    alone::noise();
    println!();
    println!(
        "{bits:.1} {reals:.1} {tour:.1} times as fast as the faster peer on OneMax, Rastrigin and the tour \
         (the last two without the fitness call)"
    );
}

/// Prints one table, and returns the faster peer's `cost` over ours.
fn speed_up(title: &str, entrants: [Entrant; 3], cost: fn(&Figures) -> f64) -> f64 {
    println!("\n{title}");
    println!(
        "  {:<18} {:>14} {:>12} {:>12} {:>12} {:>14}",
        "", "ns/evaluation", "ns/fitness", "ns/rest", "evaluations", "final fitness"
    );
    let figures = compare(&entrants);
    for row in &figures {
        println!(
            "  {:<18} {:>14.0} {:>12.0} {:>12.0} {:>12.0} {:>14.2}",
            row.name,
            row.total(),
            row.bare,
            row.overhead(),
            row.evaluations,
            row.best
        );
    }
    let ratio = cost(&figures[1]).min(cost(&figures[2])) / cost(&figures[0]);
    println!("  speed-up {ratio:.1}");
    ratio
}
