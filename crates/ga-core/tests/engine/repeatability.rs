//! Neither the thread count, nor a resume, nor ask and tell changes a run.

use std::collections::HashSet;
use std::convert::Infallible;
use std::sync::Mutex;
use std::thread::{self, ThreadId};
use std::time::Duration;

use ga_core::genome::Bits;
use ga_core::mutation::BitFlip;
use ga_core::rand::RngExt;
use ga_core::replacement::{MuPlusLambda, SteadyState};
use ga_core::selection::{Lexicase, StochasticUniversal, Tournament};
use ga_core::*;
use proptest::prelude::*;

use crate::support::{bit_island, seeded, step};

/// Long enough that the work is shared.
const PAUSE: Duration = Duration::from_micros(20);

/// Islands that use every part of the state.
fn archipelago(noisy: bool) -> EvolutionBuilder<Bits> {
    let slow_flip = |bits: &mut Bits, rng: &mut Random| {
        thread::sleep(PAUSE);
        BitFlip::new(0.1).mutate(bits, rng);
    };
    let migration = Migration::new(Topology::Ring)
        .interval(2)
        .emigrants(Tournament::new(2))
        .displaced(Tournament::new(2))
        .transform(|bits: &mut Bits, _, rng| bits.set(0, rng.random()));
    let settings = Evolution::builder()
        .island(
            bit_island(10)
                .mutation(slow_flip)
                .selection(Lexicase::new()),
        )
        .island(
            bit_island(10)
                .population(6)
                .selection(StochasticUniversal)
                .replacement(SteadyState::new(3)),
        )
        .island(
            bit_island(10)
                .population(4)
                .replacement(MuPlusLambda::new(5)),
        )
        .island(bit_island(10).population(6).nsga2())
        .migration(migration)
        .hall_of_fame(3)
        .pareto_archive(3);
    if noisy {
        settings.noisy(true)
    } else {
        settings.cache(16)
    }
}

#[derive(Default)]
struct Awkward {
    noisy: bool,
    threads: Mutex<HashSet<ThreadId>>,
}

impl Fitness<Bits> for Awkward {
    type Scratch = ();
    type Error = Infallible;

    fn evaluate(&self, bits: &Bits, (): &mut (), rng: &mut Random) -> Result<Score, Infallible> {
        thread::sleep(PAUSE);
        self.threads.lock().unwrap().insert(thread::current().id());
        let noise = if self.noisy { rng.random() } else { 0.0 };
        let value = if bits.field(0..3) == 0 {
            f64::NAN
        } else {
            bits.count_ones() as f64 / 3.0 + noise
        };
        let cases: Vec<f64> = bits.iter().map(f64::from).collect();
        let score = Score::from([value, -(bits.field(0..10) as f64)]);
        Ok(score
            .with_cases(cases)
            .with_violation(bits.field(4..8) as f64 - 13.0))
    }
}

fn finish(mut evolution: Evolution<Bits>, noisy: bool, generations: u64) -> Checkpoint<Bits> {
    evolution
        .run(
            &Awkward {
                noisy,
                ..Awkward::default()
            },
            &Stop::generations(generations),
        )
        .unwrap();
    evolution.checkpoint()
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn the_thread_count_changes_nothing(seed: u64, noisy: bool, threads in 2..6_usize) {
        let run = |seed, threads| finish(archipelago(noisy).seed(seed).threads(threads).build().unwrap(), noisy, 6);
        let alone = run(seed, 1);
        prop_assert_eq!(&alone, &run(seed, threads));
        let populations = |checkpoint| {
            let evolution = archipelago(noisy).resume(checkpoint).unwrap();
            evolution.populations().map(|population| population.genomes().to_vec()).collect::<Vec<_>>()
        };
        prop_assert_ne!(populations(alone), populations(run(seed ^ 1, threads)));
    }

    #[test]
    fn a_resume_changes_nothing(seed: u64, noisy: bool, batches in 0..7_usize, mid_batch: bool) {
        let start = || archipelago(noisy).seed(seed).build().unwrap();
        let (mut first, fitness) = (start(), Awkward { noisy, ..Awkward::default() });
        for _ in 0..batches {
            step(&mut first, |bits, rng| fitness.evaluate(bits, &mut (), rng).unwrap());
        }
        if mid_batch {
            first.ask().unwrap();
        }
        let checkpoint = first.checkpoint();
        #[cfg(feature = "json")]
        let checkpoint = serde_json::from_str(&serde_json::to_string(&checkpoint).unwrap()).unwrap();
        let resumed = archipelago(noisy).threads(3).resume(checkpoint).unwrap();
        prop_assert_eq!(finish(resumed, noisy, 9), finish(start(), noisy, 9));
    }
}

#[test]
fn slow_work_reaches_other_threads_only_if_allowed() {
    let threads_used = |threads| {
        let fitness = Awkward::default();
        let mut evolution = archipelago(true).threads(threads).build().unwrap();
        evolution.run(&fitness, &Stop::generations(30)).unwrap();
        fitness.threads.into_inner().unwrap().len()
    };
    assert_eq!(threads_used(1), 1);
    assert_eq!(
        threads_used(2),
        if cfg!(feature = "parallel") { 2 } else { 1 }
    );
}

#[test]
fn the_earliest_failure_is_reported_at_any_thread_count() {
    let failing = |bits: &Bits| {
        thread::sleep(PAUSE * bits.count_ones() as u32);
        if bits.field(0..2) == 0 {
            Err(bits.clone())
        } else {
            Ok(0)
        }
    };
    for threads in 1..=4 {
        let mut evolution = archipelago(false).threads(threads).build().unwrap();
        let earliest = evolution
            .ask()
            .unwrap()
            .iter()
            .find(|bits| bits.field(0..2) == 0)
            .cloned();
        let error = evolution.run(&failing, &Stop::generations(1)).unwrap_err();
        assert!(matches!(error, Error::Fitness(bits) if Some(&bits) == earliest.as_ref()));
    }
}
