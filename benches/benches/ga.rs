//! `ga-core`: one generation, and each operator alone.

use std::hint::black_box;
use std::time::Duration;

use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, Criterion, criterion_group, criterion_main};
use ga_core::crossover::{
    Blend, NPoint, OnePoint, Order, PartiallyMapped, SimulatedBinary, Splice, Uniform,
};
use ga_core::genome::{BitStrings, Bits, Bounds, Permutation, Permutations, Sequences};
use ga_core::mutation::{BitFlip, Delete, Gaussian, Insert, Inversion, Polynomial, Swap};
use ga_core::rand::{RngExt, SeedableRng};
use ga_core::replacement::{Generational, MuPlusLambda, Nsga2, SteadyState};
use ga_core::selection::{
    CrowdedTournament, Lexicase, Rank, Roulette, StochasticUniversal, Tournament, Truncation,
};
use ga_core::{
    Crossover, Direction, Evolution, Fitness, Genome, Initializer, Island, Mutation, Population,
    Random, Replacement, Score, Selection, Stop,
};

const POPULATION: usize = 100;
const BITS: usize = 1000;
const REALS: usize = 30;
const ITEMS: usize = 100;

type Group<'a> = BenchmarkGroup<'a, WallTime>;

fn rng() -> Random {
    Random::seed_from_u64(1)
}

fn cube() -> Bounds<f64> {
    Bounds::uniform(REALS, 0.0..=1.0)
}

fn words() -> Sequences<u8> {
    Sequences::new(1..=40, |rng: &mut Random| rng.random())
}

/// Averages the first 50 generations of a run. A population that has converged costs less.
fn time_generation<G: Genome>(
    group: &mut Group<'_>,
    name: &str,
    island: impl Fn() -> Island<G>,
    fitness: impl Fitness<G, Error: std::fmt::Debug>,
) {
    const GENERATIONS: u64 = 50;
    let mut seed = 0;
    let mut run = |generations| {
        seed += 1;
        let settings = Evolution::builder().island(island()).minimize();
        let mut evolution = settings.seed(seed).threads(1).build().unwrap();
        evolution.run(&fitness, &Stop::generations(0)).unwrap();
        let outcome = evolution.run(&fitness, &Stop::generations(generations));
        outcome.unwrap().progress().elapsed()
    };
    group.bench_function(name, |bencher| {
        bencher.iter_custom(|count| {
            let runs = count.div_ceil(GENERATIONS);
            let total: Duration = (0..runs).map(|_| run(GENERATIONS)).sum();
            total.mul_f64(count as f64 / (runs * GENERATIONS) as f64)
        });
    });
}

fn generation(criterion: &mut Criterion) {
    let group = &mut criterion.benchmark_group("generation");
    let bits = || {
        Island::new(BitStrings::new(BITS))
            .crossover(Uniform::default())
            .mutation(BitFlip::new(1.0 / BITS as f64))
    };
    time_generation(group, "bits", bits, Bits::count_ones);

    let reals = || {
        Island::new(cube())
            .crossover(Blend::new(&cube(), 0.5))
            .mutation(Gaussian::new(&cube(), 1.0 / REALS as f64, 0.1))
    };
    let squares = |genes: &Vec<f64>| genes.iter().map(|gene| gene * gene).sum::<f64>();
    time_generation(group, "reals", reals, squares);
    let two_objectives = |genes: &Vec<f64>| [genes[0], squares(genes) - 2.0 * genes[0]];
    time_generation(group, "NSGA-II", || reals().nsga2(), two_objectives);

    let orders = || {
        Island::new(Permutations::new(ITEMS))
            .crossover(Order)
            .mutation(Inversion)
    };
    let jumps = |order: &Permutation| -> usize {
        order.windows(2).map(|pair| pair[0].abs_diff(pair[1])).sum()
    };
    time_generation(group, "permutations", orders, jumps);
}

/// The parents are copied afresh each time, as in a run, and the time includes that.
fn time_crossover<G: Clone>(
    group: &mut Group<'_>,
    name: &str,
    space: impl Initializer<G>,
    crossover: impl Crossover<G>,
) {
    let rng = &mut rng();
    let parents = [space.generate(rng), space.generate(rng)];
    let [mut a, mut b] = parents.clone();
    group.bench_function(name, |bencher| {
        bencher.iter(|| {
            a.clone_from(&parents[0]);
            b.clone_from(&parents[1]);
            crossover.cross(black_box(&mut a), black_box(&mut b), rng);
        });
    });
}

fn crossover(criterion: &mut Criterion) {
    let group = &mut criterion.benchmark_group("crossover");
    let (bits, orders) = (BitStrings::new(BITS), Permutations::new(ITEMS));
    time_crossover(group, "one-point", bits, OnePoint);
    time_crossover(group, "four-point", bits, NPoint::new(4));
    time_crossover(group, "uniform", bits, Uniform::default());
    time_crossover(group, "blend", cube(), Blend::new(&cube(), 0.5));
    let simulated_binary = SimulatedBinary::new(&cube(), 15.0);
    time_crossover(group, "simulated binary", cube(), simulated_binary);
    time_crossover(group, "order", orders, Order);
    time_crossover(group, "partially mapped", orders, PartiallyMapped);
    time_crossover(group, "splice", words(), Splice::new(&words()));
}

fn time_mutation<G>(
    group: &mut Group<'_>,
    name: &str,
    space: impl Initializer<G>,
    mutation: impl Mutation<G>,
) {
    let rng = &mut rng();
    let mut genome = space.generate(rng);
    group.bench_function(name, |bencher| {
        bencher.iter(|| mutation.mutate(black_box(&mut genome), rng));
    });
}

fn mutation(criterion: &mut Criterion) {
    let group = &mut criterion.benchmark_group("mutation");
    let flip = BitFlip::new(1.0 / BITS as f64);
    time_mutation(group, "bit flip", BitStrings::new(BITS), flip);
    let rate = 1.0 / REALS as f64;
    time_mutation(group, "Gaussian", cube(), Gaussian::new(&cube(), rate, 0.1));
    let polynomial = Polynomial::new(&cube(), rate, 20.0);
    time_mutation(group, "polynomial", cube(), polynomial);
    time_mutation(group, "swap", Permutations::new(ITEMS), Swap);
    time_mutation(group, "inversion", Permutations::new(ITEMS), Inversion);
    let (insert, delete) = (Insert::new(&words()), Delete::new(&words()));
    let both = |word: &mut Vec<u8>, rng: &mut Random| {
        insert.mutate(word, rng);
        delete.mutate(word, rng);
    };
    time_mutation(group, "insert and delete", words(), both);
}

/// Each has two objectives and 20 cases.
fn scores(count: usize) -> Vec<Score> {
    let rng = &mut rng();
    let score = |_| {
        let cases = [(); 20].map(|()| f64::from(rng.random_range(0..4)));
        Score::from_objectives(rng.random::<[f64; 2]>()).with_cases(cases)
    };
    (0..count).map(score).collect()
}

/// Chooses a whole generation's parents.
fn selection(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("selection");
    let (scores, mut rng, mut chosen) = (scores(POPULATION), rng(), Vec::new());
    let population = Population::new(&[(); POPULATION], &scores, Direction::Maximize).unwrap();
    let selections: [(&str, &dyn Selection<()>); 7] = [
        ("tournament", &Tournament::new(3)),
        ("roulette", &Roulette),
        ("stochastic universal", &StochasticUniversal),
        ("rank", &Rank::new(1.5)),
        ("truncation", &Truncation::new(0.5)),
        ("lexicase", &Lexicase::new()),
        ("crowded tournament", &CrowdedTournament),
    ];
    for (name, selection) in selections {
        group.bench_function(name, |bencher| {
            bencher.iter(|| {
                chosen.clear();
                selection.select(&population, POPULATION, &mut rng, black_box(&mut chosen));
            });
        });
    }
}

fn replacement(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("replacement");
    let (mut rng, mut survivors) = (rng(), Vec::new());
    let replacements: [(&str, &dyn Replacement<()>); 4] = [
        ("generational", &Generational::new(2)),
        ("steady state", &SteadyState::new(2)),
        ("mu plus lambda", &MuPlusLambda::new(POPULATION)),
        ("NSGA-II", &Nsga2),
    ];
    for (name, replacement) in replacements {
        let scores = scores(POPULATION + replacement.offspring(POPULATION));
        let genomes = vec![(); scores.len()];
        let pool = Population::new(&genomes, &scores, Direction::Maximize).unwrap();
        group.bench_function(name, |bencher| {
            bencher.iter(|| {
                survivors.clear();
                replacement.survivors(&pool, POPULATION, &mut rng, black_box(&mut survivors));
            });
        });
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default()
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_millis(600))
        .nresamples(2_000);
    targets = generation, crossover, mutation, selection, replacement
}
criterion_main!(benches);
