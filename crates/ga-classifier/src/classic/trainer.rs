//! Trains the classic model and its labelled variant.

use foldhash::HashMap;
use ga_core::Stop;
use page_features::{FeatureKey, TermExtractor, TermList, Zone};

use super::cosine::Genome;
use super::operators::{CHILDREN, POPULATION};
use super::{Cosine, Genomes, Presence, island};
use crate::model::{Classifier, Summary, find_label};
use crate::search::{Search, minimize};
use crate::{Error, Featurizer, Generation, Model, TrainingSet};

/// The search ends once this many genomes have been made, the first population included.
const GENOMES: usize = 400;
/// With no labels to calibrate on, a similarity 0.1 above the threshold gets odds of e to 1.
const UNLABELLED_SLOPE: f64 = 10.0;

/// Trains a classic model, from a set whose [`Featurizer`] has term lists.
#[derive(Clone, Debug)]
pub struct Classic {
    search: Search,
    labelled: bool,
    topic: Option<String>,
}

impl Default for Classic {
    fn default() -> Self {
        Self::new()
    }
}

impl Classic {
    /// The generations that make 400 genomes, which is where the method stops.
    pub const GENERATIONS: u64 = (GENOMES - POPULATION).div_ceil(CHILDREN) as u64;

    /// The method as published. It reads every page and no label. The model's labels are `other`
    /// and `relevant`, and its probabilities only rank the pages: above a half is relevant.
    pub fn new() -> Self {
        Self {
            search: Search::until(Stop::generations(Self::GENERATIONS)),
            labelled: false,
            topic: None,
        }
    }

    /// The same genome and operators, with [`Presence::labelled_fitness`] over the labelled pages.
    /// Each label gets a genome, unless there is a [`topic`](Self::topic).
    pub fn labelled() -> Self {
        Self {
            labelled: true,
            ..Self::new()
        }
    }

    /// The label of the wanted pages; all the rest are `other`. Without labels this only renames
    /// `relevant`.
    #[must_use]
    pub fn topic(mut self, label: impl Into<String>) -> Self {
        self.topic = Some(label.into());
        self
    }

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

    /// When each genome's evolution ends, in place of the classic rule.
    #[must_use]
    pub fn stop(mut self, stop: Stop) -> Self {
        self.search.stop = stop;
        self
    }

    /// Trains a model.
    ///
    /// # Errors
    ///
    /// [`Error::NoPages`], [`Error::NoTermLists`] and [`Error::NoTermsFound`]. The labelled variant
    /// also has [`Error::NoLabels`], [`Error::OneLabel`], [`Error::TooManyLabels`], and
    /// [`Error::UnknownLabel`] for its topic.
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
        let vocabulary = set
            .featurizer()
            .vocabulary()
            .filter(|words| !words.term_lists.is_empty());
        let vocabulary = vocabulary.ok_or(Error::NoTermLists)?;
        let genes: Vec<(String, &TermList)> = (vocabulary.term_lists.iter())
            .flat_map(|list| {
                Zone::CLASSIC
                    .iter()
                    .map(move |&zone| (TermExtractor::feature_name(zone, list), list))
            })
            .collect();
        let Plan { targets, pages } = self.plan(set)?;
        let present = present_genes(set, &genes, &pages);
        if present.iter().all(Vec::is_empty) {
            return Err(Error::NoTermsFound);
        }

        let mut summary = Summary::new(pages.len());
        let (mut labels, mut genomes, mut terms) = (Vec::new(), Vec::new(), Vec::new());
        for (name, wanted) in targets {
            labels.push(name);
            let Some(wanted) = wanted else {
                genomes.push(None);
                terms.push(Vec::new());
                continue;
            };
            let is_wanted = pages.iter().map(|&(_, label)| label == wanted);
            let presence: Presence = present.iter().cloned().zip(is_wanted).collect();
            let fitness = if self.labelled {
                Presence::labelled_fitness
            } else {
                Presence::fitness
            };
            let fitness = |genome: &Vec<f64>| fitness(&presence, genome);
            let (weights, history) =
                self.search
                    .run(island(genes.len()), &fitness, &mut observe)?;
            if summary.history.is_empty() {
                summary.history = history;
            }
            let heaviest = (0..weights.len()).max_by(|&a, &b| weights[a].total_cmp(&weights[b]));
            let category = genes[heaviest.unwrap_or(0)].1;
            terms.push(category.terms().to_vec());
            genomes.push(Some(self.finish(weights, &presence, category)));
        }
        let features = genes.into_iter().map(|(name, _)| name).collect();
        let featurizer = Featurizer::terms(vocabulary.language, vocabulary.term_lists.clone());
        let classifier = Classifier::Cosine(Cosine(Genomes { features, genomes }));
        Ok(Model::new(labels, featurizer, classifier, terms, summary))
    }

    fn plan(&self, set: &TrainingSet) -> Result<Plan, Error> {
        // The rest comes first, so that a page exactly at the threshold is not relevant.
        let against_the_rest = |topic: &str, label: usize| {
            let rest = if topic == "other" {
                "not other"
            } else {
                "other"
            };
            vec![(rest.to_owned(), None), (topic.to_owned(), Some(label))]
        };
        if set.is_empty() {
            return Err(Error::NoPages);
        }
        if !self.labelled {
            let targets = against_the_rest(self.topic.as_deref().unwrap_or("relevant"), 0);
            return Ok(Plan {
                targets,
                pages: (0..set.len()).map(|row| (row, 0)).collect(),
            });
        }
        let task = set.task()?;
        let pages = task
            .examples
            .iter()
            .map(|example| (example.row, example.label))
            .collect();
        let targets = match &self.topic {
            Some(topic) => {
                let label = find_label(&task.labels, topic)?;
                against_the_rest(&task.labels[label], label)
            }
            None => task.labels.into_iter().zip((0..).map(Some)).collect(),
        };
        Ok(Plan { targets, pages })
    }

    fn finish(&self, weights: Vec<f64>, pages: &Presence, category: &TermList) -> Genome {
        let (threshold, slope) = if self.labelled {
            let threshold = pages.labelled_threshold(&weights);
            (
                threshold,
                minimize(0.5..=50.0, |slope| {
                    pages.log_loss(&weights, threshold, slope)
                }),
            )
        } else {
            (pages.threshold(&weights), UNLABELLED_SLOPE)
        };
        Genome {
            weights,
            threshold,
            slope,
            category: category.name().to_owned(),
        }
    }
}

struct Plan {
    /// The model's labels, each with the pages' label that its genome is to find, if it gets one.
    targets: Vec<(String, Option<usize>)>,
    /// Rows of the set, with their labels.
    pages: Vec<(usize, usize)>,
}

fn present_genes(
    set: &TrainingSet,
    genes: &[(String, &TermList)],
    pages: &[(usize, usize)],
) -> Vec<Vec<usize>> {
    let corpus = set.corpus();
    let feature_of = |name: &str| corpus.find(FeatureKey::new(TermExtractor::GROUP.name(), name));
    let gene_of: HashMap<u32, usize> = (genes.iter().enumerate())
        .filter_map(|(gene, (name, _))| Some((feature_of(name)?, gene)))
        .collect();
    let of_page = |&(row, _): &(usize, usize)| {
        corpus
            .row(row)
            .iter()
            .filter_map(|cell| gene_of.get(&cell.feature).copied())
            .collect()
    };
    pages.iter().map(of_page).collect()
}
