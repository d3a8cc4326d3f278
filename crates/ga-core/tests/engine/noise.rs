//! A fitness that is noisy, or that changes.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use ga_core::genome::Bits;
use ga_core::mutation::BitFlip;
use ga_core::rand::RngExt;
use ga_core::replacement::MuPlusLambda;
use ga_core::{Evolution, Individual, Random, Score, Stop, StopReason};
use rand_distr::StandardNormal;

use crate::support::{Drawing, bit_island, one_max, step};

pub fn noisy_ones(bits: &Bits, rng: &mut Random) -> Score {
    Score::new(bits.count_ones() as f64 + 10.0 * rng.sample::<f64, _>(StandardNormal))
}

fn error(individual: &Individual<Bits>) -> f64 {
    individual.score().value() - individual.genome().count_ones() as f64
}

fn settings(seed: u64) -> ga_core::EvolutionBuilder<Bits> {
    let island = bit_island(100).population(100).mutation(BitFlip::new(0.01));
    Evolution::builder().island(island).seed(seed)
}

#[test]
fn the_winners_score_is_near_its_true_one_only_with_reevaluation() {
    for seed in 0..5 {
        let winner = |settings: ga_core::EvolutionBuilder<Bits>| {
            let outcome = settings
                .build()
                .unwrap()
                .run(&Drawing(noisy_ones), &Stop::generations(200));
            outcome.unwrap().into_best()
        };
        assert!(error(&winner(settings(seed).noisy(true))) > 20.0);
        let best = winner(settings(seed).reevaluate(200));
        assert!(
            error(&best).abs() < 3.0 && best.score().samples() >= 200,
            "{best:?}"
        );
        assert!(best.genome().count_ones() >= 85, "{best:?}");
    }
}

#[test]
fn a_lucky_draw_does_not_reach_the_target() {
    let mut evolution = settings(1).reevaluate(100).build().unwrap();
    let stop = Stop::target(80.0).or(Stop::generations(500));
    let outcome = evolution.run(&Drawing(noisy_ones), &stop).unwrap();
    assert_eq!(outcome.reason(), StopReason::Target);
    assert!(outcome.best().genome().count_ones() >= 77);
}

#[test]
fn survivors_gain_samples_and_every_call_is_counted() {
    let island = bit_island(30).replacement(MuPlusLambda::new(5));
    let mut evolution = Evolution::builder()
        .island(island)
        .reevaluate(8)
        .hall_of_fame(3)
        .build()
        .unwrap();
    let calls = AtomicU64::new(0);
    let counted = |bits: &Bits, rng: &mut Random| {
        calls.fetch_add(1, Relaxed);
        noisy_ones(bits, rng)
    };
    let outcome = evolution
        .run(&Drawing(counted), &Stop::generations(40))
        .unwrap();
    assert_eq!(outcome.progress().evaluations(), calls.into_inner());
    let scores = evolution.populations().next().unwrap().scores();
    assert_eq!(scores.iter().map(Score::samples).max(), Some(8));
    let hall = evolution.hall_of_fame();
    assert!(hall.len() == 3 && hall.iter().all(|member| member.score().samples() >= 8));
}

#[test]
fn reevaluation_refuses_no_samples_and_a_cache() {
    let message =
        |settings: ga_core::EvolutionBuilder<Bits>| settings.build().unwrap_err().to_string();
    assert!(message(one_max().reevaluate(0)).contains("`reevaluate`"));
    assert!(message(one_max().reevaluate(5).cache(5)).contains("noisy"));
}

#[test]
fn after_a_rescore_no_old_score_is_left() {
    let zeros = |bits: &Bits| Score::from(-(bits.count_ones() as f64));
    let cached = one_max().cache(1000).hall_of_fame(30).pareto_archive(5);
    for settings in [cached, one_max().reevaluate(4)] {
        let mut evolution = settings.build().unwrap();
        evolution
            .run(&Bits::count_ones, &Stop::generations(20))
            .unwrap();
        let hall_size = evolution.hall_of_fame().len();
        evolution.ask().unwrap();
        evolution.rescore();
        assert!(evolution.best().is_none());
        while evolution.progress().generation() < 25 {
            step(&mut evolution, |bits, _| zeros(bits));
            if evolution.best().is_none() {
                continue;
            }
            let population = evolution.populations().next().unwrap();
            let remembered = evolution
                .hall_of_fame()
                .iter()
                .chain(evolution.pareto_front());
            let remembered = remembered.map(|member| (member.genome(), member.score()));
            let mut all = population
                .genomes()
                .iter()
                .zip(population.scores())
                .chain(remembered);
            assert!(all.all(|(bits, score)| score.value() == zeros(bits).value()));
            assert_eq!(evolution.hall_of_fame().len(), hall_size);
        }
    }
}
