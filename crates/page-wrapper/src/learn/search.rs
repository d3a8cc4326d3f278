//! The settings that all of one wrapper's searches share.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use ga_core::Stop;
use selector_evolve::{Fitness, Marks, Outcome};

use crate::Error;

#[derive(Clone, Debug)]
pub(super) struct Search {
    pub(super) seed: u64,
    pub(super) evaluations: u64,
    pub(super) deadline: Option<Instant>,
    pub(super) cancel: Option<Arc<AtomicBool>>,
}

impl Search {
    pub(super) fn is_over(&self) -> bool {
        self.deadline
            .is_some_and(|deadline| Instant::now() >= deadline)
            || self
                .cancel
                .as_ref()
                .is_some_and(|flag| flag.load(Ordering::Relaxed))
    }

    /// Whether anything may evolve. If not, plain paths still make a wrapper.
    pub(super) fn is_on(&self) -> bool {
        self.evaluations > 0 && !self.is_over()
    }

    pub(super) fn selector(
        &self,
        marks: &Marks<'_>,
        fitness: &impl Fitness,
    ) -> Result<Outcome, Error> {
        let search = self.clone();
        let mut learner = selector_evolve::Learner::new()
            .seed(self.seed)
            .evaluations(if self.is_on() { self.evaluations } else { 0 })
            .stop(Stop::when(move |_| search.is_over()));
        Ok(learner.learn_with(marks, fitness)?)
    }

    /// A regex for examples, unless the search is off or they contradict each other.
    pub(super) fn regex(
        &self,
        examples: &[regex_compose::regex_evolve::Example],
    ) -> Option<regex_compose::regex_evolve::Pattern> {
        let learner = regex_compose::regex_evolve::Learner::new()
            .seed(self.seed)
            .threads(1)
            .evaluations(self.evaluations / 2);
        let mut learner = learner.stop_when(|_| self.is_over());
        let outcome = self.is_on().then(|| learner.learn(examples))?.ok()?;
        Some(outcome.pattern().clone())
    }
}
