//! What a model remembers of its training.

use serde::{Deserialize, Serialize};

use crate::{Generation, Trial};

/// How a model's training went.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pages: usize,
    pub(crate) without_evolution: Option<HeldOutScore>,
    pub(crate) with_evolution: Option<HeldOutScore>,
    pub(crate) history: Vec<Generation>,
}

impl Summary {
    pub(crate) fn new(pages: usize) -> Self {
        Self {
            pages,
            without_evolution: None,
            with_evolution: None,
            history: Vec::new(),
        }
    }

    /// How many pages it learnt from.
    pub fn pages(&self) -> usize {
        self.pages
    }

    /// The calibrated linear fit on held-out pages. `None` for a classic model, and when there
    /// were too few pages to hold any out.
    pub fn without_evolution(&self) -> Option<HeldOutScore> {
        self.without_evolution
    }

    /// The evolved model on the same pages. It was tuned on them, so new pages may score lower.
    pub fn with_evolution(&self) -> Option<HeldOutScore> {
        self.with_evolution
    }

    /// The generations of the search; of the first label's, where each label has its own.
    pub fn history(&self) -> &[Generation] {
        &self.history
    }
}

/// A model's figures over the training pages, each scored by a fit that had not seen it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct HeldOutScore {
    accuracy: f64,
    macro_f1: f64,
    log_loss: f64,
}

impl HeldOutScore {
    pub(crate) fn of(trial: &Trial<'_>) -> Self {
        Self {
            accuracy: trial.accuracy(),
            macro_f1: trial.macro_f1(),
            log_loss: trial.log_loss(),
        }
    }

    /// The share of held-out pages that get their true label, as in [`Trial::accuracy`].
    pub fn accuracy(&self) -> f64 {
        self.accuracy
    }

    /// The mean of the labels' F1, as in [`Trial::macro_f1`].
    pub fn macro_f1(&self) -> f64 {
        self.macro_f1
    }

    /// The mean of −ln(the true label's probability), as in [`Trial::log_loss`].
    pub fn log_loss(&self) -> f64 {
        self.log_loss
    }
}
