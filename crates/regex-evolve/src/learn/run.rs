use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use ga_core::{Evolution, Fitness, Genome, Stop};

use super::Progress;
use super::settings::{Callbacks, Settings};
use crate::{Error, Pattern, Score};

/// One call of a learner: its budget, clock and callbacks, across all the evolutions that it runs.
pub(crate) struct Run<'r> {
    settings: &'r Settings,
    report: Box<dyn FnMut(&Progress) -> bool + 'r>,
    started: Instant,
    evaluations: u64,
    /// Set once the user's stop rule holds.
    satisfied: Arc<AtomicBool>,
}

impl<'r> Run<'r> {
    pub(super) fn new(settings: &'r Settings, callbacks: &'r mut Callbacks<'_>) -> Self {
        let report = Box::new(|progress: &Progress| callbacks.report(progress));
        Self {
            settings,
            report,
            started: Instant::now(),
            evaluations: 0,
            satisfied: Arc::default(),
        }
    }

    pub(crate) fn seed(&self) -> u64 {
        self.settings.seed
    }

    pub(crate) fn threads(&self) -> usize {
        self.settings.threads
    }

    pub(crate) fn budget(&self) -> u64 {
        self.settings.evaluations
    }

    pub(crate) fn left(&self) -> u64 {
        self.budget().saturating_sub(self.evaluations)
    }

    pub(crate) fn count(&mut self, evaluations: u64) {
        self.evaluations += evaluations;
    }

    pub(super) fn evaluations(&self) -> u64 {
        self.evaluations
    }

    pub(super) fn is_interrupted(&self) -> bool {
        self.settings
            .cancel
            .as_ref()
            .is_some_and(|flag| flag.load(Ordering::Relaxed))
            || self
                .settings
                .time_limit
                .is_some_and(|limit| self.started.elapsed() >= limit)
    }

    pub(crate) fn is_over(&self) -> bool {
        self.is_interrupted() || self.satisfied.load(Ordering::Relaxed)
    }

    /// Runs an evolution for `budget` evaluations, or until `patience` generations bring nothing.
    pub(crate) fn evolve<G: Genome>(
        &mut self,
        evolution: &mut Evolution<G>,
        fitness: &impl Fitness<G, Error = std::convert::Infallible>,
        budget: u64,
        patience: u64,
        mut decode: impl FnMut(&G) -> Option<(Pattern, Score)>,
    ) -> Result<(), Error> {
        let mut stop = Stop::evaluations(budget)
            .or(Stop::stall(patience))
            .or(Stop::cancelled(Arc::clone(&self.satisfied)));
        if let Some(flag) = &self.settings.cancel {
            stop = stop.or(Stop::cancelled(Arc::clone(flag)));
        }
        if let Some(limit) = self.settings.time_limit {
            stop = stop.or(Stop::time(limit.saturating_sub(self.started.elapsed())));
        }
        let earlier = self.evaluations;
        let mut best = None;
        evolution.run_observed(fitness, &stop, &mut |evolution: &Evolution<G>| {
            let progress = evolution.progress();
            self.evaluations = earlier + progress.evaluations();
            if progress.stalled() == 0 {
                best = evolution.best().and_then(|best| decode(best.genome()));
            }
            if let Some((pattern, score)) = best.clone() {
                let progress = Progress {
                    evaluations: self.evaluations,
                    budget: self.budget(),
                    pattern,
                    score,
                };
                self.satisfied
                    .fetch_or((self.report)(&progress), Ordering::Relaxed);
            }
        })?;
        Ok(())
    }
}
