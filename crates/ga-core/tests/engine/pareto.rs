use ga_core::pareto::{crowding_distances, dominates, fronts, hypervolume};
use ga_core::{Direction, Evolution, Individual, Migration, Score, Stop, StopReason, Topology};
use proptest::prelude::*;

use crate::support::{one_max, real_island, seeded, step, zdt1, zdt1_distance};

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
    let island = real_island(30, 15.0).nsga2();
    let mut evolution = Evolution::builder()
        .island(island)
        .minimize()
        .pareto_archive(80)
        .build()
        .unwrap();
    let outcome = evolution
        .run(&|x: &Vec<f64>| zdt1(x), &Stop::generations(249))
        .unwrap();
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
        let distance = zdt1_distance(scores);
        assert!(distance < 0.01, "{distance}");
    }
}

#[test]
fn migration_does_not_narrow_the_front() {
    for seed in 0..3 {
        let islands = (0..3).map(|_| real_island(30, 15.0).population(40).nsga2());
        let migration = Migration::new(Topology::Full).migrants(4).interval(5);
        let settings = Evolution::builder().islands(islands).migration(migration);
        let mut evolution = settings.minimize().seed(seed).build().unwrap();
        evolution
            .run(&|x: &Vec<f64>| zdt1(x), &Stop::evaluations(25_000))
            .unwrap();
        let distance = zdt1_distance(evolution.pareto_front().iter().map(Individual::score));
        assert!(distance < 0.012, "{distance}");
    }
}

#[test]
fn nothing_ever_scored_dominates_the_best() {
    // The first objective soon reaches its end, so the second must decide.
    let objectives = |x: &Vec<f64>| Score::from(vec![(3.0 * x[0]).floor(), x[1] + x[2] - x[0]]);
    let island = real_island(3, 15.0).population(20).nsga2();
    let mut evolution = Evolution::builder()
        .island(island)
        .minimize()
        .build()
        .unwrap();
    let mut seen = Vec::new();
    for _ in 0..30 {
        seen.extend(evolution.ask().unwrap().iter().map(objectives));
        step(&mut evolution, |x, _| objectives(x));
        let best = evolution.best().unwrap().score();
        assert!(
            !seen
                .iter()
                .any(|score| dominates(score, best, Direction::Minimize))
        );
    }
}

#[test]
fn a_stall_waits_for_the_front_and_then_comes() {
    for archive in [None, Some(100)] {
        let mut settings = Evolution::builder()
            .island(real_island(30, 15.0).nsga2())
            .minimize();
        if let Some(capacity) = archive {
            settings = settings.pareto_archive(capacity);
        }
        let mut evolution = settings.build().unwrap();
        let coarse_first = |x: &Vec<f64>| [zdt1(x)[0].max(0.01), zdt1(x)[1]];
        let stop = Stop::stall(20).or(Stop::generations(2_000));
        let outcome = evolution.run(&coarse_first, &stop).unwrap();
        let distance = zdt1_distance(evolution.pareto_front().iter().map(Individual::score));
        assert_eq!(outcome.reason(), StopReason::Stall);
        assert!(distance < 0.01, "{distance}");
    }
}

#[test]
fn without_an_archive_the_front_is_the_populations() {
    let island = real_island(5, 15.0).population(30).nsga2();
    let mut evolution = Evolution::builder()
        .island(island)
        .minimize()
        .build()
        .unwrap();
    for _ in 0..5 {
        step(&mut evolution, |x, _| zdt1(x).into());
        let scores = evolution.populations().next().unwrap().scores();
        let mut first = fronts(scores, Direction::Minimize).swap_remove(0);
        first.dedup_by_key(|index| scores[*index].clone());
        let front = evolution.pareto_front().iter().map(Individual::score);
        assert!(front.eq(first.iter().map(|&index| &scores[index])));
    }
    let mut single = one_max().build().unwrap();
    step(&mut single, |bits, _| bits.count_ones().into());
    assert!(single.pareto_front().is_empty());
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn the_hypervolume_counts_the_dominated_cells(
        points in (1..6_usize).prop_flat_map(|axes| prop::collection::vec(prop::collection::vec(0..6_u32, axes), 1..12)),
    ) {
        let axes = points[0].len() as u32;
        let is_covered = |cell: &u32| {
            points.iter().any(|point| (0..).zip(point).all(|(axis, &value)| value <= cell / 4_u32.pow(axis) % 4))
        };
        let cells = (0..4_u32.pow(axes)).filter(is_covered).count() as f64;
        for (direction, sign) in [(Direction::Minimize, 1.0), (Direction::Maximize, -1.0)] {
            let signed = |point: &Vec<u32>| point.iter().map(|&value| sign * f64::from(value)).collect::<Vec<_>>();
            let scores: Vec<Score> = points.iter().map(signed).map(Score::from).collect();
            prop_assert_eq!(hypervolume(&scores, &vec![sign * 4.0; axes as usize], direction).unwrap(), cells);
        }
    }
}

#[test]
fn the_hypervolume_leaves_out_unusable_scores_and_checks_its_reference() {
    let scores = [
        [1.0, 1.0].into(),
        [f64::NAN, 0.0].into(),
        Score::from([0.0, 0.0]).with_violation(1.0),
    ];
    let volume = |reference: &[f64]| hypervolume(&scores, reference, Direction::Minimize);
    assert_eq!(volume(&[3.0, 2.0]).unwrap(), 2.0);
    for reference in [&[][..], &[3.0], &[3.0, f64::INFINITY]] {
        assert!(
            volume(reference)
                .unwrap_err()
                .to_string()
                .contains("`reference`")
        );
    }
}
