use std::cmp::Ordering;
use std::sync::Arc;

/// Whether high or low values are better.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "lowercase")
)]
pub enum Direction {
    /// Higher is better.
    #[default]
    Maximize,
    /// Lower is better.
    Minimize,
}

impl Direction {
    /// The value with its sign set so that lower is better.
    #[inline]
    pub(crate) fn cost(self, value: f64) -> f64 {
        match self {
            Self::Maximize => -value,
            Self::Minimize => value,
        }
    }

    pub(crate) fn reversed(self) -> Self {
        match self {
            Self::Maximize => Self::Minimize,
            Self::Minimize => Self::Maximize,
        }
    }
}

/// How good a genome is.
///
/// Scores rank by their constraint [violation](Self::with_violation) first, so the feasible come
/// before the rest, and then by value in the run's [`Direction`]. Equal values rank by their
/// further objectives, if they have any. NaN ranks last.
///
/// ```
/// use ga_core::Score;
///
/// let (profit, weight, limit) = (40.0, 12.0, 10.0);
/// let score = Score::new(profit).with_violation(weight - limit);
/// assert!(!score.is_feasible());
/// ```
#[derive(Clone, Debug)]
pub struct Score {
    value: f64,
    violation: f64,
    detail: Option<Arc<Detail>>,
}

/// The parts that most scores lack, kept apart so that a plain score is small.
#[derive(Clone, Debug, Default)]
struct Detail {
    objectives: Vec<f64>,
    cases: Vec<f64>,
    behaviour: Vec<f64>,
    /// How many evaluations after the first went into the mean.
    repeats: u64,
}

/// Orders the individuals of one population; lower is better. Selection and replacement compare
/// these, which is several times quicker than comparing scores.
pub(crate) type Key = u64;

/// Orders any two scores by violation and value; lower is better.
pub(crate) type SortKey = u128;

impl Score {
    pub(crate) const UNSCORED: Self = Self::new(f64::NAN);

    /// A feasible score with one value.
    #[inline]
    pub const fn new(value: f64) -> Self {
        Self {
            value,
            violation: 0.0,
            detail: None,
        }
    }

    /// A score with several objectives, all in the run's direction: negate one that goes the other way.
    ///
    /// NSGA-II and NSGA-III, migration, the Pareto front and [`Stop::stall`](crate::Stop::stall)
    /// weigh them all. Everything else ranks by the [value](Self::value), which is the first
    /// objective, or NaN if any is, and uses the others only to break ties.
    pub fn from_objectives(objectives: impl Into<Vec<f64>>) -> Self {
        let objectives = objectives.into();
        let usable = !objectives.iter().any(|objective| objective.is_nan());
        let value = objectives.first().filter(|_| usable).copied();
        let mut score = Self::new(value.unwrap_or(f64::NAN));
        score.detail_mut().objectives = objectives;
        score
    }

    /// Sets how far the genome is from meeting its constraints. Zero or less is feasible.
    #[must_use]
    #[inline]
    pub fn with_violation(mut self, violation: f64) -> Self {
        self.violation = if violation <= 0.0 { 0.0 } else { violation };
        self
    }

    /// Sets the error on each test case, for [`Lexicase`](crate::selection::Lexicase).
    /// A lower error is better in either direction.
    #[must_use]
    pub fn with_cases(mut self, errors: impl Into<Vec<f64>>) -> Self {
        self.detail_mut().cases = errors.into();
        self
    }

    /// Says what kind of solution the genome is, such as its height and weight, for
    /// [`MapElites`](crate::replacement::MapElites).
    #[must_use]
    pub fn with_behaviour(mut self, behaviour: impl Into<Vec<f64>>) -> Self {
        self.detail_mut().behaviour = behaviour.into();
        self
    }

    /// The fitness value.
    #[inline]
    pub fn value(&self) -> f64 {
        self.value
    }

    /// How far the genome is from meeting its constraints; 0 if it meets them.
    #[inline]
    pub fn violation(&self) -> f64 {
        self.violation
    }

    /// Whether the genome meets its constraints.
    #[inline]
    pub fn is_feasible(&self) -> bool {
        self.violation == 0.0
    }

    /// The objectives; for a plain score, its value alone.
    #[inline]
    pub fn objectives(&self) -> &[f64] {
        match &self.detail {
            Some(detail) if !detail.objectives.is_empty() => &detail.objectives,
            _ => std::slice::from_ref(&self.value),
        }
    }

    /// The error on each test case, if any were set.
    #[inline]
    pub fn cases(&self) -> &[f64] {
        self.detail.as_ref().map_or(&[], |detail| &detail.cases)
    }

    /// What [`with_behaviour`](Self::with_behaviour) set.
    #[inline]
    pub fn behaviour(&self) -> &[f64] {
        self.detail.as_ref().map_or(&[], |detail| &detail.behaviour)
    }

    /// How many evaluations this is the mean of: 1, unless the evolution
    /// [re-evaluates](crate::EvolutionBuilder::reevaluate).
    pub fn samples(&self) -> u64 {
        let repeats = self.detail.as_ref().map_or(0, |detail| detail.repeats);
        repeats.saturating_add(1)
    }

    /// Whether this score ranks strictly before `other`.
    #[inline]
    pub fn is_better_than(&self, other: &Self, direction: Direction) -> bool {
        self.compare(other, direction).is_lt()
    }

    /// `Less` means that this is the better. No score comes after one that it dominates.
    #[inline]
    pub(crate) fn compare(&self, other: &Self, direction: Direction) -> Ordering {
        let cost = |&objective: &f64| ordered(direction.cost(objective));
        let by_objectives = || match self.is_nan() {
            true => Ordering::Equal,
            false => (self.objectives().iter().map(cost)).cmp(other.objectives().iter().map(cost)),
        };
        let by_sort_key = self.sort_key(direction).cmp(&other.sort_key(direction));
        by_sort_key.then_with(by_objectives)
    }

    #[inline]
    pub(crate) fn has_several_objectives(&self) -> bool {
        self.objectives().len() > 1
    }

    /// Takes one more evaluation into the mean.
    pub(crate) fn average_in(&mut self, sample: &Self) {
        let count = self.samples() as f64;
        // Equal numbers stay as they are, where the arithmetic could change their last bit.
        let mean = |old: f64, new: f64| match old == new {
            true => old,
            false => (old * count + new) / (count + 1.0),
        };
        let means = |old: &mut [f64], new: &[f64]| {
            for (old, &new) in old.iter_mut().zip(new) {
                *old = mean(*old, new);
            }
        };
        self.value = mean(self.value, sample.value);
        self.violation = mean(self.violation, sample.violation);
        let detail = self.detail_mut();
        means(&mut detail.objectives, sample.objectives());
        means(&mut detail.cases, sample.cases());
        means(&mut detail.behaviour, sample.behaviour());
        detail.repeats = detail.repeats.saturating_add(1);
    }

    #[cfg(feature = "serde")]
    pub(crate) fn with_samples(mut self, samples: u64) -> Self {
        self.detail_mut().repeats = samples.saturating_sub(1);
        self
    }

    /// Whether version 1 of the checkpoint format holds all of it.
    pub(crate) fn fits_version_1(&self) -> bool {
        self.samples() == 1 && self.behaviour().is_empty()
    }

    #[inline]
    pub(crate) fn sort_key(&self, direction: Direction) -> SortKey {
        if self.is_nan() {
            return SortKey::MAX;
        }
        SortKey::from(self.violation.to_bits()) << 64
            | SortKey::from(ordered(direction.cost(self.value)))
    }

    /// The sort key of a feasible score that is only a value.
    #[inline]
    pub(crate) fn plain_key(&self, direction: Direction) -> Option<Key> {
        let is_plain =
            self.detail.is_none() && self.violation.to_bits() == 0 && !self.value.is_nan();
        is_plain.then(|| ordered(direction.cost(self.value)))
    }

    /// Orders scores by violation alone, with NaN last.
    #[inline]
    pub(crate) fn violation_key(&self) -> u64 {
        if self.is_nan() {
            u64::MAX
        } else {
            self.violation.to_bits()
        }
    }

    #[inline]
    pub(crate) fn is_nan(&self) -> bool {
        self.value.is_nan() || self.violation.is_nan()
    }

    fn detail_mut(&mut self) -> &mut Detail {
        Arc::make_mut(self.detail.get_or_insert_default())
    }
}

/// An integer that sorts as the number does, with the two zeros equal and NaN last.
#[inline]
pub(crate) fn ordered(number: f64) -> u64 {
    if number.is_nan() {
        return u64::MAX;
    }
    let bits = (number + 0.0).to_bits();
    bits ^ ((bits.cast_signed() >> 63).cast_unsigned() | 1 << 63)
}

/// NaN equals NaN here, so that two runs can be compared.
impl PartialEq for Score {
    fn eq(&self, other: &Self) -> bool {
        let same = |a: &[f64], b: &[f64]| {
            a.iter()
                .map(|&x| ordered(x))
                .eq(b.iter().map(|&x| ordered(x)))
        };
        same(&[self.violation], &[other.violation])
            && same(self.objectives(), other.objectives())
            && same(self.cases(), other.cases())
            && same(self.behaviour(), other.behaviour())
            && self.samples() == other.samples()
    }
}

impl<const N: usize> From<[f64; N]> for Score {
    fn from(objectives: [f64; N]) -> Self {
        Self::from_objectives(objectives)
    }
}

impl From<Vec<f64>> for Score {
    fn from(objectives: Vec<f64>) -> Self {
        Self::from_objectives(objectives)
    }
}
