//! The pages that a model learns from.

use std::collections::BTreeMap;
use std::fmt;

use foldhash::HashMap;
use page_features::Page;

use crate::corpus::Corpus;
use crate::links::LinkSample;
use crate::neighbours::Position;
use crate::{Error, Featurizer, Sample};

/// The features, sites and labels of the pages to learn from. It does not keep the pages.
///
/// ```
/// use ga_classifier::{TrainingSet, page_features::Page};
///
/// let mut set = TrainingSet::default();
/// // Each page's URL says which site it is from.
/// let page = Page::from_html("https://example.edu/~ada/".parse()?, "<h1>Professor Ada Quill</h1>")?;
/// set.add(&page, "person");
/// assert!(set.labels().eq([("person", 1)]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Default)]
pub struct TrainingSet {
    featurizer: Featurizer,
    corpus: Corpus,
    /// These three have an entry for each row of the corpus.
    page_sites: Vec<Option<usize>>,
    page_links: Vec<Option<LinkSample>>,
    page_positions: Vec<Option<Position>>,
    sites: HashMap<String, usize>,
    rows_by_label: BTreeMap<String, Vec<usize>>,
}

/// Labelled rows of a corpus: what the linear fit and the evolution work on.
pub(crate) struct Task<'a> {
    pub corpus: &'a Corpus,
    pub labels: Vec<String>,
    pub examples: Vec<Example>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Example {
    pub row: usize,
    pub label: usize,
    pub site: Option<usize>,
}

impl TrainingSet {
    /// The most labels that a model can have: 256.
    pub const MAX_LABELS: usize = crate::error::MAX_LABELS;

    /// An empty set whose pages will be read by this featurizer.
    pub fn new(featurizer: Featurizer) -> Self {
        Self {
            featurizer,
            ..Self::default()
        }
    }

    /// Adds a page with its label.
    pub fn add(&mut self, page: &Page, label: &str) {
        self.add_sample(self.featurizer.sample(page), Some(label));
    }

    /// Adds a page without a label.
    ///
    /// If all the labelled pages have one label, and at least ten pages have none,
    /// [`Trainer`](crate::Trainer) finds those that are like the labelled ones, and learns to tell
    /// them from the rest, which it calls `other`. So a few wanted pages and a crawl are enough.
    ///
    /// With more labels, unlabelled pages show which pages are neighbours, for
    /// [`Model::classify_with_links`](crate::Model::classify_with_links). The
    /// [`classic`](crate::classic) method needs no labels at all.
    ///
    /// ```
    /// use ga_classifier::{Trainer, TrainingSet, page_features::Page};
    ///
    /// let page = |text: String| Page::from_html("file:///page.html".parse().unwrap(), text).unwrap();
    /// let texts = ["Professor and her publications", "Homework and exams", "News of the week"];
    /// let mut set = TrainingSet::default();
    /// for number in 0..30 {
    ///     set.add_unlabelled(&page(format!("{} {number}", texts[number % 3])));
    /// }
    /// for name in ["Ada", "Bo", "Cy"] {
    ///     set.add(&page(format!("Professor {name} and her publications")), "person");
    /// }
    /// let model = Trainer::new().train(&set)?;
    /// assert_eq!(model.labels(), ["other", "person"]);
    /// assert_eq!(model.summary().found_alike(), Some(10));
    /// # Ok::<(), ga_classifier::Error>(())
    /// ```
    pub fn add_unlabelled(&mut self, page: &Page) {
        self.add_sample(self.featurizer.sample(page), None);
    }

    /// Adds a sample, such as [`Featurizer::sample`] made on another thread.
    pub fn add_sample(&mut self, sample: Sample, label: Option<&str>) {
        let row = self.corpus.push(&sample.features);
        let fresh = self.sites.len();
        self.page_sites.push(
            sample
                .site
                .map(|site| *self.sites.entry(site).or_insert(fresh)),
        );
        self.page_links.push(sample.links);
        self.page_positions.push(sample.position);
        if let Some(label) = label {
            self.rows_by_label
                .entry(label.to_owned())
                .or_default()
                .push(row);
        }
    }

    /// The featurizer that reads its pages.
    pub fn featurizer(&self) -> &Featurizer {
        &self.featurizer
    }

    /// The number of pages, with or without a label.
    pub fn len(&self) -> usize {
        self.page_sites.len()
    }

    /// Whether it has no page.
    pub fn is_empty(&self) -> bool {
        self.page_sites.is_empty()
    }

    /// The number of pages without a label.
    pub fn unlabelled(&self) -> usize {
        self.len() - self.rows_by_label.values().map(Vec::len).sum::<usize>()
    }

    /// The labels in alphabetical order, each with its number of pages.
    pub fn labels(&self) -> impl ExactSizeIterator<Item = (&str, usize)> {
        self.rows_by_label
            .iter()
            .map(|(label, rows)| (label.as_str(), rows.len()))
    }

    pub(crate) fn corpus(&self) -> &Corpus {
        &self.corpus
    }

    pub(crate) fn links(&self, row: usize) -> Option<&LinkSample> {
        self.page_links[row].as_ref()
    }

    pub(crate) fn position(&self, row: usize) -> Option<&Position> {
        self.page_positions[row].as_ref()
    }

    pub(crate) fn site(&self, row: usize) -> Option<usize> {
        self.page_sites[row]
    }

    /// The label and its rows, if there is exactly one.
    pub(crate) fn only_label(&self) -> Option<(&str, &[usize])> {
        let (label, rows) = self.rows_by_label.first_key_value()?;
        (self.rows_by_label.len() == 1).then_some((label, rows))
    }

    /// The labelled pages, in the order in which they were added.
    pub(crate) fn task(&self) -> Result<Task<'_>, Error> {
        let labels: Vec<String> = self.rows_by_label.keys().cloned().collect();
        match labels.as_slice() {
            [] if self.is_empty() => return Err(Error::NoPages),
            [] => return Err(Error::NoLabels),
            [only] => return Err(Error::OneLabel(only.clone())),
            _ if labels.len() > Self::MAX_LABELS => return Err(Error::TooManyLabels(labels.len())),
            _ => {}
        }
        let mut examples = Vec::new();
        for (label, rows) in self.rows_by_label.values().enumerate() {
            examples.extend(rows.iter().map(|&row| Example {
                row,
                label,
                site: self.page_sites[row],
            }));
        }
        examples.sort_by_key(|example| example.row);
        Ok(Task {
            corpus: &self.corpus,
            labels,
            examples,
        })
    }
}

impl fmt::Debug for TrainingSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TrainingSet")
            .field("pages", &self.len())
            .field("labels", &self.labels().collect::<Vec<_>>())
            .finish_non_exhaustive()
    }
}
