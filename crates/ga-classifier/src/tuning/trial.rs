//! What one tuning says of the held-out pages.

use super::{Space, Tuning};

/// One tuning's predictions for the training pages, each made by a fit that had not seen the
/// page's site.
#[derive(Clone, Copy, Debug)]
pub struct Trial<'a> {
    pub(super) space: &'a Space,
    pub(super) tuning: &'a Tuning,
    pub(super) truths: &'a [usize],
    pub(super) weights: &'a [f64],
    pub(super) probabilities: &'a [f32],
}

/// One page of a [`Trial`]. Labels are places in [`Space::labels`].
#[derive(Clone, Copy, Debug)]
pub struct HeldOutPage<'a> {
    label: usize,
    weight: f64,
    probabilities: &'a [f32],
}

impl<'a> Trial<'a> {
    /// The groups and labels.
    pub fn space(&self) -> &'a Space {
        self.space
    }

    /// The tuning on trial.
    pub fn tuning(&self) -> &'a Tuning {
        self.tuning
    }

    /// The pages. There is at least one.
    pub fn pages(&self) -> impl ExactSizeIterator<Item = HeldOutPage<'a>> + use<'a> {
        let rows = self.probabilities.chunks_exact(self.space.labels.len());
        (self.truths.iter().zip(self.weights).zip(rows)).map(
            |((&label, &weight), probabilities)| HeldOutPage {
                label,
                weight,
                probabilities,
            },
        )
    }

    /// The weighted mean of −ln(the true label's probability), which is cut off at a millionth.
    pub fn log_loss(&self) -> f64 {
        self.mean(|page| -f64::from(page.probabilities[page.label].max(1e-6).ln()))
    }

    /// The weighted share of pages that get their true label.
    pub fn accuracy(&self) -> f64 {
        self.mean(|page| f64::from(page.predicted() == page.label))
    }

    /// The mean of the labels' F1, from weighted counts.
    pub fn macro_f1(&self) -> f64 {
        self.doubted_macro_f1(f64::MIN_POSITIVE)
    }

    pub(super) fn doubted_macro_f1(&self, doubt: f64) -> f64 {
        let labels = self.space.labels.len();
        let (mut hits, mut totals) = (vec![0.0; labels], vec![doubt; labels]);
        for page in self.pages() {
            let predicted = page.predicted();
            totals[predicted] += page.weight;
            totals[page.label] += page.weight;
            if predicted == page.label {
                hits[predicted] += page.weight;
            }
        }
        hits.iter()
            .zip(totals)
            .map(|(hits, total)| 2.0 * hits / total)
            .sum::<f64>()
            / labels as f64
    }

    fn mean(&self, value: impl Fn(&HeldOutPage<'_>) -> f64) -> f64 {
        self.pages()
            .map(|page| page.weight * value(&page))
            .sum::<f64>()
            / self.truths.len() as f64
    }
}

impl<'a> HeldOutPage<'a> {
    /// Its true label.
    pub fn label(&self) -> usize {
        self.label
    }

    /// Its most probable label; the first of equals.
    pub fn predicted(&self) -> usize {
        let mut best = (0, f32::MIN);
        for (label, &probability) in self.probabilities.iter().enumerate() {
            if probability > best.1 {
                best = (label, probability);
            }
        }
        best.0
    }

    /// The probability of each label.
    pub fn probabilities(&self) -> &'a [f32] {
        self.probabilities
    }

    /// How much it counts; the mean over all pages is 1. A page of a site that was labelled in
    /// depth counts more than one picked from elsewhere, since such a site shows the mix of labels
    /// that a new site will have.
    pub fn weight(&self) -> f64 {
        self.weight
    }
}
