//! The default method: evolution around a linear fit.

use ga_core::Stop;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::best_terms::best_terms;
use crate::linear::{self, Emphasis, Fit, Linear, Matrix};
use crate::links::LinkModel;
use crate::model::{Classifier, HeldOutScore, Summary};
use crate::neighbours::{NeighbourTask, ScoredPage};
use crate::one_label::guess_labels;
use crate::search::Search;
use crate::training_set::Task;
use crate::tuning::{Folds, HeldOut, Judge};
use crate::{
    Encoding, Error, Fitness, Generation, GroupWeights, Model, Quality, TrainingSet, Tuning,
};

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
    /// `None` leaves it to the number of pages.
    evolve: Option<bool>,
    encoding: E,
    fitness: F,
}

/// With no more pages than this for each label, evolution has gained nothing.
const FEW_PAGES_A_LABEL: usize = 100;
/// The search over relations has a third as many genes as that over feature groups.
const RELATION_EVALUATIONS: u64 = 1_000;

/// A linear model for one task.
struct Fitted {
    linear: Linear,
    summary: Summary,
    /// By example: its probabilities from a fit that had not seen it.
    held_out: Vec<Option<Vec<f32>>>,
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
            evolve: None,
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
    ///
    /// By default evolution runs with more than 100 pages a label, since with fewer it gains
    /// nothing, and always with a [`fitness`](Self::fitness) or an [`encoding`](Self::encoding) of your own.
    #[must_use]
    pub fn evolve(mut self, evolve: bool) -> Self {
        self.evolve = Some(evolve);
        self
    }

    /// Evolves towards a goal of your own, such as the recall of one label, in place of [`Quality`].
    pub fn fitness<T: Fitness>(self, fitness: T) -> Trainer<E, T> {
        Trainer {
            search: self.search,
            evolve: self.evolve.or(Some(true)),
            encoding: self.encoding,
            fitness,
        }
    }

    /// Replaces the genome, its operators and its decoder.
    pub fn encoding<T: Encoding>(self, encoding: T) -> Trainer<T, F> {
        Trainer {
            search: self.search,
            evolve: self.evolve.or(Some(true)),
            encoding,
            fitness: self.fitness,
        }
    }

    /// Trains a model on the set's labelled pages or, if they have only one label, on those and
    /// the [unlabelled](TrainingSet::add_unlabelled) ones.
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
        let seed = self.search.seed;
        let (task, found_alike) = match guess_labels(set, seed) {
            Some((task, alike)) => (task, Some(alike)),
            None => (set.task()?, None),
        };
        let pool = ThreadPoolBuilder::new()
            .num_threads(self.search.threads)
            .build();
        let pool = pool.map_err(|error| Error::Threads(error.to_string()))?;
        // Evolution would tune the model towards the guesses' own mistakes.
        let evolves = |pages: usize| {
            self.evolve
                .unwrap_or(found_alike.is_none() && pages > FEW_PAGES_A_LABEL * task.labels.len())
        };
        let folds = Folds::new(&task, seed);
        let mut fitted = self.fit(
            &task,
            &folds,
            &pool,
            evolves(task.examples.len()),
            &mut observe,
        )?;

        let pages = scored_pages(set, &task, &fitted);
        let mut neighbours = None;
        if let Some(linked) = NeighbourTask::new(&pages, &task, &folds, seed) {
            let held_out = pool.install(|| linked.held_out(&task, &folds));
            let tuning = evolves(linked.len())
                .then(|| self.evolve_relations(&held_out))
                .transpose()?;
            let tried = tuning.clone().unwrap_or_else(|| held_out.space.neutral());
            fitted.summary.with_links =
                Some(HeldOutScore::of(&held_out.trial(&tried, &mut Vec::new())));
            neighbours = Some(linked.fit(tuning.as_ref()));
        }
        if found_alike.is_some() {
            // Agreement with guesses is no measure of a model.
            fitted.summary = Summary {
                found_alike,
                history: fitted.summary.history,
                ..Summary::new(task.examples.len())
            };
        }
        let links = LinkModel::train(set, &task);
        let terms = best_terms(&task, &folds, &fitted.linear);
        let (featurizer, classifier) =
            (set.featurizer().clone(), Classifier::Linear(fitted.linear));
        Ok(
            Model::new(task.labels, featurizer, classifier, terms, fitted.summary)
                .with_links(Some(links), neighbours),
        )
    }

    fn fit(
        &self,
        task: &Task<'_>,
        folds: &Folds,
        pool: &ThreadPool,
        evolves: bool,
        observe: &mut dyn FnMut(&Generation),
    ) -> Result<Fitted, Error> {
        let seed = self.search.seed;
        let (matrix, held_out, fit) = pool.install(|| {
            let (matrix, held_out) = best_emphasis(task, folds, seed);
            let everything: Vec<usize> = (0..task.examples.len()).collect();
            let fit = Fit::new(task, &matrix, &everything, seed);
            (matrix, held_out, fit)
        });

        let mut summary = Summary::new(task.examples.len());
        let (mut tuning, mut scratch) = (held_out.space.neutral(), Vec::new());
        let mut probabilities = vec![None; task.examples.len()];
        if held_out.len() > 0 {
            summary.without_evolution =
                Some(HeldOutScore::of(&held_out.trial(&tuning, &mut scratch)));
            if evolves {
                (tuning, summary.history) = evolve(
                    &self.search,
                    &held_out,
                    &self.encoding,
                    &self.fitness,
                    observe,
                )?;
                let factor = held_out.calibration(&tuning);
                tuning = tuning.scaled(factor);
            }
            let trial = held_out.trial(&tuning, &mut scratch);
            summary.with_evolution = (self.evolve != Some(false)).then(|| HeldOutScore::of(&trial));
            for (&example, page) in held_out.examples.iter().zip(trial.pages()) {
                probabilities[example] = Some(page.probabilities().to_vec());
            }
        }
        tuning.sharpness *= held_out.base_sharpness;
        let weights = linear::export(task, &matrix, &fit, &tuning);
        let linear = Linear::new(weights, task.labels.len()).map_err(|_| Error::Tuning)?;
        Ok(Fitted {
            linear,
            summary,
            held_out: probabilities,
        })
    }

    /// A user's encoding and fitness were written for feature groups, so this search has the default ones.
    fn evolve_relations(&self, held_out: &HeldOut) -> Result<Tuning, Error> {
        let stop = self
            .search
            .stop
            .clone()
            .or(Stop::evaluations(RELATION_EVALUATIONS));
        let search = Search {
            stop,
            ..self.search
        };
        Ok(evolve(&search, held_out, &GroupWeights, &Quality, &mut |_| {})?.0)
    }
}

/// The fittest tuning, and the generations that led to it.
fn evolve(
    search: &Search,
    held_out: &HeldOut,
    encoding: &impl Encoding,
    fitness: &impl Fitness,
    observe: &mut dyn FnMut(&Generation),
) -> Result<(Tuning, Vec<Generation>), Error> {
    let judge = Judge {
        held_out,
        encoding,
        fitness,
    };
    let (genome, history) = search.run(encoding.island(&held_out.space), &judge, observe)?;
    let tuning = encoding.decode(&genome, &held_out.space);
    held_out
        .space
        .admits(&tuning)
        .then_some((tuning, history))
        .ok_or(Error::Tuning)
}

/// The set's pages, each with the probabilities that it would get on a new site.
fn scored_pages<'a>(set: &'a TrainingSet, task: &Task<'_>, fitted: &Fitted) -> Vec<ScoredPage<'a>> {
    let mut examples = vec![None; set.len()];
    task.examples
        .iter()
        .zip(0..)
        .for_each(|(example, number)| examples[example.row] = Some(number));
    let score = |(row, example): (usize, Option<usize>)| {
        let position = set.position(row)?;
        let probabilities = match example {
            Some(example) => fitted.held_out[example].clone()?,
            None => {
                let logits = fitted.linear.logits(&task.corpus.features(row));
                let mut scores: Vec<f32> = logits.into_iter().map(|logit| logit as f32).collect();
                linear::softmax(&mut scores);
                scores
            }
        };
        Some(ScoredPage {
            position,
            probabilities,
            example,
        })
    };
    examples.into_iter().enumerate().filter_map(score).collect()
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
