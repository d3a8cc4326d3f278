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
/// before the rest, and then by value in the run's [`Direction`]. NaN ranks last.
///
/// ```
/// use ga_core::Score;
///
/// let (profit, weight, limit) = (40.0, 12.0, 10.0);
/// let score = Score::new(profit).with_violation(weight - limit);
/// assert!(!score.is_feasible());
/// ```
#[derive(Clone, Debug)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(
        from = "crate::stored::StoredScore",
        into = "crate::stored::StoredScore"
    )
)]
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
}

/// A score's place in the ranking; lower is better.
pub(crate) type Standing = u128;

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
    /// [`Nsga2`](crate::replacement::Nsga2) and the Pareto archive weigh them all. Everything
    /// else reads the [value](Self::value), which is the first objective, or NaN if any is.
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

    /// Whether this score ranks strictly before `other`.
    #[inline]
    pub fn is_better_than(&self, other: &Self, direction: Direction) -> bool {
        self.standing(direction) < other.standing(direction)
    }

    #[inline]
    pub(crate) fn standing(&self, direction: Direction) -> Standing {
        if self.is_nan() {
            return Standing::MAX;
        }
        Standing::from(self.violation.to_bits()) << 64
            | Standing::from(ordered(direction.cost(self.value)))
    }

    /// Orders scores by violation alone, with NaN last.
    #[inline]
    pub(crate) fn tier(&self) -> u64 {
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
    }
}

impl<const N: usize> From<[f64; N]> for Score {
    fn from(objectives: [f64; N]) -> Self {
        Self::from_objectives(objectives)
    }
}
