//! The runner's promises: what is evaluated, what is kept, and when it stops.

use std::collections::HashSet;
use std::convert::Infallible;
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use ga_core::crossover::{Order, Uniform};
use ga_core::genome::{BitStrings, Bits, Bounds, Permutation, Permutations};
use ga_core::mutation::{BitFlip, Gaussian, Swap};
use ga_core::replacement::{Generational, MuPlusLambda, SteadyState};
use ga_core::*;
use proptest::prelude::*;

use crate::support::{bit_island, one_max, seeded};

fn run(settings: EvolutionBuilder<Bits>, stop: Stop) -> Outcome<Bits> {
    settings
        .build()
        .unwrap()
        .run(&Bits::count_ones, &stop)
        .unwrap()
}

fn frozen() -> EvolutionBuilder<Bits> {
    Evolution::builder().island(
        bit_island(64)
            .crossover_rate(0.0)
            .mutation(BitFlip::new(0.0)),
    )
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn scores_are_never_stale_and_the_best_never_falls(seed: u64, constrained: bool, cache in 1..40_usize) {
        let fitness = |bits: &Bits| {
            let value = if bits.field(0..2) == 0 { f64::NAN } else { (bits.field(0..12) * 2_654_435_761 % 1000) as f64 };
            Score::new(value).with_violation(if constrained { bits.count_ones() as f64 - 5.0 } else { 0.0 })
        };
        let islands = [
            bit_island(12).replacement(Generational::new(1)),
            bit_island(12).replacement(SteadyState::new(3)),
            bit_island(12).population(4).replacement(MuPlusLambda::new(7)),
        ];
        let migration = Migration::new(Topology::Full)
            .interval(1)
            .displaced(selection::Tournament::new(1))
            .transform(|bits: &mut Bits, route, _| bits.set(route.to(), true));
        let settings = Evolution::builder().islands(islands).migration(migration).cache(cache).minimize();
        let mut bests = vec![Score::new(f64::NAN); 3];
        let mut check = |evolution: &Evolution<Bits>| {
            for (population, before) in evolution.populations().zip(&mut bests) {
                assert!(population.genomes().iter().map(fitness).eq(population.scores().iter().cloned()));
                let best = &population.scores()[population.best()];
                let beats_best = |score: &Score| score.is_better_than(best, Direction::Minimize);
                assert!(!beats_best(before) && !population.scores().iter().any(beats_best));
                assert!(!best.is_better_than(evolution.best().unwrap().score(), Direction::Minimize));
                *before = best.clone();
            }
        };
        settings.seed(seed).build().unwrap().run_observed(&fitness, &Stop::generations(20), &mut check).unwrap();
    }
}

#[test]
fn unchanged_children_are_evaluated_only_if_noisy() {
    assert_eq!(
        run(frozen(), Stop::generations(5)).progress().evaluations(),
        20
    );
    assert_eq!(
        run(frozen().noisy(true), Stop::generations(5))
            .progress()
            .evaluations(),
        20 + 5 * 19
    );
}

#[test]
fn a_cache_spares_evaluations_and_changes_nothing_else() {
    let finish = |settings: EvolutionBuilder<Bits>| {
        let (mut evolution, calls) = (
            settings.island(bit_island(6)).build().unwrap(),
            AtomicUsize::new(0),
        );
        let counted = |bits: &Bits| {
            calls.fetch_add(1, Relaxed);
            bits.field(0..6)
        };
        let outcome = evolution.run(&counted, &Stop::generations(100)).unwrap();
        assert_eq!(outcome.progress().evaluations(), calls.load(Relaxed) as u64);
        (
            evolution.populations().next().unwrap().genomes().to_vec(),
            calls.into_inner(),
        )
    };
    let plain = finish(Evolution::builder());
    let [large, small, colliding] = [
        Evolution::builder().cache(64),
        Evolution::builder().cache(2),
        Evolution::builder().cache_by(64, |_| 0),
    ]
    .map(finish);
    assert!(
        [&large, &small, &colliding]
            .iter()
            .all(|cached| cached.0 == plain.0)
    );
    assert!(large.1 < 100 && 2 * large.1 < small.1 && small.1 < plain.1);
}

#[test]
fn each_stop_rule_ends_the_run_where_it_says() {
    let ended = |settings, stop| {
        let outcome = run(settings, stop);
        (outcome.reason(), outcome.progress().generation())
    };
    assert_eq!(
        ended(one_max(), Stop::generations(7)),
        (StopReason::Generations, 7)
    );
    assert_eq!(
        ended(one_max().noisy(true), Stop::evaluations(59)),
        (StopReason::Evaluations, 3)
    );
    assert_eq!(
        ended(frozen(), Stop::evaluations(59)),
        (StopReason::Exhausted, 1000)
    );
    assert_eq!(ended(frozen(), Stop::stall(4)), (StopReason::Stall, 4));
    assert_eq!(
        ended(one_max(), Stop::time(Duration::ZERO)),
        (StopReason::Time, 0)
    );
    assert_eq!(
        ended(one_max(), Stop::when(|progress| progress.generation() == 2)),
        (StopReason::Custom, 2)
    );
    assert_eq!(
        ended(frozen(), Stop::generations(9).or(Stop::stall(4))),
        (StopReason::Stall, 4)
    );
    assert_eq!(
        ended(frozen(), Stop::generations(9).and(Stop::stall(4))),
        (StopReason::Stall, 9)
    );
    let low = run(one_max().minimize(), Stop::target(8.0));
    assert!(low.reason() == StopReason::Target && low.best().genome().count_ones() <= 8);
}

#[test]
fn an_infeasible_best_does_not_meet_the_target() {
    let fitness = |_: &Bits| Score::new(9.0).with_violation(1.0);
    let outcome = one_max()
        .build()
        .unwrap()
        .run(&fitness, &Stop::target(1.0).or(Stop::generations(2)));
    assert_eq!(outcome.unwrap().reason(), StopReason::Generations);
}

#[test]
fn cancelling_interrupts_a_generation_and_the_run_can_go_on() {
    let (flag, calls) = (Arc::new(AtomicBool::new(false)), AtomicUsize::new(0));
    let slow = |bits: &Bits| {
        std::thread::sleep(Duration::from_millis(6));
        flag.store(calls.fetch_add(1, Relaxed) >= 22, Relaxed);
        bits.count_ones()
    };
    let mut evolution = one_max().threads(1).build().unwrap();
    let outcome = evolution
        .run(&slow, &Stop::cancelled(Arc::clone(&flag)))
        .unwrap();
    assert_eq!(
        (
            outcome.reason(),
            outcome.progress().generation(),
            calls.into_inner()
        ),
        (StopReason::Cancelled, 0, 23)
    );

    let mut unbroken = one_max().build().unwrap();
    for evolution in [&mut evolution, &mut unbroken] {
        evolution
            .run(&Bits::count_ones, &Stop::generations(5))
            .unwrap();
    }
    assert_eq!(evolution.checkpoint(), unbroken.checkpoint());
}

#[test]
fn the_hall_of_fame_holds_the_best_distinct_genomes() {
    let seen = Mutex::new(HashSet::new());
    let fitness = |bits: &Bits| {
        seen.lock().unwrap().insert(bits.field(0..10));
        bits.field(0..10)
    };
    let mut evolution = Evolution::builder()
        .island(bit_island(10))
        .hall_of_fame(12)
        .build()
        .unwrap();
    evolution.run(&fitness, &Stop::generations(15)).unwrap();
    let mut seen = Vec::from_iter(seen.into_inner().unwrap());
    seen.sort_unstable_by(|a, b| b.cmp(a));
    assert!(
        evolution
            .hall_of_fame()
            .iter()
            .map(|entry| entry.genome().field(0..10))
            .eq(seen[..12].iter().copied())
    );
}

#[test]
fn seeds_start_the_population_and_statistics_describe_it() {
    let island = bit_island(3)
        .population(4)
        .seeds(["100", "110", "111", "000"].map(|bits| bits.parse().unwrap()));
    let fitness = |bits: &Bits| {
        if bits.get(0) {
            bits.count_ones() as f64
        } else {
            f64::NAN
        }
    };
    let (mut evolution, mut history) = (
        Evolution::builder()
            .island(island)
            .island(bit_island(3))
            .build()
            .unwrap(),
        History::new(),
    );
    evolution
        .run_observed(&fitness, &Stop::generations(2), &mut history)
        .unwrap();
    let order: Vec<_> = history
        .statistics()
        .iter()
        .map(|entry| (entry.generation(), entry.island()))
        .collect();
    assert_eq!(order, [(0, 0), (0, 1), (1, 0), (1, 1), (2, 0), (2, 1)]);
    let first = history.island(0).next().unwrap();
    assert_eq!(
        (first.best(), first.mean(), first.deviation()),
        (3.0, 2.0, (2.0_f64 / 3.0).sqrt())
    );
    assert!(first.worst().is_nan());
}

#[test]
fn repair_comes_before_every_evaluation() {
    let island = bit_island(16).repair(|bits: &mut Bits, _: &mut Random| bits.set(0, false));
    let fitness = |bits: &Bits| {
        if bits.get(0) {
            Err("not repaired")
        } else {
            Ok(bits.count_ones())
        }
    };
    let outcome = Evolution::builder()
        .island(island)
        .build()
        .unwrap()
        .run(&fitness, &Stop::generations(60));
    assert_eq!(outcome.unwrap().best().score().value(), 15.0);
}

#[test]
fn batches_have_the_size_asked_for_and_scratch_lasts() {
    struct Batched(Mutex<Vec<(usize, usize)>>);

    impl Fitness<Bits> for Batched {
        type Scratch = usize;
        type Error = Infallible;

        fn evaluate(&self, _: &Bits, _: &mut usize, _: &mut Random) -> Result<Score, Infallible> {
            unreachable!("only batches are scored")
        }

        fn evaluate_batch(
            &self,
            batch: Batch<'_, Bits>,
            scores: &mut [Score],
            calls: &mut usize,
        ) -> Result<(), Infallible> {
            *calls += 1;
            self.0.lock().unwrap().push((*calls, batch.len()));
            scores.fill(Score::new(1.0));
            Ok(())
        }

        fn batch_size(&self) -> Option<NonZeroUsize> {
            NonZeroUsize::new(8)
        }
    }

    let fitness = Batched(Mutex::default());
    one_max()
        .noisy(true)
        .threads(1)
        .build()
        .unwrap()
        .run(&fitness, &Stop::generations(1))
        .unwrap();
    assert_eq!(
        fitness.0.into_inner().unwrap(),
        [(1, 8), (2, 8), (3, 4), (4, 8), (5, 8), (6, 3)]
    );
}

#[test]
fn a_wrong_tell_is_refused_and_the_batch_stays_open() {
    let mut evolution = one_max().build().unwrap();
    assert!(matches!(evolution.tell([1.0]), Err(Error::Contract(_))));
    let asked: Vec<Bits> = evolution.ask().unwrap().iter().cloned().collect();
    assert_eq!(
        evolution.tell([1.0]).unwrap_err().to_string(),
        "`tell` needs 20 scores, but got 1"
    );
    assert!(evolution.tell(std::iter::repeat(1.0)).is_err());
    assert!(evolution.ask().unwrap().iter().eq(&asked));
    evolution.tell(asked.iter().map(Bits::count_ones)).unwrap();
    assert_eq!(evolution.progress().evaluations(), 20);
}

#[test]
fn a_tuple_evolves_all_its_parts() {
    let bounds = Bounds::uniform(3, 0..=20);
    let island = Island::new((BitStrings::new(12), Permutations::new(6), bounds.clone()))
        .crossover((Uniform::default(), Order, Uniform::default()))
        .mutation((BitFlip::new(0.05), Swap, Gaussian::new(&bounds, 0.2, 0.1)))
        .replacement(MuPlusLambda::new(100));
    let faults = |(bits, order, numbers): &(Bits, Permutation, Vec<i32>)| {
        let misplaced = (0..6).filter(|&place| order[place] != place).count();
        (bits.count_ones() + misplaced) as i32
            + numbers.iter().map(|number| (number - 7).abs()).sum::<i32>()
    };
    let mut evolution = Evolution::builder()
        .island(island)
        .minimize()
        .build()
        .unwrap();
    let outcome = evolution
        .run(&faults, &Stop::target(0.0).or(Stop::generations(500)))
        .unwrap();
    assert_eq!(
        outcome.into_best().into_genome(),
        (Bits::zeros(12), Permutation::identity(6), vec![7; 3])
    );
}
