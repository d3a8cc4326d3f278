use ga_core::crossover::SimulatedBinary;
use ga_core::genome::Bounds;
use ga_core::mutation::Polynomial;
use ga_core::pareto::{crowding_distances, dominates, fronts};
use ga_core::{Direction, Evolution, Island, Score, Stop};
use proptest::prelude::*;

use crate::support::seeded;

/// Peels off the scores that nothing left dominates, again and again.
fn naive_fronts(scores: &[Score], direction: Direction) -> Vec<Vec<usize>> {
    let (mut left, mut fronts): (Vec<usize>, _) = ((0..scores.len()).collect(), Vec::new());
    while !left.is_empty() {
        let free = |index: &usize| {
            !left
                .iter()
                .any(|&other| dominates(&scores[other], &scores[*index], direction))
        };
        let (front, rest) = left.iter().copied().partition(free);
        fronts.push(front);
        left = rest;
    }
    fronts
}

fn any_scores() -> impl Strategy<Value = Vec<Score>> {
    (1..5_usize).prop_flat_map(|objectives| {
        let value = prop_oneof![30 => (-3..4).prop_map(f64::from), 1 => Just(f64::NAN), 1 => Just(f64::INFINITY), 1 => Just(-0.0)];
        let score = (prop::collection::vec(value, objectives), -8..3_i32);
        let score = score.prop_map(|(point, violation)| Score::from_objectives(point).with_violation(violation.into()));
        prop::collection::vec(score, 0..40)
    })
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn the_fast_sort_agrees_with_the_naive_one(scores in any_scores()) {
        for direction in [Direction::Minimize, Direction::Maximize] {
            let mut fast = fronts(&scores, direction);
            fast.iter_mut().for_each(|front| front.sort_unstable());
            prop_assert_eq!(fast, naive_fronts(&scores, direction));
        }
    }
}

#[test]
fn domination_needs_one_gain_and_no_loss() {
    let beats = |a: [f64; 2], b: [f64; 2]| dominates(&a.into(), &b.into(), Direction::Minimize);
    assert!(beats([1.0, 2.0], [1.0, 3.0]) && beats([9.0, 9.0], [0.0, f64::NAN]));
    assert!(!beats([1.0, 2.0], [1.0, 2.0]) && !beats([0.0, 3.0], [1.0, 2.0]));
    let infeasible = Score::from([0.0, 0.0]).with_violation(1.0);
    assert!(dominates(
        &[9.0, 9.0].into(),
        &infeasible,
        Direction::Minimize
    ));
}

#[test]
fn crowding_sums_the_normalised_gaps() {
    let front = [[0.0, 8.0], [4.0, 0.0], [1.0, 4.0], [2.0, 2.0]].map(Score::from);
    assert_eq!(
        crowding_distances(&front),
        [f64::INFINITY, f64::INFINITY, 0.5 + 0.75, 0.75 + 0.5]
    );
}

#[test]
fn nsga2_reaches_the_front_of_zdt1() {
    let bounds = Bounds::uniform(30, 0.0..=1.0);
    let island = Island::new(bounds.clone())
        .crossover(SimulatedBinary::new(&bounds, 15.0))
        .mutation(Polynomial::new(&bounds, 1.0 / 30.0, 20.0))
        .nsga2();
    let zdt1 = |x: &Vec<f64>| {
        let g = 1.0 + 9.0 * x[1..].iter().sum::<f64>() / 29.0;
        [x[0], g * (1.0 - (x[0] / g).sqrt())]
    };
    let mut evolution = Evolution::builder()
        .island(island)
        .minimize()
        .pareto_archive(80)
        .build()
        .unwrap();
    let outcome = evolution.run(&zdt1, &Stop::generations(249)).unwrap();
    assert!(outcome.progress().evaluations() <= 25_000);

    let archive: Vec<Score> = evolution
        .pareto_front()
        .iter()
        .map(|member| member.score().clone())
        .collect();
    assert_eq!(
        (archive.len(), fronts(&archive, Direction::Minimize).len()),
        (80, 1)
    );
    for scores in [
        &archive[..],
        evolution.populations().next().unwrap().scores(),
    ] {
        let nearest = |x: f64| {
            let distance = |score: &Score| {
                (score.objectives()[0] - x).hypot(score.objectives()[1] - 1.0 + x.sqrt())
            };
            scores.iter().map(distance).fold(f64::INFINITY, f64::min)
        };
        let distance = (0..=500)
            .map(|step| nearest(f64::from(step) / 500.0))
            .sum::<f64>()
            / 501.0;
        assert!(distance < 0.01, "{distance}");
    }
}
