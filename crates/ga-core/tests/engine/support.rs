use std::collections::BTreeMap;
use std::convert::Infallible;
use std::fmt::Debug;

use ga_core::crossover::{SimulatedBinary, Uniform};
use ga_core::genome::{BitStrings, Bits, Bounds};
use ga_core::mutation::{BitFlip, Polynomial};
use ga_core::pareto::inverted_generational_distance;
use ga_core::rand::SeedableRng;
use ga_core::{Evolution, EvolutionBuilder, Fitness, Genome, Island, Random, Score};
use proptest::test_runner::{Config, RngSeed};

const DRAWS: usize = 40_000;

pub fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

pub fn rng(seed: u64) -> Random {
    Random::seed_from_u64(seed)
}

pub fn bit_island(len: usize) -> Island<Bits> {
    Island::new(BitStrings::new(len))
        .population(20)
        .crossover(Uniform::default())
        .mutation(BitFlip::new(0.05))
}

pub fn one_max() -> EvolutionBuilder<Bits> {
    Evolution::builder().island(bit_island(64))
}

/// Holds the outcomes of `draw` to their probabilities, within 4.5 standard errors each. An
/// outcome that is not listed must never happen.
#[track_caller]
pub fn assert_distribution<K: Ord + Debug>(
    expected: impl IntoIterator<Item = (K, f64)>,
    mut draw: impl FnMut(&mut Random) -> K,
) {
    let mut rng = rng(7);
    let mut counts = BTreeMap::new();
    for _ in 0..DRAWS {
        *counts.entry(draw(&mut rng)).or_insert(0.0) += 1.0;
    }
    for (outcome, probability) in expected {
        let share = counts.remove(&outcome).unwrap_or(0.0) / DRAWS as f64;
        let tolerance = 4.5 * (probability * (1.0 - probability) / DRAWS as f64).sqrt();
        assert!(
            (share - probability).abs() <= tolerance,
            "{outcome:?}: {share} is not {probability}"
        );
    }
    assert!(counts.is_empty(), "impossible outcomes: {counts:?}");
}

#[track_caller]
pub fn assert_uniform<K: Ord + Debug>(
    outcomes: impl IntoIterator<Item = K>,
    draw: impl FnMut(&mut Random) -> K,
) {
    let outcomes: Vec<K> = outcomes.into_iter().collect();
    let probability = 1.0 / outcomes.len() as f64;
    assert_distribution(
        outcomes.into_iter().map(|outcome| (outcome, probability)),
        draw,
    );
}

/// Holds `draw` to a cumulative distribution, given as `(point, probability of being at most that)`.
#[track_caller]
pub fn assert_cumulative(points: &[(f64, f64)], mut draw: impl FnMut(&mut Random) -> f64) {
    let totals = points.iter().map(|point| point.1).chain([1.0]);
    let masses = totals.scan(0.0, |below, total| {
        Some(total - std::mem::replace(below, total))
    });
    assert_distribution(masses.enumerate(), |rng| {
        let value = draw(rng);
        points.partition_point(|point| point.0 < value)
    });
}

/// NSGA-II's and NSGA-III's usual operators, on genes between 0 and 1.
pub fn real_island(genes: usize, eta: f64) -> Island<Vec<f64>> {
    let bounds = Bounds::uniform(genes, 0.0..=1.0);
    Island::new(bounds.clone())
        .crossover(SimulatedBinary::new(&bounds, eta))
        .mutation(Polynomial::new(&bounds, 1.0 / genes as f64, 20.0))
}

pub fn zdt1(x: &[f64]) -> [f64; 2] {
    let g = 1.0 + 9.0 * x[1..].iter().sum::<f64>() / (x.len() - 1) as f64;
    [x[0], g * (1.0 - (x[0] / g).sqrt())]
}

/// The inverted generational distance from ZDT1's true front.
pub fn zdt1_distance<'a>(scores: impl IntoIterator<Item = &'a Score>) -> f64 {
    let steps = (0..=500).map(|step| f64::from(step) / 500.0);
    let front: Vec<_> = steps.map(|x| [x, 1.0 - x.sqrt()]).collect();
    inverted_generational_distance(scores, &front).unwrap()
}

/// A fitness that draws from the generator that it is given.
pub struct Drawing<F>(pub F);

impl<G, F: Fn(&G, &mut Random) -> Score + Sync> Fitness<G> for Drawing<F> {
    type Scratch = ();
    type Error = Infallible;

    fn evaluate(&self, genome: &G, (): &mut (), rng: &mut Random) -> Result<Score, Infallible> {
        Ok(self.0(genome, rng))
    }
}

/// Asks for one batch, and tells its scores.
pub fn step<G: Genome>(evolution: &mut Evolution<G>, fitness: impl Fn(&G, &mut Random) -> Score) {
    let batch = evolution.ask().unwrap();
    let draws = batch.iter().zip(batch.rngs());
    let scores: Vec<Score> = draws
        .map(|(genome, mut rng)| fitness(genome, &mut rng))
        .collect();
    evolution.tell(scores).unwrap();
}
