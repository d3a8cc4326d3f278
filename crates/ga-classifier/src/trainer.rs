//! The default method: evolution around a linear fit.

use ga_core::Stop;

use crate::best_terms::best_terms;
use crate::linear::{self, Emphasis, Fit, Linear, Matrix};
use crate::links::LinkModel;
use crate::model::{Classifier, HeldOutScore, Summary};
use crate::search::Search;
use crate::training_set::Task;
use crate::tuning::{Folds, HeldOut, Judge};
use crate::{Encoding, Error, Fitness, Generation, GroupWeights, Model, Quality, TrainingSet};

/// Trains the default model. One seed gives one model, at any thread count.
///
/// ```
/// use ga_classifier::{Stop, Trainer, TrainingSet, page_features::Page};
///
/// # let page = |html: &str| Page::from_html("https://example.org/".parse().unwrap(), html);
/// # let mut set = TrainingSet::default();
/// # for name in ["Ada", "Bo", "Cy", "Di"] {
/// #     set.add(&page(&format!("<h1>{name}</h1> Professor. My publications."))?, "person");
/// #     set.add(&page(&format!("<h1>Algebra</h1> Homework and exams, by {name}."))?, "course");
/// # }
/// let model = Trainer::new().seed(7).threads(2).stop(Stop::generations(5)).train(&set)?;
/// assert_eq!(model.labels(), ["course", "person"]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Trainer<E = GroupWeights, F = Quality> {
    search: Search,
    evolve: bool,
    encoding: E,
    fitness: F,
}

/// A linear model for one task.
pub(crate) struct Fitted {
    pub linear: Linear,
    pub summary: Summary,
    pub folds: Folds,
}

impl Default for Trainer {
    fn default() -> Self {
        Self::new()
    }
}

impl Trainer {
    /// How many genomes are scored, unless [`stop`](Self::stop) says otherwise.
    pub const EVALUATIONS: u64 = 2_400;

    /// A trainer with the default genome and fitness.
    pub fn new() -> Self {
        Self {
            search: Search::until(Stop::evaluations(Self::EVALUATIONS)),
            evolve: true,
            encoding: GroupWeights,
            fitness: Quality,
        }
    }
}

impl<E: Encoding, F: Fitness> Trainer<E, F> {
    /// Fixes every random choice. Default: 0.
    #[must_use]
    pub fn seed(mut self, seed: u64) -> Self {
        self.search.seed = seed;
        self
    }

    /// How many threads to use. Default: 0, which means all cores.
    #[must_use]
    pub fn threads(mut self, threads: usize) -> Self {
        self.search.threads = threads;
        self
    }

    /// When the evolution ends, in place of the default budget. The linear fits come first, and
    /// always run to their end.
    #[must_use]
    pub fn stop(mut self, stop: Stop) -> Self {
        self.search.stop = stop;
        self
    }

    /// With `false`, the linear fit is only calibrated, which shows what evolution adds.
    #[must_use]
    pub fn evolve(mut self, evolve: bool) -> Self {
        self.evolve = evolve;
        self
    }

    /// Evolves towards a goal of your own, such as the recall of one label, in place of [`Quality`].
    pub fn fitness<T: Fitness>(self, fitness: T) -> Trainer<E, T> {
        Trainer {
            search: self.search,
            evolve: self.evolve,
            encoding: self.encoding,
            fitness,
        }
    }

    /// Replaces the genome, its operators and its decoder.
    pub fn encoding<T: Encoding>(self, encoding: T) -> Trainer<T, F> {
        Trainer {
            search: self.search,
            evolve: self.evolve,
            encoding,
            fitness: self.fitness,
        }
    }

    /// Trains a model on the set's labelled pages.
    ///
    /// # Errors
    ///
    /// [`Error::NoPages`], [`Error::NoLabels`], [`Error::OneLabel`] or [`Error::TooManyLabels`] for
    /// a set that cannot be learnt from; [`Error::Search`] or [`Error::Tuning`] for a faulty
    /// [`Encoding`]; [`Error::Threads`].
    pub fn train(&self, set: &TrainingSet) -> Result<Model, Error> {
        self.train_observed(set, |_| {})
    }

    /// As [`train`](Self::train), calling `observe` on this thread after each generation.
    ///
    /// # Errors
    ///
    /// As for [`train`](Self::train).
    pub fn train_observed(
        &self,
        set: &TrainingSet,
        mut observe: impl FnMut(&Generation),
    ) -> Result<Model, Error> {
        let task = set.task()?;
        let Fitted {
            linear,
            summary,
            folds,
        } = self.fit(&task, &mut observe)?;
        let links = LinkModel::train(set, &task);
        let terms = best_terms(&task, &folds, &linear);
        Ok(Model::new(
            task.labels,
            set.featurizer().clone(),
            Classifier::Linear(linear),
            terms,
            summary,
        )
        .with_links(Some(links)))
    }

    pub(crate) fn fit(
        &self,
        task: &Task<'_>,
        observe: &mut dyn FnMut(&Generation),
    ) -> Result<Fitted, Error> {
        let seed = self.search.seed;
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(self.search.threads)
            .build();
        let pool = pool.map_err(|error| Error::Threads(error.to_string()))?;
        let folds = Folds::new(task, seed);
        let (matrix, held_out, fit) = pool.install(|| {
            let (matrix, held_out) = best_emphasis(task, &folds, seed);
            let everything: Vec<usize> = (0..task.examples.len()).collect();
            let fit = Fit::new(task, &matrix, &everything, seed);
            (matrix, held_out, fit)
        });

        let mut summary = Summary::new(task.examples.len());
        let mut tuning = held_out.space.neutral();
        if held_out.len() > 0 {
            summary.without_evolution =
                Some(HeldOutScore::of(&held_out.trial(&tuning, &mut Vec::new())));
            if self.evolve {
                let judge = Judge {
                    held_out: &held_out,
                    encoding: &self.encoding,
                    fitness: &self.fitness,
                };
                let island = self.encoding.island(&held_out.space);
                let (genome, history) = self.search.run(island, &judge, observe)?;
                tuning = self.encoding.decode(&genome, &held_out.space);
                if !held_out.space.admits(&tuning) {
                    return Err(Error::Tuning);
                }
                let factor = held_out.calibration(&tuning);
                tuning = tuning.scaled(factor);
                summary.with_evolution =
                    Some(HeldOutScore::of(&held_out.trial(&tuning, &mut Vec::new())));
                summary.history = history;
            }
        }
        tuning.sharpness *= held_out.base_sharpness;
        let weights = linear::export(task, &matrix, &fit, &tuning);
        let linear = Linear::new(weights, task.labels.len()).map_err(|_| Error::Tuning)?;
        Ok(Fitted {
            linear,
            summary,
            folds,
        })
    }
}

/// Fits with each emphasis, and keeps the one that predicts the held-out pages better.
fn best_emphasis(task: &Task<'_>, folds: &Folds, seed: u64) -> (Matrix, HeldOut) {
    /// The log-likelihood that a topic must gain, so that a few pages do not decide by chance.
    const EVIDENCE: f64 = 1.0;
    let attempt = |emphasis| {
        let matrix = Matrix::new(task, &folds.units, emphasis);
        let held_out = HeldOut::new(task, &matrix, folds, seed);
        (matrix, held_out)
    };
    let (kind, topic) = rayon::join(|| attempt(Emphasis::Kind), || attempt(Emphasis::Topic));
    if topic.1.neutral_loss() + EVIDENCE < kind.1.neutral_loss() {
        topic
    } else {
        kind
    }
}

#[cfg(test)]
mod tests {
    use ga_core::Random;
    use ga_core::rand::{RngExt, SeedableRng};
    use page_features::{Features, Group};

    use super::*;
    use crate::Sample;

    /// Which emphasis wins when only this group tells the labels apart.
    fn winner(telling: &str) -> Emphasis {
        let (mut set, mut rng) = (TrainingSet::default(), Random::seed_from_u64(1));
        for page in 0..200 {
            let mut features = Features::new();
            for group in ["text", "markup", "navigation", "anchor", "list", "img"] {
                let shift = if group == telling { 20 * (page % 2) } else { 0 };
                for _ in 0..20 {
                    let word = shift + rng.random_range(0..200);
                    features.add(Group::new(group), &word.to_string());
                }
            }
            set.add_sample(Sample::new(features), Some(["a", "b"][page % 2]));
        }
        let task = set.task().unwrap();
        let folds = Folds::new(&task, 1);
        let (chosen, _) = best_emphasis(&task, &folds, 1);
        if chosen.scales == Matrix::new(&task, &folds.units, Emphasis::Kind).scales {
            Emphasis::Kind
        } else {
            Emphasis::Topic
        }
    }

    #[test]
    fn the_fit_leans_on_the_groups_that_tell_the_labels_apart() {
        assert_eq!(winner("text"), Emphasis::Topic);
        assert_eq!(winner("markup"), Emphasis::Kind);
    }
}
