use std::f64::consts::FRAC_PI_2;

use ga_core::pareto::{inverted_generational_distance, reference_directions};
use ga_core::replacement::Nsga3;
use ga_core::{Direction, Evolution, Island, Population, Replacement, Score, Stop};
use proptest::prelude::*;

use crate::support::{real_island, rng, seeded};

/// Its front is the unit sphere.
pub fn dtlz2(x: &[f64], objectives: usize) -> Vec<f64> {
    let (angles, rest) = x.split_at(objectives - 1);
    let mut radius = 1.0 + rest.iter().map(|x| (x - 0.5) * (x - 0.5)).sum::<f64>();
    let mut point = Vec::new();
    for angle in angles {
        point.push(radius * (angle * FRAC_PI_2).sin());
        radius *= (angle * FRAC_PI_2).cos();
    }
    point.push(radius);
    point
}

fn length(point: &[f64]) -> f64 {
    point.iter().map(|value| value * value).sum::<f64>().sqrt()
}

fn on_the_sphere(directions: Vec<Vec<f64>>) -> Vec<Vec<f64>> {
    let unit = |direction: &Vec<f64>| {
        direction
            .iter()
            .map(|share| share / length(direction))
            .collect()
    };
    directions.iter().map(unit).collect()
}

/// The last population on DTLZ2, when the search sees each objective times its scale.
fn last_population(island: Island<Vec<f64>>, scales: &[f64]) -> Vec<Score> {
    let scaled = |x: &Vec<f64>| -> Vec<f64> {
        dtlz2(x, scales.len())
            .iter()
            .zip(scales)
            .map(|(value, scale)| value * scale)
            .collect()
    };
    let settings = Evolution::builder().island(island);
    let settings = if scales[0] < 0.0 {
        settings.maximize()
    } else {
        settings.minimize()
    };
    let mut evolution = settings.build().unwrap();
    evolution.run(&scaled, &Stop::generations(250)).unwrap();
    let genomes = evolution.populations().next().unwrap().genomes();
    genomes
        .iter()
        .map(|x| dtlz2(x, scales.len()).into())
        .collect()
}

#[test]
fn six_objectives_end_on_the_front_and_all_over_it() {
    let scores = last_population(real_island(15, 30.0).population(126).nsga3(), &[1.0; 6]);
    let targets = on_the_sphere(reference_directions(6, 4).unwrap());
    let distance = inverted_generational_distance(&scores, &targets).unwrap();
    assert!(distance < 0.025, "{distance}");
}

#[test]
fn units_and_direction_do_not_matter() {
    let targets = on_the_sphere(reference_directions(3, 12).unwrap());
    for scales in [[1e-6, 1.0, 1e6], [-1.0, -10.0, -100.0]] {
        let scores = last_population(real_island(12, 30.0).population(91).nsga3(), &scales);
        let distance = inverted_generational_distance(&scores, &targets).unwrap();
        assert!(distance < 0.005, "{scales:?}: {distance}");
    }
}

#[test]
fn given_directions_draw_the_search() {
    let mut directions = reference_directions(3, 1).unwrap();
    directions.extend((0..17).map(|step| vec![1.0, 1.0, 0.5 + f64::from(step) / 16.0]));
    let island = real_island(12, 30.0).population(20).nsga3();
    let scores = last_population(
        island.replacement(Nsga3::with_directions(directions)),
        &[1.0; 3],
    );
    let is_central = |score: &&Score| (score.objectives()[0] - score.objectives()[1]).abs() < 0.1;
    assert!(scores.iter().filter(is_central).count() >= 17);
}

#[test]
fn unusable_directions_are_named() {
    let build = |directions: &[&[f64]]| {
        let nsga3 = Nsga3::with_directions(directions.iter().copied());
        Evolution::builder()
            .island(real_island(4, 30.0).replacement(nsga3))
            .build()
    };
    for directions in [
        &[][..],
        &[&[0.0, 0.0][..]],
        &[&[1.0, -1.0]],
        &[&[1.0, 0.0], &[1.0]],
    ] {
        assert!(
            build(directions)
                .unwrap_err()
                .to_string()
                .contains("replacement.directions")
        );
    }
    let outcome = build(&[&[1.0, 0.0]])
        .unwrap()
        .run(&|x: &Vec<f64>| dtlz2(x, 3), &Stop::generations(1));
    assert!(
        outcome
            .unwrap_err()
            .to_string()
            .contains("2 objectives, but a score has 3")
    );
    assert!(reference_directions(30, 30).is_err() && reference_directions(0, 1).is_err());
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn any_scores_give_the_right_number_of_survivors(
        points in (1..5_usize).prop_flat_map(|axes| {
            let value = prop_oneof![20 => (-2..3).prop_map(f64::from), 1 => Just(f64::NAN), 1 => Just(f64::INFINITY), 1 => Just(f64::MIN)];
            prop::collection::vec((prop::collection::vec(value, axes), -6..2_i32), 2..30)
        }),
    ) {
        let score = |(point, violation): &(Vec<f64>, i32)| Score::from(point.clone()).with_violation((*violation).into());
        let scores: Vec<Score> = points.iter().map(score).collect();
        let (size, mut survivors) = (scores.len() / 2, Vec::new());
        let pool = Population::new(&points, &scores, Direction::Minimize).unwrap();
        Nsga3::new().survivors(&pool, size, &mut rng(1), &mut survivors);
        survivors.sort_unstable();
        survivors.dedup();
        prop_assert_eq!(survivors.len(), size);
        for loser in (0..scores.len()).filter(|index| !survivors.contains(index)) {
            let beats = |&survivor: &usize| ga_core::pareto::dominates(&scores[loser], &scores[survivor], Direction::Minimize);
            prop_assert!(!survivors.iter().any(beats));
        }
    }
}
