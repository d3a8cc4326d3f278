//! Each method, on islands, gives one run: at any thread count, by ask and tell, and across resumes.

#![cfg(feature = "json")]

use std::fmt::Debug;
use std::time::Duration;

use ga_core::crossover::Order;
use ga_core::genome::{Bounds, Permutations};
use ga_core::mutation::{Move, TwoOpt};
use ga_core::replacement::MuPlusLambda;
use ga_core::selection::{DoubleTournament, Tournament};
use ga_core::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::support::{Drawing, bit_island, real_island, step};
use crate::{differential, local_search, many_objectives, map_elites, noise, trees};

/// Long enough that the work is shared.
const PAUSE: Duration = Duration::from_micros(20);
const RESCORE_AT: u64 = 4;
const END: u64 = 8;

fn assert_one_run<G: Genome + Debug + Serialize + DeserializeOwned>(
    island: impl Fn() -> Island<G>,
    options: impl Fn(EvolutionBuilder<G>) -> EvolutionBuilder<G>,
    fitness: impl Fn(&G, &mut Random) -> Score + Sync,
) {
    let settings = || {
        let slow = || {
            island()
                .population(12)
                .repair(|_: &mut G, _: &mut Random| std::thread::sleep(PAUSE))
        };
        let migration = Migration::new(Topology::Ring).interval(3).migrants(2);
        options(
            Evolution::builder()
                .islands([slow(), slow()])
                .migration(migration)
                .minimize()
                .seed(3),
        )
    };
    let slow_fitness = Drawing(|genome: &G, rng: &mut Random| {
        std::thread::sleep(PAUSE);
        fitness(genome, rng)
    });
    let run = |threads| {
        let mut evolution = settings().threads(threads).build().unwrap();
        evolution
            .run(&slow_fitness, &Stop::generations(RESCORE_AT))
            .unwrap();
        evolution.rescore();
        evolution
            .run(&slow_fitness, &Stop::generations(END))
            .unwrap();
        evolution.checkpoint()
    };
    let unbroken = run(1);
    assert_eq!(run(3), unbroken);

    // Every generation is begun, dropped after its first batch is asked for, and resumed from a file.
    let file = tempfile::NamedTempFile::new().unwrap();
    let resume = |evolution: &mut Evolution<G>| {
        evolution.ask().unwrap();
        evolution.checkpoint().save(&file).unwrap();
        *evolution = settings().resume(Checkpoint::load(&file).unwrap()).unwrap();
    };
    let mut evolution = settings().build().unwrap();
    for generation in 0..=END {
        resume(&mut evolution);
        while evolution.best().is_none() || evolution.progress().generation() < generation {
            step(&mut evolution, &fitness);
        }
        if generation == RESCORE_AT {
            evolution.rescore();
        }
    }
    assert_eq!(evolution.checkpoint(), unbroken);
}

#[test]
fn nsga3() {
    let island = || real_island(6, 30.0).nsga3();
    assert_one_run(
        island,
        |settings| settings,
        |x, _| many_objectives::dtlz2(x, 3).into(),
    );
}

#[test]
fn differential_evolution() {
    let island = || Island::differential_evolution(&Bounds::uniform(4, -2.0..=2.0));
    assert_one_run(
        island,
        |settings| settings.hall_of_fame(30),
        |x, _| differential::rosenbrock(x).into(),
    );
}

#[test]
fn genetic_programming() {
    let island =
        || trees::tree_island(&trees::trees()).selection(DoubleTournament::new(Tournament::new(2)));
    assert_one_run(
        island,
        |settings| settings,
        |tree, _| trees::error(tree).into(),
    );
}

#[test]
fn map_elites() {
    assert_one_run(
        map_elites::elite_island,
        |settings| settings,
        |x, _| map_elites::height(x),
    );
}

#[test]
fn local_search() {
    let distance = local_search::distances(20, 1);
    let island = || {
        let island = Island::new(Permutations::new(20))
            .crossover(Order)
            .mutation(Move);
        island
            .local_search(TwoOpt::new(20, distance.clone()))
            .local_search_rate(0.5)
    };
    assert_one_run(
        island,
        |settings| settings,
        |tour, _| local_search::length(tour, &distance).into(),
    );
}

#[test]
fn reevaluation() {
    let island = || bit_island(20).replacement(MuPlusLambda::new(6));
    assert_one_run(
        island,
        |settings| settings.reevaluate(10).hall_of_fame(2),
        noise::noisy_ones,
    );
}
