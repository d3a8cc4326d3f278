use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use crate::error::require;
use crate::{Error, Progress, Score};

/// A budget of evaluations is given up after this many generations in a row that needed none.
const IDLE_GENERATIONS: u64 = 1000;

/// When a run ends.
///
/// Rules are checked between generations, and the first population is always scored, so a run
/// always has a best. [`time`](Self::time) and [`cancelled`](Self::cancelled) also interrupt the
/// scoring of a later generation. Counts are totals, over all runs and resumes of an evolution.
///
/// ```
/// use ga_core::Stop;
///
/// let settled = Stop::generations(100).and(Stop::stall(20));
/// let stop = Stop::target(0.0).or(settled).or(Stop::evaluations(1_000_000));
/// ```
#[derive(Clone, Debug)]
pub struct Stop(Rule);

#[derive(Clone, Debug)]
enum Rule {
    Evaluations(u64),
    Generations(u64),
    Target(f64),
    Stall(u64),
    Time(Duration),
    Cancelled(Arc<AtomicBool>),
    Custom(Condition),
    Either(Box<[Stop; 2]>),
    Both(Box<[Stop; 2]>),
}

#[derive(Clone)]
struct Condition(Arc<dyn Fn(&Progress) -> bool + Send + Sync>);

impl fmt::Debug for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("..")
    }
}

/// The rule that ended a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum StopReason {
    /// [`Stop::evaluations`].
    Evaluations,
    /// [`Stop::evaluations`], because the search had stopped making new genomes.
    Exhausted,
    /// [`Stop::generations`].
    Generations,
    /// [`Stop::target`].
    Target,
    /// [`Stop::stall`].
    Stall,
    /// [`Stop::time`].
    Time,
    /// [`Stop::cancelled`].
    Cancelled,
    /// [`Stop::when`].
    Custom,
}

impl Stop {
    /// After the generation that brings the evaluations to `count` or more, or after 1,000
    /// generations in a row that had nothing new to evaluate.
    pub fn evaluations(count: u64) -> Self {
        Self(Rule::Evaluations(count))
    }

    /// After `count` generations, not counting the first population.
    pub fn generations(count: u64) -> Self {
        Self(Rule::Generations(count))
    }

    /// When the best is feasible and its value is `value` or better.
    pub fn target(value: f64) -> Self {
        Self(Rule::Target(value))
    }

    /// When nothing has improved for this many generations.
    ///
    /// A better best is an improvement. With several objectives so is a Pareto front that has
    /// advanced: by any amount without giving ground, or on balance by a two-thousandth of its
    /// extent. In MAP-Elites so is a new elite.
    pub fn stall(generations: u64) -> Self {
        Self(Rule::Stall(generations))
    }

    /// When the run has lasted this long. Where it ends is then not repeatable.
    pub fn time(limit: Duration) -> Self {
        Self(Rule::Time(limit))
    }

    /// When another thread or a signal handler sets `flag`.
    pub fn cancelled(flag: Arc<AtomicBool>) -> Self {
        Self(Rule::Cancelled(flag))
    }

    /// When a condition of your own holds.
    pub fn when(condition: impl Fn(&Progress) -> bool + Send + Sync + 'static) -> Self {
        Self(Rule::Custom(Condition(Arc::new(condition))))
    }

    /// When either rule holds.
    #[must_use]
    pub fn or(self, other: Self) -> Self {
        Self(Rule::Either(Box::new([self, other])))
    }

    /// When both rules hold. The reason given is the second's.
    #[must_use]
    pub fn and(self, other: Self) -> Self {
        Self(Rule::Both(Box::new([self, other])))
    }

    /// Why the run should end now, if it should: for loops over [`ask`](crate::Evolution::ask)
    /// and [`tell`](crate::Evolution::tell).
    pub fn check(&self, progress: &Progress) -> Option<StopReason> {
        let (best, counts) = (progress.best()?, &progress.counts);
        match &self.0 {
            Rule::Evaluations(count) if counts.evaluations >= *count => {
                Some(StopReason::Evaluations)
            }
            Rule::Evaluations(_) => {
                (counts.idle >= IDLE_GENERATIONS).then_some(StopReason::Exhausted)
            }
            Rule::Generations(count) => {
                (counts.generation >= *count).then_some(StopReason::Generations)
            }
            Rule::Target(value) => {
                let sort_key = |score: &Score| score.sort_key(progress.direction);
                let short = sort_key(&Score::new(*value)) < sort_key(best);
                (!short).then_some(StopReason::Target)
            }
            Rule::Stall(count) => (counts.stalled >= *count).then_some(StopReason::Stall),
            Rule::Time(_) | Rule::Cancelled(_) => self.interrupts(&|| progress.elapsed),
            Rule::Custom(condition) => condition.0(progress).then_some(StopReason::Custom),
            Rule::Either(rules) => rules.iter().find_map(|rule| rule.check(progress)),
            Rule::Both(rules) => rules[0]
                .check(progress)
                .and_then(|_| rules[1].check(progress)),
        }
    }

    /// As `check`, in the middle of a generation, where only the clock and the flags can change.
    pub(crate) fn interrupts(&self, elapsed: &impl Fn() -> Duration) -> Option<StopReason> {
        match &self.0 {
            Rule::Time(limit) => (elapsed() >= *limit).then_some(StopReason::Time),
            Rule::Cancelled(flag) => flag
                .load(Ordering::Relaxed)
                .then_some(StopReason::Cancelled),
            Rule::Either(rules) => rules.iter().find_map(|rule| rule.interrupts(elapsed)),
            Rule::Both(rules) => rules[0]
                .interrupts(elapsed)
                .and(rules[1].interrupts(elapsed)),
            _ => None,
        }
    }

    pub(crate) fn validate(&self) -> Result<(), Error> {
        match &self.0 {
            Rule::Target(value) => require(!value.is_nan(), "stop.target", "must not be NaN"),
            Rule::Either(rules) | Rule::Both(rules) => rules.iter().try_for_each(Self::validate),
            _ => Ok(()),
        }
    }
}
