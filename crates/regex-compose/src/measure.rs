//! The measures by which compositions are ranked.

use regex_evolve::Score;

use crate::Error;

/// Turns counts of exact spans into one figure. A closure over [`Score`] is a measure.
pub trait Measure {
    /// The figure for one document's counts, or for the pooled counts of all.
    fn of(&self, score: Score) -> f64;

    /// Whether the best figure is the lowest.
    fn lower_is_better(&self) -> bool {
        false
    }
}

impl<F: Fn(Score) -> f64> Measure for F {
    fn of(&self, score: Score) -> f64 {
        self(score)
    }
}

/// The F-measure. By default it is the harmonic mean of precision and recall.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FMeasure {
    beta: f64,
}

impl FMeasure {
    /// F-beta, which counts recall `beta` times as much as precision.
    ///
    /// # Errors
    ///
    /// [`Error::Setting`] unless `beta` is above 0 and at most 1,000.
    pub fn new(beta: f64) -> Result<Self, Error> {
        if beta > 0.0 && beta <= 1000.0 {
            Ok(Self { beta })
        } else {
            Err(Error::Setting(format!(
                "beta must be above 0 and at most 1000, not {beta}"
            )))
        }
    }
}

impl Default for FMeasure {
    fn default() -> Self {
        Self { beta: 1.0 }
    }
}

impl Measure for FMeasure {
    fn of(&self, score: Score) -> f64 {
        score.f_beta(self.beta)
    }
}

/// Van Rijsbergen's E-measure, 1 − F-beta: lower is better.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct EMeasure(FMeasure);

impl EMeasure {
    /// The E-measure that counts recall `beta` times as much as precision.
    ///
    /// # Errors
    ///
    /// [`Error::Setting`] unless `beta` is above 0 and at most 1,000.
    pub fn new(beta: f64) -> Result<Self, Error> {
        FMeasure::new(beta).map(Self)
    }
}

impl Measure for EMeasure {
    fn of(&self, score: Score) -> f64 {
        score.e_measure(self.0.beta)
    }

    fn lower_is_better(&self) -> bool {
        true
    }
}
