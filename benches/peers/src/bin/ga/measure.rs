//! Timing a library's run, and its fitness function apart from the run.

use std::hint::black_box;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use evoforage_peers::median;
use rustix::time::{ClockId, clock_gettime};

use crate::problems::{EVALUATIONS, POPULATION, SEEDS};

const PASSES: usize = 3;

/// Counts one run's fitness calls, the same way for every library.
#[derive(Debug)]
pub struct Meter<G> {
    calls: AtomicU64,
    pub spent: Arc<AtomicBool>,
    samples: Option<Mutex<Vec<G>>>,
}

impl<G: Clone> Meter<G> {
    fn new(sampling: bool) -> Arc<Self> {
        Arc::new(Self {
            calls: AtomicU64::new(0),
            spent: Arc::default(),
            samples: sampling.then(Mutex::default),
        })
    }

    #[inline]
    pub fn count(&self, genome: &G) {
        // The runs have one thread, so this needs no locked addition.
        let calls = self.calls.load(Relaxed) + 1;
        self.calls.store(calls, Relaxed);
        if calls >= EVALUATIONS {
            self.spent.store(true, Relaxed);
        }
        if let Some(samples) = &self.samples {
            samples.lock().unwrap().push(genome.clone());
        }
    }
}

#[derive(Clone, Copy)]
pub struct Figures {
    pub name: &'static str,
    per_evaluation: f64,
    pub bare: f64,
    pub evaluations: f64,
    pub best: f64,
}

impl Figures {
    /// Nanoseconds per evaluation.
    pub fn total(&self) -> f64 {
        self.per_evaluation
    }

    /// The same without the fitness call.
    pub fn overhead(&self) -> f64 {
        self.per_evaluation - self.bare
    }
}

/// One library on one problem: from a seed to the figures of a run.
pub type Entrant = Box<dyn Fn(u64) -> Figures>;

/// `run` returns the best fitness that it found.
///
/// What a fitness call costs depends on the genome and on those before it (`cos` branches), so it
/// is timed by replaying the calls of an extra run, which also warms the library up.
pub fn entrant<G: Clone + 'static>(
    name: &'static str,
    run: impl Fn(u64, Arc<Meter<G>>) -> f64 + 'static,
    fitness: impl Fn(&G) -> f64 + 'static,
) -> Entrant {
    let sampler = Meter::new(true);
    run(SEEDS, Arc::clone(&sampler));
    let samples = sampler.samples.as_ref().unwrap().lock().unwrap().clone();
    Box::new(move |seed| {
        let meter = Meter::new(false);
        let (nanos, best) = cpu_timed(|| run(seed, Arc::clone(&meter)));
        let evaluations = meter.calls.load(Relaxed) as f64;
        let replay = |generation: &[G]| {
            // Copying brings the genomes into the cache, where a run has them.
            let generation = generation.to_vec();
            timed(|| {
                generation
                    .iter()
                    .for_each(|genome| _ = black_box(fitness(black_box(genome))))
            })
            .0
        };
        let bare = samples.chunks(POPULATION).map(replay).sum::<f64>() / samples.len() as f64;
        Figures {
            name,
            per_evaluation: nanos / evaluations,
            bare,
            evaluations,
            best,
        }
    })
}

/// Each entrant's medians over the seeds. They take turns, so that a slow spell of the machine
/// falls on all, and each seed keeps its fastest of [`PASSES`] runs.
pub fn compare(entrants: &[Entrant]) -> Vec<Figures> {
    let mut rounds: Vec<Vec<Figures>> = (0..SEEDS)
        .map(|seed| entrants.iter().map(|run| run(seed)).collect())
        .collect();
    for _ in 1..PASSES {
        for (seed, round) in (0..).zip(&mut rounds) {
            for (run, fastest) in entrants.iter().zip(round) {
                let again = run(seed);
                fastest.per_evaluation = fastest.per_evaluation.min(again.per_evaluation);
                fastest.bare = fastest.bare.min(again.bare);
            }
        }
    }
    let medians = |index: usize| {
        let of =
            |figure: fn(&Figures) -> f64| median(rounds.iter().map(|round| figure(&round[index])));
        Figures {
            name: rounds[0][index].name,
            per_evaluation: of(Figures::total),
            bare: of(|run| run.bare),
            evaluations: of(|run| run.evaluations),
            best: of(|run| run.best),
        }
    };
    (0..entrants.len()).map(medians).collect()
}

/// The nanoseconds that `work` took, and its result.
pub fn timed<T>(work: impl FnOnce() -> T) -> (f64, T) {
    let started = Instant::now();
    let result = work();
    (started.elapsed().as_nanos() as f64, result)
}

/// As [`timed`], by the processor time of this thread, which leaves out other programs' turns.
/// Reading that clock is a system call, so it suits only long work.
pub fn cpu_timed<T>(work: impl FnOnce() -> T) -> (f64, T) {
    let now = || {
        let time = clock_gettime(ClockId::ThreadCPUTime);
        time.tv_sec as f64 * 1e9 + time.tv_nsec as f64
    };
    let started = now();
    let result = work();
    (now() - started, result)
}
