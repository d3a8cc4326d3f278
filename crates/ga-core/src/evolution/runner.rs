//! The loop over ask and tell.

use std::num::NonZeroUsize;
use std::time::Instant;

use super::Evolution;
use crate::workers::UnitCost;
use crate::{
    Borrowing, Error, Fitness, Genome, Individual, Observer, Progress, Score, Stop, StopReason,
};

/// How a run ended. The [`Evolution`] holds the rest, and can be run further.
#[derive(Clone, Debug)]
pub struct Outcome<G> {
    best: Individual<G>,
    reason: StopReason,
    progress: Progress,
}

impl<G> Outcome<G> {
    /// The best individual ever seen.
    pub fn best(&self) -> &Individual<G> {
        &self.best
    }

    /// Takes the best individual.
    pub fn into_best(self) -> Individual<G> {
        self.best
    }

    /// The rule that ended the run.
    pub fn reason(&self) -> StopReason {
        self.reason
    }

    /// The counters at the end.
    pub fn progress(&self) -> &Progress {
        &self.progress
    }
}

/// Why a batch was left unfinished.
enum Halt<E> {
    Failed(E),
    Interrupted(StopReason),
}

impl<'a, G: Genome> Evolution<G, Borrowing<'a>> {
    /// Evolves until `stop` holds.
    ///
    /// # Errors
    ///
    /// [`Error::Fitness`] with the fitness's error for the earliest genome that failed,
    /// [`Error::Setting`] for a target that is NaN, and [`Error::Contract`] as for
    /// [`ask`](Self::ask) and [`tell`](Self::tell). The completed generations are kept.
    pub fn run<F: Fitness<G>>(
        &mut self,
        fitness: &F,
        stop: &Stop,
    ) -> Result<Outcome<G>, Error<F::Error>> {
        self.run_observed(fitness, stop, &mut |_: &Self| {})
    }

    /// Evolves until `stop` holds, and shows each generation to `observer`.
    ///
    /// # Errors
    ///
    /// As for [`run`](Self::run).
    pub fn run_observed<F: Fitness<G>>(
        &mut self,
        fitness: &F,
        stop: &Stop,
        observer: &mut (impl Observer<G, Borrowing<'a>> + ?Sized),
    ) -> Result<Outcome<G>, Error<F::Error>> {
        stop.validate().map_err(Error::widen)?;
        let clock = Instant::now();
        self.clock = clock;
        let batch_size = fitness.batch_size().map(NonZeroUsize::get);
        let (mut cost, mut scratch, mut scores) = (UnitCost::default(), Vec::new(), Vec::new());
        let mut reason = stop.check(&self.progress());
        loop {
            if let (Some(reason), Some(best)) = (reason, self.best()) {
                return Ok(Outcome {
                    best: best.clone(),
                    reason,
                    progress: self.progress(),
                });
            }
            scores.clear();
            scores.resize_with(self.ask().map_err(Error::widen)?.len(), || Score::UNSCORED);
            let (batch, interruptible) = (self.batch(), self.best().is_some());
            let evaluate = |mut start: usize, scores: &mut [Score], scratch: &mut F::Scratch| {
                if interruptible && let Some(reason) = stop.interrupts(&|| clock.elapsed()) {
                    return Err(Halt::Interrupted(reason));
                }
                for scores in scores.chunks_mut(batch_size.unwrap_or(usize::MAX)) {
                    let piece = batch.slice(start..start + scores.len());
                    fitness
                        .evaluate_batch(piece, scores, scratch)
                        .map_err(Halt::Failed)?;
                    start += scores.len();
                }
                Ok(())
            };
            let unit = batch_size.unwrap_or(1);
            match self
                .workers
                .share(&mut cost, &mut scores, unit, &mut scratch, evaluate)
            {
                Err(Halt::Failed(error)) => return Err(Error::Fitness(error)),
                Err(Halt::Interrupted(interruption)) => reason = Some(interruption),
                Ok(()) => {
                    if self.accept(&mut scores).map_err(Error::widen)? {
                        observer.observe(self);
                        reason = stop.check(&self.progress());
                    }
                }
            }
        }
    }
}
