use std::f64::consts::TAU;

use ga_core::genome::Bounds;
use ga_core::{Evolution, Initializer, Island, Score, Stop, StopReason};

pub fn rosenbrock(x: &[f64]) -> f64 {
    let term = |x: &[f64]| 100.0 * (x[1] - x[0] * x[0]).powi(2) + (1.0 - x[0]).powi(2);
    x.windows(2).map(term).sum()
}

fn rastrigin(x: &[f64]) -> f64 {
    x.iter()
        .map(|x| 10.0 + x * x - 10.0 * (TAU * x).cos())
        .sum()
}

#[test]
fn it_follows_a_valley_and_escapes_local_minima() {
    let problems = [
        (rosenbrock as fn(&[f64]) -> f64, 6, 17_000),
        (rastrigin, 10, 40_000),
    ];
    for (function, genes, evaluations) in problems {
        let solves = |&seed: &u64| {
            let island = Island::differential_evolution(&Bounds::uniform(genes, -5.0..=5.0));
            let mut evolution = Evolution::builder()
                .island(island)
                .minimize()
                .seed(seed)
                .build()
                .unwrap();
            let stop = Stop::target(1e-8).or(Stop::evaluations(evaluations));
            evolution
                .run(&|x: &Vec<f64>| function(x), &stop)
                .unwrap()
                .reason()
                == StopReason::Target
        };
        assert!((0..10).filter(solves).count() >= 9, "{genes} genes");
    }
}

#[test]
fn it_keeps_bounds_and_meets_constraints() {
    let bounds = Bounds::new([-1.0..=0.5, 0.0..=9.0, 2.0..=2.0]);
    let fitness = |x: &Vec<f64>| {
        assert!(bounds.admits(x), "{x:?}");
        Score::new(x[0] + x[1]).with_violation(x[0] * x[0] + x[1] * x[1] - 1.0)
    };
    let island = Island::differential_evolution(&bounds);
    let mut evolution = Evolution::builder()
        .island(island)
        .maximize()
        .build()
        .unwrap();
    let best = evolution
        .run(&fitness, &Stop::generations(300))
        .unwrap()
        .into_best();
    assert!(best.score().is_feasible());
    assert!(
        (best.score().value() - 0.5 - 0.75_f64.sqrt()).abs() < 1e-6,
        "{best:?}"
    );
}

#[test]
fn it_takes_integers_and_scores_that_are_not_finite() {
    let island = Island::differential_evolution(&Bounds::uniform(4, -50..=50_i32));
    let fitness = |x: &Vec<i32>| match x[0] {
        ..-10 => f64::NAN,
        20.. => f64::INFINITY,
        _ => x.iter().map(|x| f64::from((x - 7).abs())).sum(),
    };
    let mut evolution = Evolution::builder()
        .island(island)
        .minimize()
        .build()
        .unwrap();
    let outcome = evolution.run(&fitness, &Stop::generations(200)).unwrap();
    assert_eq!(outcome.best().genome(), &[7; 4]);
}

#[test]
fn it_needs_four_members() {
    let island = Island::differential_evolution(&Bounds::uniform(2, 0.0..=1.0)).population(3);
    let error = Evolution::builder().island(island).build().unwrap_err();
    assert!(error.to_string().contains("at least 4"), "{error}");
}
