//! Counts of true against predicted labels.

use std::collections::BTreeMap;

/// A confusion matrix, with the figures that follow from it.
///
/// ```
/// let mut confusion = ga_classifier::Confusion::new();
/// confusion.add("cat", "cat");
/// confusion.add("dog", "cat");
/// assert_eq!(confusion.count("dog", "cat"), 1);
/// assert_eq!(confusion.score("cat").precision(), 0.5);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Confusion {
    /// By true label, then by predicted label. Every label has a row, if only an empty one.
    rows: BTreeMap<String, BTreeMap<String, usize>>,
}

/// One label's figures in a [`Confusion`]. A share of no pages is 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LabelScore {
    right: usize,
    predicted: usize,
    pages: usize,
}

impl Confusion {
    /// A matrix that has counted no page yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Counts one page, by its true label and the one that was predicted.
    pub fn add(&mut self, truth: &str, predicted: &str) {
        self.rows.entry(predicted.to_owned()).or_default();
        let row = self.rows.entry(truth.to_owned()).or_default();
        *row.entry(predicted.to_owned()).or_default() += 1;
    }

    /// Every label that was true or predicted, in alphabetical order.
    pub fn labels(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.rows.keys().map(String::as_str)
    }

    /// How many pages of one label were given another, or the same.
    pub fn count(&self, truth: &str, predicted: &str) -> usize {
        self.rows
            .get(truth)
            .and_then(|row| row.get(predicted))
            .map_or(0, |&count| count)
    }

    /// How many pages were counted.
    pub fn pages(&self) -> usize {
        self.rows.values().flat_map(BTreeMap::values).sum()
    }

    /// One label's precision, recall and F1.
    pub fn score(&self, label: &str) -> LabelScore {
        LabelScore {
            right: self.count(label, label),
            predicted: self.rows.values().filter_map(|row| row.get(label)).sum(),
            pages: self.rows.get(label).map_or(0, |row| row.values().sum()),
        }
    }

    /// The share of pages that got their true label.
    pub fn accuracy(&self) -> f64 {
        share(
            self.labels().map(|label| self.count(label, label)).sum(),
            self.pages(),
        )
    }

    /// The mean F1 of the labels that some page truly has.
    pub fn macro_f1(&self) -> f64 {
        let scores = self
            .labels()
            .map(|label| self.score(label))
            .filter(|score| score.pages > 0);
        let (sum, count) = scores.fold((0.0, 0), |(sum, count), score| {
            (sum + score.f1(), count + 1)
        });
        sum / f64::from(count.max(1))
    }
}

impl LabelScore {
    /// How many pages truly have the label.
    pub fn pages(&self) -> usize {
        self.pages
    }

    /// Of the pages that were given the label, the share that have it.
    pub fn precision(&self) -> f64 {
        share(self.right, self.predicted)
    }

    /// Of the pages that have the label, the share that were given it.
    pub fn recall(&self) -> f64 {
        share(self.right, self.pages)
    }

    /// The harmonic mean of precision and recall.
    pub fn f1(&self) -> f64 {
        share(2 * self.right, self.predicted + self.pages)
    }
}

fn share(part: usize, whole: usize) -> f64 {
    part as f64 / whole.max(1) as f64
}
