//! Selections follow their distributions, and replacements keep whom they say.

use ga_core::Direction::{self, Maximize, Minimize};
use ga_core::replacement::{Generational, MuPlusLambda, SteadyState};
use ga_core::selection::*;
use ga_core::{Population, Random, Replacement, Score};
use proptest::prelude::*;

use crate::support::{assert_distribution, assert_uniform, rng, seeded};

const NAN: f64 = f64::NAN;

fn select(
    selection: &dyn Selection<()>,
    scores: &[Score],
    direction: Direction,
    count: usize,
    rng: &mut Random,
) -> Vec<usize> {
    let (genomes, mut chosen) = (vec![(); scores.len()], Vec::new());
    selection.select(
        &Population::new(&genomes, scores, direction).unwrap(),
        count,
        rng,
        &mut chosen,
    );
    chosen
}

#[track_caller]
fn assert_weights<const N: usize>(
    selection: impl Selection<()>,
    scores: [impl Into<Score>; N],
    direction: Direction,
    weights: [u32; N],
) {
    let (scores, total) = (
        scores.map(Into::into),
        f64::from(weights.iter().sum::<u32>()),
    );
    let expected = weights
        .map(|weight| f64::from(weight) / total)
        .into_iter()
        .enumerate();
    let mut chosen = select(&selection, &scores, direction, 40_000, &mut rng(3)).into_iter();
    assert_distribution(expected, |_| chosen.next().unwrap());
}

#[test]
fn a_tournament_is_won_by_the_best_of_its_draws() {
    for size in 1..=6 {
        let weights = [3_u32, 1, 4, 2].map(|rank| rank.pow(size) - (rank - 1).pow(size));
        assert_weights(
            Tournament::new(size as usize),
            [0.0, NAN, 7.0, -2.0],
            Maximize,
            weights,
        );
        assert_weights(
            Tournament::new(size as usize),
            [0.0, NAN, -7.0, f64::INFINITY],
            Minimize,
            weights,
        );
    }
    let many: Vec<Score> = (0..2000).map(Score::from).collect();
    let mut chosen = select(&Tournament::new(2), &many, Maximize, 40_000, &mut rng(1)).into_iter();
    assert_distribution([(0, 0.25), (1, 0.75)], |_| chosen.next().unwrap() / 1000);
}

#[test]
fn roulette_is_proportional() {
    assert_weights(
        Roulette,
        [1.0, 3.0, NAN, 0.0, 4.0],
        Maximize,
        [1, 3, 0, 0, 4],
    );
    assert_weights(
        Roulette,
        [-1.0, 1.0, 2.0, f64::NEG_INFINITY],
        Maximize,
        [0, 2, 3, 0],
    );
    assert_weights(Roulette, [1.0, 3.0, 4.0], Minimize, [3, 1, 0]);
    assert_weights(
        Roulette,
        [f64::MAX, -f64::MAX, f64::MAX],
        Maximize,
        [1, 0, 1],
    );
    assert_weights(Roulette, [5.0, f64::INFINITY], Maximize, [0, 1]);
    assert_weights(Roulette, [2.0, 2.0, NAN], Minimize, [1, 1, 0]);
    assert_weights(Roulette, [NAN, NAN], Maximize, [1, 1]);
    assert_weights(
        Roulette,
        [Score::new(9.0).with_violation(1.0), Score::new(1.0)],
        Maximize,
        [0, 1],
    );
}

#[test]
fn stochastic_universal_rounds_each_expectation() {
    let scores = [1.0, 2.5, 6.5].map(Score::new);
    assert_uniform([[1, 2, 7], [1, 3, 6]], |rng| {
        let chosen = select(&StochasticUniversal, &scores, Maximize, 10, rng);
        [0, 1, 2].map(|index| chosen.iter().filter(|&&pick| pick == index).count())
    });
    let first = |rng: &mut Random| select(&StochasticUniversal, &scores, Maximize, 10, rng)[0];
    assert_distribution([(0, 0.1), (1, 0.25), (2, 0.65)], first);
}

#[test]
fn rank_and_truncation_read_only_the_order() {
    assert_weights(Rank::new(2.0), [1.0, 1e9, NAN, 2.0], Maximize, [1, 3, 0, 2]);
    assert_weights(Rank::new(1.5), [1.0, 2.0, 3.0], Minimize, [3, 2, 1]);
    assert_weights(Rank::new(2.0), [1.0, 1.0, 3.0], Maximize, [1, 1, 4]);
    assert_weights(
        Truncation::new(0.5),
        [1.0, 1e9, NAN, 2.0],
        Maximize,
        [0, 1, 0, 1],
    );
    assert_eq!(
        select(&Best, &[1, 3, 2].map(Score::from), Maximize, 4, &mut rng(0)),
        [1, 2, 0, 1]
    );
}

#[test]
fn lexicase_favours_specialists() {
    let cases = |errors: [f64; 3]| Score::new(errors.iter().sum()).with_cases(errors);
    let scores = [
        [0.0, 9.0, 9.0],
        [9.0, 0.0, 0.0],
        [1.0, 1.0, 1.0],
        [9.0, 0.0, 0.0],
        [0.0, 9.0, 8.0],
    ]
    .map(cases);
    assert_weights(Lexicase::new(), scores.clone(), Minimize, [0, 1, 0, 1, 1]);
    assert_weights(
        Lexicase::new().epsilon(1.0),
        scores,
        Minimize,
        [0, 0, 1, 0, 0],
    );
    assert_weights(Lexicase::new(), [1.0, 2.0, 2.0], Maximize, [0, 1, 1]);
    assert_weights(
        Lexicase::new(),
        [
            Score::new(0.0).with_cases([NAN]),
            Score::new(0.0).with_cases([5.0]),
        ],
        Maximize,
        [0, 1],
    );
}

#[test]
fn a_crowded_tournament_prefers_the_front_and_then_room() {
    let scores = [[0.0, 4.0], [1.0, 1.0], [4.0, 0.0], [5.0, 5.0]];
    assert_weights(CrowdedTournament, scores, Minimize, [6, 3, 6, 1]);
}

fn any_score() -> impl Strategy<Value = Score> {
    let value = prop_oneof![8 => (-3..3).prop_map(f64::from), 1 => prop::sample::select(vec![NAN, f64::INFINITY, -f64::INFINITY])];
    (value, prop_oneof![4 => Just(0.0), 1 => Just(1.0)])
        .prop_map(|(value, violation)| Score::new(value).with_violation(violation))
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn every_selection_copes_with_any_scores(scores in prop::collection::vec(any_score(), 1..8), count in 0..9_usize) {
        let selections: [&dyn Selection<()>; 8] = [
            &Tournament::new(3), &Roulette, &StochasticUniversal, &Rank::new(2.0),
            &Truncation::new(0.01), &Lexicase::new(), &CrowdedTournament, &Best,
        ];
        for selection in selections {
            for direction in [Maximize, Minimize] {
                let chosen = select(selection, &scores, direction, count, &mut rng(0));
                prop_assert_eq!(chosen.len(), count);
                prop_assert!(chosen.iter().all(|&index| index < scores.len()));
            }
        }
    }

    #[test]
    fn replacements_agree_with_sorting(scores in prop::collection::vec(any_score(), 12), size in 7..12_usize) {
        let pool = Population::new(&[(); 12], &scores, Minimize).unwrap();
        let survivors = |replacement: &dyn Replacement<()>| {
            assert_eq!(replacement.offspring(size), 12 - size);
            let mut survivors = Vec::new();
            replacement.survivors(&pool, size, &mut rng(0), &mut survivors);
            survivors.sort_unstable();
            survivors
        };
        let best_of = |len: usize, count: usize| {
            let mut order: Vec<usize> = (0..len).rev().collect();
            let beaten_by = |index: usize| scores.iter().filter(|other| other.is_better_than(&scores[index], Minimize)).count();
            order.sort_by_key(|&index| beaten_by(index));
            order.truncate(count);
            order.sort_unstable();
            order
        };
        prop_assert_eq!(survivors(&MuPlusLambda::new(12 - size)), best_of(12, size));
        let elites = 2 * size - 12;
        let with_all_children = [best_of(size, elites), (size..12).collect()].concat();
        prop_assert_eq!(&survivors(&Generational::new(elites)), &with_all_children);
        prop_assert_eq!(&survivors(&SteadyState::new(12 - size)), &with_all_children);
    }
}

#[test]
fn the_feasible_rank_first_and_nan_last() {
    let infeasible = |value, violation| Score::new(value).with_violation(violation);
    let order = [
        Score::new(f64::INFINITY),
        infeasible(1.0, -3.0),
        Score::new(-0.0),
        Score::new(f64::NEG_INFINITY),
        infeasible(9.0, 0.5),
        infeasible(99.0, f64::INFINITY),
        Score::new(NAN),
    ];
    assert!(
        order
            .windows(2)
            .all(|pair| pair[0].is_better_than(&pair[1], Maximize))
    );
    assert!(order[5].is_better_than(&order[6], Minimize));
    assert!(!Score::new(0.0).is_better_than(&Score::new(-0.0), Maximize));
}
