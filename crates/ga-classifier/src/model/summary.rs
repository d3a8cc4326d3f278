//! What a model remembers of its training.

use serde::{Deserialize, Serialize};

use crate::{Generation, Trial};

/// How a model's training went.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub(crate) pages: usize,
    pub(crate) without_evolution: Option<HeldOutScore>,
    pub(crate) with_evolution: Option<HeldOutScore>,
    pub(crate) history: Vec<Generation>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) with_links: Option<HeldOutScore>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) found_alike: Option<usize>,
}

impl Summary {
    pub(crate) fn new(pages: usize) -> Self {
        Self {
            pages,
            without_evolution: None,
            with_evolution: None,
            history: Vec::new(),
            with_links: None,
            found_alike: None,
        }
    }

    /// How many pages it learnt from.
    pub fn pages(&self) -> usize {
        self.pages
    }

    /// The calibrated linear fit on held-out pages. `None` for a classic model, when there
    /// were too few pages to hold any out, and when labels were [guessed](Self::found_alike).
    pub fn without_evolution(&self) -> Option<HeldOutScore> {
        self.without_evolution
    }

    /// The evolved model on the same pages. It was tuned on them, so new pages may score lower.
    /// Where evolution was skipped for want of pages, it equals the figure without, and there is no
    /// [`history`](Self::history).
    pub fn with_evolution(&self) -> Option<HeldOutScore> {
        self.with_evolution
    }

    /// [`Model::classify_with_links`](crate::Model::classify_with_links) on those of the held-out
    /// pages that have neighbours. `None` if they were too few.
    pub fn with_links(&self) -> Option<HeldOutScore> {
        self.with_links
    }

    /// For a model that was trained on one label, how many
    /// [unlabelled pages](crate::TrainingSet::add_unlabelled) were taken to have it too.
    pub fn found_alike(&self) -> Option<usize> {
        self.found_alike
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
